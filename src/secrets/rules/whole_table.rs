//! A document that is one table. It is read as records and SQL will read it, so that they get the same
//! cells from the hidden text, and no secret's column escapes through an odd header.

use super::columns::{Column, secret_columns, written_in};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use crate::table::{Dialect, Flow, Head, Hints, Row, SEPARATORS, is_table};
use std::ops::Range;

/// Enough for the titles, the header and some rows, and no more than a scan is sure to have.
const OPENING: usize = 32 << 10;

#[derive(Clone)]
pub struct WholeTable {
    separator: Option<u8>,
    /// `None` until there is text.
    layout: Option<(Dialect, Vec<Column>)>,
    /// The cells of the last row that was read.
    cells: Vec<(Range<usize>, Written)>,
    row_end: usize,
}

impl WholeTable {
    pub fn new(separator: Option<u8>) -> Self {
        Self { separator, layout: None, cells: Vec::new(), row_end: 0 }
    }

    /// A table that is read as lines must lose the same secrets.
    pub fn detect(text: &str) -> Option<Self> {
        is_table(opening(text), Flow::Ended).then(|| Self::new(None))
    }

    /// Ends each finding with its cell, and adds those of the rows that start before `until`. They come in order.
    pub fn read(&mut self, text: &str, until: usize, findings: &mut Vec<Finding>) {
        if self.layout.is_none() && until > 0 {
            let hints = Hints { separator: self.separator, no_header: false };
            let Some(head) = Head::find(opening(text), Flow::Ended, hints, &[]) else {
                return;
            };
            // A drawn header is found anywhere, and another table may follow it.
            let names = head.names.iter().map(String::as_str).filter(|_| head.dialect.drawing.is_none());
            self.layout = Some((head.dialect, secret_columns(names)));
            self.row_end = head.body;
        }
        let Some((dialect, columns)) = &self.layout else { return };
        let (mut row, mut in_columns) = (Row::default(), Vec::new());
        let mut others = findings.iter_mut().peekable();
        loop {
            while let Some(found) = others.next_if(|found| found.range.start < self.row_end) {
                let next = self.cells.partition_point(|(cell, _)| cell.end <= found.range.start);
                if let Some((cell, written)) = self.cells.get(next).filter(|(cell, _)| cell.start < found.range.end) {
                    found.range = found.range.start.max(cell.start)..found.range.end.min(cell.end);
                    found.written = Some(*written);
                    // Half of a doubled quote would end the cell.
                    let has_half =
                        *written == Written::InCell && text[found.range.clone()].matches('"').count() % 2 == 1;
                    found.range.end -= usize::from(has_half && text[..found.range.end].ends_with('"'));
                }
            }
            if self.row_end >= until || !dialect.read_row(text, self.row_end, Flow::Ended, &mut row) {
                break;
            }
            columns.iter().for_each(|column| column.find_in_row(text, &row, &mut in_columns));
            self.row_end = row.span.end;
            self.cells.clear();
            self.cells.extend(row.cells.iter().map(|cell| (cell.inner(text), written_in(cell))));
        }
        findings.append(&mut in_columns);
    }

    pub fn forget(&mut self, length: usize) {
        self.row_end = self.row_end.saturating_sub(length);
        self.cells
            .iter_mut()
            .for_each(|(cell, _)| *cell = cell.start.saturating_sub(length)..cell.end.saturating_sub(length));
    }
}

/// A cheap test, since source code has many a line that starts with `token,`.
pub fn may_be_in_header(text: &str, at: usize) -> bool {
    let Some(above) = text.get(..at).filter(|above| above.len() < OPENING) else { return false };
    let line = opening(&text[above.rfind('\n').map_or(0, |end| end + 1)..]).lines().next().unwrap_or_default();
    !line.starts_with([' ', '\t']) && !line.contains(", ") && line.bytes().any(|byte| SEPARATORS.contains(&byte))
}

fn opening(text: &str) -> &str {
    let opening = &text[..text.floor_char_boundary(OPENING)];
    if opening.len() == text.len() { text } else { opening.rsplit_once('\n').map_or(opening, |(lines, _)| lines) }
}
