//! One worker's life, from its start to its exit.

use super::planner::{RequestId, WorkerId};
use super::{Job, Spec, Update};
use crate::claude::{Failure, Progress, Reply, Worker};
use crate::error::{Error, Kind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedReceiver;

/// A job, with what the pool has learnt about it.
pub struct Ticket {
    pub id: RequestId,
    pub job: Job,
    pub arrived: Instant,
    pub warm: bool,
    pub told_to_wait: bool,
    pub newer_than: Option<WorkerId>,
}

impl Ticket {
    pub fn new(id: RequestId, job: Job) -> Self {
        Self { id, job, arrived: Instant::now(), warm: false, told_to_wait: false, newer_than: None }
    }
}

pub enum Report {
    Spawned(u32),
    Ready,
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

/// The worker retires when `inbox` closes.
pub async fn work(
    spec: Arc<Spec>,
    bound: bool,
    folder: PathBuf,
    mut inbox: UnboundedReceiver<Ticket>,
    report: impl Fn(Report),
) {
    match Worker::spawn(&spec.launch, &spec.setup, &folder) {
        Err(error) => report(Report::FailedToStart(error)),
        Ok(mut worker) => {
            report(Report::Spawned(worker.pid()));
            let start = async {
                worker.start().await?;
                if bound { worker.bind(&spec.setup).await } else { Ok(()) }
            };
            let started = tokio::select! {
                started = start => Some(started),
                None = inbox.recv() => None,
            };
            match started {
                Some(Ok(())) => serve(&mut worker, &mut inbox, &report).await,
                Some(Err(error)) => report(Report::FailedToStart(error)),
                None => {}
            }
            inbox.close();
            report(Report::Leaving);
            if let Ok(ticket) = inbox.try_recv() {
                report(Report::Returned { ticket, needs_fresh: false });
            }
            worker.retire().await;
        }
    }
    report(Report::Gone);
}

async fn serve(worker: &mut Worker, inbox: &mut UnboundedReceiver<Ticket>, report: &impl Fn(Report)) {
    loop {
        report(Report::Ready);
        let ticket = tokio::select! {
            ticket = inbox.recv() => ticket,
            () = worker.ended() => None,
        };
        let Some(ticket) = ticket else { return };
        let outcome = tokio::select! {
            biased;
            () = ticket.job.updates.closed() => None,
            None = inbox.recv() => return,
            outcome = answer(worker, &ticket) => Some(outcome),
        };
        let result = match outcome {
            None => None,
            Some(Ok(reply)) => Some(Ok(Reply { warm: ticket.warm, ..reply })),
            // One more try, on a worker that is started for it.
            Some(Err(Failure::Unsent(_))) if ticket.newer_than.is_none() => {
                return report(Report::Returned { ticket, needs_fresh: true });
            }
            Some(Err(Failure::Unsent(error) | Failure::Final(error))) => Some(Err(error)),
        };
        // These may leave the worker with a dead login or another model.
        let spoilt = matches!(&result, Some(Err(Error { kind: Kind::NotLoggedIn | Kind::UnknownModel, .. })));
        report(if spoilt { Report::Leaving } else { Report::Finished { answered: matches!(result, Some(Ok(_))) } });
        if let Some(result) = result {
            let _ = ticket.job.updates.send(Update::Done(result));
        }
        drop(ticket);
        // The caller gets to record its answer and exit before clearing takes a core.
        tokio::time::sleep(Duration::from_millis(1)).await;
        if spoilt || inbox.is_closed() || worker.reset().await.is_err() {
            return;
        }
    }
}

async fn answer(worker: &mut Worker, ticket: &Ticket) -> Result<Reply, Failure> {
    let Job { spec, message, updates, .. } = &ticket.job;
    worker.bind(&spec.setup).await.map_err(Failure::Unsent)?;
    let stale_login = || Failure::Unsent(Error::new(Kind::NotLoggedIn, "not logged in: the login changed"));
    if ticket.newer_than.is_none() && worker.has_outdated_key() {
        return Err(stale_login());
    }
    let refused = Notify::new();
    // Once text has come, something was billed, and the question must not be asked again.
    let may_be_stale = AtomicBool::new(ticket.warm && ticket.newer_than.is_none());
    let asking = worker.ask(message, |progress| {
        may_be_stale.fetch_and(!matches!(progress, Progress::Text(_)), Relaxed);
        // Waiting out a warm worker's retries as well would take a wrong key past ten seconds.
        if may_be_stale.load(Relaxed) && matches!(progress, Progress::Retry { status: Some(401), .. }) {
            refused.notify_one();
        }
        let _ = updates.send(Update::Progress(progress));
    });
    tokio::select! {
        () = refused.notified() => Err(stale_login()),
        outcome = asking => match outcome {
            Err(Failure::Final(error)) if may_be_stale.load(Relaxed) && error.kind == Kind::NotLoggedIn => Err(stale_login()),
            outcome => outcome,
        },
    }
}
