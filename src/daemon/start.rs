//! Starting the background process, once, however many clients try at the same instant.

use super::{DAEMON_FLAG, RuntimeFolder};
use rustix::process::{Resource, getrlimit};
use std::fs::{File, TryLockError};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(5);

pub fn connect_or_start(folder: &RuntimeFolder) -> io::Result<UnixStream> {
    let socket = folder.socket();
    if let Ok(stream) = UnixStream::connect(&socket) {
        return Ok(stream);
    }
    if has_resource_limits() {
        return Err(io::Error::other("the daemon would inherit this process's limits"));
    }
    let _lock = lock(folder)?;
    match UnixStream::connect(&socket) {
        Ok(stream) => return Ok(stream),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(_) => std::fs::remove_file(&socket)?,
    }
    // The daemon closes its end once it listens, or by dying.
    let (mut readiness, daemons_end) = UnixStream::pair()?;
    Command::new(std::env::current_exe()?)
        .arg(DAEMON_FLAG)
        .arg(&folder.0)
        .env_clear()
        .current_dir("/")
        .stdin(OwnedFd::from(daemons_end))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    readiness.set_read_timeout(Some(PATIENCE))?;
    io::copy(&mut readiness, &mut io::sink())?;
    UnixStream::connect(&socket)
}

/// One caller's `ulimit` must not break the workers of every later caller.
fn has_resource_limits() -> bool {
    [Resource::Fsize, Resource::As, Resource::Data, Resource::Cpu]
        .into_iter()
        .any(|resource| getrlimit(resource).current.is_some())
}

/// Polls, because a client that was suspended while it held the lock must not hold up the others.
fn lock(folder: &RuntimeFolder) -> io::Result<File> {
    let file = File::create(folder.lock())?;
    let deadline = Instant::now() + PATIENCE;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(2)),
            Err(error) => return Err(error.into()),
        }
    }
}
