//! The words of a search, and how well a text fits them. Every typed character is literal.

use memchr::memmem::Finder;
use regex::bytes::Regex;
use std::ops::Range;

const QUESTION_WEIGHT: f64 = 3.0;
/// What a match inside a longer word counts, against 1 for a whole word.
const PART_OF_A_WORD: f64 = 0.3;
const MAX_COUNTED: usize = 8;
const MAX_HIGHLIGHTED: usize = 20;

/// The words of a search. All must occur, anywhere, in any case.
pub struct Terms {
    words: Vec<Finder<'static>>,
    /// The same words, for text that has not been put in lower case. The longest, likely the rarest, comes first.
    sieves: Vec<Regex>,
    /// Several words in a row, as they were typed.
    phrase: Option<Finder<'static>>,
}

impl Terms {
    pub fn new(typed: &str) -> Self {
        let folded = fold(typed);
        let mut words: Vec<&str> = folded.split_whitespace().collect();
        let finder = |text: &str| Finder::new(text).into_owned();
        let phrase = if words.len() > 1 { Some(finder(&words.join(" "))) } else { None };
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let sieves = words.iter().filter_map(|word| sieve(word)).collect();
        Self { sieves, words: words.into_iter().map(finder).collect(), phrase }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// A test that is far quicker than `score`, and lets through whatever that does.
    pub(super) fn may_be_in(&self, question: &[u8], answer: &[u8]) -> bool {
        self.sieves.iter().all(|word| word.is_match(question) || word.is_match(answer))
    }

    /// Where they occur, counted in characters.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let folded = fold(text);
        let characters_before = |at: usize| folded[..at].chars().count();
        let mut places = Vec::new();
        for word in &self.words {
            for at in word.find_iter(folded.as_bytes()).take(MAX_HIGHLIGHTED) {
                places.push(characters_before(at)..characters_before(at + word.needle().len()));
            }
        }
        places.sort_by_key(|place| place.start);
        places
    }

    /// `None` unless every word occurs.
    pub(super) fn score(&self, question: &str, answer: &str) -> Option<f64> {
        let question = fold(question);
        let answer = fold(answer);
        let in_both = |term: &Finder| QUESTION_WEIGHT * weigh(term, &question) + weigh(term, &answer);
        let mut total = 0.0;
        for word in &self.words {
            let score = in_both(word);
            if score == 0.0 {
                return None;
            }
            total += score;
        }
        Some(total + self.phrase.as_ref().map_or(0.0, in_both))
    }
}

/// `None` for a word that is too long for a pattern. `fold` takes the Turkish `İ` for an `i`, and patterns don't.
fn sieve(word: &str) -> Option<Regex> {
    Regex::new(&format!("(?i){}", regex::escape(word).replace('i', "[iİ]"))).ok()
}

/// From 0 towards 1. Each further match adds less, and a short text counts more than a long one.
fn weigh(term: &Finder, text: &str) -> f64 {
    let mut hits = 0.0;
    for start in term.find_iter(text.as_bytes()).take(MAX_COUNTED) {
        let end = start + term.needle().len();
        let is_part = text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
        hits += if is_part { PART_OF_A_WORD } else { 1.0 };
    }
    hits / (hits + 0.5 + text.len() as f64 / 400.0)
}

/// Lower case, one character for one, so that a position in it is a position in the original.
fn fold(text: &str) -> String {
    // Most text has no capitals beyond ASCII, and this way is many times quicker.
    if text.is_ascii() || text.chars().all(|character| character.is_ascii() || fold_character(character) == character) {
        return text.to_ascii_lowercase();
    }
    text.chars().map(fold_character).collect()
}

fn fold_character(character: char) -> char {
    match character {
        '\0'..='\x7f' => character.to_ascii_lowercase(),
        'ς' => 'σ',
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}
