//! Counting every match of a pattern, and keeping an even sample of where they are.

use crate::error::Result;
use crate::input::text::{Chunk, count_lines, split_lines};
use crate::input::{Document, Text};
use crate::stop::Stop;
use regex::bytes::Regex;
use std::ops::Range;

/// More places than one round can show.
const MAX_PLACES: usize = 2048;
/// A line is shown whole up to this many bytes. Of a longer one, each match is shown with what surrounds it.
pub const WIDTH: u64 = 400;
/// A line that is too long to hold is searched in windows. A match that starts in one can run on for `REACH` bytes.
const WINDOW: u64 = 1 << 20;
const REACH: u64 = 1 << 20;

/// A match to show.
#[derive(Clone)]
pub struct Place {
    pub document: usize,
    pub number: u64,
    pub line: Range<u64>,
    pub at: u64,
}

/// What a search has found.
#[derive(Default)]
pub struct Found {
    pub matches: u64,
    pub lines: u64,
    /// Each document that has a match, with its number of matching lines.
    pub by_document: Vec<(usize, u64)>,
    /// Every `stride`th of all places, and the last one.
    pub places: Vec<Place>,
    pub all_places: u64,
    stride: u64,
    last: Option<Place>,
}

pub fn count(documents: &[Document], regex: &Regex, stop: &Stop) -> Result<Found> {
    let mut found = Found { stride: 1, ..Found::default() };
    // These mean the ends of a line, which a search of a whole block would not know.
    let may_skip_blocks = ![r"\A", r"\z", "-m"].iter().any(|anchor| regex.as_str().contains(anchor));
    for (document, Document { text, .. }) in documents.iter().enumerate() {
        let mut blocks = text.blocks();
        let mut number = 1;
        while let Some(block) = blocks.next_block()? {
            stop.check()?;
            match block {
                Chunk::Long(line) => {
                    let add = |at| found.add(Place { document, number, line: line.clone(), at });
                    search_long_line(text, line.clone(), regex, stop, add)?;
                    number += 1;
                }
                Chunk::Lines(bytes, _) if may_skip_blocks && !regex.is_match(bytes) => number += count_lines(bytes),
                Chunk::Lines(bytes, offset) => {
                    for (start, bytes) in split_lines(bytes) {
                        let line = offset + start as u64..offset + (start + bytes.len()) as u64;
                        for one in regex.find_iter(bytes) {
                            found.add(Place {
                                document,
                                number,
                                at: line.start + one.start() as u64,
                                line: line.clone(),
                            });
                        }
                        number += 1;
                    }
                }
            }
        }
    }
    if found.all_places > 0 && !(found.all_places - 1).is_multiple_of(found.stride) {
        found.places.extend(found.last.take());
    }
    Ok(found)
}

/// Each window has a byte before it, so that `^` and `\b` are not fooled by the cut.
fn search_long_line(text: &Text, line: Range<u64>, regex: &Regex, stop: &Stop, mut add: impl FnMut(u64)) -> Result<()> {
    let mut from = line.start;
    // A match ran into the end of the last window, so one at the start of this is the rest of it.
    let mut goes_on = false;
    while from < line.end {
        stop.check()?;
        let window = from.saturating_sub(1).max(line.start)..line.end.min(from + WINDOW + REACH);
        let bytes = text.read(window.clone())?;
        let starts_before = if window.end == line.end { u64::MAX } else { from + WINDOW };
        let mut at = (from - window.start) as usize;
        let is_rest = |start: u64, goes_on: bool| goes_on && start == from;
        while at <= bytes.len()
            && let Some(one) = regex.find_at(&bytes, at)
            && window.start + (one.start() as u64) < starts_before
        {
            if !is_rest(window.start + one.start() as u64, goes_on) {
                add(window.start + one.start() as u64);
            }
            at = one.end().max(one.start() + 1);
        }
        goes_on = at == bytes.len();
        from = starts_before.max(window.start + at as u64);
    }
    Ok(())
}

impl Found {
    fn add(&mut self, place: Place) {
        self.matches += 1;
        let on_same_line =
            self.last.as_ref().filter(|last| (last.document, last.number) == (place.document, place.number));
        match (on_same_line, self.by_document.last_mut()) {
            (Some(last), _) if place.line.end - place.line.start <= WIDTH || place.at < last.at + WIDTH / 2 => return,
            (Some(_), _) => {}
            (None, Some((document, lines))) if *document == place.document => *lines += 1,
            (None, _) => self.by_document.push((place.document, 1)),
        }
        self.lines += u64::from(on_same_line.is_none());
        if self.all_places.is_multiple_of(self.stride) {
            self.places.push(place.clone());
        }
        self.all_places += 1;
        self.last = Some(place);
        if self.places.len() == 2 * MAX_PLACES {
            self.places = self.places.iter().step_by(2).cloned().collect();
            self.stride *= 2;
        }
    }
}
