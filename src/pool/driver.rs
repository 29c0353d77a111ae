//! One worker's life, from its start to its exit.

use super::slot::{TicketId, WorkerId};
use super::{Lane, Need, Spec, Update};
use crate::claude::{Failure, Worker};
use crate::error::{Error, Kind, Result};
use crate::model::{Message, Progress, Reply};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

/// A caller's need, with what the pool has learnt about it.
pub struct Ticket {
    pub id: TicketId,
    pub spec: Arc<Spec>,
    pub need: Need,
    /// It closes when the caller has gone.
    pub updates: UnboundedSender<Update>,
    pub arrived: Instant,
    /// Its worker was up before it arrived.
    pub warm: bool,
    pub told_to_wait: bool,
    /// Set for its second and last try, which needs a worker newer than this one.
    pub newer_than: Option<WorkerId>,
}

impl Ticket {
    pub fn new(spec: Arc<Spec>, need: Need, updates: UnboundedSender<Update>) -> Self {
        Self { id: 0, spec, need, updates, arrived: Instant::now(), warm: false, told_to_wait: false, newer_than: None }
    }

    pub fn lane(&self) -> Lane {
        match self.need {
            Need::Answer { lane, .. } => lane,
            Need::Model => Lane::Local,
        }
    }

    pub fn tell(&self, update: Update) {
        let _ = self.updates.send(update);
    }

    fn is_on_first_try(&self) -> bool {
        self.newer_than.is_none()
    }
}

/// What a driver tells the manager.
pub enum Report {
    Spawned(u32),
    /// It can take a ticket. A spare has no model yet.
    Ready {
        model: Option<Reply>,
    },
    Finished {
        answered: bool,
    },
    /// Nothing was billed, and another worker should try.
    Returned {
        ticket: Ticket,
        needs_fresh: bool,
    },
    FailedToStart(Error),
    Leaving,
    Gone,
}

/// The worker retires when `inbox` closes, and connects to the API when `connect` is notified.
pub async fn run(
    spec: Arc<Spec>,
    bound: bool,
    folder: PathBuf,
    inbox: UnboundedReceiver<Ticket>,
    connect: Arc<Notify>,
    report: impl Fn(Report),
) {
    match Worker::spawn(&spec.launch, &spec.setup, &folder) {
        Ok(worker) => Driver { worker, inbox, connect, report: &report }.live(&spec, bound).await,
        Err(error) => report(Report::FailedToStart(error)),
    }
    report(Report::Gone);
}

struct Driver<R> {
    worker: Worker,
    inbox: UnboundedReceiver<Ticket>,
    connect: Arc<Notify>,
    report: R,
}

impl<R: Fn(Report)> Driver<R> {
    async fn live(mut self, spec: &Spec, bound: bool) {
        (self.report)(Report::Spawned(self.worker.pid()));
        tokio::select! {
            started = start(&mut self.worker, spec, bound) => match started {
                Ok(()) => self.serve().await,
                Err(error) => (self.report)(Report::FailedToStart(error)),
            },
            None = self.inbox.recv() => {}
        }
        self.inbox.close();
        (self.report)(Report::Leaving);
        if let Ok(ticket) = self.inbox.try_recv() {
            (self.report)(Report::Returned { ticket, needs_fresh: false });
        }
        self.worker.retire().await;
    }

    async fn serve(&mut self) {
        while let Some(ticket) = self.next_ticket().await {
            let is_reusable = self.handle(ticket).await;
            // The caller gets to record its answer and exit before clearing takes a core.
            tokio::time::sleep(Duration::from_millis(1)).await;
            if !is_reusable || self.inbox.is_closed() || self.worker.reset().await.is_err() {
                return;
            }
        }
    }

    async fn next_ticket(&mut self) -> Option<Ticket> {
        (self.report)(Report::Ready { model: self.worker.model() });
        loop {
            tokio::select! {
                ticket = self.inbox.recv() => return ticket,
                () = self.worker.ended() => return None,
                () = self.connect.notified() => self.worker.connect().await,
            }
        }
    }

    /// Returns whether the worker may serve again.
    async fn handle(&mut self, ticket: Ticket) -> bool {
        ticket.tell(Update::Taken);
        let outcome = tokio::select! {
            biased;
            () = ticket.updates.closed() => {
                (self.report)(Report::Finished { answered: false });
                return true;
            }
            None = self.inbox.recv() => return false,
            outcome = meet_need(&mut self.worker, &ticket) => outcome,
        };
        let result = match outcome {
            Ok(reply) => Ok(Reply { warm: ticket.warm, ..reply }),
            Err(Failure::Unsent(_)) if ticket.is_on_first_try() => {
                (self.report)(Report::Returned { ticket, needs_fresh: true });
                return false;
            }
            Err(Failure::Unsent(error) | Failure::Final(error)) => Err(error),
        };
        // These may leave the worker with a dead login or another model.
        let is_spoilt = matches!(&result, Err(Error { kind: Kind::NotLoggedIn | Kind::UnknownModel, .. }));
        let answered = result.is_ok() && ticket.lane() != Lane::Local;
        (self.report)(if is_spoilt { Report::Leaving } else { Report::Finished { answered } });
        ticket.tell(Update::Done(result));
        !is_spoilt
    }
}

async fn start(worker: &mut Worker, spec: &Spec, bound: bool) -> Result<()> {
    worker.start().await?;
    if bound {
        worker.bind(&spec.setup).await?;
    }
    Ok(())
}

async fn meet_need(worker: &mut Worker, ticket: &Ticket) -> std::result::Result<Reply, Failure> {
    worker.bind(&ticket.spec.setup).await.map_err(Failure::Unsent)?;
    match &ticket.need {
        Need::Answer { message, .. } => answer(worker, message, ticket).await,
        Need::Model => Ok(worker.model().unwrap_or_default()),
    }
}

/// A warm worker may hold a login that has been replaced. A refusal bills nothing, so it counts as unsent.
async fn answer(worker: &mut Worker, message: &Message, ticket: &Ticket) -> std::result::Result<Reply, Failure> {
    if ticket.is_on_first_try() && worker.has_outdated_key() {
        return Err(login_changed());
    }
    let may_try_again = AtomicBool::new(ticket.warm && ticket.is_on_first_try());
    let refused = Notify::new();
    let on_progress = |progress: Progress| {
        match progress {
            // Something has been billed now.
            Progress::Text(_) => may_try_again.store(false, Relaxed),
            // Waiting out a warm worker's retries as well would take a wrong key past ten seconds.
            Progress::Retry { status: Some(401), .. } if may_try_again.load(Relaxed) => refused.notify_one(),
            _ => {}
        }
        ticket.tell(Update::Progress(progress));
    };
    let outcome = tokio::select! {
        () = refused.notified() => return Err(login_changed()),
        outcome = worker.ask(message, on_progress) => outcome,
    };
    match outcome {
        Err(Failure::Final(Error { kind: Kind::NotLoggedIn, .. })) if may_try_again.load(Relaxed) => {
            Err(login_changed())
        }
        outcome => outcome,
    }
}

fn login_changed() -> Failure {
    Failure::Unsent(Error::new(Kind::NotLoggedIn, "not logged in: the login changed"))
}
