//! Asking through the daemon, or through the same pool in this process where no daemon can run.

use super::wire::{Call, Order, Response};
use super::{RuntimeFolder, connection::Connection, embedded::Embedded, locked, memory, start};
use crate::environment::Environment;
use crate::error::{Context, Error, Kind, Result};
use crate::frames::{self, MAX_FRAME};
use crate::model::{Held, Progress, Reply};
use crate::pool::Spec;
use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

/// A daemon may be exiting, then its successor may be of another build.
const ATTEMPTS: usize = 3;

/// Where the pool is.
enum Transport {
    Daemon,
    /// On a thread of this process, which starts at the first use.
    Embedded(Option<Embedded>),
    Closed,
}

/// What `cancel` needs to reach the threads that are asking.
#[derive(Default)]
struct Cancellation {
    is_cancelled: bool,
    sockets: Vec<Weak<UnixStream>>,
}

/// The way to a pool. Any number of threads may ask at once, each over a connection of its own.
pub struct Client {
    folder: Option<RuntimeFolder>,
    route: Mutex<Transport>,
    idle_connections: Mutex<Vec<Connection>>,
    cancellation: Mutex<Cancellation>,
}

impl Client {
    pub fn new(env: &Environment, no_pool: bool) -> Self {
        let route = if no_pool { Transport::Embedded(None) } else { Transport::Daemon };
        Self {
            folder: RuntimeFolder::find(env),
            route: Mutex::new(route),
            idle_connections: Mutex::default(),
            cancellation: Mutex::default(),
        }
    }

    /// An error from `on_progress` cancels the question.
    pub fn ask(&self, order: Order, on_progress: impl FnMut(Progress) -> Result<()>) -> Result<Reply> {
        self.run(Call::Ask(Box::new(order)), on_progress)
    }

    /// Has a worker get ready for a question that is on its way. It only saves time, so failure is silent.
    pub fn expect(&self, spec: Arc<Spec>, idle: Duration) {
        let frame = frames::encode(&Call::Expect { spec, idle });
        let _ = self.with_connection(|connection| connection.send(&frame));
    }

    /// The model that the spec's alias stands for today. Nothing is sent to the API.
    pub fn resolved_model(&self, spec: Arc<Spec>, idle: Duration) -> Result<Reply> {
        self.run(Call::ResolveModel { spec, idle }, |_| Ok(()))
    }

    /// Has the daemon keep this for follow-ups, for as long as it has room.
    pub fn hold(&self, key: &str, held: Held) {
        if !self.is_pooled() || !memory::can_hold(&held) {
            return;
        }
        let frame = frames::encode(&Call::Hold { key: key.into(), text: held.text });
        // There is no second try: it would start the daemon again after `--pool stop`.
        let Ok(mut connection) = self.connection() else { return };
        let sent = match &held.file {
            Some(file) => connection.send_with_file(&frame, file),
            None => connection.send(&frame),
        };
        if sent.is_ok() {
            locked(&self.idle_connections).push(connection);
        }
    }

    /// Every caller that gets the same file shares one position in it, so read it with `read_at`.
    pub fn held(&self, key: &str) -> Option<Held> {
        if !self.is_pooled() {
            return None;
        }
        let fetch = |connection: &mut Connection| match connection.call(&Call::Held { key: key.into() })? {
            Response::Held(Some(text)) => Ok(Some(Held { text, file: connection.take_file() })),
            _ => Ok(None),
        };
        self.with_connection(fetch).ok()?
    }

    /// False under `--no-pool`, and once it has turned out that no daemon can run.
    pub fn is_pooled(&self) -> bool {
        matches!(*locked(&self.route), Transport::Daemon)
    }

