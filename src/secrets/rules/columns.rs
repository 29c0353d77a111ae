//! Which columns of a table hold secrets, and the secrets in a row.

use super::literal::Literal;
use super::name::Name;
use super::names::{self, Meaning};
use super::ties::Tie;
use super::values;
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use crate::table::{Cell, Quoting, Row};
use std::ops::Range;

pub const MAX_LABEL: usize = 64;

/// A column of secrets.
#[derive(Clone)]
pub struct Column {
    pub index: usize,
    label: String,
    meaning: Meaning,
}

pub fn secret_columns<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<Column> {
    labels.into_iter().enumerate().filter_map(|(index, label)| Column::new(index, label)).collect()
}

/// Beside such a column, `password` is a header, and no field of a struct or term of a glossary.
pub fn names_an_account(label: &str) -> bool {
    let last = names::words(label).pop();
    last.is_some_and(|word| names::is_one_of(&word, "user username login email account host name id"))
}

impl Column {
    pub fn new(index: usize, label: &str) -> Option<Self> {
        // As in `Password [Required]`.
        let label = label.split_once(" (").or_else(|| label.split_once(" [")).map_or(label, |(name, _)| name);
        let label = label.trim_matches([' ', '"', '\'', '`', '*', '[', ']', '\\', '\u{feff}']);
        let is_name = label.chars().all(|next| next.is_alphanumeric() || "_-. ".contains(next));
        if !is_name || label.ends_with('.') || label.len() > MAX_LABEL || label.split(' ').count() > 3 {
            return None;
        }
        // What a table keeps in place of a password can be cracked.
        let hashed = ["_hash", "_digest", "Hash"].iter().find_map(|ending| label.strip_suffix(ending));
        let meaning =
            names::meaning(label).or_else(|| names::meaning(hashed?).filter(|found| found.kind == "password"))?;
        Some(Self { index, meaning, label: label.to_string() })
    }

    /// Each line of a value by itself, since a placeholder never takes the place of a line end.
    pub fn find(&self, text: &str, value: Range<usize>, written: Written, found: &mut Vec<Finding>) {
        let first_line = text[value.clone()].split(['\n', '\r', '␍']).next().unwrap_or_default();
        let tie = if self.meaning.kind == "password" { Tie::Setting } else { Tie::Pair };
        if first_line != self.label
            && Literal::listed(first_line, tie).is_secret(&Name::alone(&self.label), self.meaning)
        {
            let mut next = value.start;
            let lines = text[value].split('\n').map(|line| {
                let start = next;
                next += line.len() + 1;
                start..start + line.trim_end_matches(['\r', '␍']).len()
            });
            found.extend(Finding { written: Some(written), ..Finding::new(0..0, self.meaning.kind) }.split(lines));
        }
    }

    /// As `find`, where the label may be no header at all. The value itself must then look like a secret.
    pub fn find_if_evident(&self, text: &str, value: Range<usize>, written: Written, found: &mut Vec<Finding>) {
        let word = &text[value.clone()];
        if (values::is_made_up(word) || values::is_random(word)) && !values::is_code(word) {
            self.find(text, value, written, found);
        }
    }

    pub fn find_in_row(&self, text: &str, row: &Row, found: &mut Vec<Finding>) {
        let continued = row.continued.iter().filter(|(column, _)| *column == self.index).map(|(_, cell)| cell);
        for cell in row.cells.get(self.index).into_iter().chain(continued) {
            let inner = cell.inner(text);
            let value = text[inner.clone()].trim_end_matches(['\r', '␍']);
            // Markdown's marks for code.
            let marks = usize::from(value.len() > 2 && value.starts_with('`') && value.ends_with('`'));
            self.find(text, inner.start + marks..inner.start + value.len() - marks, written_in(cell), found);
        }
    }
}

pub fn written_in(cell: &Cell) -> Written {
    match cell.quoting {
        Quoting::Backslash if cell.is_quoted => Written::InString,
        Quoting::Doubled if cell.is_quoted => Written::InCell,
        Quoting::Single if cell.is_quoted => Written::InApostrophes,
        _ => Written::Plainly,
    }
}
