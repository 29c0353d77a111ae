//! Which lines are worth the most. A pure function of the lines, their counts and the question.
//!
//! Some lines have worth of their own: those that tell of a failure, match the question, or end the input. That
//! worth spreads to their neighbours, far along a stack trace or a diff, and hardly at all through routine.

use super::line::Line;
use super::pick::pick;
use super::question::Question;
use super::shape::ByHash;
use super::signs::Sign;
use super::traits::{self, Traits};
use std::collections::HashMap;

// A line's own worth. A verdict says that something failed, and an error says what.
const ERROR: f32 = 1.0;
const VERDICT: f32 = 0.7;
const RED: f32 = 0.4;
const TROUBLE: f32 = 0.35;
const WARNING: f32 = 0.15;
const MATCH: f32 = 1.5;
const LAST_LINE: f32 = 0.7;
const FIRST_LINE: f32 = 0.4;
const COMMON: f32 = 0.6;
const COMMAND: f32 = 0.7;
// A rare line is worth `NEWS` where few lines are rare, and `RARE` where many are.
const NEWS: f32 = 0.6;
const RARE: f32 = 0.04;

// What is left of a sign far from any verdict, and how many lines away half of the rest is gone.
const FAR: f32 = 0.35;
const NEAR_LINES: f32 = 150.0;
// How quickly a sign loses worth with the number of lines like it, and with its distance from the first or last.
const CROWDING: f32 = 0.1;
const QUEUEING: f32 = 0.1;

// The share of worth that passes on to the next line.
const NEIGHBOUR: f32 = 0.85;
const DOWN: f32 = 0.92;
const DOWN_DETAIL: f32 = 0.99;
const UP: f32 = 0.85;
const UP_DETAIL: f32 = 0.94;
const UP_FROM_VERDICT: f32 = 0.98;
const PASSING: f32 = 0.8;
const ROUTINE: f32 = 0.03;

/// Indexes into `lines`, the best first, and more than enough to fill `budget` bytes if there are that many.
pub fn rank(lines: &[Line], counts: &[u64], question: &Question, budget: usize) -> Vec<usize> {
    let described = traits::describe(lines, counts);
    let own = failure_worth(&described);
    let mut worth = spread(&described, &own);
    raise(&mut worth, &before_verdicts(&described, &own));
    raise(&mut worth, &overview_worth(&described));
    add_rarity(&mut worth, &described);
    let asked = rationed(question_worth(&described, lines, question), &described, budget);
    raise(&mut worth, &asked);
    let is_wanted = |at: usize| asked[at] > MATCH / 2.0 || at + 1 == asked.len();
    pick(&described, &worth, &is_wanted, budget)
}

/// In a log of a few messages repeated without end, the line that is unlike them is the news.
fn add_rarity(worth: &mut [f32], lines: &[Traits]) {
    let rare_lines = lines.iter().filter(|line| line.family_size <= 3).count();
    let news = NEWS / (1.0 + rare_lines as f32 / 30.0);
    for (worth, line) in worth.iter_mut().zip(lines) {
        let alike = line.family_size as f32;
        *worth += (news / alike).max(RARE / (alike * line.count as f32).powf(0.25));
    }
}

fn raise(worth: &mut [f32], other: &[f32]) {
    for (worth, other) in worth.iter_mut().zip(other) {
        *worth = worth.max(*other);
    }
}

/// What each line is worth for telling of a failure.
fn failure_worth(lines: &[Traits]) -> Vec<f32> {
    let places = places_in_family(lines);
    let mut worth = vec![0.0; lines.len()];
    let mut to_verdict = 0.0;
    for (at, line) in lines.iter().enumerate().rev() {
        to_verdict = if line.sign == Sign::Verdict { 0.0 } else { to_verdict + 1.0 };
        let nearness = FAR + (1.0 - FAR) / (1.0 + to_verdict / NEAR_LINES);
        let damping = 1.0 + CROWDING * crowd(line) + QUEUEING * places[at];
        worth[at] = alarm(line) * nearness / damping;
        if line.follows_gap {
            to_verdict += NEAR_LINES;
        }
    }
    worth
}

fn alarm(line: &Traits) -> f32 {
    let by_words = match line.sign {
        Sign::Verdict => VERDICT,
        Sign::Error => ERROR,
        Sign::Trouble => TROUBLE,
        Sign::Warning => WARNING,
        Sign::None | Sign::Pass => 0.0,
    };
    if line.is_red { by_words.max(RED) } else { by_words }
}

/// How many of its family stand between each line and the nearer end of that family.
/// The first error is often the cause, and the last is the one that was fatal.
fn places_in_family(lines: &[Traits]) -> Vec<f32> {
    let mut sizes: ByHash<u32> = ByHash::default();
    let mut places = Vec::with_capacity(lines.len());
    for line in lines {
        let size = sizes.entry(line.family).or_default();
        places.push(*size);
        *size += 1;
    }
    lines.iter().zip(places).map(|(line, place)| place.min(sizes[&line.family] - 1 - place) as f32).collect()
}

