//! What tests, benchmarks and examples share: a stand-in Messages API, a sandbox and a terminal.

mod api;
pub mod processes;
mod reply;
mod request;
mod run;
mod sandbox;
mod terminal;

pub use api::Api;
pub use reply::{Ending, Reply};
pub use request::Request;
pub use run::{Outcome, Run, Running};
pub use sandbox::{Sandbox, fetch_claude};
pub use terminal::Terminal;

use std::time::{Duration, Instant};

/// Generous, because it only ever bounds a hang.
pub const PATIENCE: Duration = Duration::from_secs(40);

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
