//! The SQLite file of past exchanges and cached answers.

mod cache;
mod erase;
mod exchange;
mod recall;
mod row;
mod schema;
mod search;
mod terms;
#[cfg(test)]
mod tests;
mod upkeep;
mod usage;

pub use exchange::{Exchange, Mode, Options};
pub use search::{Filter, Listing};
pub use terms::Terms;
pub use usage::DailyUsage;

use crate::environment::Environment;
use crate::error::{Context, Error, Kind, Result};
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
use schema::Disk;
use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// In Unix milliseconds.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn ago(span: Duration) -> i64 {
    now().saturating_sub(span.as_millis().try_into().unwrap_or(i64::MAX))
}

pub fn this_terminal() -> i32 {
    // SAFETY: it takes no pointer. rustix's version refuses the 0 of a session led from outside a container.
    unsafe { libc::getsid(0) }
}

/// One connection to the history file.
pub struct History {
    db: Connection,
    pub path: PathBuf,
    /// A lock was waited for in vain. Until a write succeeds, none is waited for again.
    is_locked_out: Cell<bool>,
    last_recorded: RefCell<Option<Recorded>>,
}

/// What ties a run's cached answers to its row.
struct Recorded {
    id: i64,
    nonce: String,
}

impl History {
    fn path(env: &Environment) -> Result<PathBuf> {
        match &env.data_folder {
            Some(folder) => Ok(folder.join("history.db")),
            None => Err(Error::new(Kind::Io, "cannot use history: no home folder")),
        }
    }

    pub fn open(env: &Environment) -> Result<Self> {
        let path = Self::path(env)?;
        schema::create_if_missing(&path).context(Kind::Io, cannot_use(&path))?;
        Self::open_at(&path, Disk::of(&path))
    }

    /// For reading, which should create nothing.
    pub fn open_existing(env: &Environment) -> Result<Option<Self>> {
        if Self::path(env)?.exists() { Self::open(env).map(Some) } else { Ok(None) }
    }

    fn open_at(path: &Path, disk: Disk) -> Result<Self> {
        let opened = schema::open(path, disk).context(Kind::Io, cannot_use(path))?;
        let history = Self {
            db: opened.db,
            path: path.into(),
            is_locked_out: Cell::new(false),
            last_recorded: RefCell::new(None),
        };
        if opened.was_migrated {
            // Gives back the room of the old format. If this fails, `tidy` tries again.
            let _ = history.without_waiting(|| history.rebuild());
        }
        Ok(history)
    }

    /// Adds the exchange, and gives its id. No id is ever used twice.
    pub fn record(&self, exchange: &Exchange) -> Result<i64> {
        let row = row::Row::of(exchange);
        let id = self.write(|db| row.insert(db))?;
        self.last_recorded.replace(Some(Recorded { id, nonce: exchange.nonce.clone() }));
        Ok(id)
    }

    /// Brings the row of a live run up to date. False if it was forgotten meanwhile.
    pub fn update(&self, exchange: &Exchange) -> Result<bool> {
        let Some(id) = exchange.id else { return Ok(false) };
        let row = row::Row::of(exchange);
        self.write(|db| {
            if row.update(db, id)? {
                return Ok(true);
            }
            usage::update_forgotten(db, id, &exchange.usage)?;
            Ok(false)
        })
    }

    pub fn count(&self) -> Result<i64> {
        self.attempt(|| self.db.query_row("SELECT count(*) FROM exchanges", [], |row| row.get(0)))
    }

    pub fn check(&self) -> Result<()> {
        let verdict: String = self.attempt(|| self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        if verdict == "ok" {
            return Ok(());
        }
        Err(Error::new(Kind::Io, format!("{} is damaged: {verdict}", self.path.display())))
    }

    /// Does the work in one transaction.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let result = self.attempt(|| {
            let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })?;
        if self.is_locked_out.replace(false) {
            self.wait_for_locks(true);
        }
        Ok(result)
    }

    fn attempt<T>(&self, work: impl FnOnce() -> rusqlite::Result<T>) -> Result<T> {
        let result = work();
        if result.as_ref().is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)) {
            self.is_locked_out.set(true);
            self.wait_for_locks(false);
        }
        result.context(Kind::Io, cannot_use(&self.path))
    }

    /// For work that can as well be left to another run.
    fn without_waiting<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_locked_out = self.is_locked_out.replace(false);
        self.wait_for_locks(false);
        let result = work();
        self.is_locked_out.set(was_locked_out);
        self.wait_for_locks(!was_locked_out);
        result
    }

    fn wait_for_locks(&self, waits: bool) {
        let _ = self.db.busy_timeout(if waits { schema::PATIENCE } else { Duration::ZERO });
    }
}

fn cannot_use(path: &Path) -> String {
    format!("cannot use history at {}", path.display())
}
