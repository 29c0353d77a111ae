//! The command line. Help, the manual page and the completions all come from this definition.

use crate::config::{COLORS, EFFORTS, OVERFLOWS, values};
use crate::prompt::labels::Labels;
use crate::records::Format;
use crate::workspace::files::with_home;
use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Parser, ValueEnum, ValueHint, value_parser};
use std::path::PathBuf;

const TEMPLATE: &str = r#"Ask a model something, the Unix way.

  qq "curl flag for redirects"
  cargo build 2>&1 | qq "explain"
  git diff | qq --unless "any secrets?" | next

{usage-heading} {usage}

{all-args}{after-help}"#;

pub const REFERENCE: &str = "\
Exit codes:
  0    a complete answer, or an open gate
  1    the gate is closed; a filter or a history search matched nothing
  2    the gate could not decide
  10   Claude Code, the network or the model failed; timeout; incomplete or empty answer
  11   bad options, config or input
  130  declined at a prompt

Settings:
  An option beats its QQ_* variable (QQ_MODEL, QQ_MAX_INPUT, ...), which beats the profile,
  which beats config.toml. `qq --doctor` prints each setting with its source.
  QQ_CONFIG         another config file
  QQ_CLAUDE         the Claude Code program
  QQ_CLAUDE_PLACES  folders to search for it after PATH
  QQ_POOL_IDLE      how long the idle pool stays (30m)";

/// The options as they were typed. modes.rs says which of them go together.
#[derive(Debug, Default, Parser)]
#[command(
    name = "qq",
    version,
    about = "Ask a model something, the Unix way",
    help_template = TEMPLATE,
    override_usage = "qq [OPTIONS] [QUESTION] [PATH]...",
    disable_help_flag = true,
    disable_version_flag = true,
    max_term_width = 100,
    group(ArgGroup::new("follow_up").args(["resume", "from"])),
    group(ArgGroup::new("format").args(["csv", "jsonl", "files", "start"])),
    group(ArgGroup::new("form").args(["open_on_yes", "open_on_no", "command", "code", "schema", "label", "top"])),
    group(ArgGroup::new("action").args([
        "history", "last", "show", "export", "forget", "usage", "pool", "doctor", "completions", "man", "init", "list",
        "mcp", "why", "run",
    ])),
)]
pub struct Args {
    /// What to ask. Options and paths to attach may follow it if it is quoted
    #[arg(hide_short_help = true)]
    pub question: Vec<String>,

    /// Attach a file, a folder or a pattern
    ///
    /// It may be a log, a table, JSON, a workbook, a page, a document, a picture or a packed file.
    /// Repeatable. Inside a repository PATH may also be relative to its root, or the unique ending of a path.
    #[arg(short, long, value_name = "PATH")]
    pub file: Vec<PathBuf>,
    /// Follow up on the last question asked here
    #[arg(short = 'c', long = "continue")]
    pub resume: bool,
    /// Explain this shell's last command; needs --init
    #[arg(long)]
    pub why: bool,
    /// Write a shell command, and offer to run it
    #[arg(short = 'x', long, conflicts_with = "stream")]
    pub command: bool,
    /// The model, such as sonnet (default), opus or haiku
    #[arg(short, long, value_name = "NAME", value_hint = ValueHint::Other)]
    pub model: Option<String>,
    /// commit, pr, review, summarize, ... or ./FILE.md
    ///
    /// A named prompt: commit, pr, review, summarize, criteria, triage, one from config.toml, or a
    /// file. With nothing piped, commit and review read the staged diff, and pr reads the branch
    /// against its base.
    #[arg(short, long, value_name = "NAME", value_hint = ValueHint::FilePath)]
    pub recipe: Option<String>,
    /// Pass stdin on only if the answer is yes
    #[arg(long = "if")]
    pub open_on_yes: bool,
    /// Pass stdin on only if the answer is no
    #[arg(long = "unless")]
    pub open_on_no: bool,
    /// Ask about every line; --csv does so for rows
    ///
    /// With --if or --unless, the lines are filtered.
    #[arg(long)]
    pub each: bool,
    /// Answer in checked JSON: 'name, age int' or a file
    ///
    /// SPEC is a JSON Schema, a file that holds one, or a list of fields. An answer that does not
    /// fit is asked for again, twice at most.
    #[arg(long, value_name = "SPEC", conflicts_with = "stream", value_hint = ValueHint::FilePath)]
    pub schema: Option<String>,
    /// Leave stdin alone, for `while read` loops and ssh
    #[arg(short, long)]
    pub no_stdin: bool,
    /// List past exchanges, or search them
    #[arg(long, value_name = "WORDS", num_args = 0.., value_hint = ValueHint::Other)]
    pub history: Option<Vec<String>>,
    /// Print help; --help has every option, --man more
    #[arg(short, long, action = clap::ArgAction::HelpShort)]
    help: Option<bool>,
    /// Print the version
    #[arg(short = 'V', long, action = clap::ArgAction::Version, hide_short_help = true)]
    version: Option<bool>,

