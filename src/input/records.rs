//! Cutting a stream into records, each with its original bytes.

use super::{Reading, text};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Debug, PartialEq)]
pub enum Unreadable {
    Binary,
    TooLong,
}

pub struct Record {
    /// With its terminator, which a last record is given if it has none.
    pub bytes: Vec<u8>,
    pub text: Result<String, Unreadable>,
}

pub struct Splitter {
    terminator: u8,
    reading: Reading,
    max_size: usize,
    /// Unknown until three bytes, a record or the end have come.
    encoding: Option<&'static Encoding>,
    pub bom: Vec<u8>,
    partial: Vec<u8>,
    /// How much of `partial` is known to hold no terminator.
    searched: usize,
    overlong: bool,
}

impl Splitter {
    pub fn new(terminator: u8, reading: Reading, max_size: usize) -> Self {
        Self {
            terminator,
            reading,
            max_size,
            encoding: None,
            bom: Vec::new(),
            partial: Vec::new(),
            searched: 0,
            overlong: false,
        }
    }

    /// An empty `chunk` is the end of the stream.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<Record> {
        self.partial.extend(chunk);
        if self.encoding.is_none() && (self.partial.len() >= 3 || chunk.is_empty() || chunk.contains(&self.terminator))
        {
            let (encoding, unmarked) = text::split_bom(&self.partial);
            self.bom = self.partial.drain(..self.partial.len() - unmarked.len()).collect();
            self.encoding = Some(encoding);
        }
        let Some(encoding) = self.encoding else { return Vec::new() };
        let ending: &[u8] = match encoding {
            _ if encoding == UTF_16LE => &[self.terminator, 0],
            _ if encoding == UTF_16BE => &[0, self.terminator],
            _ => &[self.terminator],
        };
        let (mut records, mut start) = (Vec::new(), 0);
        let unsearched = self.partial[self.searched..].chunks_exact(ending.len()).enumerate();
        for (index, _) in unsearched.filter(|(_, unit)| *unit == ending) {
            let end = self.searched + index * ending.len();
            records.push(self.record(&self.partial[start..end], ending, self.overlong && start == 0));
            start = end + ending.len();
        }
        self.overlong &= start == 0;
        self.partial.drain(..start);
        if chunk.is_empty() && (self.overlong || !self.partial.is_empty()) {
            records.push(self.record(&self.partial, ending, self.overlong));
        }
        self.searched = self.partial.len() / ending.len() * ending.len();
        if self.searched > self.max_size * super::BYTES_PER_TEXT_BYTE {
            self.partial.drain(..std::mem::take(&mut self.searched));
            self.overlong = true;
        }
        records
    }

    fn record(&self, body: &[u8], ending: &[u8], overlong: bool) -> Record {
        let mut bytes = [body, ending].concat();
        // With its newline, so that a CR before it is read as a line end.
        let readable = if self.terminator == b'\n' { &bytes } else { body };
        let text = match text::decode(readable, self.encoding.unwrap_or(UTF_8), self.reading) {
            _ if overlong => Err(Unreadable::TooLong),
            None => Err(Unreadable::Binary),
            Some(mut text) => {
                if self.terminator == b'\n' && text.ends_with('\n') {
                    text.pop();
                }
                if text.len() > self.max_size { Err(Unreadable::TooLong) } else { Ok(text) }
            }
        };
        if text.is_err() {
            bytes = Vec::new();
        }
        Record { bytes, text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn records_do_not_depend_on_chunks_or_on_how_the_file_was_saved(
            lines in prop::collection::vec("[a-c \u{10a}\u{a00}語]{0,12}", 1..8),
            chunk in 1..20usize,
            newline in "\r?\n",
            form in 0..4,
        ) {
            let text: String = lines.iter().map(|line| format!("{line}{newline}")).collect();
            let marked = format!("\u{feff}{text}");
            let bytes: Vec<u8> = match form {
                0 => text.into_bytes(),
                1 => marked.into_bytes(),
                2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            };
            let mut splitter = Splitter::new(b'\n', Reading::Tidy, 8);
            let records: Vec<Record> = bytes.chunks(chunk).chain([&[][..]]).flat_map(|chunk| splitter.push(chunk)).collect();
            let expected: Vec<_> = lines.iter().map(|line| if line.len() > 8 { Err(&Unreadable::TooLong) } else { Ok(line) }).collect();
            prop_assert_eq!(records.iter().map(|record| record.text.as_ref()).collect::<Vec<_>>(), expected);
            if records.iter().all(|record| record.text.is_ok()) {
                prop_assert_eq!(records.iter().fold(splitter.bom, |all, record| [all, record.bytes.clone()].concat()), bytes);
            }
        }
    }
}
