//! The form that an answer must have: how to ask for it, and how to read it from a reply.

use super::labels::Labels;
use super::schema::{RestoreJson, Schema};
use super::{command, fence, verdict};
use crate::error::{Error, Kind, Result};
use crate::json;
use crate::model::Verdict;
use crate::text::{self, Reading};
use serde_json::Value;

/// What kind of answer is wanted, of a single question or of each record.
pub enum Form {
    Prose,
    Code,
    Command {
        shell: String,
    },
    Json(Box<Schema>),
    Label(Labels),
    Verdict {
        opens_on: Verdict,
        with_reason: bool,
    },
    /// The best this many records.
    Ranking(usize),
}

impl Form {
    /// The verdict that opens the gate, if this is one.
    pub fn opens_on(&self) -> Option<Verdict> {
        match self {
            Self::Verdict { opens_on, .. } => Some(*opens_on),
            _ => None,
        }
    }

    pub fn is_gate(&self) -> bool {
        self.opens_on().is_some()
    }

    pub fn is_json(&self) -> bool {
        matches!(self, Self::Json(_))
    }

    pub fn reading(&self) -> Reading {
        if self.is_gate() { Reading::Complete } else { Reading::Tidy }
    }

    /// Whether a reply that does not fit is worth another try.
    pub fn is_asked_again(&self) -> bool {
        matches!(self, Self::Json(_) | Self::Label(_))
    }

    /// What closes the message of a single question.
    pub fn instruction(&self) -> Option<String> {
        match self {
            Self::Code => {
                Some("Put the code in a fenced block, even in a pipe. If it holds fences, use a longer one.".into())
            }
            Self::Verdict { with_reason: false, .. } => Some("Reply with the verdict only: yes, no or unknown.".into()),
            _ => self.constraint("Your reply"),
        }
    }

    /// What closes the message of a batch of this many records.
    pub fn batch_instruction(&self, records: usize) -> Option<String> {
        match self {
            Self::Ranking(count) => {
                Some(format!("Reply with the ids of the best {}, best first.", records.min(*count)))
            }
            _ => self.constraint("Each answer, after its id,"),
        }
    }

    fn constraint(&self, subject: &str) -> Option<String> {
        match self {
            Self::Json(schema) => Some(format!(
                "{subject} is JSON alone, on one line, valid against this JSON Schema:\n{}",
                schema.text()
            )),
            Self::Label(labels) => {
                Some(format!("{subject} is exactly one of these, and nothing else: {}", labels.all().join(" | ")))
            }
            _ => None,
        }
    }

    /// The answer in the reply to a single question. A gate's is its whole reply.
    pub fn read(&self, reply: &str, restore: RestoreJson) -> Result<String> {
        let answer = match self {
            Self::Command { shell } => command::read(reply, shell)?,
            Self::Code => fence::first_block(reply)?.code,
            Self::Json(_) | Self::Label(_) => {
                return self.check(reply, restore).map_err(|problem| Error::new(Kind::Incomplete, problem));
            }
            Self::Prose | Self::Verdict { .. } | Self::Ranking(_) => reply.into(),
        };
        if fence::unfenced(&answer).trim().is_empty() {
            return Err(Error::new(Kind::Incomplete, "no answer: the code block is empty"));
        }
        Ok(answer)
    }

    /// One record's answer, from what follows its id, or what is wrong with that.
    pub fn read_for_record(&self, written: &str, restore: RestoreJson) -> std::result::Result<String, String> {
        if self.is_json() {
            return self.check(written, restore);
        }
        let plain = match serde_json::from_str(written) {
            Ok(Value::String(text)) => text::strip(&text),
            Ok(Value::Bool(is_true)) if self.is_gate() => if is_true { "yes" } else { "no" }.into(),
            Ok(Value::Object(_) | Value::Array(_)) if written.contains('\n') => json::on_one_line(written),
            _ => written.into(),
        };
        match plain.trim() {
            // An empty line stands for a blank or a failed record, never for an answer.
            "" => Err("its answer was empty".into()),
            answer if self.is_gate() => Ok(verdict::read(answer).0.word().into()),
            answer => self.check(answer, restore),
        }
    }

    fn check(&self, answer: &str, restore: RestoreJson) -> std::result::Result<String, String> {
        match self {
            Self::Json(schema) => schema.check(answer, restore),
            Self::Label(labels) => match labels.find(&fence::unfenced(answer)) {
                Some(label) => Ok(label.into()),
                None => Err(format!("the answer is not one of {}", labels.all().join(", "))),
            },
            _ => Ok(answer.into()),
        }
    }
}
