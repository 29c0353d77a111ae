//! The digest of a log: the lines that are most likely to answer a question.
//!
//! It is made in four steps. `survey` reads everything once, counts lines of the same `shape` and finds the places
//! worth a closer look. `excerpt` loads those. `rank` orders their lines by worth, and `render` prints as many of
//! the best as fit.

mod excerpt;
mod joined;
mod line;
mod pick;
mod plain;
mod prefix;
mod question;
mod rank;
#[cfg(test)]
mod ranking_tests;
mod render;
mod shape;
mod signs;
mod survey;
#[cfg(test)]
mod tests;
mod traits;

pub use render::Digest;

use crate::error::Result;
use crate::input::Document;
use crate::stop::Stop;
use joined::Joined;
use question::Question;

/// One digest of at most `budget` bytes. Several logs compete for that room, as rotated parts of one log should.
pub fn write(logs: &[&Document], question: &str, budget: usize, stop: &Stop) -> Result<Digest> {
    let input = Joined::of(logs)?;
    let question = Question::new(question);
    let survey = survey::survey(&input.text, &question, stop)?;
    let mut lines = excerpt::around(&input.text, &survey.places, survey.end, &question)?;
    for line in &mut lines {
        line.is_red |= input.is_red(line.number);
    }
    let total_lines = survey.end.number - 1;
    let counts = survey.counts_of(&lines, &input.text)?;
    let order = rank::rank(&lines, &counts, &question, budget);
    Ok(render::digest(
        &render::Ranked { lines: &lines, counts: &counts, order },
        &input,
        total_lines,
        &question,
        budget,
    ))
}
