//! Records and their answers as bytes, in the format that they came in.

use super::layout::Format;
use super::record::{Record, Subject};
use super::table::write;
use super::top::Top;
use super::units::Units;
use super::{jsonl, lines, members};
use crate::{json, text};
use encoding_rs::UTF_8;
use std::sync::Arc;

/// How an input was saved, so that the output can be saved the same way.
#[derive(Clone, Debug)]
pub struct Shape {
    pub(super) format: Format,
    pub(super) units: Units,
    pub(super) bom: Vec<u8>,
    /// `None` unless the input is a table, and not an empty one.
    pub(super) top: Option<Arc<Top>>,
}

impl Shape {
    /// What the user should know of how the input was read. A title is only ever a guess.
    pub fn note(&self) -> Option<String> {
        let head = &self.top.as_ref().filter(|top| top.head.titles > 0)?.head;
        let start = if head.header.is_some() { "the header is" } else { "the table starts in" };
        Some(format!("{start} row {}; what stands above it is not sent", head.titles + 1))
    }

    /// Of rows and objects with their answers.
    fn written_units(&self) -> Units {
        if self.units.is_legacy() { Units(UTF_8) } else { self.units }
    }
}

/// What a map adds to each row or object.
#[derive(Clone, Debug)]
pub enum Columns {
    /// `answer`, which is text.
    Answer,
    /// One for each field of a schema's object. The answer is JSON.
    Fields(Vec<String>),
    /// `answer`, which is the JSON for any other schema.
    Json,
}

/// Writes the records of one run, in the order in which it is given them.
pub struct Writer {
    shape: Shape,
    columns: Columns,
    names: Vec<String>,
    has_begun: bool,
}

impl Writer {
    pub fn new(shape: Shape, columns: Columns) -> Self {
        let columns = match columns {
            Columns::Fields(fields) if fields.is_empty() => Columns::Json,
            other => other,
        };
        let names = match &columns {
            Columns::Fields(fields) => fields.clone(),
            Columns::Answer | Columns::Json => vec!["answer".into()],
        };
        Self { shape, columns, names, has_begun: false }
    }

    /// For a map. A blank or failed record has no answer, and keeps its place.
    pub fn answered(&mut self, record: &Record, answer: Option<&str>) -> Vec<u8> {
        let mut written = self.begin_map();
        let (units, written_units) = (self.shape.units, self.shape.written_units());
        let decoded = || units.decode(&record.bytes).0;
        match (&self.shape.format, &self.shape.top) {
            (_, Some(top)) => {
                written_units.append(&mut written, &write::row(top, &decoded(), &self.values(answer), &self.names))
            }
            (Format::Jsonl, _) => {
                let line = if units.is_legacy() { &decoded().into_owned().into_bytes() } else { &record.bytes };
                written.extend(jsonl::with_keys(line, written_units, &self.names, &self.values(answer)));
            }
            (format @ Format::Files { .. }, _) if record.subject == Subject::Blank => written.push(format.terminator()),
            (Format::Files { nul }, _) => {
                written.extend(lines::listed_name(&record.bytes, units, *nul));
                written.push(b'\t');
                written.extend(self.line(answer));
            }
            (Format::Lines { .. } | Format::Start(_) | Format::Csv, _) => written.extend(self.line(answer)),
        }
        written
    }

    /// For a filter, or `--top`. A table's top comes with the first row that passes, and never alone.
    pub fn passed(&mut self, record: &Record) -> Vec<u8> {
        let Shape { bom, top, .. } = &self.shape;
        if std::mem::replace(&mut self.has_begun, true) {
            return record.bytes.clone();
        }
        let [titles, header, rule] =
            top.as_ref().map(|top| [&top.titles[..], &top.header, &top.rule]).unwrap_or_default();
        [bom, titles, header, rule, &record.bytes].concat()
    }

    /// A mapped table with no rows still has its header.
    pub fn finish_map(&mut self) -> Vec<u8> {
        if self.shape.top.is_some() { self.begin_map() } else { Vec::new() }
    }

    /// What comes before the first record, once.
    fn begin_map(&mut self) -> Vec<u8> {
        let Shape { format, units, bom, top } = &self.shape;
        // Answers that stand alone are UTF-8, whatever the input was.
        if std::mem::replace(&mut self.has_begun, true) || !matches!(format, Format::Csv | Format::Jsonl) {
            return Vec::new();
        }
        let Some(top) = top else { return bom.clone() };
        // Without the mark, Excel would read UTF-8 in the old encoding.
        let mut written = if units.is_legacy() { "\u{feff}".into() } else { bom.clone() };
        self.shape.written_units().append(&mut written, &write::top(top, *units, &self.names));
        written
    }

    /// The JSON for each added column or key.
    fn values(&self, answer: Option<&str>) -> Vec<String> {
        let Some(answer) = answer else { return vec!["null".into(); self.names.len()] };
        match &self.columns {
            Columns::Answer => vec![json::on_one_line(&json::string(answer))],
            Columns::Json => vec![json::on_one_line(answer)],
            Columns::Fields(fields) => {
                let members = members::of(answer).unwrap_or_default();
                let member = |field: &String| members.iter().rfind(|(key, _)| key == field);
                fields.iter().map(|field| json::on_one_line(member(field).map_or("null", |(_, value)| value))).collect()
            }
        }
    }

    /// An answer that stands alone, with its terminator.
    fn line(&self, answer: Option<&str>) -> Vec<u8> {
        let nul = self.shape.format.ends_in_nul();
        let line = match self.columns {
            Columns::Answer if nul => text::strip(answer.unwrap_or_default()),
            Columns::Answer => join_lines(&text::strip(answer.unwrap_or_default())),
            Columns::Fields(_) | Columns::Json => json::on_one_line(answer.unwrap_or("null")),
        };
        let mut bytes = line.into_bytes();
        bytes.push(self.shape.format.terminator());
        bytes
    }
}

fn join_lines(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join(" ")
}
