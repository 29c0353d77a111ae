//! The schedule of `--top`: the best of each batch meet again, until one batch holds them all.
//!
//! Winners move up in the order in which their batches were formed, so a cached run forms the same batches again.

use super::numberer::Numbered;
use super::schedule::{Batch, Cache, Capacity, Fate, Heat, Item, MAX_RETRIES, Schedule, Slot, Supply};
use crate::error::{Error, Kind, Result};
use crate::fingerprint::hash_parts;
use crate::prompt::batch;
use blake3::Hash;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

/// A batch of this many times the winners keeps what is sent to 4/3 of the records.
pub const FIELD_PER_WINNER: usize = 4;

/// The rounds of one ranking.
pub struct Tournament<'a> {
    wanted: usize,
    capacity: Capacity,
    cache: Cache<'a>,
    /// The first gets the input, and each other the winners of the one before.
    rounds: Vec<Round>,
    candidates: HashMap<u64, Numbered>,
    again: VecDeque<Batch>,
    finished: VecDeque<(Numbered, Fate)>,
    /// The round of the last batch, once that is formed.
    final_round: Option<usize>,
}

#[derive(Default)]
struct Round {
    waiting: VecDeque<Slot>,
    /// How many batches it has formed, and how many of them have passed their winners on.
    formed: usize,
    passed_on: usize,
    /// The winners of batches that ended before an earlier one.
    early: BTreeMap<usize, Vec<Slot>>,
}

impl<'a> Tournament<'a> {
    /// A batch must have room for more records than are wanted.
    pub fn new(wanted: usize, capacity: Capacity, cache: Cache<'a>) -> Self {
        Self {
            wanted,
            capacity,
            cache,
            rounds: vec![Round::default()],
            candidates: HashMap::new(),
            again: VecDeque::new(),
            finished: VecDeque::new(),
            final_round: None,
        }
    }

    fn has_surplus(&self, round: &Round) -> bool {
        self.capacity.fitting(&round.waiting) < round.waiting.len()
    }

    fn form(&mut self, index: usize) -> Batch {
        let round = &mut self.rounds[index];
        let size = self.capacity.fitting(&round.waiting);
        let batch = Batch {
            heat: Heat { round: index, position: round.formed },
            ..Batch::new(round.waiting.drain(..size).collect(), 0)
        };
        round.formed += 1;
        batch
    }

    /// The highest round goes first, which keeps the candidates few.
    fn form_next(&mut self, supply: Supply) -> Option<Batch> {
        if let Some(index) = self.rounds.iter().rposition(|round| self.has_surplus(round)) {
            return Some(self.form(index));
        }
        if supply != Supply::Ended {
            return None;
        }
        // The lowest round that is not over has all the candidates that it will get.
        let index = self.rounds.iter().position(|round| !round.waiting.is_empty() || round.passed_on < round.formed)?;
        let round = &self.rounds[index];
        if round.waiting.is_empty() {
            return None;
        }
        if round.formed == 0 {
            self.final_round = Some(index);
        }
        Some(self.form(index))
    }

    /// A small remainder goes up unranked, since ranking it would drop too few to pay.
    fn is_worth_a_request(&self, batch: &Batch) -> bool {
        let round = &self.rounds[batch.heat.round];
        let is_remainder = round.waiting.is_empty() && batch.slots.len() < FIELD_PER_WINNER * self.wanted;
        if self.is_final(batch) { batch.slots.len() > 1 } else { !is_remainder }
    }

    fn is_final(&self, batch: &Batch) -> bool {
        self.final_round == Some(batch.heat.round)
    }

    fn read(&self, batch: &Batch, reply: &str) -> std::result::Result<Vec<u32>, String> {
        batch::read_ranking(reply, &batch.ids(), self.wanted.min(batch.slots.len()))
    }

