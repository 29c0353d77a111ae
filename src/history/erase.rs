//! Forgetting exchanges, so that none of the files holds their text.
//!
//! Every connection has `secure_delete` on, so SQLite zeroes a row when it is deleted, and also the place that a
//! row leaves when it moves. Older releases of SQLite skip the second, so a test holds the bundled one to it.

use super::{Exchange, History, usage};
use crate::error::{Error, Kind, Result};
use rusqlite::{Connection, params};

impl History {
    /// Erases these exchanges and their cached answers. What they cost is kept.
    pub fn forget(&self, exchanges: &[Exchange]) -> Result<()> {
        self.write(|db| {
            for exchange in exchanges {
                delete(db, exchange)?;
            }
            delete_cached(db, exchanges)
        })?;
        self.finish_erasing()
    }

    /// Erases every exchange, the cache, and all record of cost.
    pub fn forget_all(&self) -> Result<()> {
        self.write(|db| db.execute_batch("DELETE FROM exchanges; DELETE FROM cache; DELETE FROM forgotten"))?;
        // This only gives back the room.
        let _ = self.rebuild();
        self.finish_erasing()
    }

    /// Until a checkpoint, the changes are only in the WAL, beside older versions of the same pages.
    fn finish_erasing(&self) -> Result<()> {
        if self.empty_wal()? {
            return Ok(());
        }
        Err(Error::new(
            Kind::Io,
            "cannot finish erasing: another program is reading the history; its WAL still holds the text",
        ))
    }
}

fn delete(db: &Connection, exchange: &Exchange) -> rusqlite::Result<()> {
    let Some(id) = exchange.id else { return Ok(()) };
    usage::keep_forgotten(db, exchange)?;
    // Its follow-ups stay linked to what came before it.
    let relink =
        "UPDATE exchanges SET parent_id = (SELECT parent_id FROM exchanges WHERE id = ?1) WHERE parent_id = ?1";
    db.execute(relink, [id])?;
    db.execute("DELETE FROM exchanges WHERE id = ?", [id]).map(drop)
}

/// Deletes the answers that these exchanges stored, and those that they were served.
fn delete_cached(db: &Connection, exchanges: &[Exchange]) -> rusqlite::Result<()> {
    let nonces: Vec<&str> = exchanges.iter().map(|exchange| exchange.nonce.as_str()).collect();
    let answers: Vec<String> =
        exchanges.iter().flat_map(|exchange| [exchange.answer.clone(), exchange.full_answer()]).collect();
    let sql = "DELETE FROM cache
        WHERE nonce IN (SELECT value FROM json_each(?)) OR answer IN (SELECT value FROM json_each(?))";
    db.execute(sql, params![serde_json::json!(nonces).to_string(), serde_json::json!(answers).to_string()]).map(drop)
}
