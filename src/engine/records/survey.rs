//! A look at the input before any request: what cannot finish is refused while it is still free.

use super::feed::{Feed, QUIET};
use super::numberer::{Numbered, read_chunk};
use super::requests::Requests;
use super::schedule::{Batch, Schedule, Supply};
use crate::engine::budget::Load;
use crate::error::{Context, Kind, Result};
use crate::input::Stream;
use crate::records::Shape;
use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{Seek, SeekFrom};
use std::rc::Rc;
use std::time::Instant;

/// How much of a pipe is held in memory to see whether it ends.
const MAX_LOOKAHEAD: usize = 5 << 20;

/// What a whole run needs.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub records: u64,
    /// Stored answers that would be used.
    pub cached: u64,
    /// Records in all requests. Twins go once, and a ranking's winners several times.
    pub(super) sent: usize,
    pub(super) load: Load,
}

impl Totals {
    pub fn requests(&self) -> u64 {
        self.load.requests
    }

    pub fn bytes(&self) -> usize {
        self.load.bytes
    }
}

/// Forms the batches that the run would, and counts them.
///
/// On the way it finds the secrets, so a record is safe even if only another one gives its secret away.
pub struct Survey<'a> {
    requests: &'a Requests<'a>,
    schedule: Box<dyn Schedule + 'a>,
    totals: Totals,
    cached: Rc<Cell<u64>>,
    is_complete: bool,
    first_batch: Option<Batch>,
}

impl<'a> Survey<'a> {
    pub fn new(requests: &'a Requests) -> Self {
        let cached = Rc::new(Cell::new(0));
        let hits = cached.clone();
        let cache = move |key: &blake3::Hash| requests.run.gateway.peek(key).inspect(|_| hits.set(hits.get() + 1));
        Self {
            requests,
            schedule: requests.schedule(Box::new(cache)),
            totals: Totals::default(),
            cached,
            is_complete: false,
            first_batch: None,
        }
    }

    /// Known once the input's end was seen.
    pub fn totals(&self) -> Option<Totals> {
        if self.is_complete { Some(Totals { cached: self.cached.get(), ..self.totals }) } else { None }
    }

    pub fn into_first_batch(self) -> Option<Batch> {
        self.first_batch
    }

    pub fn check_size(&self) -> Result<()> {
        let checked = self.requests.run.gateway.check_size(self.totals.load.bytes);
        checked.map_err(|error| error.hint("raise --max-total; --dry-run says how much it needs"))
    }

    /// Reads to the end, whatever the limits, and keeps nothing but what `observe` does.
    pub fn read_all(&mut self, stream: &Stream, mut observe: impl FnMut(&Numbered)) -> Result<Shape> {
        let mut numberer = self.requests.numberer();
        while !self.is_complete {
            let chunk = read_chunk(stream)?;
            let records = numberer.push(&chunk)?;
            records.iter().for_each(&mut observe);
            self.add(records, chunk.is_empty());
        }
        Ok(numberer.shape())
    }

    pub fn count(&mut self, records: &[Numbered]) {
        self.add(records.to_vec(), true);
    }

    /// Counts a file to its end, and of a pipe what comes at once. Fails as soon as that passes `--max-total`.
    pub fn glance_at(&mut self, stream: Stream) -> Result<Feed> {
        let mut numberer = self.requests.numberer();
        let mut count = |survey: &mut Self, chunk: &[u8]| {
            survey.add(numberer.push(chunk)?, chunk.is_empty());
            survey.check_size()
        };
        let mut taken = VecDeque::new();
        let mut last_read = Instant::now();
        if let Some(start) = stream.position() {
            while !self.is_complete {
                count(self, &read_chunk(&stream)?)?;
            }
            let rewound = (&stream.file).seek(SeekFrom::Start(start));
            rewound.context(Kind::Usage, format_args!("cannot read {}", stream.what))?;
        } else {
            last_read = take_what_comes_at_once(&stream, &mut taken)?;
            taken.iter().try_for_each(|chunk| count(self, chunk))?;
        }
        Ok(Feed::of_stream(stream, taken, last_read, self.requests.numberer()))
    }

    fn add(&mut self, records: Vec<Numbered>, are_last: bool) {
        for numbered in records {
            self.totals.records += 1;
            self.schedule.add(self.requests.item(numbered));
            while self.schedule.is_full() {
                if !self.count_next_batch(Supply::Flowing) {
                    self.count_next_batch(Supply::Stalled);
                }
            }
        }
        if are_last {
            while self.count_next_batch(Supply::Ended) {}
            self.is_complete = true;
        }
    }

    /// False if there is none.
    fn count_next_batch(&mut self, supply: Supply) -> bool {
        let batch = self.schedule.next_batch(supply);
        let has_batch = batch.is_some();
        if let Some(batch) = batch {
            self.totals.load += self.requests.load(&batch);
            self.totals.sent += batch.slots.len();
            self.first_batch.get_or_insert_with(|| batch.clone());
            self.schedule.assume_answered(batch);
        }
        while self.schedule.pop_finished().is_some() {}
        has_batch
    }
}

/// A pipe that has not ended a moment after its first bytes is a live stream. Gives the time of the last read.
fn take_what_comes_at_once(pipe: &Stream, taken: &mut VecDeque<Vec<u8>>) -> Result<Instant> {
    let mut deadline = None;
    let mut bytes = 0;
    loop {
        let chunk = read_chunk(pipe)?;
        let now = Instant::now();
        let patience = deadline.get_or_insert(now + QUIET).checked_duration_since(now);
        let has_ended = chunk.is_empty();
        bytes += chunk.len();
        taken.push_back(chunk);
        if has_ended || bytes > MAX_LOOKAHEAD || patience.is_none() || !pipe.is_ready_within(patience) {
            return Ok(now);
        }
    }
}
