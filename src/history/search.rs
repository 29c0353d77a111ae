//! Listing and searching exchanges.

use super::row::read_exchange;
use super::{Exchange, History, Terms};
use crate::error::Result;
use rusqlite::params;

/// Only the newest matches are ranked, which keeps a common word as quick as a rare one.
const CANDIDATES: usize = 400;

/// Which exchanges a listing may hold.
#[derive(Default)]
pub struct Filter {
    /// Unix milliseconds.
    pub since: i64,
    pub workspace: Option<String>,
}

/// What a listing or a search found.
#[derive(Debug, Default)]
pub struct Listing {
    pub exchanges: Vec<Exchange>,
    /// It stopped at its limit.
    pub has_more: bool,
    /// How many were found, with those past the limit. For a common word, there are more still.
    pub hits: usize,
}

impl Filter {
    /// The same as a condition on `?1` and `?2`. The `+` keeps SQLite from the index by time, and so from sorting.
    fn sql(&self) -> &'static str {
        match self.workspace {
            Some(_) => "+asked_at >= ?1 AND workspace_root = ?2",
            None => "+asked_at >= ?1 AND ?2 IS NULL",
        }
    }
}

impl History {
    /// The newest exchanges, newest first.
    pub fn list(&self, filter: &Filter, limit: u32) -> Result<Listing> {
        let sql = format!("SELECT * FROM exchanges WHERE {} ORDER BY id DESC LIMIT ?3 + 1", filter.sql());
        let values = params![filter.since, filter.workspace, limit];
        let mut exchanges: Vec<Exchange> =
            self.attempt(|| self.db.prepare(&sql)?.query_map(values, read_exchange)?.collect())?;
        let hits = exchanges.len();
        exchanges.truncate(limit as usize);
        Ok(Listing { has_more: hits > exchanges.len(), exchanges, hits })
    }

    /// The best matches, best first.
    pub fn search(&self, terms: &Terms, filter: &Filter, limit: u32) -> Result<Listing> {
        let mut hits = self.attempt(|| self.scan(terms, filter, CANDIDATES.max(limit as usize + 1)))?;
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.id.cmp(&a.id)));
        let mut exchanges = Vec::new();
        for hit in hits.iter().take(limit as usize) {
            exchanges.extend(self.get(hit.id)?);
        }
        Ok(Listing { exchanges, has_more: hits.len() > limit as usize, hits: hits.len() })
    }

    /// Goes back in time until it has `wanted` matches. Then it goes on for matching questions alone, so that an old
    /// question is not crowded out by newer answers that mention its words.
    fn scan(&self, terms: &Terms, filter: &Filter, wanted: usize) -> rusqlite::Result<Vec<Hit>> {
        let sql = format!("SELECT id, question, answer FROM exchanges WHERE {} ORDER BY id DESC", filter.sql());
        let mut select = self.db.prepare(&sql)?;
        let mut rows = select.query(params![filter.since, filter.workspace])?;
        let mut hits = Vec::new();
        let mut in_questions = 0;
        while in_questions < wanted
            && let Some(row) = rows.next()?
        {
            let question = row.get_ref(1)?.as_bytes()?;
            let answer = if hits.len() < wanted { row.get_ref(2)?.as_bytes()? } else { b"" };
            if !terms.may_be_in(question, answer) {
                continue;
            }
            let question = row.get_ref(1)?.as_str()?;
            if let Some(score) = terms.score(question, row.get_ref(2)?.as_str()?) {
                hits.push(Hit { id: row.get(0)?, score });
                in_questions += usize::from(terms.score(question, "").is_some());
            }
        }
        Ok(hits)
    }
}

struct Hit {
    id: i64,
    score: f64,
}
