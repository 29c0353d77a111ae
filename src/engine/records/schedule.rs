//! What the two ways of grouping records into requests have in common.

use super::numberer::Numbered;
use crate::error::Result;
use crate::model::Block;
use crate::prompt::batch;
use blake3::Hash;
use std::sync::{Arc, OnceLock};

/// Ids wrap here, since a longer number would cost another token in every answer.
const MAX_ID: u64 = crate::config::MAX_BATCH as u64;
/// A batch is sent at most this many times more.
pub const MAX_RETRIES: u8 = 2;

/// What became of a record.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Blank,
    /// With placeholders.
    Answer(String),
    Failed(String),
    /// It is among the best.
    Chosen,
    Outranked,
}

/// A record as the model gets it. Identical records share one, and so its answer.
pub struct Query {
    pub json: String,
    /// For a row, the line that names its columns. A batch has that once.
    pub columns: Option<Arc<str>>,
    /// An image or PDF, which goes in a request of its own.
    pub media: Option<Block>,
    /// Stands for all that decides the answer.
    pub key: Hash,
    pub fate: OnceLock<Fate>,
}

impl Query {
    pub fn columns(&self) -> &str {
        self.columns.as_deref().unwrap_or_default()
    }

    pub fn size(&self) -> usize {
        self.json.len() + self.media.as_ref().map_or(0, Block::size)
    }
}

/// A record that is ready to be scheduled, or whose fate is clear without a model.
pub struct Item {
    pub numbered: Numbered,
    pub query: std::result::Result<Query, Fate>,
}

/// A query's place in a batch.
#[derive(Clone)]
pub struct Slot {
    /// Set when the batch is formed.
    pub id: u32,
    pub number: u64,
    pub query: Arc<Query>,
    /// What was wrong with the last answer.
    pub problem: Option<String>,
}

impl Slot {
    pub fn new(number: u64, query: Arc<Query>) -> Self {
        Self { id: 0, number, query, problem: None }
    }

    /// With the longest id, since it has none yet.
    pub fn line_size(&self) -> usize {
        batch::line_size(MAX_ID as u32, &self.query.json)
    }
}

/// The records of one request.
#[derive(Clone)]
pub struct Batch {
    pub slots: Vec<Slot>,
    pub retries: u8,
    pub heat: Heat,
}

/// A batch's place in a tournament.
#[derive(Clone, Copy, Default)]
pub struct Heat {
    pub round: usize,
    pub position: usize,
}

impl Batch {
    /// An id is the record's number as long as that is short, and free in this batch.
    pub fn new(mut slots: Vec<Slot>, retries: u8) -> Self {
        let mut is_taken = [false; MAX_ID as usize];
        for slot in &mut slots {
            let mut index = ((slot.number - 1) % MAX_ID) as usize;
            while is_taken[index] {
                index = (index + 1) % is_taken.len();
            }
            is_taken[index] = true;
            slot.id = index as u32 + 1;
        }
        Self { slots, retries, heat: Heat::default() }
    }

    /// The line that names the columns, if the records are rows.
    pub fn columns(&self) -> &str {
        self.slots.first().map_or("", |slot| slot.query.columns())
    }

    pub fn ids(&self) -> Vec<u32> {
        self.slots.iter().map(|slot| slot.id).collect()
    }
}

/// How much may go into one request.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub records: usize,
    pub bytes: usize,
}

impl Capacity {
    /// How many of the first slots make a batch: at least one, if there are any.
    pub fn fitting<'a>(self, slots: impl IntoIterator<Item = &'a Slot>) -> usize {
        let mut count = 0;
        let mut bytes = 0;
        for slot in slots.into_iter().take(self.records) {
            if slot.query.media.is_some() {
                return count.max(1);
            }
            bytes += slot.line_size() + if count == 0 { slot.query.columns().len() } else { 0 };
            if bytes > self.bytes && count > 0 {
                break;
            }
            count += 1;
        }
        count
    }
}

/// Whether more records are on their way.
#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    Flowing,
    /// Not soon, so a part batch should leave.
    Stalled,
    Ended,
}

/// Looks up a stored answer.
pub type Cache<'a> = Box<dyn Fn(&Hash) -> Option<String> + 'a>;

/// Decides which records go together, and what a reply means for them. It does no I/O.
pub trait Schedule {
    fn add(&mut self, item: Item);

    /// It should get no more records until some have finished.
    fn is_full(&self) -> bool;

    /// A part batch is waiting.
    fn has_unsent(&self) -> bool;

    /// No reply has been usable yet, so only one request should be in flight.
    fn is_in_doubt(&self) -> bool {
        false
    }

    fn next_batch(&mut self, supply: Supply) -> Option<Batch>;

    /// Takes the reply, or why it was incomplete. Gives what to store in the cache. An error ends the run.
    fn settle(&mut self, batch: Batch, reply: std::result::Result<&str, &str>) -> Result<Vec<(Hash, String)>>;

    /// The request failed, and may have been billed. False if the run cannot go on without it.
    fn give_up_on(&mut self, batch: Batch, why: &str) -> bool;

    /// For counting: goes on as if the batch had been answered.
    fn assume_answered(&mut self, batch: Batch);

    /// The next record to report.
    fn pop_finished(&mut self) -> Option<(Numbered, Fate)>;
}
