//! How much a job may read, and what to say past that.

use crate::config::Overflow;
use crate::engine::Job;
use crate::error::{Error, Result};
use crate::input::{BYTES_PER_TEXT_BYTE, Beyond, Intake};
use crate::text::Reading;
use crate::workspace::Cap;

/// A diff is read this far, since its lockfiles may shrink to a line each.
const MAX_RAW_DIFF: usize = 64 << 20;
/// How much text of many files is held in memory for digests. Large ones stay on disk.
const MAX_IN_MEMORY: usize = 16 << 20;

/// The bounds on one job's input.
pub struct Limit {
    reading: Reading,
    /// What applies to this job, which may be stricter than the setting.
    overflow: Overflow,
    one_request: usize,
    /// The most text that can reach the model whole, in one request or as a split.
    pub text_bytes: usize,
    /// The option that sets that.
    option: &'static str,
    hint: Option<&'static str>,
    shortens_diffs: bool,
}

pub fn shortens_diffs(job: &Job) -> bool {
    job.built_in().is_some_and(|recipe| recipe.diff.is_some()) && !job.form.is_gate() && job.records.is_none()
}

impl Limit {
    pub fn of(job: &Job) -> Self {
        let settings = &job.settings;
        let (overflow, hint) = match settings.overflow {
            _ if job.records.is_some() => (Overflow::Error, Some("attached files go into every request")),
            _ if job.form.is_gate() => {
                (Overflow::Error, Some("a gate judges its whole input in one request, so it is never split or cut"))
            }
            Overflow::Truncate | Overflow::Error => (settings.overflow, None),
            _ if job.full_question().is_none() => {
                (Overflow::Error, Some("give a question as an argument, and the input can be larger"))
            }
            Overflow::Split => (Overflow::Split, Some("--overflow digest sends only the lines that matter")),
            other => (other, None),
        };
        let may_be_split = !matches!(overflow, Overflow::Truncate | Overflow::Error);
        let (text_bytes, option) = if may_be_split || settings.max_total <= settings.max_input {
            (settings.max_total, "--max-total")
        } else {
            (settings.max_input, "--max-input")
        };
        Self {
            reading: job.form.reading(),
            overflow,
            one_request: settings.one_request(),
            text_bytes,
            option,
            hint,
            shortens_diffs: shortens_diffs(job),
        }
    }

    pub fn intake(&self, what: &str) -> Intake {
        let (mut text_bytes, beyond) = match self.overflow {
            Overflow::Auto | Overflow::Digest => (self.one_request, Beyond::KeepOnDisk),
            Overflow::Truncate => (self.text_bytes, Beyond::KeepEnds),
            Overflow::Split | Overflow::Error => (self.text_bytes, Beyond::Refuse(self.exceeded_by(what))),
        };
        if self.shortens_diffs {
            text_bytes = text_bytes.max(MAX_RAW_DIFF / BYTES_PER_TEXT_BYTE);
        }
        Intake { reading: self.reading, text_bytes, beyond }
    }

    pub fn cap(&self) -> Cap {
        Cap { bytes: self.text_bytes, option: self.option }
    }

    pub fn diff_cap(&self) -> Cap {
        if self.shortens_diffs && self.text_bytes < MAX_RAW_DIFF {
            return Cap { bytes: MAX_RAW_DIFF, option: "the most that qq reads of one" };
        }
        self.cap()
    }

    /// Fails if this much text is too much whatever it turns out to be.
    pub fn check(&self, size: usize) -> Result<()> {
        let must_fit = matches!(self.overflow, Overflow::Split | Overflow::Error);
        if must_fit && size > self.text_bytes { Err(self.exceeded_by("the input")) } else { Ok(()) }
    }

    /// The same, for what has been read into memory so far.
    pub fn check_memory(&self, size: usize) -> Result<()> {
        if self.overflow != Overflow::Truncate && size > self.text_bytes.max(MAX_IN_MEMORY) {
            return Err(self.exceeded_by("the input"));
        }
        self.check(size)
    }

    pub fn truncation_note(&self) -> String {
        format!("the input exceeds {}, so only its start and end are sent", self.option)
    }

    fn exceeded_by(&self, what: &str) -> Error {
        let message = format!("{what} is too large: it exceeds {}", self.cap());
        Error { hint: self.hint.map(Into::into), ..Error::usage(message) }
    }
}
