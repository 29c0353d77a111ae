//! The rows of a CSV, or of any other table that `crate::table` reads.

use super::batch::Batcher;
use super::cells::Cells;
use super::edges::{self, Held};
use super::misfits::Misfits;
use super::number::Mark;
use super::subtotals::Subtotals;
use super::survey::{Column, MAX_COLUMNS, SAMPLE_BYTES, Survey, Type, column_names};
use super::value::quoted;
use crate::error::Result;
use crate::input::Text;
use crate::stop::Stop;
use crate::table::{Doubt, Flow, Head, Hints, Row, RowKind, Stream};
use crate::text::counted;
use std::sync::OnceLock;

/// Rows are read a block at a time, and the head is found in the first.
const BLOCK: u64 = 128 << 10;
/// Totals and footnotes are looked for in the rows that end this near the end.
const FOOT_BYTES: u64 = 1024;
/// From this size on, two threads each take half of the columns.
const TWO_THREADS_FROM: u64 = 1 << 20;
const LABELLED_AS_TOTAL: &str = "kept, though labelled as a total; a sum may count it twice";

pub struct Delimited {
    text: Text,
    head: Head,
    names: Vec<String>,
    /// Where the rows start that hold the sums of others, in order. The survey finds them.
    subtotals: OnceLock<Vec<u64>>,
}

/// What one thread learns.
#[derive(Default)]
struct Pass {
    columns: Vec<Cells>,
    rows: u64,
    /// The first row and the last ones, which are in no figure yet.
    first: Option<Held>,
    foot: Vec<Held>,
    /// The row after the first.
    second: Option<Held>,
    misfits: Misfits,
}

impl Delimited {
    /// `None` if the text is blank.
    pub fn open(text: &Text, hints: Hints) -> Result<Option<Self>> {
        let mut length = BLOCK;
        loop {
            let flow = if length >= text.size() { Flow::Ended } else { Flow::Open };
            let opening = text.string(0..length)?;
            let head = Head::find(&opening, flow, hints, &[]);
            // The header is told by the rows below it, and some of those are very long.
            let has_rows = |head: &Head| opening[head.body..].matches('\n').nth(2).is_some();
            if flow == Flow::Ended || head.as_ref().is_some_and(has_rows) {
                let Some(head) = head else { return Ok(None) };
                let names = column_names(&head.names);
                return Ok(Some(Self { text: text.clone(), head, names, subtotals: OnceLock::new() }));
            }
            length *= 4;
        }
    }

