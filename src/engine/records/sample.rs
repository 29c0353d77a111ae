//! `--sample`: choosing records evenly in one pass, holding only the chosen ones.

use super::numberer::Numbered;
use crate::records::Subject;
use std::collections::BTreeMap;

/// The records whose numbers have the lowest hashes. So the same input gives the same sample whatever is asked, and a
/// larger sample holds a smaller one.
pub struct Sample {
    size: usize,
    chosen: BTreeMap<[u8; 32], Numbered>,
}

impl Sample {
    pub fn new(size: usize) -> Self {
        Self { size, chosen: BTreeMap::new() }
    }

    /// Each record that is not blank has the same chance to be there in the end.
    pub fn offer(&mut self, numbered: &Numbered) {
        let lot: [u8; 32] = blake3::hash(&numbered.number.to_le_bytes()).into();
        let has_place =
            self.chosen.len() < self.size || self.chosen.last_key_value().is_some_and(|(last, _)| lot < *last);
        if has_place && numbered.record.is_counted() && numbered.record.subject != Subject::Blank {
            self.chosen.insert(lot, numbered.clone());
            if self.chosen.len() > self.size {
                self.chosen.pop_last();
            }
        }
    }

    pub fn in_input_order(self) -> Vec<Numbered> {
        let mut chosen: Vec<Numbered> = self.chosen.into_values().collect();
        chosen.sort_by_key(|numbered| numbered.number);
        chosen
    }
}
