//! A text line by line, for JSON Lines and for SQL's `lines`.

use crate::error::{Context, Kind, Result};
use crate::input::Text;
use crate::input::text::Chunk;
use std::ops::Range;

/// A longer line or JSON record is never read into memory.
pub const LONGEST: u64 = 128 << 20;

/// Gives `visit` each line and where it lies. It gets `None` for one that is too long.
pub fn for_each_line(text: &Text, mut visit: impl FnMut(Option<&str>, Range<u64>) -> Result<()>) -> Result<()> {
    let mut blocks = text.blocks();
    while let Some(block) = blocks.next_block()? {
        match block {
            Chunk::Long(span) if span.end - span.start > LONGEST => visit(None, span)?,
            Chunk::Long(span) => visit(Some(&text.string(span.clone())?), span)?,
            Chunk::Lines(bytes, mut start) => {
                for line in str::from_utf8(bytes).context(Kind::Io, "cannot read the input")?.split_terminator('\n') {
                    let end = start + line.len() as u64;
                    visit(Some(line), start..end)?;
                    start = end + 1;
                }
            }
        }
    }
    Ok(())
}
