//! Finding the cells under a secret's name in a table with commas, semicolons or tabs.

use super::Finding;
use super::context::{ahead, run};
use super::literal::Literal;
use super::names::{self, Meaning};
use super::ties::{Name, Tie};
use std::ops::Range;

const DELIMITERS: [u8; 3] = *b",;\t";
const MAX_LABEL: usize = 64;
const MAX_LINE_OF_NAMES: usize = 16 << 10;
/// So many lines that are no rows may interrupt a table: empty ones, or the note where a text was cut.
const MAX_GAP: usize = 3;
/// How the note ends that `input::truncate` puts in place of a text's middle.
const CUT_NOTE_END: &str = " was left out]\n";

/// The versions of a file that a line belongs to. Outside a diff, that is both.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Old,
    New,
    Both,
}

/// A column of secrets.
struct Column {
    index: usize,
    label: String,
    meaning: Meaning,
}

/// The first line of a table that has secrets.
struct Header {
    delimiter: u8,
    width: usize,
    columns: Vec<Column>,
    /// A space follows each delimiter, as in code and prose.
    is_spaced: bool,
    /// `None` outside a diff.
    side: Option<Side>,
}

/// The cells of a line, without their quotes.
struct Row {
    cells: Vec<Range<usize>>,
    is_spaced: bool,
    end: usize,
}

/// Finds the tables of a text. Asked in rising order, it reads each line a fixed number of times.
#[derive(Clone, Default)]
pub struct Tables {
    line_end: usize,
    /// A diff that changes a header holds two tables at once.
    old_end: usize,
    new_end: usize,
}

impl Tables {
    /// The secrets below the line that holds this byte, if that is a header.
    pub fn find(&mut self, text: &str, at: usize) -> Vec<Finding> {
        if at < self.line_end || at < self.old_end.min(self.new_end) {
            return Vec::new();
        }
        let start = memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1);
        self.line_end = line_end(text, at);
        let Some(mut header) = Header::read(&text[start..self.line_end]) else {
            return Vec::new();
        };
        let is_old = header.side != Some(Side::New);
        let is_new = header.side != Some(Side::Old);
        let mut findings = Vec::new();
        if is_old && at >= self.old_end || is_new && at >= self.new_end {
            let end = header.read_rows(text, self.line_end, &mut findings);
            if is_old {
                self.old_end = self.old_end.max(end);
            }
            if is_new {
                self.new_end = self.new_end.max(end);
            }
        }
        findings
    }
}

fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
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

impl Header {
    fn read(line: &str) -> Option<Self> {
        let bytes = line.as_bytes();
        if line.len() > MAX_LINE_OF_NAMES || memchr::memchr3(b'=', b'{', b'\\', bytes).is_some() {
            return None;
        }
        let mut present = DELIMITERS.into_iter().filter(|delimiter| memchr::memchr(*delimiter, bytes).is_some());
        present.find_map(|delimiter| Self::read_with(line, delimiter))
    }

    fn read_with(line: &str, delimiter: u8) -> Option<Self> {
        let mark = diff_mark(line);
        let line = line[mark.map_or(0, |(_, length)| length)..].trim_start_matches('\u{feff}');
        // Code lists names too, but indented or with a comma at the end.
        let is_like_code = line.starts_with([' ', '\t']) || line.trim_end_matches(['\r', '␍']).ends_with([',', ';']);
        if is_like_code && line.contains(", ") {
            return None;
        }
        let row = Row::read(line, 0, delimiter);
        if !row.may_be_header(line, delimiter) {
            return None;
        }
        let columns: Vec<_> =
            row.texts(line).enumerate().filter_map(|(index, label)| Column::new(index, label)).collect();
        let side = mark.map(|(side, _)| side);
        let header = Self { delimiter, width: row.cells.len(), columns, is_spaced: row.is_spaced, side };
        (!header.columns.is_empty()).then_some(header)
    }

    /// Reads on from the end of the header, and returns the end of the last row.
    fn read_rows(&mut self, text: &str, header_end: usize, findings: &mut Vec<Finding>) -> usize {
        let max_gap = if self.is_spaced { 0 } else { MAX_GAP };
        let mut table_end = header_end;
        let mut end = header_end;
        let mut gap = 0;
        while end < text.len() && gap <= max_gap && !text[end..].starts_with("\ndiff ") {
            let start = end + 1;
            end = line_end(text, start);
            if self.is_on_other_side(&text[start..]) {
                table_end = end;
                continue;
            }
            let next = Self::read_among_rows(&text[start..end]);
            if next.is_some() && gap > 0 {
                break;
            }
            let is_cut = text[..start].ends_with(CUT_NOTE_END);
            let row = if is_cut { Some(self.cut_row_at(text, start)) } else { self.row_at(text, start) };
            match row {
                Some(row) if self.fits(&row, gap) => {
                    findings.extend(self.secrets(text, &row));
                    self.add_columns(next);
                    end = row.end;
                    table_end = end;
                    gap = 0;
                }
                _ => gap += 1,
            }
        }
        table_end
    }

    /// The header of a table that follows another. Most rows have a digit or an `@`, which is quick to see.
    fn read_among_rows(line: &str) -> Option<Self> {
        if line.bytes().any(|byte| byte.is_ascii_digit() || byte == b'@') { None } else { Self::read(line) }
    }

