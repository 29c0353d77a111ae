//! Descriptors that pass between programs: waiting on one that qq inherited, and making one to pass on.
//!
//! Waiting uses `select`, since macOS's `poll` takes no devices and misses the end of a named pipe.

use rustix::event::{FdSetElement, Timespec, fd_set_insert, fd_set_num_elements, select};
use rustix::io::{Errno, Result};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

/// Whether a read would return before this time is up. `None` waits for ever.
pub fn is_readable_within(source: BorrowedFd, limit: Option<Duration>) -> bool {
    let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
    // SAFETY: the set holds only a borrowed descriptor, which is open.
    let ready = unsafe { select(source.as_raw_fd() + 1, Some(&mut set_of(source)), None, None, limit.as_ref()) };
    ready != Ok(0)
}

/// Waits if the caller left the descriptor non-blocking.
pub fn write_all(target: BorrowedFd, mut bytes: &[u8]) -> Result<()> {
    while !bytes.is_empty() {
        match rustix::io::write(target, bytes) {
            Ok(0) => return Err(Errno::IO),
            Ok(written) => bytes = &bytes[written..],
            Err(Errno::AGAIN | Errno::INTR) => wait_for_room(target),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// A file with these parts, ready to be read. On Linux it is in memory, so it needs no disk.
pub fn nameless_file(parts: &[&[u8]]) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    let mut file = File::from(rustix::fs::memfd_create("qq", rustix::fs::MemfdFlags::CLOEXEC)?);
    #[cfg(not(target_os = "linux"))]
    let mut file = tempfile::tempfile()?;
    for part in parts {
        file.write_all(part)?;
    }
    file.rewind()?;
    Ok(file)
}

fn wait_for_room(target: BorrowedFd) {
    // SAFETY: the set holds only a borrowed descriptor, which is open.
    let _ = unsafe { select(target.as_raw_fd() + 1, None, Some(&mut set_of(target)), None, None) };
}

fn set_of(descriptor: BorrowedFd) -> Vec<FdSetElement> {
    let number = descriptor.as_raw_fd();
    let mut set = vec![FdSetElement::default(); fd_set_num_elements(1, number + 1)];
    fd_set_insert(&mut set, number);
    set
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Read;
    use std::os::fd::AsFd;
    use std::os::unix::fs::OpenOptionsExt;

    #[test]
    fn a_named_pipe_is_readable_with_data_and_at_its_end() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        let mut reader = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&path).unwrap();
        let writer = File::options().write(true).open(&path).unwrap();
        assert!(!is_readable_within(reader.as_fd(), Some(Duration::ZERO)));
        write_all(writer.as_fd(), b"x").unwrap();
        assert!(is_readable_within(reader.as_fd(), Some(Duration::ZERO)));
        reader.read_exact(&mut [0]).unwrap();
        drop(writer);
        assert!(is_readable_within(reader.as_fd(), Some(Duration::from_secs(60))));
    }

    #[test]
    fn a_full_non_blocking_pipe_loses_nothing() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        rustix::io::ioctl_fionbio(&writer, true).unwrap();
        let writing = std::thread::spawn(move || write_all(writer.as_fd(), &vec![b'x'; 1 << 20]));
        assert_eq!(reader.read_to_end(&mut Vec::new()).unwrap(), 1 << 20);
        assert_eq!(writing.join().unwrap(), Ok(()));
    }
}
