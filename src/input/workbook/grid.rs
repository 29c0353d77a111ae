//! A sheet's cells, and their spelling as CSV.

use super::{MAX_TEXT, too_large};
use crate::error::Result;
use crate::stop::Stop;
use calamine::{Data, ExcelDateTime};
use std::collections::BTreeSet;
use std::fmt::Write;

/// The cells of a sheet that hold something. Empty rows and columns take no room, however many there are.
pub struct Grid {
    /// The row, the column, and where in `text` it starts and ends.
    pub(super) cells: Vec<[u32; 4]>,
    pub(super) text: String,
    pub(super) room: usize,
}

impl Grid {
    pub fn new(room: usize) -> Self {
        Self { cells: Vec::new(), text: String::new(), room }
    }

    pub fn push(&mut self, row: u32, column: u32, value: &Data, stop: &Stop) -> Result<()> {
        let start = self.text.len();
        write_cell(&mut self.text, value);
        if self.text.len() > start {
            self.cells.push([row, column, start as u32, self.text.len() as u32]);
        }
        if self.cells.len().is_multiple_of(1024) {
            stop.check()?;
        }
        self.check_room(self.cells.len())
    }

    pub(super) fn check_room(&self, separators: usize) -> Result<()> {
        if self.text.len() + separators > self.room {
            return Err(too_large(format!("its cells come to more than {} MiB", MAX_TEXT >> 20)));
        }
        Ok(())
    }

    pub(super) fn sort(&mut self) {
        self.cells.sort_by_key(|[row, column, ..]| (*row, *column));
        self.cells.dedup_by_key(|[row, column, ..]| (*row, *column));
    }

    /// Without any, no cells are merged.
    pub fn has_holes(&self) -> bool {
        let mut widths = self.cells.chunk_by(|one, next| one[0] == next[0]).map(<[_]>::len);
        widths.next().is_some_and(|first| widths.any(|width| width != first))
    }

    /// Any run of empty rows becomes one, since it sets a title or a footnote apart.
    pub fn into_csv(mut self) -> Result<String> {
        self.sort();
        let mut columns = BTreeSet::new();
        columns.extend(self.cells.iter().map(|[_, column, ..]| *column));
        let rows = || self.cells.chunk_by(|one, next| one[0] == next[0]);
        self.check_room(rows().count() * columns.len())?;
        let (mut csv, mut previous) = (String::new(), None);
        for row in rows() {
            if previous.replace(row[0][0]).is_some_and(|previous| previous + 1 < row[0][0]) {
                csv += &(",".repeat(columns.len() - 1) + "\n");
            }
            let mut cells = row.iter().peekable();
            for column in &columns {
                if let Some([.., start, end]) = cells.next_if(|cell| cell[1] == *column) {
                    csv += &self.text[*start as usize..*end as usize];
                }
                csv.push(',');
            }
            csv.pop();
            csv.push('\n');
        }
        Ok(csv)
    }
}

fn write_cell(csv: &mut String, value: &Data) {
    let _ = match value {
        // Any other separator is quoted too, so that the commas are not in doubt.
        Data::String(text) if text.contains([',', ';', '\t', '|', '"', '\\', '\n', '\r']) => {
            write!(csv, "\"{}\"", text.replace('"', "\"\""))
        }
        Data::Float(number) if *number != 0.0 && !(1e-7..1e16).contains(&number.abs()) => write!(csv, "{number:e}"),
        Data::DateTime(moment) => write_moment(csv, moment),
        Data::DateTimeIso(text) => write!(csv, "{}", text.trim_end_matches("T00:00:00").replace('T', " ")),
        // `PT13H05M00S`
        Data::DurationIso(text) => write!(csv, "{}", text.replace(['P', 'T', 'S'], "").replace(['H', 'M'], ":")),
        other => write!(csv, "{other}"),
    };
}

/// A date, a time of day, both, or a duration in hours.
fn write_moment(csv: &mut String, moment: &ExcelDateTime) -> std::fmt::Result {
    const MILLISECONDS_A_DAY: f64 = 86_400_000.0;
    let days = moment.as_f64();
    let (hours, minutes, seconds, milliseconds) = if moment.is_duration() || days < 1.0 {
        let total = (days.abs() * MILLISECONDS_A_DAY).round() as u64;
        csv.extend((days < 0.0).then_some('-'));
        (total / 3_600_000, total / 60_000 % 60, total / 1000 % 60, total % 1000)
    } else {
        let (year, month, day, hours, minutes, seconds, milliseconds) = moment.to_ymd_hms_milli();
        write!(csv, "{year:04}-{month:02}-{day:02}")?;
        if (hours, minutes, seconds, milliseconds) == (0, 0, 0, 0) {
            return Ok(());
        }
        csv.push(' ');
        (hours.into(), minutes.into(), seconds.into(), milliseconds.into())
    };
    write!(csv, "{hours:02}:{minutes:02}:{seconds:02}")?;
    if milliseconds > 0 { write!(csv, ".{milliseconds:03}") } else { Ok(()) }
}
