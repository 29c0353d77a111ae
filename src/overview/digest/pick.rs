//! Picking lines best first. Each pick makes the lines that are like it worth less.

use super::shape::ByHash;
use super::signs::Sign;
use super::traits::Traits;
use std::collections::BinaryHeap;

// A line's worth is divided by one plus a penalty for each picked line that is like it.
/// The second copy of a text is worth about 0.6 of the first, and the fourth a third.
const SAME_TEXT: f32 = 0.7;
/// Lines that differ in numbers can each matter, so it takes 25 of them to halve the next one's worth.
const SAME_SHAPE: f32 = 0.04;
/// A trace or a diff is only useful whole, though its lines are much alike.
const SAME_SHAPE_IN_DETAIL: f32 = SAME_SHAPE / 8.0;
/// A line costs its length, counted in usual lines, to this power: ten times as long must be twice as good.
const LENGTH: f32 = 0.3;
const USUAL_LINE: usize = 80;
/// A longer line is clipped, and so costs no more.
const LONGEST_LINE: usize = 1000;
/// A line's number, its colon and its end.
const BYTES_AROUND_A_LINE: usize = 4;
/// A shape or a family with no more lines than this is rare.
const RARE: u64 = 20;
/// A rare text is shown this often, since its copies stand in different places. A common one is shown once.
const COPIES_OF_RARE: u32 = 4;
/// The lines that tell what was going on at an error: a few before it, and fewer after.
const CONTEXT_BEFORE: usize = 3;
const CONTEXT_AFTER: usize = 2;
/// A line worth less is not worth its tokens, even if there is room.
const WORTHLESS: f32 = 0.005;
/// Of a shape with more lines than `FLOOD`, a few examples and the count say all that there is to say.
const FLOOD: u64 = 300;
const EXAMPLES: u32 = 5;
/// Lines of one family differ in names, so more of them are shown.
const ROUTINE_EXAMPLES: u32 = 50;

/// The indexes that the best lines have among those loaded. A line that `is_wanted` is never passed over as a repeat.
pub fn pick(lines: &[Traits], worth: &[f32], is_wanted: &dyn Fn(usize) -> bool, budget: usize) -> Vec<usize> {
    let mut picked = Picked::default();
    let mut queue: BinaryHeap<_> = (0..lines.len()).map(|at| (picked.gain(&lines[at], worth[at]), at)).collect();
    let mut order = Vec::new();
    let mut least_size = 0;
    while least_size < budget
        && let Some((queued_gain, at)) = queue.pop()
    {
        let line = &lines[at];
        let gain = picked.gain(line, worth[at]);
        let is_repeat = picked.has_enough_copies(line) || (picked.has_enough_examples(line) && !is_context(lines, at));
        if f32::from_bits(gain) < WORTHLESS || (is_repeat && !is_wanted(at)) {
            continue;
        }
        // Gains only fall, so one that is still as it was queued is the best.
        if gain < queued_gain {
            queue.push((gain, at));
            continue;
        }
        picked.add(line);
        order.push(line.index);
        least_size += BYTES_AROUND_A_LINE + line.length.min(USUAL_LINE);
    }
    order
}

/// Next to a rare error, even a routine line tells what was going on.
fn is_context(lines: &[Traits], at: usize) -> bool {
    let around = &lines[at.saturating_sub(CONTEXT_AFTER)..lines.len().min(at + CONTEXT_BEFORE + 1)];
    around.iter().any(|line| line.sign >= Sign::Error && line.family_size <= RARE)
}

/// How many lines have been picked, by what makes others like them.
#[derive(Default)]
struct Picked {
    texts: ByHash<u32>,
    passages: ByHash<u32>,
    shapes: ByHash<u32>,
    families: ByHash<u32>,
}

impl Picked {
    /// What the line would add. It is never negative, so its bits sort as it does.
    fn gain(&self, line: &Traits, worth: f32) -> u32 {
        let cost = (1.0 + line.length.min(LONGEST_LINE) as f32 / USUAL_LINE as f32).powf(LENGTH);
        let same_shape = if line.is_detail { SAME_SHAPE_IN_DETAIL } else { SAME_SHAPE };
        let repetition = SAME_TEXT * self.copies(line) as f32 + same_shape * count(&self.shapes, line.shape) as f32;
        (worth / cost / (1.0 + repetition)).to_bits()
    }

    fn copies(&self, line: &Traits) -> u32 {
        if line.is_detail { count(&self.passages, line.passage) } else { count(&self.texts, line.text) }
    }

    fn has_enough_copies(&self, line: &Traits) -> bool {
        self.copies(line) >= if line.count < RARE || line.is_detail { COPIES_OF_RARE } else { 1 }
    }

    fn has_enough_examples(&self, line: &Traits) -> bool {
        let most_of_shape = if line.is_detail { FLOOD as u32 } else { EXAMPLES };
        let is_routine = line.family_size > FLOOD && line.sign < Sign::Error && !line.is_detail;
        (line.count > FLOOD && count(&self.shapes, line.shape) >= most_of_shape)
            || (is_routine && count(&self.families, line.family) >= ROUTINE_EXAMPLES)
    }

    fn add(&mut self, line: &Traits) {
        *self.texts.entry(line.text).or_default() += 1;
        *self.passages.entry(line.passage).or_default() += 1;
        *self.families.entry(line.family).or_default() += 1;
        *self.shapes.entry(line.shape).or_default() += 1;
    }
}

fn count(counts: &ByHash<u32>, key: u64) -> u32 {
    counts.get(&key).copied().unwrap_or(0)
}
