//! Texts whose asterisks, bars and backticks are no markup, such as a restored password.
//!
//! While they are laid out, their punctuation is swapped for private-use characters, which are as wide.

use std::collections::BTreeSet;

/// The start of a private-use plane. An ASCII character's stand-in is that far above it.
const STAND_INS: u32 = 0x10_fe00;

#[derive(Default)]
pub struct Verbatim(BTreeSet<String>);

impl Verbatim {
    pub fn add(&mut self, text: &str) {
        if text.contains(|next: char| next.is_ascii_punctuation()) {
            self.0.insert(text.into());
        }
    }

    pub fn disguise(&self, text: &str) -> String {
        let stand_in = |next: char| {
            char::from_u32(STAND_INS + next as u32).filter(|_| next.is_ascii_punctuation()).unwrap_or(next)
        };
        // Of two that start alike, the longer comes first.
        let present = self.0.iter().rev().filter(|kept| text.contains(*kept));
        present.fold(text.into(), |text, kept| text.replace(kept, &kept.chars().map(stand_in).collect::<String>()))
    }

    pub fn reveal(&self, text: String) -> String {
        let original =
            |next: char| char::from_u32((next as u32).wrapping_sub(STAND_INS)).filter(char::is_ascii_punctuation);
        if self.0.is_empty() { text } else { text.chars().map(|next| original(next).unwrap_or(next)).collect() }
    }
}
