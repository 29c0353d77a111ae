//! Finding ASCII marks in undecoded bytes, so that a record's original bytes can be kept in any encoding.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

/// An input's code units: single bytes, or pairs in UTF-16. All positions count bytes.
#[derive(Clone, Copy, Debug)]
pub struct Units(pub &'static Encoding);

impl Units {
    pub fn width(self) -> usize {
        if self.0 == UTF_16LE || self.0 == UTF_16BE { 2 } else { 1 }
    }

    /// An encoding such as Windows-1252, which cannot hold every answer.
    pub fn is_legacy(self) -> bool {
        self.0 != UTF_8 && self.width() == 1
    }

    /// The unit at a position. Whatever is not ASCII is some value above 127.
    pub fn at(self, bytes: &[u8], at: usize) -> Option<u8> {
        if self.width() == 1 {
            return bytes.get(at).copied();
        }
        match *bytes.get(at..at + 2)? {
            [low, 0] if self.0 == UTF_16LE => Some(low),
            [0, low] if self.0 == UTF_16BE => Some(low),
            _ => Some(u8::MAX),
        }
    }

    /// The first of these two marks. No encoding has a control character or a comma inside another character.
    pub fn find(self, bytes: &[u8], marks: [u8; 2]) -> Option<usize> {
        if self.width() == 1 {
            return memchr::memchr2(marks[0], marks[1], bytes);
        }
        (0..bytes.len()).step_by(2).find(|at| self.at(bytes, *at).is_some_and(|unit| marks.contains(&unit)))
    }

    /// Without the one mark that they may end in.
    pub fn strip_end(self, bytes: &[u8], mark: u8) -> &[u8] {
        match bytes.len().checked_sub(self.width()) {
            Some(last) if self.at(bytes, last) == Some(mark) => &bytes[..last],
            _ => bytes,
        }
    }

    /// Without any of these marks at their end.
    pub fn trim_end<'a>(self, mut bytes: &'a [u8], marks: &[u8]) -> &'a [u8] {
        while let Some(last) = bytes.len().checked_sub(self.width())
            && self.at(bytes, last).is_some_and(|unit| marks.contains(&unit))
        {
            bytes = &bytes[..last];
        }
        bytes
    }

    /// The text with its control characters as they are, and whether some bytes were not valid.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        self.0.decode_without_bom_handling(bytes)
    }

    /// In a legacy encoding, the text must be ASCII.
    pub fn append(self, bytes: &mut Vec<u8>, text: &str) {
        if self.0 == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.0 == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend(text.as_bytes());
        }
    }
}
