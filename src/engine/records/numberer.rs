//! From an input's chunks to numbered records.

use crate::error::{Context, Error, Kind, Result};
use crate::input::Stream;
use crate::records::{Layout, Reader, Record, Shape};
use bytesize::ByteSize;
use std::io::Read;

const CHUNK: usize = 32 << 10;
/// An endless line is refused after this much, or after `--max-total` if that is more.
const MAX_WITHOUT_RECORD: usize = 16 << 20;

/// A record with its place in the input, counted from 1.
#[derive(Clone)]
pub struct Numbered {
    pub number: u64,
    pub record: Record,
}

/// A reader of records that counts them.
pub struct Numberer {
    reader: Reader,
    count: u64,
    bytes_since_record: usize,
    most_without_record: usize,
}

impl Numberer {
    pub fn new(layout: Layout, max_total: usize) -> Self {
        let most_without_record = max_total.max(MAX_WITHOUT_RECORD);
        Self { reader: Reader::new(layout), count: 0, bytes_since_record: 0, most_without_record }
    }

    /// An empty chunk is the end.
    pub fn push(&mut self, chunk: &[u8]) -> Result<Vec<Numbered>> {
        let records = self.reader.push(chunk)?;
        self.bytes_since_record = if records.is_empty() { self.bytes_since_record + chunk.len() } else { 0 };
        if self.bytes_since_record > self.most_without_record {
            let size = ByteSize(self.most_without_record as u64);
            let why = format!("a record is longer than {size}, past --max-total");
            return Err(Error::usage(format!("the input is too large: {why}")));
        }
        Ok(self.number(records))
    }

    /// For when a live stream has gone quiet.
    pub fn pause(&mut self) -> Result<Vec<Numbered>> {
        let records = self.reader.pause()?;
        Ok(self.number(records))
    }

    pub fn shape(&self) -> Shape {
        self.reader.shape()
    }

    fn number(&mut self, records: Vec<Record>) -> Vec<Numbered> {
        let first = self.count + 1;
        self.count += records.len() as u64;
        (first..).zip(records).map(|(number, record)| Numbered { number, record }).collect()
    }
}

/// Empty at the end.
pub fn read_chunk(mut stream: &Stream) -> Result<Vec<u8>> {
    let mut buffer = [0; CHUNK];
    let count = stream.read(&mut buffer).context(Kind::Usage, format_args!("cannot read {}", stream.what))?;
    Ok(buffer[..count].into())
}
