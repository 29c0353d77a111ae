//! The words of a web page, or of a notebook or a mail that is mostly base64.

use crate::error::Result;
use crate::input::{Document, Kind, Store, Text, is_base64, is_encoded};
use std::fmt::Write;

/// The document as a person would read it. `None` if that is how it is already.
pub fn of(document: &Document) -> Result<Option<Document>> {
    let text = match document.kind {
        Kind::Encoded => Some(without_base64(&document.text)?),
        _ => document.visible_text.clone(),
    };
    Ok(text.map(|text| Document::new(Some(format!("{}, as text", document.title())), Kind::Prose, text)))
}

fn without_base64(text: &Text) -> Result<Text> {
    let is_json = text.string(0..64)?.trim_start().starts_with(['{', '[']);
    let mut store = Store::default();
    let mut marker = Marker::default();
    text.for_each_piece(|piece| {
        for line in piece.split_inclusive('\n') {
            marker.push(if is_json { line.trim_start_matches([' ', '\t']) } else { line });
        }
        store.push(&std::mem::take(&mut marker.text))
    })?;
    marker.end_run();
    store.push(&marker.text)?;
    store.finish()
}

/// Copies text, with one mark for each run of base64, however many lines that is wrapped over.
#[derive(Default)]
struct Marker {
    text: String,
    left_out: usize,
    /// What has followed the run so far. If more base64 follows, it was only the wrapping.
    gap: String,
}

impl Marker {
    fn push(&mut self, line: &str) {
        // Both kinds of chunk end between characters, since base64 is ASCII.
        for chunk in line.as_bytes().chunk_by(|one, next| is_base64(*one) == is_base64(*next)) {
            let text = str::from_utf8(chunk).expect("it is cut at ASCII");
            let is_wrapping = text.bytes().all(|byte| b" \n\\\",".contains(&byte));
            let is_on_next_line = self.gap.ends_with('\n') && chunk.len().is_multiple_of(4);
            let is_last_line = self.left_out > 0 && is_on_next_line && chunk.ends_with(b"=");
            if is_base64(chunk[0]) && (is_encoded(chunk) || is_last_line) {
                self.left_out += chunk.len();
                self.gap.clear();
            } else if self.left_out > 0 && is_wrapping && self.gap.len() < 8 {
                self.gap.push_str(text);
            } else {
                self.end_run();
                self.text.push_str(text);
            }
        }
    }

    fn end_run(&mut self) {
        if self.left_out > 0 {
            let _ = write!(self.text, "[qq: {} characters of base64]{}", self.left_out, self.gap);
        }
        self.left_out = 0;
        self.gap.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_gets_one_mark_however_it_is_wrapped() {
        let line = "QUJDREVGR0hJSktMTU5PUFFSU1RVVldY".repeat(2);
        let marked = |text: String| without_base64(&text.into()).unwrap().whole().unwrap();
        assert_eq!(marked(format!("é:\n{line}\n{line}\nQQ==\n--end\n")), "é:\n[qq: 132 characters of base64]\n--end\n");
        assert_eq!(
            marked(format!("{{\n  \"png\": \"{line}\"\n}}")),
            "{\n\"png\": \"[qq: 64 characters of base64]\"\n}"
        );
    }
}
