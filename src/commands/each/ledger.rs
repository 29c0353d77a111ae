//! Which record has which answer: batching, asking once, asking again, and input order. No I/O.

use crate::input::records::{Record, Unreadable};
use crate::prompt::batch;
use blake3::Hash;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, OnceLock};

const RETRIES: u8 = 2;
/// Answers can be as long as their records, and a long reply is slow and often cut.
const MAX_BATCH_BYTES: usize = 32 << 10;
/// Bounds both the records that wait for their turn to be printed, and those remembered as asked.
const WINDOW_RECORDS: usize = 16_384;
const WINDOW_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Blank,
    Answer(String),
    Failed(String),
}

/// Identical records share one.
type Cell = Arc<OnceLock<Outcome>>;

pub struct Ask {
    pub id: u64,
    /// The record as the model gets it.
    pub line: String,
    /// What was wrong with the last answer.
    pub problem: Option<String>,
    key: Hash,
    retries: u8,
    cell: Cell,
}

pub type Batch = Vec<Ask>;

pub struct Entry {
    pub number: u64,
    pub record: Record,
    cell: Cell,
}

pub struct Ledger {
    /// Stands for everything but the record that decides its answer.
    salt: Hash,
    batch_size: usize,
    batch_bytes: usize,
    pub count: u64,
    window: VecDeque<Entry>,
    window_bytes: usize,
    fresh: VecDeque<Ask>,
    again: VecDeque<Batch>,
    asked: HashMap<Hash, Cell>,
    asked_order: VecDeque<(Hash, usize)>,
    asked_bytes: usize,
}

impl Ledger {
    pub fn new(salt: Hash, batch_size: usize, max_bytes: usize) -> Self {
        Self {
            salt,
            batch_size,
            batch_bytes: max_bytes.min(MAX_BATCH_BYTES),
            count: 0,
            window: VecDeque::new(),
            window_bytes: 0,
            fresh: VecDeque::new(),
            again: VecDeque::new(),
            asked: HashMap::new(),
            asked_order: VecDeque::new(),
            asked_bytes: 0,
        }
    }

    pub fn add(&mut self, record: Record, cached: impl FnOnce(&Hash) -> Option<String>) {
        self.count += 1;
        let settled = |outcome| Arc::new(OnceLock::from(outcome));
        let cell = match &record.text {
            Err(Unreadable::Binary) => settled(Outcome::Failed("it holds a NUL byte".into())),
            Err(Unreadable::TooLong) => settled(Outcome::Failed("it exceeds --max-input".into())),
            Ok(text) if text.trim().is_empty() => settled(Outcome::Blank),
            Ok(text) => {
                let key = blake3::keyed_hash(self.salt.as_bytes(), text.as_bytes());
                let known =
                    self.asked.get(&key).filter(|cell| !matches!(cell.get(), Some(Outcome::Failed(_)))).cloned();
                known.or_else(|| cached(&key).map(Outcome::Answer).map(settled)).unwrap_or_else(|| self.ask(key, text))
            }
        };
        self.window_bytes += record.bytes.len();
        self.window.push_back(Entry { number: self.count, record, cell });
    }

    fn ask(&mut self, key: Hash, text: &str) -> Cell {
        let cell = Cell::default();
        self.fresh.push_back(Ask {
            id: self.count,
            line: batch::line(self.count, text),
            problem: None,
            key,
            retries: 0,
            cell: cell.clone(),
        });
        self.asked.insert(key, cell.clone());
        self.asked_order.push_back((key, text.len()));
        self.asked_bytes += text.len();
        while self.asked_order.len() > WINDOW_RECORDS || self.asked_bytes > WINDOW_BYTES {
            let Some((oldest, size)) = self.asked_order.pop_front() else { break };
            self.asked.remove(&oldest);
            self.asked_bytes -= size;
        }
        cell
    }

    pub fn is_full(&self) -> bool {
        self.window.len() >= WINDOW_RECORDS || self.window_bytes >= WINDOW_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.window.is_empty()
    }

    pub fn has_unsent(&self) -> bool {
        !self.fresh.is_empty()
    }

    /// Repeats go first, since they hold up the output. A part batch leaves only if `flush` is set.
    pub fn next_batch(&mut self, flush: bool) -> Option<Batch> {
        self.again.pop_front().or_else(|| {
            let mut bytes = 0;
            let fits = |ask: &&Ask| {
                bytes += ask.line.len();
                bytes <= self.batch_bytes
            };
            let size = self.fresh.iter().take(self.batch_size).take_while(fits).count().max(1);
            let is_whole = size == self.batch_size || size < self.fresh.len();
            (self.has_unsent() && (is_whole || flush)).then(|| self.fresh.drain(..size).collect())
        })
    }

