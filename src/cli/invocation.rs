//! What one call of qq is to do, with only the values that are valid together.

use super::args::{Args, IdOrAll, Names, PoolAction};
use super::words::{SortedArguments, left_over};
use super::{generated, paths};
use crate::config::Overrides;
use crate::engine::RecordOptions;
use crate::error::{Error, Result};
use crate::inquiry::{Extent, Inquiry, Wanted, Which};
use crate::model::Verdict;
use crate::table::Hints;
use crate::text::shell_quote;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The command line, checked and resolved.
pub struct Invocation {
    pub command: Command,
    /// Where to run it.
    pub folder: Option<PathBuf>,
    pub overrides: Overrides,
    pub presentation: Presentation,
}

/// The one thing that a call does.
pub enum Command {
    /// Help or the version, with styles.
    Help(String),
    /// Completions, the manual page or the shell integration.
    Print(Vec<u8>),
    Ask(Box<Inquiry>, Asking),
    History {
        words: String,
        selection: Selection,
        limit: u32,
    },
    Usage(Selection),
    Recall {
        which: Which,
        only_code: bool,
    },
    Export(Which),
    Forget(Erasure),
    Pool(PoolAction),
    Doctor,
    List(Names),
    Mcp {
        cache: bool,
    },
}

/// What `--forget` erases.
#[derive(Debug, PartialEq)]
pub enum Erasure {
    All,
    Ids(BTreeSet<i64>),
}

/// What the terminal does around a question of any kind.
pub struct Asking {
    pub topic: Topic,
    /// Those of `-f`.
    pub files: Vec<PathBuf>,
    /// Those beside the question. With nothing on stdin, a single one holds the records.
    pub paths: Vec<PathBuf>,
    /// A word of the question that names a file, which was not attached.
    pub unattached: Option<String>,
    /// How the arguments were read, where the user may have meant something else.
    pub note: Option<String>,
    pub dry_run: bool,
    pub stats: bool,
    pub handover: Handover,
}

/// How the result is handed over.
#[derive(PartialEq)]
pub enum Handover {
    Printed,
    /// Printed as it arrives, even into a pipe.
    Streamed,
    /// Shown on the terminal first, and sent down the pipe only if the user agrees.
    Approved,
    /// By a gate or a filter.
    Judged {
        is_quiet: bool,
        /// What to run behind an open gate.
        then: Option<String>,
    },
}

impl Asking {
    pub fn is_quiet(&self) -> bool {
        matches!(self.handover, Handover::Judged { is_quiet: true, .. })
    }

    pub fn then(&self) -> Option<&str> {
        match &self.handover {
            Handover::Judged { then, .. } => then.as_deref(),
            _ => None,
        }
    }
}

/// What a question is about, beside attached files.
pub enum Topic {
    Nothing,
    /// Unless it is a terminal or `/dev/null`.
    StdinIfPiped,
    Stdin,
    LastCommand {
        with_stdin: bool,
    },
    Run {
        command: String,
        with_stdin: bool,
    },
}

/// How results are shown.
#[derive(Clone, Copy, Default)]
pub struct Presentation {
    pub json: bool,
    pub raw: bool,
    /// Colour goes down a pipe only when this very call asks for it, never because of a setting.
    pub color_in_pipe: bool,
}

/// Which exchanges a listing covers.
pub struct Selection {
    /// Unix milliseconds.
    pub since: Option<i64>,
    pub only_here: bool,
}

impl Invocation {
    pub(super) fn of(command: Command) -> Self {
        Self { command, folder: None, overrides: Overrides::default(), presentation: Presentation::default() }
    }

    pub(super) fn from_args(args: Args, line: SortedArguments) -> Result<Self> {
        let presentation = Presentation {
            json: args.json,
            raw: args.raw || args.code,
            color_in_pipe: args.color.as_deref() == Some("always"),
        };
        let overrides = overrides(&args);
        let folder = args.folder();
        let command = match (action(&args)?, line.paths.first()) {
            (Some(_), Some(path)) => return Err(left_over(&path.to_string_lossy(), "this option takes no file")),
            (Some(action), None) => action,
            (None, _) => Command::Ask(Box::new(inquiry(&args)), asking(args, line)?),
        };
        Ok(Self { command, folder, overrides, presentation })
    }
}

fn overrides(args: &Args) -> Overrides {
    Overrides {
        profile: args.profile.clone(),
        model: args.model.clone(),
        effort: args.effort.clone(),
        system: args.system.clone(),
        timeout: args.timeout.clone(),
        max_input: args.max_input.clone(),
        max_total: args.max_total.clone(),
        max_cost: args.max_cost.clone(),
        overflow: args.overflow.clone(),
        jobs: args.jobs.clone(),
        batch: args.batch.clone(),
        color: args.color.clone(),
        incognito: args.incognito,
        no_pool: args.no_pool,
        send_secrets: args.send_secrets,
    }
}

