//! From bytes to the text that the model sees.

use encoding_rs::{Encoding, UTF_8};
use std::fmt::Write;

/// Whether the bytes will be passed on, so that nothing in them may be kept from the model.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Tidy,
    Complete,
}

/// The encoding that a byte-order mark names, and the bytes after the mark.
pub fn split_bom(bytes: &[u8]) -> (&'static Encoding, &[u8]) {
    Encoding::for_bom(bytes).map_or((UTF_8, bytes), |(encoding, length)| (encoding, &bytes[length..]))
}

/// `None` if the bytes are binary.
pub fn decode(bytes: &[u8], encoding: &'static Encoding, reading: Reading) -> Option<String> {
    let decoded = encoding.decode_without_bom_handling(bytes).0;
    if decoded.contains('\0') {
        return None;
    }
    let mut text = show_controls(&decoded, reading);
    // A false mark turns a script's lines into CJK, while a shell would still run them.
    if reading == Reading::Complete && encoding != UTF_8 && decoded.chars().any(|c| c > '\u{ff}') {
        let single_bytes: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != 0).collect();
        text.push_str("\n[qq: the above is the UTF-16 reading. A program that ignores the byte-order mark reads:]\n");
        text.push_str(&show_controls(&String::from_utf8_lossy(&single_bytes), reading));
    }
    Some(text)
}

/// The runs of readable text in binary data, one a line. A valid image can carry a script.
pub fn printable_runs(bytes: &[u8]) -> String {
    let runs = bytes.split(|byte| !byte.is_ascii_graphic() && !b" \t\n".contains(byte)).filter(|run| run.len() >= 8);
    runs.map(|run| String::from_utf8_lossy(run) + "\n").collect()
}

pub fn show_controls(text: &str, reading: Reading) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut rest = text;
    // 0xC2 starts the C1 controls.
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, 0..=8 | 11..=31 | 0x7f | 0xc2)) {
        shown.push_str(&rest[..at]);
        rest = &rest[at..];
        let found = rest.chars().next().expect("a byte was found here");
        let dropped = match found {
            '\r' if rest.starts_with("\r\n") => Some(1),
            '\x1b' if reading == Reading::Tidy => colour_or_cursor_code(rest.as_bytes()),
            _ => None,
        };
        if dropped.is_none() {
            push_visible(&mut shown, found);
        }
        rest = &rest[dropped.unwrap_or(found.len_utf8())..];
    }
    shown + rest
}

pub fn push_visible(text: &mut String, character: char) {
    match character {
        '\0'..='\x1f' => text.extend(char::from_u32(0x2400 + character as u32)),
        '\x7f' => text.push('␡'),
        '\u{80}'..='\u{9f}' => drop(write!(text, "{}", character.escape_unicode())),
        other => text.push(other),
    }
}

/// The length of the sequence at the start, if it is one.
fn colour_or_cursor_code(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [_, b'[', rest @ ..] => {
            let parameters = rest.iter().take_while(|byte| (0x30..0x40).contains(*byte)).count();
            rest.get(parameters).is_some_and(|last| (0x40..0x7f).contains(last)).then_some(parameters + 3)
        }
        [_, b'(', b'B', ..] => Some(3),
        [_, b'7' | b'8' | b'M', ..] => Some(2),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn colour_goes_and_other_controls_show() {
        let text = "\x1b[31mred\x1b(B\x1b[m\r\nhidden\rshown\x1b]0;title\x07\u{9b}£\t";
        assert_eq!(show_controls(text, Reading::Tidy), "red\nhidden␍shown␛]0;title␇\\u{9b}£\t");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_complete_reading_keeps_every_printable_character(text in "[\\x01-\\x7f\u{80}-\u{a5}]{0,60}") {
            let shown = show_controls(&text, Reading::Complete);
            prop_assert!(!shown.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
            let mut shown = shown.chars();
            prop_assert!(text.chars().filter(|c| !c.is_control()).all(|wanted| shown.any(|c| c == wanted)));
        }
    }
}