    /// Run CMD, and explain it if it fails
    ///
    /// CMD is one argument for sh, or all the words after --. With a question, it is asked whatever the
    /// status. qq exits with the command's status if that failed.
    #[arg(long, value_name = "CMD", help_heading = "Input", hide_short_help = true)]
    pub run: Option<String>,
    /// Act as if started in DIR
    #[arg(short = 'C', value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Input", hide_short_help = true)]
    pub directory: Option<PathBuf>,
    /// Most content in one request [default: 200KiB]
    ///
    /// For a gate, the default is --max-total.
    #[arg(long, value_name = "SIZE", help_heading = "Input", hide_short_help = true)]
    pub max_input: Option<String>,
    /// For large input: auto (default), digest, split, truncate, error
    ///
    /// auto sends an overview, and lets the model look up the rest. split has every byte read.
    #[arg(long, value_name = "HOW", value_parser = OVERFLOWS.map(|(name, _)| name), help_heading = "Input", hide_short_help = true)]
    pub overflow: Option<String>,
    /// Most text that one run may send [default: 4MiB]
    ///
    /// Prompts and repeats count. --max-cost on the command line lifts the default.
    #[arg(long, value_name = "SIZE", help_heading = "Input", hide_short_help = true)]
    pub max_total: Option<String>,
    /// The input's encoding, such as windows-1252
    ///
    /// Without it, input is UTF-8, or whatever its byte-order mark names.
    #[arg(long, value_name = "NAME", value_parser = values::encoding, value_hint = ValueHint::Other, help_heading = "Input", hide_short_help = true)]
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// The table's separator, such as ';' or tab
    ///
    /// It is needed only where qq cannot tell.
    #[arg(long, value_name = "CHAR", value_parser = values::separator, value_hint = ValueHint::Other, help_heading = "Input", hide_short_help = true)]
    pub separator: Option<u8>,
    /// The table's first row is data
    ///
    /// Its columns are then called `column 1` and so on.
    #[arg(long, help_heading = "Input", hide_short_help = true)]
    pub no_header: bool,
    /// Send keys and passwords as they are, not as placeholders
    #[arg(long, help_heading = "Input", hide_short_help = true)]
    pub send_secrets: bool,

    /// How hard it thinks: low (default), medium, high, xhigh or max
    #[arg(long, value_name = "LEVEL", value_parser = EFFORTS, help_heading = "Model", hide_short_help = true)]
    pub effort: Option<String>,
    /// Replace the style part of the system prompt
    #[arg(short, long, value_name = "TEXT", help_heading = "Model", hide_short_help = true)]
    pub system: Option<String>,
    /// Use a profile from config.toml
    #[arg(short, long, value_name = "NAME", value_hint = ValueHint::Other, help_heading = "Model", hide_short_help = true)]
    pub profile: Option<String>,
    /// Time limit for one request, at most 30m [default: 15m]
    #[arg(long, value_name = "DURATION", help_heading = "Model", hide_short_help = true)]
    pub timeout: Option<String>,
    /// Most that one run may cost, in US dollars
    ///
    /// No request is started that would likely take the run past it.
    #[arg(long, value_name = "USD", value_parser = NonEmptyStringValueParser::new(), help_heading = "Model", hide_short_help = true)]
    pub max_cost: Option<String>,
    /// Reuse stored answers, so that a stopped run resumes
    ///
    /// An answer is reused for an identical request or record.
    #[arg(long, help_heading = "Model", hide_short_help = true)]
    pub cache: bool,

    /// Give the exit code only; no reason is generated
    #[arg(short, long, help_heading = "Gate", hide_short_help = true)]
    pub quiet: bool,
    /// Run CMD on stdin's bytes if the gate opens
    ///
    /// CMD is one argument for sh, or all the words after --. qq exits with its status.
    #[arg(long, value_name = "CMD", conflicts_with = "json", help_heading = "Gate", hide_short_help = true)]
    pub then: Option<String>,

