//! Cutting a document into passages, and noting its sections and pages on the way.

use super::mark::{Mark, TABLE, WITHIN_PAGE};
use super::marker::{Marker, Style};
use std::ops::Range;

/// A longer line is handled in pieces, so that a part of it can be shown.
const LONGEST_PIECE: usize = 400;
/// A passage ends at the next section once it has this many bytes, at an empty line once it has the second number,
/// and anywhere at the third.
const SHORT_PASSAGE: usize = 300;
const FULL_PASSAGE: usize = 700;
const LONGEST_PASSAGE: usize = 1200;
/// A table is kept in one passage up to this size.
const LONGEST_TABLE: usize = 2400;

/// Some bytes of a document, and the number of the line in which they start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    pub bytes: Range<u64>,
    pub line: u64,
    pub starts_mid_line: bool,
}

/// What lies under a heading, or in a definition.
pub struct Section {
    /// Its heading, the first line of its definition, or its header if it is a table.
    pub label: Span,
    /// With the comments above it.
    pub bytes: Range<u64>,
    pub level: u16,
    pub parent: Option<u32>,
}

/// The name of a section.
pub struct Name<'a> {
    pub text: &'a str,
    pub section: usize,
    pub defines: bool,
}

/// A document's parts, each kind in order. The passages cover all of it.
#[derive(Default)]
pub struct Layout {
    pub passages: Vec<Span>,
    pub sections: Vec<Section>,
    /// Each page's number, and the line that gives it.
    pub pages: Vec<(u32, Span)>,
    pub lines: u64,
}

impl Layout {
    /// The sections that hold this offset, from the innermost outwards.
    pub fn sections_around(&self, offset: u64) -> impl Iterator<Item = &Section> {
        let last = self.sections[..self.sections.partition_point(|section| section.bytes.start <= offset)].last();
        let outwards = std::iter::successors(last, |section| Some(&self.sections[section.parent? as usize]));
        outwards.filter(move |section| offset < section.bytes.end)
    }

    pub fn page_at(&self, offset: u64) -> Option<&(u32, Span)> {
        self.pages[..self.pages.partition_point(|(_, mark)| mark.bytes.start <= offset)].last()
    }

    /// The index of the passage that holds this offset.
    pub fn passage_at(&self, offset: u64) -> usize {
        self.passages.partition_point(|passage| passage.bytes.end <= offset)
    }
}