    /// With no gap before it, what reads as a header may be a row, so the earlier columns stay secret.
    fn add_columns(&mut self, next: Option<Self>) {
        for column in next.into_iter().flat_map(|header| header.columns) {
            if let Err(place) = self.columns.binary_search_by_key(&column.index, |known| known.index) {
                self.columns.insert(place, column);
            }
        }
    }

    fn is_on_other_side(&self, line: &str) -> bool {
        self.side == Some(Side::Old) && line.starts_with('+') || self.side == Some(Side::New) && line.starts_with('-')
    }

    fn row_at(&self, text: &str, start: usize) -> Option<Row> {
        let mark = if self.side.is_some() { diff_mark(&text[start..line_end(text, start)])?.1 } else { 0 };
        Some(Row::read(text, start + mark, self.delimiter))
    }

    /// A row that has lost its start, so its cells are counted from its end.
    fn cut_row_at(&self, text: &str, start: usize) -> Row {
        let mut row = Row::read(text, start, self.delimiter);
        let lost = self.width.saturating_sub(row.cells.len());
        row.cells.splice(..0, std::iter::repeat_n(start..start, lost));
        row.is_spaced = false;
        row
    }

    /// A row may have too few or too many cells, if nothing else suggests that the table is over.
    fn fits(&self, row: &Row, gap: usize) -> bool {
        let width = row.cells.len();
        if row.is_spaced || self.is_spaced {
            width == self.width && gap == 0
        } else {
            width == self.width || width > 1 && gap == 0
        }
    }

    fn secrets(&self, text: &str, row: &Row) -> Vec<Finding> {
        let reached = self.columns.iter().take_while(|column| column.index < row.cells.len());
        reached.filter_map(|column| column.secret(text, row.cells[column.index].clone())).collect()
    }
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

impl Column {
    fn new(index: usize, label: &str) -> Option<Self> {
        let is_name = label.chars().all(|next| next.is_alphanumeric() || "_-. ".contains(next));
        if !is_name || label.ends_with('.') || label.len() > MAX_LABEL || label.split(' ').count() > 3 {
            return None;
        }
        Some(Self { index, meaning: names::meaning(label)?, label: label.to_string() })
    }

    fn secret(&self, text: &str, cell: Range<usize>) -> Option<Finding> {
        // A placeholder never takes the place of a line end.
        let value = text[cell.clone()].split(['\n', '\r', '␍']).next()?;
        let name = Name { spelling: &self.label, lead: "", rest: "" };
        let tie = if self.meaning.kind == "password" { Tie::Setting } else { Tie::Pair };
        let is_secret = value != self.label && Literal::listed(value, tie).is_secret(&name, self.meaning);
        is_secret.then(|| Finding::new(cell.start..cell.start + value.len(), self.meaning.kind))
    }
}

impl Row {
    fn read(text: &str, start: usize, delimiter: u8) -> Self {
        let end = start + line_number_length(&text[start..]);
        let mut row = Self { cells: Vec::new(), is_spaced: false, end };
        loop {
            let blanks = run(&text[row.end..], |byte| byte == b' ');
            row.is_spaced |= blanks > 0 && row.cells.len() == 1;
            row.read_cell(text, row.end + blanks, delimiter);
            if text.as_bytes().get(row.end) != Some(&delimiter) {
                return row;
            }
            row.end += 1;
        }
    }

    fn texts<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.cells.iter().map(|cell| &text[cell.clone()])
    }

    fn may_be_header(&self, line: &str, delimiter: u8) -> bool {
        let is_quoted = |cell: &Range<usize>| line[..cell.start].ends_with('"');
        let has_long_label = || self.texts(line).any(|label| label.split(' ').count() > 2);
        let is_prose = self.is_spaced && (delimiter == b'\t' || has_long_label());
        !is_prose
            && self.texts(line).filter(|label| !label.is_empty()).count() >= 2
            && self.cells.iter().all(|cell| is_quoted(cell) || is_label(&line[cell.clone()]))
            && !self.texts(line).any(is_datum)
    }

    fn read_cell(&mut self, text: &str, start: usize, delimiter: u8) {
        let end_from = |at: usize| at + run(&text[at..], |byte| byte != delimiter && byte != b'\n');
        let trimmed = |range: Range<usize>| text[range].trim_end_matches([' ', '\r', '␍']).len();
        if let Some(close) = closing_quote(text, start) {
            self.end = end_from(close);
            if trimmed(close..self.end) == 1 {
                self.cells.push(start + 1..close);
                return;
            }
        }
        self.end = end_from(start);
        self.cells.push(start..start + trimmed(start..self.end));
    }
}

/// A digest puts `12: ` or `12> ` before a line.
fn line_number_length(line: &str) -> usize {
    let digits = run(line, |byte| byte.is_ascii_digit());
    let is_numbered = digits > 0 && (line[digits..].starts_with(": ") || line[digits..].starts_with("> "));
    if is_numbered { digits + ": ".len() } else { 0 }
}

/// Where the quote that opens at this byte closes, maybe on a later line. A doubled quote stands for itself.
fn closing_quote(text: &str, start: usize) -> Option<usize> {
    let mut rest = text[start..].strip_prefix('"')?;
    loop {
        rest = rest.split_once('"')?.1;
        match rest.strip_prefix('"') {
            Some(after) => rest = after,
            None => return Some(text.len() - rest.len() - 1),
        }
    }
}