    /// A record is a row of a table or a workbook
    ///
    /// With nothing on stdin, the one path after the question holds the records.
    #[arg(long, help_heading = "Records", hide_short_help = true)]
    pub csv: bool,
    /// A record is a JSON value on a line, or in an array
    #[arg(long, help_heading = "Records", hide_short_help = true)]
    pub jsonl: bool,
    /// A record is the file that a line names
    #[arg(long, help_heading = "Records", hide_short_help = true)]
    pub files: bool,
    /// A record is a matching line and the lines up to the next one
    #[arg(long, value_name = "REGEX", value_parser = regex::Regex::new, help_heading = "Records", hide_short_help = true)]
    pub start: Option<regex::Regex>,
    /// Records end in NUL, not in a newline
    #[arg(short = '0', long, conflicts_with_all = ["csv", "jsonl", "start"], help_heading = "Records", hide_short_help = true)]
    pub null: bool,
    /// Send only this column or key; repeatable
    ///
    /// A nested key is written a.b.
    #[arg(long, value_name = "NAME", value_hint = ValueHint::Other, help_heading = "Records", hide_short_help = true)]
    pub field: Vec<String>,
    /// The answer is one of these; also for a single question
    #[arg(long, value_name = "A,B,C", value_parser = Labels::from_list, conflicts_with = "stream", help_heading = "Records", hide_short_help = true)]
    pub label: Option<Labels>,
    /// Print the N records that best fit the question, best first
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=250), help_heading = "Records", hide_short_help = true)]
    pub top: Option<u32>,
    /// Try N records, then say what all would cost and take
    ///
    /// The same input gives the same sample.
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Records", hide_short_help = true)]
    pub sample: Option<u32>,
    /// Score the answers against this column or key
    ///
    /// It is kept from the model.
    #[arg(long, value_name = "NAME", value_hint = ValueHint::Other, conflicts_with = "top", help_heading = "Records", hide_short_help = true)]
    pub against: Option<String>,
    /// Requests in flight, at most 64 [default: 5]
    ///
    /// It applies to records and to split input.
    #[arg(short, long, value_name = "N", help_heading = "Records", hide_short_help = true)]
    pub jobs: Option<String>,
    /// Records in one request [default: 50]
    ///
    /// 1 keeps records from seeing each other.
    #[arg(long, value_name = "N", help_heading = "Records", hide_short_help = true)]
    pub batch: Option<String>,

    /// Stream into a pipe too
    ///
    /// qq exits with 10 if a restarted answer differs from what was printed.
    #[arg(long, conflicts_with_all = ["open_on_yes", "open_on_no", "json", "code", "interactive"], help_heading = "Output", hide_short_help = true)]
    pub stream: bool,
    /// Do not render Markdown
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    pub raw: bool,
    /// auto (default), always or never; NO_COLOR is honoured
    #[arg(long, alias = "colour", value_name = "WHEN", value_parser = COLORS.map(|(name, _)| name), help_heading = "Output", hide_short_help = true)]
    pub color: Option<String>,
    /// Print only the first code block
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    pub code: bool,
    /// Print a JSON envelope; JSON Lines for records and lists
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    pub json: bool,
    /// Show the answer, and ask before it goes down the pipe
    #[arg(short, long, conflicts_with = "json", help_heading = "Output", hide_short_help = true)]
    pub interactive: bool,
    /// Report tokens, cost and timing on stderr
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    pub stats: bool,
    /// Print what would be sent, and send nothing
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    pub dry_run: bool,

    /// Follow up on that exchange
    #[arg(long, value_name = "ID", value_hint = ValueHint::Other, help_heading = "History", hide_short_help = true)]
    pub from: Option<i64>,
    /// Most exchanges to list [default: 20]
    #[arg(long, value_name = "N", help_heading = "History", hide_short_help = true)]
    pub limit: Option<u32>,
    /// Only exchanges since then, such as 7d or 2027-01-31
    #[arg(long, value_name = "WHEN", value_parser = values::moment, help_heading = "History", hide_short_help = true)]
    pub since: Option<i64>,
    /// Only exchanges from this workspace
    #[arg(long, help_heading = "History", hide_short_help = true)]
    pub here: bool,
    /// Print the answer that -c would follow up on
    #[arg(long, help_heading = "History", hide_short_help = true)]
    pub last: bool,
    /// Print a stored answer
    #[arg(long, value_name = "ID", value_hint = ValueHint::Other, help_heading = "History", hide_short_help = true)]
    pub show: Option<i64>,
    /// Print a whole conversation as Markdown
    ///
    /// Without ID, it is the one that -c would follow.
    #[arg(long, value_name = "ID", value_hint = ValueHint::Other, help_heading = "History", hide_short_help = true)]
    pub export: Option<Option<i64>>,
    /// Erase these exchanges, or all, from the files too
    #[arg(long, value_name = "ID|all", num_args = 1.., value_delimiter = ',', value_parser = IdOrAll::parse, value_hint = ValueHint::Other, help_heading = "History", hide_short_help = true)]
    pub forget: Vec<IdOrAll>,
    /// Show tokens and cost by day and model
    #[arg(long, help_heading = "History", hide_short_help = true)]
    pub usage: bool,
    /// Leave no trace
    #[arg(long, help_heading = "History", hide_short_help = true)]
    pub incognito: bool,

    /// Serve coding agents by the Model Context Protocol
    #[arg(long, help_heading = "Upkeep", hide_short_help = true)]
    pub mcp: bool,
    /// The background pool: status, start or stop
    #[arg(long, value_name = "ACTION", help_heading = "Upkeep", hide_short_help = true)]
    pub pool: Option<PoolAction>,
    /// Run the pool inside this process, leaving nothing running
    #[arg(long, help_heading = "Upkeep", hide_short_help = true)]
    pub no_pool: bool,
    /// Check the set-up, and print each setting with its source
    #[arg(long, help_heading = "Upkeep", hide_short_help = true)]
    pub doctor: bool,
    /// Print completions: bash, zsh, fish, elvish, powershell, nushell
    #[arg(long, value_name = "SHELL", help_heading = "Upkeep", hide_short_help = true)]
    pub completions: Option<CompletionShell>,
    /// Print the manual page
    #[arg(long, help_heading = "Upkeep", hide_short_help = true)]
    pub man: bool,
    /// Print the hook for bash, zsh or fish: eval "$(qq --init zsh)"
    #[arg(long, value_name = "SHELL", help_heading = "Upkeep", hide_short_help = true)]
    pub init: Option<InitShell>,
    /// Print the recipes, profiles, models or ids, for completion
    #[arg(long, value_name = "WHAT", help_heading = "Upkeep", hide_short_help = true)]
    pub list: Option<Names>,
}

