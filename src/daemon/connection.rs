//! The client's end of one connection.

use super::wire::{HEARTBEAT, Request, Response, this_build};
use crate::frames::{self, MAX_FRAME};
use rustix::process::{Pid, Signal};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;

/// A pool that misses this many heartbeats is frozen.
const PATIENCE: u32 = 5;

pub struct Connection {
    stream: BufReader<UnixStream>,
    /// The pool is of another build, and is finishing its work.
    pub outdated: bool,
}

impl Connection {
    pub fn greet(stream: UnixStream) -> io::Result<Self> {
        stream.set_read_timeout(Some(HEARTBEAT * PATIENCE))?;
        stream.set_write_timeout(Some(HEARTBEAT * PATIENCE))?;
        let mut connection = Self { stream: BufReader::new(stream), outdated: false };
        let response = connection.call(&Request::Hello { build: this_build() })?;
        connection.outdated = !matches!(response, Response::Welcome);
        Ok(connection)
    }

    pub fn call(&mut self, request: &Request) -> io::Result<Response> {
        self.send(&frames::encode(request))?;
        self.receive()
    }

    pub fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        self.stream.get_ref().write_all(frame).map_err(|error| self.end_if_frozen(error))
    }

    pub fn receive(&mut self) -> io::Result<Response> {
        let mut frame = Vec::new();
        let read = (&mut self.stream).take(MAX_FRAME as u64).read_until(b'\n', &mut frame);
        read.map_err(|error| self.end_if_frozen(error))?;
        Ok(serde_json::from_slice(&frames::whole(frame)?)?)
    }

    pub fn wait_until_closed(mut self) {
        let _ = self.stream.get_ref().set_read_timeout(None);
        let _ = io::copy(&mut self.stream, &mut io::sink());
    }

    /// A frozen daemon would cost every later question the same wait, and on waking it could send
    /// a question that has been asked again.
    fn end_if_frozen(&self, error: io::Error) -> io::Error {
        if error.kind() != io::ErrorKind::WouldBlock {
            return error;
        }
        if let Some(daemon) = self.daemon_pid() {
            let _ = rustix::process::kill_process(daemon, Signal::KILL);
            // Its socket closes as it dies, and only then can a successor take over.
            let _ = io::copy(&mut self.stream.get_ref(), &mut io::sink());
        }
        io::Error::new(io::ErrorKind::TimedOut, "it stopped responding")
    }

    /// The kernel's word on who listens, which also holds across process namespaces.
    fn daemon_pid(&self) -> Option<Pid> {
        let stream = self.stream.get_ref().try_clone().ok()?;
        stream.set_nonblocking(true).ok()?;
        let peer = super::block_on(async { tokio::net::UnixStream::from_std(stream)?.peer_cred() });
        self.stream.get_ref().set_nonblocking(false).ok()?;
        let pid = peer.ok()?.ok()?.pid()?;
        Pid::from_raw(pid).filter(|pid| *pid != rustix::process::getpid())
    }
}
