//! One question with its answer.

use crate::model::{Coverage, Usage};
use crate::workspace::{Place, files::Choice};
use serde::{Deserialize, Serialize};

/// The kind of run that made an exchange.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Ask,
    Gate,
    Each,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Mode::Ask => "ask",
            Mode::Gate => "gate",
            Mode::Each => "each",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        [Mode::Ask, Mode::Gate, Mode::Each].into_iter().find(|mode| mode.name() == name)
    }
}

/// The options that a follow-up takes over, as they were typed. History stores them as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub system: Option<String>,
    pub recipe: Option<String>,
    pub max_input: Option<String>,
    pub max_total: Option<String>,
    pub overflow: Option<String>,
    pub encoding: Option<String>,
    pub separator: Option<u8>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_header: bool,
    /// The folder that the run could not read outside of. It is not taken over.
    pub confined_to: Option<String>,
}

/// What history keeps of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exchange {
    /// `None` until it is recorded.
    pub id: Option<i64>,
    /// In Unix milliseconds.
    pub asked_at: i64,
    pub mode: Mode,
    pub question: String,
    pub answer: String,
    pub verdict: Option<String>,
    pub error: Option<String>,
    pub model: String,
    pub usage: Usage,
    pub duration_ms: u64,
    pub place: Place,
    pub terminal: i32,
    pub profile: Option<String>,
    pub options: Options,
    /// The exchange that this one follows up on.
    pub parent_id: Option<i64>,
    /// Also names its content in the pool, and its answers in the cache.
    pub nonce: String,
    /// What its message started with. A follow-up sends the same bytes again.
    pub head: String,
    /// Content was piped beside the question.
    pub piped: bool,
    /// That content, under `history.keep-input`.
    pub input: Option<String>,
    pub files: Vec<Choice>,
    pub coverage: Coverage,
    pub cached: bool,
    /// A placeholder stands for a secret in the question.
    pub question_masked: bool,
    pub answer_masked: bool,
    pub answer_is_json: bool,
}

impl Exchange {
    /// A gate's answer is only its reason, so this puts the verdict in front.
    pub fn full_answer(&self) -> String {
        match &self.verdict {
            Some(verdict) if !self.answer_is_json => format!("{verdict}\n{}", self.answer).trim_end().into(),
            _ => self.answer.clone(),
        }
    }
}
