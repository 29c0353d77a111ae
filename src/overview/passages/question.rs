//! What a question asks to be found.

use super::words::{Class, class, is_in, joined, words};
use rust_stemmers::{Algorithm, Stemmer};

/// The rest of a longer question is not searched for. Words and their pairs are then numbered in one byte.
const MAX_TERMS: usize = 96;
const LONGEST_QUESTION: usize = 4 << 10;

/// Words that hold a sentence together, or that say how to answer.
const FILLERS: &str = "a about above according after all also am an and answer any anything are as at be because been \
    before being between both briefly but by can codebase could defined describe did do does doing done during each \
    either every explain for from gist give given had happen happens handled has have he her here him his how i if \
    implemented in into is it its just like many may me mentioned might much my no not of on only or other our \
    overview please repo repository she should show so some such summarise summarize summary tell than that the their \
    them then there these they this those through tldr to us used using very via was we were what when where whether \
    which while who whom whose why will with within would you your";

/// Alone, these only point at the input, as in "what does this project do?".
const POINTERS: &str = "article book code contents document file files folder idea ideas key main paper pdf point \
    points project report say text work works";

/// After the first sentence, one that starts so says what form the answer should have.
const INSTRUCTIONS: &str = "answer cite format reply respond round";

/// One word to look for.
pub struct Term {
    /// In lower case. An identifier of several words is a term too, without its separators.
    pub word: String,
    pub stem: String,
    /// What every spelling of it starts with.
    pub opening: String,
    pub is_unspaced: bool,
    /// It was written as a name: in capitals, in backticks or as an identifier.
    pub is_name: bool,
}

/// A question, as the words to look for.
#[derive(Default)]
pub struct Question {
    pub terms: Vec<Term>,
    /// The terms that stand side by side. Such a pair is counted too, and numbered after the terms.
    pub pairs: Vec<[usize; 2]>,
    /// The words that look like names in a program, as they were typed.
    names: Vec<String>,
    /// As in "what is on page 12?".
    pub pages: Vec<u32>,
    /// The words with a dot in them, in lower case.
    file_names: Vec<String>,
}

impl Question {
    /// For a sentence, whose fillers are passed over.
    pub fn new(text: &str) -> Self {
        let question = Self::parse(&without_instructions(text), FILLERS);
        let is_vague = question.names.is_empty()
            && question.pages.is_empty()
            && question.terms.iter().all(|term| is_in(POINTERS, &term.word));
        if is_vague { Self::default() } else { question.or_one_name() }
    }

    /// For words that were chosen to be searched for. If they are all fillers, then those are meant.
    pub fn of_keywords(text: &str) -> Self {
        let question = Self::parse(text, FILLERS);
        if question.terms.is_empty() { Self::parse(text, "") } else { question }.or_one_name()
    }