/// Each line of `text` with its line end, or the pieces of a long one. `start` says where the text lies.
pub fn pieces<'a>(mut text: &'a str, start: &Span) -> impl Iterator<Item = (Span, &'a str)> + use<'a> {
    let mut next = Span { bytes: start.bytes.start..start.bytes.start, ..*start };
    std::iter::from_fn(move || {
        let (piece, rest) = (!text.is_empty()).then(|| text.split_at(piece_length(text)))?;
        let span = Span { bytes: next.bytes.end..next.bytes.end + piece.len() as u64, ..next };
        next = after(&span, piece);
        text = rest;
        Some((span, piece))
    })
}

/// The empty span that follows a piece.
fn after(span: &Span, piece: &str) -> Span {
    let ends_line = piece.ends_with('\n');
    Span { bytes: span.bytes.end..span.bytes.end, line: span.line + u64::from(ends_line), starts_mid_line: !ends_line }
}

fn piece_length(text: &str) -> usize {
    let window = &text[..text.floor_char_boundary(LONGEST_PIECE)];
    if let Some(line_end) = memchr::memchr(b'\n', window.as_bytes()) {
        return line_end + 1;
    }
    if window.len() == text.len() {
        return text.len();
    }
    // Only in the second half, so that a passage which is read again falls into the same pieces.
    let half = window.ceil_char_boundary(LONGEST_PIECE / 2 + 1);
    let after_last = |mark: &&str| Some(half + window[half..].rfind(*mark)? + mark.len());
    [". ", "。", "},", ",", " "].iter().find_map(after_last).unwrap_or(window.len())
}

/// Builds a `Layout` from a document's text, a block at a time.
pub struct Cutter {
    pub layout: Layout,
    marker: Marker,
    /// Where the next piece starts.
    next: Span,
    /// Where the open passage starts, and how many of its bytes would be shown.
    start: Span,
    size: usize,
    /// The first of the comment lines right above the next line.
    lead_in: Option<Span>,
    innermost: Option<u32>,
}

impl Cutter {
    pub fn new(style: Style) -> Self {
        let start = Span { line: 1, ..Span::default() };
        let (layout, marker) = (Layout::default(), Marker::new(style));
        Self { layout, marker, next: start.clone(), start, size: 0, lead_in: None, innermost: None }
    }

    /// Returns the names of the block's sections. A passage ends with the block.
    pub fn take<'a>(&mut self, block: &'a str) -> Vec<Name<'a>> {
        let mut names = Vec::new();
        let mut following = block;
        for (span, piece) in pieces(block, &self.next) {
            following = &following[piece.len()..];
            let mark = if span.starts_mid_line { Mark::Plain } else { self.marker.mark(piece, following) };

            let lead_in = self.lead_in.take().unwrap_or(span.clone());
            self.cut_before(&span, &lead_in, &mark);
            self.size += piece.len();
            self.layout.lines = span.line;
            self.next = after(&span, piece);
            match mark {
                Mark::Opens { level, name, defines } => {
                    names.push(Name { text: name, section: self.layout.sections.len(), defines });
                    self.open(level, span, lead_in.bytes.start);
                }
                Mark::Closes(level) => self.close(level, span.bytes.start),
                Mark::Page(number) => {
                    self.close(WITHIN_PAGE, span.bytes.start);
                    self.layout.pages.push((number, span));
                }
                Mark::LeadsIn => self.lead_in = Some(lead_in),
                Mark::Header => {
                    self.layout.sections.last_mut().expect("a table is open").label.bytes.end = span.bytes.end
                }
                Mark::Blank | Mark::Plain => {}
            }
        }
        self.cut(&self.next.clone(), 0);
        names
    }

    /// `lead_in` is the first of the comment lines above `span`, or else `span` itself.
    fn cut_before(&mut self, span: &Span, lead_in: &Span, mark: &Mark) {
        let is_in_table = self.innermost.is_some_and(|index| self.layout.sections[index as usize].level == TABLE);
        let (least, at) = match mark {
            Mark::Page(_) => (0, span),
            // The line above a table often says what it holds.
            Mark::Opens { level: TABLE, .. } => (FULL_PASSAGE, span),
            Mark::Opens { .. } => (SHORT_PASSAGE, lead_in),
            _ if is_in_table => (LONGEST_TABLE, span),
            Mark::Blank => (FULL_PASSAGE, span),
            _ => (LONGEST_PASSAGE, span),
        };
        let carried_over = (span.bytes.start - at.bytes.start) as usize;
        if self.size >= least + carried_over {
            self.cut(at, carried_over);
        }
    }

    /// Ends the open passage before `at`. The next one has `size` bytes already.
    fn cut(&mut self, at: &Span, size: usize) {
        if at.bytes.start > self.start.bytes.start {
            self.layout.passages.push(Span { bytes: self.start.bytes.start..at.bytes.start, ..self.start });
            (self.start, self.size) = (at.clone(), size);
        }
    }

    fn open(&mut self, level: u16, label: Span, start: u64) {
        self.close(level, start);
        let parent = self.innermost.replace(self.layout.sections.len() as u32);
        self.layout.sections.push(Section { label, bytes: start..u64::MAX, level, parent });
    }

    fn close(&mut self, level: u16, end: u64) {
        while let Some(section) = self.innermost.map(|index| &mut self.layout.sections[index as usize])
            && section.level >= level
        {
            section.bytes.end = end;
            self.innermost = section.parent;
        }
    }
}
