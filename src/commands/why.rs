//! `--why`: getting hold of the shell's last command and its output.

use super::caller::Caller;
use crate::descriptor::nameless_file;
use crate::error::Result;
use crate::inquiry::RanCommand;
use crate::output::terminal::{Terminal, size_warning};
use crate::shell::{self, Finished, LastCommand};
use crate::signals;
use crate::text::reveal;

pub fn last_command(caller: &Caller) -> Result<RanCommand> {
    let last = shell::last_command(caller.env)?;
    let output = shell::output_of_last_command(caller.env).map(|text| nameless_file(&[text.as_bytes()]));
    if output.is_none()
        && let Some(Finished { status, output, .. }) = run_again(caller, &last)?
    {
        // A new shell tells only the status of the whole line, which in a pipeline may hide the failure.
        let pipeline = if status == last.status { last.pipeline } else { Vec::new() };
        return Ok(RanCommand { text: last.text, status, pipeline, output: Some(output) });
    }
    Ok(RanCommand { text: last.text, status: last.status, pipeline: last.pipeline, output })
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
