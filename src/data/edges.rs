//! Rows at the top and bottom of a table that are not data: units under the header, totals and footnotes.

use super::cells::Cells;
use super::number::{self, Mark};
use super::value::quoted;

const TOTAL_LABELS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "合計",
    "合计",
];
/// Of the rows that may follow the totals.
const SUMMARY_LABELS: [&str; 7] = ["average", "avg", "mean", "median", "min", "max", "count"];
/// Under fewer rows, an unlabelled row may equal their sum by chance, as `3` does under `0`, `1` and `2`.
const ROWS_AGAINST_CHANCE: u64 = 10;

/// A row that is kept aside until the others have shown what data looks like.
#[derive(Clone)]
pub struct Held {
    pub cells: Vec<String>,
    pub offset: u64,
    pub is_short: bool,
    pub follows_gap: bool,
}

impl Held {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    pub fn quoted(&self) -> String {
        quoted(&self.filled().map(String::as_str).collect::<Vec<_>>().join(", "))
    }

    fn has_number(&self) -> bool {
        self.filled().any(|cell| number::read(cell).is_some())
    }

    fn has_total_label(&self) -> bool {
        let starts_with_label = |cell: &str| cell.split([' ', '(']).next().is_some_and(is_total_label);
        self.filled().any(|cell| is_total_label(cell) || starts_with_label(cell))
    }

    /// Whether it leaves empty a cell that every other row fills.
    fn has_odd_gap(&self, columns: &[Cells]) -> bool {
        self.cells.iter().zip(columns).any(|(cell, column)| cell.is_empty() && column.is_never_empty())
    }

    /// Words over columns of numbers or dates, and no more than that: `,kg,m`.
    pub fn is_units(&self, columns: &[Cells], mark: Mark) -> bool {
        let words = || self.cells.iter().zip(columns).filter(|(cell, _)| !number::is_missing(cell));
        let is_out_of_place = |(cell, column): (&String, &Cells)| {
            column.sums(mark).is_some() || (column.is_dates() && !cell.contains(|c: char| c.is_ascii_digit()))
        };
        let count = words().count();
        !self.has_number() && words().all(is_out_of_place) && (count > 1 || (count == 1 && self.has_odd_gap(columns)))
    }

    /// One remark under a table of several columns, such as `Source: census`, or a row such as `Average`.
    pub fn could_be_footnote(&self) -> bool {
        let is_remark = self.filled().count() == 1 && !self.cells[0].is_empty() && !self.has_number();
        self.cells.len() > 1 && (is_remark || number::is_one_of(self.cells[0].trim_end_matches(':'), &SUMMARY_LABELS))
    }

    /// For one that could be: whether something sets it apart from the data.
    pub fn is_footnote(&self, columns: &[Cells], mark: Mark) -> bool {
        self.follows_gap || self.is_short || columns[0].sums(mark).is_some() || columns[0].is_dates()
    }

    /// Whether it holds the sums of the columns.
    pub fn is_total(&self, columns: &[Cells], usual: Mark) -> bool {
        let (mut sums_seen, mut others_seen, mut rows) = (0, 0, 0);
        for (cell, column) in self.cells.iter().zip(columns) {
            let Some((sums, mark)) = column.sums(usual) else { continue };
            let Some(value) = number::read(cell).and_then(|readings| readings.under(mark)) else { continue };
            let (low, high) = sums.range().map_or((0.0, 0.0), |(low, high)| (low.as_f64(), high.as_f64()));
            let stands_out = !(low..=high).contains(&value.as_f64());
            if !is_sum_of(sums.count, sums.sum(), value.as_f64(), cell, mark) {
                others_seen += 1;
            } else if stands_out || self.has_total_label() {
                sums_seen += 1;
                rows = rows.max(sums.count);
            }
        }
        let is_no_chance = rows >= ROWS_AGAINST_CHANCE || (rows > 1 && self.has_odd_gap(columns));
        sums_seen > 0 && (self.has_total_label() || (sums_seen > others_seen && is_no_chance))
    }
}

/// The label stands first, or after the name of its group.
#[inline]
pub fn is_labelled_as_total(cells: impl Iterator<Item = impl AsRef<str>>) -> bool {
    cells.filter(|cell| !cell.as_ref().is_empty()).take(2).any(|cell| is_total_label(cell.as_ref()))
}

#[inline]
fn is_total_label(cell: &str) -> bool {
    // Subtotals are labelled `North Total`, `Total for North` or `Subtotal North`.
    let cell = cell.strip_suffix(':').unwrap_or(cell);
    number::is_one_of(cell, &TOTAL_LABELS)
        || [" Total", " total", " Subtotal", " subtotal"].iter().any(|end| cell.ends_with(end))
        || ["Total ", "Subtotal ", "Summe "].iter().any(|start| cell.starts_with(start))
}

/// A spreadsheet adds before it rounds, so its total is a little off that of the figures it shows.
pub fn is_sum_of(count: u64, sum: f64, value: f64, cell: &str, mark: Mark) -> bool {
    let fraction = cell.rsplit_once(if mark == Mark::Point { '.' } else { ',' }).map_or("", |(_, fraction)| fraction);
    let last_digit = 0.1_f64.powi(fraction.bytes().take_while(u8::is_ascii_digit).count() as i32);
    let rounding = (last_digit * (count as f64).sqrt()).min(value.abs() / 1000.0);
    (value - sum).abs() <= rounding.max(value.abs() * 1e-9)
}
