//! Tables whose columns are lined up with spaces, as sqlite3, kubectl and `column -t` print them.

use super::columns::{Column, MAX_LABEL, names_an_account, secret_columns};
use super::construct::{Construct, Slot};
use super::lines::{Margin, indentation, line_end};
use crate::secrets::context::{behind, is_at_line_end};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use crate::table::is_rule;
use std::ops::Range;

/// Such a table is made for a screen or a page.
const MAX_LINE: usize = 512;
const MAX_LABEL_WORDS: usize = 3;
/// The text of a PDF has blank lines between rows.
const MAX_GAP: usize = 2;

/// A table that has secrets.
#[derive(Clone)]
pub struct Aligned {
    margin: Margin,
    /// Each with the place of its label, in characters.
    columns: Vec<(Column, Range<usize>)>,
    width: usize,
    /// What parts two cells.
    space: &'static str,
    /// Code and manuals line words up too, so without a rule or a column of users it may be no table.
    is_certain: bool,
    /// How many lines ago the last row was.
    gap: usize,
}

struct Cell {
    bytes: Range<usize>,
    characters: Range<usize>,
}

fn cells(line: &str, space: &str) -> Vec<Cell> {
    let line = line.trim_end_matches(['\r', '␍', ' ']);
    let mut start = indentation(line).len();
    let (mut cells, mut column) = (Vec::new(), start);
    while start < line.len() {
        let rest = &line[start..];
        let length = rest.find(space).unwrap_or(rest.len());
        let (width, padding) =
            (rest[..length].chars().count(), rest.len() - length - rest[length..].trim_start_matches(' ').len());
        cells.push(Cell { bytes: start..start + length, characters: column..column + width });
        (start, column) = (start + length + padding, column + width + padding);
    }
    cells
}

fn is_label(cell: &str) -> bool {
    cell.starts_with(|first: char| first.is_alphabetic() || first == '#')
        && cell.chars().all(|next| next.is_alphanumeric() || "_-. ()/#%".contains(next))
        && cell.split(' ').count() <= MAX_LABEL_WORDS
}

/// Such as `id user password`, which awk prints. A sentence has other words too.
fn is_narrow_header(line: &str) -> bool {
    let is_known = |word: &str| names_an_account(word) || Column::new(0, word).is_some();
    line.len() < MAX_LABEL && line.split(' ').take(2).all(is_known) && line.split(' ').all(is_label)
}

impl Slot<Aligned> {
    /// Opens a table if the name that ends at this byte is in its header.
    pub fn try_header(&mut self, text: &str, end: usize, found: &mut Vec<Finding>) -> Option<()> {
        if end < self.at || !text[end..].starts_with(' ') && !is_at_line_end(&text[end..]) {
            return None;
        }
        let (above, lead) =
            behind(text, end, 2 * MAX_LINE).rsplit_once('\n').or((end < MAX_LINE).then(|| ("", &text[..end])))?;
        let start = end - lead.len();
        let (line, rest) = text[start..text.floor_char_boundary(start + 2 * MAX_LINE)].split_once('\n')?;
        // A cheap test, since most lines with a wide gap are a log's.
        let labels = line.trim().trim_end_matches('␍');
        if !labels.rsplit_once("  ").map_or_else(|| is_narrow_header(labels), |(_, last)| is_label(last)) {
            return None;
        }
        let (above, below) = (above.rsplit('\n').next()?, rest.split('\n').next()?);
        let table = Margin::shared_by(line, below).find_map(|margin| {
            let margin = Margin::before(&line[..line.len() - margin.strip(line)?.len()]).0;
            Aligned::under(margin.strip(above).unwrap_or_default(), margin.strip(line)?, margin.strip(below)?, margin)
        })?;
        self.catch_up(text, start, found);
        self.start(table, start + line.len() + 1);
        Some(())
    }
}

impl Aligned {
    fn under(above: &str, line: &str, below: &str, margin: Margin) -> Option<Self> {
        let space = if line.trim().contains("  ") { "  " } else { " " };
        let header = cells(line, space);
        let labels = || header.iter().map(|cell| &line[cell.bytes.clone()]);
        if header.len() < 2 || !labels().all(is_label) {
            return None;
        }
        let columns = secret_columns(labels());
        let first = columns.first()?.index;
        let is_among_rows = space.len() > 1
            && !is_rule(above)
            && cells(above, space)
                .iter()
                .skip(1)
                .any(|cell| cell.characters.start == header[first.max(1)].characters.start);
        let is_ruled = is_rule(below.trim()) && below.contains("---");
        let is_certain = space.len() > 1 && (is_ruled || labels().take(first).any(names_an_account));
        let placed = |column: Column| {
            let place = header[column.index].characters.clone();
            (column, place)
        };
        let columns = columns.into_iter().map(placed).collect();
        (!is_among_rows).then_some(Self { margin, columns, width: header.len(), space, is_certain, gap: 0 })
    }
}

impl Construct for Aligned {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let end = line_end(text, at);
        let line = self.margin.strip(&text[at..end]).filter(|line| !is_rule(line.trim())).unwrap_or_default();
        let row = cells(line, self.space);
        if row.len() < 2 {
            self.gap += 1;
            // What follows a blank line may be another table.
            self.is_certain &= !row.is_empty() || text[at..end].contains("--") || text[at..end].contains("==");
            return (self.gap <= MAX_GAP).then_some(end + 1);
        }
        if (std::mem::take(&mut self.gap) > 0 || self.space.len() == 1) && row.len() > self.width {
            return None;
        }
        for (column, label) in &self.columns {
            let is_below = |cell: &&Cell| cell.characters.start < label.end && label.start < cell.characters.end;
            // Wide characters push a row out of line, and an empty cell upsets the count.
            let cell = if row.len() == self.width { row.get(column.index) } else { row.iter().find(is_below) };
            let Some(cell) = cell else { continue };
            let place = end - line.len() + cell.bytes.start..end - line.len() + cell.bytes.end;
            if self.is_certain && cell.characters.start == label.start {
                column.find(text, place, Written::Plainly, found);
            } else {
                column.find_if_evident(text, place, Written::Plainly, found);
            }
        }
        Some(end + 1)
    }
}
