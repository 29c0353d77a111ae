//! Counting a question's words in a text, in whatever form they stand there.

use super::question::{Question, Term, stem};
use super::words::{is_boundary, joined, small, word_at};
use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// What a related word counts for: `config` for "configuration", or `threadpool` for "pool".
const RELATED: f32 = 0.25;
/// Shorter words are part of too many others.
const SHORTEST_RELATED: usize = 4;
/// Words that share this many letters are related, which also serves languages that have no stemmer here.
const LONG_ROOT: usize = 6;
/// Two words are side by side if no more than " of " stands between them.
const PAIR_GAP: usize = 4;

/// How often a term, or a pair of them, was found.
#[derive(Clone, Copy)]
pub struct Count {
    pub term: u8,
    pub times: f32,
}

impl Count {
    pub fn add_to(self, counts: &mut Vec<Count>) {
        match counts.iter_mut().find(|count| count.term == self.term) {
            Some(count) => count.times += self.times,
            None => counts.push(self),
        }
    }
}

/// Finds the first letters of all terms in one pass, and looks closer only there.
pub struct Finder<'a> {
    pub question: &'a Question,
    openings: AhoCorasick,
    /// The term that each opening belongs to.
    owners: Vec<usize>,
}

impl<'a> Finder<'a> {
    pub fn new(question: &'a Question) -> Self {
        let spelled = question
            .terms
            .iter()
            .enumerate()
            .flat_map(|(index, term)| spellings(&term.opening).into_iter().map(move |spelling| (index, spelling)));
        let (owners, openings): (Vec<usize>, Vec<String>) = spelled.unzip();
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).prefilter(false);
        Self { question, owners, openings: builder.build(openings).expect("there are few, and they are short") }
    }

    pub fn count(&self, text: &str) -> Vec<Count> {
        let mut counts: Vec<Count> = Vec::new();
        let mut add = |term: usize, times: f32| Count { term: term as u8, times }.add_to(&mut counts);
        let mut previous: Option<(usize, usize, f32)> = None;
        for found in self.openings.find_overlapping_iter(text) {
            let term = self.owners[found.pattern()];
            let Some((end, worth)) = compare(&self.question.terms[term], text, found.start()) else { continue };
            add(term, worth);
            if let Some((earlier, earlier_end, earlier_worth)) = previous
                && (earlier_end..=earlier_end + PAIR_GAP).contains(&found.start())
                && let Some(pair) = self.question.pair_of(earlier, term)
            {
                add(pair, worth.min(earlier_worth));
            }
            // An identifier and its first word start together, and it is the word that has a neighbour.
            if previous.is_none_or(|(_, earlier_end, _)| earlier_end <= found.start() || end < earlier_end) {
                previous = Some((term, end, worth));
            }
        }
        counts
    }
}

/// The search ignores case only in ASCII.
fn spellings(opening: &str) -> Vec<String> {
    let (first, rest) = opening.split_at(opening.ceil_char_boundary(1));
    let mut spellings = vec![opening.into(), first.to_uppercase() + rest, opening.to_uppercase()];
    spellings.dedup_by(|one, other| one.eq_ignore_ascii_case(other));
    spellings.extend((first == "i").then(|| format!("İ{rest}")));
    spellings
}

/// Where the word at `start` ends, and what it counts for as this term.
fn compare(term: &Term, text: &str, start: usize) -> Option<(usize, f32)> {
    if term.is_unspaced {
        return Some((start + term.word.len(), 1.0));
    }
    let (shared, length) = shared_start(&term.word, &text[start..]);
    let has_all = shared == term.word.len();
    let starts_word = is_boundary(text, start);
    if has_all && starts_word && is_boundary(text, start + length) {
        return Some((start + length, 1.0));
    }
    // A stem may end in a letter that its word lacks, as "retri" does.
    let has_root = shared + 1 >= term.stem.len();
    let has_stem = shared >= term.stem.len() && shared >= SHORTEST_RELATED;
    if term.word.starts_with(|first: char| first.is_ascii_digit()) || !(starts_word || has_stem) {
        return None;
    }
    if !has_root && shared < SHORTEST_RELATED {
        return None;
    }
    let word = word_at(text, start);
    if starts_word && has_root && stem(&joined(word)) == term.stem {
        return Some((start + word.len(), 1.0));
    }
    let is_abbreviation = word.len() == length && shared >= SHORTEST_RELATED;
    let has_long_root = word.len() >= length && term.word[..shared].chars().count() >= LONG_ROOT;
    (has_stem || is_abbreviation || has_long_root).then_some((start + word.len().max(length), RELATED))
}

/// How many bytes of `word` the text starts with, and how many bytes those are in the text, where case is free and
/// `_` or `-` may stand between them.
fn shared_start(word: &str, text: &str) -> (usize, usize) {
    let (mut shared, mut length) = (0, 0);
    for (at, character) in text.char_indices() {
        if at == length && matches!(character, '_' | '-') {
            continue;
        }

        match word[shared..].chars().next() {
            Some(wanted) if wanted == small(character) => shared += wanted.len_utf8(),
            _ => break,
        }
        length = at + character.len_utf8();
    }
    (shared, length)
}
