//! `@qq lines`: the lines with these numbers.

use super::listing::numbered;
use crate::error::Result;
use crate::input::Document;
use crate::input::text::{Chunk, split_lines};
use std::ops::Range;

pub const USAGE: &str = "@qq lines 1200-1260 [FILE]    gives those lines";

/// How many bytes of a line are shown at least, however many lines there are.
const WIDTH: u64 = 500;
/// Kept free for the sentence that says what is shown.
const HEADING: usize = 120;
const MAX_NAMES: usize = 10;

pub fn run(documents: &[&Document], argument: &str, budget: usize) -> Result<String> {
    let Some((first, last, name)) = parse(argument) else {
        return Ok("Give the lines as in `@qq lines 1200-1260 FILE`.".into());
    };
    if last < first {
        return Ok("Bad range: lines count from 1, and the lower number comes first.".into());
    }
    let text = match find(documents, name) {
        Ok(document) => &document.text,
        Err(problem) => return Ok(problem),
    };
    let start = text.find_line(first)?;
    if start.offset >= text.size() {
        return Ok(format!("Bad range: there are only {} lines.", start.number - 1));
    }

    let room = budget.saturating_sub(HEADING);
    // A line takes at least four bytes, so no more than this many can be shown.
    let most = (last - first).min(room as u64 / 4) as usize + 1;
    let mut spans: Vec<Range<u64>> = Vec::new();
    let mut blocks = text.blocks_from(start.offset);
    while spans.len() < most
        && let Some(block) = blocks.next_block()?
    {
        match block {
            Chunk::Long(span) => spans.push(span),
            Chunk::Lines(bytes, offset) => {
                let span = |(at, line): (usize, &[u8])| offset + at as u64..offset + (at + line.len()) as u64;
                spans.extend(split_lines(bytes).map(span).take(most - spans.len()));
            }
        }
    }

    let mut listing = String::new();
    let mut shown: Option<(u64, &Range<u64>)> = None;
    let width = width_for(&spans, room as u64);
    for (number, span) in (first..).zip(&spans) {
        let line = numbered(text, number, span.clone(), span.start..span.start + width)?;
        if listing.len() + line.len() > room {
            break;
        }
        listing += &line;
        shown = Some((number, span));
    }
    let heading = match shown {
        None => "There is no room for these lines in this round.".into(),
        Some((number, _)) if number == last => format!("Lines {first}-{last}."),
        Some((number, span)) if span.end + 1 >= text.size() => format!("Lines {first}-{number}, where the input ends."),
        Some((number, _)) => format!("Lines {first}-{number}; the rest did not fit."),
    };
    Ok(format!("{heading}\n{listing}"))
}

/// As wide as lets all of the lines fit, since one long paragraph among short lines is wanted whole.
fn width_for(spans: &[Range<u64>], room: u64) -> u64 {
    /// A line's number and the mark of a cut.
    const AROUND: u64 = 16;
    let size_at = |width: u64| spans.iter().map(|span| width.min(span.end - span.start) + AROUND).sum::<u64>();
    let mut width = room.saturating_sub(AROUND);
    while width > WIDTH && size_at(width) > room {
        width = width * 7 / 8;
    }
    width
}

/// The first and the last line, and the file's name, which may stand before or after them.
fn parse(argument: &str) -> Option<(u64, u64, &str)> {
    let argument = argument.trim();
    let is_in_range = |next: char| next.is_ascii_digit() || "-–.,".contains(next);
    let whole = Some((argument, "")).filter(|_| argument.chars().all(|next| is_in_range(next) || next == ' '));
    let name_first = argument.rsplit_once([' ', ':']).map(|(name, range)| (range, name));
    [whole, argument.split_once(' '), name_first].into_iter().flatten().find_map(|(range, name)| {
        let range = range.trim_end_matches('.').replace("..", "-").replace(',', "");
        let (first, last) = range.split_once(['-', '–']).unwrap_or((&range, &range));
        Some((first.trim().parse::<u64>().ok()?.max(1), last.trim().parse().ok()?, name.trim()))
    })
}

/// By its whole name, or else by the one name that ends so.
fn find<'a>(documents: &[&'a Document], name: &str) -> std::result::Result<&'a Document, String> {
    if let [only] = documents
        && (name.is_empty() || only.name.is_none())
    {
        return Ok(only);
    }
    let bare = name.trim_matches(['"', '\'', '`', '[', ']']).trim_start_matches("./");
    if let Some(exact) = documents.iter().find(|document| [name, bare].contains(&document.title())) {
        return Ok(exact);
    }
    let ends_so = |document: &&Document| match &document.name {
        Some(path) => path.strip_suffix(bare).is_some_and(|folder| folder.ends_with('/')),
        None => ["", "-", "stdin"].contains(&bare),
    };
    let found: Vec<&Document> = documents.iter().copied().filter(ends_so).collect();
    if let [only] = found[..] {
        return Ok(only);
    }
    let choices = if found.is_empty() { documents.to_vec() } else { found };
    let names: Vec<&str> = choices.iter().take(MAX_NAMES).map(|document| document.title()).collect();
    Err(format!("Name one file after the numbers, such as: {}", names.join(", ")))
}
