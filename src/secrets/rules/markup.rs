//! The cells of HTML's tables and lists of terms, under or beside a secret's name.

use super::columns::{Column, names_an_account};
use super::construct::{Construct, Slot};
use super::names::is_one_of;
use crate::secrets::context::{ahead, behind, run};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use std::ops::Range;

/// How long a row of labels may be, with its attributes.
const MAX_HEADER: usize = 4 << 10;
/// How far into a cell its text may end.
const MAX_CELL: usize = 512;
const CELLS: &str = "td th dt dd";

/// Reads a table or a list from the row that has a secret's name.
#[derive(Clone, Default)]
pub struct Cells {
    /// Each with whether its label is surely a header.
    columns: Vec<(Column, bool)>,
    /// The same for the cell before, if it may name the next one.
    label: Option<(Column, bool)>,
    /// The column of the next cell.
    index: usize,
    rows: usize,
    has_account: bool,
    /// How many tables are open inside a cell.
    depth: usize,
}

/// The name of the tag that `text` starts with, with the slash of a closing one.
fn tag_name(text: &str) -> &str {
    &text[1..1 + run(ahead(text, 1), |byte| byte.is_ascii_alphanumeric() || byte == b'/')]
}

/// The first text in the cell whose tag is at this byte, inside any `<b>` or `<code>`.
fn content(text: &str, tag: usize) -> Option<Range<usize>> {
    let window = &text[..text.floor_char_boundary(tag + MAX_CELL)];
    let mut at = tag;
    loop {
        at += window[at..].find('>')? + 1;
        let inner = &window[at..at + window[at..].find('<')?];
        // The markup was in a JSON string, which ends here.
        if ["\",", "\"}", "\"]", "\":"].iter().any(|end| inner.contains(end)) {
            return None;
        }
        if !inner.trim().is_empty() {
            return Some(at + inner.len() - inner.trim_start().len()..at + inner.trim_end().len());
        }
        at += inner.len();
        if is_one_of(tag_name(&window[at..]).trim_start_matches('/'), "td th dt dd tr table") {
            return None;
        }
    }
}

fn columns_spanned(tag: &str) -> usize {
    let value = ahead(tag, 0).split('>').next().and_then(|attributes| attributes.split_once("colspan="));
    let digits = value.map_or("", |(_, value)| value.trim_start_matches(['"', '\'', '\\']));
    digits[..run(digits, |byte| byte.is_ascii_digit())].parse::<u8>().map_or(1, usize::from)
}

impl Slot<Cells> {
    /// Starts to read if the name that ends at this byte is in the text of a cell.
    pub fn try_label(&mut self, text: &str, end: usize, found: &mut Vec<Finding>) -> Option<()> {
        if !ahead(text, end).trim_start_matches([' ', ':', '\n', '\t']).starts_with("</") {
            return None;
        }
        self.catch_up(text, end, found);
        if self.open.as_ref().is_some_and(|cells| cells.depth == 0) {
            return None;
        }
        let last_tag = |names: &str, reach: usize| {
            let before = behind(text, end, reach);
            let mut tags = memchr::memrchr_iter(b'<', before.as_bytes()).map(|at| end - before.len() + at);
            tags.find(|at| is_one_of(tag_name(&text[*at..]), names))
        };
        let cell = last_tag(CELLS, MAX_CELL)?;
        Column::new(0, text[content(text, cell)?].trim_end_matches(':'))?;
        let is_term = tag_name(&text[cell..]).starts_with(['d', 'D']);
        self.start(Cells::default(), if is_term { cell } else { last_tag("tr", MAX_HEADER).unwrap_or(cell) });
        Some(())
    }
}

impl Cells {
    fn read_cell(&mut self, text: &str, tag: usize, found: &mut Vec<Finding>) {
        let is_heading = is_one_of(tag_name(&text[tag..]), "th dt");
        let (index, beside) = (self.index, self.label.take());
        self.index += columns_spanned(&text[tag..]);
        let Some(place) = content(text, tag) else { return };
        let said = text[place.clone()].trim_end_matches(':');
        if !is_heading {
            let above = self.columns.iter().filter(|(column, _)| column.index == index);
            // Beside a term, several words are its description.
            for (column, is_certain) in above.chain(beside.iter().filter(|_| !said.contains(' '))) {
                let find = if *is_certain { Column::find } else { Column::find_if_evident };
                find(column, text, place.clone(), Written::InMarkup, found);
            }
            // A heading that a cell follows is its row's.
            self.columns.retain(|(column, is_certain)| {
                !(beside.is_some() && *is_certain && column.index + 1 == index && self.rows <= 1)
            });
        }
        self.label = Column::new(index, said).map(|column| (column, is_heading));
        if let Some((column, _)) =
            self.label.clone().filter(|_| self.rows == 1 || is_heading && index > 0 && self.columns.is_empty())
        {
            self.columns.push((column, is_heading || self.has_account));
        }
        self.has_account |= self.rows == 1 && names_an_account(said);
    }
}

impl Construct for Cells {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let window = ahead(text, at);
        let Some(tag) = window.find('<').map(|skipped| at + skipped) else { return Some(at + window.len()) };
        match tag_name(&text[tag..]).to_ascii_lowercase().as_str() {
            "table" => self.depth += 1,
            "/table" => self.depth = self.depth.checked_sub(1)?,
            "/dl" if self.rows == 0 => return None,
            _ if self.depth > 0 => {}
            "tr" => (self.rows, self.index, self.label) = (self.rows + 1, 0, None),
            "td" | "th" | "dt" | "dd" => self.read_cell(text, tag, found),
            _ => {}
        }
        Some(tag + 1)
    }
}
