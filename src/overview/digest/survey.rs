//! The one pass over everything: it counts lines by shape, and notes the places that are worth loading.

use super::excerpt::find_in_long_line;
use super::line::Line;
use super::plain;
use super::prefix;
use super::question::Question;
use super::shape::{self, ByHash};
use super::signs::{self, Sign};
use crate::error::Result;
use crate::input::Text;
use crate::input::text::{Chunk, Position, line_at};
use crate::stop::Stop;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

/// An input of this size is read by several threads.
const SMALLEST_TO_SHARE: u64 = if cfg!(test) { 2 << 10 } else { 16 << 20 };
/// Each part learns the same shapes anew, so more parts would cost more than they save.
const PARTS: u64 = 2;
/// Bounds the memory. Shapes that come later are counted in a second pass, if they are needed.
const MAX_SHAPES: usize = if cfg!(test) { 30 } else { 200_000 };
/// How many places are kept for what they say, and how many because their line is common.
const MAX_PLACES: usize = 400;
const COMMONEST: usize = 30;
/// Lines this close to a place are loaded with it.
const NEARBY_LINES: u64 = 20;
const NEARBY_BYTES: u64 = 3 << 10;
/// A word of the question that was found this often is not unusual.
const MAX_MATCHES: u32 = 300;
/// The first place where a word of the question stands is worth more than any failure, and the nth an nth of that.
const FIRST_MATCH: f32 = 20.0;

/// The lines of one shape.
struct ShapeCount {
    count: u64,
    first: Position,
    last: Position,
    sign: Sign,
}

/// What the pass has found.
pub struct Survey {
    /// Sorted.
    pub places: Vec<Position>,
    /// The place after the last line.
    pub end: Position,
    /// One map for each part of the input.
    shapes: Vec<ByHash<ShapeCount>>,
}

pub fn survey(input: &Text, question: &Question, stop: &Stop) -> Result<Survey> {
    let parts = in_parts(input, |part, start| Surveyor::read(part, start, question, stop))?;
    let mut survey =
        Survey { places: vec![Position::START], end: Position { number: 1, offset: input.size() }, shapes: Vec::new() };
    let mut leads = Leads::default();
    for part in parts {
        // Each part has numbered its lines from 1.
        let lines_before = survey.end.number - 1;
        let renumber = |place: Position| Position { number: place.number + lines_before, ..place };
        leads.best.extend(part.leads.best.iter().map(|(place, worth)| (renumber(*place), *worth)));
        survey.places.extend(commonest(&part.shapes).map(renumber));
        survey.end.number += part.next_number - 1;
        survey.shapes.push(part.shapes);
    }
    leads.keep_best();
    survey.places.extend(leads.best.iter().map(|(place, _)| place));
    survey.places.sort();
    Ok(survey)
}

/// Does `work` on each part of the input at once. A part is the input up to its end, and the offset of its first
/// line. The parts don't depend on the machine, so neither does the result.
fn in_parts<T: Send>(input: &Text, work: impl Fn(&Text, u64) -> Result<T> + Sync) -> Result<Vec<T>> {
    if input.size() < SMALLEST_TO_SHARE {
        return Ok(vec![work(input, 0)?]);
    }
    std::thread::scope(|scope| {
        let work = &work;
        let mut threads = Vec::new();
        let mut start = 0;
        for part in 1..=PARTS {
            let end = input.size().min(input.line_end(start.max(input.size() * part / PARTS))? + 1);
            threads.push(std::thread::Builder::new().spawn_scoped(scope, move || work(&input.slice(0..end), start))?);
            start = end;
        }
        threads.into_iter().map(|thread| thread.join().expect("reading does not panic")).collect()
    })
}

/// The first line of each of the commonest shapes.
fn commonest(shapes: &ByHash<ShapeCount>) -> impl Iterator<Item = Position> {
    let mut repeated: Vec<&ShapeCount> = shapes.values().filter(|counted| counted.count > 1).collect();
    repeated.sort_unstable_by_key(|counted| (Reverse(counted.count), counted.first));
    repeated.into_iter().take(COMMONEST).map(|counted| counted.first)
}

