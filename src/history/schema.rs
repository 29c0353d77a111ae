//! Opening the database, and bringing its format up to date.

use crate::environment::create_private_folder;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

/// Append only: `user_version` counts how many have run.
const MIGRATIONS: [&str; 1] = [include_str!("001_first.sql")];
pub const PATIENCE: Duration = Duration::from_secs(10);

type Failure = Box<dyn std::error::Error>;

pub fn open(path: &Path) -> Result<Connection, Failure> {
    if !path.exists() {
        create_private_folder(path.parent().unwrap_or(path))?;
        // SQLite gives its other files the mode of this one.
        std::fs::File::options().append(true).create(true).mode(0o600).open(path)?;
    }
    let mut db =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(PATIENCE)?;
    // A checkpoint syncs the disk, so it is done while waiting for the model, not on the way out.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    if version(&db)? < MIGRATIONS.len() {
        migrate(&mut db)?;
    }
    db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")?;
    Ok(db)
}

fn version(db: &Connection) -> Result<usize, Failure> {
    match db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize {
        newer if newer > MIGRATIONS.len() => {
            Err(format!("a newer qq wrote it (format {newer}), so it is left as it is").into())
        }
        version => Ok(version),
    }
}

fn migrate(db: &mut Connection) -> Result<(), Failure> {
    // Changing the journal mode can fail as busy without calling the busy handler.
    let deadline = Instant::now() + PATIENCE;
    while let Err(error) = db.pragma_update(None, "journal_mode", "WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || Instant::now() >= deadline {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another first run may have got here first.
    for migration in &MIGRATIONS[version(&transaction)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}
