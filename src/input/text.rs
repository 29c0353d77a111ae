//! A document's text: a snapshot of any size, and ways to read it a little at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

/// The most that `Blocks` holds at a time.
pub const BLOCK: usize = 64 << 10;

/// UTF-8 with LF line ends, whose secrets are placeholders. It never changes, and a clone copies nothing.
#[derive(Clone)]
pub struct Text {
    backing: Backing,
    start: u64,
    size: u64,
}

#[derive(Clone)]
enum Backing {
    Memory(Arc<String>),
    /// It has no name, so nobody else writes to it.
    File(Arc<File>),
}

/// Where a line starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub number: u64,
    pub offset: u64,
}

impl Position {
    pub const START: Position = Position { number: 1, offset: 0 };
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { start: 0, size: text.len() as u64, backing: Backing::Memory(Arc::new(text)) }
    }
}

impl Text {
    pub fn in_file(file: Arc<File>, range: Range<u64>) -> Self {
        Self { backing: Backing::File(file), start: range.start, size: range.end - range.start }
    }

    /// The file that holds this text and nothing else, if there is one.
    pub fn own_file(&self) -> Option<&File> {
        let Backing::File(file) = &self.backing else { return None };
        file.metadata().is_ok_and(|metadata| metadata.len() == self.size).then_some(file)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The part of `range` that lies inside the text. Its offsets count from its own start.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let end = range.end.min(self.size);
        let start = range.start.min(end);
        Self { backing: self.backing.clone(), start: self.start + start, size: end - start }
    }

    /// The bytes of that part.
    pub fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let part = self.slice(range);
        let mut bytes = vec![0; part.size as usize];
        part.fill(&mut bytes, 0)?;
        Ok(bytes)
    }

    /// The whole characters in that part.
    pub fn string(&self, range: Range<u64>) -> io::Result<String> {
        let without_halves = |bytes: &[u8]| bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
        Ok(String::from_utf8(self.read(range)?).unwrap_or_else(|error| without_halves(error.as_bytes())))
    }

    pub fn whole(&self) -> io::Result<String> {
        self.string(0..self.size)
    }

    pub fn reader(&self) -> impl BufRead + Send + use<> {
        BufReader::with_capacity(BLOCK.min(self.size as usize).max(1), Reader { rest: self.clone() })
    }

    pub fn blocks(&self) -> Blocks {
        self.blocks_from(0)
    }

    /// `offset` is the start of a line.
    pub fn blocks_from(&self, offset: u64) -> Blocks {
        Blocks { text: self.clone(), offset, buffer: vec![0; BLOCK.min(self.size as usize)] }
    }

    /// Gives all of the text to `take`, in pieces that end with a line unless that is very long.
    pub fn for_each_piece<E: From<io::Error>>(&self, mut take: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        const PIECE: u64 = 16 * BLOCK as u64;
        let mut offset = 0;
        while offset < self.size {
            let read = self.string(offset..offset + PIECE)?;
            let is_last = offset + PIECE >= self.size;
            // Ending at a mark keeps the words of a long line whole.
            let end = read.rfind('\n').or_else(|| read.rfind([' ', '"'])).filter(|_| !is_last);
            let piece = end.map_or(&read[..], |end| &read[..=end]);
            take(piece)?;
            offset += (piece.len() as u64).max(1);
        }
        Ok(())
    }

    /// The earliest line that starts at most `lines` lines and `bytes` bytes before `place`.
    pub fn back(&self, place: Position, lines: u64, bytes: u64) -> io::Result<Position> {
        if place.number <= lines + 1 && place.offset <= bytes {
            return Ok(Position::START);
        }
        let start = place.offset.saturating_sub(bytes);
        // The last byte belongs to the line before `place`, whether or not it is a line end.
        let before = self.read(start..place.offset.saturating_sub(1))?;
        let mut earliest = place;
        for line_end in memchr::memrchr_iter(b'\n', &before).take(lines as usize) {
            earliest = Position { number: earliest.number - 1, offset: start + line_end as u64 + 1 };
        }
        Ok(earliest)
    }

    /// The offset of the first line end from `offset` on, or the size if there is none.
    pub fn line_end(&self, offset: u64) -> io::Result<u64> {
        for start in (offset..self.size).step_by(BLOCK) {
            if let Some(at) = memchr::memchr(b'\n', &self.read(start..start + BLOCK as u64)?) {
                return Ok(start + at as u64);
            }
        }
        Ok(self.size)
    }

    /// Where that line starts, or else the place after the last line.
    pub fn find_line(&self, wanted: u64) -> io::Result<Position> {
        let mut blocks = self.blocks();
        let mut number = 1;
        while let Some(block) = blocks.next_block()? {
            match block {
                Chunk::Long(range) if number == wanted => return Ok(Position { number, offset: range.start }),
                Chunk::Long(_) => number += 1,
                Chunk::Lines(bytes, offset) => {
                    let count = count_lines(bytes);
                    if wanted < number + count
                        && let Some((at, _)) = split_lines(bytes).nth((wanted - number) as usize)
                    {
                        return Ok(Position { number: wanted, offset: offset + at as u64 });
                    }
                    number += count;
                }
            }
        }
        Ok(Position { number, offset: self.size })
    }

    pub fn count_lines(&self) -> io::Result<u64> {
        Ok(self.find_line(u64::MAX)?.number - 1)
    }

    fn fill(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let start = self.start + offset;
        match &self.backing {
            Backing::File(file) => return file.read_exact_at(buffer, start),
            Backing::Memory(text) => buffer.copy_from_slice(&text.as_bytes()[start as usize..][..buffer.len()]),
        }
        Ok(())
    }
}

