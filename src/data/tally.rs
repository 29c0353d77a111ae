//! How many distinct values a column has, and which are common: exact while they are few, then estimated.

use super::value::{Value, clip};
use foldhash::quality::FixedState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hasher};

/// Enough to know a value by, and more than any number or date takes.
const KEPT_BYTES: usize = 80;
/// HyperLogLog with 2^12 registers is within about 2%.
const REGISTER_BITS: u32 = 12;
/// Past this many values, of too many kinds to count, only one in `SAMPLING` is looked up.
const SAMPLED_FROM: u64 = 50_000;
const SAMPLING: u64 = 16;
/// An estimate of fewer than one value in this many is mostly chance.
const RAREST_ESTIMATE: u64 = 200;
/// Once it estimates, it follows only so many values, which stay in the processor's cache.
const CANDIDATES: usize = 1024;
/// As many as a profile ever lists.
const MOST_COMMON: usize = 24;

struct Entry {
    hash: u64,
    count: u64,
    text: Box<str>,
}

pub struct Tally {
    entries: HashTable<Entry>,
    capacity: usize,
    seen: u64,
    /// Empty while the counts are exact.
    registers: Vec<u8>,
}

/// NULL is not among the values.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub distinct: u64,
    /// The commonest first.
    pub common: Vec<(Value<'static>, u64)>,
    pub is_estimate: bool,
}

impl Tally {
    /// It is exact for up to `capacity` distinct values.
    pub fn new(capacity: usize) -> Self {
        Self { entries: HashTable::new(), capacity, seen: 0, registers: Vec::new() }
    }

    /// Texts that differ only in `kind` are different values, as `1` and `"1"` are in JSON.
    #[inline]
    pub fn add(&mut self, text: &str, kind: &str) {
        let mut hasher = FixedState::with_seed(kind.len() as u64).build_hasher();
        hasher.write(text.as_bytes());
        let hash = hasher.finish();
        self.seen += 1;
        let mut weight = 1;
        if !self.registers.is_empty() {
            register(&mut self.registers, hash);
            if self.seen > SAMPLED_FROM {
                // Multiples of the golden ratio never fall in step with a table's own period.
                if self.seen.wrapping_mul(0x9e37_79b9_7f4a_7c15) > u64::MAX / SAMPLING {
                    return;
                }
                weight = SAMPLING;
            }
        }
        match self.entries.find_mut(hash, |entry| entry.hash == hash) {
            Some(entry) => entry.count += weight,
            None => self.insert(Entry { hash, count: weight, text: [kind, &clip(text, KEPT_BYTES)].concat().into() }),
        }
    }

    fn insert(&mut self, entry: Entry) {
        self.entries.insert_unique(entry.hash, entry, |entry| entry.hash);
        if self.entries.len() <= self.capacity {
            return;
        }
        if self.registers.is_empty() {
            self.registers = vec![0; 1 << REGISTER_BITS];
            self.entries.iter().for_each(|entry| register(&mut self.registers, entry.hash));
            self.capacity = self.capacity.min(CANDIDATES);
        }
        let mut counts: Vec<u64> = self.entries.iter().map(|entry| entry.count).collect();
        let cut = counts.len() - 1 - self.capacity / 2;
        let least = *counts.select_nth_unstable(cut).1;
        self.entries.retain(|entry| entry.count > least);
        self.entries.shrink_to(self.capacity + 1, |entry| entry.hash);
    }

    /// `value_of` gets the kind and the text, joined. Where it gives `5` for both `5.0` and `$5`, they count as one.
    pub fn finish(&self, value_of: impl Fn(&str) -> Value<'static>) -> Counts {
        let is_estimate = !self.registers.is_empty();
        let mut values = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            let value = value_of(&entry.text);
            let is_clipped = entry.text.len() > KEPT_BYTES;
            let identity = match value {
                Value::Null => continue,
                Value::Real(real) => (real + 0.0).to_string(),
                _ => value.to_string(),
            };
            values.push(((identity, is_clipped.then_some(entry.hash)), value, entry.count));
        }
        values.sort_by(|a, b| a.0.cmp(&b.0));
        values.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.2 += if is_same { later.2 } else { 0 };
            is_same
        });
        values.sort_by_key(|(_, _, count)| std::cmp::Reverse(*count));
        let distinct = if is_estimate { estimate(&self.registers).min(self.seen) } else { values.len() as u64 };
        let is_told = |count: u64| !is_estimate || count > (self.seen / RAREST_ESTIMATE).max(1);
        let common = values.into_iter().map(|(_, value, count)| (value, count)).filter(|(_, count)| is_told(*count));
        Counts { distinct, common: common.take(MOST_COMMON).collect(), is_estimate }
    }
}

#[inline]
fn register(registers: &mut [u8], hash: u64) {
    let register = &mut registers[(hash >> (64 - REGISTER_BITS)) as usize];
    *register = (*register).max(hash.trailing_zeros().min(64 - REGISTER_BITS) as u8 + 1);
}

/// Flajolet's estimate, with his correction for small counts.
fn estimate(registers: &[u8]) -> u64 {
    let size = registers.len() as f64;
    let unused = registers.iter().filter(|register| **register == 0).count() as f64;
    let raw = 0.7213 * size * size / registers.iter().map(|rank| 0.5_f64.powi(i32::from(*rank))).sum::<f64>();
    (if raw < 2.5 * size && unused > 0.0 { size * (size / unused).ln() } else { raw }) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_its_capacity_it_estimates_and_still_finds_a_value_that_comes_late() {
        let mut tally = Tally::new(256);
        (0..100_000).for_each(|number| tally.add(&number.to_string(), ""));
        (0..10_000).for_each(|_| tally.add("late", ""));
        let counts = tally.finish(|text| Value::Text(text.to_string().into()));
        assert!(counts.is_estimate && counts.distinct.abs_diff(100_001) < 5_000, "{counts:?}");
        let [(value, count)] = &counts.common[..] else { panic!("{counts:?}") };
        assert!(*value == Value::Text("late".into()) && count.abs_diff(10_000) < 300, "{counts:?}");
    }
}
