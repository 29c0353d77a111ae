//! Finding a table with a column of secrets anywhere in a text, even in a diff.

use super::columns::{Column, MAX_LABEL, secret_columns};
use super::construct::{Construct, Slot};
use super::lines::{Margin, is_margin, line_end, split_line};
use crate::secrets::context::{ahead, behind, lead};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use crate::table::{Dialect, Flow, Head, Quoting, Row, RowKind};

/// What may stand between two labels.
const SEPARATORS: [char; 6] = [',', ';', '\t', '|', '│', '\n'];
const MAX_HEADER: usize = 16 << 10;
/// So many lines that are no rows may interrupt a table.
const MAX_GAP: usize = 3;
/// So many lines with another margin may, as when several containers write to one log.
const MAX_STRANGERS: usize = 50;

/// The versions of a file that a line of a diff belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Old,
    New,
    Both,
}

/// A table that has secrets.
#[derive(Clone)]
pub struct Table {
    dialect: Dialect,
    columns: Vec<Column>,
    /// A space follows each separator, as in code and prose.
    is_spaced: bool,
    margin: Margin,
    /// `None` outside a diff.
    side: Option<Side>,
    /// How many lines ago the last row was.
    gap: usize,
    /// How many lines in a row have had another margin.
    strangers: usize,
    row: Row,
}

/// The tables that are open. A diff that changes a header has two at once.
#[derive(Clone, Default)]
pub struct Tables {
    pub slots: [Slot<Table>; 2],
    /// The end of the last line that was tried as a header.
    pub tried: usize,
}

impl Tables {
    /// Opens a table if this byte is in the label of a column of secrets. True if it reads like one.
    pub fn try_header(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> bool {
        let is_label = at >= self.tried && may_be_label(text, at);
        if is_label {
            self.open(text, at, found);
        }
        is_label
    }

    fn open(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) {
        let before = behind(text, at, MAX_HEADER);
        let start = at - before.rsplit('\n').next().unwrap_or(before).len();
        self.tried = line_end(text, at);
        let Some((mut table, body)) = Table::read(text, start) else { return };
        if table.is_among_rows(text, start, body) {
            return;
        }
        let slot = &mut self.slots[usize::from(table.side == Some(Side::Old))];
        slot.catch_up(text, start, found);
        // With no gap before it, what reads as a header may be a row, so the earlier columns stay secret.
        let is_alike = |earlier: &&Table| earlier.gap == 0 && earlier.dialect.separator == table.dialect.separator;
        if let Some(earlier) = slot.open.as_ref().filter(is_alike) {
            let is_new = |column: &&Column| table.columns.iter().all(|own| own.index != column.index);
            let kept: Vec<_> = earlier.columns.iter().filter(is_new).cloned().collect();
            table.columns.extend(kept);
        }
        slot.start(table, body);
    }
}

/// Under `\x`, psql prints each column on a line of its own. The value after its label starts at this byte.
pub fn find_in_record(text: &str, label: &str, at: usize, is_in_string: bool, found: &mut Vec<Finding>) {
    if let Some(column) = Column::new(0, label).filter(|_| behind(text, at, MAX_HEADER).contains("-[ RECORD ")) {
        let value = split_line(&text[at..], is_in_string).0.trim_end();
        column.find(text, at..at + value.len(), Written::Plainly, found);
    }
}

/// A cheap test, since most names are in no header.
fn may_be_label(text: &str, at: usize) -> bool {
    let (before, after) = (behind(text, at, MAX_LABEL), ahead(text, at));
    let end =
        after.find(|next| SEPARATORS.contains(&next) || matches!(next, '=' | ':' | '(' | '/')).unwrap_or(after.len());
    let start = at - before.rsplit(SEPARATORS).next().unwrap_or(before).len();
    let label = text[start..at + end].trim_end_matches(['\r', '␍']);
    let has_remark = label.ends_with(' ') && after[end..].starts_with('(');
    let is_ended = after[end..].starts_with(SEPARATORS) || end == after.len() || has_remark;
    let is_column = |label: &str| Column::new(0, &label[diff_mark(label).map_or(0, |(_, length)| length)..]).is_some();
    // A margin may stand before the first label. Then the next line has it too.
    let is_first_column = || {
        let Some(gap) = text[start..at].rfind([' ', ':', '/']) else { return false };
        // Of a table with one column, only psql's padding tells it from the end of a message.
        let is_padded = text[start..start + gap].ends_with([' ', ':', '-']);
        let runs_on = after[end..].starts_with(", ") || after[end..].starts_with("; ");
        if runs_on || after[end..].starts_with('\n') && !is_padded {
            return false;
        }
        let below = text[at..text.floor_char_boundary(at + MAX_HEADER)].split_once('\n').map_or("", |(_, below)| below);
        Margin::before(lead(text, start + gap + 1)).0.strip(below).is_some()
            && label.get(gap + 1..).is_some_and(is_column)
    };
    is_ended && (is_column(label) || is_first_column())
}

/// The side that a line of a diff is on, and the length of its mark. Git repeats an earlier line after `@@ … @@`.
fn diff_mark(line: &str) -> Option<(Side, usize)> {
    match line.as_bytes().first()? {
        b'-' => Some((Side::Old, 1)),
        b'+' => Some((Side::New, 1)),
        b' ' => Some((Side::Both, 1)),
        b'@' => Some((Side::Both, ahead(line, 0).find(" @@ ")? + " @@ ".len())),
        _ => None,
    }
}

impl Table {
    /// The rows of SQL's `COPY`, before which stands this `lead`.
    pub fn with_tabs(columns: Vec<Column>, width: usize, lead: &str) -> Self {
        let dialect =
            Dialect { separator: Some(b'\t'), width, quoting: Quoting::None, cr_ends_rows: false, drawing: None };
        let (margin, mark) = lead.split_at(lead.strip_suffix(['+', '-']).unwrap_or(lead).len());
        let is_marked = margin.is_empty() || margin.ends_with([' ', '\t', ':']);
        let (margin, mark) = if lead == " " {
            ("", lead)
        } else if is_marked {
            (margin, mark)
        } else {
            (lead, "")
        };
        let margin = Margin::exactly(if is_margin(margin) { margin } else { "" });
        let side = diff_mark(mark).map(|(side, _)| side);
        Self { dialect, columns, is_spaced: false, margin, side, gap: 0, strangers: 0, row: Row::default() }
    }

