//! What a run has been told about its records.

use crate::error::Error;
use crate::table::Hints;
use crate::text::Reading;
use encoding_rs::Encoding;

/// What one record is.
#[derive(Clone, Debug)]
pub enum Format {
    /// A line, or with `nul` the text up to a NUL.
    Lines { nul: bool },
    /// The file that a line names.
    Files { nul: bool },
    /// A row of a table.
    Csv,
    /// A JSON value on a line, or an item of a JSON array.
    Jsonl,
    /// A matching line, and the lines up to the next one.
    Start(regex::Regex),
}

impl Format {
    pub fn ends_in_nul(&self) -> bool {
        matches!(self, Self::Lines { nul: true } | Self::Files { nul: true })
    }

    pub(super) fn terminator(&self) -> u8 {
        if self.ends_in_nul() { 0 } else { b'\n' }
    }
}

/// How to read an input, and what of each record the model gets.
#[derive(Clone, Debug)]
pub struct Layout {
    pub format: Format,
    /// The columns or keys to send. Empty means all.
    pub fields: Vec<String>,
    /// The column or key that holds the right answer.
    pub against: Option<String>,
    /// `Complete` for a filter.
    pub reading: Reading,
    /// The most bytes of text in one subject.
    pub max_size: usize,
    /// `None` for UTF-8. A byte-order mark overrules it.
    pub encoding: Option<&'static Encoding>,
    pub hints: Hints,
}

impl Layout {
    /// The most bytes to keep of a record. A map prints a row or an object even if it is too large to send, and colour
    /// codes and UTF-16 make bytes longer than their text.
    pub(super) fn max_kept(&self) -> usize {
        self.max_size.saturating_mul(4).max(16 << 20)
    }
}

pub fn nothing_to_ask() -> Error {
    Error::usage("nothing to ask about: --against keeps the only chosen field from the model")
}
