//! Cutting a stream of bytes into lines, and reading each as the model would get it.

use super::layout::{Format, Layout};
use super::units::Units;
use crate::error::{Error, Result};
use crate::table::Flow;
use crate::text::{self, Reading};
use bytesize::ByteSize;

/// A line that is too long to keep is skipped, but one that runs on for so long may never end.
const MAX_SKIPPED: usize = 256 << 20;
/// A longer line of JSON is passed on in parts, as it may be an array of any size.
const JSON_PART: usize = 1 << 20;

/// One line of the input, or a part of a long line of JSON.
#[derive(Default)]
pub struct Line {
    /// With the terminator. Empty for an overlong line.
    pub bytes: Vec<u8>,
    /// Whatever the terminator was, it is LF here.
    pub text: String,
    pub had_bad_bytes: bool,
    pub is_overlong: bool,
}

/// Holds no more than one line.
pub struct Splitter {
    layout: Layout,
    pub units: Units,
    terminators: [u8; 2],
    partial: Vec<u8>,
    /// How much of an overlong line has been dropped.
    skipped: Option<usize>,
    /// The line end of the last whole line, which a line without one is given.
    line_end: &'static str,
    has_seen_terminator: bool,
}

impl Splitter {
    pub fn new(layout: Layout, units: Units, cr_ends_lines: bool) -> Self {
        let terminator = layout.format.terminator();
        let terminators = [terminator, if cr_ends_lines { b'\r' } else { terminator }];
        let line_end = if terminator == 0 { "\0" } else { "\n" };
        Self { layout, units, terminators, partial: Vec::new(), skipped: None, line_end, has_seen_terminator: false }
    }

    pub fn is_mid_line(&self) -> bool {
        self.skipped.is_some() || !self.partial.is_empty()
    }

    /// `bytes` are whole code units, except at the end of a damaged input.
    pub fn split(&mut self, mut bytes: &[u8], flow: Flow, give: &mut impl FnMut(Line)) -> Result<()> {
        while let Some(at) = self.units.find(bytes, self.terminators) {
            let (line, rest) = bytes.split_at(at + self.units.width());
            self.has_seen_terminator = true;
            self.grow(line, give)?;
            if self.skipped.take().is_none() {
                give(self.end_line(None));
            }
            bytes = rest;
        }
        self.grow(bytes, give)?;
        if flow == Flow::Ended && !self.partial.is_empty() {
            self.refuse_lone_crs()?;
            give(self.end_line(Some(self.line_end)));
        }
        Ok(())
    }

    /// Gives a line as soon as it is overlong, since its end may never come.
    fn grow(&mut self, bytes: &[u8], give: &mut impl FnMut(Line)) -> Result<()> {
        if let Some(skipped) = &mut self.skipped {
            *skipped += bytes.len();
            return if *skipped > MAX_SKIPPED { Err(too_long(MAX_SKIPPED)) } else { Ok(()) };
        }
        if matches!(self.layout.format, Format::Jsonl)
            && self.partial.len() > JSON_PART
            && let Some(comma) = self.units.find(bytes, [b','; 2])
        {
            let part = [&std::mem::replace(&mut self.partial, bytes[comma..].to_vec()), &bytes[..comma]].concat();
            let (text, had_bad_bytes) = self.units.decode(&part);
            give(Line { text: text.into_owned(), had_bad_bytes, bytes: part, is_overlong: false });
            return Ok(());
        }
        self.partial.extend(bytes);
        if self.partial.len() > self.layout.max_kept() {
            self.refuse_lone_crs()?;
            // A map of rows or objects would have to print it.
            if matches!(self.layout.format, Format::Csv | Format::Jsonl) {
                return Err(too_long(self.layout.max_kept()));
            }
            self.skipped = Some(std::mem::take(&mut self.partial).len());
            give(Line { text: "\n".into(), is_overlong: true, ..Line::default() });
        }
        Ok(())
    }

    /// `missing` is the line end to add.
    fn end_line(&mut self, missing: Option<&str>) -> Line {
        let mut bytes = std::mem::take(&mut self.partial);
        let body = if missing.is_some() { &bytes } else { &bytes[..bytes.len() - self.units.width()] };
        let (decoded, had_bad_bytes) = self.units.decode(body);
        let Layout { format, reading, .. } = &self.layout;
        let mut text = match format {
            // Valid JSON has its control characters escaped.
            Format::Jsonl => decoded.trim_end_matches('\r').into(),
            _ if format.ends_in_nul() => text::show_controls(&decoded, *reading),
            Format::Lines { .. } | Format::Start(_) if *reading == Reading::Complete => {
                text::show_controls(&decoded, *reading)
            }
            _ => text::show_controls(decoded.trim_end_matches('\r'), *reading),
        };
        text.push('\n');
        if matches!(format, Format::Csv) && missing.is_none() {
            let ends_in_cr = self.units.at(&bytes, body.len()) == Some(b'\r');
            self.line_end = if ends_in_cr {
                "\r"
            } else if decoded.ends_with('\r') {
                "\r\n"
            } else {
                "\n"
            };
        }
        self.units.append(&mut bytes, missing.unwrap_or_default());
        Line { bytes, text, had_bad_bytes, is_overlong: false }
    }

    /// A CR inside a line redraws a progress bar. Only where no LF comes at all is it a line end.
    fn refuse_lone_crs(&self) -> Result<()> {
        let has_cr = || self.units.find(self.units.trim_end(&self.partial, b"\r"), [b'\r'; 2]).is_some();
        if self.terminators[0] == b'\n' && !self.has_seen_terminator && has_cr() {
            let error = Error::usage("cannot tell the records apart: the lines end in CR alone");
            return Err(error.hint(r"convert them with tr '\r' '\n'"));
        }
        Ok(())
    }
}

fn too_long(most: usize) -> Error {
    Error::usage(format!("the input is too large: a line is longer than {}", ByteSize(most as u64)))
}