struct Reader {
    rest: Text,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.rest.size.min(buffer.len() as u64);
        self.rest.fill(&mut buffer[..count as usize], 0)?;
        self.rest = self.rest.slice(count..u64::MAX);
        Ok(count as usize)
    }
}

/// The next piece of a text.
pub enum Chunk<'a> {
    /// Whole lines with their line ends, and the offset of the first.
    Lines(&'a [u8], u64),
    /// One line that is too long to hold, without its line end.
    Long(Range<u64>),
}

/// Reads a text from the start of a line onwards.
pub struct Blocks {
    text: Text,
    offset: u64,
    buffer: Vec<u8>,
}

impl Blocks {
    pub fn next_block(&mut self) -> io::Result<Option<Chunk<'_>>> {
        let start = self.offset;
        let filled = self.text.size.saturating_sub(start).min(BLOCK as u64) as usize;
        if filled == 0 {
            return Ok(None);
        }
        self.text.fill(&mut self.buffer[..filled], start)?;
        let length = match memchr::memrchr(b'\n', &self.buffer[..filled]) {
            _ if filled < BLOCK => filled,
            Some(line_end) => line_end + 1,
            None => {
                let end = self.text.line_end(start + BLOCK as u64)?;
                self.offset = end + 1;
                return Ok(Some(Chunk::Long(start..end)));
            }
        };
        self.offset += length as u64;
        Ok(Some(Chunk::Lines(&self.buffer[..length], start)))
    }
}

/// The last line counts whether or not it has a line end.
pub fn count_lines(block: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', block).count() as u64 + u64::from(!block.is_empty() && !block.ends_with(b"\n"))
}

/// The line that starts at `at`, without its line end.
pub fn line_at(block: &[u8], at: usize) -> &[u8] {
    let rest = &block[at..];
    &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
}

/// Each line of a block, with where it starts in the block.
pub fn split_lines(block: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        if next >= block.len() {
            return None;
        }
        let at = next;
        let line = line_at(block, at);
        next += line.len() + 1;
        Some((at, line))
    })
}
