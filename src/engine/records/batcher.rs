//! The schedule of a map or a filter: asking once, asking again, and keeping input order.

use super::numberer::Numbered;
use super::schedule::{Batch, Cache, Capacity, Fate, Item, MAX_RETRIES, Query, Schedule, Slot, Supply};
use crate::error::{Error, Kind, Result};
use crate::prompt::batch::{self, AnswerKind};
use crate::text::{clip, flatten};
use blake3::Hash;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// Bounds both the records that wait for their turn to be printed, and those remembered as asked.
const WINDOW_RECORDS: usize = 16_384;
const WINDOW_BYTES: usize = 4 << 20;
/// Large records must still leave enough in the window for a few requests.
const MIN_WINDOW_RECORDS: usize = 8;
/// A smaller batch would spend more on its request than it gains from running beside others.
const MIN_SPREAD_BATCH: usize = 10;
/// A failed batch is asked again in this many pieces.
const RETRY_PIECES: usize = 5;
/// If this many repeats bring nothing, and no reply before them did, the model cannot keep the format.
const MAX_FRUITLESS_REPEATS: usize = 3;

/// How answers are read.
pub struct Grammar<'a> {
    pub kind: AnswerKind,
    pub read: Box<ReadAnswer<'a>>,
}

/// From what follows an id to the answer, or to what is wrong with it.
type ReadAnswer<'a> = dyn Fn(&str, &Query) -> std::result::Result<String, String> + 'a;

/// Puts records into batches, and gives them back in input order once they have answers.
pub struct Batcher<'a> {
    capacity: Capacity,
    /// The last records are spread evenly over this many requests at a time.
    jobs: usize,
    is_spread: bool,
    grammar: Grammar<'a>,
    cache: Cache<'a>,
    window: VecDeque<Entry>,
    window_bytes: usize,
    fresh: VecDeque<Slot>,
    again: VecDeque<Batch>,
    asked: Recent,
    has_answer: bool,
    fruitless_repeats: usize,
}

struct Entry {
    numbered: Numbered,
    query: std::result::Result<Arc<Query>, Fate>,
}

impl Entry {
    fn size(&self) -> usize {
        self.numbered.record.bytes.len().max(self.query.as_ref().map_or(0, |query| query.size()))
    }

    fn fate(&self) -> Option<&Fate> {
        match &self.query {
            Ok(query) => query.fate.get(),
            Err(fate) => Some(fate),
        }
    }
}

impl<'a> Batcher<'a> {
    pub fn new(capacity: Capacity, jobs: usize, grammar: Grammar<'a>, cache: Cache<'a>) -> Self {
        Self {
            capacity,
            jobs,
            is_spread: false,
            grammar,
            cache,
            window: VecDeque::new(),
            window_bytes: 0,
            fresh: VecDeque::new(),
            again: VecDeque::new(),
            asked: Recent::default(),
            has_answer: false,
            fruitless_repeats: 0,
        }
    }

    /// A twin that was asked already, a stored answer, or else a new question.
    fn admit(&mut self, number: u64, query: Query) -> std::result::Result<Arc<Query>, Fate> {
        if let Some(twin) = self.asked.get(&query.key) {
            return Ok(twin);
        }
        if let Some(answer) = (self.cache)(&query.key) {
            return Err(Fate::Answer(answer));
        }
        let query = Arc::new(query);
        self.fresh.push_back(Slot::new(number, query.clone()));
        self.asked.insert(query.clone());
        Ok(query)
    }

    /// Makes batches smaller, so that the last wave of requests uses every job and ends together.
    fn spread(&mut self) {
        let count = self.fresh.len();
        let fewest = count.div_ceil(self.capacity.records);
        let requests = fewest.next_multiple_of(self.jobs).min(count / MIN_SPREAD_BATCH).max(fewest).max(1);
        self.capacity.records = count.div_ceil(requests).max(1);
        self.is_spread = true;
    }

    /// The last try is alone, so that one troublesome record fails no other.
    fn ask_again(&mut self, slots: &[Slot], batch_size: usize, retries: u8) {
        let size = if retries == MAX_RETRIES { 1 } else { batch_size.div_ceil(RETRY_PIECES) };
        self.again.extend(slots.chunks(size).map(|piece| Batch::new(piece.to_vec(), retries)));
    }

