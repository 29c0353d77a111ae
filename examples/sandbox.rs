//! Runs a command, or a shell, in the tests' sandbox. `scripts/try` starts this.

use qq_kit::{Reply, Sandbox};
use std::process::{ExitCode, Stdio};
use std::time::Duration;

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let mut sandbox = Sandbox::new(arguments.next().expect("usage: sandbox QQ [COMMAND...]"));
    sandbox.set("TERM", std::env::var("TERM").unwrap_or("dumb".into()));
    let home = sandbox.path("home");
    sandbox.api.forget_requests();
    sandbox.api.model(move |request| {
        let _ = std::fs::write(home.join("request.json"), request.body.to_string());
        let Ok(reply) = std::fs::read_to_string(home.join("reply")) else { return Reply::toy(request) };
        match reply.trim().strip_prefix("HTTP ").and_then(|status| status.parse().ok()) {
            Some(status) => Reply::error(status, "api_error", "the stand-in was told to fail"),
            None => Reply::trickle(&reply, 6, Duration::from_millis(10)),
        }
    });
    let mut command = sandbox.command(arguments.next().unwrap_or("bash".into()));
    let status = command.args(arguments).stdin(Stdio::inherit()).status().expect("cannot run the command");
    ExitCode::from(status.code().unwrap_or(1) as u8)
}
