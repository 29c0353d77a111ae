//! Listing and searching exchanges. Every typed character is literal.

use super::index::{self, fold};
use super::{Exchange, History};
use crate::error::Result;
use rusqlite::{ToSql, params};
use std::collections::HashMap;
use std::ops::Range;

/// Only the newest matches are ranked, which keeps a common word as quick as a rare one.
const CANDIDATES: usize = 400;

#[derive(Default)]
pub struct Filter {
    /// Unix milliseconds.
    pub since: i64,
    pub workspace: Option<String>,
}

/// The words of a search. All must occur, anywhere, in any case.
pub struct Terms(Vec<String>);

impl Terms {
    pub fn new(typed: &str) -> Self {
        Self(fold(typed).split_whitespace().map(Into::into).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where they occur, counted in characters.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let folded = fold(text);
        let mut places: Vec<Range<usize>> = (self.0.iter())
            .flat_map(|term| folded.match_indices(term.as_str()).take(20))
            .map(|(at, term)| (folded[..at].chars().count(), term.chars().count()))
            .map(|(start, length)| start..start + length)
            .collect();
        places.sort_by_key(|place| place.start);
        places
    }

    /// The question counts more than the answer, a whole word more than a part, a short text more than a long one.
    fn score(&self, question: &str, answer: &str) -> Option<f64> {
        let fields = [(fold(question), 3.0), (fold(answer), 1.0)];
        let weigh = |term: &str| -> f64 {
            let in_field = |(text, weight): &(String, f64)| {
                let is_edge = |neighbour: Option<char>| !neighbour.is_some_and(char::is_alphanumeric);
                let is_whole = |at: usize| {
                    is_edge(text[..at].chars().next_back()) && is_edge(text[at + term.len()..].chars().next())
                };
                let found = memchr::memmem::find_iter(text.as_bytes(), term).take(8);
                let hits: f64 = found.map(|at| if is_whole(at) { 1.0 } else { 0.3 }).sum();
                weight * hits / (hits + 0.5 + text.len() as f64 / 400.0)
            };
            fields.iter().map(in_field).sum()
        };
        let each: Option<f64> = self.0.iter().map(|term| Some(weigh(term)).filter(|score| *score > 0.0)).sum();
        Some(each? + if self.0.len() > 1 { weigh(&self.0.join(" ")) } else { 0.0 })
    }
}

impl History {
    /// The newest exchanges, newest first.
    pub fn list(&self, filter: &Filter, limit: u32) -> Result<Vec<Exchange>> {
        let place = if filter.workspace.is_some() { "workspace_root = ?2" } else { "?2 IS NULL" };
        let sql = format!("SELECT * FROM exchanges WHERE +asked_at >= ?1 AND {place} ORDER BY id DESC LIMIT ?3");
        self.attempt(|| {
            self.db
                .prepare(&sql)?
                .query_map(params![filter.since, filter.workspace, limit], Exchange::from_row)?
                .collect()
        })
    }

    /// The best matches, best first, and how many were ranked.
    pub fn search(&self, terms: &Terms, filter: &Filter, limit: u32) -> Result<(Vec<Exchange>, usize)> {
        // If this fails, as on a read-only file, the rows are read one by one instead.
        let _ = self.index_backlog();
        let mut scores = HashMap::new();
        let mut collect = |source: &str, value: &dyn ToSql, order: &str| -> rusqlite::Result<bool> {
            let sql = format!(
                "SELECT e.id, e.question, e.answer FROM {source}
                 AND +e.asked_at >= ?2 AND (?3 IS NULL OR e.workspace_root = ?3) ORDER BY {order} DESC"
            );
            let mut statement = self.db.prepare(&sql)?;
            let mut rows = statement.query(params![value, filter.since, filter.workspace])?;
            let mut wanted = CANDIDATES.max(limit as usize);
            while let Some(row) = rows.next()?.filter(|_| wanted > 0) {
                if let Some(score) = terms.score(row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?) {
                    scores.insert(row.get::<_, i64>(0)?, score);
                    wanted -= 1;
                }
            }
            Ok(wanted == 0)
        };
        self.attempt(|| {
            let indexed = "grams CROSS JOIN exchanges e ON e.id = grams.rowid WHERE grams MATCH ?1";
            let query = index::query(&terms.0);
            collect("exchanges e WHERE e.id > ?1", &self.indexed_up_to()?, "e.id")?;
            // An old question should not be crowded out by newer answers that mention the words.
            if collect(indexed, &query, "grams.rowid")? {
                collect(indexed, &format!("question : ({query})"), "grams.rowid")?;
            }
            Ok(())
        })?;
        let mut ranked: Vec<(i64, f64)> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        let best = ranked.iter().take(limit as usize).filter_map(|(id, _)| self.get(*id).transpose());
        Ok((best.collect::<Result<_>>()?, ranked.len()))
    }
}
