//! Tables whose rows are JSON arrays, as pandas and spreadsheets' APIs give them: `[["user","password"],["a","b"]]`.

use super::columns::{Column, names_an_account, secret_columns};
use super::construct::{Construct, Slot};
use super::values;
use crate::secrets::context::{after_line_end, behind, offset, run, skip_blanks, starts_with_quote};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;

const MAX_HEADER: usize = 4 << 10;
/// Brackets that are never closed must not fill the memory.
const MAX_DEPTH: usize = 64;

/// Reads from the end of a header to the end of what holds it.
#[derive(Clone)]
pub struct Arrays {
    columns: Vec<Column>,
    /// Without a column of users, the header may be a pair such as `["password", "required"]`.
    is_certain: bool,
    /// For each open bracket, the column that it has come to. `None` for one that is no row.
    open: Vec<Option<usize>>,
    follows_key: bool,
    is_in_string: bool,
}

impl Slot<Arrays> {
    /// Opens a table if the name that ends at this byte ends a label in its header.
    pub fn try_header(&mut self, text: &str, end: usize, found: &mut Vec<Finding>) -> Option<()> {
        let is_in_string = text[end..].starts_with('\\');
        let after = text[end + usize::from(is_in_string)..].strip_prefix(['"', '\''])?;
        after.trim_start().strip_prefix([',', ']'])?;
        self.catch_up(text, end, found);
        let before = Some(behind(text, end, MAX_HEADER)).filter(|_| self.open.is_none() && self.at <= end)?;
        let mut rest = &text[end - before.len() + before.rfind('[')?..];
        let mut labels = Vec::new();
        while let Some(item) = rest.strip_prefix(if labels.is_empty() { '[' } else { ',' }) {
            let (place, after) = values::quoted(text, offset(text, item.trim_start()), is_in_string)?;
            labels.push(&text[place]);
            rest = text[after..].trim_start();
            self.at = after;
        }
        let columns = secret_columns(labels.iter().copied());
        let body = rest.strip_prefix(']').filter(|_| !columns.is_empty())?;
        let is_certain = labels.iter().any(|label| names_an_account(label));
        let table = Arrays { columns, is_certain, open: Vec::new(), follows_key: false, is_in_string };
        self.start(table, offset(text, body));
        Some(())
    }
}

impl Construct for Arrays {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let rest = skip_blanks(&text[at..]);
        let start = offset(text, rest);
        if let Some(line) = after_line_end(rest) {
            return Some(offset(text, line.strip_prefix(['+', '-']).unwrap_or(line)));
        }
        let follows_key = std::mem::replace(&mut self.follows_key, rest.starts_with(':'));
        match rest.as_bytes().first()? {
            b'[' | b'{' if self.open.len() == MAX_DEPTH => return None,
            b'[' if !follows_key => self.open.push(Some(0)),
            b'[' | b'{' => self.open.push(None),
            b']' | b'}' => drop(self.open.pop()?),
            b',' => self.open.last_mut().into_iter().flatten().for_each(|column| *column += 1),
            b':' => {}
            _ if starts_with_quote(rest) => {
                let (place, end) = values::quoted(text, start, self.is_in_string)?;
                let index = self.open.last().copied().flatten();
                if let Some(column) = self.columns.iter().find(|column| Some(column.index) == index) {
                    let find = if self.is_certain { Column::find } else { Column::find_if_evident };
                    find(column, text, place.clone(), Written::after(&text[..place.start], self.is_in_string), found);
                }
                return Some(end);
            }
            _ => {
                let word = &rest[..run(rest, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))];
                let is_value = word.parse::<f64>().is_ok() || super::names::is_one_of(word, "true false null none");
                return is_value.then_some(start + word.len());
            }
        }
        Some(start + 1)
    }
}
