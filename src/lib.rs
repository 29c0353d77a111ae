//! qq: the Unix way to ask a model something. ENGINEERING.md has the map of these modules.
//!
//! The library serves the binary and the fuzz targets. It is not a stable interface.

mod backend;
pub mod claude;
mod cli;
mod commands;
mod config;
pub mod daemon;
pub mod data;
mod descriptor;
mod engine;
mod environment;
pub mod error;
mod fingerprint;
pub mod frames;
pub mod history;
pub mod input;
mod inquiry;
mod json;
pub mod lookup;
mod mcp;
pub mod model;
pub mod output;
pub mod overview;
mod pool;
pub mod prompt;
pub mod records;
pub mod secrets;
pub mod shell;
mod signals;
pub mod stop;
pub mod table;
pub mod text;
mod threads;
pub mod workspace;

use error::{Exit, Kind};

pub fn run() -> Exit {
    let argv: Vec<_> = std::env::args_os().collect();
    if let [_, flag, folder] = &argv[..]
        && flag == daemon::DAEMON_FLAG
    {
        return daemon::serve(daemon::RuntimeFolder(folder.into())).map_or(Exit::Failed, |()| Exit::Success);
    }
    signals::install();
    let env = &environment::Environment::read();
    // SAFETY: no thread has been started yet.
    unsafe { shell::conceal_hook(env) };
    let outcome = commands::run(&argv, env);
    output::status::hide();
    outcome.unwrap_or_else(|error| {
        if error.kind == Kind::StdoutClosed {
            signals::die_of(libc::SIGPIPE);
        }
        output::report(&error);
        error.exit()
    })
}

/// Property tests run the same quick cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}
