//! Keeping texts while a question runs: in memory, and past a limit in one private file without a name.

use super::Text;
use crate::error::{Context, Error, Kind, Result};
use std::fs::File;
use std::io::Write;
use std::sync::Arc;

/// More than any request holds, so only input for an overview ever needs a disk.
const MAX_IN_MEMORY: usize = 8 << 20;
/// Writing less than this at a time would cost more calls than it saves memory.
const WRITE_SIZE: usize = 256 << 10;

/// Takes texts one after another, each in pieces.
#[derive(Default)]
pub struct Store {
    in_memory: usize,
    file: Option<Arc<File>>,
    file_size: u64,
    /// Where the text that is being written starts in the file, once it is there.
    start_in_file: Option<u64>,
    /// The rest of that text.
    pending: String,
}

impl Store {
    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.pending.push_str(piece);
        if self.needs_file() && self.pending.len() >= WRITE_SIZE { self.write_pending() } else { Ok(()) }
    }

    /// All that was pushed since the last call.
    pub fn finish(&mut self) -> Result<Text> {
        if self.needs_file() {
            self.write_pending()?;
        }
        if let (Some(file), Some(start)) = (&self.file, self.start_in_file.take()) {
            return Ok(Text::in_file(file.clone(), start..self.file_size));
        }
        self.in_memory += self.pending.len();
        self.pending.shrink_to_fit();
        Ok(std::mem::take(&mut self.pending).into())
    }

    fn needs_file(&self) -> bool {
        self.start_in_file.is_some() || self.in_memory + self.pending.len() > MAX_IN_MEMORY
    }

    fn write_pending(&mut self) -> Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(keep(tempfile::tempfile())?)),
        };
        keep(file.as_ref().write_all(self.pending.as_bytes()))?;
        self.start_in_file.get_or_insert(self.file_size);
        self.file_size += self.pending.len() as u64;
        self.pending.clear();
        self.pending.shrink_to(2 * WRITE_SIZE);
        Ok(())
    }
}

/// For the result of making or writing a file under TMPDIR.
pub fn keep<T>(result: std::io::Result<T>) -> Result<T> {
    let kept = result.context(Kind::Io, format_args!("cannot keep the input in {}", std::env::temp_dir().display()));
    kept.map_err(|error: Error| error.hint("make room there, or set TMPDIR to another folder"))
}