/// Grows slowly with the number of lines that are like this one.
fn crowd(line: &Traits) -> f32 {
    (line.family_size as f32).ln() + (line.opening_size as f32).ln() / 4.0
}

/// Less than 1 for a line of a kind that the input is full of.
fn freshness(line: &Traits) -> f32 {
    let share = if line.sign == Sign::Pass { PASSING } else { 1.0 };
    share / (1.0 + ROUTINE * crowd(line))
}

/// Gives each line its share of the worth of the lines around it.
fn spread(lines: &[Traits], own: &[f32]) -> Vec<f32> {
    let mut worth = own.to_vec();
    let mut carried = 0.0;
    for (at, line) in lines.iter().enumerate() {
        carried *= match line {
            Traits { follows_gap: true, .. } => 0.0,
            Traits { is_command: true, .. } => DOWN / 2.0,
            Traits { is_detail: true, .. } => DOWN_DETAIL,
            _ => DOWN * freshness(line),
        };
        worth[at] = worth[at].max(carried);
        carried = carried.max(own[at] * NEIGHBOUR);
    }
    carried = 0.0;
    for (at, line) in lines.iter().enumerate().rev() {
        carried *= if line.is_detail { UP_DETAIL } else { UP * freshness(line) };
        worth[at] = worth[at].max(carried);
        carried = if line.follows_gap { 0.0 } else { carried.max(own[at] * NEIGHBOUR) };
    }
    worth
}

/// The last lines of a failed command or of the input explain the most, whatever their words. So does the command.
fn before_verdicts(lines: &[Traits], own: &[f32]) -> Vec<f32> {
    let mut worth = vec![0.0; lines.len()];
    let mut carried = LAST_LINE;
    let mut for_command = 0.0;
    for (at, line) in lines.iter().enumerate().rev() {
        if line.sign == Sign::Verdict {
            carried = carried.max(own[at] * NEIGHBOUR);
            for_command = own[at] * COMMAND;
        }
        worth[at] = carried;
        carried *= UP_FROM_VERDICT * if line.is_detail { 1.0 } else { freshness(line) };
        if line.is_command {
            worth[at] = worth[at].max(for_command);
            for_command = 0.0;
        }
        if line.follows_gap {
            carried = 0.0;
            for_command = 0.0;
        }
    }
    worth
}

/// Lines that hold the question's words, and their neighbours. The fewer lines hold a word, the more it counts.
fn question_worth(described: &[Traits], lines: &[Line], question: &Question) -> Vec<f32> {
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, line) in described.iter().enumerate() {
        for (_, word) in question.matches(lines[line.index].text.as_bytes()) {
            let holders = holders.entry(word).or_default();
            if holders.last() != Some(&at) {
                holders.push(at);
            }
        }
    }
    let mut holders: Vec<Vec<usize>> = holders.into_values().collect();
    // Sums of floats depend on their order, and the same input must give the same digest.
    holders.sort();
    let mut own = vec![0.0; described.len()];
    for holders in holders {
        let rarity = MATCH / (1.0 + holders.len() as f32 / 30.0).sqrt();
        for (place, at) in holders.iter().enumerate() {
            let from_an_end = place.min(holders.len() - 1 - place);
            own[*at] += rarity / (1.0 + from_an_end as f32 / 30.0);
        }
    }
    let for_neighbours: Vec<f32> = own.iter().map(|worth| worth.min(MATCH) / 3.0).collect();
    raise(&mut own, &spread(described, &for_neighbours));
    own
}

/// A wordy question matches all over. Past a sixth of the budget its lines lose worth, so that failures keep room.
fn rationed(mut worth: Vec<f32>, lines: &[Traits], budget: usize) -> Vec<f32> {
    let mut best_first: Vec<usize> = (0..lines.len()).filter(|at| worth[*at] > 0.0).collect();
    best_first.sort_by(|one, other| worth[*other].total_cmp(&worth[*one]));
    let mut spent = 0;
    for at in best_first {
        let rations = spent as f32 / (1 + budget / 6) as f32;
        worth[at] /= 1.0 + rations * rations;
        spent += lines[at].length.min(500);
    }
    worth
}

/// What the input is: its first lines, its very last, and one of each line that makes up much of it.
fn overview_worth(lines: &[Traits]) -> Vec<f32> {
    let mut worth = vec![0.0; lines.len()];
    let mut firsts: ByHash<usize> = ByHash::default();
    for (at, line) in lines.iter().enumerate() {
        firsts.entry(line.shape).or_insert(at);
    }
    let total: u64 = firsts.values().map(|at| lines[*at].count).sum();
    for at in firsts.into_values() {
        let count = lines[at].count as f32;
        worth[at] = COMMON * (count / (count + 20.0 + total as f32 / 100.0));
    }
    for (at, worth) in worth.iter_mut().enumerate().take(5) {
        *worth = worth.max(FIRST_LINE / (1 + at) as f32);
    }
    for (from_end, worth) in worth.iter_mut().rev().enumerate().take(5) {
        *worth = worth.max(2.0 * MATCH / (1 + from_end) as f32);
    }
    worth
}
