//! From the process's arguments to an `Invocation`. Nothing outside this module sees raw flags.

mod args;
pub mod generated;
mod invocation;
mod modes;
mod paths;
mod programs;
mod tokens;
mod words;

pub use args::{Names, PoolAction};
pub use invocation::{Asking, Command, Erasure, Handover, Invocation, Presentation, Selection, Topic};

use crate::error::{Error, Result};
use crate::text::flatten;
use args::Args;
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};
use std::ffi::OsString;

/// Arguments that qq cannot act on.
#[derive(Debug)]
pub struct Refusal {
    pub error: Error,
    /// The caller expects an envelope, even for this.
    pub wants_json: bool,
}

pub fn parse(argv: &[OsString]) -> std::result::Result<Invocation, Refusal> {
    let arguments = argv.get(1..).unwrap_or_default();
    let has_dashes = arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(b"-"));
    let parsed = if has_dashes { with_options(arguments) } else { without_options(arguments) };
    parsed.map_err(|error| {
        let mut before_escape = arguments.iter().take_while(|argument| *argument != "--");
        Refusal { error, wants_json: before_escape.any(|argument| argument == "--json") }
    })
}

/// The commonest call. Defining the options would be the largest part of its start.
fn without_options(arguments: &[OsString]) -> Result<Invocation> {
    let line = words::sort(&clap::Command::new("qq"), arguments)?;
    let args = Args::of_question(line.question());
    Invocation::from_args(args, line)
}

fn with_options(arguments: &[OsString]) -> Result<Invocation> {
    let mut definition = Args::command().mut_args(modes::allow_repeat_if_harmless);
    let line = words::sort(&definition, arguments)?;
    let matches = match definition.try_get_matches_from_mut(line.for_clap()) {
        Ok(matches) => matches,
        Err(shown) if shown.kind() == ErrorKind::DisplayHelp && arguments.contains(&"--help".into()) => {
            return Ok(Invocation::of(Command::Help(generated::help())));
        }
        Err(shown) if matches!(shown.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => {
            return Ok(Invocation::of(Command::Help(shown.render().ansi().to_string())));
        }
        Err(error) => return Err(usage_error(&error)),
    };
    let args = Args::from_arg_matches(&matches).map_err(|error| usage_error(&error))?;
    modes::check(&definition, &matches, &args)?;
    Invocation::from_args(args, line)
}

/// Clap's message as one line, with its tip as the hint.
fn usage_error(error: &clap::Error) -> Error {
    let rendered = error.render().to_string();
    let cause = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let cause = flatten(cause).replace("invalid digit found in string", "expected a number");
    let error = Error::usage(format!("bad options: {cause}"));
    match rendered.lines().find_map(|line| line.trim().strip_prefix("tip: ")) {
        Some(tip) => error.hint(tip),
        None => error,
    }
}

#[cfg(test)]
mod tests;
