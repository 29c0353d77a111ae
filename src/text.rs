//! From bytes to text, and control codes in text: dropping them, showing them, and measuring what is left.

use anstyle_parse::state::{State, state_change};
use encoding_rs::{Encoding, UTF_8};
use std::fmt::Write;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// How much of an input the model must see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// Colour codes, and the CR of a CRLF, are dropped.
    Tidy,
    /// The bytes will be passed on, so nothing in them may be kept from the model.
    Complete,
}

/// Bytes, as the text that the model gets.
#[derive(Debug, PartialEq)]
pub struct Decoded {
    pub text: String,
    /// Some bytes were not valid, and stand as `\u{fffd}`.
    pub had_bad_bytes: bool,
    /// So many were replaced that no verdict on the text would mean anything.
    pub is_mostly_unreadable: bool,
}

/// The encoding that a byte-order mark names, and the bytes after the mark.
pub fn split_bom(bytes: &[u8]) -> (&'static Encoding, &[u8]) {
    match Encoding::for_bom(bytes) {
        Some((encoding, length)) => (encoding, &bytes[length..]),
        None => (UTF_8, bytes),
    }
}

/// How a byte-order mark is shown where it is passed on. To a shell, what follows it is no comment and no keyword.
pub const SHOWN_BOM: &str = "\\u{feff}";

pub fn decode(bytes: &[u8], encoding: &'static Encoding, reading: Reading) -> Decoded {
    let (decoded, had_bad_bytes) = encoding.decode_without_bom_handling(bytes);
    let mut text = show_controls(&decoded, reading);
    // A false mark turns a script's lines into CJK, while a shell would still run them.
    if reading == Reading::Complete && encoding != UTF_8 && decoded.chars().any(|c| c > '\u{ff}') {
        let single_bytes: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != 0).collect();
        text.push_str("\n[qq: the above is the UTF-16 reading. A program that ignores the byte-order mark reads:]\n");
        text.push_str(&show_controls(&String::from_utf8_lossy(&single_bytes), reading));
    }
    Decoded { text, had_bad_bytes, is_mostly_unreadable: had_bad_bytes && is_mostly_replaced(&decoded) }
}

/// A third is enough: in Shift-JIS and GBK every other byte can pass for an ASCII letter.
pub fn is_mostly_replaced(text: &str) -> bool {
    let replaced = text.matches(char::REPLACEMENT_CHARACTER).count();
    let visible = text.chars().filter(|character| !character.is_whitespace()).count();
    replaced * 3 > visible
}

/// What one character is to a terminal.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Text,
    InSequence,
    /// The last character of a colour or cursor code.
    EndsCode,
}

/// Follows escape sequences, one character at a time.
#[derive(Clone, Copy, Default)]
struct EscapeScanner(State);

impl EscapeScanner {
    fn next(&mut self, character: char) -> Part {
        let in_string = matches!(self.0, State::OscString | State::SosPmApcString | State::DcsPassthrough);
        let byte = match character {
            '\u{9b}' if self.0 == State::Ground => return self.enter(State::CsiEntry, Part::InSequence),
            '\u{9d}' if self.0 == State::Ground => return self.enter(State::OscString, Part::InSequence),
            '\u{9c}' if in_string => return self.enter(State::Ground, Part::InSequence),
            '\x1b' => return self.enter(State::Escape, Part::InSequence),
            // A terminal would swallow everything after an unfinished sequence. Here a line end stops it.
            '\n' => return self.enter(State::Ground, Part::Text),
            _ if self.0 == State::Ground => return Part::Text,
            _ if in_string && !character.is_ascii() => return Part::InSequence,
            _ if !in_string && !(' '..='~').contains(&character) => return self.enter(State::Ground, Part::Text),
            _ => character as u8,
        };
        match state_change(self.0, byte).0 {
            State::Anywhere => Part::InSequence,
            State::Ground if !in_string => self.enter(State::Ground, Part::EndsCode),
            next => self.enter(next, Part::InSequence),
        }
    }

    fn enter(&mut self, state: State, role: Part) -> Part {
        self.0 = state;
        role
    }
}

