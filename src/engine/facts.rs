//! What has become known about a job. History wants it even if the job then fails.

use super::results::Score;
use crate::model::Coverage;
use crate::secrets::Hider;
use crate::workspace::files::Choice;
use crate::workspace::{Risk, stale::Staleness};

#[derive(Default)]
pub struct Facts {
    /// As the user has it, and as the model and history get it.
    pub question: String,
    pub hidden_question: String,
    pub was_piped: bool,
    /// What was piped, if history is to keep it.
    pub kept_input: Option<String>,
    pub files: Vec<Choice>,
    pub coverage: Coverage,
    /// As the model wrote them.
    pub look_ups: Vec<String>,
    pub advice: Advice,
    /// How far a run over records has come.
    pub progress: String,
    pub score: Option<Score>,
}

impl Facts {
    /// After a conversation's earlier turns, whose placeholders keep their numbers.
    pub fn hide_question(&mut self, hider: &Hider) {
        self.hidden_question = hider.hide(&self.question);
    }
}

/// What to keep in mind about the exchange that was followed up on.
#[derive(Clone, Default)]
pub struct Advice {
    pub stale: Option<Staleness>,
    pub risk: Option<Risk>,
}
