//! What a row near the top of a table looks like: names, values or a comment.

use super::dialect::Dialect;
use super::names;
use super::row::{Cell, Flow, Row, RowKind};
use crate::text;
use std::collections::HashSet;

/// What stands for a missing value, in R, pandas, databases, spreadsheets and reports.
pub const MISSING: [&str; 19] = [
    "na", "n/a", "n.a.", "nan", "null", "none", "\\n", "<na>", "-", "--", "–", "—", "?", ".", "#n/a", "#div/0!",
    "#value!", "#ref!", "#num!",
];

const MARKS: [char; 3] = [',', ';', '|'];

/// A row of the sample that has something in it.
pub struct Line {
    /// From 1, as a spreadsheet counts.
    pub number: usize,
    pub row: Row,
    /// Each cell's text, on one line.
    pub texts: Vec<String>,
    /// How many of those are not empty.
    pub filled: usize,
    pub follows_gap: bool,
    /// A space follows each comma or semicolon, as in a sentence.
    pub is_spaced: bool,
    /// No cell without quotes holds one, and no cut is right beside another separator.
    pub is_cut_cleanly: bool,
}

impl Line {
    pub fn width(&self) -> usize {
        self.texts.len()
    }

    pub fn has_names(&self, wanted: &[&str]) -> bool {
        wanted.iter().all(|name| !names::positions(self.texts.iter().map(String::as_str), name).is_empty())
    }

    pub fn has_values(&self) -> bool {
        self.texts.iter().any(|text| is_value(text))
    }

    /// Below a gap, dates may name columns too, but not the first.
    pub fn could_be_header(&self) -> bool {
        let distinct: HashSet<&String> = self.texts.iter().filter(|text| !text.is_empty()).collect();
        let holds_data = if self.follows_gap { is_value(&self.texts[0]) } else { self.has_values() };
        distinct.len() >= 2 && !holds_data && !self.is_comment()
    }

    /// A header may start with `#` too, but not with a sentence.
    pub fn is_comment(&self) -> bool {
        let Some(words) = self.texts[0].strip_prefix('#') else { return false };
        self.width() == 1 || words.contains(':') || words.split_whitespace().count() > 2
    }
}

/// More words than a column's name usually has.
pub fn is_sentence(text: &str) -> bool {
    text.split(' ').count() > 4
}

/// A number, a date or a time.
pub fn is_numeric(text: &str) -> bool {
    let has_only_figures = text.chars().all(|mark| mark.is_ascii_digit() || " +-.,:/TZeE%$€£".contains(mark));
    has_only_figures && !text.starts_with(char::is_alphabetic) && text.contains(|mark: char| mark.is_ascii_digit())
}

pub fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// What is numeric, except a year, which is as likely to name a column.
pub fn is_value(text: &str) -> bool {
    is_numeric(text) && !is_year(text)
}

/// The first `most` rows from `start` on that have something in them.
pub fn read_lines(text: &str, start: usize, dialect: Dialect, flow: Flow, most: usize) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut row = Row { span: start..start, ..Row::default() };
    let mut number = 0;
    while lines.len() < most && dialect.read_row(text, row.span.end, flow, &mut row) {
        number += 1;
        if matches!(row.kind, RowKind::Blank | RowKind::Decoration) {
            continue;
        }
        let texts: Vec<String> = (0..row.cells.len()).map(|column| text::flatten(&row.text(text, column))).collect();
        let starts_with_space = |cell: &Cell| text[cell.span.clone()].starts_with(' ');
        let is_clean = |(cell, text): (&Cell, &String)| cell.is_quoted || !text.contains('"');
        let is_at_another = |pair: &[String]| pair[0].ends_with(MARKS) || pair[1].starts_with(MARKS);
        lines.push(Line {
            number,
            filled: texts.iter().filter(|text| !text.is_empty()).count(),
            follows_gap: lines.last().is_some_and(|last| last.number + 1 < number),
            is_spaced: dialect.separator != Some(b'|') && row.cells[1..].iter().all(starts_with_space),
            is_cut_cleanly: row.cells.iter().zip(&texts).all(is_clean) && !texts.windows(2).any(is_at_another),
            row: row.clone(),
            texts,
        });
    }
    lines
}
