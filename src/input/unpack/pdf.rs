//! A long PDF as text. A short or scanned one is worth its pictures, and goes to the model as it is.

use super::program::{MAX_UNPACKED, Program, Programs};
use crate::descriptor::nameless_file;
use crate::error::Result;
use memchr::memmem;
use std::fmt::Write;
use std::io::Read;

pub const PDFTOTEXT: Program = Program {
    name: "pdftotext",
    arguments: &["-layout", "-enc", "UTF-8", "-", "-"],
    reads: "the text of a long PDF",
    package: "poppler-utils",
};

/// At up to 3,000 tokens a page, more than this costs more than a question is worth.
const MAX_PAGES_AS_IT_IS: usize = 20;
/// A page of a scan has no text, or only its number and a stamp.
const FEWEST_LETTERS_A_PAGE: usize = 20;
/// All the packed objects of a PDF of thousands of pages are smaller.
const MAX_INFLATED: usize = 32 << 20;

/// What was found in a PDF.
pub enum Found {
    /// Each page is under a line such as `[page 12]`.
    Text {
        text: String,
        pages: usize,
    },
    ShortOrScanned,
    /// It may be long, and there is no `pdftotext` to read it.
    NoProgram,
}

pub fn text(pdf: &[u8], what: &str, programs: &Programs) -> Result<Found> {
    if count_pages(pdf).is_some_and(|pages| pages <= MAX_PAGES_AS_IT_IS) {
        return Ok(Found::ShortOrScanned);
    }
    if programs.find(&PDFTOTEXT).is_none() {
        return Ok(Found::NoProgram);
    }
    let mut output = Vec::new();
    programs.run(&PDFTOTEXT, &[], nameless_file(&[pdf])?, what, MAX_UNPACKED)?.read_to_end(&mut output)?;
    let output = String::from_utf8_lossy(&output);
    // A form feed ends each page.
    let pages: Vec<&str> = output.split_terminator('\x0c').collect();
    let has_text = |page: &&&str| page.matches(char::is_alphabetic).nth(FEWEST_LETTERS_A_PAGE).is_some();
    if pages.len() <= MAX_PAGES_AS_IT_IS || pages.iter().filter(has_text).count() * 2 < pages.len() {
        return Ok(Found::ShortOrScanned);
    }
    let mut text = format!("[The text of a PDF of {} pages, without its pictures]\n", pages.len());
    for (index, page) in pages.iter().enumerate() {
        let _ = writeln!(text, "[page {}]", index + 1);
        push_without_layout(page, &mut text);
    }
    Ok(Found::Text { text, pages: pages.len() })
}

/// `-layout` keeps a table's row on one line, and pads it to the page's width. Two spaces part its cells as well.
fn push_without_layout(page: &str, text: &mut String) {
    for line in page.lines().map(str::trim) {
        if line.is_empty() && text.ends_with("\n\n") {
            continue;
        }
        let cells: Vec<&str> = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
        text.push_str(&cells.join("  "));
        text.push('\n');
    }
}

/// `None` if not all of the pages' objects can be read, as when the file is encrypted. Most PDFs keep those in deflated streams,
/// each of which is marked `/ObjStm`.
pub fn count_pages(pdf: &[u8]) -> Option<usize> {
    let count_in = |objects: &[u8]| {
        let is_page = |at: &usize| !objects.get(at + "/Page".len()).is_some_and(u8::is_ascii_alphabetic);
        memmem::find_iter(objects, b"/Page").filter(is_page).count()
    };
    let (mut count, mut room) = (count_in(pdf), MAX_INFLATED);
    let starts: Vec<usize> = memmem::find_iter(pdf, b"/ObjStm").chain([pdf.len()]).collect();
    for part in starts.windows(2).map(|pair| &pdf[pair[0]..pair[1]]) {
        let packed = part[memmem::find(part, b"stream")? + "stream".len()..].trim_ascii_start();
        let objects = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, room).ok()?;
        room -= objects.len();
        count += count_in(&objects);
    }
    Some(count)
}

#[cfg(test)]
mod tests {
    #[test]
    fn pages_are_counted_in_the_open_and_in_packed_objects() {
        let objects = |count: usize| "<</Type/Page/Parent 1 0 R>>".repeat(count);
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(objects(120).as_bytes(), 6);
        let top = format!("%PDF-1.5\n<</Type/Pages>>{}<</Type/ObjStm>>stream\r\n", objects(2));
        assert_eq!(super::count_pages(&[top.as_bytes(), &packed, b"\nendstream"].concat()), Some(122));
        assert_eq!(super::count_pages(&[top.as_bytes(), b"encrypted"].concat()), None);
    }
}
