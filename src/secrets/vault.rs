//! The secrets of one run or conversation, each behind its placeholder.

use super::finding::Finding;
use super::known::{self, Known};
use super::placeholder::{self, Placeholder};
use super::quoting::Written;
use super::rules::formats;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::ops::Range;

/// More would take longer to hand to the pool than a follow-up is worth.
const MAX_HELD_BYTES: usize = 4 << 20;

/// It holds the real values, so it must never be written to disk.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Contents")]
pub struct Vault {
    #[serde(flatten)]
    contents: Contents,
    /// Places in `contents.entries`, by the hash of their value.
    #[serde(skip)]
    by_value: HashTable<u32>,
    #[serde(skip)]
    hasher: foldhash::fast::RandomState,
    #[serde(skip)]
    known: Known,
    /// An earlier turn may have had placeholders that this vault never heard of.
    #[serde(skip)]
    may_have_lost: bool,
}

/// All of a vault but its indexes. A log may hold a token on every line, so no value has memory of its own.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Contents {
    /// All values, end to end.
    values: String,
    /// By rising number.
    entries: Vec<Entry>,
    kinds: Vec<String>,
    /// Spellings that are hidden wherever they stand alone, and get an entry once they do: a value with other escapes,
    /// or one of which a gate has hidden only pieces.
    expected: BTreeMap<String, (u8, Written)>,
    /// The placeholders that were in the input and kept their number, by that.
    kept: BTreeMap<u32, BTreeSet<String>>,
    /// The numbers of placeholders from earlier turns, whose values are no longer known.
    lost: BTreeSet<u32>,
    /// The highest number that was issued. One below it without an entry is kept, or lost.
    last_number: u32,
    /// A key of many lines is one secret.
    secrets: usize,
    /// A piece of the secret that was found last is in that count.
    has_counted_last: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry {
    /// Where it ends in `values`.
    end: usize,
    number: u32,
    /// Its place in `kinds`.
    kind: u8,
    written: Written,
    role: Role,
    /// It is no further piece or spelling of a secret before it.
    starts_secret: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Role {
    /// A secret that is hidden wherever it stands alone.
    Known,
    /// One that a scan finds by itself, or that may mean other things elsewhere.
    Found,
    /// A placeholder that was in the input, and needed another number.
    Text,
}

/// What a placeholder stands for.
pub struct Secret<'a> {
    /// As it was spelled in the input.
    pub value: &'a str,
    pub kind: &'a str,
    pub written: Written,
    /// It is a placeholder that was in the input, and no secret.
    pub is_text: bool,
}

impl From<Contents> for Vault {
    fn from(contents: Contents) -> Self {
        let mut vault = Self { contents, ..Self::default() };
        (0..vault.contents.entries.len()).for_each(|index| vault.index(index));
        vault.known = Known::of(&vault.contents.known_values());
        vault
    }
}

impl Contents {
    fn known_values(&self) -> Vec<&str> {
        let known = (0..self.entries.len()).filter(|index| self.entries[*index].role == Role::Known);
        known.map(|index| self.value(index)).chain(self.expected.keys().map(String::as_str)).collect()
    }

    fn kind_index(&mut self, kind: &str) -> u8 {
        let index = self.kinds.iter().position(|known| known == kind).unwrap_or_else(|| {
            self.kinds.push(kind.into());
            self.kinds.len() - 1
        });
        u8::try_from(index).expect("the rules know fewer kinds")
    }

    fn value(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before].end);
        &self.values[start..self.entries[index].end]
    }
}

impl Vault {
    /// How many different secrets were replaced.
    pub fn count(&self) -> usize {
        self.contents.secrets
    }

    /// How many of the secrets above this number had a placeholder sent.
    pub fn count_sent(&self, above: u32, was_sent: impl Fn(u32) -> bool) -> usize {
        let entries = &self.contents.entries;
        let newer = &entries[entries.partition_point(|entry| entry.number <= above)..];
        let is_sent = |piece: &Entry| piece.role != Role::Text && was_sent(piece.number);
        newer.chunk_by(|_, next| !next.starts_secret).filter(|pieces| pieces.iter().any(is_sent)).count()
    }

    pub fn last_number(&self) -> u32 {
        self.contents.last_number
    }

    /// For a follow-up, until the pool hands over the earlier turn's own.
    pub fn of_unknown_past() -> Self {
        Self { may_have_lost: true, ..Self::default() }
    }

    pub(super) fn may_have_lost(&self) -> bool {
        self.may_have_lost
    }

    /// Whether no placeholder has anything behind it, or ever had.
    pub fn is_empty(&self) -> bool {
        self.contents.last_number == 0 && self.contents.lost.is_empty() && !self.may_have_lost
    }

    /// What a follow-up gets, if anything. Of very many secrets, that is those whose placeholders were sent.
    pub fn for_follow_up(&self, was_sent: impl Fn(u32) -> bool) -> Option<Self> {
        let all = &self.contents;
        if all.values.len() <= MAX_HELD_BYTES {
            return (!all.entries.is_empty() || !all.kept.is_empty()).then(|| self.clone());
        }
        let (kinds, kept, lost) = (all.kinds.clone(), all.kept.clone(), all.lost.clone());
        let mut held = Contents { kinds, kept, lost, last_number: all.last_number, ..Contents::default() };
        for (index, entry) in all.entries.iter().enumerate().filter(|(_, entry)| was_sent(entry.number)) {
            held.values.push_str(all.value(index));
            held.entries.push(Entry { end: held.values.len(), ..*entry });
        }
        Some(held.into())
    }

