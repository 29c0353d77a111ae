//! From a document's line to what a terminal would have shown.

use super::shape;
use super::signs::{self, Sign};
use crate::text;
use std::borrow::Cow;

/// How `text::show_controls` spells a carriage return.
pub const RETURN: char = '␍';

/// The bytes of a line as text without control codes.
pub fn text(raw: &[u8]) -> Cow<'_, str> {
    let raw = trimmed(raw);
    if is_simple(raw) {
        return Cow::Borrowed(str::from_utf8(raw).expect("it is ASCII"));
    }
    let mut uncoloured = Vec::with_capacity(raw.len());
    drop_colours(raw, &mut uncoloured);
    let mut shown = String::from_utf8_lossy(&uncoloured).into_owned();
    // A document keeps links, titles and Buildkite's times, as symbols. Here they would crowd out the text.
    if shown.contains('␛') {
        let codes = shown.replace('␛', "\x1b").replace('␇', "\x07");
        shown = codes.split(RETURN).map(text::strip).collect::<Vec<_>>().join("␍");
    }
    shown.truncate(shown.trim_end_matches(RETURN).len());
    Cow::Owned(shown)
}

/// The shape of the line's settled text. Most lines need no decoding for that, and no memory but `scratch`.
pub fn shape_of(raw: &[u8], scratch: &mut Vec<u8>) -> u64 {
    let line = trimmed(raw);
    if is_simple(line) {
        return shape::of(line);
    }
    scratch.clear();
    drop_colours(line, scratch);
    if is_simple(scratch) { shape::of(scratch) } else { shape::of(settled(&text(raw)).as_bytes()) }
}

fn trimmed(raw: &[u8]) -> &[u8] {
    raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw)
}

/// Whether the bytes are ASCII, and so hold no symbol for a control character, and surely no code.
fn is_simple(bytes: &[u8]) -> bool {
    bytes.is_ascii() && memchr::memchr(b'^', bytes).is_none()
}

/// Copies the bytes without colour codes as `gh run view` spells them, with `^[` for ESC.
fn drop_colours(raw: &[u8], kept: &mut Vec<u8>) {
    let mut copied = 0;
    for at in memchr::memchr_iter(b'^', raw) {
        if let Some(after) = after_colour(&raw[at..]) {
            kept.extend_from_slice(&raw[copied..at]);
            copied = raw.len() - after.len();
        }
    }
    kept.extend_from_slice(&raw[copied..]);
}

fn after_colour(bytes: &[u8]) -> Option<&[u8]> {
    let code = bytes.strip_prefix(b"^[[")?;
    let length = code.iter().position(|byte| !byte.is_ascii_digit() && *byte != b';')?;
    if matches!(code[length], b'm' | b'K') { Some(&code[length + 1..]) } else { None }
}

/// Whether such a code turns some of the line red.
pub fn is_red(raw: &[u8]) -> bool {
    memchr::memchr_iter(b'^', raw).filter_map(|at| raw[at..].strip_prefix(b"^[")).any(text::starts_red)
}

/// The line without what a carriage return wrote over, unless that tells of a failure.
pub fn settled(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    settled_but_for(text, &|part| signs::of(part) >= Sign::Trouble)
}

/// The last thing written on the line, after those earlier ones that `matters` accepts.
pub fn settled_but_for<'a>(text: &'a str, matters: &dyn Fn(&str) -> bool) -> Cow<'a, str> {
    let visible = text.trim_end_matches([RETURN, ' ']);
    let Some((earlier, last)) = visible.rsplit_once(RETURN) else {
        return Cow::Borrowed(if text[visible.len()..].contains(RETURN) { visible } else { text });
    };
    let mut kept: Vec<&str> = earlier.split(RETURN).filter(|part| matters(part)).collect();
    kept.push(last);
    kept.dedup();
    Cow::Owned(kept.join("␍"))
}
