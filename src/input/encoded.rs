//! Text that is mostly base64, made readable: a run that holds text is decoded, and any other gets a short mark.

use super::kind::{is_base64, is_encoded};
use super::{Store, Text};
use crate::error::Result;
use crate::secrets::Hider;
use crate::text::{Reading, show_controls};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use std::fmt::Write;

/// A longer run is no mail's body, and is not worth the memory.
const LONGEST_DECODED: usize = 1 << 20;
/// A line end, with the quotes, comma and escape that JSON puts around one.
const LONGEST_WRAPPING: usize = 8;

/// `text` has its secrets hidden already. What is decoded here has not, until `hider` gets it.
pub fn readable(text: &Text, hider: &Hider, store: &mut Store) -> Result<Text> {
    let is_json = text.string(0..64)?.trim_start().starts_with(['{', '[']);
    let mut marker = Marker { hider, text: String::new(), run: Vec::new(), run_length: 0, gap: String::new() };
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

/// Copies text, and replaces each run of base64, however many lines that is wrapped over.
struct Marker<'a> {
    hider: &'a Hider,
    text: String,
    /// The run so far, as far as it may be decoded, and the length of all of it.
    run: Vec<u8>,
    run_length: usize,
    /// What has followed the run so far. If more base64 follows, it was only the wrapping.
    gap: String,
}

impl Marker<'_> {
    fn push(&mut self, line: &str) {
        for chunk in line.as_bytes().chunk_by(|one, next| is_base64(*one) == is_base64(*next)) {
            let text = str::from_utf8(chunk).expect("it is cut at ASCII");
            let is_in_run = self.run_length > 0;
            // The last line of a run is too short to tell by its letters.
            let is_last_line = is_in_run && self.gap == "\n" && text == line.trim_end() && text.len().is_multiple_of(4);
            let is_wrapping = text.bytes().all(|byte| b" \n\\\",".contains(&byte)) && self.gap.len() < LONGEST_WRAPPING;
            if is_base64(chunk[0]) && (is_encoded(chunk) || is_last_line) {
                self.run_length += chunk.len();
                self.run.extend(if self.run_length <= LONGEST_DECODED { chunk } else { &[] });
                self.gap.clear();
            } else if is_in_run && is_wrapping {
                self.gap.push_str(text);
            } else {
                self.end_run();
                self.text.push_str(text);
            }
        }
    }

    fn end_run(&mut self) {
        let _ = match self.decoded() {
            _ if self.run_length == 0 => return,
            Some(text) => write!(self.text, "[qq: decoded from base64]\n{}{}", self.hider.hide(&text), self.gap),
            None => write!(self.text, "[qq: {} characters of base64]{}", self.run_length, self.gap),
        };
        self.run.clear();
        self.run_length = 0;
        self.gap.clear();
    }

    fn decoded(&self) -> Option<String> {
        let unpadded = self.run.strip_suffix(b"==").or(self.run.strip_suffix(b"=")).unwrap_or(&self.run);
        let text = String::from_utf8(STANDARD_NO_PAD.decode(unpadded).ok()?).ok()?;
        (self.run.len() == self.run_length && !text.contains('\0')).then(|| show_controls(&text, Reading::Tidy))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::Purpose;

    fn wrapped(bytes: &[u8]) -> String {
        let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
        encoded.as_bytes().chunks(76).map(|line| String::from_utf8_lossy(line) + "\n").collect()
    }

    fn marked(text: String) -> String {
        readable(&text.into(), &Hider::new(Purpose::Question), &mut Store::default()).unwrap().whole().unwrap()
    }

    #[test]
    fn a_picture_gets_one_mark_however_it_is_wrapped() {
        let picture = wrapped(&(0..=255).collect::<Vec<u8>>());
        assert_eq!(marked(format!("é:\n{picture}--end\n")), "é:\n[qq: 344 characters of base64]\n--end\n");
        let on_one_line = picture.replace('\n', "");
        let json = format!("{{\n  \"png\": \"{on_one_line}\" alt=\"a\"\n}}");
        assert_eq!(marked(json), "{\n\"png\": \"[qq: 344 characters of base64]\" alt=\"a\"\n}");
    }

    #[test]
    fn a_body_is_decoded_without_its_secrets() {
        let body =
            "The meeting is on Monday at ten, in the room on the second floor.\r\nDB_PASSWORD=Kq92tr0ub4dorA\r\n";
        let wanted =
            "The meeting is on Monday at ten, in the room on the second floor.\nDB_PASSWORD=[secret:password:1]\n";
        assert_eq!(marked(wrapped(body.as_bytes())), format!("[qq: decoded from base64]\n{wanted}\n"));
    }
}
