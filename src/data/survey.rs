//! What one pass over a table finds. The profile shows it, and SQL takes its columns from it.

use super::date::{self, Order};
use super::number::{self, Mark, Number};
use super::tally::Counts;
use super::value::Value;
use crate::table::names;
use crate::text;
use std::ops::Range;

/// SQLite allows 2,000.
pub const MAX_COLUMNS: usize = 1990;
/// Of each value in the first and the last row.
pub const SAMPLE_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct Survey {
    pub rows: u64,
    pub columns: Vec<Column>,
    /// The first and the last row.
    pub ends: Vec<Vec<Value<'static>>>,
    /// What was left out or is in doubt. Whoever reads a number from this table must hear it.
    pub notes: Vec<String>,
    /// Which of the readable rows are data, and not units above them or totals below.
    pub(super) kept: Range<u64>,
}

/// A column, or a path inside one.
#[derive(Debug, Default)]
pub struct Column {
    pub name: String,
    pub kind: Type,
    /// How many values are not NULL.
    pub values: u64,
    pub nulls: u64,
    pub counts: Counts,
    /// Of its numbers or dates.
    pub range: Option<(Value<'static>, Value<'static>)>,
    pub mean: Option<f64>,
    /// One of its cells, if SQL has it in another form.
    pub written: Option<String>,
    /// Why `sum` or `max` may misread it.
    pub warning: Option<String>,
    pub nested: Nested,
    /// It is a path inside a column, so a sample row may not show it.
    pub is_nested: bool,
    /// The key in the JSON records.
    pub(super) key: String,
    /// It holds JSON strings, but they spell numbers or dates, and are read like the cells of a table.
    pub(super) is_spelled: bool,
}

/// What the arrays and objects of a column hold.
#[derive(Debug, Default)]
pub struct Nested {
    pub members: Vec<Column>,
    pub items: Option<Box<Column>>,
    /// The shortest and the longest array.
    pub lengths: Option<(u64, u64)>,
    /// There are too many keys to follow, as when they are ids. The counts of `members` are right all the same.
    pub has_more_keys: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Null,
    Integer(Mark),
    Real(Mark),
    Date(Order),
    Text,
    /// JSON's values keep their own types. This names those that occur.
    Json(Vec<&'static str>),
}

impl Type {
    pub fn name(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Integer(_) => "integer".into(),
            Self::Real(_) => "real".into(),
            Self::Date(_) => "date".into(),
            Self::Text => "text".into(),
            Self::Json(names) => names.join("|"),
        }
    }

    /// The value of a table's cell in a column of this type.
    #[inline]
    pub(super) fn read<'a>(&self, cell: &'a str) -> Value<'a> {
        let number = |mark: &Mark| number::read(cell.trim_ascii())?.under(*mark);
        let value = match self {
            _ if cell.is_empty() => None,
            Self::Integer(mark) => number(mark).map(Value::from),
            Self::Real(mark) => number(mark).map(Number::as_f64).map(Value::Real),
            Self::Date(order) => date::to_iso(cell.trim_ascii(), *order).map(Value::Text),
            Self::Null | Self::Text | Self::Json(_) => Some(Value::Text(cell.into())),
        };
        value.unwrap_or_default()
    }
}

/// A name as a query or a JSON path must spell it.
pub fn identifier(name: &str) -> String {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    // SAFETY: it only reads that many bytes.
    let is_keyword = || unsafe { rusqlite::ffi::sqlite3_keyword_check(name.as_ptr().cast(), name.len() as i32) != 0 };
    if is_word && !is_keyword() { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

/// Names that a query can spell: on one line, not too long, and distinct in any letter case.
pub(super) fn column_names(written: &[String]) -> Vec<String> {
    const LONGEST: usize = 120;
    let tidy = |name: &String| text::flatten(&text::strip(&name[..name.floor_char_boundary(LONGEST)]));
    let mut taken = names::Taken::default();
    names::distinct(&written.iter().map(tidy).collect::<Vec<_>>()).iter().map(|name| taken.claim(name)).collect()
}
