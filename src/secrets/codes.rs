//! A text without its terminal codes, so that no rule has to see through a colour or a link.

use super::context::run;
use super::finding::splice;
use memchr::memmem;
use std::borrow::Cow;
use std::ops::Range;

/// ESC as `text::show_controls`, `gh run view` and JSON spell it.
const ESCAPES: [&str; 3] = ["␛", "^[", "\\u001b"];
/// What ends a title or a link: BEL, or ESC and a backslash, which JSON doubles.
const STRING_ENDS: [&str; 8] = ["␇", "␛\\\\", "␛\\", "^G", "^[\\\\", "^[\\", "\\u0007", "\\u001b\\\\"];
/// Terminals take no longer link.
const MAX_STRING: usize = 2100;
const MAX_PARAMETERS: usize = 48;

/// What a terminal would show of a text, and the way back to the original.
pub struct Visible<'a> {
    pub text: Cow<'a, str>,
    codes: Vec<Code>,
}

struct Code {
    original: Range<usize>,
    /// Where the visible text goes on after it.
    at: usize,
    /// The title or address that it holds. Nobody sees that, but it is sent.
    words: Range<usize>,
}

impl<'a> Visible<'a> {
    pub fn of(original: &'a str) -> Self {
        let find = |escape: &'static str| memmem::find_iter(original.as_bytes(), escape).map(|at| (at, escape.len()));
        let mut escapes: Vec<_> = ESCAPES.into_iter().flat_map(find).collect();
        escapes.sort();
        let mut codes: Vec<Code> = Vec::new();
        for (start, length) in escapes {
            let (end_of_last, at_last) = codes.last().map_or((0, 0), |last| (last.original.end, last.at));
            if start >= end_of_last
                && let Some((end, words)) = read_code(original, start + length)
            {
                codes.push(Code { original: start..end, at: at_last + start - end_of_last, words });
            }
        }
        Self { text: splice(original, codes.iter().map(|code| (code.original.clone(), ""))), codes }
    }

    /// Where this byte stands in the original.
    pub fn original(&self, at: usize) -> usize {
        match self.codes[..self.codes.partition_point(|code| code.at <= at)].last() {
            Some(code) => code.original.end + at - code.at,
            None => at,
        }
    }

    /// The pieces of the original that make up this range.
    pub fn pieces(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let first = self.codes.partition_point(|code| code.at <= range.start);
        let mut start = self.original(range.start);
        let mut pieces = Vec::new();
        for code in self.codes[first..].iter().take_while(|code| code.at < range.end) {
            pieces.push(start..code.original.start);
            start = code.original.end;
        }
        pieces.push(start..self.original(range.end - 1) + 1);
        pieces
    }

    /// Where the titles and addresses stand that start in this range of the original.
    pub fn unseen_words(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.codes
            .iter()
            .map(|code| code.words.clone())
            .filter(move |words| !words.is_empty() && range.contains(&words.start))
    }
}

/// The end of the code whose ESC ends at this byte, and the words in it.
fn read_code(text: &str, at: usize) -> Option<(usize, Range<usize>)> {
    let rest = &text[at..text.floor_char_boundary(at + MAX_STRING)];
    let length = match rest.as_bytes() {
        [b'[', parameters @ ..] => {
            let count =
                parameters.iter().take(MAX_PARAMETERS).take_while(|byte| matches!(byte, b'0'..=b';' | b'?')).count();
            parameters.get(count).filter(|last| b"mKGHJABCDhl".contains(last)).map(|_| count + 2)?
        }
        [b'(', b'B', ..] => 2,
        [b']' | b'_', ..] => {
            // A quote would be the end of a JSON string or of a cell. The others start an ending, or another code.
            let length = run(rest, |byte| !b"\n\"^\\\xe2".contains(&byte));
            let ending = STRING_ENDS.iter().find(|ending| rest[length..].starts_with(**ending))?;
            return Some((at + length + ending.len(), at + 1..at + length));
        }
        _ => return None,
    };
    Some((at + length, at..at))
}
