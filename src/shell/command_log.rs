//! The lines that were last entered in the shell, and which of them `--why` is about.
//!
//! The hook passes them oldest first, as `QQ_HOOK_LINE_1` and so on, each as `KIND STATUS BLANKS TEXT`.
//! STATUS may go on with that of each command of a pipeline, as in `0,3,0`.
//! `QQ_HOOK_FOLDER_1` and so on say where each started. The last one is the line that is running now.

use super::aside::is_aside;
use super::hook::variable;
use crate::environment::Environment;
use crate::error::{Error, Result};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// How many lines the hook passes at most.
pub(super) const MAX_LINES: usize = 20;
/// The hook cuts a line here, because the system limits the size of a variable.
const MAX_CHARACTERS: usize = 16_000;

/// A pipeline that calls `qq --why`, and in group 1 the commands before it.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let earlier_commands = r"(?s:(.*\S)\s*(?:[;\n]\s*(?:or\s|and\s)?|\|\||&&))??";
    let feeders = r"(?:(?:[^;|&\n]|>&)+\|&?)*";
    let start = r#"\s*(?:\w+=\S*\s+)*(?:(?:[\w ]+=?)?"?\$?\()?(?:time\s+)?"#;
    let call = r#"qq\s(?:[^;|&'"]|'[^']*'|"[^"]*")*--why\b"#;
    Regex::new(&format!("^{earlier_commands}{feeders}{start}{call}")).expect("the pattern is valid")
});

/// The command that `--why` is about.
#[derive(Clone, Debug, PartialEq)]
pub struct LastCommand {
    pub text: String,
    pub status: i32,
    /// The status of each command of the pipeline that it ended with.
    pub pipeline: Vec<i32>,
    /// Where its line started. None if the name is not UTF-8.
    pub folder: Option<PathBuf>,
}

/// How a line came to be run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Typed,
    /// Typed, and it called `qq --why`. Its status is the one at the time of that call.
    Asked,
    /// Written by `-x` and run by the hook.
    Approved,
}

/// One line that the shell ran.
#[derive(Debug)]
pub(super) struct Line {
    pub origin: Origin,
    pub status: i32,
    pub pipeline: Vec<i32>,
    /// How many prompts before this one were left empty or cancelled.
    pub blanks: usize,
    /// Empty if the shell did not keep it.
    pub text: String,
}

impl Line {
    fn parse(entry: &str) -> Option<Self> {
        let mut fields = entry.splitn(4, ' ');
        let origin = match fields.next()? {
            "asked" => Origin::Asked,
            "approved" => Origin::Approved,
            _ => Origin::Typed,
        };
        let mut statuses = fields.next()?.split(',').filter_map(|status| status.parse().ok());
        let status = statuses.next()?;
        let blanks = fields.next()?.parse().ok()?;
        Some(Self { origin, status, pipeline: statuses.collect(), blanks, text: fields.next()?.into() })
    }

    fn unknown() -> Self {
        Self { origin: Origin::Typed, status: 0, pipeline: Vec::new(), blanks: 0, text: String::new() }
    }

    /// What failed in this line, or None if `--why` passes over it.
    fn command(&self) -> Option<&str> {
        if self.origin == Origin::Typed && self.status == 0 && is_aside(&self.text) {
            return None;
        }
        let call = CALL.captures(&self.text);
        if self.origin != Origin::Asked {
            // A call in a subshell cannot tell the hook about itself.
            let only_asks = call.is_some_and(|call| call.get(1).is_none());
            return if only_asks { None } else { Some(&self.text) };
        }
        if self.status == 0 && self.pipeline.iter().all(|status| *status == 0) {
            return None;
        }
        match call {
            Some(call) => call.get(1).map(|before| before.as_str()),
            // An alias made the call.
            None => self.text.rsplit_once("||").map(|(before, _)| before),
        }
    }
}

/// The shell's last lines, with the one that `--why` is about.
pub(super) struct CommandLog {
    pub lines: Vec<Line>,
    pub subject: usize,
}

