//! Running the commands of `-x` and `--then`.

use super::caller::Caller;
use crate::cli::{Asking, Topic};
use crate::descriptor::nameless_file;
use crate::engine::Job;
use crate::error::{Context, Exit, Kind, Result};
use crate::output::terminal::{Terminal, declined, size_warning};
use crate::output::{self, BOLD};
use crate::shell::{self, APPROVAL_PROMPT, APPROVALS};
use crate::text::reveal;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::Command;

pub fn offer(caller: &Caller, asking: &Asking, job: &Job, command: &str) -> Result<Exit> {
    let colors = caller.colors(job.settings.color);
    let show = |command: &str| output::print_styled(&format!("{}\n", output::paint(BOLD, &reveal(command))), colors);
    let mut command = command.to_string();
    show(&command)?;
    let Some(mut terminal) = Terminal::open() else { return Ok(Exit::Success) };
    loop {
        match terminal.ask(&format!("{}{APPROVAL_PROMPT}", size_warning(&command)))?.as_str() {
            reply if APPROVALS.contains(&reply) => break,
            "e" | "edit" => command = terminal.edit(&command)?,
            _ => return Err(declined()),
        }
        show(&command)?;
    }
    // qq has to outlive the correction, or its success would hide that the command of --run failed.
    if matches!(asking.topic, Topic::Run { .. }) {
        let shell = caller.env.shell();
        let ended = Command::new(shell).args(["-c", &command]).stdin(terminal.0).status();
        let ended = ended.context(Kind::Io, format_args!("cannot run {shell}"))?;
        return Ok(Exit::Status(shell::status_of(ended) as u8));
    }
    if shell::hand_over(&command, caller.env)? {
        return Ok(Exit::Success);
    }
    become_shell(caller.env.shell(), &command, terminal.0)
}

/// The input is handed over whole. Through a pipe, a signal to qq would leave the command with a
/// part of it and a clean end.
pub fn run_with_input(command: &str, input: &[u8]) -> Result<Exit> {
    become_shell("/bin/sh", command, nameless_file(&[input]).context(Kind::Io, "cannot pass the input on")?)
}

/// Returns only if the shell cannot be run.
fn become_shell(shell: &str, command: &str, stdin: File) -> Result<Exit> {
    let error = Command::new(shell).args(["-c", command]).stdin(stdin).exec();
    Err(error).context(Kind::Io, format_args!("cannot run {shell}"))
}
