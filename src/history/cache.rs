//! Answers for `--cache`, stored under a hash of what was asked.

use super::{History, ago, now};
use crate::error::Result;
use crate::secrets::mask;
use blake3::Hash;
use rusqlite::{OptionalExtension, params};
use std::borrow::Cow;
use std::time::Duration;

impl History {
    /// An answer past the retention does not count, whether or not it has been pruned yet.
    pub fn cached(&self, key: &Hash, retention: Option<Duration>) -> Result<Option<String>> {
        let sql = "SELECT answer FROM cache WHERE key = ? AND stored_at >= ?";
        let wanted = params![key.as_bytes(), retention.map_or(i64::MIN, ago)];
        self.attempt(|| self.db.prepare_cached(sql)?.query_row(wanted, |row| row.get(0)).optional())
    }

    /// Stores answers of the run with this nonce, unless that run has been forgotten.
    pub fn cache(&self, nonce: &str, answers: &[(Hash, String)]) -> Result<()> {
        self.write(|db| {
            if self.was_forgotten(nonce)? {
                return Ok(());
            }
            let mut insert = db.prepare_cached("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)")?;
            for (key, answer) in answers {
                // A real secret cannot be stored, and a mask in its place would make the answer wrong.
                if matches!(mask(answer), Cow::Borrowed(_)) {
                    insert.execute(params![key.as_bytes(), now(), nonce, answer])?;
                }
            }
            Ok(())
        })
    }

    fn was_forgotten(&self, nonce: &str) -> rusqlite::Result<bool> {
        match &*self.last_recorded.borrow() {
            Some(recorded) if recorded.nonce == nonce => {
                Ok(!self.db.prepare_cached("SELECT 1 FROM exchanges WHERE id = ?")?.exists([recorded.id])?)
            }
            _ => Ok(false),
        }
    }
}
