//! A row and its cells, as places in the text that they were read from.

use std::borrow::Cow;
use std::ops::Range;

/// Whether more text may follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    Open,
    /// More may follow, but none has for a while.
    Quiet,
    Ended,
}

/// How a cell keeps separators and quotes in its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quoting {
    /// A quote is a character like any other.
    None,
    /// `"a 27"" screen"`, as spreadsheets write it.
    Doubled,
    /// `"a 27\" screen"` and `a\,b`, as MySQL and Spark write it.
    Backslash,
    /// `'it''s'`.
    Single,
    /// `"a 27" screen"`, from a program that escapes nothing.
    Loose,
}

impl Quoting {
    pub(super) fn mark(self) -> Option<u8> {
        match self {
            Self::None => None,
            Self::Single => Some(b'\''),
            Self::Doubled | Self::Backslash | Self::Loose => Some(b'"'),
        }
    }
}

/// One cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// With its quotes and the spaces around them.
    pub span: Range<usize>,
    pub is_quoted: bool,
    pub quoting: Quoting,
}

impl Cell {
    /// Where its text lies, still escaped.
    #[inline(always)]
    pub fn inner(&self, text: &str) -> Range<usize> {
        let bytes = text.as_bytes();
        let Range { mut start, mut end } = self.span;
        while start < end && bytes[start] == b' ' {
            start += 1;
        }
        while start < end && bytes[end - 1] == b' ' {
            end -= 1;
        }
        if self.is_quoted { start + 1..end - 1 } else { start..end }
    }

    /// What it says. A CRLF inside it becomes LF.
    #[inline(always)]
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.read(&text[self.inner(text)])
    }

    /// What it would say if this stood between its quotes.
    #[inline(always)]
    pub fn read<'a>(&self, inner: &'a str) -> Cow<'a, str> {
        if self.is_quoted || self.quoting == Quoting::Backslash { self.unescaped(inner) } else { inner.into() }
    }

    fn unescaped<'a>(&self, inner: &'a str) -> Cow<'a, str> {
        let escape = if self.quoting == Quoting::Backslash { b'\\' } else { self.quoting.mark().unwrap_or(b'"') };
        if memchr::memchr2(escape, b'\r', inner.as_bytes()).is_none() {
            return inner.into();
        }
        let escape = char::from(escape);
        // `\n` and `C:\dir` stay as they are written, as nobody can tell which was meant.
        let is_escaped = |next: &char| *next == escape || (escape == '\\' && "\"',;|\t".contains(*next));
        let mut plain = String::with_capacity(inner.len());
        let mut characters = inner.chars().peekable();
        while let Some(character) = characters.next() {
            let replacement = match character {
                '\r' => characters.next_if_eq(&'\n'),
                _ if character == escape => characters.next_if(is_escaped),
                _ => None,
            };
            plain.push(replacement.unwrap_or(character));
        }
        plain.into()
    }
}

/// What a row turned out to be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RowKind {
    Cells,
    /// All its cells are empty.
    #[default]
    Blank,
    /// A rule, or a remark such as `(3 rows)`.
    Decoration,
    /// Its cells are only a guess, for this reason.
    Unreadable(&'static str),
}

pub(super) const UNCLOSED: RowKind = RowKind::Unreadable("it opens a quote that is never closed");

/// One row, with at least one cell. Reading into the same one again allocates nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub kind: RowKind,
    /// With its line end.
    pub span: Range<usize>,
    /// Where its line end starts. A last row may have none.
    pub line_end: usize,
    pub cells: Vec<Cell>,
    /// The further lines of cells that psql has drawn on several, each with its column.
    pub continued: Vec<(usize, Cell)>,
}

impl Row {
    /// What the cell in this column says. A short row's missing cells are empty.
    #[inline(always)]
    pub fn text<'a>(&self, text: &'a str, column: usize) -> Cow<'a, str> {
        if self.continued.is_empty() {
            return self.cells.get(column).map_or(Cow::Borrowed(""), |cell| cell.text(text));
        }
        self.text_by(column, |cell| cell.text(text))
    }

    /// The same, with another way to read one cell.
    pub fn text_by<'a>(&self, column: usize, read: impl Fn(&Cell) -> Cow<'a, str>) -> Cow<'a, str> {
        let mut said = self.cells.get(column).map_or(Cow::Borrowed(""), &read);
        let first = self.continued.partition_point(|(of, _)| *of < column);
        for (_, line) in self.continued[first..].iter().take_while(|(of, _)| *of == column) {
            said.to_mut().extend(["\n", &read(line)]);
        }
        said
    }

    /// Whether its last cell has a double quote that is never closed.
    pub fn opens_quote(&self, text: &str) -> bool {
        self.kind == UNCLOSED && self.cells.last().is_some_and(|last| text[last.inner(text)].starts_with('"'))
    }

    pub(super) fn restart(&mut self, start: usize) {
        self.span.start = start;
        self.cells.clear();
        self.continued.clear();
    }

    /// Ends the row with the line end at `at`, unless more of that may still come.
    pub(super) fn end(&mut self, bytes: &[u8], at: usize, flow: Flow) -> Option<()> {
        let length = match bytes[at..] {
            [] if flow != Flow::Ended => return None,
            [b'\r'] | [b'\r', b'\r'] if flow == Flow::Open => return None,
            [] => 0,
            // What a program on Windows writes when it translates CRLF once more.
            [b'\r', b'\r', b'\n', ..] => 3,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        self.line_end = at;
        self.span.end = at + length;
        Some(())
    }
}
