//! Errors and exit codes.

use crate::model::Usage;
use serde::{Deserialize, Serialize};
use std::fmt::Display;

/// What nearly every fallible function of qq returns.
pub type Result<T> = std::result::Result<T, Error>;

/// How qq ends. docs/asking.md has the codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    No,
    Undecided,
    Failed,
    Usage,
    Declined,
    /// That of the command which `--run` ran.
    Status(u8),
}

impl From<Exit> for std::process::ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::No => 1,
            Exit::Undecided => 2,
            Exit::Failed => 10,
            Exit::Usage => 11,
            Exit::Declined => 130,
            Exit::Status(status) => status,
        })
    }
}

/// The names are public: the envelope gives them as `error_kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Usage,
    Undecided,
    Declined,
    ClaudeMissing,
    ClaudeTooOld,
    ClaudeUsage,
    ClaudeStart,
    Crashed,
    Interrupted,
    NotLoggedIn,
    RateLimited,
    UsageLimit,
    UnknownModel,
    Unreachable,
    Api,
    Timeout,
    Incomplete,
    OverBudget,
    Io,
    /// A dry run has shown the request.
    NotSent,
    /// Ends qq quietly, by SIGPIPE.
    StdoutClosed,
}

/// A failure as the user will read it. Its kind decides the exit code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub kind: Kind,
    /// Reads `what failed: why`.
    pub message: String,
    pub hint: Option<String>,
    /// What the failed request used all the same, as after a refusal.
    pub billed: Usage,
}

impl Error {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, billed: Usage::default() }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn exit(&self) -> Exit {
        match self.kind {
            Kind::Usage => Exit::Usage,
            Kind::Undecided => Exit::Undecided,
            Kind::Declined => Exit::Declined,
            _ => Exit::Failed,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

/// For the results of libraries.
pub trait Context<T> {
    /// Turns a library's error into `what: why`.
    fn context(self, kind: Kind, what: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, kind: Kind, what: impl Display) -> Result<T> {
        self.map_err(|why| {
            let why = why.to_string();
            let why = why.split(" (os error ").next().unwrap_or_default();
            Error::new(kind, format!("{what}: {why}"))
        })
    }
}

/// Where `?` meets a bare I/O error, it is one from reading a document's text.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(Kind::Io, format!("cannot read the input: {error}"))
    }
}
