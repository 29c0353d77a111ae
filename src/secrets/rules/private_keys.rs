//! The body of a private key block.
//!
//! Each line is hidden by itself. So line numbers hold, and so does whatever stands around the lines: a diff's
//! marks, a log's timestamps, YAML's indentation, a string's quotes, or a command that doesn't belong there.

use super::construct::Construct;
use super::encoded::is_base64;
use super::values::is_random;
use crate::secrets::context::{after_line_end, is_at_line_end, lead, offset, run, skip_blanks};
use crate::secrets::finding::Finding;
use crate::secrets::placeholder;
use crate::secrets::quoting::Written;
use std::ops::Range;

pub const KIND: &str = "private-key";

/// Text that is not the key's may be this long between two of its lines. An encrypted key has headers.
const MAX_GAP: usize = 400;
/// In a log that others write to as well, it may be this long before a line that can only be a key's.
const MAX_INTERRUPTION: usize = 32 << 10;
/// How far a key reaches back from an END line that has no BEGIN line.
const MAX_KEY: usize = 16 << 10;
const MIN_FULL_LINE: usize = 32;
/// PEM, OpenSSH and MIME.
const LINE_WIDTHS: [usize; 3] = [64, 70, 76];

/// What a line says that has a key's name.
pub enum Marker {
    /// A key starts at this byte.
    Begin(Body, usize),
    End,
}

/// Reads a key from line to line.
#[derive(Clone, Default)]
pub struct Body {
    /// OpenVPN's has no capitals.
    is_hex: bool,
    has_line: bool,
    follows_full_line: bool,
    /// How many bytes ago its last line ended.
    gap: usize,
}

/// The marker that goes on at this byte.
pub fn marker(text: &str, at: usize) -> Option<Marker> {
    let rest = &text[at..];
    if let Some(count) = rest.strip_prefix("Private-Lines: ") {
        return Some(Marker::Begin(Body::default(), offset(text, count) + run(count, |byte| byte.is_ascii_digit())));
    }
    let names = ["PRIVATE KEY BLOCK", "PRIVATE KEY", "OpenVPN Static key V1", "OpenVPN tls-crypt-v2 client key"];
    let (name, rest) = names.into_iter().find_map(|name| Some((name, rest.strip_prefix(name)?)))?;
    let rest = rest.trim_start_matches(' ').strip_prefix("----")?;
    let label = lead(text, at).rsplit('-').next()?.trim_start();
    if label.starts_with("BEGIN ") {
        let body = Body { is_hex: name.contains("Static"), ..Body::default() };
        return Some(Marker::Begin(body, offset(text, rest.strip_prefix('-').unwrap_or(rest))));
    }
    label.starts_with("END ").then_some(Marker::End)
}

impl Construct for Body {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let word = next_word(text, at, at + MAX_INTERRUPTION.checked_sub(self.gap)?)?;
        let spelling = &text[word.clone()];
        let is_marker = matches!(spelling, "END" | "BEGIN") && text[..word.start].trim_end().ends_with('-');
        if is_marker || text[word.start..].starts_with("Private-MAC") {
            return None;
        }
        let gap = self.gap + word.start - at;
        let is_full = match self.is_hex {
            true => spelling.len() == MIN_FULL_LINE && spelling.bytes().all(|byte| byte.is_ascii_hexdigit()),
            false if gap > MAX_GAP => {
                LINE_WIDTHS.contains(&spelling.len()) && is_full_line(spelling) && is_random(spelling)
            }
            // After a comma stands an encrypted key's salt.
            false => is_full_line(spelling) && !text[..word.start].ends_with("CBC,"),
        };
        let last_end = text.ceil_char_boundary(word.start.saturating_sub(gap));
        if is_full || !self.is_hex && gap <= MAX_GAP && is_short_line(text, last_end, &word, self.follows_full_line) {
            found.push(Finding { continues: self.has_line, ..Finding::new(word.clone(), KIND) });
            *self = Self { has_line: true, follows_full_line: is_full, gap: 0, ..*self };
        } else {
            self.gap = if spelling.starts_with('[') { 0 } else { gap + word.len() };
        }
        Some(word.end)
    }
}

/// The lines that lead up to the end of the text, which is inside an END line. None starts before `unread`.
pub fn read_tail(text: &str, unread: usize) -> Vec<Finding> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut at = text.ceil_char_boundary(unread.max(text.len().saturating_sub(MAX_KEY)));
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
    Finding { written: Some(Written::Plainly), ..Finding::new(0..0, KIND) }.split(lines).collect()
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
    // Only a key's last line has padding, and some tools wrap their lines early.
    let spelling = &text[word.clone()];
    let is_padded = spelling.ends_with('=')
        && spelling.len().is_multiple_of(4)
        && !after.starts_with(|next: char| next.is_alphanumeric());
    if follows_full_line && is_padded && gap.contains('\n')
        || is_random(spelling) && spelling.contains(char::is_uppercase) && is_at_line_end(after)
    {
        return true;
    }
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
