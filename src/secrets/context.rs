//! Reading around a place in a text that may be JSON-encoded or behind a line's prefix.

/// A rule looks no further than this before it decides, which keeps a scan linear on any input.
pub const WINDOW: usize = 128;

pub fn ahead(text: &str, at: usize) -> &str {
    &text[at..text.floor_char_boundary(at + WINDOW)]
}

pub fn behind(text: &str, at: usize, length: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(length))..at]
}

/// What stands before this byte on its line, as far as the window reaches.
pub fn lead(text: &str, at: usize) -> &str {
    let window = behind(text, at, WINDOW);
    let bytes = window.as_bytes();
    let is_line_end = |at: &usize| bytes[*at] == b'\n' || bytes[..=*at].ends_with(b"\\n");
    match memchr::memrchr2_iter(b'\n', b'n', bytes).find(is_line_end) {
        Some(end) => &window[end + 1..],
        None => window,
    }
}

/// Where `rest`, which must be a tail of `text`, starts.
pub fn offset(text: &str, rest: &str) -> usize {
    text.len() - rest.len()
}

/// The length of the run of such bytes that `text` starts with.
pub fn run(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !belongs(byte)).unwrap_or(text.len())
}

pub fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', b'2' | b'3', digit] if digit.is_ascii_hexdigit() => true,
        [.., b'\\', b'u', b'0', b'0', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

pub fn starts_with_quote(text: &str) -> bool {
    text.strip_prefix('\\').unwrap_or(text).starts_with(['"', '\''])
}

pub fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}'])
}

/// The text after the line end that it starts with, which may be JSON-encoded.
pub fn after_line_end(text: &str) -> Option<&str> {
    ["\n", "\r\n", "␍\n", "\\n", "\\r\\n", "␍\\n"].iter().find_map(|end| text.strip_prefix(end))
}

/// The text up to its first line end or other control character. In a JSON string, also up to the closing quote.
pub fn rest_of_line(text: &str, is_in_string: bool) -> &str {
    let ends = |next: char| is_in_string && matches!(next, '"' | '\\') || next != ' ' && is_space_or_control(next);
    &text[..text.find(ends).unwrap_or(text.len())]
}

pub fn is_at_line_end(text: &str) -> bool {
    let rest = skip_blanks(text);
    matches!(rest, "" | "\r" | "␍") || after_line_end(rest).is_some()
}

/// No shell gives it a meaning inside a word.
pub fn is_inert(character: char) -> bool {
    character.is_alphanumeric() || "_-./+=:@%,".contains(character)
}

/// Also true of the symbols that stand for control characters.
pub fn is_space_or_control(character: char) -> bool {
    character.is_whitespace() || character.is_control() || ('␀'..='␡').contains(&character)
}

#[inline]
pub fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let mut pairs = text.as_bytes().get(..prefix.len())?.iter().zip(prefix.as_bytes());
    if pairs.all(|(own, other)| own.eq_ignore_ascii_case(other)) { text.get(prefix.len()..) } else { None }
}

/// Tells whether places are inside double quotes on their line. Asked in rising order, it reads each byte once.
#[derive(Clone, Default)]
pub struct Quotes {
    read: usize,
    is_open: bool,
}

impl Quotes {
    /// The text loses this many bytes at its start.
    pub fn forget(&mut self, text: &str, length: usize) {
        self.is_open_at(text, length);
        self.read -= length;
    }

    pub fn is_open_at(&mut self, text: &str, at: usize) -> bool {
        let bytes = text.as_bytes();
        if let Some(line_end) = bytes.get(self.read..at).and_then(|unread| memchr::memrchr(b'\n', unread)) {
            self.read += line_end + 1;
            self.is_open = false;
        }
        while self.read < at {
            match bytes[self.read] {
                b'"' => self.is_open = !self.is_open,
                b'\\' => self.read += 1,
                _ => {}
            }
            self.read += 1;
        }
        self.is_open
    }
}
