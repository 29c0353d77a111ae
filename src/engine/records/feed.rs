//! The records that wait to be scheduled, and reading more of them without ever blocking the run.

use super::numberer::{Numbered, Numberer, read_chunk};
use crate::error::Result;
use crate::input::Stream;
use crate::records::Shape;
use std::collections::VecDeque;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// A part batch leaves after this much quiet.
pub const QUIET: Duration = Duration::from_millis(200);
/// After this much, a record that only the next one would end, such as a stack trace, counts as whole.
const LONG_QUIET: Duration = Duration::from_secs(1);

/// The part of the input that has been read and not yet scheduled.
pub struct Feed {
    pending: VecDeque<Numbered>,
    pub shape: Shape,
    pub last_input: Instant,
    /// `None` once the input has ended.
    source: Option<OpenInput>,
}

struct OpenInput {
    numberer: Numberer,
    /// What the survey took from a pipe.
    taken: VecDeque<Vec<u8>>,
    /// Until the thread that reads it has started.
    stream: Option<Stream>,
    /// That thread reads one chunk for each message, which keeps memory flat.
    read_on: Option<Sender<()>>,
    reading_since: Option<Instant>,
    has_paused: bool,
}

impl Feed {
    pub fn of_records(records: Vec<Numbered>, shape: Shape) -> Self {
        Self { pending: records.into(), shape, last_input: Instant::now(), source: None }
    }

    pub fn of_stream(stream: Stream, taken: VecDeque<Vec<u8>>, last_input: Instant, numberer: Numberer) -> Self {
        let shape = numberer.shape();
        let source =
            OpenInput { numberer, taken, stream: Some(stream), read_on: None, reading_since: None, has_paused: false };
        Self { pending: VecDeque::new(), shape, last_input, source: Some(source) }
    }

    /// The thread is never joined, since it may wait on a pipe for ever. It ends with its next chunk.
    pub fn start_reading(&mut self, deliver: impl Fn(Result<Vec<u8>>) + Send + 'static) {
        let Some(source) = &mut self.source else { return };
        let Some(stream) = source.stream.take() else { return };
        let (read_on, permits) = channel();
        source.read_on = Some(read_on);
        std::thread::spawn(move || {
            for () in permits {
                deliver(read_chunk(&stream));
            }
        });
    }

    pub fn is_exhausted(&self) -> bool {
        self.source.is_none() && self.pending.is_empty()
    }

    /// `None` at the end, and while the next chunk is being waited for.
    pub fn next(&mut self) -> Result<Option<Numbered>> {
        while self.pending.is_empty() {
            let Some(source) = &mut self.source else { break };
            if let Some(chunk) = source.taken.pop_front() {
                self.parse(&chunk)?;
                continue;
            }
            match source.reading_since {
                None => source.request_chunk(),
                Some(since) if since.elapsed() >= LONG_QUIET && !source.has_paused => {
                    source.has_paused = true;
                    self.pending.extend(source.numberer.pause()?);
                    self.shape = source.numberer.shape();
                }
                Some(_) => {}
            }
            break;
        }
        Ok(self.pending.pop_front())
    }

    /// Takes what the thread has read.
    pub fn receive(&mut self, chunk: &[u8]) -> Result<()> {
        self.last_input = Instant::now();
        if let Some(source) = &mut self.source {
            source.reading_since = None;
            source.has_paused = false;
        }
        self.parse(chunk)
    }

    fn parse(&mut self, chunk: &[u8]) -> Result<()> {
        let Some(source) = &mut self.source else { return Ok(()) };
        self.pending.extend(source.numberer.push(chunk)?);
        self.shape = source.numberer.shape();
        if chunk.is_empty() {
            self.source = None;
        }
        Ok(())
    }
}

impl OpenInput {
    fn request_chunk(&mut self) {
        self.reading_since = Some(Instant::now());
        if let Some(read_on) = &self.read_on {
            let _ = read_on.send(());
        }
    }
}