impl Args {
    pub fn of_question(question: Vec<String>) -> Self {
        Self { question, ..Self::default() }
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.directory.as_deref().map(with_home)
    }

    pub fn is_gate(&self) -> bool {
        self.open_on_yes || self.open_on_no
    }

    /// `None` unless the input is to be read as records.
    pub fn record_format(&self) -> Option<Format> {
        let has_lines = self.each || self.top.is_some() || self.sample.is_some();
        match self {
            Self { csv: true, .. } => Some(Format::Csv),
            Self { jsonl: true, .. } => Some(Format::Jsonl),
            Self { files: true, .. } => Some(Format::Files { nul: self.null }),
            Self { start: Some(pattern), .. } => Some(Format::Start(pattern.clone())),
            _ if has_lines => Some(Format::Lines { nul: self.null }),
            _ => None,
        }
    }
}

/// One value of `--forget`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IdOrAll {
    All,
    Id(i64),
}

impl IdOrAll {
    fn parse(typed: &str) -> Result<Self, &'static str> {
        match typed {
            "all" => Ok(Self::All),
            _ => typed.parse().map(Self::Id).map_err(|_| "expected an id or `all`"),
        }
    }
}

/// What `--pool` is told to do.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum PoolAction {
    Status,
    Start,
    Stop,
}

/// A shell that qq has completions for.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum CompletionShell {
    Bash,
    Zsh,
    Fish,
    Elvish,
    #[value(alias = "pwsh")]
    Powershell,
    #[value(alias = "nu")]
    Nushell,
}

/// A shell that qq has a hook for.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum InitShell {
    Bash,
    Zsh,
    Fish,
}

/// A list of names that completions ask for.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Names {
    Recipes,
    Profiles,
    Models,
    Ids,
}
