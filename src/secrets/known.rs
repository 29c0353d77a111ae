//! Finding values again that were once found by their name, and now stand without it.

use super::context::starts_word;
use super::rules::names::Evidence;
use super::rules::values::evidence;
use std::ops::Range;

/// Shorter values turn up by chance.
const MIN_LENGTH: usize = 8;
const MAX_LENGTH: usize = 256;
/// With the few hundred values of a repository, hardly any place passes by chance, and the slots still fit a cache.
const MIN_SLOTS: usize = 1 << 16;
const LENGTH_BITS: usize = u32::BITS as usize;

/// Rules out most places at once. It grows a value at a time, which a multi-pattern automaton can't.
#[derive(Clone, Default)]
pub struct Known {
    /// For the hash of a value's first bytes, a bit for its length modulo `LENGTH_BITS`.
    slots: Vec<u32>,
    count: usize,
    longest: usize,
}

/// Not a value such as `postgres`, which means other things elsewhere.
pub fn is_distinctive(value: &str) -> bool {
    let is_passphrase = value.split(' ').count() >= 3;
    (MIN_LENGTH..=MAX_LENGTH).contains(&value.len()) && (is_passphrase || evidence(value) >= Evidence::Mixed)
}

impl Known {
    /// Has room for as many values again.
    pub fn of(values: &[&str]) -> Self {
        let mut known =
            Self { slots: vec![0; (2 * values.len()).next_power_of_two().max(MIN_SLOTS)], ..Self::default() };
        values.iter().for_each(|value| known.add(value));
        known
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_full(&self) -> bool {
        self.count >= self.slots.len()
    }

    pub fn add(&mut self, value: &str) {
        let slot = self.slot(value.as_bytes().first_chunk().expect("it is distinctive"));
        self.slots[slot] |= 1 << (value.len() % LENGTH_BITS);
        self.longest = self.longest.max(value.len());
        self.count += 1;
    }

    fn slot(&self, start: &[u8; MIN_LENGTH]) -> usize {
        (u64::from_le_bytes(*start).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & (self.slots.len() - 1)
    }

    /// The lengths that a slot's bits may stand for, the longest first.
    fn lengths(&self, bits: u32) -> impl Iterator<Item = usize> {
        let without_highest = |bits: &u32| Some(bits ^ (1 << bits.ilog2())).filter(|rest| *rest != 0);
        let remainders = std::iter::successors(Some(bits), without_highest).map(|bits| bits.ilog2() as usize);
        let wholes = (0..=self.longest / LENGTH_BITS).rev().map(|times| times * LENGTH_BITS);
        let all = wholes.flat_map(move |whole| remainders.clone().map(move |remainder| whole + remainder));
        all.filter(|length| (MIN_LENGTH..=self.longest).contains(length))
    }

    /// The places where a value that `is_wanted` stands as a word of its own.
    pub fn find(&self, text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        if self.count == 0 {
            return found;
        }
        let mut starts = text.as_bytes().array_windows().enumerate();
        while let Some((at, start)) = starts.find(|(_, start)| self.slots[self.slot(start)] != 0) {
            if found.last().is_none_or(|last| last.end <= at) && may_start(text, at) {
                let mut places = self.lengths(self.slots[self.slot(start)]).map(|length| at..at + length);
                found.extend(places.find(|place| may_end(text, place.end) && is_wanted(&text[place.clone()])));
            }
        }
        found
    }
}

fn may_start(text: &str, at: usize) -> bool {
    let is_word = text.as_bytes()[at].is_ascii_alphanumeric();
    text.is_char_boundary(at) && (!is_word || starts_word(text, at) || text[..at].ends_with(" -p"))
}

fn may_end(text: &str, end: usize) -> bool {
    let is_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    text.is_char_boundary(end) && !(is_word(end - 1) && is_word(end))
}
