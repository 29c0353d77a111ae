//! Something to read: stdin, a file or a command's output, however slow it is.

use crate::descriptor;
use crate::error::{Context, Error, Kind, Result};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, FileTypeExt};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

/// An open source of bytes.
pub struct Stream {
    pub file: File,
    /// What messages call it.
    pub what: String,
    /// What `peek` took from a pipe.
    peeked: Mutex<Vec<u8>>,
}

impl Stream {
    pub fn new(file: File, what: impl Into<String>) -> Self {
        Self { file, what: what.into(), peeked: Mutex::default() }
    }

    pub fn stdin() -> Option<Self> {
        let descriptor = io::stdin().as_fd().try_clone_to_owned().ok()?;
        Some(Self::new(descriptor.into(), "stdin"))
    }

    /// Opening anything else, such as a FIFO, could wait for ever.
    pub fn of_regular_file(path: &Path) -> Result<Self> {
        let cannot_read = format!("cannot read {}", path.display());
        if !path.metadata().context(Kind::Usage, &cannot_read)?.is_file() {
            return Err(Error::usage(format!("{cannot_read}: it is not a regular file")));
        }
        Ok(Self::new(File::open(path).context(Kind::Usage, &cannot_read)?, path.to_string_lossy()))
    }

    /// False for a terminal and for `/dev/null`. A folder counts, so that reading it fails and says why.
    pub fn is_content(&self) -> bool {
        let kind = self.file.metadata().map(|metadata| metadata.file_type());
        kind.is_ok_and(|kind| kind.is_fifo() || kind.is_file() || kind.is_socket() || kind.is_dir())
    }

    /// How far it has been read, if it is a regular file, which can be read again.
    pub fn position(&self) -> Option<u64> {
        if self.file.metadata().ok()?.is_file() { (&self.file).stream_position().ok() } else { None }
    }

    /// Whether a read would return before this time is up. `None` waits for ever.
    pub fn is_ready_within(&self, limit: Option<Duration>) -> bool {
        !self.peeked().is_empty() || descriptor::is_readable_within(self.file.as_fd(), limit)
    }

    /// The first few bytes, which are still to be read afterwards. It waits for no more than the first of them.
    pub fn peek(&self) -> Result<Vec<u8>> {
        let mut opening = vec![0; 512];
        let position = self.position();
        let count = match position {
            Some(at) => self.file.read_at(&mut opening, at),
            None => (&mut &*self).read(&mut opening),
        };
        opening.truncate(count.context(Kind::Usage, format_args!("cannot read {}", self.what))?);
        if position.is_none() {
            self.peeked().splice(..0, opening.iter().copied());
        }
        Ok(opening)
    }

    fn peeked(&self) -> MutexGuard<'_, Vec<u8>> {
        self.peeked.lock().expect("no holder panics")
    }
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.peeked().as_slice().read(buffer)?;
        if count > 0 {
            self.peeked().drain(..count);
            return Ok(count);
        }
        loop {
            match (&self.file).read(buffer) {
                // The caller has left the descriptor non-blocking.
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => drop(self.is_ready_within(None)),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

/// Reads a stream, and says once if it stays silent, since a forgotten open pipe looks like a hang.
pub struct Watched<'a> {
    pub stream: &'a Stream,
    pub on_silence: Option<&'a dyn Fn()>,
}

const SILENCE: Duration = Duration::from_secs(3);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(mention) = self.on_silence
            && !self.stream.is_ready_within(Some(SILENCE))
        {
            mention();
            self.on_silence = None;
        }
        self.stream.read(buffer)
    }
}
