//! The task that feeds events to the planner and carries out its orders.

use super::planner::{Order, Planner, Request, RequestId, WorkerId};
use super::shift::{self, Report, Ticket};
use super::{Job, Spec, Update, WorkerStatus};
use crate::claude::Progress;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;

pub(super) enum Mail {
    Ask(Job),
    Expect(Arc<Spec>),
    /// A caller has gone, so the queue may hold a cancelled job.
    Sweep,
    Status(oneshot::Sender<Vec<WorkerStatus>>),
    Close {
        finish_work: bool,
    },
    From(WorkerId, Report),
}

#[derive(Clone)]
pub struct Pool(UnboundedSender<Mail>);

impl Pool {
    /// `folder` makes sure of the place where a worker runs. Needs a tokio runtime.
    pub fn start(folder: impl Fn() -> PathBuf + Send + 'static, keeps_spare: bool) -> Self {
        let folder = Box::new(folder);
        let (mailbox, mail) = mpsc::unbounded_channel();
        let planner =
            Planner::new(keeps_spare, std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2)));
        let manager = Manager {
            planner,
            folder,
            mailbox: mailbox.clone(),
            shifts: HashMap::new(),
            tickets: HashMap::new(),
            last_request: 0,
            closing: None,
        };
        tokio::spawn(manager.run(mail));
        Self(mailbox)
    }

    pub fn ask(&self, job: Job) {
        let _ = self.0.send(Mail::Ask(job));
    }

    pub fn expect(&self, spec: Arc<Spec>) {
        let _ = self.0.send(Mail::Expect(spec));
    }

    pub fn sweep(&self) {
        let _ = self.0.send(Mail::Sweep);
    }

    pub async fn status(&self) -> Vec<WorkerStatus> {
        let (reply, status) = oneshot::channel();
        let _ = self.0.send(Mail::Status(reply));
        status.await.unwrap_or_default()
    }

    /// Returns once every worker has exited.
    pub async fn close(&self, finish_work: bool) {
        let _ = self.0.send(Mail::Close { finish_work });
        self.0.closed().await;
    }
}

struct Shift {
    /// Dropping this retires the worker.
    tickets: Option<UnboundedSender<Ticket>>,
    pid: Option<u32>,
    ready_since: Option<Instant>,
}

struct Manager {
    planner: Planner,
    folder: Box<dyn Fn() -> PathBuf + Send>,
    mailbox: UnboundedSender<Mail>,
    shifts: HashMap<WorkerId, Shift>,
    tickets: HashMap<RequestId, Ticket>,
    last_request: RequestId,
    /// Whether work is to be finished first.
    closing: Option<bool>,
}

impl Manager {
    async fn run(mut self, mut mail: UnboundedReceiver<Mail>) {
        while self.closing.is_none() || self.planner.has_work() || !self.planner.workers.is_empty() {
            let wake = self.planner.next_wake(Instant::now());
            if let Ok(Some(mail)) = tokio::time::timeout_at(wake.into(), mail.recv()).await {
                self.read(mail);
            }
            let abandoned = self.closing == Some(false);
            for (id, _) in self.tickets.extract_if(|_, ticket| abandoned || ticket.job.updates.is_closed()) {
                self.planner.withdraw(id);
            }
            let orders = match self.closing {
                Some(_) if self.tickets.is_empty() => self.planner.dismiss(abandoned),
                _ => self.planner.plan(Instant::now()),
            };
            orders.into_iter().for_each(|order| self.carry_out(order));
        }
    }

    fn read(&mut self, mail: Mail) {
        match mail {
            Mail::Ask(job) => {
                self.last_request += 1;
                self.enqueue(Ticket::new(self.last_request, job));
            }
            Mail::Expect(spec) => self.planner.expect(spec),
            Mail::Sweep => {}
            Mail::Status(reply) => drop(reply.send(self.status())),
            Mail::Close { finish_work } => {
                self.closing = Some(finish_work);
                self.planner.keeps_spare = false;
            }
            Mail::From(worker, report) => self.hear(worker, report),
        }
    }

    fn hear(&mut self, worker: WorkerId, report: Report) {
        let now = Instant::now();
        let Some(shift) = self.shifts.get_mut(&worker) else { return };
        match report {
            Report::Spawned(pid) => shift.pid = Some(pid),
            Report::Ready => {
                shift.ready_since.get_or_insert(now);
                self.planner.ready(worker);
            }
            Report::Finished { answered } => self.planner.finished(worker, answered, now),
            Report::Returned { mut ticket, needs_fresh } => {
                self.planner.leaving(worker);
                if needs_fresh {
                    ticket.newer_than = Some(self.planner.newest);
                }
                self.enqueue(ticket);
            }
            Report::FailedToStart(error) => {
                for ticket in self.planner.failed_to_start(worker, now).iter().filter_map(|id| self.tickets.remove(id))
                {
                    let _ = ticket.job.updates.send(Update::Done(Err(error.clone())));
                }
            }
            Report::Leaving => self.planner.leaving(worker),
            Report::Gone => {
                self.shifts.remove(&worker);
                self.planner.gone(worker);
            }
        }
    }

    fn enqueue(&mut self, ticket: Ticket) {
        let request = Request { spec: ticket.job.spec.clone(), limit: ticket.job.limit, newer_than: ticket.newer_than };
        self.planner.request(ticket.id, request);
        self.tickets.insert(ticket.id, ticket);
    }

    fn carry_out(&mut self, order: Order) {
        match order {
            Order::Start(worker) => {
                let slot = &self.planner.workers[&worker];
                let (tickets, inbox) = mpsc::unbounded_channel();
                self.shifts.insert(worker, Shift { tickets: Some(tickets), pid: None, ready_since: None });
                let mailbox = self.mailbox.clone();
                let report = move |report| drop(mailbox.send(Mail::From(worker, report)));
                tokio::spawn(shift::work(slot.spec.clone(), slot.bound, (self.folder)(), inbox, report));
            }
            Order::Assign(worker, request) => {
                let mut ticket = self.tickets.remove(&request).expect("every waiting request has a ticket");
                let shift = &self.shifts[&worker];
                ticket.warm = shift.ready_since.is_some_and(|since| since <= ticket.arrived);
                if let Some(Err(refused)) = shift.tickets.as_ref().map(|tickets| tickets.send(ticket)) {
                    self.enqueue(refused.0);
                }
            }
            Order::Retire(worker) => {
                self.shifts.entry(worker).and_modify(|shift| shift.tickets = None);
            }
            Order::Hold(request) => {
                if let Some(ticket) = self.tickets.get_mut(&request).filter(|ticket| !ticket.told_to_wait) {
                    ticket.told_to_wait = true;
                    let _ = ticket.job.updates.send(Update::Progress(Progress::Queued));
                }
            }
        }
    }

    fn status(&self) -> Vec<WorkerStatus> {
        (self.planner.workers.iter())
            .map(|(id, slot)| WorkerStatus {
                pid: self.shifts.get(id).and_then(|shift| shift.pid),
                phase: slot.phase,
                model: slot.bound.then(|| slot.spec.setup.model.clone()),
                calls: slot.calls,
                age_seconds: slot.born.elapsed().as_secs(),
            })
            .collect()
    }
}
