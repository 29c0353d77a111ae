//! Rows inside a table that hold the sums of the rows above them, which a query would count twice.

use super::edges::is_sum_of;
use super::number::{self, Mark};
use std::collections::VecDeque;

/// A total may close a group of this many subtotals, or else the whole table.
const MAX_STARTS: usize = 256;

/// The rows of data so far: how many, and each column's sum.
#[derive(Clone)]
struct Running {
    rows: u64,
    sums: Vec<f64>,
}

/// Takes a table's rows in order.
pub struct Subtotals {
    /// The columns of numbers, each with its decimal mark.
    columns: Vec<(usize, Mark)>,
    running: Running,
    /// What that was at the start, and after each of the last subtotals.
    starts: VecDeque<Running>,
}

impl Subtotals {
    pub fn new(columns: Vec<(usize, Mark)>) -> Self {
        let running = Running { rows: 0, sums: vec![0.0; columns.len()] };
        Self { columns, starts: [running.clone()].into(), running }
    }

    /// Whether the row is a subtotal. Otherwise it counts towards the next one.
    pub fn take(&mut self, cells: &[impl AsRef<str>], has_total_label: bool) -> bool {
        let read = |&(at, mark): &(usize, Mark)| Some(number::read(cells[at].as_ref())?.under(mark)?.as_f64());
        let values: Vec<Option<f64>> = self.columns.iter().map(read).collect();
        if has_total_label && self.starts.iter().rev().any(|start| self.sums_up(cells, &values, start)) {
            if self.starts.len() == MAX_STARTS {
                self.starts.remove(1);
            }
            self.starts.push_back(self.running.clone());
            return true;
        }
        self.running.rows += 1;
        self.running.sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value.unwrap_or(0.0));
        false
    }

    /// In a table such as `year, sex, count`, the rows that say `Total` are data. They leave no cell empty, and the
    /// year is no sum.
    fn sums_up(&self, cells: &[impl AsRef<str>], values: &[Option<f64>], start: &Running) -> bool {
        let rows = self.running.rows - start.rows;
        let (mut sums, mut others) = (0, 0);
        for (index, &(at, mark)) in self.columns.iter().enumerate() {
            let Some(value) = values[index].filter(|value| *value != 0.0) else { continue };
            let sum = self.running.sums[index] - start.sums[index];
            *(if is_sum_of(rows, sum, value, cells[at].as_ref(), mark) { &mut sums } else { &mut others }) += 1;
        }
        sums > 0 && (others == 0 || cells.iter().any(|cell| cell.as_ref().is_empty()))
    }
}
