//! The records that wait to be scheduled, and reading more of them without ever blocking the run.

use super::intake::Taken;
use super::numberer::{Numbered, Numberer, read_chunk};
use crate::error::Result;
use crate::input::Stream;
use crate::records::Shape;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// After this much quiet, a record that only the next one would end, such as a stack trace, counts as whole.
const LONG_QUIET: Duration = Duration::from_secs(1);
/// For so long at most, a live stream's text waits while the scanner for secrets looks ahead.
const MAX_LOOK_AHEAD: Duration = Duration::from_millis(50);

/// The part of the input that has not been scheduled yet.
pub struct Feed {
    pub last_input: Instant,
    source: Source,
}

enum Source {
    Sample(std::vec::IntoIter<Numbered>, Shape),
    Input(Box<OpenInput>),
}

struct OpenInput {
    numberer: Numberer,
    stream: Arc<Stream>,
    /// What the survey took from a pipe, until that has been read again.
    taken: Option<Taken>,
    /// Its records are wanted as they come.
    is_live: bool,
    state: State,
    /// A thread reads one chunk for each message, which keeps memory flat.
    read_on: Option<Sender<()>>,
    /// Since when text has been waiting for the scanner.
    unflushed_since: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    Reading {
        since: Instant,
    },
    /// It is still being read, and has been quiet for long.
    Paused,
    Ended,
    Exhausted,
}

impl Feed {
    pub fn of_records(records: Vec<Numbered>, shape: Shape) -> Self {
        Self { last_input: Instant::now(), source: Source::Sample(records.into_iter(), shape) }
    }

    pub fn of_stream(stream: Stream, taken: Option<Taken>, numberer: Numberer, is_live: bool) -> Self {
        let last_input = taken.as_ref().map_or_else(Instant::now, |taken| taken.last_read);
        let (stream, state) = (Arc::new(stream), State::Idle);
        let input = OpenInput { numberer, stream, taken, is_live, state, read_on: None, unflushed_since: None };
        Self { last_input, source: Source::Input(Box::new(input)) }
    }

    pub fn shape(&self) -> &Shape {
        match &self.source {
            Source::Sample(_, shape) => shape,
            Source::Input(input) => input.numberer.reader.shape(),
        }
    }

    /// The thread is never joined, since it may wait on a pipe for ever. It ends with its next chunk.
    pub fn start_reading(&mut self, deliver: impl Fn(Result<Vec<u8>>) + Send + 'static) {
        let Source::Input(input) = &mut self.source else { return };
        let stream = input.stream.clone();
        let (read_on, permits) = channel();
        input.read_on = Some(read_on);
        std::thread::spawn(move || {
            for () in permits {
                deliver(read_chunk(&*stream, &stream));
            }
        });
    }

    pub fn is_exhausted(&self) -> bool {
        match &self.source {
            Source::Sample(records, _) => records.len() == 0,
            Source::Input(input) => input.state == State::Exhausted,
        }
    }

    /// `None` at the end, and while the next chunk is being waited for.
    pub fn next(&mut self) -> Result<Option<Numbered>> {
        match &mut self.source {
            Source::Sample(records, _) => Ok(records.next()),
            Source::Input(input) => loop {
                let next = input.numberer.next()?;
                if next.is_some() || !input.refill()? {
                    return Ok(next);
                }
            },
        }
    }

    /// Takes what the thread has read.
    pub fn receive(&mut self, chunk: &[u8]) {
        self.last_input = Instant::now();
        if let Source::Input(input) = &mut self.source {
            input.push(chunk);
        }
    }
}

impl OpenInput {
    fn push(&mut self, chunk: &[u8]) {
        self.numberer.reader.push(chunk);
        self.state = if chunk.is_empty() { State::Ended } else { State::Idle };
        self.unflushed_since.get_or_insert_with(Instant::now);
    }

    /// For when the reader has no record. Whether it may have one now.
    fn refill(&mut self) -> Result<bool> {
        if let Some(taken) = &mut self.taken {
            let chunk = read_chunk(&mut taken.bytes, &self.stream)?;
            if !chunk.is_empty() || self.taken.take().is_some_and(|taken| taken.has_ended) {
                self.push(&chunk);
            }
            return Ok(true);
        }
        let is_due = |since: &mut Instant| {
            since.elapsed() > MAX_LOOK_AHEAD || !self.stream.is_ready_within(Some(Duration::ZERO))
        };
        match self.state {
            State::Ended | State::Exhausted => self.state = State::Exhausted,
            State::Idle if self.is_live && self.unflushed_since.take_if(is_due).is_some() => {
                self.numberer.reader.flush();
                return Ok(true);
            }
            State::Idle => {
                self.state = State::Reading { since: Instant::now() };
                let _ = self.read_on.as_ref().map(|read_on| read_on.send(()));
            }
            State::Reading { since } if self.is_live && since.elapsed() >= LONG_QUIET => {
                self.state = State::Paused;
                self.numberer.reader.pause();
                return Ok(true);
            }
            State::Reading { .. } | State::Paused => {}
        }
        Ok(false)
    }
}
