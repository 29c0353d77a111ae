//! JSON records as a table: a column for each key, with nested values as JSON text.

mod find;
mod paths;
mod tape;

pub use find::{Found, find};

use super::batch::Batcher;
use super::cells::Cells;
use super::lines::{LONGEST, for_each_line};
use super::misfits::Misfits;
use super::number::Mark;
use super::survey::{Column, SAMPLE_BYTES, Survey, Type, column_names};
use super::value::Value;
use crate::error::Result;
use crate::input::Text;
use crate::stop::Stop;
use crate::table::names;
use foldhash::HashMap;
use paths::Paths;
use std::borrow::Cow;
use std::ops::Range;
use tape::{Node, Shape, Tape, skip_space};

/// Starts the keys of columns that qq makes up, so that they differ from any record's own.
const MADE_UP: char = '\0';
const ID: &str = "\0key";
const VALUE: &str = "\0value";
const RECORD: &str = "\0record";
/// A record that is a longer array is one value, and not a row of columns.
const LONGEST_ROW: usize = 100;

pub struct Records {
    text: Text,
    /// `None` if each line is a record.
    found: Option<Found>,
}

impl Records {
    pub fn new(text: Text, found: Option<Found>) -> Self {
        Self { text, found }
    }

    fn is_keyed(&self) -> bool {
        self.found.as_ref().is_some_and(|found| found.is_keyed)
    }

    /// `visit` gets `None` for a record that can't be read.
    fn for_each(&self, stop: &Stop, mut visit: impl FnMut(Option<Node>, Range<u64>) -> Result<()>) -> Result<()> {
        let mut tape = Tape::default();
        let Some(found) = &self.found else {
            return for_each_line(&self.text, |line, span| {
                stop.check()?;
                let line = line.map(str::trim_ascii).map(|line| line.strip_suffix(',').unwrap_or(line));
                // The brackets of an array with one record a line.
                if matches!(line, Some("" | "[" | "]")) {
                    return Ok(());
                }
                let read = line.and_then(|line| tape.read(line, 0, false).filter(|(_, end)| *end == line.len()));
                visit(read.map(|(node, _)| node), span)
            });
        };
        for piece in &found.pieces {
            stop.check()?;
            if piece.end - piece.start > LONGEST {
                visit(None, piece.clone())?;
                continue;
            }
            let text = self.text.string(piece.clone())?;
            let mut at = 0;
            loop {
                at += text.as_bytes()[at..].iter().take_while(|byte| **byte <= b' ' || **byte == b',').count();
                if at == text.len() {
                    break;
                }
                let read = tape.read(&text, at, found.is_keyed);
                let end = read.map_or_else(|| crate::json::broken_end(text.as_bytes(), at), |(_, end)| end);
                visit(read.map(|(node, _)| node), piece.start + at as u64..piece.start + end as u64)?;
                at = end;
            }
        }
        Ok(())
    }

