//! What a job needs of its input, decided once: how much of it, and how faithfully.

use super::job::Job;
use crate::config::Overflow;
use crate::error::Error;
use crate::input::Limit;
use crate::text::Reading;
use crate::workspace::Cap;

/// The most text that the folders of one question may hold.
const MAX_IN_FOLDERS: usize = 1 << 30;

pub struct Policy {
    pub reading: Reading,
    /// What applies to this job, which may be stricter than the setting.
    pub overflow: Overflow,
    /// False where a verdict on the wrong file, or on less than was meant, could open a gate. Then no file is
    /// searched for, none may be missing, and the model neither gets an overview nor looks anything up.
    pub is_lenient: bool,
    /// The most text that can reach the model in full, in one request or as a split.
    in_full: Cap,
    hint: Option<&'static str>,
}

impl Policy {
    pub fn of(job: &Job) -> Self {
        let settings = &job.settings;
        let (overflow, hint) = match settings.overflow {
            _ if job.records.is_some() => (Overflow::Error, Some("attached files go into every request")),
            _ if job.form.is_gate() => {
                (Overflow::Error, Some("a gate judges its whole input in one request, so it is never split or cut"))
            }
            Overflow::Split => (Overflow::Split, Some("without --overflow split, only what matters is sent")),
            other => (other, None),
        };
        let in_full = if overflow == Overflow::Split || settings.max_total <= settings.max_input {
            Cap { bytes: settings.max_total, option: "--max-total" }
        } else {
            Cap { bytes: settings.max_input, option: "--max-input" }
        };
        Self { reading: job.form.reading(), overflow, is_lenient: !job.form.is_gate(), in_full, hint }
    }

    pub fn limit(&self, what: &str) -> Limit {
        match self.overflow {
            Overflow::Auto | Overflow::Digest => Limit::Keep,
            Overflow::Truncate => Limit::KeepEnds(self.in_full.bytes),
            Overflow::Split | Overflow::Error => Limit::Refuse(self.in_full.bytes, self.exceeded_by(what)),
        }
    }

    /// For all of the attached folders, or a recipe's diff.
    pub fn cap(&self) -> Cap {
        match self.overflow {
            Overflow::Auto | Overflow::Digest => Cap { bytes: MAX_IN_FOLDERS, option: "the most that qq searches" },
            Overflow::Split | Overflow::Truncate | Overflow::Error => self.in_full,
        }
    }

    /// Fails if this much text must be sent in full, and is too much for that.
    pub fn check(&self, size: usize) -> Result<(), Error> {
        let must_fit = matches!(self.overflow, Overflow::Split | Overflow::Error);
        if must_fit && size > self.in_full.bytes { Err(self.exceeded_by("the input")) } else { Ok(()) }
    }

    pub fn truncation_note(&self) -> String {
        format!("the input exceeds {}, so only its start and end are sent", self.in_full.option)
    }

    pub fn exceeded_by(&self, what: &str) -> Error {
        let message = format!("{what} is too large: it exceeds {}", self.in_full);
        Error { hint: self.hint.map(Into::into), ..Error::usage(message) }
    }
}
