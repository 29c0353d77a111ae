//! The pool's side of one connection.

use super::wire::{Ask, HEARTBEAT, Request, Response, Status, this_build};
use super::{log::Log, memory::Memory};
use crate::claude::Progress;
use crate::error::{Error, Kind};
use crate::frames::{self, FrameReader};
use crate::pool::{Job, Pool, Update};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};

#[derive(Clone, Copy)]
pub struct Activity {
    pub running: usize,
    pub last: Instant,
    /// How long the pool may idle, as the latest caller has it set.
    pub idle: Duration,
    pub closed: bool,
}

pub struct Service {
    pub pool: Pool,
    pub log: Log,
    pub activity: watch::Sender<Activity>,
    pub stop: Notify,
    memory: Mutex<Memory>,
    build: String,
    started: Instant,
}

struct Peer {
    requests: FrameReader<OwnedReadHalf>,
    responses: OwnedWriteHalf,
}

impl Peer {
    async fn receive(&mut self) -> io::Result<Request> {
        Ok(serde_json::from_slice(&self.requests.next().await?)?)
    }

    async fn send(&mut self, response: Response) -> io::Result<()> {
        self.responses.write_all(&frames::encode(&response)).await
    }
}

impl Service {
    pub fn new(pool: Pool, log: Log) -> Arc<Self> {
        let started = Instant::now();
        let activity =
            watch::Sender::new(Activity { running: 0, last: started, idle: Duration::from_secs(60), closed: false });
        Arc::new(Self {
            pool,
            log,
            activity,
            stop: Notify::new(),
            memory: Mutex::default(),
            build: this_build(),
            started,
        })
    }

    pub async fn attend(self: Arc<Self>, stream: UnixStream) -> io::Result<()> {
        let (requests, responses) = stream.into_split();
        let mut peer = Peer { requests: FrameReader::new(requests), responses };
        let Request::Hello { build } = peer.receive().await? else { return Ok(()) };
        if build != self.build {
            self.stop.notify_one();
            let _ = self.activity.subscribe().wait_for(|activity| activity.closed).await;
            peer.send(Response::Outdated).await?;
            return std::future::pending().await;
        }
        peer.send(Response::Welcome).await?;
        loop {
            match peer.receive().await? {
                Request::Hello { .. } => return Ok(()),
                Request::Ask(_) if self.activity.borrow().closed => return Ok(()),
                Request::Ask(ask) => {
                    let idle = ask.idle;
                    self.note_activity(1, idle);
                    let served = self.answer(*ask, &mut peer).await;
                    self.pool.sweep();
                    self.note_activity(-1, idle);
                    served?;
                }
                Request::Expect { spec, idle } => {
                    self.note_activity(0, idle);
                    self.pool.expect(spec);
                }
                Request::Remember { key, content } => {
                    self.with_memory(|memory| memory.remember(key, content));
                    peer.send(Response::Content(None)).await?;
                }
                Request::Recall { key } => {
                    peer.send(Response::Content(self.with_memory(|memory| memory.recall(&key)))).await?
                }
                Request::Forget { key } => {
                    self.with_memory(|memory| memory.forget(key.as_deref()));
                    peer.send(Response::Content(None)).await?;
                }
                Request::Status => {
                    let workers = self.pool.status().await;
                    let (age_seconds, idle) = (self.started.elapsed().as_secs(), self.activity.borrow().idle);
                    peer.send(Response::Status(Status { pid: std::process::id(), age_seconds, idle, workers })).await?;
                }
                Request::Stop => self.stop.notify_one(),
            }
        }
    }

    /// Updates queue without bound, so a client that stops reading holds up no worker.
    async fn answer(&self, ask: Ask, peer: &mut Peer) -> io::Result<()> {
        peer.send(Response::Accepted).await?;
        let (sender, mut updates) = mpsc::unbounded_channel();
        self.pool.ask(Job { spec: ask.spec, message: ask.message, limit: ask.limit, updates: sender });
        let deadline = Instant::now() + ask.timeout;
        let mut heartbeat = std::pin::pin!(sleep(HEARTBEAT));
        let result = loop {
            let response = tokio::select! {
                biased;
                update = updates.recv() => match update {
                    Some(Update::Done(result)) => break result,
                    Some(Update::Progress(Progress::Text(_) | Progress::Rewind(_))) if !ask.stream => continue,
                    Some(update) => Response::Update(update),
                    None => break Err(Error::new(Kind::Interrupted, "the request was interrupted: the pool is shutting down")),
                },
                _ = peer.requests.next() => return Err(io::ErrorKind::ConnectionAborted.into()),
                () = sleep_until(deadline) => {
                    break Err(Error::new(Kind::Timeout, format!("timed out: no complete answer in {:?}", ask.timeout)));
                }
                () = &mut heartbeat => {
                    heartbeat.as_mut().reset(Instant::now() + HEARTBEAT);
                    Response::Heartbeat
                }
            };
            peer.send(response).await?;
        };
        drop(updates);
        if let Err(error) = &result {
            self.log.write("a request failed", Some(error.kind));
        }
        peer.send(Response::Update(Update::Done(result))).await
    }

    fn note_activity(&self, more_running: isize, idle: Duration) {
        self.activity.send_modify(|activity| {
            let running = activity.running.saturating_add_signed(more_running);
            *activity = Activity { running, last: Instant::now(), idle, ..*activity };
        });
    }

    fn with_memory<T>(&self, action: impl FnOnce(&mut Memory) -> T) -> T {
        action(&mut self.memory.lock().expect("no holder panics"))
    }
}
