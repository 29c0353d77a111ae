//! What the engine reports while it works.

use super::results::{Counts, RecordResult};
use crate::error::Result;
use crate::records::Shape;

/// Something that a front end may want to show before the job ends.
pub enum Event<'a> {
    /// One line that the user should see.
    Note(&'a str),
    /// The same, but a run that was told to be quiet leaves it out.
    Remark(&'a str),
    /// What is being waited for. The next status replaces it.
    Status(&'a str),
    /// More of the answer.
    Text(&'a str),
    /// The answer starts again from its beginning.
    Restart,
    /// The records that have finished since the last such event, in the order to print them.
    /// It comes at least once a second, with or without any.
    Records { finished: &'a [RecordResult], shape: &'a Shape, counts: &'a Counts, cost_usd: f64 },
}

/// Where a front end takes events. They may come from several threads.
pub trait Events: Sync {
    /// An error stops the job, except where only a line of text was to be shown.
    fn emit(&self, event: Event) -> Result<()>;

    /// Whether text that was shown can be taken back by a `Restart`, as on a terminal.
    fn can_take_back(&self) -> bool {
        true
    }

    /// A secret's real value is about to be put into the answer, and must not be read as markup there.
    fn keep_verbatim(&self, _value: &str) {}

    fn note(&self, text: &str) {
        let _ = self.emit(Event::Note(text));
    }

    fn remark(&self, text: &str) {
        let _ = self.emit(Event::Remark(text));
    }

    fn status(&self, text: &str) {
        let _ = self.emit(Event::Status(text));
    }
}