/// Drops control codes from a text that arrives in pieces.
#[derive(Default)]
pub struct Stripper(EscapeScanner);

impl Stripper {
    pub fn strip(&mut self, piece: &str) -> String {
        let mut kept = String::with_capacity(piece.len());
        for character in piece.chars() {
            let is_printable = !character.is_control() || matches!(character, '\n' | '\t');
            if self.0.next(character) == Part::Text && is_printable {
                kept.push(character);
            }
        }
        kept
    }
}

/// The text without anything that could control a terminal.
pub fn strip(text: &str) -> String {
    Stripper::default().strip(text)
}

/// The text as the model gets it, with control characters as symbols such as `␍`.
pub fn show_controls(text: &str, reading: Reading) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = find_control(rest.as_bytes()) {
        shown.push_str(&rest[..at]);
        rest = &rest[at..];
        let found = rest.chars().next().expect("a byte was found here");
        let dropped = match (reading, found) {
            (Reading::Tidy, '\r') if rest.starts_with("\r\n") => Some(1),
            // One symbol stands for a run, which after `copytruncate` is as long as the old log.
            (_, '\0') if rest.starts_with("\0\0") => Some(rest.len() - rest.trim_start_matches('\0').len() - 1),
            (Reading::Tidy, '\x1b') => colour_or_cursor_code(rest),
            _ => None,
        };
        if dropped.is_none() {
            push_visible(&mut shown, found);
        }
        rest = &rest[dropped.unwrap_or(found.len_utf8())..];
    }
    shown + rest
}

/// Where the first byte is that may start a control character other than a tab or an LF.
fn find_control(bytes: &[u8]) -> Option<usize> {
    // 0xC2 starts the C1 controls.
    let may_be_control = |byte: u8| (byte < 0x20) & (byte != b'\t') & (byte != b'\n') | (byte == 0x7f) | (byte == 0xc2);
    // With a fixed length and no early exit, the compiler checks 16 bytes at once.
    let is_plain = |chunk: &&[u8; 16]| !chunk.iter().fold(false, |found, byte| found | may_be_control(*byte));
    let plain = 16 * bytes.as_chunks().0.iter().take_while(is_plain).count();
    bytes[plain..].iter().position(|byte| may_be_control(*byte)).map(|at| plain + at)
}

/// The length of the code that `text` starts with, if it is one that carries no words.
fn colour_or_cursor_code(text: &str) -> Option<usize> {
    if !["\x1b[", "\x1b(B", "\x1b7", "\x1b8", "\x1bM"].iter().any(|start| text.starts_with(start)) {
        return None;
    }
    // Nearly all are colours, which need no parser.
    let numbers = text.bytes().skip(2).take_while(|byte| byte.is_ascii_digit() || *byte == b';').count();
    if text.starts_with("\x1b[") && text[2 + numbers..].starts_with(['m', 'K']) {
        return Some(2 + numbers + 1);
    }
    let mut scanner = EscapeScanner::default();
    for (at, character) in text.char_indices() {
        match scanner.next(character) {
            Part::EndsCode => return Some(at + 1),
            Part::InSequence if at == 0 || character != '\x1b' => {}
            _ => return None,
        }
    }
    None
}

/// Whether what follows an ESC is a code that turns the text or its background red.
pub fn starts_red(after_escape: &[u8]) -> bool {
    let Some(code) = after_escape.strip_prefix(b"[") else { return false };
    let numbers = &code[..code.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b';').count()];
    code.get(numbers.len()) == Some(&b'm')
        && numbers.split(|byte| *byte == b';').any(|number| matches!(number, b"31" | b"41" | b"91"))
}

fn push_visible(text: &mut String, character: char) {
    match character {
        '\0'..='\x1f' => text.extend(char::from_u32(0x2400 + character as u32)),
        '\x7f' => text.push('␡'),
        '\u{80}'..='\u{9f}' => drop(write!(text, "{}", character.escape_unicode())),
        other => text.push(other),
    }
}

/// Spells out whatever would be invisible or would reorder the text around it.
pub fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' | ' ' => shown.push(character),
            _ if character.is_control() => push_visible(&mut shown, character),
            _ if is_invisible(character) => drop(write!(shown, "{}", character.escape_unicode())),
            _ => shown.push(character),
        }
    }
    shown
}