impl CommandLog {
    pub fn read(env: &Environment) -> Result<Self> {
        let count: usize = variable(env, "LINES").and_then(|count| count.parse().ok()).ok_or_else(|| no_hook(env))?;
        let line = |number| variable(env, &format!("LINE_{number}")).and_then(Line::parse);
        let lines = (1..=count.min(MAX_LINES)).map(|number| line(number).unwrap_or_else(Line::unknown));
        let why = if count < MAX_LINES { "this shell has not run one yet" } else { "it is too many lines back" };
        Self::new(lines.collect()).ok_or_else(|| cannot_tell(why))
    }

    pub fn new(lines: Vec<Line>) -> Option<Self> {
        let subject = lines.iter().rposition(|line| line.command().is_some())?;
        Some(Self { lines, subject })
    }
}

/// The last command of the shell that called qq. Calls of `qq --why` and successful asides don't count.
pub fn last_command(env: &Environment) -> Result<LastCommand> {
    let log = CommandLog::read(env)?;
    let line = &log.lines[log.subject];
    let text = line.command().unwrap_or_default().trim();
    if text.is_empty() {
        return Err(cannot_tell("it is not in the shell's history, or is not UTF-8"));
    }
    if line.text.chars().count() >= MAX_CHARACTERS {
        return Err(cannot_tell(&format!("it has {MAX_CHARACTERS} characters or more")));
    }
    let folder = variable(env, &format!("FOLDER_{}", log.subject + 1)).map(PathBuf::from);
    // A shell may still hold the statuses of an earlier line's pipeline.
    let pipeline = if text.contains('|') { line.pipeline.clone() } else { Vec::new() };
    Ok(LastCommand { text: text.into(), status: line.status, pipeline, folder })
}

fn cannot_tell(why: &str) -> Error {
    Error::usage(format!("cannot explain the last command: {why}"))
}

fn no_hook(env: &Environment) -> Error {
    let shell = Path::new(env.shell()).file_name().unwrap_or_default();
    let hint = match shell.to_str() {
        Some("zsh") => r#"add this to ~/.zshrc: eval "$(qq --init zsh)""#,
        Some("fish") => "add this to ~/.config/fish/config.fish: qq --init fish | source",
        _ => r#"with bash 5.1 or later, add this to ~/.bashrc: eval "$(qq --init bash)""#,
    };
    cannot_tell("qq's hook is not loaded in this shell").hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command_in(entry: &str) -> Option<String> {
        Line::parse(entry).unwrap().command().map(|command| command.trim().into())
    }

    #[test]
    fn a_line_that_only_asks_is_no_command() {
        for text in [
            "qq --why",
            "qq -m haiku --why -x",
            "qq 'a; b' --why | less",
            "cat notes 2>&1 | qq --why",
            "QQ_MODEL=haiku qq --why; echo done",
            "answer=$(qq --why)",
            "echo \"$(qq --why)\"",
        ] {
            assert_eq!(command_in(&format!("typed 1 0 {text}")), None, "{text}");
            assert_eq!(command_in(&format!("asked 1 0 {text}")), None, "{text}");
        }
        assert_eq!(command_in("asked 1 0 why"), None);
        assert_eq!(command_in("asked 0 0 clear; qq --why"), None);
    }

    #[test]
    fn an_aside_is_a_command_if_it_failed_or_was_approved() {
        assert_eq!(command_in("typed 0 0 qq -c more"), None);
        assert_eq!(command_in("typed 11 0 qq -c more").as_deref(), Some("qq -c more"));
        assert_eq!(command_in("approved 0 0 clear").as_deref(), Some("clear"));
    }

    #[test]
    fn a_line_that_mentions_the_option_is_a_command() {
        for text in ["git commit -m 'add qq --why'", "qq 'what is --why'", "grep -- --why docs"] {
            assert_eq!(command_in(&format!("typed 1 0 {text}")).as_deref(), Some(text));
        }
    }

    #[test]
    fn a_failure_earlier_in_the_same_line_is_the_command() {
        for call in [" || qq --why", "; qq --why | cat", "; or qq --why", "\nqq --why", " || why"] {
            assert_eq!(command_in(&format!("asked 2 0 cd a; make{call}")).as_deref(), Some("cd a; make"), "{call}");
        }
    }
}
