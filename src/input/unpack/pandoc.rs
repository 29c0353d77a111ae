//! docx, odt and epub, which are zip files that pandoc turns into Markdown.

use super::program::Program;
use std::io::{Cursor, Read, Write};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// Without ids, classes and HTML. GitHub's Markdown would lose a table whose cells hold paragraphs.
const MARKDOWN: &str = "--to=markdown-raw_html-raw_attribute-native_spans-native_divs-bracketed_spans-fenced_divs\
    -header_attributes-link_attributes-simple_tables-multiline_tables-smart-tex_math_dollars-citations";

/// The sandbox keeps it from reading files that a document names, and the heap's limit stops one that is a bomb.
pub const PANDOC: Program = Program {
    name: "pandoc",
    arguments: &["+RTS", "-M1024M", "-RTS", "--sandbox", MARKDOWN, "--wrap=none"],
    reads: "a docx, odt or epub file",
    package: "pandoc",
};

/// Like a hidden sheet, they may say what whoever asks does not know is there.
pub const WITHOUT_COMMENTS: &str = "[qq: this document's comments are left out]\n\n";

/// Many programs write the file for comments even when there are none.
pub fn has_comments(zip: &[u8]) -> bool {
    let holds = |member: &str, tag: &str| {
        let text = std::io::read_to_string(ZipArchive::new(Cursor::new(zip)).ok()?.by_name(member).ok()?).ok()?;
        Some(text.contains(tag))
    };
    holds("word/comments.xml", "<w:comment ").or_else(|| holds("content.xml", "<office:annotation")) == Some(true)
}

/// The option that names the format, and the file to give pandoc. `None` for any other zip file.
pub fn prepare(zip: Vec<u8>) -> ZipResult<Option<(&'static str, Vec<u8>)>> {
    let mut archive = ZipArchive::new(Cursor::new(&zip))?;
    let has = |member: &str| archive.index_for_name(member).is_some();
    let is_odt = memchr::memmem::find(&zip, b"mimetypeapplication/vnd.oasis.opendocument.text").is_some();
    let option = match () {
        _ if has("word/document.xml") || has("word/document2.xml") => "--from=docx",
        _ if has("META-INF/container.xml") => "--from=epub",
        _ if is_odt => "--from=odt",
        _ => return Ok(None),
    };
    let zip = if option == "--from=odt" { with_plain_header_rows(&mut archive)? } else { zip };
    Ok(Some((option, zip)))
}

/// pandoc 2 silently drops the rows that an odt marks as a table's header, so the marks are taken away.
fn with_plain_header_rows(odt: &mut ZipArchive<Cursor<&Vec<u8>>>) -> ZipResult<Vec<u8>> {
    const CONTENT: &str = "content.xml";
    let mut content = String::new();
    odt.by_name(CONTENT)?.read_to_string(&mut content)?;
    let content = content.replace("<table:table-header-rows>", "").replace("</table:table-header-rows>", "");

    let replaced = odt.index_for_name(CONTENT);
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for index in (0..odt.len()).filter(|index| Some(*index) != replaced) {
        copy.raw_copy_file(odt.by_index_raw(index)?)?;
    }
    copy.start_file(CONTENT, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
    copy.write_all(content.as_bytes())?;
    Ok(copy.finish()?.into_inner())
}

/// Most documents mark no row as a table's header, and pandoc then writes an empty one. The first row takes its
/// place, so that a column is known by its name, to the model and to the search for secrets.
pub fn with_first_rows_as_headers(markdown: &str) -> String {
    let is_made_of = |line: &str, marks: &str| line.starts_with('|') && line.chars().all(|next| marks.contains(next));
    let mut lines: Vec<&str> = markdown.split_inclusive('\n').collect();
    for at in 2..lines.len() {
        if is_made_of(lines[at - 2], "| \n") && is_made_of(lines[at - 1], "|-: \n") && lines[at - 1].contains('-') {
            lines[at - 2] = std::mem::take(&mut lines[at]);
        }
    }
    lines.concat()
}
