//! The body of a private key block.
//!
//! Each line is hidden by itself. So line numbers hold, and so does whatever stands around the lines: a diff's
//! marks, a log's timestamps, YAML's indentation, a string's quotes, or a command that doesn't belong there.

use super::context::{after_line_end, is_at_line_end, lead, offset, run, skip_blanks};
use super::{Finding, placeholder};
use std::ops::Range;

pub const KIND: &str = "private-key";

/// Text that is not the key's may be this long between two of its lines. An encrypted key has headers.
const MAX_GAP: usize = 400;
/// How far a key reaches back from an END line that has no BEGIN line.
const MAX_KEY: usize = 16 << 10;
const MIN_FULL_LINE: usize = 32;
/// PEM, OpenSSH and MIME.
const LINE_WIDTHS: [usize; 3] = [64, 70, 76];

/// What was found from one BEGIN or END line.
pub struct Block {
    pub lines: Vec<Finding>,
    pub end: usize,
}

/// The block whose marker goes on at this byte. Nothing before `unread` is looked at again.
pub fn find(text: &str, at: usize, unread: usize) -> Option<Block> {
    let rest = &text[at..];
    if let Some(count) = rest.strip_prefix("Private-Lines: ") {
        return Some(read_body(text, offset(text, count) + run(count, |byte| byte.is_ascii_digit())));
    }
    let rest = rest.strip_prefix("PRIVATE KEY")?;
    let rest = rest.strip_prefix(" BLOCK").unwrap_or(rest).trim_start_matches(' ').strip_prefix("----")?;
    let marker_end = offset(text, rest.strip_prefix('-').unwrap_or(rest));
    let label = lead(text, at).rsplit('-').next()?.trim_start();
    if label.starts_with("BEGIN ") {
        return Some(read_body(text, marker_end));
    }
    if !label.starts_with("END ") {
        return None;
    }
    let start = text.ceil_char_boundary(unread.max(at.saturating_sub(MAX_KEY)));
    Some(Block { lines: read_tail(&text[..at], start), end: marker_end })
}

fn read_body(text: &str, start: usize) -> Block {
    let mut lines = Vec::new();
    let mut end = start;
    let mut follows_full_line = false;
    let mut at = start;
    while let Some(word) = next_word(text, at, end + MAX_GAP) {
        at = word.end;
        let spelling = &text[word.clone()];
        if matches!(spelling, "END" | "BEGIN") && text[..word.start].trim_end().ends_with('-') {
            return Block { lines: as_one_key(lines), end };
        }
        // After a comma stands an encrypted key's salt.
        let is_full = is_full_line(spelling) && !text[..word.start].ends_with("CBC,");
        if spelling.starts_with('[') {
            end = word.end;
        } else if is_full || is_short_line(text, end, &word, follows_full_line) {
            end = word.end;
            follows_full_line = is_full;
            lines.push(word);
        }
    }
    Block { lines: as_one_key(lines), end }
}

/// The lines that lead up to the end of the text, which is inside an END line.
fn read_tail(text: &str, start: usize) -> Vec<Finding> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut at = start;
    while let Some(word) = next_word(text, at, text.len()) {
        at = word.end;
        let spelling = &text[word.clone()];
        let previous = lines.last().filter(|line| word.start - line.end <= MAX_GAP);
        if is_full_line(spelling) {
            if previous.is_none() {
                lines.clear();
            }
            lines.push(word);
        } else if spelling == "END" {
            // It may end another block, such as a certificate.
            if text.len() - word.start > MIN_FULL_LINE {
                lines.clear();
            }
        } else if previous.is_some_and(|line| is_short_line(text, line.end, &word, line.len() >= MIN_FULL_LINE)) {
            lines.push(word);
        }
    }
    if lines.last().is_some_and(|line| text.len() - line.end > MAX_GAP) {
        lines.clear();
    }
    as_one_key(lines)
}

fn as_one_key(lines: Vec<Range<usize>>) -> Vec<Finding> {
    Finding::new(0..0, KIND).split(lines).collect()
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

fn is_between_lines(character: char) -> bool {
    character.is_whitespace() || matches!(character, '␍' | '+' | '-' | '"')
}

/// The next placeholder or run of base64 that starts before `limit`.
fn next_word(text: &str, mut at: usize, limit: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    while at < limit.min(text.len()) {
        match bytes[at..] {
            [b'[', ..] if let Some((end, _)) = placeholder::exact_at(text, at) => return Some(at..end),
            [b'\\', b'n' | b'r' | b't', ..] => at += 2,
            [b'+', next, ..] if !is_base64(next) => at += 1,
            [byte, ..] if is_base64(byte) => return Some(word_at(text, at)),
            _ => at += 1,
        }
    }
    None
}

fn word_at(text: &str, start: usize) -> Range<usize> {
    let mut end = start + run(&text[start..], is_base64);
    // Some JSON writers escape a slash.
    while text[end..].starts_with("\\/") {
        end += 1 + run(&text[end + 1..], is_base64);
    }
    end += run(&text[end..], |byte| byte == b'=');
    let has_diff_mark = text[start..].starts_with('+') && end - start > 1 && !LINE_WIDTHS.contains(&(end - start));
    start + usize::from(has_diff_mark)..end
}

/// A log's prefix may hold a long hash, but that has no capitals.
fn is_full_line(word: &str) -> bool {
    word.len() >= MIN_FULL_LINE && word.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// A short word is the key's only if it has a line to itself, or ends the line after a full one.
fn is_short_line(text: &str, previous_end: usize, word: &Range<usize>, follows_full_line: bool) -> bool {
    if text[word.clone()].bytes().all(|byte| byte == b'/') {
        return false;
    }
    let gap = text[previous_end..word.start].replace("\\r", "").replace("\\n", "\n");
    let after = &text[word.end..];
    let meets_end_line = skip_blanks(after).starts_with("-----END");
    let ends_line = is_at_line_end(after) || after.strip_prefix(['"', '\'']).is_some_and(ends_string);
    if gap.chars().all(is_between_lines) && !gap.contains('"') {
        return ends_line || meets_end_line;
    }
    follows_full_line && ends_line && matches!(gap.matches('\n').count(), 1 | 2) && is_before_end_line(after)
}

fn ends_string(after_quote: &str) -> bool {
    is_at_line_end(after_quote.trim_start_matches([',', ' ', '+']))
}

fn is_before_end_line(after: &str) -> bool {
    let near = &after[..after.floor_char_boundary(MAX_GAP)];
    let Some((between, _)) = near.split_once("-----END") else {
        return false;
    };
    let line_ends = between.matches('\n').count();
    line_ends == 1 || line_ends == 0 && after_line_end(between).is_some()
}