    fn parse(text: &str, fillers: &str) -> Self {
        let text = &text[..text.floor_char_boundary(LONGEST_QUESTION)];
        let dotted =
            text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).map(|word| word.trim_end_matches('.'));
        let file_names = dotted.filter(|word| word.contains('.')).map(str::to_lowercase).collect();
        let mut question = Self { file_names, ..Self::default() };
        let mut previous = None;
        let mut last_token = "";
        let is_separator = |c: char| !"_`".contains(c) && matches!(class(c), Class::Other);
        let mut tokens = text.split(is_separator).flat_map(split_scripts).filter(|token| !token.is_empty()).peekable();
        while let Some(token) = tokens.next() {
            if is_in("page pages", token)
                && let Some(page) = tokens.peek().and_then(|number| number.parse().ok())
            {
                question.pages.push(page);
                tokens.next();
                continue;
            }
            let parts: Vec<&str> = words(token).collect();
            let is_capitalised = !last_token.is_empty() && token.len() > 1 && token.starts_with(char::is_uppercase);
            let is_name = parts.len() > 1 || token.contains('`') || is_capitalised;
            if is_name {
                question.names.push(token.replace('`', ""));
            }
            if parts.len() > 1 {
                question.add(&joined(token), parts[0]);
            }
            for word in parts.iter().flat_map(|part| searchable(part)) {
                if (is_name && parts.len() == 1) || !is_in(fillers, &word) {
                    let term = question.add(&word, &word);
                    question.pair(previous, term);
                    previous = term;
                }
            }
            if let Some(term) = question.terms.iter_mut().find(|term| is_name && term.word == joined(token)) {
                term.is_name = true;
            }
            last_token = token;
        }
        question
    }

    /// In "where is connect defined?", the one word is a name.
    fn or_one_name(mut self) -> Self {
        if let [term] = &self.terms[..] {
            self.names.push(term.word.clone());
        }
        self
    }

    fn add(&mut self, word: &str, first_part: &str) -> Option<usize> {
        let stem = stem(word);
        let known = self.terms.iter().position(|term| term.stem == stem);
        if known.is_some() || self.terms.len() >= MAX_TERMS {
            return known;
        }
        // Three letters keep most false starts away, but "try" and "tried", whose stem is "tri", share only two.
        let shared = if stem.len() == 3 && stem.ends_with('i') { 2 } else { 3 };
        let length = shared.min(first_part.chars().count()).min(stem.chars().count()).max(1);
        let is_unspaced = word.starts_with(|first| class(first) == Class::Unspaced);
        self.terms.push(Term {
            opening: word.chars().take(length).collect(),
            word: word.into(),
            stem,
            is_unspaced,
            is_name: false,
        });
        Some(self.terms.len() - 1)
    }

    fn pair(&mut self, one: Option<usize>, other: Option<usize>) {
        let (Some(one), Some(other)) = (one, other) else { return };
        // Neighbouring terms of an unspaced script overlap, so they are phrases already.
        let is_wanted = one != other && !self.terms[other].is_unspaced && self.pairs.len() < MAX_TERMS;
        if is_wanted && self.pair_of(one, other).is_none() {
            self.pairs.push([one, other]);
        }
    }

    /// The number under which these two are counted when they stand side by side, in either order.
    pub fn pair_of(&self, one: usize, other: usize) -> Option<usize> {
        let index = self.pairs.iter().position(|pair| *pair == [one, other] || *pair == [other, one])?;
        Some(self.terms.len() + index)
    }

    /// How many things are counted: the terms, and then the pairs.
    pub fn counted(&self) -> usize {
        self.terms.len() + self.pairs.len()
    }

    /// Whether it names this identifier. The case style is free in one of several words.
    pub fn names(&self, identifier: &str) -> bool {
        let is_same =
            |name: &String| name == identifier || (words(name).count() > 1 && joined(name) == joined(identifier));
        self.names.iter().any(is_same)
    }

    /// Whether it has this file's name, such as `Cargo.lock`, in it.
    pub fn names_file(&self, name: &str) -> bool {
        self.file_names.contains(&name.to_lowercase())
    }

    pub fn has_any_of(&self, list: &str) -> bool {
        self.terms.iter().any(|term| is_in(list, &term.word))
    }
}

fn without_instructions(text: &str) -> String {
    let sentences = text.split_inclusive('?').flat_map(|part| part.split_inclusive(". "));
    let is_instruction =
        |sentence: &str| sentence.split_whitespace().next().is_some_and(|first| is_in(INSTRUCTIONS, first));
    sentences
        .enumerate()
        .filter(|(index, sentence)| *index == 0 || !is_instruction(sentence))
        .map(|(_, sentence)| sentence)
        .collect()
}

/// What a word in lower case shares with its other forms.
pub fn stem(word: &str) -> String {
    let is_cyrillic = word.starts_with(|first| ('а'..='я').contains(&first));
    Stemmer::create(if is_cyrillic { Algorithm::Russian } else { Algorithm::English }).stem(word).into()
}

/// Chinese and Japanese put no space around an identifier.
fn split_scripts(mut token: &str) -> impl Iterator<Item = &str> {
    let is_unspaced = |character| class(character) == Class::Unspaced;
    std::iter::from_fn(move || {
        let first = token.chars().next()?;
        let (run, rest) =
            token.split_at(token.find(|next| is_unspaced(next) != is_unspaced(first)).unwrap_or(token.len()));
        token = rest;
        Some(run)
    })
}

/// A run of an unspaced script is searched for as each two neighbouring characters. A lone letter is everywhere.
fn searchable(word: &str) -> Vec<String> {
    let characters: Vec<char> = word.chars().collect();
    match (class(characters[0]), characters.len()) {
        (Class::Unspaced, 2..) => characters.windows(2).map(String::from_iter).collect(),
        (Class::Lower | Class::Upper, 1) => Vec::new(),
        _ => vec![joined(word)],
    }
}
