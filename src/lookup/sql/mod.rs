//! `@qq sql`: one read-only SQLite query over the question's tables and lines.
//!
//! The input can talk to the model, so a query is a stranger's text. `sandbox` keeps it from doing harm.

mod functions;
mod relation;
mod results;
mod sandbox;
mod statistics;
#[cfg(test)]
mod tests;
mod tokens;
mod virtual_table;

pub use tokens::statement_end;

use crate::data::Tables;
use crate::data::value::clip;
use crate::error::Result;
use crate::stop::Stop;
use relation::Relation;
use sandbox::Failure;
use std::time::{Duration, Instant};

pub const USAGE: &str = "@qq sql SELECT …;    SQLite on t, t2… and lines(file, n, text). Nested values are JSON (->>, \
    json_each). Has REGEXP, regexp_extract(text, pattern, group), json_each(split(text, sep)), median, \
    percentile(x, 0-100), stddev (sample), corr, maths";

/// A query with a division that took less than this is run again, to see whether a remainder was dropped.
const QUICK: Duration = Duration::from_millis(300);
/// Only so short a result is shown a second time.
const FEW_ROWS: u64 = 12;

/// The queries of one question.
pub struct Session {
    tables: Tables,
}

impl Session {
    pub fn new(tables: &Tables) -> Self {
        Self { tables: tables.clone() }
    }

    /// What the model is told, in at most `budget` bytes. A query that fails is no error of qq's.
    pub fn run(&self, query: &str, budget: usize, stop: &Stop) -> Result<String> {
        let relations = Relation::named_in(query, &self.tables, stop)?;
        let started = Instant::now();
        let answer = match sandbox::run(query, &relations, budget, stop)? {
            Ok(answer) => answer,
            Err(failure) => return Ok(fit(&self.explain(failure, &relations), budget)),
        };
        let mut notes: String = answer.notes.iter().map(|note| format!("Note on {note}\n")).collect();
        if let Some(exact_query) = tokens::with_exact_division(query) {
            let is_quick = started.elapsed() < QUICK;
            let exact = if is_quick { sandbox::run(&exact_query, &relations, budget, stop)?.ok() } else { None };
            notes += &match exact.map(|exact| exact.rows) {
                Some(exact) if !exact.differ_from(&answer.rows) => String::new(),
                Some(exact) if exact.count <= FEW_ROWS => {
                    let rows = exact.named_like(&answer.rows).show(budget / 4);
                    format!("That dropped the remainders of integer divisions. With exact division:\n{rows}")
                }
                _ => "Note: / between two integers drops the remainder.\n".into(),
            };
        }
        let notes = fit(&notes, budget / 2);
        Ok(fit(&(answer.rows.show(budget - notes.len()) + &notes), budget))
    }

    fn explain(&self, failure: Failure, relations: &[Relation]) -> String {
        let message = match failure {
            Failure::TooSlow => {
                return format!(
                    "Stopped: the query passed {} s. Join on plain columns, and correlate no aggregate.\n",
                    sandbox::TIME.as_secs()
                );
            }
            Failure::TooLarge => {
                return format!("Stopped: the query passed {} MiB. Make it simpler.\n", sandbox::MEMORY >> 20);
            }
            Failure::NotOneSelect => {
                return "Refused: only one SELECT can be run. It can't write, attach or set anything.\n".into();
            }
            Failure::Other(message) => message,
        };
        let advice = if message.starts_with("no such column") {
            relations.iter().map(|relation| format!("{}\n", relation.signature())).collect()
        } else if message.starts_with("no such table") {
            match self.tables.all() {
                [] => "There is only lines(file, n, text).\n".into(),
                [_] => "There are t and lines.\n".into(),
                [.., last] => format!("There are t, t2 and so on to {}, and lines.\n", last.name),
            }
        } else if message.starts_with("integer overflow") {
            "total() adds as reals.\n".into()
        } else {
            String::new()
        };
        format!("Error: {}\n{advice}", clip(&crate::text::flatten(&message), 300))
    }
}

fn fit(text: &str, budget: usize) -> String {
    const MARK: &str = "…\n";
    match budget.checked_sub(MARK.len()) {
        _ if text.len() <= budget => text.into(),
        Some(room) => [&text[..text.floor_char_boundary(room)], MARK].concat(),
        None => String::new(),
    }
}
