//! Opening the database, and bringing its format up to date.

use crate::environment::create_private_folder;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

/// Append only: `user_version` counts how many have run.
const MIGRATIONS: [&str; 3] =
    [include_str!("001_first.sql"), include_str!("002_word_index.sql"), include_str!("003_no_index.sql")];
/// How long another program's lock is waited for.
pub const PATIENCE: Duration = Duration::from_secs(5);

type Failure = Box<dyn std::error::Error>;

/// A connection to a database of today's format.
pub struct Opened {
    pub db: Connection,
    pub was_migrated: bool,
}

/// Where the file is. A WAL needs memory that all of its users share, so SQLite rules it out over a network.
#[derive(Clone, Copy, PartialEq)]
pub enum Disk {
    Local,
    Network,
}

pub fn create_if_missing(path: &Path) -> std::io::Result<()> {
    if !path.exists() {
        create_private_folder(path.parent().unwrap_or(path))?;
        // SQLite gives its other files the mode of this one.
        std::fs::File::options().append(true).create(true).mode(0o600).open(path)?;
    }
    Ok(())
}

pub fn open(path: &Path, disk: Disk) -> Result<Opened, Failure> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(PATIENCE)?;
    // A checkpoint syncs the disk, so it is done while waiting for the model, not on the way out.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.execute_batch("PRAGMA secure_delete = ON")?;
    let found = version(&db)?;
    match disk {
        // Only a new file gets a WAL: to the server of a network home, the same file is local.
        Disk::Local if found == 0 => start_wal(&db)?,
        Disk::Local => {}
        // This fails while another program has the WAL open, and is then left to a later run.
        Disk::Network => drop(db.pragma_update(None, "journal_mode", "DELETE")),
    }
    let was_migrated = found < MIGRATIONS.len();
    if was_migrated {
        migrate(&mut db)?;
    }
    if disk == Disk::Local {
        db.execute_batch("PRAGMA synchronous = NORMAL")?;
    }
    // No text goes to a temporary file. Only now, as a migration's own journal can be as large as the database.
    db.execute_batch("PRAGMA temp_store = MEMORY")?;
    Ok(Opened { db, was_migrated })
}

fn version(db: &Connection) -> Result<usize, Failure> {
    let version = db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if version > MIGRATIONS.len() {
        return Err(format!("a newer qq wrote it (format {version}), so it is left as it is").into());
    }
    Ok(version)
}

fn start_wal(db: &Connection) -> rusqlite::Result<()> {
    // Changing the journal mode can fail as busy without calling the busy handler.
    let deadline = Instant::now() + PATIENCE;
    while let Err(error) = db.pragma_update(None, "journal_mode", "WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || Instant::now() >= deadline {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}

/// One transaction, so a kill leaves the old format or the new one.
fn migrate(db: &mut Connection) -> Result<(), Failure> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another run may have got here first.
    for migration in &MIGRATIONS[version(&transaction)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}

impl Disk {
    pub fn of(path: &Path) -> Self {
        if rustix::fs::statfs(path).is_ok_and(|system| is_remote(&system)) { Disk::Network } else { Disk::Local }
    }
}

#[cfg(target_os = "linux")]
fn is_remote(system: &rustix::fs::StatFs) -> bool {
    const REMOTE: [u32; 13] = [
        0x6969,      // NFS
        0x517b,      // SMB
        0xfe53_4d42, // SMB 2
        0xff53_4d42, // CIFS
        0x5346_414f, // OpenAFS
        0x6b41_4653, // kAFS
        0x00c3_6400, // Ceph
        0x0102_1997, // 9P
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x0116_1970, // GFS2
        0x7461_636f, // OCFS2
        0x6573_5546, // FUSE, which may be sshfs, GlusterFS or a virtual machine's shared folder
    ];
    REMOTE.contains(&(system.f_type as u32))
}

#[cfg(not(target_os = "linux"))]
fn is_remote(system: &rustix::fs::StatFs) -> bool {
    system.f_flags as u64 & libc::MNT_LOCAL as u64 == 0
}
