//! How a table is written, and reading a row by that.
//!
//! An opening may show no quote at all, so a row that does not fit is tried under the other ways of quoting.

use super::drawn::{self, Drawing};
use super::row::{Cell, Flow, Quoting, Row, RowKind, UNCLOSED};
use super::split::{Quotes, Splitter};

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    /// `None` for a table of one column. It is ASCII.
    pub separator: Option<u8>,
    /// How many cells a row should have.
    pub width: usize,
    /// The way that is tried first.
    pub quoting: Quoting,
    /// Otherwise a CR without an LF is text.
    pub cr_ends_rows: bool,
    pub drawing: Option<Drawing>,
}

impl Dialect {
    /// Reads the row at `start` into `row`. False if there is none, or if it is not all there yet.
    pub fn read_row(&self, text: &str, start: usize, flow: Flow, row: &mut Row) -> bool {
        // Where rows end in CRLF, the LF is worth waiting for.
        let flow = if flow == Flow::Quiet && !self.cr_ends_rows { Flow::Open } else { flow };
        let kind = match self.drawing {
            _ if start >= text.len() => None,
            Some(drawing) => drawing.read_row(self.splitter(Quoting::None), self.width, text, start, flow, row),
            None => self.read_cells(text, start, flow, row),
        };
        let Some(kind) = kind else { return false };
        let is_blank = kind == RowKind::Cells && row.cells.iter().all(|cell| cell.inner(text).is_empty());
        row.kind = if is_blank && row.continued.is_empty() { RowKind::Blank } else { kind };
        true
    }

    fn splitter(&self, quoting: Quoting) -> Splitter {
        Splitter { separator: self.separator, quoting, cr_ends_rows: self.cr_ends_rows }
    }

    fn read_cells(&self, text: &str, start: usize, flow: Flow, row: &mut Row) -> Option<RowKind> {
        let bytes = text.as_bytes();
        let quotes = self.splitter(self.quoting).split(bytes, start, flow, row);
        if quotes != Some(Quotes::Absent) && self.has_quote_as_text(bytes, start, flow, quotes.map(|_| &*row))? {
            return self.splitter(Quoting::None).split(bytes, start, flow, row).map(|_| RowKind::Cells);
        }
        let quotes = quotes?;
        if quotes <= Quotes::Closed && row.cells.len() == self.width {
            return Some(RowKind::Cells);
        }
        if self.separator == Some(b'|') && drawn::is_row_count(&text[start..row.line_end]) {
            return Some(RowKind::Decoration);
        }
        self.read_misfit(bytes, quotes, flow, row)
    }

    /// Whether a quote that would join this line to the next is only a character, as in `"Best ever` above `27"`.
    /// Tables with tabs or bars often have no quoting, and a real cell seldom holds a whole row of them.
    fn has_quote_as_text(&self, bytes: &[u8], start: usize, flow: Flow, quoted: Option<&Row>) -> Option<bool> {
        let Some(separator) = self.separator.filter(|_| self.may_lack_quoting()) else { return Some(false) };
        let lines = self.splitter(Quoting::None);
        let is_full = |line: &[u8]| memchr::memchr_iter(separator, line).count() + 1 == self.width;
        let end = lines.line_end(bytes, start);
        if quoted.is_some_and(|row| row.line_end == end) || !is_full(&bytes[start..end]) {
            return Some(false);
        }
        let next = end + bytes[end..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let next_end = lines.line_end(bytes, next);
        (next_end < bytes.len() || flow == Flow::Ended).then(|| is_full(&bytes[next..next_end]))
    }

    fn may_lack_quoting(&self) -> bool {
        matches!(self.separator, Some(b'\t' | b'|'))
    }

    /// Reads again a row that has odd quotes, or the wrong number of cells.
    fn read_misfit(&self, bytes: &[u8], quotes: Quotes, flow: Flow, row: &mut Row) -> Option<RowKind> {
        let start = row.span.start;
        let is_full = row.cells.len() == self.width;
        let has_backslash = memchr::memchr(b'\\', &bytes[row.span.clone()]).is_some();
        if quotes == Quotes::Absent && !has_backslash {
            return Some(RowKind::Cells);
        }
        // A stray quote in a row of the right width is no reason to look at the lines below.
        let (bytes, flow) =
            if quotes == Quotes::Stray && is_full { (&bytes[..row.span.end], Flow::Ended) } else { (bytes, flow) };
        let is_broken = quotes == Quotes::Unclosed || !is_full;
        let others = [
            (Quoting::Backslash, has_backslash),
            (Quoting::Doubled, true),
            (Quoting::None, is_broken && self.may_lack_quoting()),
            (Quoting::Loose, quotes >= Quotes::Stray),
        ];
        for (quoting, _) in others.into_iter().filter(|(quoting, may_help)| *may_help && *quoting != self.quoting) {
            let quotes = self.splitter(quoting).split(bytes, start, flow, row)?;
            if quotes <= Quotes::Closed && row.cells.len() == self.width {
                return Some(RowKind::Cells);
            }
        }
        let opening = [self.separator.unwrap_or(b'\n'), b'"'];
        let hides_cells =
            |cell: &Cell| !cell.is_quoted && bytes[cell.span.clone()].windows(2).any(|pair| pair == opening);
        Some(match self.splitter(self.quoting).split(bytes, start, flow, row)? {
            Quotes::Unclosed => UNCLOSED,
            Quotes::Stray if row.cells.len() > self.width || row.cells.iter().any(hides_cells) => {
                RowKind::Unreadable("its quotes leave its cells in doubt")
            }
            _ => RowKind::Cells,
        })
    }
}

/// Whether the text's first line end outside quotes is a CR alone.
pub fn ends_rows_in_cr(text: &str) -> bool {
    let mut outside_quotes = text.split('"').step_by(2);
    let line_end = outside_quotes.find_map(|part| part.find(['\r', '\n']).map(|at| &part[at..]));
    line_end.is_some_and(|end| !end.trim_start_matches('\r').starts_with('\n'))
}
