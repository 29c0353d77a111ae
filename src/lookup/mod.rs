//! The look-ups with which a model reads more of an input. Each has a file, and a line in `ALL`.

mod grep;
mod lines;
mod listing;
mod reply;
pub mod search;
pub mod sql;
#[cfg(test)]
mod tests;

pub use reply::{Call, MARK, read_calls};

use crate::data::Tables;
use crate::error::Result;
use crate::input::Document;
use crate::stop::Stop;
use crate::text::within;

/// The most that one round of look-ups gives back, in bytes.
pub const MAX_ROUND: usize = 16 << 10;

/// One thing that a model may ask for.
pub struct LookUp {
    pub verb: &'static str,
    /// Its line in the prompt.
    pub usage: &'static str,
    /// `None` for `read-all`, which the engine carries out, since it may take a model.
    run: Option<Run>,
}

/// From the argument and a budget in bytes to the result. A mistake of the model's is a result too.
type Run = fn(&Scope, &str, usize, &Stop) -> Result<String>;

pub static SQL: LookUp = LookUp {
    verb: "sql",
    usage: sql::USAGE,
    run: Some(|scope, query, budget, stop| scope.sql.run(query.trim(), budget, stop)),
};
/// The same, described for an input that has no table.
pub static SQL_ON_LINES: LookUp = LookUp {
    usage: "@qq sql SELECT …;    runs SQLite on lines(file, n, text), the input's lines, with REGEXP and \
        regexp_extract(text, pattern, group)",
    ..SQL
};
pub static SEARCH: LookUp = LookUp {
    verb: "search",
    usage: search::USAGE,
    run: Some(|scope, words, budget, stop| search::run(&Vec::from_iter(&scope.searched), words.trim(), budget, stop)),
};
pub static GREP: LookUp = LookUp {
    verb: "grep",
    usage: grep::USAGE,
    run: Some(|scope, pattern, budget, stop| grep::run(&scope.documents, pattern, budget, stop)),
};
pub static LINES: LookUp = LookUp {
    verb: "lines",
    usage: lines::USAGE,
    run: Some(|scope, range, budget, _| lines::run(&scope.numbered(), range, budget)),
};
pub static READ_ALL: LookUp = LookUp {
    verb: "read-all",
    usage: "@qq read-all    gives all of the input, or notes on each part of it. It is slow and costly, but the only \
        way to sum up, review, convert or rewrite all of it, or to find what no word or query can match",
    run: None,
};

pub static ALL: [&LookUp; 5] = [&SQL, &SEARCH, &GREP, &LINES, &READ_ALL];

/// All that the look-ups of one question can read.
pub struct Scope {
    documents: Vec<Document>,
    /// The same, but with its text in place of a page that the model has passages of.
    searched: Vec<Document>,
    sql: sql::Session,
}

impl Scope {
    /// `searched` has one document for each of the tables' documents.
    pub fn new(tables: &Tables, searched: Vec<Document>) -> Self {
        Self { sql: sql::Session::new(tables), documents: tables.documents().into(), searched }
    }

    /// Each text that a line's number may belong to.
    fn numbered(&self) -> Vec<&Document> {
        let texts = self.searched.iter().zip(&self.documents).filter(|(text, own)| text.name != own.name);
        self.documents.iter().chain(texts.map(|(text, _)| text)).collect()
    }

    /// At most `budget` bytes. `None` if the call is for `read-all`.
    pub fn answer(&self, call: &Call, budget: usize, stop: &Stop) -> Result<Option<String>> {
        let result = match ALL.iter().find(|look_up| look_up.verb == call.verb).map(|look_up| look_up.run) {
            Some(Some(run)) => run(self, &call.argument, budget, stop)?,
            Some(None) => return Ok(None),
            None => format!("There is no such look-up. There are {}.", ALL.map(|look_up| look_up.verb).join(", ")),
        };
        Ok(Some(within(result, budget)))
    }
}