impl Survey {
    /// For each of `lines`, exactly how many lines of the input have its shape.
    pub fn counts_of(self, lines: &[Line], input: &Text) -> Result<Vec<u64>> {
        let known: Option<Vec<u64>> =
            lines.iter().map(|line| line.shape.map_or(Some(1), |shape| self.count(shape))).collect();
        drop(self);
        match known {
            Some(counts) => Ok(counts),
            None => count_again(lines, input),
        }
    }

    /// `None` if some of its lines may have come when a map was full.
    fn count(&self, shape: u64) -> Option<u64> {
        let in_part = |shapes: &ByHash<ShapeCount>| match shapes.get(&shape) {
            Some(counted) => Some(counted.count),
            None if shapes.len() < MAX_SHAPES => Some(0),
            None => None,
        };
        self.shapes.iter().map(in_part).sum()
    }
}

fn count_again(lines: &[Line], input: &Text) -> Result<Vec<u64>> {
    let wanted: ByHash<u64> = lines.iter().filter_map(|line| line.shape).map(|shape| (shape, 0)).collect();
    let parts = in_parts(input, |part, start| count_shapes(part, start, wanted.clone()))?;
    let total = |shape: u64| parts.iter().map(|counts| counts[&shape]).sum();
    Ok(lines.iter().map(|line| line.shape.map_or(1, total)).collect())
}

/// Counts only the shapes that are in `counts` already.
fn count_shapes(input: &Text, start: u64, mut counts: ByHash<u64>) -> Result<ByHash<u64>> {
    let mut scratch = Vec::new();
    let mut blocks = input.blocks_from(start);
    while let Some(block) = blocks.next_block()? {
        let Chunk::Lines(bytes, _) = block else { continue };
        for streak in streaks(bytes) {
            if let Some(count) = counts.get_mut(&plain::shape_of(streak.raw, &mut scratch)) {
                *count += streak.copies;
            }
        }
    }
    Ok(counts)
}

/// A line, and how many times in a row it stands.
struct Streak<'a> {
    at: usize,
    raw: &'a [u8],
    copies: u64,
}

fn streaks(block: &[u8]) -> impl Iterator<Item = Streak<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        if next >= block.len() {
            return None;
        }
        let at = next;
        let raw = line_at(block, at);
        let length = raw.len() + 1;
        let rest = block.get(at + length..).unwrap_or_default();
        let mut copies = 1;
        if rest.get(raw.len()) == Some(&b'\n') && rest.starts_with(raw) {
            copies += rest.iter().zip(&block[at..]).take_while(|(later, earlier)| later == earlier).count() / length;
        }
        next += copies * length;
        Some(Streak { at, raw, copies: copies as u64 })
    })
}

/// Reads one part of the input.
struct Surveyor {
    next_number: u64,
    shapes: ByHash<ShapeCount>,
    leads: Leads,
    /// By a hash of its sign and first words: how many new shapes have started like this.
    openings: Vec<u32>,
    /// Without the words that have proved common.
    question: Question,
    matches: HashMap<String, u32>,
    scratch: Vec<u8>,
}

impl Surveyor {
    fn read(input: &Text, start: u64, question: &Question, stop: &Stop) -> Result<Self> {
        let mut surveyor = Self {
            next_number: 1,
            shapes: ByHash::default(),
            leads: Leads::default(),
            openings: vec![0; 1 << 16],
            question: question.clone(),
            matches: HashMap::new(),
            scratch: Vec::new(),
        };
        let mut blocks = input.blocks_from(start);
        while let Some(block) = blocks.next_block()? {
            stop.check()?;
            match block {
                Chunk::Lines(bytes, offset) => surveyor.read_lines(bytes, offset),
                Chunk::Long(range) => surveyor.read_long_line(input, range)?,
            }
        }
        surveyor.note_last_lines();
        Ok(surveyor)
    }

    fn read_long_line(&mut self, input: &Text, range: Range<u64>) -> Result<()> {
        let place = Position { number: self.next_number, offset: range.start };
        let focus = |bytes: &[u8]| self.question.best_match(bytes).or(signs::first_alarm(bytes));
        let is_news = find_in_long_line(input, range, &focus)?.is_some();
        self.note_new_line(place, if is_news { Sign::Trouble } else { Sign::None }, "");
        self.next_number += 1;
        Ok(())
    }

