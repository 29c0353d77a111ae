//! The words of a question that are worth finding in the input.

use regex::bytes::{Regex, RegexBuilder};

const MAX_WORDS: usize = 32;
const LONGEST_WORD: usize = 80;

/// Words that say how to answer, or that are looked for anyway.
const COMMON: &str = "about after all also and answer any anything are before blame brief briefly broke broken build but can cause caused command \
    could describe did does doing done each error errors explain fail failed failing fails failure failures file find \
    first fix for from give going had happen happened has have here how input into its just last likely line lines \
    list log logs look many may mean means more most much name next not now often one only our out output please \
    problem reason root run say see short should show some suggest summarise summarize summary tell than that the \
    their them then there these they this those time times use very was went were what when where which who why will \
    with would wrong you your";

/// What the user asked, as words to look for.
#[derive(Clone)]
pub struct Question {
    /// In lower case, the longest first, so that of two that start alike the longer is found.
    words: Vec<String>,
    pattern: Option<Regex>,
}

impl Question {
    pub fn new(question: &str) -> Self {
        let mut words: Vec<String> = Vec::new();
        for word in question.split(|c: char| !c.is_alphanumeric() && !"_-./:@".contains(c)) {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
            if (3..=LONGEST_WORD).contains(&word.len()) && !COMMON.split(' ').any(|common| common == word) {
                words.push(stem(&word).into());
            }
        }
        words.sort_by(|one, other| other.len().cmp(&one.len()).then(one.cmp(other)));
        words.dedup();
        words.truncate(MAX_WORDS);
        Self::of_words(words)
    }

    fn of_words(words: Vec<String>) -> Self {
        if words.is_empty() {
            return Self { words, pattern: None };
        }
        let escaped: Vec<String> = words.iter().map(|word| regex::escape(word)).collect();
        let pattern = RegexBuilder::new(&escaped.join("|")).case_insensitive(true).build().ok();
        Self { words, pattern }
    }

    /// The same question without some of its words.
    pub fn without(&self, is_dropped: impl Fn(&str) -> bool) -> Self {
        Self::of_words(self.words.iter().filter(|word| !is_dropped(word)).cloned().collect())
    }

    /// Each word of the question in `text`, with where it starts.
    pub fn matches<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (usize, &'a str)> {
        let found = self.pattern.iter().flat_map(|pattern| pattern.find_iter(text));
        // "test" is not in "latest", but it is in "unitTest".
        let starts_word = |at: usize| at == 0 || !text[at - 1].is_ascii_lowercase() || !text[at].is_ascii_lowercase();
        found
            .filter(move |found| starts_word(found.start()))
            .filter_map(|found| Some((found.start(), self.word_for(found.as_bytes())?)))
    }

    fn word_for(&self, found: &[u8]) -> Option<&str> {
        let found = String::from_utf8_lossy(found).to_lowercase();
        self.words.iter().map(String::as_str).find(|word| *word == found)
    }

    /// Where the longest of the words stands in `text`.
    pub fn best_match(&self, text: &[u8]) -> Option<usize> {
        self.matches(text).take(100).min_by_key(|(_, word)| usize::MAX - word.len()).map(|(at, _)| at)
    }
}

/// Without an English ending, so that "timeouts" finds "timeout".
fn stem(word: &str) -> &str {
    let shorter = ["ing", "ed", "es", "s"].iter().find_map(|ending| word.strip_suffix(ending));
    match shorter {
        Some(stem) if stem.len() >= 4 && stem.bytes().all(|byte| byte.is_ascii_lowercase()) => stem,
        _ => word,
    }
}
