//! One record: its original bytes, and what the model is asked about.

use super::layout::Layout;
use super::members;
use crate::json;
use crate::table::names;
use crate::text;
use bytesize::ByteSize;
use std::path::PathBuf;
use std::sync::Arc;

/// One piece of the input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// As they were read, with the terminator, which a last record is given if it has none.
    /// Empty for one that was too long to keep.
    pub bytes: Vec<u8>,
    /// With a placeholder for each secret.
    pub subject: Subject,
    /// The subject with its real values, if it has any placeholder. It is for the user alone.
    pub original: Option<Subject>,
    /// The value for `--against`, which the subject lacks.
    pub expected: Option<String>,
    /// Some bytes were not valid, and stand as `\u{fffd}` in the subject.
    pub had_bad_bytes: bool,
}

/// What the model is asked about.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Subject {
    #[default]
    Blank,
    Text(String),
    /// On one line, with numbers and the order of keys as they were.
    Json(String),
    /// A row may have more cells than there are names.
    Row {
        names: Arc<[String]>,
        cells: Vec<String>,
    },
    Path(PathBuf),
    /// Why, as in "it is not JSON".
    Unreadable(String),
    /// A table's rule, or its `(3 rows)`.
    Decoration,
    /// Lines of the entry before, which came after a filter had sent it. They are not sent.
    Late(String),
}

impl Record {
    /// Whether it is a record to the user, with a number of its own.
    pub fn is_counted(&self) -> bool {
        !matches!(self.subject, Subject::Decoration | Subject::Late(_))
    }

    /// Replaces each text of the subject for which `change` gives another.
    pub fn hide_more(&mut self, change: impl Fn(&str) -> Option<String>) {
        let texts = match &self.subject {
            Subject::Text(text) | Subject::Json(text) => std::slice::from_ref(text),
            Subject::Row { cells, .. } => cells,
            _ => &[],
        };
        let changes: Vec<_> = texts.iter().enumerate().filter_map(|(at, text)| Some((at, change(text)?))).collect();
        for (at, changed) in changes {
            self.original.get_or_insert_with(|| self.subject.clone());
            match &mut self.subject {
                Subject::Text(text) | Subject::Json(text) => *text = changed,
                Subject::Row { cells, .. } => cells[at] = changed,
                _ => {}
            }
        }
    }
}

impl Subject {
    /// For people and scripts. A row is a JSON object.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Json(text) | Self::Late(text) => text.clone(),
            Self::Row { names, cells } => {
                let name = |column: usize| names.get(column).cloned().unwrap_or_else(|| names::unnamed(column));
                let pairs: Vec<_> = cells.iter().enumerate().map(|(at, cell)| (name(at), json::string(cell))).collect();
                members::object(pairs.iter().map(|(name, cell)| (name.as_str(), cell.as_str())))
            }
            Self::Path(path) => path.to_string_lossy().into(),
            Self::Blank | Self::Unreadable(_) | Self::Decoration => String::new(),
        }
    }

    pub(super) fn too_large(layout: &Layout) -> Self {
        Self::Unreadable(format!("it exceeds --max-input ({})", ByteSize(layout.max_size as u64)))
    }

    /// Itself, unless it cannot be put to the model.
    pub(super) fn if_fit(self, had_bad_bytes: bool, layout: &Layout) -> Self {
        let (size, is_garbled) = match &self {
            Self::Text(text) => (text.len(), had_bad_bytes && text::is_mostly_replaced(text)),
            // Each string is judged alone, or ids and dates would outweigh the one text that matters.
            Self::Json(json) => (json.len(), had_bad_bytes && json.split('"').any(is_garbled)),
            Self::Row { names, cells } => {
                (names.iter().chain(cells).map(|text| text.len() + r#""","#.len()).sum(), false)
            }
            _ => return self,
        };
        if is_garbled {
            Self::Unreadable("it is not UTF-8; name its encoding with --encoding".into())
        } else if size > layout.max_size {
            Self::too_large(layout)
        } else {
            self
        }
    }
}

/// A lost currency sign, or the accents of a short word, leave an object readable.
fn is_garbled(string: &str) -> bool {
    let replaced = string.matches(char::REPLACEMENT_CHARACTER).count();
    let has_letters = string.contains(|character: char| character.is_ascii_alphabetic());
    let tolerated = if has_letters { 3 } else { 1 };
    replaced > tolerated && text::is_mostly_replaced(string)
}
