//! Finding one exchange again: by its id, by its place, or as part of a conversation.

use super::row::read_exchange;
use super::{Exchange, History, now};
use crate::error::Result;
use crate::workspace::{Place, Reach, files::Choice};
use rusqlite::{OptionalExtension, ToSql, params};

/// Session ids are reused, so an older exchange with this terminal's id is likely another terminal's.
const TERMINAL_MEMORY_MS: i64 = 24 * 60 * 60 * 1000;

impl History {
    pub fn get(&self, id: i64) -> Result<Option<Exchange>> {
        let sql = "SELECT * FROM exchanges WHERE id = ?";
        self.attempt(|| self.db.prepare_cached(sql)?.query_row([id], read_exchange).optional())
    }

    /// That exchange and those that it follows up on, oldest first. Empty if there is no such exchange.
    pub fn conversation(&self, id: i64) -> Result<Vec<Exchange>> {
        let mut exchanges = Vec::new();
        let mut next = Some(id);
        while let Some(id) = next
            && let Some(exchange) = self.get(id)?
        {
            // A parent is always older. Insisting on it keeps an edited file from making a circle.
            next = exchange.parent_id.filter(|parent| *parent < id);
            exchanges.push(exchange);
        }
        exchanges.reverse();
        Ok(exchanges)
    }

    /// Whether its whole conversation was held in this workspace, about no file beyond the reach.
    pub fn stays_within(&self, id: i64, place: &Place, reach: &Reach) -> Result<bool> {
        let conversation = self.conversation(id)?;
        let is_within = |exchange: &Exchange| {
            exchange.place.root == place.root && exchange.files.iter().all(|file| reach.covers(&file.location()))
        };
        Ok(!conversation.is_empty() && conversation.iter().all(is_within))
    }

    /// The newest answered plain question from this place, preferring this terminal's.
    pub fn last_at(&self, place: &Place, terminal: i32) -> Result<Option<Exchange>> {
        match self.newest_at(place, "mode = 'ask' AND terminal = ?5", &[&terminal])? {
            Some(own) if own.asked_at > now() - TERMINAL_MEMORY_MS => Ok(Some(own)),
            _ => self.newest_at(place, "mode = 'ask'", &[]),
        }
    }

    /// The file of the newest successful exchange from this place that had one; of several, the last.
    pub fn last_file_at(&self, place: &Place) -> Result<Option<Choice>> {
        // Without a digest it was a pipe, which is gone.
        let has_file = "files != '[]' AND EXISTS (SELECT 1 FROM json_each(files) WHERE value ->> 'digest' IS NOT NULL)";
        let newest = self.newest_at(place, has_file, &[])?;
        Ok(newest.and_then(|exchange| exchange.files.into_iter().rfind(|file| file.content_hash.is_some())))
    }

    /// The newest successful exchange on this worktree and branch that meets a condition, whose values start at `?5`.
    fn newest_at(&self, place: &Place, condition: &str, values: &[&dyn ToSql]) -> Result<Option<Exchange>> {
        // Each detached HEAD counts as a branch of its own.
        let sql = format!(
            "SELECT * FROM exchanges
             WHERE workspace_root = ?1 AND worktree IS ?2 AND branch IS ?3 AND (?3 IS NOT NULL OR head IS ?4)
                AND error IS NULL AND {condition}
             ORDER BY id DESC LIMIT 1"
        );
        let values = [params![place.root, place.worktree, place.branch, place.head], values].concat();
        self.attempt(|| self.db.query_row(&sql, &values[..], read_exchange).optional())
    }
}
