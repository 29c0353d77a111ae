//! `@qq grep`: how often a regular expression matches, and as many of the places as fit.

mod count;

use super::listing::numbered;
use crate::error::{Kind as ErrorKind, Result};
use crate::input::text::Position;
use crate::input::{Document, Kind};
use crate::stop::Stop;
use crate::text;
use count::{Found, Place, WIDTH};
use regex::bytes::{Regex, RegexBuilder};
use std::cmp::Reverse;
use std::time::Duration;

pub const USAGE: &str = "@qq grep REGEX    gives the exact number of matches and of matching lines, and as many lines as \
    fit. No quotes or options; (?i) ignores case";

const NO_MATCH: &str = "0 lines match. All that follows `grep ` is the pattern, spaces included, with no options or \
    quotes; (?i) ignores case, | needs no backslash, and ^ is the very start of the line.";
/// Bounds the time that a pattern can take for each byte.
const LARGEST_PATTERN: usize = 2 << 20;
/// A search gets this long, and a second more for each `BYTES_A_SECOND`. A usual one is fifty times as fast.
const PATIENCE: Duration = Duration::from_secs(10);
const BYTES_A_SECOND: u64 = 10 << 20;
/// Where matches are many, the count is the answer, and a sample of this size shows what they are like.
const SAMPLE_BYTES: usize = 6 << 10;
/// With no more matches than this in source or prose, each is shown among its neighbours.
const FEW: usize = 12;
const LINES_BEFORE: u64 = 2;
const LINES_AFTER: u64 = 6;
const MAX_FILES_COUNTED: usize = 20;

pub fn run(documents: &[Document], pattern: &str, budget: usize, stop: &Stop) -> Result<String> {
    if pattern.is_empty() {
        return Ok("Give a regular expression, as in `@qq grep timed? ?out`.".into());
    }
    let regex = match RegexBuilder::new(pattern).multi_line(true).size_limit(LARGEST_PATTERN).build() {
        Ok(regex) => regex,
        Err(error) => return Ok(format!("Bad pattern: {}", text::strip(&error.to_string()))),
    };
    let size: u64 = documents.iter().map(|document| document.text.size()).sum();
    let patience = PATIENCE + Duration::from_secs(size / BYTES_A_SECOND);
    match count_aside(documents, regex, &stop.within(patience)) {
        Ok(found) if found.matches == 0 => Ok(NO_MATCH.into()),
        Ok(found) => describe(documents, &found, budget),
        Err(error) if error.kind == ErrorKind::Timeout && !stop.is_set() => {
            Ok(format!("Stopped after {} s. Use a simpler pattern.", patience.as_secs()))
        }
        Err(error) => Err(error),
    }
}

/// On a thread that is not waited for after a stop, since one search of one block can take seconds.
fn count_aside(documents: &[Document], regex: Regex, stop: &Stop) -> Result<Found> {
    let (documents, own_stop) = (documents.to_vec(), stop.clone());
    stop.wait_for(std::thread::Builder::new(), move || count::count(&documents, &regex, &own_stop))?
}

fn describe(documents: &[Document], found: &Found, budget: usize) -> Result<String> {
    let verb = if found.lines == 1 { "matches" } else { "match" };
    let times = if found.matches == 1 { "once".into() } else { format!("{} times", found.matches) };
    let mut heading = format!("{} {verb}, {times} in all", text::counted(found.lines, "line"));
    if found.by_document.len() > 1 {
        heading += &format!(", in {} files", found.by_document.len());
    }
    let room = budget.saturating_sub(heading.len() + 2);
    if found.places.len() as u64 == found.all_places {
        for has_context in [found.places.len() <= FEW, false] {
            let listing = list(documents, found.places.iter(), has_context)?;
            if listing.len() <= room {
                return Ok(format!("{heading}.\n{listing}"));
            }
        }
    }

    heading += &lines_by_file(documents, found);
    let mut count = found.places.len();
    loop {
        let last = found.places.len() - 1;
        let spread = (0..count).map(|index| &found.places[index * last / (count - 1).max(1)]);
        let listing = list(documents, spread, false)?;
        let sample = format!("{heading}. Only {count} places follow, spread from the first to the last.\n{listing}");
        let most = budget.min(SAMPLE_BYTES);
        if sample.len() <= most || count == 0 {
            return Ok(sample);
        }
        count = (count * most / sample.len()).min(count - 1);
    }
}

fn lines_by_file(documents: &[Document], found: &Found) -> String {
    let mut counts = found.by_document.clone();
    if counts.len() < 2 {
        return String::new();
    }
    counts.sort_by_key(|(_, lines)| Reverse(*lines));
    let name = |(document, lines): &(usize, u64)| format!("{lines} in {}", documents[*document].title());
    let named: Vec<String> = counts.iter().take(MAX_FILES_COUNTED).map(name).collect();
    format!(" ({}{})", named.join(", "), if counts.len() > named.len() { ", …" } else { "" })
}

fn list<'a>(documents: &[Document], places: impl Iterator<Item = &'a Place>, has_context: bool) -> Result<String> {
    let mut listing = String::new();
    let mut places = places.peekable();
    // The document and the line that were shown last.
    let mut shown = (usize::MAX, 0);
    while let Some(place) = places.next() {
        let document = &documents[place.document];
        let text = &document.text;
        if shown.0 != place.document {
            shown = (place.document, 0);
            if documents.len() > 1 {
                listing += &format!("== {}\n", document.title());
            }
        }
        let is_writing = matches!(document.kind, Kind::Source | Kind::Prose | Kind::Diff | Kind::Json);
        let (before, after) = if has_context && is_writing { (LINES_BEFORE, LINES_AFTER) } else { (0, 0) };
        let before = before.min(place.number.saturating_sub(shown.1 + 1));
        let next = places.peek().filter(|next| next.document == place.document);
        let last = next.map_or(u64::MAX, |next| place.number.max(next.number - 1)).min(place.number + after);

        let mut line =
            text.back(Position { number: place.number, offset: place.line.start }, before, before * WIDTH)?;
        while line.number <= last && (line.offset < text.size() || line.number == place.number) {
            let is_match = line.number == place.number;
            let end = if is_match { place.line.end } else { text.line_end(line.offset)? };
            let start = if is_match && end - line.offset > WIDTH { place.at.saturating_sub(WIDTH / 4) } else { 0 };
            let start = start.max(line.offset);
            let numbered = numbered(text, line.number, line.offset..end, start..start + WIDTH)?;
            // As grep marks a neighbour.
            listing += &if is_match { numbered } else { numbered.replacen(':', "-", 1) };
            shown.1 = line.number;
            line = Position { number: line.number + 1, offset: end + 1 };
        }
    }
    Ok(listing)
}
