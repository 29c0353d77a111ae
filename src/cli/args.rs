//! The command line. Help, the manual page and the completions all come from this definition.

use clap::{ArgGroup, Parser, ValueEnum, ValueHint};
use std::path::PathBuf;

pub const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];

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

#[derive(Parser, Default)]
#[command(
    name = "qq",
    version,
    about = "Ask a model something, the Unix way",
    help_template = TEMPLATE,
    override_usage = "qq [OPTIONS] [QUESTION]...",
    after_long_help = REFERENCE,
    args_override_self = true,
    disable_help_flag = true,
    disable_version_flag = true,
    max_term_width = 100,
    group(ArgGroup::new("gate").args(["open_on_yes", "open_on_no"])),
    group(ArgGroup::new("follow_up").args(["resume", "from"]).conflicts_with("each")),
    group(ArgGroup::new("listing").args(["history", "usage"])),
    group(
        ArgGroup::new("action")
            .args(["history", "last", "show", "forget", "usage", "pool", "doctor", "completions", "man", "init", "list"])
            .conflicts_with_all(["gate", "each", "follow_up", "file", "recipe", "schema", "command", "dry_run"])
    ),
)]
pub struct Args {
    /// What to ask. Options go before it, or after it if it is quoted
    #[arg(trailing_var_arg = true, hide_short_help = true)]
    pub question: Vec<String>,

    /// Attach a file; repeatable
    ///
    /// Inside a repository PATH may also be relative to its root, or the unique ending of a path.
    #[arg(short, long, value_name = "PATH")]
    pub file: Vec<PathBuf>,
    /// Leave stdin alone, for `while read` loops and ssh
    #[arg(short, long)]
    pub no_stdin: bool,
    /// Follow up on the last question asked here
    #[arg(short = 'c', long = "continue")]
    pub resume: bool,
    /// The model, such as sonnet (default), opus or haiku
    #[arg(short, long, value_name = "NAME", value_hint = ValueHint::Other)]
    pub model: Option<String>,
    /// commit, pr, review, summarize, criteria, triage
    ///
    /// A named prompt; add your own in config.toml. With nothing piped, commit and review read the
    /// staged diff, and pr reads the branch against its base.
    #[arg(short, long, value_name = "NAME", value_hint = ValueHint::Other)]
    pub recipe: Option<String>,
    /// Write a shell command, and offer to run it
    #[arg(short = 'x', long, conflicts_with_all = ["gate", "each", "schema", "code", "stream"])]
    pub command: bool,
    /// Pass stdin on only if the answer is yes
    #[arg(long = "if")]
    pub open_on_yes: bool,
    /// Pass stdin on only if the answer is no
    #[arg(long = "unless")]
    pub open_on_no: bool,
    /// Ask about every line; with a gate, filter lines
    #[arg(long)]
    pub each: bool,
    /// Answer in checked JSON: 'name, age int' or a file
    ///
    /// SPEC is a JSON Schema, a file that holds one, or a list of fields. An answer that does not
    /// fit is asked for again, twice at most.
    #[arg(long, value_name = "SPEC", conflicts_with_all = ["gate", "code", "stream"], value_hint = ValueHint::FilePath)]
    pub schema: Option<String>,
    /// List past exchanges, or search them
    #[arg(long, value_name = "WORDS", num_args = 0.., value_hint = ValueHint::Other)]
    pub history: Option<Vec<String>>,
    /// Print help; --help has every option
    #[arg(short, long, action = clap::ArgAction::Help, long_help = "Print help; -h is the summary")]
    help: Option<bool>,
    /// Print the version
    #[arg(short = 'V', long, action = clap::ArgAction::Version, hide_short_help = true)]
    version: Option<bool>,

    /// Act as if started in DIR
    #[arg(short = 'C', value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Input", hide_short_help = true)]
    pub directory: Option<PathBuf>,
    /// Most content in one request [default: 200KiB; for a gate, --max-total]
    #[arg(long, value_name = "SIZE", help_heading = "Input", hide_short_help = true)]
    pub max_input: Option<String>,
    /// What to do past --max-input; a gate is never split or truncated [default: split]
    #[arg(long, value_name = "HOW", value_parser = ["split", "truncate", "error"], help_heading = "Input", hide_short_help = true)]
    pub overflow: Option<String>,
    /// Most text that one run may send, prompts and repeats included [default: 4MiB]
    #[arg(long, value_name = "SIZE", help_heading = "Input", hide_short_help = true)]
    pub max_total: Option<String>,

    /// How hard the model thinks [default: low]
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

    /// Give the exit code only; no reason is generated
    #[arg(short, long, requires = "gate", help_heading = "Gate", hide_short_help = true)]
    pub quiet: bool,
    /// Run CMD in sh with stdin's bytes if the gate opens, and exit with its status
    #[arg(long, value_name = "CMD", requires = "gate", conflicts_with_all = ["each", "json"], help_heading = "Gate", hide_short_help = true)]
    pub then: Option<String>,

