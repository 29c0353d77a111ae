//! Asking through the daemon, or through the same pool in this process where no daemon can run.

use super::wire::{Ask, Request, Response};
use super::{RuntimeFolder, connection::Connection, embedded::Embedded, start};
use crate::claude::{Progress, Reply};
use crate::environment::Environment;
use crate::error::{Context, Error, Kind, Result};
use crate::frames::{self, MAX_FRAME};
use crate::pool::Update;
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, MutexGuard};

/// A daemon may be exiting, then its successor may be of another build.
const ATTEMPTS: usize = 3;

enum Route {
    Daemon,
    Embedded(Option<Embedded>),
    Closed,
}

pub struct Client {
    folder: Option<RuntimeFolder>,
    route: Mutex<Route>,
    idle_connections: Mutex<Vec<Connection>>,
}

impl Client {
    pub fn new(env: &Environment, no_pool: bool) -> Self {
        let route = if no_pool { Route::Embedded(None) } else { Route::Daemon };
        Self { folder: RuntimeFolder::find(env), route: Mutex::new(route), idle_connections: Mutex::default() }
    }

    /// Sends a request that has no response. Such requests only save time, so failure is silent.
    pub fn tell(&self, request: &Request) {
        if let Ok(mut connection) = self.connection()
            && connection.send(&frames::encode(request)).is_ok()
        {
            locked(&self.idle_connections).push(connection);
        }
    }

    pub fn call(&self, request: &Request) -> Option<Response> {
        let mut connection = self.connection().ok()?;
        let response = connection.call(request).ok()?;
        locked(&self.idle_connections).push(connection);
        Some(response)
    }

    /// An error from `on_progress` cancels the question.
    pub fn ask(&self, ask: Ask, mut on_progress: impl FnMut(Progress) -> Result<()>) -> Result<Reply> {
        let frame = frames::encode(&Request::Ask(Box::new(ask)));
        if frame.len() > MAX_FRAME {
            return Err(Error::usage(format!(
                "the input is too large: one request holds at most {} MiB",
                MAX_FRAME >> 20
            )));
        }
        let mut connection = self.hand_over(&frame).context(Kind::Io, "cannot reach the pool")?;
        drop(frame);
        loop {
            // From here on the question may have been billed, so it is never sent again.
            match connection.receive().context(Kind::Crashed, "the pool died before the answer was complete")? {
                Response::Update(Update::Progress(progress)) => on_progress(progress)?,
                Response::Update(Update::Done(result)) => {
                    locked(&self.idle_connections).push(connection);
                    return result;
                }
                _ => {}
            }
        }
    }

    pub fn is_pooled(&self) -> bool {
        matches!(*locked(&self.route), Route::Daemon)
    }

    /// Ends the workers of an in-process pool. Nothing can be asked afterwards.
    pub fn close(&self) {
        if let Route::Embedded(Some(embedded)) = std::mem::replace(&mut *locked(&self.route), Route::Closed) {
            embedded.stop();
        }
    }

    fn hand_over(&self, frame: &[u8]) -> io::Result<Connection> {
        for _ in 0..ATTEMPTS {
            let mut connection = self.connection()?;
            if let Ok(Response::Accepted) = connection.send(frame).and_then(|()| connection.receive()) {
                return Ok(connection);
            }
            locked(&self.idle_connections).clear();
        }
        Err(io::Error::other("it keeps closing the connection"))
    }

    fn connection(&self) -> io::Result<Connection> {
        if let Some(connection) = locked(&self.idle_connections).pop() {
            return Ok(connection);
        }
        let mut route = locked(&self.route);
        if let Route::Daemon = *route {
            let attempt = |_| Connection::greet(start::connect_or_start(self.folder.as_ref()?).ok()?).ok();
            match (0..ATTEMPTS).filter_map(attempt).find(|connection| !connection.outdated) {
                Some(connection) => return Ok(connection),
                None => *route = Route::Embedded(None),
            }
        }
        let Route::Embedded(embedded) = &mut *route else { return Err(io::Error::other("qq is exiting")) };
        let embedded = match embedded {
            Some(embedded) => embedded,
            None => embedded.insert(Embedded::start(self.folder.clone())?),
        };
        Connection::greet(embedded.connect()?)
    }
}

/// Talks to the daemon if one is running, and starts none. After `Stop`, waits for its exit.
pub fn control(env: &Environment, request: &Request) -> Option<Response> {
    let mut connection = Connection::greet(UnixStream::connect(RuntimeFolder::find(env)?.socket()).ok()?).ok()?;
    if let Request::Stop = request {
        connection.send(&frames::encode(request)).ok()?;
        connection.wait_until_closed();
        return None;
    }
    if connection.outdated { None } else { connection.call(request).ok() }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}
