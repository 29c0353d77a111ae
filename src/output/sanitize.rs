//! Keeping the model's text from controlling the terminal.
//!
//! anstream's stripping keeps CR, and drops all text after an unfinished sequence.

use crate::input::text::push_visible;
use std::fmt::Write;
use unicode_width::UnicodeWidthChar;

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    Escape,
    /// Colour and cursor codes.
    Sequence,
    /// Titles, links and the clipboard. A newline ends these too, so that no further line is lost.
    Command,
}

/// Drops control codes from a text that arrives in pieces.
#[derive(Default)]
pub struct Stripper(State);

impl Stripper {
    pub fn strip(&mut self, piece: &str) -> String {
        let mut kept = String::with_capacity(piece.len());
        for character in piece.chars() {
            self.0 = match (self.0, character) {
                (_, '\x1b') => State::Escape,
                (State::Escape, '[') | (State::Text, '\u{9b}') => State::Sequence,
                (State::Escape, ']' | 'P' | 'X' | '^' | '_') | (State::Text, '\u{9d}') => State::Command,
                (State::Escape, '!'..='/') => State::Escape,
                (State::Sequence, ' '..='?') => State::Sequence,
                (State::Escape | State::Sequence, '0'..='~') | (State::Command, '\x07' | '\u{9c}') => State::Text,
                (State::Command, _) if character != '\n' => State::Command,
                _ => {
                    if !character.is_control() || matches!(character, '\n' | '\t') {
                        kept.push(character);
                    }
                    State::Text
                }
            };
        }
        kept
    }
}

pub fn strip(text: &str) -> String {
    Stripper::default().strip(text)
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

/// On one line, with single spaces.
pub fn flatten(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn codes_go_and_text_stays() {
        assert_eq!(
            strip("\x1b[1;31mVec<T>\x1b[0m\r\n\x1b]52;c;eA==\x07a\x1b]8;;u\x1b\\b\x08\t\x1b]unfinished\nc"),
            "Vec<T>\nab\t\nc"
        );
        assert_eq!(reveal("a\u{202e}b\u{200b}\u{a0}\r – é語"), "a\\u{202e}b\\u{200b}\\u{a0}␍ – é語");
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
    }
}
