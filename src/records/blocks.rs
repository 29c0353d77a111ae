//! `--start`: a record is a matching line and the lines up to the next one.

use super::layout::Layout;
use super::lines;
use super::record::{Record, Subject};
use super::unread::{Cutter, Unread};
use crate::error::{Error, Result};
use crate::table::Flow;
use crate::text::{self, Reading};
use regex::Regex;

/// Reads `Format::Start`.
pub struct Blocks {
    layout: Layout,
    start: Regex,
    /// How many lines the block at hand has so far, and their length.
    lines: usize,
    length: usize,
    /// Lines of it were dropped, as it is too long to keep.
    is_overlong: bool,
    /// A line has matched, or lines have been given out without one.
    has_begun: bool,
    /// The last record was given out in a pause, and no line has matched since.
    is_after_pause: bool,
}

impl Blocks {
    pub fn new(start: Regex, layout: Layout) -> Self {
        Self { layout, start, lines: 0, length: 0, is_overlong: false, has_begun: false, is_after_pause: false }
    }

    /// The pattern sees a line as a person does: without colour codes, NULs or a line end.
    fn starts_block(&self, line: &str) -> bool {
        let line = line.trim_start_matches('␀').trim_end_matches(['␍', '\n']);
        if !line.contains('␛') {
            return self.start.is_match(line);
        }
        self.start.is_match(&text::show_controls(&line.replace('␛', "\x1b"), Reading::Tidy))
    }

    fn take(&mut self, input: &mut Unread) -> Record {
        self.lines = 0;
        let is_late = self.is_after_pause && self.layout.reading == Reading::Complete;
        let is_overlong = std::mem::take(&mut self.is_overlong);
        input.take(std::mem::take(&mut self.length), |view| match view.is_overlong || is_overlong {
            true => Subject::too_large(&self.layout),
            false if is_late => Subject::Late(view.part(0..view.text().trim_end().len()).into()),
            false => lines::text_subject(view, &self.layout),
        })
    }
}

impl Cutter for Blocks {
    fn next(&mut self, input: &mut Unread, flow: Flow) -> Result<Option<Record>> {
        while let Some(line) = input.line(self.lines) {
            if self.starts_block(&input.text()[line.clone()]) {
                self.has_begun = true;
                if self.lines > 0 || self.is_overlong {
                    return Ok(Some(self.take(input)));
                }
                self.is_after_pause = false;
            }
            self.lines += 1;
            self.length = line.end;
            if self.length > self.layout.max_kept() {
                input.take(self.length, |_| Subject::Blank);
                (self.lines, self.length) = (0, 0);
                self.is_overlong = true;
            }
        }
        if flow == Flow::Open || (self.lines == 0 && !self.is_overlong) {
            return Ok(None);
        }
        let record = self.take(input);
        if flow == Flow::Ended && !self.has_begun && record.subject != Subject::Blank {
            return Err(Error::usage("cannot tell the records apart: no line of stdin matches --start"));
        }
        self.has_begun = true;
        self.is_after_pause |= record.subject != Subject::Blank;
        Ok(Some(record))
    }
}
