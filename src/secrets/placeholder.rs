//! The spelling of a placeholder, `[secret:KIND:NUMBER]`, and what a model may make of it.

use super::context::{run, strip_prefix_in_any_case};
use std::ops::Range;

const OPENING: &str = "[secret:";
const WORD: &str = "secret";
const MAX_KIND: usize = 32;
const MAX_DIGITS: usize = 9;
/// With every mark spelled out, as in a URL.
const MAX_ALTERED: usize = 72;

/// Brackets as they are, in a URL, in HTML and in JSON.
const BRACKETS: [(&str, &str); 6] = [
    ("[", "]"),
    ("%5B", "%5D"),
    ("&#91;", "&#93;"),
    ("&#x5B;", "&#x5D;"),
    ("&lbrack;", "&rbrack;"),
    ("\\u005b", "\\u005d"),
];
const COLONS: [&str; 3] = [":", "%3A", "\\:"];

/// A placeholder in a text, maybe altered.
pub struct Placeholder {
    pub range: Range<usize>,
    /// As it was issued: in lower case, with dashes.
    pub kind: String,
    /// `None` if it was left out.
    pub number: Option<u32>,
    pub frame: Frame,
}

/// What stands around a placeholder's words.
#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    /// Its brackets, however they are escaped.
    Brackets,
    /// Its brackets as a URL spells them.
    Percent,
    Nothing,
    /// One bracket, or others.
    Broken,
}

pub fn spell(kind: &str, number: u32) -> String {
    format!("{OPENING}{kind}:{number}]")
}

/// The end and the number of a placeholder that starts at this byte, and is spelled exactly.
pub fn exact_at(text: &str, start: usize) -> Option<(usize, u32)> {
    let rest = text[start..].strip_prefix(OPENING)?;
    let kind = rest.bytes().take(MAX_KIND).take_while(|byte| matches!(byte, b'a'..=b'z' | b'-')).count();
    let rest = rest[kind..].strip_prefix(':').filter(|_| kind > 0)?;
    let digits = rest.bytes().take(MAX_DIGITS).take_while(u8::is_ascii_digit).count();
    Some((text.len() - rest[digits..].strip_prefix(']')?.len(), rest[..digits].parse().ok()?))
}

/// The place and the number of each that is spelled exactly.
pub fn all_exact(text: &str) -> impl Iterator<Item = (Range<usize>, u32)> {
    let starts = memchr::memchr_iter(b'[', text.as_bytes());
    starts.filter_map(|start| exact_at(text, start).map(|(end, number)| (start..end, number)))
}

pub fn has_placeholder(text: &str) -> bool {
    all_exact(text).next().is_some()
}

pub fn numbers_in(text: &str) -> impl Iterator<Item = u32> {
    all_exact(text).map(|(_, number)| number)
}

/// Whether it has the placeholder with this number, exact or altered.
pub fn mentions(text: &str, number: u32) -> bool {
    all(text).any(|found| found.number == Some(number))
}

/// The placeholder, exact or altered, whose word `secret` starts at this byte.
pub fn around(text: &str, word: usize) -> Option<Placeholder> {
    let rest = after_colon(strip_prefix_in_any_case(&text[word..], WORD)?)?;
    let length =
        rest.bytes().take(MAX_KIND).take_while(|byte| byte.is_ascii_alphabetic() || b"-_\\".contains(byte)).count();
    let (kind, mut rest) = rest.split_at(rest[..length].trim_end_matches('\\').len());
    if kind.is_empty() {
        return None;
    }
    let mut number = None;
    if let Some(digits) = after_colon(rest) {
        let length = run(digits, |byte| byte.is_ascii_digit());
        number = Some(digits[..length].parse().ok().filter(|_| length <= MAX_DIGITS)?);
        rest = &digits[length..];
    }
    let (range, frame) = framed(text, word..text.len() - rest.len());
    let is_in_word = text[..range.start].ends_with(char::is_alphanumeric) || rest.starts_with(char::is_alphanumeric);
    let kind = kind.to_ascii_lowercase().replace('\\', "").replace('_', "-");
    (frame != Frame::Nothing || !is_in_word).then_some(Placeholder { range, kind, number, frame })
}

fn after_colon(text: &str) -> Option<&str> {
    let rest = COLONS.iter().find_map(|colon| strip_prefix_in_any_case(text, colon))?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

fn framed(text: &str, words: Range<usize>) -> (Range<usize>, Frame) {
    let (before, after) = (&text[..words.start], &text[words.end..]);
    // Backslashes before the opening bracket are the placeholder's only if the closing one has them too.
    let backslashes = &after[..run(after, |byte| byte == b'\\')];
    for (opening, closing) in BRACKETS {
        let escape = if opening == "[" { backslashes } else { "" };
        let start = before.len().saturating_sub(opening.len());
        if before.as_bytes()[start..].eq_ignore_ascii_case(opening.as_bytes())
            && let Some(rest) = strip_prefix_in_any_case(&after[escape.len()..], closing)
        {
            let start = before[..start].strip_suffix(escape).map_or(start, str::len);
            return (start..text.len() - rest.len(), if opening == "%5B" { Frame::Percent } else { Frame::Brackets });
        }
    }
    let is_broken = before.ends_with(['[', '<', '{', '(', '【', '［']) || after.starts_with([']', '>', '}']);
    (words, if is_broken { Frame::Broken } else { Frame::Nothing })
}

/// Each placeholder, exact or altered.
pub fn all(text: &str) -> impl Iterator<Item = Placeholder> {
    let mut end = 0;
    memchr::memchr2_iter(b's', b'S', text.as_bytes()).filter_map(move |at| {
        let found = around(text, at).filter(|found| found.range.start >= end)?;
        end = found.range.end;
        Some(found)
    })
}

/// How much of a streaming answer can be restored and shown now. The rest may yet become a placeholder.
pub fn settled_length(text: &str) -> usize {
    let start = text.floor_char_boundary(text.len().saturating_sub(MAX_ALTERED));
    // A space ends a placeholder, unless it follows a colon.
    let is_gap = |(at, gap): &(usize, &str)| *gap != " " || !text[..start + at].ends_with(':');
    match text[start..].rmatch_indices(char::is_whitespace).find(is_gap) {
        Some((at, gap)) => start + at + gap.len(),
        None => all(text).find(|found| found.range.end >= start).map_or(start, |found| found.range.start.min(start)),
    }
}