    fn read_lines(&mut self, block: &[u8], offset: u64) {
        let mut matches = self.find_question(block).into_iter().peekable();

        for streak in streaks(block) {
            let place = Position { number: self.next_number, offset: offset + streak.at as u64 };
            while let Some((_, worth)) = matches.next_if(|(at, _)| *at < streak.at + streak.raw.len()) {
                self.leads.add(place, worth);
            }
            self.count(&streak, place);
            self.next_number += streak.copies;
        }
    }

    /// Where the question's words are, and what each find is worth.
    fn find_question(&mut self, block: &[u8]) -> Vec<(usize, f32)> {
        let mut found = Vec::new();
        let mut has_common_word = false;
        for (at, word) in self.question.matches(block) {
            let count = self.matches.entry(word.into()).or_default();
            *count += 1;
            has_common_word |= *count > MAX_MATCHES;
            found.push((at, FIRST_MATCH / *count as f32));
        }
        if has_common_word {
            self.question = self.question.without(|word| self.matches.get(word) > Some(&MAX_MATCHES));
        }
        found
    }

    fn count(&mut self, streak: &Streak, place: Position) {
        let shape = plain::shape_of(streak.raw, &mut self.scratch);
        if let Some(counted) = self.shapes.get_mut(&shape) {
            counted.count += streak.copies;
            counted.last = place;
            return;
        }
        let plain = plain::text(streak.raw);
        let text = plain::settled(&plain);
        let start = prefix::length(&text);
        let sign = signs::of_line(&text, start);
        self.note_new_line(place, sign, &text[start..]);
        if self.shapes.len() < MAX_SHAPES {
            self.shapes.insert(shape, ShapeCount { count: streak.copies, first: place, last: place, sign });
        }
    }

    /// A line of a new shape is news, but less so the more lines have started as it does.
    fn note_new_line(&mut self, place: Position, sign: Sign, body: &str) {
        let opening = shape::words(body).take(2).fold(sign as u64, shape::mix);
        let seen = &mut self.openings[(opening >> 48) as usize];
        *seen = seen.saturating_add(1);
        self.leads.add(place, worth_of(sign) / (*seen as f32).sqrt());
    }

    /// The last time that an error was repeated may be the time that it was fatal.
    fn note_last_lines(&mut self) {
        let worth = |counted: &ShapeCount| worth_of(counted.sign) / 4.0 / (counted.count as f32).sqrt();
        let repeated = self.shapes.values().filter(|counted| counted.count > 1);
        let mut lasts: Vec<(Position, f32)> = repeated.map(|counted| (counted.last, worth(counted))).collect();
        lasts.sort_unstable_by_key(|(place, _)| *place);
        for (place, worth) in lasts {
            self.leads.add(place, worth);
        }
    }
}

/// Only the order and the rough ratios matter: they decide which 400 places are loaded, and `rank` does the rest.
fn worth_of(sign: Sign) -> f32 {
    match sign {
        Sign::Verdict => 16.0,
        Sign::Error => 12.0,
        Sign::Trouble => 3.0,
        Sign::Warning => 1.5,
        Sign::None => 1.0,
        Sign::Pass => 0.2,
    }
}

/// The best places so far, with their worth.
#[derive(Default)]
struct Leads {
    best: Vec<(Position, f32)>,
    /// What a place must be worth to have a chance.
    floor: f32,
}

impl Leads {
    fn add(&mut self, place: Position, worth: f32) {
        if worth <= self.floor {
            return;
        }
        if let Some((last, last_worth)) = self.best.last_mut()
            && place.number.abs_diff(last.number) < NEARBY_LINES
            && place.offset.abs_diff(last.offset) < NEARBY_BYTES
        {
            *last_worth = last_worth.max(worth);
            return;
        }
        self.best.push((place, worth));
        if self.best.len() == 2 * MAX_PLACES {
            self.keep_best();
            self.floor = self.best[MAX_PLACES - 1].1;
        }
    }

    fn keep_best(&mut self) {
        self.best.sort_by(|one, other| other.1.total_cmp(&one.1));
        self.best.truncate(MAX_PLACES);
    }
}
