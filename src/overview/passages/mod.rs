//! The overview of prose, source and folders: an outline, and the passages that best match the question.
//!
//! Nothing is indexed. `scan` reads each document once: `layout` cuts it into passages, and `finder` counts the words
//! of the `question` in them. `rank` orders the passages by those counts, and `pick` reads the best into an `excerpt`.

mod definitions;
mod excerpt;
mod finder;
mod layout;
mod mark;
mod marker;
mod outline;
mod pick;
mod prose;
mod question;
mod rank;
mod role;
mod scan;
#[cfg(test)]
mod tests;
mod tree;
mod words;

use crate::error::Result;
use crate::input::Document;
use crate::stop::Stop;
use crate::text::clip;
use excerpt::Excerpt;
use finder::Finder;
use question::Question;
use rank::Ranking;
use scan::Scan;

const LEGEND: &str = "as NUMBER:line. `--` and `…` mark what is left out";
/// The percentage of the budget that the outline may take, with and without passages that match.
const OUTLINE_SHARE: usize = 15;
const LONE_OUTLINE_SHARE: usize = 45;
/// Documents are outlined by their headings if each can have this many bytes, and otherwise by their folders.
const LEAST_FOR_HEADINGS: usize = 400;
/// The percentage that goes to the opening of a lone document, which says what it is.
const OPENING_SHARE: usize = 3;
/// How many columns the list of words that were not found may take.
const MISSING_WIDTH: usize = 60;

/// An outline and the best passages, in at most `budget` bytes. Where little matches, openings are shown too.
pub fn write(documents: &[&Document], question: &str, budget: usize, stop: &Stop) -> Result<String> {
    let question = Question::new(question);
    let search = Search::run(documents, &question, stop)?;
    let has_matches = !search.ranking.best.is_empty();
    let outline = search.outline(budget * if has_matches { OUTLINE_SHARE } else { LONE_OUTLINE_SHARE } / 100)?;
    let subject = if has_matches { "The passages that best match the question" } else { "The opening" };
    let head = format!("{outline}{}{subject}, {LEGEND}:\n", search.missing_words());
    let Some(room) = budget.checked_sub(head.len()) else { return Ok(String::new()) };

    let mut excerpt = Excerpt::new(documents, &search.scans, room);
    if documents.len() == 1 {
        pick::add_openings(&mut excerpt, room * OPENING_SHARE / 100)?;
    }
    pick::add_best(&mut excerpt, &search.ranking, &search.finder)?;
    // The question may be in another language than the documents, or be about all of them.
    let spare = if has_matches { excerpt.room.saturating_sub(room * 2 / 3) } else { excerpt.room };
    pick::add_openings(&mut excerpt, spare)?;
    Ok(head + &excerpt.print())
}

/// The best passages alone, in at most `budget` bytes. `None` if nothing matches.
pub fn find(documents: &[&Document], words: &str, budget: usize, stop: &Stop) -> Result<Option<String>> {
    let question = Question::of_keywords(words);
    let search = Search::run(documents, &question, stop)?;
    if search.ranking.best.is_empty() {
        return Ok(None);
    }
    let head = format!("{}The best matches, not all of them, {LEGEND}:\n", search.missing_words());
    let Some(room) = budget.checked_sub(head.len()) else { return Ok(Some(String::new())) };
    let mut excerpt = Excerpt::new(documents, &search.scans, room);
    pick::add_best(&mut excerpt, &search.ranking, &search.finder)?;
    Ok(Some(head + &excerpt.print()))
}

/// Documents that have been scanned and ranked for one question.
struct Search<'a> {
    documents: &'a [&'a Document],
    finder: Finder<'a>,
    scans: Vec<Scan>,
    ranking: Ranking,
}

impl<'a> Search<'a> {
    fn run(documents: &'a [&'a Document], question: &'a Question, stop: &Stop) -> Result<Self> {
        let finder = Finder::new(question);
        let names: Vec<&str> = documents.iter().map(|document| document.name.as_deref().unwrap_or_default()).collect();
        // The folder that holds them all says nothing about any of them, even if it is called `tests`.
        let shared = tree::shared_folder(&names).len();
        let paths: Vec<&str> = names.iter().map(|name| &name[shared..]).collect();
        let scans = scan::scan_all(documents, &paths, &finder, stop)?;
        let ranking = rank::rank(&scans, &paths, &finder);
        Ok(Self { documents, finder, scans, ranking })
    }

    fn outline(&self, budget: usize) -> Result<String> {
        const HEAD: &str = "Outline:\n";
        let budget = budget.saturating_sub(HEAD.len());
        let each = budget / self.documents.len().max(1);
        let outline = if each >= LEAST_FOR_HEADINGS || self.documents.len() == 1 {
            let outlines = self.documents.iter().zip(&self.scans);
            outlines.map(|(document, scan)| outline::headings(document, scan, each)).collect::<Result<String>>()?
        } else {
            let titles: Vec<&str> = self.documents.iter().map(|document| document.title()).collect();
            let best: Vec<&str> = self.ranking.best.iter().map(|ranked| titles[ranked.document]).collect();
            tree::folders(&titles, &best, budget)
        };
        Ok(if outline.is_empty() { outline } else { format!("{HEAD}{outline}") })
    }

    /// Tells the model which words to find others for.
    fn missing_words(&self) -> String {
        let terms = &self.finder.question.terms;
        let mut is_found = vec![false; self.finder.question.counted()];
        for hit in self.scans.iter().flat_map(|scan| &scan.in_text) {
            is_found[usize::from(hit.count.term)] = true;
        }
        let missing = terms.iter().zip(is_found).filter(|(term, is_found)| !is_found && !term.is_unspaced);
        let missing: Vec<&str> = missing.map(|(term, _)| term.word.as_str()).collect();
        if missing.is_empty() {
            String::new()
        } else {
            format!("Words not found: {}\n", clip(&missing.join(" "), MISSING_WIDTH))
        }
    }
}