    /// Calls `visit` with each field of a record but its id.
    fn for_each_field<'a>(&self, record: Node<'a>, mut visit: impl FnMut(Cow<'a, str>, Node<'a>)) {
        match record.shape() {
            Shape::Object => record.children().for_each(|child| visit(child.key().unwrap_or_default(), child)),
            Shape::Array if !self.is_keyed() && record.children().nth(LONGEST_ROW).is_none() => {
                let key = |at: usize| format!("{MADE_UP}{}", names::unnamed(at));
                record.children().enumerate().for_each(|(at, child)| visit(key(at).into(), child));
            }
            _ => visit(VALUE.into(), record),
        }
    }

    pub fn survey(&self, stop: &Stop) -> Result<Survey> {
        let (mut paths, mut misfits, mut survey) = (Paths::new(), Misfits::default(), Survey::default());
        let mut ends = Vec::new();
        self.for_each(stop, |record, span| {
            let Some(record) = record else {
                misfits.add("left out: not valid JSON, or too large", span.start);
                return Ok(());
            };
            survey.rows += 1;
            ends.truncate(1);
            ends.push(span);
            paths.start_record();
            record.key().inspect(|id| paths.add_id(ID, id));
            self.for_each_field(record, |key, node| paths.add_field(&key, node));
            Ok(())
        })?;
        let fields = paths.finish();
        survey.notes = misfits.notes(&self.text)?;
        survey.columns = fields.members;
        if fields.has_more_keys || survey.columns.is_empty() {
            let kind = Type::Json(vec!["object"]);
            survey.columns.insert(0, Column { key: RECORD.into(), kind, values: survey.rows, ..Column::default() });
        }
        name_columns(&mut survey.columns);
        self.read_spelled(&mut survey, stop)?;
        if fields.has_more_keys {
            survey.notes.push(format!("left out keys that came too late; column {} has all", survey.columns[0].name));
        }
        if self.found.as_ref().is_some_and(|found| found.is_unclosed) {
            survey.notes.push("the JSON is cut off, so rows may be missing".into());
        }
        let places = places(&survey, &(0..survey.columns.len()).collect::<Vec<_>>());
        let mut tape = Tape::default();
        let mut rows = Vec::new();
        for span in ends {
            let text = self.text.string(span)?;
            if let Some((record, _)) = tape.read(&text, skip_space(text.as_bytes(), 0), self.is_keyed()) {
                let values = self.values(record, &places).zip(&survey.columns);
                rows.push(values.map(|(value, column)| typed(value, column).clipped(SAMPLE_BYTES)).collect());
            }
        }
        survey.ends = rows;
        Ok(survey)
    }

    /// A second pass, over the columns whose strings may all be numbers or dates. Few tables have one.
    fn read_spelled(&self, survey: &mut Survey, stop: &Stop) -> Result<()> {
        let wanted: Vec<usize> = (0..survey.columns.len()).filter(|at| survey.columns[*at].is_spelled).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let places = places(survey, &wanted);
        let mut columns: Vec<Cells> = wanted.iter().map(|_| Cells::new(wanted.len())).collect();
        self.for_each(stop, |record, _| {
            for (value, cells) in record.into_iter().flat_map(|record| self.values(record, &places)).zip(&mut columns) {
                cells.add(&cell(&value));
            }
            Ok(())
        })?;
        for (at, cells) in wanted.into_iter().zip(columns) {
            let column = &mut survey.columns[at];
            let read = cells.finish(column.name.clone(), Mark::Point);
            if matches!(read.kind, Type::Text | Type::Null) {
                (column.is_spelled, column.warning) = (false, read.warning.or(column.warning.take()));
                continue;
            }
            let string = column.counts.common.iter().find_map(|(value, _)| match value {
                Value::Text(text) => Some(text.to_string()),
                _ => None,
            });
            let written = read.written.clone().or(string).or_else(|| Some(read.range.as_ref()?.1.to_string()));
            *column = Column { key: std::mem::take(&mut column.key), is_spelled: true, written, ..read };
        }
        Ok(())
    }

    fn values<'a>(&self, record: Node<'a>, places: &HashMap<&str, usize>) -> impl Iterator<Item = Value<'a>> {
        let mut row = vec![None; places.len()];
        if !places.is_empty() {
            self.for_each_field(record, |key, node| {
                if let Some(at) = places.get(&*key) {
                    row[*at].get_or_insert_with(|| node.value());
                }
            });
        }
        if let Some(at) = places.get(ID) {
            row[*at] = record.key().map(Value::Text);
        }
        if let Some(at) = places.get(RECORD) {
            row[*at] = Some(record.value());
        }
        row.into_iter().map(Option::unwrap_or_default)
    }

    pub fn scan(&self, survey: &Survey, wanted: &[usize], out: &mut Batcher) -> Result<()> {
        let places = places(survey, wanted);
        self.for_each(&Stop::never(), |record, _| {
            let Some(record) = record else { return Ok(()) };
            self.values(record, &places)
                .zip(wanted)
                .for_each(|(value, at)| out.push(typed(value, &survey.columns[*at])));
            out.end_row()
        })
    }
}

fn cell<'a>(value: &'a Value) -> Cow<'a, str> {
    match value {
        Value::Text(text) => Cow::Borrowed(text),
        Value::Integer(integer) => integer.to_string().into(),
        Value::Real(real) => format!("{real:?}").into(),
        Value::Null | Value::Boolean(_) | Value::Json(_) => "".into(),
    }
}

fn typed<'a>(value: Value<'a>, column: &Column) -> Value<'a> {
    if column.is_spelled { column.kind.read(&cell(&value)).clipped(usize::MAX) } else { value }
}

/// For the key of each wanted column, its place among them.
fn places<'a>(survey: &'a Survey, wanted: &[usize]) -> HashMap<&'a str, usize> {
    wanted.iter().enumerate().map(|(place, at)| (survey.columns[*at].key.as_str(), place)).collect()
}

/// A record's own keys choose first.
fn name_columns(columns: &mut [Column]) {
    let mut in_turn: Vec<&mut Column> = columns.iter_mut().collect();
    in_turn.sort_by_key(|column| column.key.starts_with(MADE_UP));
    let wishes: Vec<String> = in_turn.iter().map(|column| column.key.replace(MADE_UP, "")).collect();
    in_turn.into_iter().zip(column_names(&wishes)).for_each(|(column, name)| column.name = name);
}