    /// Records end in NUL, not in a newline
    #[arg(short = '0', long, requires = "each", help_heading = "Per record", hide_short_help = true)]
    pub null: bool,
    /// Requests in flight, for --each and split input; at most 64 [default: 5]
    #[arg(short, long, value_name = "N", help_heading = "Per record", hide_short_help = true)]
    pub jobs: Option<String>,
    /// Records in one request; 1 keeps records from seeing each other [default: 25]
    #[arg(long, value_name = "N", help_heading = "Per record", hide_short_help = true)]
    pub batch: Option<String>,
    /// Reuse the stored answer to an identical request or record, so a stopped run resumes
    #[arg(long, help_heading = "Per record", hide_short_help = true)]
    pub cache: bool,

    /// Stream into a pipe too; exit 10 if a restarted answer differs from what was printed
    #[arg(long, conflicts_with_all = ["gate", "json", "code", "interactive"], help_heading = "Output", hide_short_help = true)]
    pub stream: bool,
    /// Do not render Markdown
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    pub raw: bool,
    /// When to use colour; NO_COLOR is honoured [default: auto]
    #[arg(long, alias = "colour", value_name = "WHEN", value_parser = ["auto", "always", "never"], help_heading = "Output", hide_short_help = true)]
    pub color: Option<String>,
    /// Print only the first code block
    #[arg(long, conflicts_with_all = ["gate", "each"], help_heading = "Output", hide_short_help = true)]
    pub code: bool,
    /// Print a JSON envelope; JSON Lines for --each and lists
    #[arg(long, help_heading = "Output", hide_short_help = true)]
    pub json: bool,
    /// Show the answer on the terminal, and ask before it goes down the pipe
    #[arg(short, long, conflicts_with_all = ["gate", "each", "json"], help_heading = "Output", hide_short_help = true)]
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
    #[arg(long, value_name = "N", requires = "history", help_heading = "History", hide_short_help = true)]
    pub limit: Option<u32>,
    /// Only exchanges since then, such as 7d or 2027-01-31
    #[arg(long, value_name = "WHEN", requires = "listing", help_heading = "History", hide_short_help = true)]
    pub since: Option<String>,
    /// Only exchanges from this workspace
    #[arg(long, requires = "listing", help_heading = "History", hide_short_help = true)]
    pub here: bool,
    /// Print the answer that -c would follow up on
    #[arg(long, help_heading = "History", hide_short_help = true)]
    pub last: bool,
    /// Print a stored answer
    #[arg(long, value_name = "ID", value_hint = ValueHint::Other, help_heading = "History", hide_short_help = true)]
    pub show: Option<i64>,
    /// Erase one exchange, or all, from the files too
    #[arg(long, value_name = "ID|all", value_hint = ValueHint::Other, help_heading = "History", hide_short_help = true)]
    pub forget: Option<String>,
    /// Show tokens and cost by day and model
    #[arg(long, help_heading = "History", hide_short_help = true)]
    pub usage: bool,
    /// Leave no trace
    #[arg(long, help_heading = "History", hide_short_help = true)]
    pub incognito: bool,

    /// Look at, start or stop the background pool
    #[arg(long, value_name = "ACTION", help_heading = "Upkeep", hide_short_help = true)]
    pub pool: Option<PoolAction>,
    /// Run the pool inside this process, leaving nothing running
    #[arg(long, help_heading = "Upkeep", hide_short_help = true)]
    pub no_pool: bool,
    /// Check the set-up, and print each setting with its source
    #[arg(long, help_heading = "Upkeep", hide_short_help = true)]
    pub doctor: bool,
    /// Print completions
    #[arg(long, value_name = "SHELL", help_heading = "Upkeep", hide_short_help = true)]
    pub completions: Option<CompletionShell>,
    /// Print the manual page
    #[arg(long, help_heading = "Upkeep", hide_short_help = true)]
    pub man: bool,
    /// Print the shell integration: eval "$(qq --init zsh)"
    #[arg(long, value_name = "SHELL", help_heading = "Upkeep", hide_short_help = true)]
    pub init: Option<InitShell>,
    /// Print the names that the shell integration completes
    #[arg(long, value_name = "WHAT", help_heading = "Upkeep", hide_short_help = true)]
    pub list: Option<Names>,
}

impl Args {
    pub fn is_gate(&self) -> bool {
        self.open_on_yes || self.open_on_no
    }

    /// The question as one text. A lone `-` means stdin, so it is none.
    pub fn question(&self) -> Option<String> {
        Some(self.question.join(" ")).filter(|question| !matches!(question.trim(), "" | "-"))
    }

    pub fn is_follow_up(&self) -> bool {
        self.resume || self.from.is_some()
    }

    pub fn names_stdin(&self) -> bool {
        self.question == ["-"]
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PoolAction {
    Status,
    Start,
    Stop,
}

#[derive(Clone, Copy, ValueEnum)]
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

#[derive(Clone, Copy, ValueEnum)]
pub enum InitShell {
    Bash,
    Zsh,
    Fish,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Names {
    Recipes,
    Profiles,
    Models,
    Ids,
}
