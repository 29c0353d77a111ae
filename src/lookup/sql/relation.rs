//! What a query can select from: a table, or the lines of all documents.

use crate::data::value::Value;
use crate::data::{Batcher, Survey, Table, Tables, Type, for_each_line, identifier};
use crate::error::{Error, Result};
use crate::stop::Stop;
use std::collections::BTreeSet;
use std::sync::Arc;

const LINES: &str = "lines";
/// A guess for SQLite's planner, which only needs to know small from large.
const BYTES_IN_A_LINE: u64 = 100;

#[derive(Clone)]
pub enum Relation {
    Table { name: String, table: Arc<Table>, survey: Arc<Survey> },
    Lines(Tables),
}

impl Relation {
    /// Those whose name is a word of the query. A folder may hold thousands more, and each costs a survey.
    pub fn named_in(query: &str, tables: &Tables, stop: &Stop) -> Result<Vec<Self>> {
        let words = query.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        let mut relations = Vec::new();
        for name in words.map(str::to_ascii_lowercase).collect::<BTreeSet<_>>() {
            // `t1` is what many would call `t`.
            let number =
                name.strip_prefix('t').and_then(|digits| if digits.is_empty() { Some(1) } else { digits.parse().ok() });
            if let Some(table) = number.and_then(|number: usize| tables.all().get(number.checked_sub(1)?)) {
                relations.push(Self::Table { name, table: table.clone(), survey: table.survey(stop)? });
            } else if name == LINES {
                relations.push(Self::Lines(tables.clone()));
            }
        }
        Ok(relations)
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Table { name, .. } => name,
            Self::Lines(_) => LINES,
        }
    }

    /// Each as a query spells it, with its type in SQL.
    pub fn columns(&self) -> Vec<(String, &'static str)> {
        let Self::Table { survey, .. } = self else {
            return vec![("file".into(), "TEXT"), ("n".into(), "INTEGER"), ("text".into(), "TEXT")];
        };
        let declared = |kind: &Type| match kind {
            Type::Integer(_) => "INTEGER",
            Type::Real(_) => "REAL",
            Type::Date(_) | Type::Text => "TEXT",
            Type::Null | Type::Json(_) => "",
        };
        survey.columns.iter().map(|column| (identifier(&column.name), declared(&column.kind))).collect()
    }

    /// The columns, as `CREATE TABLE` takes them.
    pub fn definition(&self) -> String {
        self.columns().iter().map(|(name, kind)| format!("{name} {kind}")).collect::<Vec<_>>().join(", ")
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name(), self.columns().into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(", "))
    }

    pub fn estimated_rows(&self) -> u64 {
        match self {
            Self::Table { survey, .. } => survey.rows,
            Self::Lines(tables) => {
                tables.documents().iter().map(|document| document.text.size() / BYTES_IN_A_LINE).sum()
            }
        }
    }

    /// What must be said beside a result that came from these columns.
    pub fn notes(&self, used: &BTreeSet<usize>) -> Vec<String> {
        let Self::Table { name, survey, .. } = self else { return Vec::new() };
        let columns = used.iter().map(|at| &survey.columns[*at]);
        let warnings =
            columns.filter_map(|column| Some(format!("{}: {}", identifier(&column.name), column.warning.as_ref()?)));
        survey.notes.iter().map(|note| format!("{name}: {note}")).chain(warnings).collect()
    }

    pub fn scan(&self, wanted: &[usize], out: &mut Batcher) -> Result<()> {
        match self {
            Self::Table { table, survey, .. } => table.scan(survey, wanted, out)?,
            Self::Lines(tables) => scan_lines(tables, wanted, out)?,
        }
        out.flush()
    }
}

fn scan_lines(tables: &Tables, wanted: &[usize], out: &mut Batcher) -> Result<()> {
    for document in tables.documents() {
        let mut number = 0;
        for_each_line(&document.text, |line, _| {
            number += 1;
            for column in wanted {
                out.push(match column {
                    0 => Value::Text(document.title().into()),
                    1 => Value::Integer(number),
                    _ => Value::Text(line.ok_or_else(|| Error::usage(format!("line {number} is too long")))?.into()),
                });
            }
            out.end_row()
        })?;
    }
    Ok(())
}
