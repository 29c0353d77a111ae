//! One or more logs as one text, and the way back from its line numbers to theirs.

use crate::error::Result;
use crate::input::text::count_lines;
use crate::input::{Document, Store, Text};

pub struct Joined<'a> {
    pub text: Text,
    /// Each log, with the number of lines before it.
    logs: Vec<(&'a Document, u64)>,
}

impl<'a> Joined<'a> {
    pub fn of(logs: &[&'a Document]) -> Result<Self> {
        if let [only] = logs {
            return Ok(Self { text: only.text.clone(), logs: vec![(only, 0)] });
        }
        let mut store = Store::default();
        let mut placed = Vec::new();
        let mut lines = 0;
        for log in logs {
            placed.push((*log, lines));
            let mut is_in_line = false;
            log.text.for_each_piece(|piece| {
                is_in_line = !piece.ends_with('\n');
                lines += count_lines(piece.as_bytes()) - u64::from(is_in_line);
                store.push(piece)
            })?;
            if is_in_line {
                store.push("\n")?;
                lines += 1;
            }
        }
        Ok(Self { text: store.finish()?, logs: placed })
    }

    pub fn count(&self) -> usize {
        self.logs.len()
    }

    /// The log that holds this line, and the line's number there.
    pub fn locate(&self, number: u64) -> (&'a Document, u64) {
        let (log, before) = self.logs[self.logs.partition_point(|(_, before)| *before < number) - 1];
        (log, number - before)
    }

    pub fn is_red(&self, number: u64) -> bool {
        let (log, own_number) = self.locate(number);
        log.red_lines.binary_search(&(own_number as u32)).is_ok()
    }
}
