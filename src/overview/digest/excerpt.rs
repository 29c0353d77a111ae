//! Loading the lines that may be shown.

use super::line::{self, CUT, Focus, Line};
use super::plain;
use super::question::Question;
use super::signs;
use crate::input::Text;
use crate::input::text::{BLOCK, Chunk, Position, split_lines};
use std::io;
use std::ops::Range;

/// How far to read from a place: whichever limit comes first.
#[derive(Clone, Copy)]
struct Extent {
    lines: u64,
    bytes: u64,
}

const BEFORE_A_PLACE: Extent = Extent { lines: 40, bytes: 4 << 10 };
const AFTER_A_PLACE: Extent = Extent { lines: 120, bytes: 12 << 10 };
/// Most logs are smaller than this, and so are ranked whole.
const BEFORE_THE_END: Extent = Extent { lines: 40_000, bytes: 3 << 20 };
/// How much is loaded on each side of a place in a line that is too long to hold.
const AROUND_IN_LINE: u64 = 4 << 10;

/// The lines around each place and before `end`, in order. `places` is sorted.
pub fn around(input: &Text, places: &[Position], end: Position, question: &Question) -> io::Result<Vec<Line>> {
    let mut spans = Vec::new();
    for place in places {
        let start = input.back(*place, BEFORE_A_PLACE.lines, BEFORE_A_PLACE.bytes)?;
        let stop = Position { number: place.number + AFTER_A_PLACE.lines, offset: place.offset + AFTER_A_PLACE.bytes };
        spans.push(start..stop);
    }
    spans.push(input.back(end, BEFORE_THE_END.lines, BEFORE_THE_END.bytes)?..end);
    spans.sort_by_key(|span| span.start);

    let focuses: [Focus; 2] = [&|bytes| question.best_match(bytes), &signs::first_alarm];
    let mut lines = Vec::new();
    let mut next = Position::START;
    for span in spans {
        let start = span.start.max(next);
        let reach = Extent {
            lines: span.end.number.saturating_sub(start.number),
            bytes: span.end.offset.saturating_sub(start.offset),
        };
        next = load(input, start, reach, &focuses, &mut lines)?;
    }
    Ok(lines)
}

/// Adds the lines that start within reach, and returns the place of the next.
fn load(
    input: &Text,
    start: Position,
    reach: Extent,
    focuses: &[Focus],
    lines: &mut Vec<Line>,
) -> io::Result<Position> {
    let is_within =
        |place: Position| place.number - start.number < reach.lines && place.offset - start.offset < reach.bytes;
    let mut blocks = input.blocks_from(start.offset);
    let mut next = start;
    while is_within(next)
        && let Some(block) = blocks.next_block()?
    {
        match block {
            Chunk::Long(range) => {
                lines.push(long_line(input, next.number, range.clone(), focuses)?);
                next = Position { number: next.number + 1, offset: range.end + 1 };
            }
            Chunk::Lines(bytes, _) => {
                for (_, raw) in split_lines(bytes) {
                    if !is_within(next) {
                        break;
                    }
                    lines.push(Line::new(next.number, raw));
                    next = Position { number: next.number + 1, offset: next.offset + raw.len() as u64 + 1 };
                }
            }
        }
    }
    Ok(next)
}

/// The start and the end of a line that is too long to hold, and what surrounds the first thing in focus.
fn long_line(input: &Text, number: u64, range: Range<u64>, focuses: &[Focus]) -> io::Result<Line> {
    let piece = AROUND_IN_LINE;
    let mut pieces = vec![range.start..range.start + piece, range.end - piece..range.end];
    for focus in focuses {
        if let Some(at) = find_in_long_line(input, range.clone(), focus)? {
            pieces.push(at.saturating_sub(piece).max(range.start)..range.end.min(at + piece));
        }
    }

    let mut texts = Vec::new();
    for piece in line::merged(pieces) {
        texts.push(plain::text(input.string(piece)?.as_bytes()).into_owned());
    }
    Ok(Line::uncounted(number, texts.join(CUT)))
}

/// The offset of the first thing in focus. The pieces overlap, so that a cut hides nothing.
pub fn find_in_long_line(input: &Text, range: Range<u64>, focus: Focus) -> io::Result<Option<u64>> {
    for start in range.clone().step_by(BLOCK) {
        let piece = input.read(start..range.end.min(start + BLOCK as u64 + AROUND_IN_LINE))?;
        if let Some(at) = focus(&piece) {
            return Ok(Some(start + at as u64));
        }
    }
    Ok(None)
}