    /// Makes every running and later `ask` fail at once. The pool cancels a request when its socket closes.
    pub fn cancel(&self) {
        let mut cancellation = locked(&self.cancellation);
        cancellation.is_cancelled = true;
        for socket in cancellation.sockets.iter().filter_map(Weak::upgrade) {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    /// Ends the workers of an in-process pool. Nothing can be asked afterwards.
    pub fn close(&self) {
        let route = std::mem::replace(&mut *locked(&self.route), Transport::Closed);
        locked(&self.idle_connections).clear();
        if let Transport::Embedded(Some(embedded)) = route {
            embedded.stop();
        }
    }

    /// Makes a call that needs a worker.
    fn run(&self, call: Call, on_progress: impl FnMut(Progress) -> Result<()>) -> Result<Reply> {
        let outcome = self.hand_over(call).and_then(|connection| self.await_reply(connection, on_progress));
        match outcome {
            Err(error) if locked(&self.cancellation).is_cancelled => Err(Error { billed: error.billed, ..cancelled() }),
            outcome => outcome,
        }
    }

    /// Returns the connection on which the pool has accepted the call.
    fn hand_over(&self, call: Call) -> Result<Connection> {
        let frame = frames::encode(&call);
        drop(call);
        if frame.len() > MAX_FRAME {
            let most = MAX_FRAME >> 20;
            return Err(Error::usage(format!("the input is too large: one request holds at most {most} MiB")));
        }
        for _ in 0..ATTEMPTS {
            if locked(&self.cancellation).is_cancelled {
                return Err(cancelled());
            }
            let mut connection = self.connection().context(Kind::Io, "cannot reach the pool")?;
            self.make_cancellable(&connection)?;
            if connection.send(&frame).is_ok() && matches!(connection.receive(), Ok(Response::Accepted)) {
                return Ok(connection);
            }
            locked(&self.idle_connections).clear();
        }
        Err(Error::new(Kind::Io, "cannot reach the pool: it keeps closing the connection"))
    }

    /// From here on the question may have been billed, so it is never sent again.
    fn await_reply(
        &self,
        mut connection: Connection,
        mut on_progress: impl FnMut(Progress) -> Result<()>,
    ) -> Result<Reply> {
        on_progress(Progress::Accepted)?;
        loop {
            match connection.receive().context(Kind::Crashed, "the pool died before the answer was complete")? {
                Response::Progress(progress) => on_progress(progress)?,
                Response::Done(result) => {
                    self.stop_being_cancellable(&connection);
                    locked(&self.idle_connections).push(connection);
                    return result;
                }
                _ => {}
            }
        }
    }

    fn make_cancellable(&self, connection: &Connection) -> Result<()> {
        let mut cancellation = locked(&self.cancellation);
        if cancellation.is_cancelled {
            return Err(cancelled());
        }
        cancellation.sockets.push(Arc::downgrade(connection.socket()));
        Ok(())
    }

    /// Also drops the sockets of requests that were abandoned.
    fn stop_being_cancellable(&self, connection: &Connection) {
        let finished = Arc::downgrade(connection.socket());
        locked(&self.cancellation).sockets.retain(|socket| socket.strong_count() > 0 && !socket.ptr_eq(&finished));
    }

    /// Runs a brief exchange. A connection that was kept may be to a daemon that has left since,
    /// so a failure is tried once more, on a new one.
    fn with_connection<T>(&self, exchange: impl Fn(&mut Connection) -> io::Result<T>) -> io::Result<T> {
        let mut connection = self.connection()?;
        let mut result = exchange(&mut connection);
        if result.is_err() {
            locked(&self.idle_connections).clear();
            connection = self.connection()?;
            result = exchange(&mut connection);
        }
        if result.is_ok() {
            locked(&self.idle_connections).push(connection);
        }
        result
    }

    fn connection(&self) -> io::Result<Connection> {
        if let Some(connection) = locked(&self.idle_connections).pop() {
            return Ok(connection);
        }
        let mut route = locked(&self.route);
        if let Transport::Daemon = *route {
            match self.connect_to_daemon() {
                Some(connection) => return Ok(connection),
                None => *route = Transport::Embedded(None),
            }
        }
        let Transport::Embedded(embedded) = &mut *route else { return Err(io::Error::other("qq is exiting")) };
        let embedded = match embedded {
            Some(embedded) => embedded,
            None => embedded.insert(Embedded::start(self.folder.clone())?),
        };
        greeted(embedded.connect()?)
    }

    fn connect_to_daemon(&self) -> Option<Connection> {
        let folder = self.folder.as_ref()?;
        (0..ATTEMPTS).find_map(|_| start::connect_or_start(folder).and_then(greeted).ok())
    }
}

fn greeted(socket: UnixStream) -> io::Result<Connection> {
    let mut connection = Connection::new(socket)?;
    connection.greet()?;
    Ok(connection)
}

fn cancelled() -> Error {
    Error::new(Kind::Interrupted, "the request was interrupted: it was cancelled")
}

#[cfg(test)]
#[path = "client_tests.rs"]
mod tests;
