//! Housekeeping, for the time that is spent waiting for the model.

use super::row::Row;
use super::{History, ago};
use crate::error::Result;
use std::time::Duration;

/// Every process that opens the database alone reads the whole WAL first.
const MAX_WAL: u64 = 512 << 10;

impl History {
    /// Prunes, and gets ready for `record`. No lock is waited for, and what fails is left to the next run.
    pub fn tidy(&self, retention: Option<Duration>) {
        let mut max_wal = MAX_WAL;
        if let Some(kept) = retention
            && self.without_waiting(|| self.prune(ago(kept))) == Ok(true)
        {
            max_wal = 0;
        }
        let _ = self.without_waiting(|| self.trim_wal(max_wal));
        let _ = Row::prepare_insert(&self.db);
    }

    /// False if nothing was that old.
    fn prune(&self, before: i64) -> Result<bool> {
        let any_old =
            "SELECT 1 FROM exchanges WHERE asked_at < ?1 UNION ALL SELECT 1 FROM forgotten WHERE asked_at < ?1";
        if !self.attempt(|| self.db.prepare(any_old)?.exists([before]))? {
            return Ok(false);
        }
        self.write(|db| {
            db.execute("DELETE FROM exchanges WHERE asked_at < ?", [before])?;
            db.execute("DELETE FROM forgotten WHERE asked_at < ?", [before])?;
            db.execute("DELETE FROM cache WHERE stored_at < ?", [before])?;
            Ok(true)
        })
    }

    fn trim_wal(&self, max_bytes: u64) -> Result<()> {
        let size = self.path.with_extension("db-wal").metadata().map_or(0, |wal| wal.len());
        if size <= max_bytes || !self.empty_wal()? {
            return Ok(());
        }
        if self.is_mostly_free()? {
            return self.rebuild();
        }
        // The first write to an empty WAL syncs the disk. This one changes nothing, and spares `record` that wait.
        self.write(|db| db.pragma_update(None, "application_id", 0))
    }

    /// As after much pruning, or a migration that was killed before its rebuild.
    fn is_mostly_free(&self) -> Result<bool> {
        let sql = "SELECT freelist_count * 2 > page_count FROM pragma_freelist_count, pragma_page_count";
        self.attempt(|| self.db.query_row(sql, [], |row| row.get(0)))
    }

    /// Gives the file's unused room back to the disk.
    pub(super) fn rebuild(&self) -> Result<()> {
        // The new file is built as a temporary database, which may be too large for memory.
        self.attempt(|| self.db.execute_batch("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY"))?;
        self.empty_wal().map(drop)
    }

    /// False if another program is in the way.
    pub(super) fn empty_wal(&self) -> Result<bool> {
        let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
        let was_blocked: bool = self.attempt(|| self.db.query_row(sql, [], |row| row.get(0)))?;
        Ok(!was_blocked)
    }
}
