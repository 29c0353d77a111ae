//! An answer while it arrives: which part of it may be shown already.

use super::{Event, Events, Secrecy};
use crate::error::Result;
use crate::lookup;
use crate::model::Progress;
use crate::prompt::thinking;
use crate::text::Stripper;

/// A reply that has run this long without a look-up is an answer.
const LONGEST_LEAD_IN: usize = 300;

/// Holds back reasoning, look-ups and unfinished placeholders, and reports the rest.
pub struct Draft<'a> {
    events: &'a dyn Events,
    secrecy: &'a Secrecy,
    may_look_up: bool,
    received: String,
    stripper: Stripper,
    /// What was received, without control codes.
    printable: String,
    /// How much of the answer has been reported.
    reported: usize,
    /// That much, with its secrets.
    restored: String,
}

impl<'a> Draft<'a> {
    pub fn new(events: &'a dyn Events, secrecy: &'a Secrecy, may_look_up: bool) -> Self {
        Self {
            events,
            secrecy,
            may_look_up,
            received: String::new(),
            stripper: Stripper::default(),
            printable: String::new(),
            reported: 0,
            restored: String::new(),
        }
    }

    pub fn take(&mut self, progress: Progress) -> Result<()> {
        match progress {
            Progress::Text(text) => {
                self.received.push_str(&text);
                self.printable.push_str(&self.stripper.strip(&text));
                self.report()
            }
            Progress::Rewind(length) => {
                self.received.truncate(self.received.floor_char_boundary(length));
                self.stripper = Stripper::default();
                self.printable = self.stripper.strip(&self.received);
                self.take_back()
            }
            _ => Ok(()),
        }
    }

    /// What was reported was not the start of the answer after all.
    pub fn take_back(&mut self) -> Result<()> {
        self.reported = 0;
        self.restored.clear();
        self.events.emit(Event::Restart)
    }

    fn report(&mut self) -> Result<()> {
        let Some(answer) = thinking::answer_in(&self.printable) else { return Ok(()) };
        let is_undecided = thinking::may_open(answer) || (self.may_look_up && answer.len() < LONGEST_LEAD_IN);
        if self.reported == 0 && is_undecided {
            return Ok(());
        }
        let mut new = &answer[self.reported..];
        if self.may_look_up {
            new = before_look_up(new, self.reported == 0);
        }
        new = &new[..self.secrecy.settled_length(new)];
        if new.is_empty() {
            return Ok(());
        }
        let start = self.restored.len();
        if self.secrecy.extend_answer(&mut self.restored, new, self.events).is_err() {
            // Nothing more is shown. Unless the reply starts again, it fails once it is whole.
            self.restored.truncate(start);
            return Ok(());
        }
        self.reported += new.len();
        self.events.emit(Event::Text(&self.restored[start..]))
    }
}

/// The text up to where a look-up starts, or may be starting.
fn before_look_up(text: &str, is_start: bool) -> &str {
    if let Some(at) = text.find(lookup::MARK) {
        return if is_start { "" } else { &text[..at] };
    }
    text.strip_suffix("@q").or(text.strip_suffix('@')).unwrap_or(text)
}