    /// `ranking` has the ids of the winners, best first.
    fn advance(&mut self, batch: Batch, ranking: &[u32]) {
        let is_final = self.is_final(&batch);
        let (mut winners, losers): (Vec<Slot>, Vec<Slot>) =
            batch.slots.into_iter().partition(|slot| ranking.contains(&slot.id));
        winners.sort_by_key(|slot| ranking.iter().position(|id| *id == slot.id));
        self.finish(losers, &Fate::Outranked);
        if is_final {
            self.finish(std::mem::take(&mut winners), &Fate::Chosen);
        }
        let Heat { round: index, position } = batch.heat;
        if index + 1 == self.rounds.len() {
            self.rounds.push(Round::default());
        }
        let [round, next] = &mut self.rounds[index..=index + 1] else { unreachable!("both exist") };
        round.early.insert(position, winners);
        while let Some(winners) = round.early.remove(&round.passed_on) {
            next.waiting.extend(winners.into_iter().map(|slot| Slot { problem: None, ..slot }));
            round.passed_on += 1;
        }
    }

    fn finish(&mut self, slots: Vec<Slot>, fate: &Fate) {
        for slot in slots {
            let numbered = self.candidates.remove(&slot.number).expect("every slot has its record");
            self.finished.push_back((numbered, fate.clone()));
        }
    }

    /// With records this large, a batch could hold no more than its winners, and nothing would ever drop out.
    fn largest_record(&self, slot: &Slot) -> usize {
        self.capacity.bytes.saturating_sub(slot.query.columns().len()) / (self.wanted + 1)
    }
}

fn key_of(batch: &Batch) -> Hash {
    let parts = batch.slots.iter().map(|slot| [&slot.id.to_le_bytes()[..], slot.query.key.as_bytes()].concat());
    hash_parts(parts)
}

impl Schedule for Tournament<'_> {
    fn add(&mut self, item: Item) {
        let Item { numbered, query } = item;
        let fate = match query.map(|query| Slot::new(numbered.number, Arc::new(query))) {
            Err(fate) => fate,
            Ok(slot) if slot.query.media.is_some() => Fate::Failed("an image or PDF cannot be ranked".into()),
            Ok(slot) if slot.line_size() > self.largest_record(&slot) => {
                Fate::Failed(format!("{} records of its size exceed --max-input", self.wanted + 1))
            }
            Ok(slot) => {
                self.rounds[0].waiting.push_back(slot);
                self.candidates.insert(numbered.number, numbered);
                return;
            }
        };
        self.finished.push_back((numbered, fate));
    }

    fn is_full(&self) -> bool {
        self.rounds[0].waiting.len() > self.capacity.records
    }

    fn has_unsent(&self) -> bool {
        false
    }

    fn next_batch(&mut self, supply: Supply) -> Option<Batch> {
        if let Some(batch) = self.again.pop_front() {
            return Some(batch);
        }
        loop {
            let batch = self.form_next(supply)?;
            let known = match self.is_worth_a_request(&batch) {
                true => (self.cache)(&key_of(&batch)).and_then(|reply| self.read(&batch, &reply).ok()),
                false => Some(batch.ids()),
            };
            match known {
                Some(ranking) => self.advance(batch, &ranking),
                None => return Some(batch),
            }
        }
    }

    fn settle(&mut self, mut batch: Batch, reply: std::result::Result<&str, &str>) -> Result<Vec<(Hash, String)>> {
        match reply.map_err(String::from).and_then(|reply| self.read(&batch, reply)) {
            Ok(ranking) => {
                let stored = (key_of(&batch), ranking.iter().map(|id| format!("{id}\n")).collect());
                self.advance(batch, &ranking);
                Ok(vec![stored])
            }
            Err(problem) if batch.retries == MAX_RETRIES => {
                Err(Error::new(Kind::Incomplete, format!("no valid ranking in {} tries: {problem}", MAX_RETRIES + 1)))
            }
            Err(problem) => {
                batch.retries += 1;
                batch.slots[0].problem = Some(problem);
                self.again.push_back(batch);
                Ok(Vec::new())
            }
        }
    }

    fn give_up_on(&mut self, _batch: Batch, _why: &str) -> bool {
        false
    }

    fn assume_answered(&mut self, batch: Batch) {
        let mut ranking = batch.ids();
        ranking.truncate(self.wanted);
        self.advance(batch, &ranking);
    }

    fn pop_finished(&mut self) -> Option<(Numbered, Fate)> {
        self.finished.pop_front()
    }
}
