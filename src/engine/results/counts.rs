//! What became of each record, and of all so far.

use crate::error::Exit;
use crate::model::Verdict;
use crate::records::Record;
use crate::text::counted;

/// A record with all that there is to say about it.
pub struct RecordResult {
    /// Its place in the input, counted from 1.
    pub number: u64,
    pub record: Record,
    /// A map's answer, with the secrets back in it unless it is for an agent.
    pub answer: Option<String>,
    pub verdict: Option<Verdict>,
    /// A filter lets it through, or it is among the best.
    pub passes: bool,
    pub error: Option<String>,
}

/// How a run over records stands.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// Unknown for a live stream.
    pub total: Option<u64>,
    pub done: u64,
    pub passed: u64,
    pub undecided: u64,
    pub failed: u64,
    /// It is a filter or a ranking, and not a map.
    pub selects: bool,
}

impl Counts {
    pub fn exit(&self) -> Exit {
        match self {
            Self { failed: 1.., .. } => Exit::Failed,
            Self { undecided: 1.., .. } => Exit::Undecided,
            Self { passed: 0, selects: true, .. } => Exit::No,
            _ => Exit::Success,
        }
    }

    /// What history keeps of the run: no record and no answer.
    pub fn describe(&self) -> String {
        let mut text = counted(self.done, "record");
        for (count, what) in [(self.passed, "passed"), (self.undecided, "undecided"), (self.failed, "failed")] {
            if count > 0 {
                text += &format!(", {count} {what}");
            }
        }
        text
    }
}
