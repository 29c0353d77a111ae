//! The front end for coding agents: the Model Context Protocol on stdin and stdout.
//!
//! `server` speaks the protocol, and is the only asynchronous part. Each call runs on a thread of its own, as
//! `ask`, `filter` or `recall`, and comes to a `ToolReport`.

mod arguments;
mod ask;
mod call;
mod deny_rules;
mod filter;
mod lines;
mod recall;
mod report;
mod server;
mod tools;

use crate::config::{Overrides, Settings};
use crate::environment::Environment;
use crate::error::{Context, Kind, Result};
use call::Startup;

/// Returns when stdin closes.
pub fn serve(env: &Environment, overrides: Overrides, cache: bool) -> Result<()> {
    // A bad option should stop the server, and not fail each call.
    Settings::load(&overrides, env)?;
    let folder = std::env::current_dir().context(Kind::Usage, "cannot read the current folder")?;
    let startup = Startup { env: env.clone(), overrides, cache, folder };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.context(Kind::Io, "cannot start the server")?;
    let served = runtime.block_on(server::run(startup));
    // The calls have been cancelled and waited for. One that still reads a huge file must not keep qq alive.
    runtime.shutdown_background();
    served
}
