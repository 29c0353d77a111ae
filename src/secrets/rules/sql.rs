//! The secrets in the rows of SQL's `INSERT` and `COPY`, as a dump has them.

use super::columns::{Column, secret_columns};
use super::construct::{Construct, Slot};
use super::lines::Margin;
use super::tables::Table;
use crate::secrets::context::{after_line_end, lead, offset, run, starts_word, strip_prefix_in_any_case};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use std::collections::HashMap;
use std::sync::Arc;

pub const KEYWORDS: [&str; 5] = ["insert into ", "ignore into ", "replace into ", "copy ", "create table "];
/// How long a list of columns may be.
const MAX_COLUMNS: usize = 16 << 10;
const MAX_TABLES: usize = 1024;

/// The statements that are open.
#[derive(Clone, Default)]
pub struct Statements {
    pub insert: Slot<Tuples>,
    pub copy: Slot<Table>,
    /// The columns of secrets in each table that was created. mysqldump and sqlite3 name none in an `INSERT`.
    created: Arc<HashMap<String, Vec<Column>>>,
    /// The end of the last list of columns that was read.
    pub read: usize,
}

impl Statements {
    pub fn try_keyword(
        &mut self,
        text: &str,
        at: usize,
        found: &mut Vec<Finding>,
        is_in_string: impl FnOnce() -> bool,
    ) -> Option<()> {
        let (keyword, rest) =
            KEYWORDS.iter().find_map(|word| Some((*word, strip_prefix_in_any_case(&text[at..], word)?)))?;
        if at < self.read || !starts_word(text, at) {
            return None;
        }
        let rest = strip_prefix_in_any_case(rest, "if not exists ").unwrap_or(rest);
        let (table, rest) =
            rest.split_at(run(rest, |byte| byte.is_ascii_alphanumeric() || b"_.\"`[]\\".contains(&byte)));
        let table = table.replace(['"', '`', '[', ']', '\\'], "");
        let margin = Margin::before(lead(text, at)).0;
        let (labels, after) = self.read_labels(text, skip_space(rest, &margin), &margin).unzip();
        let columns = match &labels {
            Some(labels) => secret_columns(labels.iter().copied()),
            None => self.created.get(&table)?.clone(),
        };
        if columns.is_empty() {
            return None;
        }
        self.insert.catch_up(text, at, found);
        self.copy.catch_up(text, at, found);
        let rest = skip_space(after.unwrap_or(rest), &margin);
        match keyword {
            "create table " if self.created.len() < MAX_TABLES => {
                drop(Arc::make_mut(&mut self.created).insert(table, columns))
            }
            "copy " => {
                let rows = strip_prefix_in_any_case(rest, "from stdin;")?
                    .trim_start_matches(['\r', '␍'])
                    .strip_prefix('\n')?;
                self.copy.start(Table::with_tabs(columns, labels?.len(), lead(text, at)), offset(text, rows));
            }
            _ => {
                let rest = strip_prefix_in_any_case(rest, "overriding system value ").unwrap_or(rest);
                let rows = offset(text, strip_prefix_in_any_case(rest, "values")?);
                self.insert.start(
                    Tuples { columns, margin, depth: 0, index: 0, is_in_string: is_in_string(), has_value: false },
                    rows,
                );
            }
        }
        Some(())
    }

    /// The first word of each item between the parentheses that `rest` starts with, and what follows them.
    fn read_labels<'a>(&mut self, text: &str, rest: &'a str, margin: &Margin) -> Option<(Vec<&'a str>, &'a str)> {
        let list = rest.strip_prefix('(')?;
        let (mut labels, mut start, mut depth) = (Vec::new(), 0, 0);
        let mut margin_end = 0;
        for (at, byte) in list.bytes().enumerate().take(MAX_COLUMNS) {
            self.read = offset(text, list) + at;
            match byte {
                // A time may have a comma.
                _ if at < margin_end => {}
                b'\n' => margin_end = offset(list, margin.strip_shared(&list[at + 1..])),
                b',' | b')' if depth == 0 => {
                    labels
                        .push(skip_space(&list[start..at], margin).split([' ', '\t', '\n']).next().unwrap_or_default());
                    start = at + 1;
                    if byte == b')' {
                        return Some((labels, &list[start..]));
                    }
                }
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

/// Skips white space, margins, and the marks of a diff.
fn skip_space<'a>(mut text: &'a str, margin: &Margin) -> &'a str {
    loop {
        text = text.trim_start_matches([' ', '\t']);
        match after_line_end(text) {
            Some(line) => {
                let line = margin.strip_shared(line).trim_start_matches([' ', '\t']);
                text = line.strip_prefix(['+', '-']).unwrap_or(line);
            }
            None => return text,
        }
    }
}

/// Reads what follows `VALUES`.
#[derive(Clone)]
pub struct Tuples {
    columns: Vec<Column>,
    margin: Margin,
    /// 1 in a row, and more in a call such as `crypt('…', gen_salt('bf'))`.
    depth: usize,
    /// The column that is being read.
    index: usize,
    /// It has had its first string.
    has_value: bool,
    is_in_string: bool,
}

impl Construct for Tuples {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let rest = skip_space(&text[at..], &self.margin);
        let start = offset(text, rest);
        match (rest.chars().next()?, self.depth) {
            ('(', 0) => (self.depth, self.index, self.has_value) = (1, 0, false),
            (',', 0) => {}
            (_, 0) | (';', _) => return None,
            ('"', _) if self.is_in_string => return None,
            ('(', _) => self.depth += 1,
            (')', _) => self.depth -= 1,
            (',', 1) => (self.index, self.has_value) = (self.index + 1, false),
            (quote @ ('\'' | '"'), _) => {
                let end = start + 1 + string_length(&rest[1..], quote as u8, self.is_in_string)?;
                let written =
                    if quote == '"' || self.is_in_string { Written::InString } else { Written::InApostrophes };
                if let Some(column) = self.columns.iter().find(|column| column.index == self.index && !self.has_value) {
                    column.find(text, start + 1..end, written, found);
                }
                self.has_value = true;
                return Some(end + 1);
            }
            (other, _) => return Some(start + other.len_utf8()),
        }
        Some(start + 1)
    }
}

/// MySQL escapes a quote with a backslash. To others a backslash is text, and may be a value's last character.
fn string_length(text: &str, quote: u8, is_in_string: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += memchr::memchr3(quote, b'\\', b'"', &bytes[at..])?;
        at += match bytes[at..] {
            [b'\\', next, b',' | b')', ..] if next == quote => 1,
            [b'\\', _, ..] => 2,
            [first, second, ..] if first == quote && second == quote => 2,
            [first, ..] if first == quote => return Some(at),
            [b'"', ..] if is_in_string => return None,
            _ => 1,
        };
    }
}
