//! Taking in the start of a pipe, to see whether it ends or is a live stream.

use super::numberer::{CHUNK, read_chunk};
use crate::error::{Context, Kind, Result};
use crate::input::Stream;
use std::io::{Seek, Write};
use std::time::{Duration, Instant};
use tempfile::SpooledTempFile;

/// A pipe that keeps qq waiting for so long in all is a live stream, and a part batch leaves after so much quiet.
pub const QUIET: Duration = Duration::from_millis(200);
/// A pipe that is still going after so much may never end.
const MAX_TAKEN: usize = 64 << 20;
/// More than that goes to a file without a name.
pub const MAX_IN_MEMORY: usize = 5 << 20;

/// What has been read of a pipe.
pub struct Taken {
    pub bytes: SpooledTempFile,
    pub has_ended: bool,
    pub last_read: Instant,
}

impl Taken {
    /// Waits for the first bytes, and takes all that then comes at once.
    pub fn of(pipe: &Stream) -> Result<Self> {
        let mut taken =
            Self { bytes: SpooledTempFile::new(MAX_IN_MEMORY), has_ended: false, last_read: Instant::now() };
        let mut patience = QUIET;
        let mut size = 0;
        loop {
            let chunk = read_chunk(pipe, pipe)?;
            taken.bytes.write_all(&chunk).context(Kind::Io, "cannot keep the input in a temporary file")?;
            size += chunk.len();
            (taken.has_ended, taken.last_read) = (chunk.is_empty(), Instant::now());
            // Without a place for a file, it is taken for a live stream, which needs none.
            let is_full = size > MAX_TAKEN || (size + CHUNK > MAX_IN_MEMORY && taken.bytes.roll().is_err());
            if taken.has_ended || is_full || !pipe.is_ready_within(Some(patience)) {
                taken.bytes.rewind()?;
                return Ok(taken);
            }
            patience = patience.saturating_sub(taken.last_read.elapsed());
        }
    }
}
