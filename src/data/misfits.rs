//! Rows that are not like the others. They are counted and named, and never dropped in silence.

use crate::error::Result;
use crate::input::Text;
use crate::text::counted;

/// How many of each kind are named by their line.
const NAMED: usize = 3;

/// For each remark: how many rows it is true of, and where the first ones start.
#[derive(Default)]
pub struct Misfits(Vec<(&'static str, u64, Vec<u64>)>);

impl Misfits {
    pub fn add(&mut self, remark: &'static str, offset: u64) {
        match self.0.iter_mut().find(|(known, ..)| *known == remark) {
            Some((_, count, offsets)) => {
                *count += 1;
                offsets.extend(Some(offset).filter(|_| *count <= NAMED as u64));
            }
            None => self.0.push((remark, 1, vec![offset])),
        }
    }

    pub fn has(&self, remark: &str) -> bool {
        self.0.iter().any(|(known, ..)| *known == remark)
    }

    /// Such as `2 rows (line 7, 90) left out: too many cells`.
    pub fn notes(&self, text: &Text) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for (remark, count, offsets) in &self.0 {
            let mut lines = Vec::new();
            let (mut line, mut counted_to) = (1, 0);
            for &offset in offsets {
                // The slice ends inside the row's first line, so that line is counted too.
                line += text.slice(counted_to..offset + 1).count_lines()?.saturating_sub(1);
                counted_to = offset;
                lines.push(line.to_string());
            }
            let more = if *count > NAMED as u64 { ", …" } else { "" };
            notes.push(format!("{} (line {}{more}) {remark}", counted(*count, "row"), lines.join(", ")));
        }
        Ok(notes)
    }
}
