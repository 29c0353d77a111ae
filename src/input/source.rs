//! The bytes of one input, up to the size that it had when it was opened.

use super::Stream;
use super::stream::Watched;
use crate::error::{Context, Error, Kind, Result};
use bytesize::ByteSize;
use std::io::{self, Read, Take};

pub const MAX_PIPED: u64 = 256 << 20;
pub const MAX_FILE: u64 = 4 << 30;
/// Most inputs end within one piece.
const PIECE: u64 = 256 << 10;

/// Reads a stream in large pieces.
pub struct Source<'a> {
    reader: Take<Watched<'a>>,
    stream: &'a Stream,
    /// Of a regular file. A log that is being written to has grown by the time that it is read.
    size: Option<u64>,
    pub has_ended: bool,
    pub count: u64,
}

impl<'a> Source<'a> {
    /// `on_silence` is called once if the stream gives nothing for some seconds.
    pub fn new(stream: &'a Stream, on_silence: Option<&'a dyn Fn()>) -> Self {
        let size_from = |start: u64| Some(stream.file.metadata().ok()?.len().saturating_sub(start));
        // Files in /proc claim to be empty.
        let size = stream.position().and_then(size_from).filter(|size| *size > 0);
        let reader = Watched { stream, on_silence }.take(size.unwrap_or(u64::MAX));
        Self { reader, stream, size, has_ended: false, count: 0 }
    }

    pub fn next_piece(&mut self) -> Result<Vec<u8>> {
        let what = &self.stream.what;
        let expected = self.size.map_or(0, |size| PIECE.min(size - self.count));
        let mut piece = Vec::with_capacity(expected as usize);
        self.by_ref().take(PIECE).read_to_end(&mut piece).context(Kind::Usage, format_args!("cannot read {what}"))?;
        self.has_ended = (piece.len() as u64) < PIECE;
        // Files in /sys claim more than they hold, and go on claiming it.
        let has_shrunk =
            |size: u64| self.count < size && self.stream.file.metadata().is_ok_and(|now| now.len() != size);
        if self.has_ended && self.size.is_some_and(has_shrunk) {
            return Err(Error::new(Kind::Io, format!("cannot read {what}: it became shorter while it was being read")));
        }
        Ok(piece)
    }

    /// Adds the rest to `bytes`. False if that would make more than `most`.
    pub fn read_rest(&mut self, bytes: &mut Vec<u8>, most: u64) -> Result<bool> {
        while !self.has_ended && bytes.len() as u64 <= most {
            bytes.extend(self.next_piece()?);
        }
        Ok(bytes.len() as u64 <= most)
    }

    /// Fails once it is known to be more than qq keeps.
    pub fn check_size(&self) -> Result<()> {
        let what = &self.stream.what;
        match self.size {
            Some(size) if size > MAX_FILE => {
                let why = format!("it is {}, and the limit is {}", ByteSize(size), ByteSize(MAX_FILE));
                Err(Error::usage(format!("{what} is too large: {why}")).hint("cut it with tail -c or grep"))
            }
            None if self.count > MAX_PIPED => {
                let why = format!("it is more than {}, the limit for a pipe", ByteSize(MAX_PIPED));
                let hint = format!("save it to a file, which may hold {}, or cut it with tail -c", ByteSize(MAX_FILE));
                Err(Error::usage(format!("{what} is too large: {why}")).hint(hint))
            }
            _ => Ok(()),
        }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|count| self.count += *count as u64)
    }
}
