//! From an input's chunks to numbered records.

use crate::error::{Context, Kind, Result};
use crate::input::Stream;
use crate::records::{Reader, Record};
use std::io::Read;

pub const CHUNK: usize = 32 << 10;

/// A record with its place in the input, counted from 1.
#[derive(Clone)]
pub struct Numbered {
    /// What is not counted, such as a table's rule, has the number of the record before it.
    pub number: u64,
    pub record: Record,
    /// What the model gets of it, once that is known, and if it has placeholders. Its answer may use those.
    pub sent: String,
}

/// A reader of records that counts them.
pub struct Numberer {
    pub reader: Reader,
    count: u64,
}

impl Numberer {
    pub fn new(reader: Reader) -> Self {
        Self { reader, count: 0 }
    }

    /// `None` until the reader is given more.
    pub fn next(&mut self) -> Result<Option<Numbered>> {
        let Some(record) = self.reader.next_record()? else { return Ok(None) };
        self.count += u64::from(record.is_counted());
        Ok(Some(Numbered { number: self.count, record, sent: String::new() }))
    }
}

/// Empty at the end. `source` is the stream, or a copy of its start.
pub fn read_chunk(mut source: impl Read, stream: &Stream) -> Result<Vec<u8>> {
    let mut buffer = [0; CHUNK];
    let count = source.read(&mut buffer).context(Kind::Usage, format_args!("cannot read {}", stream.what))?;
    Ok(buffer[..count].into())
}
