//! From bytes to the text that a person would have seen, a piece at a time.

use crate::table::{self, Flow};
use crate::text::{self, Decoded, Reading};
use encoding_rs::{Encoding, UTF_8};

/// No colour or cursor code is longer, so one that starts further from a piece's end is whole.
const LONGEST_CODE: usize = 64;

/// Decodes and tidies one input.
pub struct Decoder {
    decoder: encoding_rs::Decoder,
    /// Decoded, but not yet tidied, since what follows may change how it reads.
    pending: String,
    /// Known after the first piece.
    lines_end_in_cr: Option<bool>,
    line_ends: usize,
    pub had_bad_bytes: bool,
    pub red_lines: Vec<u32>,
}

impl Decoder {
    /// A byte-order mark overrules `encoding`.
    pub fn new(encoding: Option<&'static Encoding>) -> Self {
        Self {
            decoder: encoding.unwrap_or(UTF_8).new_decoder(),
            pending: String::new(),
            lines_end_in_cr: None,
            line_ends: 0,
            had_bad_bytes: false,
            red_lines: Vec::new(),
        }
    }

    pub fn push(&mut self, bytes: &[u8], is_last: bool) -> String {
        self.pending.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).expect("a piece is small"));
        let (_, _, had_bad_bytes) = self.decoder.decode_to_string(bytes, &mut self.pending, is_last);
        self.had_bad_bytes |= had_bad_bytes;

        let settled = if is_last { self.pending.len() } else { settled_length(&self.pending) };
        let mut piece = &self.pending[..settled];
        let with_lfs;
        if *self.lines_end_in_cr.get_or_insert_with(|| lines_end_in_cr(piece)) {
            with_lfs = with_lf_line_ends(piece);
            piece = &with_lfs;
        }
        note_red_lines(piece, &mut self.line_ends, &mut self.red_lines);
        let tidy = text::show_controls(piece, Reading::Tidy);
        self.pending.drain(..settled);
        // A run of NULs shows as one symbol, however long it is.
        if self.pending.starts_with("\0\0") {
            self.pending.truncate(1);
        }
        tidy
    }
}

/// All but what could be the start of a CRLF, a colour code or a run of NULs.
fn settled_length(text: &str) -> usize {
    let tail = text.floor_char_boundary(text.len().saturating_sub(LONGEST_CODE));
    match text[tail..].rfind('\x1b') {
        _ if text.ends_with('\0') => text.trim_end_matches('\0').len(),
        Some(code) => tail + code,
        None => text.strip_suffix('\r').unwrap_or(text).len(),
    }
}

/// As old Mac programs write, and Excel still does. Elsewhere a lone CR redraws a progress bar.
fn lines_end_in_cr(opening: &str) -> bool {
    let count = |byte: u8| memchr::memchr_iter(byte, opening.as_bytes()).count();
    let (crs, lfs) = (count(b'\r'), count(b'\n'));
    crs > 0 && !opening.contains("\r\n") && (lfs == 0 || table::is_table(&with_lf_line_ends(opening), Flow::Open))
}

fn with_lf_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn note_red_lines(piece: &str, line_ends: &mut usize, red_lines: &mut Vec<u32>) {
    let bytes = piece.as_bytes();
    let mut counted = 0;
    for code in memchr::memchr_iter(0x1b, bytes).filter(|at| text::starts_red(&bytes[at + 1..])) {
        *line_ends += memchr::memchr_iter(b'\n', &bytes[counted..code]).count();
        counted = code;
        let number = *line_ends as u32 + 1;
        if red_lines.last() != Some(&number) {
            red_lines.push(number);
        }
    }
    *line_ends += memchr::memchr_iter(b'\n', &bytes[counted..]).count();
}

/// All of an input as a gate must see it: with its byte-order mark, its CRs and its colour codes.
pub fn completely(bytes: &[u8], named: Option<&'static Encoding>) -> Decoded {
    let (marked, unmarked) = text::split_bom(bytes);
    let has_mark = unmarked.len() < bytes.len();
    let mut decoded = text::decode(unmarked, named.filter(|_| !has_mark).unwrap_or(marked), Reading::Complete);
    if has_mark && !decoded.text.trim().is_empty() {
        decoded.text.insert_str(0, text::SHOWN_BOM);
    }
    decoded
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn where_the_pieces_end_makes_no_difference(
            text in "(a|語|\r\n|\n|\r|\0\0|\x1b\\[1;31m|\x1b\\[0m){0,60}",
            step in 1..40usize,
        ) {
            let mut whole = Decoder::new(None);
            let mut in_pieces = Decoder::new(None);
            let wanted = whole.push(b"x\r\n", false) + &whole.push(text.as_bytes(), true);
            let mut found = in_pieces.push(b"x\r\n", false);
            for piece in text.as_bytes().chunks(step) {
                found += &in_pieces.push(piece, false);
            }
            prop_assert_eq!(found + &in_pieces.push(b"", true), wanted);
            prop_assert_eq!(in_pieces.red_lines, whole.red_lines);
        }
    }
}
