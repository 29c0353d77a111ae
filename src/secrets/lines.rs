//! Going from line to line of a text that may be in a diff, behind a log's prefix, or inside a JSON string.

use super::context::{after_line_end, run};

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

    /// The line behind the margin. `None` if it has another, other digits aside.
    pub fn strip<'a>(&self, line: &'a str) -> Option<&'a str> {
        let (start, rest) = line.split_at_checked(self.0.len())?;
        let is_alike = |(own, other): (u8, u8)| own == other || own.is_ascii_digit() && other.is_ascii_digit();
        self.0.bytes().zip(start.bytes()).all(is_alike).then_some(rest)
    }
}
