//! Cutting one row at its separators, under one way of quoting.

use super::row::{Cell, Flow, Quoting, Row};
use memchr::{memchr2, memchr3};

/// A quote that is still open after so many bytes never closes. This bounds what a reader holds.
const MAX_QUOTED: usize = 16 << 20;

/// What became of a row's quotes, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quotes {
    Absent,
    Closed,
    /// Text follows a closing quote, so that cell's quotes are part of its text.
    Stray,
    /// The row was ended at the cell's first line end, so that the rows below stay rows.
    Unclosed,
}

/// One way to cut a row.
#[derive(Clone, Copy)]
pub struct Splitter {
    pub separator: Option<u8>,
    pub quoting: Quoting,
    pub cr_ends_rows: bool,
}

impl Splitter {
    /// `None` if the row is not all there yet.
    pub fn split(self, bytes: &[u8], start: usize, flow: Flow, row: &mut Row) -> Option<Quotes> {
        row.restart(start);
        let mark = self.quoting.mark();
        let mut worst = Quotes::Absent;
        let mut cell_start = start;
        loop {
            let first = skip_spaces(bytes, cell_start);
            let (end, quotes) = if mark.is_some() && bytes.get(first).copied() == mark {
                self.quoted_end(bytes, first, flow)?
            } else {
                (self.bare_end(bytes, first), Quotes::Absent)
            };
            worst = worst.max(quotes);
            row.cells.push(Cell { span: cell_start..end, is_quoted: quotes == Quotes::Closed, quoting: self.quoting });
            if self.separator.is_none() || bytes.get(end).copied() != self.separator {
                return row.end(bytes, end, flow).map(|()| worst);
            }
            cell_start = end + 1;
        }
    }

    /// Where the line ends that holds the byte at `from`.
    pub fn line_end(self, bytes: &[u8], from: usize) -> usize {
        Self { separator: None, quoting: Quoting::None, ..self }.bare_end(bytes, from)
    }

    #[inline(always)]
    fn bare_end(self, bytes: &[u8], from: usize) -> usize {
        let mut at = from;
        while let Some(length) = next_boundary(self.separator.unwrap_or(b'\n'), &bytes[at..]) {
            at += length;
            let is_escaped = || bytes[from..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
            let is_text = match bytes[at] {
                b'\n' => false,
                b'\r' => {
                    !self.cr_ends_rows && !matches!(bytes[at + 1..], [] | [b'\r'] | [b'\n', ..] | [b'\r', b'\n', ..])
                }
                _ => self.quoting == Quoting::Backslash && is_escaped(),
            };
            if !is_text {
                return at;
            }
            at += 1;
        }
        bytes.len()
    }

    /// The end of the cell whose quote is at `open`.
    fn quoted_end(self, bytes: &[u8], open: usize, flow: Flow) -> Option<(usize, Quotes)> {
        let mark = bytes[open];
        let escape = if self.quoting == Quoting::Backslash { b'\\' } else { mark };
        let within = &bytes[..bytes.len().min(open + MAX_QUOTED)];
        let unclosed = || Some((self.line_end(bytes, open), Quotes::Unclosed));
        let mut at = open + 1;
        while let Some(length) = within.get(at..).and_then(|rest| memchr2(mark, escape, rest)) {
            let found = at + length;
            let is_doubled =
                bytes.get(found + 1) == Some(&mark) && matches!(self.quoting, Quoting::Doubled | Quoting::Single);
            if bytes[found] != mark || is_doubled {
                at = found + 2;
                continue;
            }
            at = found + 1;
            let end = if self.separator == Some(b' ') { at } else { skip_spaces(bytes, at) };
            if bytes.get(end).is_none_or(|next| self.is_boundary(*next)) {
                return Some((end, Quotes::Closed));
            }
            // Apostrophes are seldom escaped.
            if matches!(self.quoting, Quoting::Loose | Quoting::Single) {
                if self.is_boundary(bytes[found - 1]) {
                    return unclosed();
                }
            } else if self.line_end(&bytes[..at], open) < at {
                // After a line end, such a quote most likely opens a cell of a later row.
                return unclosed();
            } else {
                return Some((self.bare_end(bytes, at), Quotes::Stray));
            }
        }
        if flow == Flow::Ended || within.len() < bytes.len() { unclosed() } else { None }
    }

    fn is_boundary(self, byte: u8) -> bool {
        Some(byte) == self.separator || matches!(byte, b'\n' | b'\r')
    }
}

/// The first separator or line end. Most cells end within a few words, sooner than `memchr3` has started.
#[inline(always)]
fn next_boundary(separator: u8, bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    const MAX_WORDS: usize = 4;
    let words = bytes.as_chunks::<8>().0;
    let words = &words[..words.len().min(MAX_WORDS)];
    for (index, word) in words.iter().enumerate() {
        // The lowest byte that equals `byte` gets its top bit set.
        let equal = |byte: u8| {
            let difference = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference
        };
        let found = (equal(separator) | equal(b'\n') | equal(b'\r')) & (ONES << 7);
        if found != 0 {
            return Some(index * 8 + found.trailing_zeros() as usize / 8);
        }
    }
    memchr3(separator, b'\n', b'\r', &bytes[words.len() * 8..]).map(|at| at + words.len() * 8)
}

#[inline]
fn skip_spaces(bytes: &[u8], from: usize) -> usize {
    from + bytes[from..].iter().take_while(|byte| **byte == b' ').count()
}
