//! Spending a budget on ranked passages: the best ones in full, and a few lines from each further file.

use super::excerpt::{Excerpt, Piece};
use super::finder::Finder;
use super::rank::{Ranked, Ranking, file_name};

use crate::error::Result;

/// The percentage of the budget that goes to passages in full, before other files have their turn.
const FULL_SHARE: usize = 60;
/// A section that the question names is shown whole, up to this many bytes and half of what is left.
const LONGEST_SECTION: usize = 5 << 10;
/// If it names many, then only the best are.
const WHOLE_SECTIONS: usize = 2;
/// Enough lines to show whether a file is worth a look-up.
const GLIMPSE: usize = 240;
/// With less room than this, nothing more is tried.
const LEAST_ROOM: usize = 100;
/// A shorter opening would be little but a licence and imports.
const SHORTEST_OPENING: usize = 1500;

pub fn add_best(excerpt: &mut Excerpt, ranking: &Ranking, finder: &Finder) -> Result<()> {
    let budget = excerpt.room;
    let for_glimpses = budget - budget * FULL_SHARE / 100;
    let mut sections_left = WHOLE_SECTIONS;
    let mut best = ranking.best.iter().peekable();
    while let Some(ranked) = best.next_if(|_| excerpt.room > for_glimpses) {
        if !add_passage(excerpt, ranked.document, ranked.passage, budget)? {
            add_glimpse(excerpt, ranked, ranking, finder)?;
        } else if let Some(section) = ranked.named.filter(|_| sections_left > 0) {
            sections_left -= 1;
            let layout = &excerpt.scans[ranked.document].layout;
            let bytes = &layout.sections[section].bytes;
            // The headings of a PDF are guesses, but its pages are sure.
            let next_page = layout.pages.iter().map(|(_, mark)| mark.bytes.start).find(|start| *start > bytes.start);
            let last = layout.passage_at(next_page.unwrap_or(bytes.end) - 1);
            add_run(excerpt, ranked.document, ranked.passage + 1..last + 1, LONGEST_SECTION.min(excerpt.room / 2))?;
        }
    }
    for ranked in best.clone() {
        if excerpt.room >= LEAST_ROOM && !excerpt.shows(ranked.document) {
            add_glimpse(excerpt, ranked, ranking, finder)?;
        }
    }
    for ranked in best {
        if excerpt.room >= LEAST_ROOM && !add_passage(excerpt, ranked.document, ranked.passage, budget)? {
            add_glimpse(excerpt, ranked, ranking, finder)?;
        }
    }
    Ok(())
}

/// Spends `budget` on the opening of the README, or else on those of the documents that lie nearest the top.
pub fn add_openings(excerpt: &mut Excerpt, budget: usize) -> Result<()> {
    let (documents, scans) = (excerpt.documents, excerpt.scans);
    let depth = |index: &usize| documents[*index].title().matches('/').count();
    let name = |index: &usize| file_name(documents[*index].title());
    let mut chosen: Vec<usize> = (0..documents.len()).filter(|index| scans[*index].layout.lines > 0).collect();
    let top = chosen.iter().map(depth).min();
    let is_readme = |index: &usize| Some(depth(index)) == top && name(index).to_lowercase().starts_with("readme");
    // Longer names are those of its translations.
    if let Some(readme) = chosen.iter().copied().filter(is_readme).min_by_key(|index| name(index).len()) {
        chosen = vec![readme];
    }
    chosen.sort_by_cached_key(|index| (scans[*index].role, depth(index)));
    chosen.truncate((budget / SHORTEST_OPENING).max(1));
    for &document in &chosen {
        add_run(excerpt, document, 0..usize::MAX, budget / chosen.len())?;
    }
    Ok(())
}

fn add_passage(excerpt: &mut Excerpt, document: usize, passage: usize, limit: usize) -> Result<bool> {
    let pieces = excerpt.read(document, &excerpt.scans[document].layout.passages[passage])?;
    excerpt.add(document, pieces, limit)
}

/// Adds passages in order, up to the line at which the budget ends.
fn add_run(excerpt: &mut Excerpt, document: usize, passages: std::ops::Range<usize>, budget: usize) -> Result<()> {
    let floor = excerpt.room.saturating_sub(budget);
    for passage in excerpt.scans[document].layout.passages.iter().take(passages.end).skip(passages.start) {
        if excerpt.add(document, excerpt.read(document, passage)?, excerpt.room - floor)? {
            continue;
        }
        let mut pieces = excerpt.read(document, passage)?;
        pieces.truncate(fitting(&pieces, (excerpt.room - floor).saturating_sub(LEAST_ROOM)));
        excerpt.add(document, pieces, excerpt.room - floor)?;
        break;
    }
    Ok(())
}

/// Adds the passage's best line, and what follows it.
fn add_glimpse(excerpt: &mut Excerpt, ranked: &Ranked, ranking: &Ranking, finder: &Finder) -> Result<()> {
    let mut pieces = excerpt.read(ranked.document, &excerpt.scans[ranked.document].layout.passages[ranked.passage])?;
    let worth = |piece: &Piece| -> f32 {
        finder
            .count(&piece.text)
            .iter()
            .map(|count| ranking.worth[usize::from(count.term)] * count.times.min(1.0))
            .sum()
    };
    let scored = pieces.iter().map(worth).enumerate().rev();
    pieces.drain(..scored.max_by(|one, other| one.1.total_cmp(&other.1)).map_or(0, |(best, _)| best));
    pieces.truncate(fitting(&pieces, GLIMPSE).max(1));
    excerpt.add(ranked.document, pieces, usize::MAX).map(drop)
}

/// How many of the first pieces fit.
fn fitting(pieces: &[Piece], budget: usize) -> usize {
    let mut cost = 0;
    let fits = |piece: &&Piece| {
        cost += piece.cost();
        cost <= budget
    };
    pieces.iter().take_while(fits).count()
}