/// Unusual spaces count: they look like a space, but no shell splits words at them.
fn is_invisible(character: char) -> bool {
    let formats_only = matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{206f}' | '\u{fe00}'..='\u{fe0e}'
        | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
    let is_filler =
        matches!(character, '\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}');
    character.is_whitespace() || is_filler || (formats_only && character.width() == Some(0))
}

/// The text, cut to at most `size` bytes.
pub fn within(mut text: String, size: usize) -> String {
    text.truncate(text.floor_char_boundary(size));
    text
}

/// Where its first time of day with seconds ends, as in `10:00:00`.
pub fn end_of_time(text: &str) -> Option<usize> {
    let is_time = |bytes: &[u8]| {
        bytes[2] == b':' && bytes[5] == b':' && [0, 1, 3, 4, 6, 7].iter().all(|at| bytes[*at].is_ascii_digit())
    };
    text.as_bytes().windows(8).position(is_time).map(|start| start + 8)
}

/// One of qq's own patterns. Without Unicode's classes it is built far sooner.
pub fn ascii_pattern(pattern: &str) -> regex::bytes::Regex {
    regex::bytes::RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

/// On one line, with single spaces.
pub fn flatten(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A count with its noun, such as `1 record` or `2 records`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or_default() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// The word as it must be typed in a shell.
pub fn shell_quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:,".contains(c)) {
        word.into()
    } else if word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("\"{word}\"")
    }
}

/// How many columns a styled text takes.
pub fn visible_width(styled: &str) -> usize {
    if styled.contains('\x1b') { strip(styled).width() } else { styled.width() }
}

/// At most `width` columns of plain text, with an ellipsis where it was cut.
pub fn clip(text: &str, width: usize) -> String {
    let mut used = 0;
    let mut end_with_room_for_ellipsis = 0;
    for (at, grapheme) in text.grapheme_indices(true) {
        used += grapheme.width();
        if used > width {
            return format!("{}…", &text[..end_with_room_for_ellipsis]);
        }
        if used < width {
            end_with_room_for_ellipsis = at + grapheme.len();
        }
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn stripping_drops_codes_and_keeps_text() {
        let text = "\x1b[1;31mVec<T>\x1b[0m\r\n\x1b]52;c;eA==\x07a\x1b]8;;u\x1b\\b\x08\t\x1b]unfinished\nc";
        assert_eq!(strip(text), "Vec<T>\nab\t\nc");
        assert_eq!(reveal("a\u{202e}b\u{200b}\u{a0}\r – é語"), "a\\u{202e}b\\u{200b}\\u{a0}␍ – é語");
    }

    #[test]
    fn a_tidy_reading_drops_colour_and_shows_other_controls() {
        let text = "\x1b[31mred\x1b(B\x1b[m\r\nhidden\rshown\x1b]0;title\x07\u{9b}£\t";
        assert_eq!(show_controls(text, Reading::Tidy), "red\nhidden␍shown␛]0;title␇\\u{9b}£\t");
    }

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(["abcd", "abcde", "a語語"].map(|text| clip(text, 4)), ["abcd", "abc…", "a語…"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_control_survives_however_the_text_is_cut(pieces in prop::collection::vec("[\x1b\x07\r\n\u{9b}\\[\\]0;ma\\\\]{0,5}", 0..8)) {
            let mut stripper = Stripper::default();
            let streamed: String = pieces.iter().map(|piece| stripper.strip(piece)).collect();
            prop_assert!(!streamed.contains(|c: char| c.is_control() && c != '\n'));
            prop_assert_eq!(streamed, strip(&pieces.concat()));
        }

        #[test]
        fn a_complete_reading_has_one_character_for_each(text in "[\\x01-\\x7f\u{a0}-\u{a5}]{0,30}(\r\n|\x1b\\[1m){0,3}") {
            let shown = show_controls(&text, Reading::Complete);
            prop_assert!(!shown.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
            prop_assert_eq!(shown.chars().count(), text.chars().count());
        }
    }
}