    /// Calls `visit` with each row and its offset, and with why it is no data if it isn't.
    fn for_each_row(&self, stop: &Stop, mut visit: impl FnMut(&str, &Row, u64, Fit) -> Result<()>) -> Result<()> {
        let mut stream = Stream::new(self.head.dialect);
        let (mut read, mut offset) = (self.head.body as u64, self.head.body as u64);
        while offset < self.text.size() {
            stop.check()?;
            let block = self.text.string(read..read + BLOCK)?;
            read += block.len() as u64;
            let flow = if block.is_empty() { Flow::Ended } else { Flow::Open };
            stream.feed(&block, flow, |text, row| {
                offset += row.span.len() as u64;
                let start = offset - row.span.len() as u64;
                visit(text, row, start, self.fit(text, row, start))
            })?;
            if flow == Flow::Ended {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn fit(&self, text: &str, row: &Row, offset: u64) -> Fit {
        let names = &self.head.names;
        match row.kind {
            RowKind::Blank | RowKind::Decoration => Fit::Gap,
            RowKind::Unreadable(_) => Fit::LeftOut("left out: broken quotes"),
            _ if row.cells.iter().skip(names.len()).any(|cell| !cell.inner(text).is_empty()) => {
                Fit::LeftOut("left out: more cells than the header")
            }
            _ if names.len() > 1 && names.iter().enumerate().all(|(at, name)| row.text(text, at) == *name) => {
                Fit::LeftOut("left out: the header again")
            }
            _ if self.subtotals.get().is_some_and(|starts| starts.binary_search(&offset).is_ok()) => {
                Fit::LeftOut("left out: the totals of rows above")
            }
            RowKind::Cells => Fit::Data,
        }
    }

    pub fn separator(&self) -> Option<u8> {
        self.head.dialect.separator
    }

    fn width(&self) -> usize {
        self.names.len().min(MAX_COLUMNS)
    }

    /// Over every `step`th column from `start`.
    fn pass(&self, start: usize, step: usize, stop: &Stop) -> Result<Pass> {
        let named_width = self.head.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let mine = (start..self.width()).step_by(step);
        let mut pass = Pass { columns: mine.clone().map(|_| Cells::new(self.width())).collect(), ..Pass::default() };
        let mut after_gap = false;
        self.for_each_row(stop, |text, row, offset, fit| {
            let follows_gap = std::mem::replace(&mut after_gap, fit == Fit::Gap);
            let is_in_foot = offset + row.span.len() as u64 + FOOT_BYTES >= self.text.size();
            match fit {
                Fit::LeftOut(remark) => pass.misfits.add(remark, offset),
                Fit::Gap if row.kind == RowKind::Blank && !is_in_foot => pass.misfits.add("left out: empty", offset),
                Fit::Gap | Fit::Data => {}
            }
            if fit != Fit::Data {
                return Ok(());
            }
            pass.rows += 1;
            let is_short = row.cells.len() < named_width;
            let cells = || (0..self.width()).map(|at| row.text(text, at).into_owned()).collect();
            let held = || Held { cells: cells(), offset, is_short, follows_gap };
            if pass.rows == 2 {
                pass.second = Some(held());
            }
            if pass.rows == 1 {
                pass.first = Some(held());
            } else if is_in_foot {
                pass.foot.push(held());
            } else {
                note_oddities(&mut pass.misfits, (0..row.cells.len()).map(|at| row.text(text, at)), is_short, offset);
                pass.columns.iter_mut().zip(mine.clone()).for_each(|(column, at)| column.add(&row.text(text, at)));
            }
            Ok(())
        })?;
        Ok(pass)
    }

    fn whole_pass(&self, stop: &Stop) -> Result<Pass> {
        if self.text.size() < TWO_THREADS_FROM || self.width() < 2 {
            return self.pass(0, 1, stop);
        }
        let (even, odd) = std::thread::scope(|scope| {
            let odd = scope.spawn(|| self.pass(1, 2, stop));
            (self.pass(0, 2, stop), odd.join().expect("a pass does not panic"))
        });
        let (mut pass, mut odd) = (even?, odd?.columns.into_iter());
        pass.columns = pass.columns.into_iter().flat_map(|even| [Some(even), odd.next()]).flatten().collect();
        Ok(pass)
    }

    pub fn survey(&self, stop: &Stop) -> Result<Survey> {
        let mut pass = self.whole_pass(stop)?;
        let mut survey = Survey { kept: 0..pass.rows, notes: self.head_notes(), ..Survey::default() };
        let ends = self.settle_edges(&mut pass, &mut survey);
        let (mark, is_proven) = self.usual_mark(&pass.columns);
        if pass.misfits.has(LABELLED_AS_TOTAL) && self.subtotals.get().is_none() {
            let found = self.find_subtotals(&pass.columns, mark, stop)?;
            if !self.subtotals.get_or_init(|| found).is_empty() {
                return self.survey(stop);
            }
        }
        let is_doubtful = !is_proven && self.separator() != Some(b',');
        if let Some(cell) = pass.columns.iter().find_map(Cells::ambiguous_cell).filter(|_| is_doubtful) {
            let reading = if mark == Mark::Comma { "comma" } else { "point" };
            survey.notes.push(format!("in doubt: numbers such as {} were read with a decimal {reading}", quoted(cell)));
        }
        survey.notes.extend(pass.misfits.notes(&self.text)?);
        survey.rows = survey.kept.end - survey.kept.start;
        survey.columns =
            pass.columns.iter().zip(&self.names).map(|(cells, name)| cells.finish(name.clone(), mark)).collect();
        // A separator at the end of every row makes no column.
        let is_void = |(column, name): (&Column, &String)| column.kind == Type::Null && name.is_empty();
        let last = survey.columns.iter().zip(&self.head.names).rposition(|pair| !is_void(pair));
        survey.columns.truncate(last.unwrap_or(0) + 1);
        for row in ends {
            let values = row.cells.iter().zip(&survey.columns).map(|(cell, column)| column.kind.read(cell));
            survey.ends.push(values.map(|value| value.clipped(SAMPLE_BYTES)).collect());
        }
        Ok(survey)
    }

    fn find_subtotals(&self, columns: &[Cells], usual: Mark, stop: &Stop) -> Result<Vec<u64>> {
        let numbers = columns.iter().enumerate().filter_map(|(at, column)| Some((at, column.sums(usual)?.1)));
        let (mut subtotals, mut starts) = (Subtotals::new(numbers.collect()), Vec::new());
        self.for_each_row(stop, |text, row, offset, fit| {
            let cells: Vec<_> = (0..self.width()).map(|at| row.text(text, at)).collect();
            if fit == Fit::Data && subtotals.take(&cells, edges::is_labelled_as_total(cells.iter())) {
                starts.push(offset);
            }
            Ok(())
        })?;
        Ok(starts)
    }

    /// Adds the held rows that are data to the columns, and gives the first and the last row of data.
    fn settle_edges(&self, pass: &mut Pass, survey: &mut Survey) -> Vec<Held> {
        let Pass { columns, foot, misfits, .. } = pass;
        let mut add = |columns: &mut [Cells], row: &Held| {
            note_oddities(misfits, row.cells.iter(), row.is_short, row.offset);
            columns.iter_mut().zip(&row.cells).for_each(|(column, cell)| column.add(cell));
        };
        let mut remarks = foot.split_off(foot.iter().rposition(|row| !row.could_be_footnote()).map_or(0, |at| at + 1));
        let last = foot.pop();
        foot.iter().for_each(|row| add(columns, row));
        let mark = self.usual_mark(columns).0;
        let mut first = pass.first.take();
        let mut leave_out = |row: &Held, what: &str| survey.notes.push(format!("left out {what}: {}", row.quoted()));

        if let Some(units) = first.take_if(|row| row.is_units(columns, mark)) {
            leave_out(&units, "the first row, which seems to hold units");
            survey.kept.start += 1;
            first = pass.second.take();
        } else {
            first.iter().for_each(|row| add(columns, row));
        }
        let total = last.as_ref().filter(|row| row.is_total(columns, mark));
        let data = remarks.iter().take_while(|row| total.is_none() && !row.is_footnote(columns, mark)).count();
        let footnotes = remarks.split_off(data);
        if let Some(total) = total {
            leave_out(total, "the last row, which holds the totals");
        }
        if let Some(footnote) = footnotes.first() {
            leave_out(footnote, &format!("{} below the table", counted(footnotes.len(), "remark")));
        }
        survey.kept.end -= (footnotes.len() + usize::from(total.is_some())) as u64;
        let late: Vec<&Held> = last.iter().filter(|_| total.is_none()).chain(&remarks).collect();
        late.iter().for_each(|row| add(columns, row));
        let last = late.last().copied().or(foot.last()).filter(|_| survey.kept.end - survey.kept.start > 1);
        first.into_iter().chain(last.cloned()).collect()
    }

    /// The mark for columns that can be read either way, and whether the others prove it.
    fn usual_mark(&self, columns: &[Cells]) -> (Mark, bool) {
        let proving = |mark| columns.iter().filter(|column| column.proven_mark() == Some(mark)).count();
        let (points, commas) = (proving(Mark::Point), proving(Mark::Comma));
        // Spreadsheets write semicolons where the comma is taken.
        let is_comma = commas > points || (commas == points && self.separator() == Some(b';'));
        (if is_comma { Mark::Comma } else { Mark::Point }, (points == 0) != (commas == 0))
    }

    fn head_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(doubt) = self.head.doubt {
            let is_about_header =
                matches!(doubt, Doubt::TitleOrHeader { .. } | Doubt::TitleAlone { .. } | Doubt::NoHeader { .. });
            let remedy = if is_about_header { None } else { doubt.hint() };
            notes.push(format!(
                "in doubt: {doubt}{}",
                remedy.map(|hint| format!("; the user can {hint}")).unwrap_or_default()
            ));
        }
        if self.head.titles > 0 {
            let title = self.text.string(0..BLOCK.min(self.head.body as u64)).unwrap_or_default();
            let title =
                title.lines().map(|line| line.trim_matches([',', ';', '\t', '"'])).find(|line| !line.is_empty());
            notes.push(format!(
                "{} above the header: {}",
                counted(self.head.titles, "line"),
                quoted(title.unwrap_or_default())
            ));
        }
        if self.names.len() > MAX_COLUMNS {
            notes.push(format!("left out all but the first {MAX_COLUMNS} of {} columns", self.names.len()));
        }
        notes
    }

    pub fn scan(&self, survey: &Survey, wanted: &[usize], out: &mut Batcher) -> Result<()> {
        let mut rows = 0;
        self.for_each_row(&Stop::never(), |text, row, _, fit| {
            rows += u64::from(fit == Fit::Data);
            if fit != Fit::Data || !survey.kept.contains(&(rows - 1)) {
                return Ok(());
            }
            wanted.iter().for_each(|at| out.push(survey.columns[*at].kind.read(&row.text(text, *at))));
            out.end_row()
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Data,
    Gap,
    LeftOut(&'static str),
}

/// Of a row that stays in the table.
#[inline]
fn note_oddities(misfits: &mut Misfits, cells: impl Iterator<Item = impl AsRef<str>>, is_short: bool, offset: u64) {
    if is_short {
        misfits.add("kept with too few cells; the rest are null", offset);
    }
    if edges::is_labelled_as_total(cells) {
        misfits.add(LABELLED_AS_TOTAL, offset);
    }
}
