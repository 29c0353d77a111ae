//! The two formats that need no more than lines: text and paths.

use super::layout::{Format, Layout};
use super::record::{Record, Subject};
use super::units::Units;
use super::unread::{Cutter, Unread, View};
use crate::error::Result;
use crate::table::Flow;
use crate::text::{self, Reading};
use encoding_rs::UTF_8;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

/// Reads `Format::Lines` and `Format::Files`.
pub struct Lines(pub Layout);

impl Cutter for Lines {
    fn next(&mut self, input: &mut Unread, _: Flow) -> Result<Option<Record>> {
        let Some(line) = input.line(0) else { return Ok(None) };
        Ok(Some(input.take(line.len(), |view| match self.0.format {
            Format::Files { nul } if !view.is_overlong => path_subject(listed_name(view.bytes, view.units, nul), nul),
            _ => text_subject(view, &self.0),
        })))
    }
}

/// The subject of one or more lines.
pub fn text_subject(view: &View, layout: &Layout) -> Subject {
    if view.is_overlong {
        return Subject::too_large(layout);
    }
    let written = view.text();
    let is_trimmed = layout.reading == Reading::Tidy && !layout.format.ends_in_nul();
    let length = if is_trimmed { written.trim_end_matches('\n').len() } else { written.len() - "\n".len() };
    let body = view.units.strip_end(view.bytes, layout.format.terminator());
    if written.trim().is_empty() || view.units.trim_end(body, b" \t\r\n\0").is_empty() {
        return Subject::Blank;
    }
    let mut text = view.part(0..length).into_owned();
    if layout.reading == Reading::Complete && view.units.width() > 1 {
        // A filter also shows what a program that ignores the byte-order mark would read.
        let readings = text::decode(body, view.units.0, layout.reading).text;
        text += &view.derived(readings.strip_prefix(&written[..length]).unwrap_or_default());
    }
    Subject::Text(text).if_fit(view.had_bad_bytes, layout)
}

/// A path as its line spells it. A file's name need not be valid UTF-8.
pub fn listed_name(line: &[u8], units: Units, nul: bool) -> Vec<u8> {
    let name = if nul { units.strip_end(line, 0) } else { units.trim_end(line, b"\r\n") };
    if units.0 == UTF_8 { name.to_vec() } else { units.decode(name).0.into_owned().into_bytes() }
}

fn path_subject(mut name: Vec<u8>, nul: bool) -> Subject {
    if !nul && let Some(unquoted) = unquote_as_git_does(&name) {
        name = unquoted;
    }
    if name.trim_ascii().is_empty() {
        Subject::Blank
    } else if name.contains(&0) {
        Subject::Unreadable("it holds a NUL byte".into())
    } else {
        Subject::Path(OsString::from_vec(name).into())
    }
}

/// Without `-z`, git lists `café` as `"caf\303\251"`.
fn unquote_as_git_does(name: &[u8]) -> Option<Vec<u8>> {
    let mut rest = name.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    if !rest.contains(&b'\\') {
        return None;
    }
    let mut unquoted = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] => return Some(unquoted),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), 4)
            }
            [b'\\', letter, ..] => (b"\x07\x08\t\n\x0b\x0c\r\"\\"[memchr::memchr(letter, b"abtnvfr\"\\")?], 2),
            [byte, ..] => (byte, 1),
        };
        unquoted.push(byte);
        rest = &rest[length..];
    }
}