    /// The table whose header is the line at this byte, and where the line below starts.
    fn read(text: &str, start: usize) -> Option<(Self, usize)> {
        let end = line_end(text, start);
        if end == text.len() || end - start > MAX_HEADER {
            return None;
        }
        // The line below shows whether it is drawn.
        let below = &text[end + 1..text.floor_char_boundary(line_end(text, end + 1).min(end + MAX_HEADER))];
        let line = &text[start..end];
        let table = Margin::shared_by(line, below)
            .find_map(|margin| Self::under(margin.strip(line)?, margin.strip(below)?, margin))?;
        Some((table, end + 1))
    }

    /// The same for two lines that have lost their margin.
    fn under(line: &str, below: &str, margin: Margin) -> Option<Self> {
        if memchr::memchr3(b'=', b'{', b'\\', line.as_bytes()).is_some() {
            return None;
        }
        let mark = diff_mark(line);
        let (head, mark, labels) = [mark, None].into_iter().find_map(|mark| {
            let labels = &line[mark.map_or(0, |(_, length)| length)..];
            let below = &below[mark.and(diff_mark(below)).map_or(0, |(_, length)| length)..];
            Some((Head::at_first_line(&format!("{labels}\n{below}"), Flow::Ended)?, mark, labels))
        })?;
        let labels = labels.trim_end_matches(['\r', '␍']);
        let dialect = Dialect { cr_ends_rows: false, ..head.dialect };
        let mut row = Row::default();
        dialect.read_row(labels, 0, Flow::Ended, &mut row);
        let is_spaced = is_spaced(dialect, labels, &row);
        let columns = secret_columns((0..row.cells.len()).map(|index| &labels[row.cells[index].inner(labels)]));
        // A log's messages have commas too.
        let is_message = !margin.is_empty() && (is_spaced || labels.starts_with(' ') && mark.is_none());
        let is_header =
            !columns.is_empty() && (dialect.drawing.is_some() || !is_message && may_be_header(labels, &row, is_spaced));
        let side = mark.map(|(side, _)| side);
        is_header.then_some(Self { dialect, columns, is_spaced, margin, side, gap: 0, strangers: 0, row })
    }

