//! Scanning a document or stream that comes in pieces, in bounded memory.

use super::codes::Visible;
use super::finding::{Finding, put_in_order};
use super::rules::scan::Scan;
use std::ops::Range;

/// A rule is asked once this much text follows. Kubernetes allows a Secret of this size, and names its kind last.
const LOOK_AHEAD: usize = 1 << 20;
/// No rule reads further back. It is also how much a flush leaves undecided, and reads again with what follows.
const LOOK_BEHIND: usize = 32 << 10;
/// How far from its limit a line that is too long is cut, so that the cut falls between two words.
const MAX_WORD: usize = 1024;

/// Original text, and the secrets in it.
#[derive(Debug, Default)]
pub struct Settled {
    pub text: String,
    /// In order. None overlaps another, or holds a line end.
    pub findings: Vec<Finding>,
}

impl Settled {
    pub fn append(&mut self, next: Self) {
        if self.text.is_empty() {
            *self = next;
            return;
        }
        let start = self.text.len();
        self.findings
            .extend(next.findings.iter().map(|found| found.at(start + found.range.start..start + found.range.end)));
        self.text.push_str(&next.text);
    }
}

/// Finds the secrets of one document or stream. How the text is cut into pieces makes no difference.
pub struct Scanner {
    /// `None` finds nothing.
    scan: Option<Scan>,
    /// The look-behind, and then all that has not been given back.
    buffer: String,
    /// How much of the buffer has been given back.
    given: usize,
    /// What was found in the rest of it.
    found: Vec<Finding>,
    /// The buffer is scanned when it has this size.
    full: usize,
    look_ahead: usize,
    look_behind: usize,
}

impl Scanner {
    pub(super) fn new() -> Self {
        Self { scan: Some(Scan::of_document()), ..Self::with_reach(LOOK_AHEAD, LOOK_BEHIND) }
    }

    pub(super) fn with_reach(look_ahead: usize, look_behind: usize) -> Self {
        let (buffer, found) = (String::new(), Vec::new());
        Self { scan: Some(Scan::default()), buffer, given: 0, found, full: 2 * look_ahead, look_ahead, look_behind }
    }

    pub(super) fn off() -> Self {
        Self { scan: None, ..Self::new() }
    }

    /// The text is a table, so that no secret runs over the end of its cell.
    pub fn in_table(self, separator: u8) -> Self {
        Self { scan: self.scan.map(|_| Scan::in_table(separator)), ..self }
    }

    /// The text that nothing later can change, which may be none. It ends with a line, unless that is very long.
    pub fn push(&mut self, mut text: &str) -> Settled {
        if self.scan.is_none() {
            return Settled { text: text.into(), findings: Vec::new() };
        }
        let mut settled = Settled::default();
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.ceil_char_boundary(self.full - self.buffer.len()));
            self.buffer.push_str(piece);
            text = rest;
            if self.buffer.len() >= self.full {
                settled.append(self.settle(false));
            }
        }
        settled
    }

    /// All the rest, at the end or when a live stream is quiet. More may be pushed, and is read in its context.
    pub fn flush(&mut self) -> Settled {
        if self.given == self.buffer.len() { Settled::default() } else { self.settle(true) }
    }

    /// All of a text at once.
    pub fn scan_whole(mut self, text: &str) -> Settled {
        let mut settled = self.push(text);
        settled.append(self.flush());
        settled
    }

    fn settle(&mut self, is_flush: bool) -> Settled {
        let Some(mut scan) = self.scan.clone() else { return Settled::default() };
        let visible = Visible::of(&self.buffer);
        let text = &*visible.text;
        let undecided = if is_flush { self.look_behind } else { self.look_ahead };
        let decided = text.floor_char_boundary(text.len().saturating_sub(undecided));
        let mut found = scan.advance(text, decided);
        if is_flush {
            found.extend(scan.clone().advance(text, text.len()));
        } else if found.iter().any(|found| found.range.end + MAX_WORD.min(undecided / 2) > text.len()) {
            // A secret may go on past the look-ahead. The vault would have to hold all of it anyway.
            self.full = 2 * self.buffer.len();
            return Settled::default();
        }
        let found = found.iter().filter(|found| !found.range.is_empty());
        self.found.extend(found.flat_map(|found| found.split(visible.pieces(found.range.clone()))));

        let unneeded = cut_before(text, decided.saturating_sub(self.look_behind));
        let dropped = if unneeded == 0 { 0 } else { visible.original(unneeded) };
        let end = if is_flush { self.buffer.len() } else { dropped.max(self.given) };
        for words in visible.unseen_words(self.given..end) {
            let found = Scan::whole(&self.buffer[words.clone()]);
            self.found.extend(
                found.iter().map(|found| found.at(words.start + found.range.start..words.start + found.range.end)),
            );
        }
        scan.forget(text, unneeded);
        self.scan = Some(scan);
        self.give(end, dropped)
    }

    /// Gives the text up to `end`, or to the end of a secret that starts before it. Then drops the buffer's start.
    fn give(&mut self, end: usize, dropped: usize) -> Settled {
        put_in_order(&mut self.found, self.given);
        let count = self.found.partition_point(|found| found.range.start < end);
        let end = self.found[..count].last().map_or(end, |last| last.range.end.max(end));
        let moved = |range: &Range<usize>, by: usize| range.start - by..range.end - by;
        let findings = self.found.drain(..count).map(|found| found.at(moved(&found.range, self.given))).collect();
        let settled = Settled { text: self.buffer[self.given..end].into(), findings };
        self.found.iter_mut().for_each(|found| found.range = moved(&found.range, dropped));
        self.buffer.drain(..dropped);
        self.given = end - dropped;
        self.full = self.buffer.len() + 2 * self.look_ahead;
        settled
    }
}

/// The start of the last line up to `limit`. In a line that is longer than the look-ahead, that of a word.
fn cut_before(text: &str, limit: usize) -> usize {
    let bytes = &text.as_bytes()[..limit];
    match memchr::memrchr(b'\n', bytes) {
        Some(line_end) => line_end + 1,
        None if limit < LOOK_AHEAD => 0,
        None => match memchr::memrchr3(b' ', b'"', b',', &bytes[limit - MAX_WORD..]) {
            Some(at) => limit - MAX_WORD + at + 1,
            None => text.floor_char_boundary(limit),
        },
    }
}
