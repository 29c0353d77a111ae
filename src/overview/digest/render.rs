//! Lines as the model gets them: numbered, and within a budget.

use super::joined::Joined;
use super::line::{self, Focus, Line};
use super::question::Question;
use super::shape::ByHash;
use super::signs::{self, Sign};
use super::{plain, prefix};
use crate::text::within;
use std::fmt::Write;

/// How many bytes of a line are shown, and of one that tells of a failure or matches the question.
const WIDTH: usize = 500;
const WIDE: usize = 1200;
/// A shorter prefix is repeated, since the line reads better whole.
const SHORTEST_PREFIX: usize = 16;

const NOTATION: &str = "\
`12: text` is line 12. `13> text` starts with the same prefix and time (to the second) as the line above it. \
`…` stands for lines left out, and `[…]` for part of a line; blank lines are left out unmarked. \
`[×N]` after a line: exactly N lines of the whole input are the same as it but for numbers, times and ids, \
so N is no count of any one id or address.";

/// What the model gets in place of a large log.
#[derive(Clone, Debug, PartialEq)]
pub struct Digest {
    /// A heading that explains the notation, then numbered lines.
    pub text: String,
    pub total_lines: u64,
    pub shown_lines: u64,
}

/// The lines that were loaded, their counts, and the indexes of the best of them, best first.
pub struct Ranked<'a> {
    pub lines: &'a [Line],
    pub counts: &'a [u64],
    pub order: Vec<usize>,
}

/// Writes numbered lines, leaving out a prefix that the line above has shown.
#[derive(Default)]
struct NumberedLines {
    text: String,
    last_prefix: String,
}

impl NumberedLines {
    fn push(&mut self, number: u64, text: &str, count: Option<u64>) {
        let (prefix, body) = text.split_at(prefix::length(text));
        let _ = if prefix.len() >= SHORTEST_PREFIX && prefix::are_alike(prefix, &self.last_prefix) {
            write!(self.text, "{number}> {body}")
        } else {
            write!(self.text, "{number}: {text}")
        };
        prefix.clone_into(&mut self.last_prefix);
        if let Some(count) = count {
            let _ = write!(self.text, " [×{count}]");
        }
        self.text.push('\n');
    }

    fn start_file(&mut self, name: &str) {
        let _ = writeln!(self.text, "== {name}");
        self.last_prefix.clear();
    }
}

pub fn digest(ranked: &Ranked, input: &Joined, total_lines: u64, question: &Question, budget: usize) -> Digest {
    let blanks = blanks_before(ranked.lines);
    let mut page = Page { ranked, input, total_lines, question, budget, texts: Vec::new(), blanks };
    page.texts = ranked.order.iter().map(|index| page.shown(&ranked.lines[*index].text)).collect();
    let shown = page.most_that_fit();
    Digest { text: within(page.write(shown), budget), total_lines, shown_lines: shown as u64 }
}

/// For each line, how many blank lines stand right before it.
fn blanks_before(lines: &[Line]) -> Vec<u64> {
    let mut blanks = vec![0; lines.len()];
    for at in 1..lines.len() {
        if lines[at - 1].number + 1 == lines[at].number && lines[at - 1].is_blank() {
            blanks[at] = blanks[at - 1] + 1;
        }
    }
    blanks
}

/// A digest in the making.
struct Page<'a> {
    ranked: &'a Ranked<'a>,
    input: &'a Joined<'a>,
    total_lines: u64,
    question: &'a Question,
    budget: usize,
    /// What would be shown of the best lines, in the order of their rank.
    texts: Vec<String>,
    blanks: Vec<u64>,
}

impl Page<'_> {
    fn shown(&self, text: &str) -> String {
        let is_asked_for = |part: &str| self.question.best_match(part.as_bytes()).is_some();
        let text = plain::settled_but_for(text, &|part| signs::of(part) >= Sign::Trouble || is_asked_for(part));
        let text = text.trim_end();
        let focuses: [Focus; 2] = [&|bytes| self.question.best_match(bytes), &signs::first_alarm];
        let usual = if focuses.iter().any(|focus| focus(text.as_bytes()).is_some()) { WIDE } else { WIDTH };
        let fair_share = self.budget / 2 / self.ranked.order.len();
        line::clipped(text, usual.min(self.budget / 8).max(fair_share).max(80), &focuses)
    }

    fn most_that_fit(&self) -> usize {
        let mut fitting = 0;
        let mut too_many = self.texts.len() + 1;
        while fitting + 1 < too_many {
            let middle = (fitting + too_many) / 2;
            if self.write(middle).len() <= self.budget {
                fitting = middle;
            } else {
                too_many = middle;
            }
        }
        fitting
    }

    /// The digest with the `count` best lines.
    fn write(&self, count: usize) -> String {
        let Ranked { lines, counts, order } = self.ranked;
        let mut chosen: Vec<(usize, &String)> = order.iter().copied().zip(&self.texts).take(count).collect();
        chosen.sort();
        let mut unmarked: ByHash<u64> = ByHash::default();
        for shape in chosen.iter().filter_map(|(index, _)| lines[*index].shape) {
            *unmarked.entry(shape).or_default() += 1;
        }
        let mut listing = NumberedLines { text: self.heading(count), ..NumberedLines::default() };
        let mut next_number = 1;
        for (index, text) in chosen {
            let line = &lines[index];
            if line.number - self.blanks[index] > next_number {
                listing.text.push_str("…\n");
            }
            let (log, own_number) = self.input.locate(line.number);
            let is_next_file = next_number == 1 || line.number - own_number >= next_number - 1;
            if is_next_file && self.input.count() > 1 {
                listing.start_file(log.title());
            }
            // The first line of a shape has the count, unless all of them are here to be seen.
            let shown = line.shape.and_then(|shape| unmarked.remove(&shape));
            let has_count = shown.is_some_and(|shown| shown < counts[index]);
            listing.push(own_number, text, has_count.then_some(counts[index]));
            next_number = line.number + 1;
        }
        if next_number <= self.total_lines {
            listing.text.push_str("…\n");
        }
        listing.text
    }

    fn heading(&self, shown: usize) -> String {
        let (lines, bytes) = (self.total_lines, self.input.text.size());
        let files = if self.input.count() > 1 { format!(" in {} files", self.input.count()) } else { String::new() };
        let size = format!("Digest of {lines} lines ({bytes} bytes){files}, of which {shown} are shown");
        if self.budget < 4 * NOTATION.len() {
            return format!("[{size}. N> has the prefix above, … is a gap, ×N counts similar lines]\n");
        }
        format!("[{size}: failures, matches for the question, rare and common lines, and the end. {NOTATION}]\n")
    }
}
