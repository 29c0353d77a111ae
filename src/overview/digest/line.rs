//! One line of the input, as a person would have seen it.

use super::{plain, prefix, shape};
use std::ops::Range;

/// What stands where a part of a line was left out.
pub const CUT: &str = "[…]";

/// A line that was loaded because it may be shown.
#[derive(Clone, Debug)]
pub struct Line {
    pub number: u64,
    /// Without colour codes. A line too long to hold is a few pieces, with `CUT` between them.
    pub text: String,
    /// Equal for lines that differ only in numbers. `None` if the line was not counted.
    pub shape: Option<u64>,
    pub is_red: bool,
}

impl Line {
    pub fn new(number: u64, raw: &[u8]) -> Self {
        let text = plain::text(raw).into_owned();
        let shape = Some(shape::of(plain::settled(&text).as_bytes()));
        Self { number, text, shape, is_red: plain::is_red(raw) }
    }

    pub fn uncounted(number: u64, text: String) -> Self {
        Self { number, text, shape: None, is_red: false }
    }

    pub fn is_blank(&self) -> bool {
        let text = plain::settled(&self.text);
        let start = prefix::length(&text);
        let has_only_a_time = !text[..start].contains(|c: char| c.is_lowercase()) && prefix::has_time(&text[..start]);
        text.trim().is_empty() || (has_only_a_time && text[start..].trim().is_empty())
    }
}

/// The whole characters within that range of bytes.
fn part(text: &str, range: Range<usize>) -> &str {
    let start = text.ceil_char_boundary(range.start);
    &text[start..text.floor_char_boundary(range.end).max(start)]
}

/// Finds the part of a long line that is worth showing.
pub type Focus<'a> = &'a dyn Fn(&[u8]) -> Option<usize>;

/// About `width` bytes of the text at most: its start, its end, and what surrounds each thing in focus.
pub fn clipped(text: &str, width: usize, focuses: &[Focus]) -> String {
    if text.len() <= width {
        return text.into();
    }
    let found = focuses.iter().filter_map(|focus| focus(text.as_bytes()));
    let far: Vec<usize> = found.filter(|at| *at > width / 2).collect();
    let share = width / (4 + 3 * far.len());
    let mut ranges = vec![0..3 * share, text.len() - share..text.len()];
    ranges.extend(far.iter().map(|at| at - share..at + 2 * share));
    merged(ranges).into_iter().map(|range| part(text, range)).collect::<Vec<_>>().join(CUT)
}

/// In order, with those that touch made one.
pub fn merged<T: Copy + Ord>(mut ranges: Vec<Range<T>>) -> Vec<Range<T>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<T>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}