/// `None` if the call asks the model something.
fn action(args: &Args) -> Result<Option<Command>> {
    let selection = Selection { since: args.since, only_here: args.here };
    Ok(Some(match args {
        Args { history: Some(words), .. } => {
            let words = [&words[..], &args.question].concat().join(" ");
            Command::History { words, selection, limit: args.limit.unwrap_or(20) }
        }
        Args { usage: true, .. } => Command::Usage(selection),
        Args { last: true, .. } => Command::Recall { which: Which::Last, only_code: args.code },
        Args { show: Some(id), .. } => Command::Recall { which: Which::Id(*id), only_code: args.code },
        Args { export: Some(id), .. } => Command::Export(id.map_or(Which::Last, Which::Id)),
        Args { forget, .. } if !forget.is_empty() => Command::Forget(erasure(forget)?),
        Args { pool: Some(action), .. } => Command::Pool(*action),
        Args { doctor: true, .. } => Command::Doctor,
        Args { list: Some(names), .. } => Command::List(*names),
        Args { mcp: true, .. } => Command::Mcp { cache: args.cache },
        Args { completions: Some(shell), .. } => Command::Print(generated::completions(*shell)),
        Args { init: Some(shell), .. } => Command::Print(generated::init(*shell).into_bytes()),
        Args { man: true, .. } => Command::Print(generated::manual()),
        _ => return Ok(None),
    }))
}

fn erasure(named: &[IdOrAll]) -> Result<Erasure> {
    let mut ids = BTreeSet::new();
    for one in named {
        match one {
            IdOrAll::Id(id) => ids.insert(*id),
            IdOrAll::All if named.len() == 1 => return Ok(Erasure::All),
            IdOrAll::All => return Err(Error::usage("bad options: --forget takes ids or `all`, not both")),
        };
    }
    Ok(Erasure::Ids(ids))
}

fn inquiry(args: &Args) -> Inquiry {
    let question = args.question.join(" ");
    Inquiry {
        question: if matches!(question.trim(), "" | "-") { None } else { Some(question) },
        recipe: args.recipe.clone(),
        wanted: wanted(args),
        extent: extent(args),
        encoding: args.encoding,
        table_hints: Hints { separator: args.separator, no_header: args.no_header },
        cache: args.cache,
        wants_recipe_json: args.json,
        ..Inquiry::default()
    }
}

fn asking(args: Args, line: SortedArguments) -> Result<Asking> {
    let topic = match &args.run {
        Some(command) => Topic::Run { command: command.clone(), with_stdin: !args.no_stdin },
        None if args.why => Topic::LastCommand { with_stdin: !args.no_stdin },
        None if args.no_stdin => Topic::Nothing,
        None if args.question == ["-"] => Topic::Stdin,
        None => Topic::StdinIfPiped,
    };
    let handover = match &args {
        _ if args.is_gate() => Handover::Judged { is_quiet: args.quiet, then: args.then.clone() },
        Args { interactive: true, .. } => Handover::Approved,
        Args { stream: true, .. } => Handover::Streamed,
        _ => Handover::Printed,
    };
    Ok(Asking {
        topic,
        unattached: unattached_file(&args)?,
        note: line.note,
        files: args.file,
        paths: line.paths,
        dry_run: args.dry_run,
        stats: args.stats,
        handover,
    })
}

fn wanted(args: &Args) -> Wanted {
    let with_reason = !args.quiet;
    match args {
        Args { open_on_yes: true, .. } => Wanted::Verdict { opens_on: Verdict::Yes, with_reason },
        Args { open_on_no: true, .. } => Wanted::Verdict { opens_on: Verdict::No, with_reason },
        Args { command: true, .. } => Wanted::Command,
        Args { code: true, .. } => Wanted::Code,
        Args { schema: Some(spec), .. } => Wanted::Json(spec.clone()),
        Args { label: Some(labels), .. } => Wanted::Label(labels.clone()),
        Args { top: Some(count), .. } => Wanted::Ranking(*count as usize),
        _ => Wanted::Anything,
    }
}

fn extent(args: &Args) -> Extent {
    match args.record_format() {
        Some(format) => Extent::Records(RecordOptions {
            format,
            fields: args.field.clone(),
            against: args.against.clone(),
            sample: args.sample.map(|count| count as usize),
        }),
        None if args.resume => Extent::FollowUp(Which::Last),
        None => args.from.map_or(Extent::Alone, |id| Extent::FollowUp(Which::Id(id))),
    }
}

/// A file's name among unquoted words is sent as a word. Where its content must have been meant, that is refused:
/// beside a gate or a recipe, and right after `-f`, which is how `-f *.log` arrives.
fn unattached_file(args: &Args) -> Result<Option<String>> {
    let Some(position) = args.question.iter().position(|word| names_a_file(word, args)) else { return Ok(None) };
    let file = &args.question[position];
    let is_after_file_option = position == 0 && args.question.len() > 1 && !args.file.is_empty();
    let is_in_gate_question = args.is_gate() && args.question.len() > 1;
    if is_in_gate_question || args.recipe.is_some() || is_after_file_option {
        let error = Error::usage(format!("ambiguous question: {file} may be a file to attach or one of its words"));
        return Err(error.hint("put -f before each file, or the files after a quoted question"));
    }
    let is_attached = args.file.iter().any(|path| path.as_os_str() == file.as_str());
    Ok(if is_attached { None } else { Some(shell_quote(file)) })
}

fn names_a_file(word: &str, args: &Args) -> bool {
    let path = args.folder().unwrap_or_default().join(word);
    let is_alone = args.question.len() == 1;
    // A folder's name, such as `build` or `tests`, is often just a word.
    let stands_apart = word.contains('/') || args.question.iter().all(|other| other == word || other.contains(' '));
    let is_misspelt = is_alone && args.recipe.is_some() && paths::looks_like_a_file(word);
    !word.is_empty() && (path.is_file() || (path.is_dir() && stands_apart) || paths::is_pattern(word) || is_misspelt)
}
