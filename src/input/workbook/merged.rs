//! Merged cells. A sheet keeps their value in the first alone, though a reader takes it for all of them.

use super::grid::Grid;
use crate::error::Result;
use calamine::Dimensions;

/// A header stands within so many rows of the first.
const HEADER_WITHIN: u32 = 10;

impl Grid {
    /// Gives each row the name of its group, and each column that of its own.
    pub fn spread(&mut self, merged: &[Dimensions]) -> Result<()> {
        let is_sound = |area: &&Dimensions| area.start.0 <= area.end.0 && area.end.0 < u32::MAX - HEADER_WITHIN;
        let merged = &merged.iter().filter(is_sound).copied().collect::<Vec<_>>();
        self.sort();
        let mut added = Vec::new();
        for area in merged {
            let Some([.., start, end]) = self.cell(area.start).filter(|cell| self.is_label(*cell)) else { continue };
            let below = &self.cells[self.row_start(area.start.0 + 1)..self.row_start(area.end.0 + 1)];
            for row in below.chunk_by(|one, next| one[0] == next[0]) {
                added.push([row[0][0], area.start.1, start, end]);
                self.room = self.room.saturating_sub((end - start) as usize + size_of::<[u32; 4]>());
            }
            self.check_room(self.cells.len())?;
        }
        self.cells.extend(added);
        self.sort();
        if let Some(upper) = merged.iter().filter(|area| self.heads_names(area)).map(|area| area.start.0).min() {
            self.join_header(upper, merged);
        }
        Ok(())
    }

    fn cell(&self, place: (u32, u32)) -> Option<[u32; 4]> {
        self.cells.binary_search_by_key(&place, |cell| (cell[0], cell[1])).ok().map(|at| self.cells[at])
    }

    fn row_start(&self, row: u32) -> usize {
        self.cells.partition_point(|cell| cell[0] < row)
    }

    fn text_of(&self, [.., start, end]: [u32; 4]) -> &str {
        &self.text[start as usize..end as usize]
    }

    fn is_number(&self, cell: [u32; 4]) -> bool {
        self.text_of(cell).parse::<f64>().is_ok()
    }

    /// An amount must not be repeated, since a sum would then count it again. A number that starts its row is an id.
    fn is_label(&self, cell: [u32; 4]) -> bool {
        !self.is_number(cell) || self.cells[self.row_start(cell[0])] == cell
    }

    /// Whether it is like `Q1` above `Plan` and `Actual`. A title is alone in its row, and starts where the table does.
    fn heads_names(&self, area: &Dimensions) -> bool {
        let ((row, left), (bottom, right)) = (area.start, area.end);
        let is_near_top = self.cells.first().is_some_and(|first| row < first[0].saturating_add(HEADER_WITHIN));
        let is_name = |column: u32| self.cell((row + 1, column)).is_some_and(|cell| !self.is_number(cell));
        let is_title =
            || self.row_start(row + 1) - self.row_start(row) == 1 && self.cells[self.row_start(row + 1)][1] >= left;
        let is_above_data =
            || !self.cells[self.row_start(row + 1)..self.row_start(row + 2)].iter().any(|cell| self.is_number(*cell));
        is_near_top && row == bottom && left < right && (left..=right).all(is_name) && !is_title() && is_above_data()
    }

    /// Makes one row of this one and the next.
    fn join_header(&mut self, upper: u32, merged: &[Dimensions]) {
        let uppers: Vec<[u32; 4]> = self.cells.drain(self.row_start(upper)..self.row_start(upper + 1)).collect();
        let mut joined = Vec::new();
        for above in uppers {
            let right = merged.iter().find(|area| area.start == (upper, above[1])).map_or(above[1], |area| area.end.1);
            let below = self.cells[self.row_start(upper + 1)..self.row_start(upper + 2)].iter();
            let below: Vec<[u32; 4]> = below.filter(|cell| (above[1]..=right).contains(&cell[1])).copied().collect();
            joined.push([upper + 1, above[1], above[2], above[3]]);
            for cell in below.into_iter().filter(|cell| cell[2] != above[2]) {
                let start = self.text.len() as u32;
                let [first, second] = [above, cell].map(|cell| self.text_of(cell).trim_matches('"').replace('"', "'"));
                self.text += &format!("\"{first} {second}\"");
                joined.push([upper + 1, cell[1], start, self.text.len() as u32]);
            }
        }
        // Of two cells in one place, sorting keeps the first.
        self.cells.splice(..0, joined.into_iter().rev());
    }
}