    pub fn has_secret(&self, number: u32) -> bool {
        self.secret(number).is_some_and(|secret| !secret.is_text)
    }

    pub(super) fn known_count(&self) -> usize {
        self.known.count()
    }

    /// The places where a value stands alone that is hidden wherever it does.
    pub(super) fn find_known(&self, text: &str) -> Vec<Range<usize>> {
        let is_known = |index: usize| self.contents.entries[index].role == Role::Known;
        self.known.find(text, |value| {
            self.index_of(value).is_some_and(is_known) || self.contents.expected.contains_key(value)
        })
    }

    pub(super) fn secret(&self, number: u32) -> Option<Secret<'_>> {
        self.contents
            .entries
            .binary_search_by_key(&number, |entry| entry.number)
            .ok()
            .map(|index| self.secret_at(index))
    }

    fn secret_at(&self, index: usize) -> Secret<'_> {
        let Entry { kind, written, role, .. } = self.contents.entries[index];
        let (value, kind) = (self.contents.value(index), &self.contents.kinds[usize::from(kind)]);
        Secret { value, kind, written, is_text: role == Role::Text }
    }

    pub(super) fn has_kind(&self, kind: &str) -> bool {
        self.contents.kinds.iter().any(|issued| issued == kind)
    }

    pub(super) fn is_lost(&self, number: u32) -> bool {
        let was_dropped =
            (1..=self.contents.last_number).contains(&number) && !self.contents.kept.contains_key(&number);
        self.contents.lost.contains(&number) || was_dropped && self.secret(number).is_none()
    }

    /// Whether it was in the input with this number, and so is only text.
    pub(super) fn is_kept(&self, found: &Placeholder) -> bool {
        self.contents.kept.get(&found.number.unwrap_or(0)).is_some_and(|kinds| kinds.contains(&found.kind))
    }

    /// Lets a placeholder from the input stay as it is, unless its number has a meaning already.
    pub(super) fn keep(&mut self, found: Placeholder) -> bool {
        // No secret has the number 0.
        let number = found.number.unwrap_or(0);
        let is_free = self.secret(number).is_none() && !self.is_lost(number);
        if is_free {
            self.contents.kept.entry(number).or_default().insert(found.kind);
        }
        is_free
    }

    /// Keeps the number of a placeholder from an earlier turn from any new secret.
    pub(super) fn adopt(&mut self, number: u32) {
        if self.secret(number).is_none() && !self.contents.kept.contains_key(&number) {
            self.contents.lost.insert(number);
        }
    }

    /// The placeholder for what was found, which is new unless the value has one.
    pub(super) fn admit(&mut self, value: &str, finding: &Finding) -> String {
        self.contents.has_counted_last &= finding.continues;
        let index = self.index_of(value).unwrap_or_else(|| self.insert(value, finding));
        placeholder::spell(self.secret_at(index).kind, self.contents.entries[index].number)
    }

    /// Has `find_known` look for a spelling that has no entry.
    pub(super) fn expect(&mut self, spelling: &str, kind: &str, written: Written) {
        if known::is_distinctive(spelling) && self.index_of(spelling).is_none() {
            let kind = self.contents.kind_index(kind);
            if self.contents.expected.insert(spelling.into(), (kind, written)).is_none() {
                self.make_known(spelling);
            }
        }
    }

    fn make_known(&mut self, value: &str) {
        if self.known.is_full() {
            self.known = Known::of(&self.contents.known_values());
        } else {
            self.known.add(value);
        }
    }

    fn insert(&mut self, value: &str, finding: &Finding) -> usize {
        let role = match value {
            _ if finding.is_placeholder() => Role::Text,
            _ if known::is_distinctive(value) && !formats::is_token(value) => Role::Known,
            _ => Role::Found,
        };
        let contents = &mut self.contents;
        let starts_secret = role != Role::Text && !contents.has_counted_last && !contents.expected.contains_key(value);
        if starts_secret {
            contents.secrets += 1;
            contents.has_counted_last = true;
        }
        let mut number = contents.last_number + 1;
        while contents.kept.contains_key(&number) || contents.lost.contains(&number) {
            number += 1;
        }
        let (kind, written) = match contents.expected.get(value) {
            Some(expected) => *expected,
            None => (contents.kind_index(finding.kind), finding.written.unwrap_or_default()),
        };
        contents.last_number = number;
        contents.values.push_str(value);
        contents.entries.push(Entry { end: contents.values.len(), number, kind, written, role, starts_secret });
        let index = contents.entries.len() - 1;
        self.index(index);
        if role == Role::Known {
            self.make_known(value);
        }
        if role == Role::Known && value.contains(['"', '\'', '\\', '&']) {
            let plain = written.unescape(value);
            for other in [Written::Plainly, Written::InString, Written::InCell] {
                self.expect(&other.escape(&plain), finding.kind, other);
            }
        }
        index
    }

    fn index_of(&self, value: &str) -> Option<usize> {
        let is_equal = |index: &u32| self.contents.value(*index as usize) == value;
        self.by_value.find(self.hasher.hash_one(value), is_equal).map(|index| *index as usize)
    }

    fn index(&mut self, index: usize) {
        let hash = |index: &u32| self.hasher.hash_one(self.contents.value(*index as usize));
        self.by_value.insert_unique(hash(&(index as u32)), index as u32, hash);
    }
}
