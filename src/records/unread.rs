//! The text that is in no record yet. It passes the scanner for secrets here, in order and before it is cut.

use super::record::{Record, Subject};
use super::splitter::Line;
use super::top::Top;
use super::units::Units;
use crate::error::Result;
use crate::secrets::{Hider, Scanner, Settled};
use crate::table::Flow;
use std::borrow::Cow;
use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// One format's way from text to records.
pub trait Cutter: Send {
    /// Looks at the text before any is scanned. `None` while it settles nothing. A live one should not wait long.
    fn open(&mut self, _opening: &str, _: Flow, _is_live: bool) -> Result<Option<Opened>> {
        Ok(Some(Opened::Lines))
    }

    /// `None` until more text comes.
    fn next(&mut self, input: &mut Unread, flow: Flow) -> Result<Option<Record>>;

    fn top(&self) -> Option<Arc<Top>> {
        None
    }
}

/// What an input turned out to be.
pub enum Opened {
    Lines,
    Array,
    Table { separator: u8 },
}

/// Where a line ends, counted from the start of the input.
struct Mark {
    text_end: usize,
    bytes_end: usize,
    had_bad_bytes: bool,
    is_overlong: bool,
}

/// Lines on their way through the scanner, and their original bytes.
pub struct Unread {
    hider: Arc<Hider>,
    units: Units,
    /// What the scanner has not had yet.
    pub unscanned: String,
    /// What it has given back, and how much of that is in records.
    scanned: Settled,
    taken: usize,
    bytes: VecDeque<u8>,
    marks: VecDeque<Mark>,
    /// How much text and how many bytes have gone, and how much text has come, since the start of the input.
    text_gone: usize,
    bytes_gone: usize,
    text_come: usize,
}

impl Unread {
    pub fn new(hider: Arc<Hider>, units: Units) -> Self {
        Self {
            hider,
            units,
            unscanned: String::new(),
            scanned: Settled::default(),
            taken: 0,
            bytes: VecDeque::new(),
            marks: VecDeque::new(),
            text_gone: 0,
            bytes_gone: 0,
            text_come: 0,
        }
    }

    pub fn add(&mut self, line: Line) {
        let Line { bytes, text, had_bad_bytes, is_overlong } = line;
        self.unscanned += &text;
        self.text_come += text.len();
        self.bytes.extend(bytes);
        let bytes_end = self.bytes_gone + self.bytes.len();
        self.marks.push_back(Mark { text_end: self.text_come, bytes_end, had_bad_bytes, is_overlong });
    }

    /// Whether more text is ready to be cut. `is_flush` has the scanner give up its look-ahead.
    pub fn scan(&mut self, scanner: &mut Scanner, is_flush: bool) -> bool {
        let mut settled = scanner.push(&std::mem::take(&mut self.unscanned));
        if is_flush {
            settled.append(scanner.flush());
        }
        if settled.text.is_empty() {
            return false;
        }
        // So that a secret in a column that is not sent is still known where it stands alone.
        drop(self.hider.replace(&settled));
        let taken = std::mem::take(&mut self.taken);
        self.scanned.text.drain(..taken);
        self.scanned.findings.retain_mut(|found| {
            found.range = found.range.start.saturating_sub(taken)..found.range.end.saturating_sub(taken);
            !found.range.is_empty()
        });
        self.scanned.append(settled);
        true
    }

    /// What is ready to be cut, with its secrets still in it. All places count from its start.
    pub fn text(&self) -> &str {
        &self.scanned.text[self.taken..]
    }

    /// The place of the line that comes after so many others. Under `-0` it may hold line ends.
    pub fn line(&self, index: usize) -> Option<Range<usize>> {
        let end_of = |index: usize| Some(self.marks.get(index)?.text_end - self.text_gone);
        let end = end_of(index).filter(|end| *end <= self.text().len())?;
        Some(index.checked_sub(1).and_then(end_of).unwrap_or(0)..end)
    }

    /// The first `length` bytes of the text as a record, whose subject `describe` makes of what the view shows.
    pub fn take(&mut self, length: usize, describe: impl Fn(&View) -> Subject) -> Record {
        self.text_gone += length;
        let lines = self.marks.iter().take_while(|mark| mark.text_end <= self.text_gone).count();
        let (mut bytes_end, mut had_bad_bytes, mut is_overlong) = (self.bytes_gone, false, false);
        for mark in self.marks.drain(..lines) {
            bytes_end = mark.bytes_end;
            had_bad_bytes |= mark.had_bad_bytes;
            is_overlong |= mark.is_overlong;
        }
        let bytes: Vec<u8> = self.bytes.drain(..bytes_end - self.bytes_gone).collect();
        self.bytes_gone = bytes_end;
        let place = self.taken..self.taken + length;
        self.taken = place.end;
        // An item of an array ends inside its line.
        let is_in_bad_line = !self.scanned.text[place.clone()].ends_with('\n')
            && self.marks.front().is_some_and(|mark| mark.had_bad_bytes);
        had_bad_bytes =
            (had_bad_bytes || is_in_bad_line) && self.scanned.text[place.clone()].contains(char::REPLACEMENT_CHARACTER);

        let (scanned, units, hider) = (&self.scanned, self.units, Some(&*self.hider));
        let view = View {
            scanned,
            place,
            hider,
            has_hidden: Cell::new(false),
            bytes: &bytes,
            units,
            had_bad_bytes,
            is_overlong,
        };
        let subject = describe(&view);
        let original = view.has_hidden.get().then(|| describe(&View { hider: None, ..view }));
        Record { bytes, subject, original, expected: None, had_bad_bytes }
    }
}

/// The text of one record, either with placeholders or with its real values.
pub struct View<'a> {
    scanned: &'a Settled,
    place: Range<usize>,
    /// `None` shows the real values.
    hider: Option<&'a Hider>,
    has_hidden: Cell<bool>,
    pub bytes: &'a [u8],
    pub units: Units,
    pub had_bad_bytes: bool,
    pub is_overlong: bool,
}

impl<'a> View<'a> {
    /// For finding places only, as it has the real values.
    pub fn text(&self) -> &'a str {
        &self.scanned.text[self.place.clone()]
    }

    /// What stands at this place, for a subject.
    pub fn part(&self, place: Range<usize>) -> Cow<'a, str> {
        let place = self.place.start + place.start..self.place.start + place.end;
        let Some(hider) = self.hider else { return self.scanned.text[place].into() };
        let part = hider.replace_part(self.scanned, place);
        self.has_hidden.set(self.has_hidden.get() || matches!(part, Cow::Owned(_)));
        part
    }

    /// Another reading of the record's bytes, which the scanner has not seen.
    pub fn derived(&self, text: &str) -> String {
        self.hider.filter(|_| !text.is_empty()).map_or_else(|| text.into(), |hider| hider.hide(text))
    }
}
