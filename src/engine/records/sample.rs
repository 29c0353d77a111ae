//! `--sample`: choosing records at random in one pass, holding only the chosen ones.

use super::numberer::Numbered;
use crate::records::Subject;
use rand::{Rng, RngExt};

/// A reservoir in which every record so far is equally likely to be.
pub struct Sample<R> {
    size: usize,
    seen: usize,
    chosen: Vec<Numbered>,
    random: R,
}

impl<R: Rng> Sample<R> {
    pub fn new(size: usize, random: R) -> Self {
        Self { size, seen: 0, chosen: Vec::new(), random }
    }

    /// Each record that is not blank has the same chance to be there in the end.
    pub fn offer(&mut self, numbered: &Numbered) {
        if numbered.record.subject == Subject::Blank {
            return;
        }
        self.seen += 1;
        if self.chosen.len() < self.size {
            self.chosen.push(numbered.clone());
        } else if let Some(place) = self.chosen.get_mut(self.random.random_range(0..self.seen)) {
            *place = numbered.clone();
        }
    }

    pub fn in_input_order(mut self) -> Vec<Numbered> {
        self.chosen.sort_by_key(|numbered| numbered.number);
        self.chosen
    }
}