    /// A row of a glossary or a list of packages may say `password` too. Below a row of its own shape, a line is a
    /// header only if it has no digit or `@` while the lines around it do, as where two files were joined.
    fn is_among_rows(&self, text: &str, start: usize, body: usize) -> bool {
        let Some(above) =
            behind(text, start, MAX_HEADER).strip_suffix('\n').and_then(|lines| lines.rsplit('\n').next())
        else {
            return false;
        };
        let count = |line: &str| line.bytes().filter(|byte| Some(*byte) == self.dialect.separator).count();
        let has_data = |line: &str| line.contains(|next: char| next.is_ascii_digit() || next == '@');
        let (line, below) = (&text[start..body], &text[body..line_end(text, body)]);
        let [above, line, below] = [above, line, below].map(|line| self.margin.strip(line).unwrap_or(line));
        let is_new_in_diff = self.side == Some(Side::New) && above.starts_with('-') || above.starts_with("@@");
        let is_alike = self.dialect.drawing.is_none()
            && count(above) > 0
            && (count(above) >= count(line) || above.ends_with('"'))
            && !is_new_in_diff;
        is_alike && (has_data(line) || !has_data(above) || !has_data(below))
    }

    /// A row may have too few or too many cells, if nothing else suggests that the table is over.
    fn fits(&self, text: &str) -> bool {
        let width = self.row.cells.len();
        if self.dialect.drawing.is_some() {
            self.row.kind != RowKind::Decoration && self.row.kind != RowKind::Blank
        } else if self.is_spaced || is_spaced(self.dialect, text, &self.row) {
            width == self.dialect.width && self.gap == 0
        } else {
            width == self.dialect.width || width > 1 && self.gap == 0
        }
    }
}

impl Construct for Table {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let end = line_end(text, at);
        let Some(line) = self.margin.strip(&text[at..end]) else {
            self.strangers += 1;
            // A blank line may have lost the end of its margin, and ends a drawn table.
            self.gap += usize::from(self.margin.strip_shared(&text[at..end]).trim().is_empty()) * MAX_GAP;
            return (self.strangers <= MAX_STRANGERS && self.gap < MAX_GAP).then_some(end + 1);
        };
        self.strangers = 0;
        let at = end - line.len();
        let is_drawn = self.dialect.drawing.is_some();
        // Below a drawn table, the next may have other columns. `\.` ends a `COPY`.
        let is_over = is_drawn
            && (line.trim_start_matches(['+', '-']).trim().is_empty() && line.len() < 2 || line.starts_with('('));
        if is_over || line.starts_with("diff ") || line.trim_matches(['+', '-', ' ', '\r', '␍']) == "\\." {
            return None;
        }
        let mark = self.side.and(diff_mark(line));
        let sides = self.side.zip(mark).map(|(own, (side, _))| (own, side));
        if matches!(sides, Some((Side::Old, Side::New) | (Side::New, Side::Old))) {
            return Some(at + line.len() + 1);
        }
        let is_row = (self.side.is_none() || mark.is_some())
            && self.dialect.read_row(text, at + mark.map_or(0, |(_, length)| length), Flow::Ended, &mut self.row)
            && self.fits(text);
        if is_row {
            self.gap = 0;
            self.columns.iter().for_each(|column| column.find_in_row(text, &self.row, found));
            return Some(self.row.span.end);
        }
        self.gap += 1;
        let max_gap = if self.is_spaced {
            0
        } else if is_drawn {
            1
        } else {
            MAX_GAP
        };
        (self.gap <= max_gap).then_some(at + line.len() + 1)
    }
}

fn is_spaced(dialect: Dialect, text: &str, row: &Row) -> bool {
    dialect.drawing.is_none() && row.cells.get(1).is_some_and(|cell| text[cell.span.clone()].starts_with(' '))
}

fn may_be_header(line: &str, row: &Row, is_spaced: bool) -> bool {
    let labels = || row.cells.iter().map(|cell| &line[cell.inner(line)]);
    // Code lists names too, but indented or with a comma at the end.
    let is_code = is_spaced && (line.starts_with([' ', '\t']) || line.ends_with([',', ';']) || line.contains('|'));
    let has_long_label = labels().any(|label| label.split(' ').count() > 2);
    let is_prose = is_spaced && line.contains('\t') || has_long_label && (is_spaced || line.contains('|'));
    !is_code
        && !is_prose
        && labels().filter(|label| !label.is_empty()).count() >= 2
        && row.cells.iter().zip(labels()).all(|(cell, label)| (cell.is_quoted || is_label(label)) && !is_datum(label))
}

/// Such as `Price (EUR)`, but no piece of code.
fn is_label(cell: &str) -> bool {
    let is_balanced = cell.contains('(') == cell.contains(')') && cell.contains('[') == cell.contains(']');
    cell.len() <= MAX_LABEL && is_balanced && !cell.contains([',', ';', '\t', '"', '`', '|', '<', '>'])
}

/// A number, a date or an address shows that its line is a row. A year may head a column.
fn is_datum(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    let is_year = cell.len() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
    cell.starts_with(char::is_numeric) && digits * 2 >= cell.len() && !is_year || cell.contains('@')
}
