//! Whether a table's first row names its columns, or is data like the rows below it.
//!
//! Each column votes. One of short words that all differ shows no sign either way, and is taken to have a name.

use super::line::{Line, MISSING, is_numeric, is_sentence, is_year};

/// What a column's first cell suggests.
#[derive(Clone, Copy, PartialEq)]
enum Vote {
    Name,
    Datum,
}

pub fn is_data(first: &Line, below: &[Line]) -> bool {
    // Files that were joined repeat their header.
    let below: Vec<&Line> = below.iter().filter(|line| line.texts != first.texts).collect();
    let is_series = is_series(&first.texts);
    let (mut names, mut data) = (0, 0);
    for (column, text) in first.texts.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
        let cells = below.iter().filter_map(|line| line.texts.get(column)).filter(|cell| !is_missing(cell));
        match vote(text, &cells.map(String::as_str).collect::<Vec<_>>()) {
            Some(Vote::Name) => names += 1,
            Some(Vote::Datum) if !(is_series && is_numeric(text)) => data += 1,
            _ => {}
        }
    }
    // A row of data seldom has a word above numbers, while a header may well have a number among its names.
    data > 2 * names
}

fn vote(first: &str, below: &[&str]) -> Option<Vote> {
    let mostly = |holds: &dyn Fn(&str) -> bool| below.iter().filter(|cell| holds(cell)).count() * 2 > below.len();
    if is_missing(first) {
        None
    } else if mostly(&is_numeric) {
        let is_unlike = is_year(first) != mostly(&is_year) || is_date(first) != mostly(&is_date);
        if is_numeric(first) { (!is_unlike).then_some(Vote::Datum) } else { Some(Vote::Name) }
    } else if mostly(&is_address) {
        Some(if is_address(first) { Vote::Datum } else { Vote::Name })
    } else if mostly(&has_digit) && has_digit(first) {
        let first = shape(first);
        mostly(&|cell| shape(cell) == first).then_some(Vote::Datum)
    } else if below.contains(&first) || (is_sentence(first) && !first.ends_with(['?', ':']) && mostly(&is_sentence)) {
        Some(Vote::Datum)
    } else {
        (below.len() > 1 && below.iter().all(|cell| has_digit(cell))).then_some(Vote::Name)
    }
}

/// Numbers name columns when they rise in even steps, as years, hours and pandas' `0,1,2` do.
fn is_series(texts: &[String]) -> bool {
    let numbers: Vec<i64> = texts.iter().filter_map(|text| text.parse::<i32>().ok()).map(i64::from).collect();
    let [first, second, ..] = numbers[..] else { return false };
    let is_even = second > first && numbers.windows(2).all(|pair| pair[1] - pair[0] == second - first);
    let has_other_figures = texts.iter().filter(|text| is_numeric(text)).count() > numbers.len();
    let is_long_enough = numbers.len() > 3 || (first == 0 && second == 1 && numbers.len() == texts.len());
    is_even && !has_other_figures && is_long_enough
}

fn is_missing(text: &str) -> bool {
    text.is_empty() || MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Of what is numeric, that which has a mark between digits that no number has.
fn is_date(text: &str) -> bool {
    let is_joint = |three: &[u8]| three[0].is_ascii_digit() && b"-/:".contains(&three[1]) && three[2].is_ascii_digit();
    text.as_bytes().windows(3).any(is_joint)
}

fn is_address(text: &str) -> bool {
    !text.contains(' ') && (text.contains("://") || (text.contains('@') && text.contains('.')))
}

fn has_digit(text: &str) -> bool {
    text.contains(|mark: char| mark.is_ascii_digit())
}

/// `T-12` is `a-9`: each run of letters or of digits becomes one mark.
fn shape(text: &str) -> Vec<char> {
    let class = |mark: char| match mark {
        _ if mark.is_numeric() => '9',
        _ if mark.is_alphabetic() => 'a',
        _ => mark,
    };
    let mut marks: Vec<char> = text.chars().map(class).collect();
    marks.dedup();
    marks
}
