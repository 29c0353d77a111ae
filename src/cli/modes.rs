//! Which options apply to which mode. One that would be ignored is refused.

use super::args::Args;
use super::words::left_over;
use crate::error::{Error, Result};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};

/// What a call of qq does, as far as that decides which options make sense.
#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    Question,
    /// A question about a command: `--why` or `--run`.
    Explanation,
    Gate,
    Map,
    Filter,
    History,
    Usage,
    Recall,
    /// The modes that use or show the settings without asking anything themselves.
    Upkeep,
    Mcp,
    Other,
}

use CallKind::*;

const ASKING: &[CallKind] = &[Question, Explanation, Gate, Map, Filter];

/// The ids of the options that are also settings. An alias may carry them, so they go with every mode, and the last
/// of a repeated one wins.
const SETTINGS: [&str; 12] = [
    "model",
    "effort",
    "system",
    "timeout",
    "max_input",
    "max_total",
    "max_cost",
    "overflow",
    "jobs",
    "batch",
    "profile",
    "color",
];

impl CallKind {
    pub fn of(args: &Args) -> Self {
        let is_generated = args.completions.is_some() || args.init.is_some() || args.man;
        if args.history.is_some() {
            History
        } else if args.usage {
            Usage
        } else if args.last || args.show.is_some() {
            Recall
        } else if args.doctor || args.pool.is_some() {
            Upkeep
        } else if args.mcp {
            Mcp
        } else if is_generated || args.list.is_some() || args.export.is_some() || !args.forget.is_empty() {
            Other
        } else if args.why || args.run.is_some() {
            Explanation
        } else if args.record_format().is_some() {
            if args.is_gate() { Filter } else { Map }
        } else if args.is_gate() {
            Gate
        } else {
            Question
        }
    }
}

/// Where the option with this id applies, and how to say that. `None` is anywhere.
fn scope(id: &str) -> Option<(&'static [CallKind], &'static str)> {
    Some(match id {
        "question" => (&[Question, Explanation, Gate, Map, Filter, History], "this option takes no question"),
        "file" | "recipe" | "schema" | "label" | "stats" | "dry_run" => (ASKING, "it needs a question"),
        "encoding" | "separator" | "no_header" => (ASKING, "it needs a question"),
        "no_stdin" => (
            &[Question, Explanation, Gate, Map, Filter, History, Usage, Recall, Upkeep, Other],
            "the client speaks on stdin",
        ),
        "resume" | "from" => (&[Question, Explanation, Gate], "it needs a single question"),
        "command" | "interactive" => (&[Question, Explanation], "it needs a single question without a gate"),
        "code" => (&[Question, Explanation, Recall], "it needs a single answer"),
        "stream" => (&[Question, Explanation, Map], "it needs a question without a gate"),
        "open_on_yes" | "open_on_no" => (&[Gate, Filter], "it needs a question about stdin or files"),
        "quiet" => (&[Gate, Filter], "it needs --if or --unless"),
        "then" => (&[Gate], "it needs --if or --unless, on one input"),
        "each" | "csv" | "jsonl" | "files" | "start" | "top" | "sample" => (&[Map, Filter], "it needs records"),
        "null" | "field" | "against" => (&[Map, Filter], "it needs --each or another kind of record"),
        "limit" => (&[History], "it needs --history; for records there are --sample and --top"),
        "since" | "here" => (&[History, Usage], "it needs --history or --usage"),
        "cache" => (&[Question, Explanation, Gate, Map, Filter, Mcp], "it needs a question"),
        "json" => {
            (&[Question, Explanation, Gate, Map, Filter, History, Usage, Recall, Upkeep], "there is no JSON form")
        }
        _ => return None,
    })
}

/// Clap's `requires` cannot do this: it waives a requirement that conflicts with another given option.
pub fn check(definition: &clap::Command, matches: &ArgMatches, args: &Args) -> Result<()> {
    let mode = CallKind::of(args);
    for option in definition.get_arguments() {
        let id = option.get_id().as_str();
        let Some((modes, why)) = scope(id) else { continue };
        if modes.contains(&mode) || matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        return Err(match option.get_long() {
            Some(name) => Error::usage(format!("bad options: --{name} does not apply here: {why}")),
            None => left_over(&args.question.join(" "), why),
        });
    }
    if (!args.field.is_empty() || args.against.is_some()) && !(args.csv || args.jsonl) {
        return Err(Error::usage("bad options: --field and --against need --csv or --jsonl"));
    }
    Ok(())
}

/// Any other option that is given twice is an error, since one of its values would be dropped.
pub fn allow_repeat_if_harmless(option: Arg) -> Arg {
    let id = option.get_id().clone();
    if matches!(option.get_action(), ArgAction::SetTrue) || SETTINGS.contains(&id.as_str()) {
        option.overrides_with(id)
    } else {
        option
    }
}
