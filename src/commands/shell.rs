//! The commands of `--why`, `--run`, `-x` and `--then`.

use super::{Caller, ask};
use crate::cli::{Asking, Topic};
use crate::descriptor::nameless_file;
use crate::engine::{Job, Piped};
use crate::error::{Context, Exit, Kind, Result};
use crate::input::Stream;
use crate::output::terminal::{Terminal, declined, size_warning};
use crate::output::{self, BOLD};
use crate::prompt::Form;
use crate::shell::{self, APPROVAL_PROMPT, Finished, LastCommand};
use crate::signals;
use crate::text::reveal;
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

/// Adds the shell's last command to the job, and gives its output if that can be had.
pub fn describe_last_command(caller: &Caller, job: &mut Job) -> Result<Option<Piped>> {
    let last = shell::last_command(caller.env)?;
    if let Some(text) = shell::output_of(&last, caller.env) {
        return describe(job, &last.text, last.status, Some(nameless_file(&[text.as_bytes()])));
    }
    match run_again(caller, &last)? {
        Some(finished) => describe(job, &last.text, finished.status, Some(finished.output)),
        None => describe(job, &last.text, last.status, None),
    }
}

/// Runs the command where it started, if that can be done and the user agrees.
fn run_again(caller: &Caller, last: &LastCommand) -> Result<Option<Finished>> {
    let Some(mut terminal) = Terminal::open() else { return Ok(None) };
    terminal.say(&format!("{}\n", reveal(&last.text)))?;
    let Some(folder) = last.folder.as_deref().filter(|folder| folder.is_dir()) else {
        terminal.say("Asking without its output: the folder where it started cannot be found.\n")?;
        return Ok(None);
    };
    if caller.env.get("PWD") != folder.to_str() {
        terminal.say(&format!("It started in {}\n", reveal(&folder.to_string_lossy())))?;
    }
    if !terminal.confirm(&format!("{}Run it again to get its output?", size_warning(&last.text)))? {
        return Ok(None);
    }
    let finished = shell::run(caller.env.shell(), &last.text, Some(folder), terminal.0.into())?;
    if let Some(signal) = finished.interrupted_by {
        signals::die_of(signal);
    }
    Ok(Some(finished))
}

/// Whatever becomes of the question, a command that failed gives the exit status.
pub fn run_and_explain(caller: &Caller, asking: &Asking, mut job: Job, command: &str, stdin: Stdio) -> Result<Exit> {
    let Finished { status, signal, interrupted_by, output } = shell::run("/bin/sh", command, None, stdin)?;
    match interrupted_by {
        Some(interruption) if status == 0 || signal == interrupted_by => signals::die_of(interruption),
        Some(_) => return Ok(Exit::Status(status as u8)),
        None => {}
    }
    if status == 0 && job.question.is_none() && job.recipe.is_none() {
        return Ok(Exit::Success);
    }
    let asked =
        describe(&mut job, command, status, Some(output)).and_then(|piped| ask::answer(caller, asking, job, piped));
    if status == 0 {
        return asked;
    }
    if let Err(error) = asked
        && error.kind != Kind::StdoutClosed
    {
        output::report(&error);
    }
    Ok(Exit::Status(status as u8))
}

fn describe(job: &mut Job, command: &str, status: i32, output: Option<io::Result<File>>) -> Result<Option<Piped>> {
    let file = output.transpose().context(Kind::Io, "cannot keep the command's output")?;
    let about_output = match &file {
        None => "Its output is not available.",
        Some(file) if file.metadata().is_ok_and(|metadata| metadata.len() == 0) => {
            "Nothing reached the terminal; its output may have been redirected."
        }
        Some(_) => "Its output follows.",
    };
    job.circumstances = Some(format!("The command:\n{command}\nIt exited with status {status}. {about_output}"));
    if job.question.is_none() && job.recipe.is_none() {
        job.question = Some(usual_question(&job.form, status).into());
    }
    Ok(file.map(|file| Piped::Output(Stream::new(file, "the command's output"))))
}

fn usual_question(form: &Form, status: i32) -> &'static str {
    match form {
        Form::Command { .. } => "Give the corrected command.",
        _ if status == 0 => "Explain what this command did.",
        _ => "Why did this command fail, and how do I fix it?",
    }
}

pub fn offer(caller: &Caller, asking: &Asking, job: &Job, command: &str) -> Result<Exit> {
    let colors = caller.colors(job.settings.color);
    let show = |command: &str| output::print_styled(&format!("{}\n", output::paint(BOLD, &reveal(command))), colors);
    let mut command = command.to_string();
    show(&command)?;
    let Some(mut terminal) = Terminal::open() else { return Ok(Exit::Success) };
    loop {
        match terminal.ask(&format!("{}{APPROVAL_PROMPT}", size_warning(&command)))?.as_str() {
            "r" | "run" => break,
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
