//! Going from line to line of a text that may be in a diff, behind a log's prefix, or inside a JSON string.

use crate::secrets::context::{WINDOW, after_line_end, ahead, run};

/// A table's own edge and padding may be taken for the end of a margin, but no more than that.
const MAX_GUESSES: usize = 4;
/// `cat -n` pads its numbers to this width.
const MAX_PADDING: usize = 6;

pub fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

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

/// What a log or a program puts before each line, such as a time or a line's number.
#[derive(Clone, Default)]
pub struct Margin(String);

/// Whether this reads as a margin rather than as indentation or a first cell: `12:`, `a.csv:`, `db | `, a time.
pub fn is_margin(lead: &str) -> bool {
    let words = lead.trim_end_matches([' ', '\t']);
    let ends_word = words.len() < lead.len() || lead.ends_with([':', '-']);
    let is_service = words.strip_suffix(" |").is_some_and(|name| name.starts_with(char::is_alphanumeric));
    let is_file = lead.ends_with([':', '-']) && lead.contains(['.', '/']);
    ends_word && (is_service || is_file || words.contains(|next: char| next.is_ascii_digit()))
}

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
        let mut prefix = lead.trim_end_matches([' ', '\t', '+', '-']);
        // grep's mark for a line of context.
        if prefix.ends_with(char::is_alphanumeric) && lead[prefix.len()..].starts_with('-') {
            prefix = &lead[..=prefix.len()];
        }
        // A string may start in the middle of a line, and its own lines have no prefix.
        (Self(if prefix.ends_with('"') { "" } else { prefix }.into()), lead.len() - prefix.len())
    }

    /// All of `lead`, with the blanks at its end.
    pub fn exactly(lead: &str) -> Self {
        Self(lead.into())
    }

    /// The margins that a line and the one below it may share, longest first, and at last none.
    pub fn shared_by(line: &str, below: &str) -> impl Iterator<Item = Self> {
        let (shared, _) = alike(ahead(line, 0), below);
        let leads = (1..=shared).rev().filter_map(|end| line.get(..end)).filter(|lead| is_margin(lead));
        leads.take(MAX_GUESSES).map(Self::exactly).chain([Self::default()])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The line behind the margin. `None` if it has another.
    pub fn strip<'a>(&self, line: &'a str) -> Option<&'a str> {
        let (own, length) = alike(&self.0, line);
        line.get(length..).filter(|_| own == self.0.len())
    }

    /// The line behind as many of the margin's words as it has too. The others may be a sentence's.
    pub fn strip_shared<'a>(&self, line: &'a str) -> &'a str {
        let shared = &line[..line.floor_char_boundary(alike(&self.0, line).1)];
        self.strip(line).unwrap_or(&line[shared.rfind(' ').unwrap_or(0)..])
    }
}

/// How far two lines start alike, in each. Any number is like any other, however it is padded, and grep's `:` for a
/// match is like its `-` for context.
fn alike(one: &str, other: &str) -> (usize, usize) {
    let number = |bytes: &[u8]| {
        let padding = bytes.iter().take(MAX_PADDING).take_while(|byte| **byte == b' ').count();
        let digits = bytes[padding..].iter().take(WINDOW).take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then_some(padding + digits)
    };
    let (mut left, mut right) = (0, 0);
    loop {
        let rests = (&one.as_bytes()[left..], &other.as_bytes()[right..]);
        let (own, others) = match rests {
            ([b' ' | b'0'..=b'9', ..], _)
                if let Some(own) = number(rests.0)
                    && let Some(others) = number(rests.1) =>
            {
                (own, others)
            }
            ([b':' | b'-', ..], [b':' | b'-', ..]) => (1, 1),
            ([own, ..], [other, ..]) if own == other => (1, 1),
            _ => return (left, right),
        };
        (left, right) = (left + own, right + others);
    }
}
