//! Files that are not plain text, but hold some: packed files, workbooks, documents and long PDFs.

mod pandoc;
pub mod pdf;
mod program;

pub use program::{Program, Programs};

use super::Stream;
use super::store::keep;
use super::workbook::{self, MAX_IN_ZIP, Workbook};
use crate::descriptor::nameless_file;
use crate::error::{Context, Error, Kind, Result};
use pandoc::PANDOC;
use program::{MAX_UNPACKED, too_large};
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use zip::ZipArchive;
use zip::result::ZipResult;

const ZIP: &[u8] = b"PK\x03\x04";

const fn unpacker(name: &'static str, reads: &'static str, package: &'static str) -> Program {
    Program { name, arguments: &["-d", "-c"], reads, package }
}

const GZIP: Program = unpacker("gzip", "a .gz file", "gzip");
const ZSTD: Program = unpacker("zstd", "a .zst file", "zstd");
const XZ: Program = unpacker("xz", "an .xz file", "xz-utils");
const BZIP2: Program = unpacker("bzip2", "a .bz2 file", "bzip2");

/// Every program that qq can use.
pub const PROGRAMS: [&Program; 6] = [&GZIP, &ZSTD, &XZ, &BZIP2, &PANDOC, &pdf::PDFTOTEXT];

/// What a file turned out to hold.
pub enum Unpacked {
    /// What was packed, which may be of any kind.
    Bytes(File),
    Markdown(File),
    Sheets(Workbook),
}

/// Whether a file that starts like this is for `unpack`.
pub fn is_packed(opening: &[u8]) -> bool {
    unpacker_of(opening).is_some() || opening.starts_with(ZIP)
}

fn unpacker_of(opening: &[u8]) -> Option<&'static Program> {
    match opening {
        [0x1f, 0x8b, 8, ..] => Some(&GZIP),
        // pzstd starts with a frame to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Some(&ZSTD),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(&XZ),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] | [b'B', b'Z', b'h', _, 0x17, ..] => Some(&BZIP2),
        _ => None,
    }
}

/// `packed` gives all of the file, `opening` included. No more than `most` bytes are unpacked.
pub fn unpack(opening: &[u8], mut packed: impl Read, what: &str, most: u64, programs: &Programs) -> Result<Unpacked> {
    let most = most.min(MAX_UNPACKED);
    let run = |program, more: &[&str], input| programs.run(program, more, input, what, most);
    let mut limited = packed.by_ref().take(MAX_UNPACKED + 1);
    let check_size = |size: u64| if size > MAX_UNPACKED { Err(too_large(what, MAX_UNPACKED)) } else { Ok(()) };
    if let Some(program) = unpacker_of(opening) {
        let mut input = keep(tempfile::tempfile())?;
        check_size(keep(std::io::copy(&mut limited, &mut input))?)?;
        input.rewind()?;
        return Ok(Unpacked::Bytes(run(program, &[], input)?));
    }
    let mut zip = Vec::new();
    check_size(limited.read_to_end(&mut zip)? as u64)?;
    let cannot_read = format!("cannot read {what}");
    if size_of_members(&zip).context(Kind::Usage, &cannot_read)? > MAX_IN_ZIP {
        return Err(too_large(what, MAX_IN_ZIP));
    }
    if workbook::is_workbook(&zip) {
        let named = |error: Error| Error { message: error.message.replace("the workbook", what), ..error };
        return workbook::read(&zip, &programs.stop).map(Unpacked::Sheets).map_err(named);
    }
    let notice = if pandoc::has_comments(&zip) { pandoc::WITHOUT_COMMENTS } else { "" };
    let document = pandoc::prepare(zip).context(Kind::Usage, cannot_read)?;
    let (format, zip) = document.ok_or_else(|| is_an_archive(what, "zip"))?;
    let markdown = std::io::read_to_string(run(&PANDOC, &[format], nameless_file(&[&zip])?)?)?;
    Ok(Unpacked::Markdown(nameless_file(&[
        notice.as_bytes(),
        pandoc::with_first_rows_as_headers(&markdown).as_bytes(),
    ])?))
}

/// The `zip` crate fails on a member that is larger than it says, so the stated sizes are enough.
fn size_of_members(zip: &[u8]) -> ZipResult<u64> {
    let mut archive = ZipArchive::new(Cursor::new(zip))?;
    (0..archive.len()).try_fold(0, |size: u64, index| Ok(size.saturating_add(archive.by_index_raw(index)?.size())))
}

/// The stream of records that a packed file holds, or a workbook's first sheet as CSV. Any other stays as it is.
/// With it come the names of all sheets, if it is a workbook.
pub fn records(stream: Stream, programs: &Programs) -> Result<(Stream, Vec<String>)> {
    let opening = stream.peek()?;
    if !is_packed(&opening) {
        return Ok((stream, Vec::new()));
    }
    let (file, sheets) = match unpack(&opening, &stream, &stream.what, MAX_UNPACKED, programs)? {
        Unpacked::Bytes(file) | Unpacked::Markdown(file) => (file, Vec::new()),
        Unpacked::Sheets(Workbook { sheets, .. }) => {
            let first = nameless_file(&[sheets.first().map_or("", |sheet| &sheet.csv).as_bytes()])?;
            (first, sheets.into_iter().map(|sheet| sheet.name).collect())
        }
    };
    Ok((Stream::new(file, stream.what), sheets))
}

pub fn is_an_archive(what: &str, kind: &str) -> Error {
    Error::usage(format!("cannot send {what}: it is binary data ({kind}), an archive of several files"))
        .hint("unpack it, and ask about the folder")
}
