//! The formats, through `Reader` and `Writer` alone.

mod jsonl;
mod lines;
mod properties;
mod secrets;
mod tables;

use super::*;
use crate::error::Result;
use crate::secrets::{Hider, Purpose};
use crate::text::Reading;
use std::sync::Arc;

fn layout(format: Format) -> Layout {
    Layout {
        format,
        fields: Vec::new(),
        against: None,
        reading: Reading::Tidy,
        max_size: 1000,
        encoding: None,
        hints: Default::default(),
    }
}

fn with_fields(format: Format, fields: &[&str]) -> Layout {
    Layout { fields: fields.iter().map(|field| field.to_string()).collect(), ..layout(format) }
}

fn complete(format: Format) -> Layout {
    Layout { reading: Reading::Complete, ..layout(format) }
}

fn start(pattern: &str) -> Format {
    Format::Start(regex::Regex::new(pattern).unwrap())
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn reader(layout: Layout) -> Reader {
    Reader::new(layout, Arc::new(Hider::new(Purpose::Question)))
}

fn ready(reader: &mut Reader) -> Result<Vec<Record>> {
    std::iter::from_fn(|| reader.next_record().transpose()).collect()
}

/// What a live stream gives when it has been quiet for long after this chunk.
fn after_pause(reader: &mut Reader, chunk: &str) -> Vec<String> {
    reader.push(chunk.as_bytes());
    reader.pause();
    describe(&ready(reader).unwrap())
}

fn read_in_chunks(layout: &Layout, input: &[u8], size: usize) -> Result<(Vec<Record>, Shape)> {
    let mut reader = reader(layout.clone());
    let mut records = Vec::new();
    for chunk in input.chunks(size).chain([&[][..]]) {
        reader.push(chunk);
        records.extend(ready(&mut reader)?);
    }
    Ok((records, reader.shape().clone()))
}

#[track_caller]
fn read(layout: &Layout, input: impl AsRef<[u8]>) -> Vec<Record> {
    read_in_chunks(layout, input.as_ref(), 1 << 16).unwrap().0
}

/// Each subject as text: a blank one is empty, an unreadable one starts with `!`, and a late one with `+`.
fn describe(records: &[Record]) -> Vec<String> {
    let describe_one = |record: &Record| match &record.subject {
        Subject::Late(text) => format!("+{text}"),
        Subject::Unreadable(why) => format!("!{why}"),
        other => other.text(),
    };
    records.iter().map(describe_one).collect()
}

#[track_caller]
fn subjects(layout: &Layout, input: impl AsRef<[u8]>) -> Vec<String> {
    describe(&read(layout, input))
}

#[track_caller]
fn assert_refused(layout: &Layout, input: impl AsRef<[u8]>, words: &str) {
    let error = read_in_chunks(layout, input.as_ref(), 1 << 16).map(|(records, _)| describe(&records)).unwrap_err();
    let message = format!("{error}; {}", error.hint.as_deref().unwrap_or_default());
    assert!(message.contains(words), "{message}");
}

/// The output of a map in which every readable record gets this answer.
#[track_caller]
fn map_bytes(layout: &Layout, input: impl AsRef<[u8]>, columns: Columns, answer: &str) -> Vec<u8> {
    let (records, shape) = read_in_chunks(layout, input.as_ref(), 1 << 16).unwrap();
    let mut writer = Writer::new(shape, columns);
    let mut output = Vec::new();
    for record in &records {
        let has_answer = !matches!(record.subject, Subject::Blank | Subject::Unreadable(_));
        output.extend(writer.answered(record, has_answer.then_some(answer)));
    }
    [output, writer.finish_map()].concat()
}

#[track_caller]
fn map(format: Format, input: &str, columns: Columns, answer: &str) -> String {
    String::from_utf8(map_bytes(&layout(format), input, columns, answer)).unwrap()
}

fn fields(names: &[&str]) -> Columns {
    Columns::Fields(names.iter().map(|name| name.to_string()).collect())
}
