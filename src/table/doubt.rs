//! What can be unclear about a table, and which option settles it.

use std::fmt;

/// Why a table may not be as it was read. Rows count from 1, as in a spreadsheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// These two fit equally well.
    Separators(u8, u8),
    /// It was read as one column, but this splits every row alike.
    RareSeparator(u8),
    UnclosedQuote {
        row: usize,
    },
    TitleOrHeader {
        row: usize,
    },
    TitleAlone {
        row: usize,
    },
    NoHeader {
        row: usize,
    },
}

impl Doubt {
    /// What the user can do about it.
    pub fn hint(self) -> Option<String> {
        let option = |separator: u8| match separator {
            b'\t' => "--separator tab".to_string(),
            _ => format!("--separator '{}'", char::from(separator)),
        };
        Some(match self {
            Self::Separators(one, other) => format!("give {} or {}", option(one), option(other)),
            Self::RareSeparator(separator) => format!("give {}, or {} for one column", option(separator), option(b',')),
            Self::UnclosedQuote { .. } => return None,
            Self::TitleOrHeader { .. } => "name a column with --field".into(),
            Self::TitleAlone { .. } | Self::NoHeader { .. } => {
                "give --no-header, or if it has a header, name a column with --field".into()
            }
        })
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Separators(one, other) => write!(out, "{} and {} split it equally well", named(one), named(other)),
            Self::RareSeparator(separator) => write!(out, "it may be one column, or split at {}", named(separator)),
            Self::UnclosedQuote { row } => write!(out, "a quote in row {row} is never closed"),
            Self::TitleOrHeader { row } => write!(out, "row {row} may be a title, or the header"),
            Self::TitleAlone { row } => write!(out, "row {row} is a title, and no row below it looks like a header"),
            Self::NoHeader { row } => write!(out, "it seems to have no header, as row {row} is like those below it"),
        }
    }
}

fn named(separator: u8) -> String {
    match separator {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b' ' => "spaces".into(),
        _ => format!("`{}`", char::from(separator)),
    }
}