    /// `check` turns an answer's JSON into what is printed. Returns the new answers, for the cache.
    pub fn settle(
        &mut self,
        batch: Batch,
        reply: Result<&str, &str>,
        check: impl Fn(&str) -> Result<String, String>,
    ) -> Vec<(Hash, String)> {
        let ids: Vec<u64> = batch.iter().map(|ask| ask.id).collect();
        let answers = batch::read_answers(reply.unwrap_or_default(), &ids);
        let (mut settled, mut unanswered) = (Vec::new(), VecDeque::new());
        for ask in batch {
            let missing = || reply.err().unwrap_or("the reply had no single answer for its id").to_string();
            match answers.get(&ask.id).ok_or_else(missing).and_then(|json| check(json)) {
                Ok(answer) => {
                    settled.push((ask.key, answer.clone()));
                    let _ = ask.cell.set(Outcome::Answer(answer));
                }
                Err(problem) if ask.retries == RETRIES => drop(ask.cell.set(Outcome::Failed(problem))),
                Err(problem) => unanswered.push_back(Ask { problem: Some(problem), retries: ask.retries + 1, ..ask }),
            }
        }
        // The last try is alone, so that one troublesome record fails no other.
        let size = if unanswered.front().is_some_and(|ask| ask.retries == RETRIES) { 1 } else { ids.len().div_ceil(5) };
        while !unanswered.is_empty() {
            self.again.push_back(unanswered.drain(..size.min(unanswered.len())).collect());
        }
        settled
    }

    pub fn close(batch: Batch, outcome: &Outcome) {
        for ask in batch {
            let _ = ask.cell.set(outcome.clone());
        }
    }

    /// The next record in input order, once it has its outcome.
    pub fn pop_finished(&mut self) -> Option<(Entry, Outcome)> {
        let outcome = self.window.front()?.cell.get()?.clone();
        let entry = self.window.pop_front()?;
        self.window_bytes -= entry.record.bytes.len();
        Some((entry, outcome))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use rand::prelude::*;

    /// A model that answers each record with its own text, and then mangles the reply.
    fn unreliable_reply(batch: &Batch, fault_rate: f64, random: &mut StdRng) -> String {
        let mut lines = Vec::new();
        for ask in batch {
            let right = ask.line.trim_end().replacen("\"text\"", "\"answer\"", 1);
            match random.random_bool(fault_rate).then(|| random.random_range(0..6)) {
                None => lines.push(right),
                Some(0) => {}
                Some(1) => lines.push(right[..right.floor_char_boundary(random.random_range(0..right.len()))].into()),
                Some(2) => lines.extend([right, format!(r#"{{"id":{},"answer":"wrong"}}"#, ask.id)]),
                Some(3) => lines.push(format!(r#"{{"id":{},"answer":"wrong"}}"#, ask.id + 1000)),
                Some(4) => lines.push(format!(r#"{{"id":"{}x","answer":"wrong"}}"#, ask.id)),
                Some(_) => lines.extend(["```json".into(), right]),
            }
        }
        lines.shuffle(random);
        lines.join("\n")
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_record_gets_its_own_answer_or_a_failure(
            texts in prop::collection::vec(r#"[a-c "{}語]{0,4}"#, 0..80),
            batch_size in 1..30usize,
            fault_rate in prop_oneof![Just(0.0), 0.0..1.0],
            seed: u64,
        ) {
            let mut random = StdRng::seed_from_u64(seed);
            let mut ledger = Ledger::new(blake3::hash(b""), batch_size, 300);
            for text in &texts {
                ledger.add(Record { bytes: Vec::new(), text: Ok(text.clone()) }, |_| None);
            }
            let (mut in_flight, mut sent) = (Vec::new(), 0);
            loop {
                in_flight.extend(std::iter::from_fn(|| ledger.next_batch(true)));
                in_flight.shuffle(&mut random);
                let Some(batch) = in_flight.pop() else { break };
                sent += batch.len();
                prop_assert!(batch.len() <= batch_size && batch.iter().map(|ask| ask.line.len()).sum::<usize>() <= 300);
                let reply = unreliable_reply(&batch, fault_rate, &mut random);
                ledger.settle(batch, Ok(&reply), |json| serde_json::from_str(json).map_err(|error| error.to_string()));
            }
            for text in &texts {
                match ledger.pop_finished().unwrap().1 {
                    Outcome::Blank => prop_assert!(text.trim().is_empty()),
                    Outcome::Answer(answer) => prop_assert_eq!(&answer, text),
                    Outcome::Failed(_) => prop_assert!(fault_rate > 0.0),
                }
            }
            let distinct = texts.iter().filter(|text| !text.trim().is_empty()).collect::<std::collections::HashSet<_>>().len();
            let most = if fault_rate == 0.0 { distinct } else { distinct * 3 };
            prop_assert!(ledger.is_empty() && sent <= most);
        }
    }
}
