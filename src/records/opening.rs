//! The first bytes of an input: its byte-order mark, and whether it is text at all.

use super::layout::{Format, Layout};
use super::units::Units;
use crate::error::{Error, Result};
use crate::input::binary::{self, Binary};
use crate::table::{self, Flow};
use encoding_rs::{Encoding, UTF_8};

/// `copytruncate` leaves as many NULs as the old log had bytes. Past this, they may never end.
const MAX_LEADING_NULS: u64 = 4 << 30;
/// So far a table is searched for its first line end.
const MAX_FIRST_LINE: usize = 1 << 20;

/// How an input is saved.
pub struct Saved {
    pub units: Units,
    pub bom: Vec<u8>,
    pub cr_ends_rows: bool,
}

/// Judges the bytes that have come so far.
#[derive(Default)]
pub struct Opening {
    leading_nuls: u64,
}

impl Opening {
    /// Takes the mark, and leading NULs, out of `bytes`. `None` while it takes more of them to tell.
    pub fn judge(&mut self, bytes: &mut Vec<u8>, layout: &Layout, flow: Flow, is_live: bool) -> Result<Option<Saved>> {
        let has_ended = flow == Flow::Ended;
        if layout.encoding.is_none()
            && !layout.format.ends_in_nul()
            && (self.leading_nuls > 0 || bytes.starts_with(b"\0\0"))
        {
            let count = bytes.iter().take_while(|byte| **byte == 0).count();
            bytes.drain(..count);
            self.leading_nuls += count as u64;
            if self.leading_nuls > MAX_LEADING_NULS || (has_ended && bytes.is_empty()) {
                return Err(refusal(Binary::Unknown));
            }
        }
        let is_whole = has_ended || bytes.len() >= binary::OPENING;
        let may_be_mark = matches!(bytes[..], [] | [0 | 0xef | 0xfe | 0xff] | [0xef, 0xbb]);
        if !is_whole && (may_be_mark || !is_live) {
            return Ok(None);
        }
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((layout.encoding.unwrap_or(UTF_8), 0));
        let units = Units(encoding);
        let may_wait = !is_whole && flow == Flow::Open;
        let judged = &bytes[..bytes.len().min(binary::OPENING)];
        let text = units.decode(&judged[mark..]).0;
        match binary::check(if mark == 0 && encoding != UTF_8 { text.as_bytes() } else { judged }) {
            _ if layout.format.ends_in_nul() => {}
            Err(_) if may_wait => return Ok(None),
            Err(why) => return Err(refusal(why)),
            Ok(()) => {}
        }
        let is_table = matches!(layout.format, Format::Csv);
        // A header may be longer than the opening, and a CR may be the start of a CRLF.
        let text = if is_table { units.decode(&bytes[mark..]).0 } else { text };
        let shows_line_end = text.contains('\n')
            || text.trim_end_matches('\r').contains('\r')
            || (flow == Flow::Quiet && text.contains('\r'));
        if is_table && !shows_line_end && !has_ended && bytes.len() < MAX_FIRST_LINE {
            return Ok(None);
        }
        let cr_ends_rows = is_table && table::ends_rows_in_cr(&text);
        Ok(Some(Saved { units, cr_ends_rows, bom: bytes.drain(..mark).collect() }))
    }
}

fn refusal(why: Binary) -> Error {
    let error = Error::usage(format!("cannot read records: {why}"));
    match why {
        Binary::NulSeparated => error.hint("-0 reads records that end in NUL"),
        Binary::Utf16WithoutMark => error.hint("give --encoding utf-16le or utf-16be"),
        Binary::Known(kind) if kind.extension() == "xls" => error.hint("save the sheet as xlsx or CSV"),
        Binary::Known(kind) if ["xlsx", "ods"].contains(&kind.extension()) => error.hint("--csv reads a workbook"),
        Binary::Known(_) | Binary::Unknown => error,
    }
}
