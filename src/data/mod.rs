//! A question's documents as tables with typed columns. The profile and SQL share them, and so agree.
//!
//! No table is loaded. One pass, the survey, settles its columns, and each query reads its text again.

mod batch;
mod cells;
mod date;
mod delimited;
mod edges;
mod json;
mod lines;
mod misfits;
pub mod number;
mod subtotals;
mod sums;
mod survey;
mod tally;
#[cfg(test)]
pub(crate) mod tests;
pub mod value;

pub use batch::{Batch, Batcher};
pub use lines::for_each_line;
pub use survey::{Column, Survey, Type, identifier};
pub use tally::Counts;

use crate::error::Result;
use crate::input::{Document, Kind, Text};
use crate::stop::{POLL, Stop};
use delimited::Delimited;
use json::Records;
use std::ops::Range;
use std::sync::{Arc, Mutex, TryLockError};

/// Of one JSON document. Smaller lists stay part of the text around the tables.
pub const MAX_JSON_TABLES: usize = 32;

enum Source {
    Delimited(Delimited),
    Json(Records),
}

pub struct Table {
    /// `t`, `t2` and so on.
    pub name: String,
    /// Which of the question's documents holds it.
    pub document: usize,
    /// Where it is in a JSON document.
    pub place: Option<Place>,
    source: Source,
    survey: Mutex<Option<Arc<Survey>>>,
}

pub struct Place {
    /// As jq writes it. Empty for values that follow one another at the top.
    pub path: String,
    /// It is an object, and its keys are a column.
    pub is_keyed: bool,
    pub span: Range<u64>,
}

impl Table {
    pub fn is_json(&self) -> bool {
        matches!(self.source, Source::Json(_))
    }

    /// Unless it is the usual comma.
    pub fn separator(&self) -> Option<char> {
        let Source::Delimited(table) = &self.source else { return None };
        table.separator().filter(|separator| *separator != b',').map(char::from)
    }

    /// The first call reads the whole table.
    pub fn survey(&self, stop: &Stop) -> Result<Arc<Survey>> {
        let mut kept = lock(&self.survey, stop)?;
        if let Some(survey) = &*kept {
            return Ok(survey.clone());
        }
        let survey = match &self.source {
            Source::Delimited(table) => table.survey(stop),
            Source::Json(records) => records.survey(stop),
        };
        Ok(kept.insert(Arc::new(survey?)).clone())
    }

    /// Gives `out` the wanted columns of every row, until that fails.
    pub fn scan(&self, survey: &Survey, wanted: &[usize], out: &mut Batcher) -> Result<()> {
        match &self.source {
            Source::Delimited(table) => table.scan(survey, wanted, out),
            Source::Json(records) => records.scan(survey, wanted, out),
        }
    }
}

/// Waits for the lock only until `stop` is set.
pub fn lock<'a, T>(mutex: &'a Mutex<T>, stop: &Stop) -> Result<std::sync::MutexGuard<'a, T>> {
    loop {
        match mutex.try_lock() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => stop.check()?,
        }
        std::thread::sleep(POLL);
    }
}

/// All tables of a question, in the order of its documents.
#[derive(Clone, Default)]
pub struct Tables {
    tables: Arc<[Arc<Table>]>,
    documents: Arc<[Document]>,
}

impl Tables {
    /// Reads only the opening of a table, but all of a JSON document.
    pub fn of(documents: &[Document], stop: &Stop) -> Result<Self> {
        let mut tables = Vec::new();
        for (index, document) in documents.iter().enumerate() {
            stop.check()?;
            for (source, place) in sources(document, stop)? {
                let name = if tables.is_empty() { "t".into() } else { format!("t{}", tables.len() + 1) };
                tables.push(Arc::new(Table { name, document: index, place, source, survey: Mutex::default() }));
            }
        }
        Ok(Self { tables: tables.into(), documents: documents.into() })
    }

    pub fn all(&self) -> &[Arc<Table>] {
        &self.tables
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn in_document(&self, document: usize) -> &[Arc<Table>] {
        let before = |document| self.tables.partition_point(|table| table.document < document);
        &self.tables[before(document)..before(document + 1)]
    }

    /// If not, a profile would miss most of it.
    pub fn is_mostly_records(&self, document: usize) -> bool {
        let size = self.documents[document].text.size();
        let covered = |table: &Arc<Table>| table.place.as_ref().map_or(size, |place| place.span.end - place.span.start);
        self.in_document(document).iter().map(covered).sum::<u64>() * 2 > size
    }

    /// Of all its tables. It takes a survey.
    pub fn rows(&self, document: usize, stop: &Stop) -> Result<u64> {
        self.in_document(document).iter().map(|table| Ok(table.survey(stop)?.rows)).sum()
    }
}

/// A survey of only those lines of JSON that start in the first `bytes`.
pub fn survey_opening(text: &Text, bytes: u64, stop: &Stop) -> Result<Survey> {
    Records::new(text.slice(0..text.line_end(bytes)?), None).survey(stop)
}

fn sources(document: &Document, stop: &Stop) -> Result<Vec<(Source, Option<Place>)>> {
    let text = &document.text;
    let in_json = |found: json::Found| {
        let place = Place { path: found.path.clone(), is_keyed: found.is_keyed, span: found.span() };
        (Source::Json(Records::new(text.clone(), Some(found))), Some(place))
    };
    Ok(match document.kind {
        Kind::Table => {
            Delimited::open(text, document.hints)?.map(|table| (Source::Delimited(table), None)).into_iter().collect()
        }
        Kind::JsonLines | Kind::JsonLog => vec![(Source::Json(Records::new(text.clone(), None)), None)],
        Kind::Json => json::find(text, stop)?.into_iter().take(MAX_JSON_TABLES).map(in_json).collect(),
        _ => Vec::new(),
    })
}
