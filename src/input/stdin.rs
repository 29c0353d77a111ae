//! Standard input: whether it is content, and reading it however slow it is.

use crate::output;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FileType;
use std::io;

const SILENCE: Timespec = Timespec { tv_sec: 3, tv_nsec: 0 };

pub struct Stdin {
    /// A regular file, which can be read twice.
    pub is_file: bool,
    may_mention_waiting: bool,
}

impl Stdin {
    /// `None` for a terminal or `/dev/null`, unless the user asked for stdin by name.
    pub fn open(asked_for: bool) -> Option<Self> {
        let kind = FileType::from_raw_mode(rustix::fs::fstat(rustix::stdio::stdin()).ok()?.st_mode);
        // A folder counts, so that reading it fails and says why.
        let is_content =
            matches!(kind, FileType::Fifo | FileType::RegularFile | FileType::Socket | FileType::Directory);
        (is_content || asked_for)
            .then_some(Self { is_file: kind == FileType::RegularFile, may_mention_waiting: is_content })
    }

    /// For a live stream, where silence is normal.
    pub fn without_notice(self) -> Self {
        Self { may_mention_waiting: false, ..self }
    }

    pub fn is_ready_within(&self, limit: Option<&Timespec>) -> bool {
        poll(&mut [PollFd::new(&rustix::stdio::stdin(), PollFlags::IN)], limit) != Ok(0)
    }
}

impl io::Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // Polling first also copes with a descriptor that the caller left non-blocking.
            if !self.is_ready_within(self.may_mention_waiting.then_some(&SILENCE)) {
                self.may_mention_waiting = false;
                output::note("waiting for stdin to end; -n skips stdin");
                continue;
            }
            match rustix::io::read(rustix::stdio::stdin(), &mut *buffer) {
                Err(rustix::io::Errno::AGAIN) => {}
                result => return Ok(result?),
            }
        }
    }
}