    /// With only a few records left, failing each in its place costs next to nothing.
    fn check_format_is_kept(&self, reply: &str) -> Result<()> {
        let left = self.fresh.len() + self.again.iter().map(|batch| batch.slots.len()).sum::<usize>();
        if self.has_answer || self.fruitless_repeats < MAX_FRUITLESS_REPEATS || left <= RETRY_PIECES {
            return Ok(());
        }
        let why = format!("no reply had a usable answer; the last was: {}", clip(&flatten(reply), 100));
        Err(Error::new(Kind::Incomplete, format!("stopped early: {why}")).hint("try another model with -m"))
    }
}

impl Schedule for Batcher<'_> {
    fn add(&mut self, item: Item) {
        let query = item.query.and_then(|query| self.admit(item.numbered.number, query));
        let entry = Entry { numbered: item.numbered, query };
        self.window_bytes += entry.size();
        self.window.push_back(entry);
    }

    fn is_full(&self) -> bool {
        let count = self.window.len();
        count >= WINDOW_RECORDS || (self.window_bytes >= WINDOW_BYTES && count >= MIN_WINDOW_RECORDS)
    }

    fn has_unsent(&self) -> bool {
        !self.fresh.is_empty()
    }

    fn is_in_doubt(&self) -> bool {
        !self.has_answer && !self.again.is_empty()
    }

    fn next_batch(&mut self, supply: Supply) -> Option<Batch> {
        // Repeats go first, since they hold up the output.
        if let Some(batch) = self.again.pop_front() {
            return Some(batch);
        }
        if supply == Supply::Ended && !self.is_spread {
            self.spread();
        }
        let size = self.capacity.fitting(&self.fresh);
        let is_whole = size == self.capacity.records || size < self.fresh.len();
        if size == 0 || (supply == Supply::Flowing && !is_whole) {
            return None;
        }
        Some(Batch::new(self.fresh.drain(..size).collect(), 0))
    }

    fn settle(&mut self, batch: Batch, reply: std::result::Result<&str, &str>) -> Result<Vec<(Hash, String)>> {
        let written = batch::read_answers(reply.unwrap_or_default(), &batch.ids(), self.grammar.kind);
        let missing = reply.err().unwrap_or("the reply had no single answer for its id");
        let batch_size = batch.slots.len();
        let mut answers = Vec::new();
        let mut unanswered = Vec::new();
        for slot in batch.slots {
            let answer =
                written.get(&slot.id).map_or(Err(missing.into()), |written| (self.grammar.read)(written, &slot.query));
            match answer {
                Ok(answer) => {
                    answers.push((slot.query.key, answer.clone()));
                    let _ = slot.query.fate.set(Fate::Answer(answer));
                }
                Err(problem) if batch.retries == MAX_RETRIES => drop(slot.query.fate.set(Fate::Failed(problem))),
                Err(problem) => unanswered.push(Slot { problem: Some(problem), ..slot }),
            }
        }
        self.ask_again(&unanswered, batch_size, batch.retries + 1);
        self.has_answer |= !answers.is_empty();
        self.fruitless_repeats += usize::from(batch.retries > 0 && answers.is_empty());
        self.check_format_is_kept(reply.unwrap_or_else(|why| why))?;
        Ok(answers)
    }

    fn give_up_on(&mut self, batch: Batch, why: &str) -> bool {
        for slot in batch.slots {
            let _ = slot.query.fate.set(Fate::Failed(why.into()));
        }
        true
    }

    fn assume_answered(&mut self, batch: Batch) {
        for slot in batch.slots {
            let _ = slot.query.fate.set(Fate::Blank);
        }
    }

    fn pop_finished(&mut self) -> Option<(Numbered, Fate)> {
        let fate = self.window.front()?.fate()?.clone();
        let entry = self.window.pop_front()?;
        self.window_bytes -= entry.size();
        Some((entry.numbered, fate))
    }
}

/// The queries that were asked last, by their keys.
#[derive(Default)]
struct Recent {
    by_key: HashMap<Hash, Arc<Query>>,
    order: VecDeque<(Hash, usize)>,
    bytes: usize,
}

impl Recent {
    /// One that failed gets another chance.
    fn get(&self, key: &Hash) -> Option<Arc<Query>> {
        self.by_key.get(key).filter(|query| !matches!(query.fate.get(), Some(Fate::Failed(_)))).cloned()
    }

    fn insert(&mut self, query: Arc<Query>) {
        self.bytes += query.size();
        self.order.push_back((query.key, query.size()));
        self.by_key.insert(query.key, query);
        while self.order.len() > WINDOW_RECORDS || self.bytes > WINDOW_BYTES {
            let Some((oldest, size)) = self.order.pop_front() else { break };
            self.by_key.remove(&oldest);
            self.bytes -= size;
        }
    }
}

#[cfg(test)]
#[path = "batcher_tests.rs"]
mod tests;
