//! The envelope: an outcome or a stored exchange as one JSON object.

use super::{Advice, Outcome, Product};
use crate::error::{Error, Kind};
use crate::history::Exchange;
use crate::json::{self, without_empty};
use crate::model::Coverage;
use crate::workspace::files::Choice;
use serde_json::{Value, json};

/// An exchange, with the advice that goes with it.
#[derive(Default)]
pub struct Envelope {
    pub exchange: Exchange,
    pub error_kind: Option<Kind>,
    pub hint: Option<String>,
    pub advice: Advice,
    pub look_ups: Vec<String>,
}

impl Envelope {
    pub fn of_stored(exchange: Exchange) -> Self {
        Self { exchange, ..Self::default() }
    }

    /// For a failure before the engine was reached.
    pub fn of_error(error: &Error) -> Self {
        let exchange = Exchange { error: Some(error.message.clone()), ..Exchange::default() };
        Self { exchange, error_kind: Some(error.kind), hint: error.hint.clone(), ..Self::default() }
    }

    /// With the question and the answer as the user has them, not as history does.
    pub fn of(outcome: &Outcome) -> Self {
        let mut envelope = Self { advice: outcome.advice.clone(), ..Self::of_stored(outcome.exchange.clone()) };
        envelope.look_ups.clone_from(&outcome.look_ups);
        envelope.exchange.question.clone_from(&outcome.question);
        envelope.exchange.question_masked = false;
        match &outcome.product {
            Ok(Product::Answer(answer)) if answer.text != answer.with_placeholders => {
                envelope.exchange.answer.clone_from(&answer.text);
                envelope.exchange.answer_masked = false;
            }
            Ok(_) => {}
            Err(error) => {
                envelope.error_kind = Some(error.kind);
                envelope.hint.clone_from(&error.hint);
            }
        }
        envelope
    }

    /// One line, without the fields that are empty.
    pub fn line(&self) -> String {
        json::line_with_answer(self.fields(), &self.exchange.answer, self.exchange.answer_is_json)
    }

    /// All but the answer, which as a `Value` would have its long numbers rounded.
    pub fn fields(&self) -> Value {
        let exchange = &self.exchange;
        let place = &exchange.place;
        let stale = self.advice.stale.as_ref();
        let asked_at = exchange.id.and(jiff::Timestamp::from_millisecond(exchange.asked_at).ok());
        without_empty(json!({
            "id": exchange.id,
            "parent_id": exchange.parent_id,
            "question": exchange.question,
            "verdict": exchange.verdict,
            "error": exchange.error,
            "error_kind": self.error_kind,
            "model": exchange.model,
            "usage": without_empty(json!(exchange.usage)),
            "duration_ms": exchange.duration_ms.max(1),
            "asked_at": asked_at.map(|time| format!("{time:.0}")),
            "truncated": exchange.coverage == Coverage::Truncated,
            "digested": exchange.coverage == Coverage::Digested,
            "coverage": (exchange.error.is_none() && !exchange.question.is_empty()).then(|| exchange.coverage.word()),
            "look_ups": self.look_ups,
            "cached": exchange.cached,
            "masked": exchange.question_masked || exchange.answer_masked,
            "hint": self.hint,
            "stale_warning": stale.map(|stale| &stale.warning),
            "indexed_sha": stale.map(|stale| &stale.indexed_sha),
            "live_sha": stale.map(|stale| &stale.live_sha),
            "workspace_root": place.root,
            "git_branch": place.branch,
            "git_head": place.head,
            "worktree_id": place.worktree,
            "path_context_key": if place.root.is_empty() { None } else { Some(place.key()) },
            "branch_mismatch_risk": self.advice.risk,
            "files": exchange.files.iter().map(resolution).collect::<Vec<_>>(),
        }))
    }
}

fn resolution(file: &Choice) -> Value {
    without_empty(json!({
        "resolved_file_path": file.path,
        "path_resolution_source": file.source,
        "path_resolution_confidence": file.confidence,
        "used_fallback": file.guessed_at.is_some(),
    }))
}
