//! Going from line to line of a text that may be in a diff, behind a log's prefix, or inside a JSON string.

use crate::secrets::context::{after_line_end, run};

/// The line that `text` starts with, and the text from the next line on, if there is one.
pub fn split_line(text: &str, is_in_string: bool) -> (&str, Option<&str>) {
    let bytes = text.as_bytes();
    let mut end = if is_in_string { 0 } else { memchr::memchr(b'\n', bytes).unwrap_or(text.len()) };
    while let [next, rest @ ..] = &bytes[end..] {
        match (next, rest.first()) {
            (b'\n' | b'"', _) | (b'\\', Some(b'n' | b'r')) => break,
            (b'\\', Some(b'"' | b'\\')) => end += 2,
            _ => end += 1,
        }
    }
    (text[..end].trim_end_matches(['\r', '␍']), after_line_end(&text[end..]))
}

/// What a log puts before each line, such as a time.
#[derive(Clone)]
pub struct Margin(String);

/// Blanks, a diff's mark, and the dash of a list's item.
pub fn indentation(line: &str) -> &str {
    &line[..run(line, |byte| b"+- \t".contains(&byte))]
}

/// Whether indentation ends with the dash of a list's item.
pub fn opens_item(indentation: &str) -> bool {
    indentation.ends_with(' ') && indentation.trim_end().ends_with('-')
}

impl Margin {
    /// The margin before a name, and the name's column behind it. `lead` is its line up to the name or its quote.
    pub fn before(lead: &str) -> (Self, usize) {
        let prefix = lead.trim_end_matches([' ', '\t', '+', '-']);
        // A string may start in the middle of a line, and its own lines have no prefix.
        (Self(if prefix.ends_with('"') { "" } else { prefix }.into()), lead.len() - prefix.len())
    }

    /// The line behind the margin. `None` if it has another.
    pub fn strip<'a>(&self, line: &'a str) -> Option<&'a str> {
        line.get(self.shared_with(line)..).filter(|_| self.shared_with(line) == self.0.len())
    }

    /// The line behind as many of the margin's words as it has too. The others may be a sentence's.
    pub fn strip_shared<'a>(&self, line: &'a str) -> &'a str {
        let shared = &line[..line.floor_char_boundary(self.shared_with(line))];
        self.strip(line).unwrap_or(&line[shared.rfind(' ').unwrap_or(0)..])
    }

    /// Any digit is like any other.
    fn shared_with(&self, line: &str) -> usize {
        let is_alike = |(own, other): &(u8, u8)| own == other || own.is_ascii_digit() && other.is_ascii_digit();
        self.0.bytes().zip(line.bytes()).take_while(is_alike).count()
    }
}
