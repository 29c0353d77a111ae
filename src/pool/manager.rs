//! The task that feeds events to the planner and carries out its steps.

use super::driver::{self, Report, Ticket};
use super::planner::{Planner, Step};
use super::slot::{Slot, TicketId, Waiting, WorkerId};
use super::{Need, Spec, Update, WorkerStatus};
use crate::error::Error;
use crate::model::{Progress, Reply};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::{Notify, oneshot};

enum Mail {
    Submit(Ticket),
    Expect(Arc<Spec>),
    Connect(Arc<Spec>),
    Sweep,
    Status(oneshot::Sender<Vec<WorkerStatus>>),
    Close(Stage),
    From(WorkerId, Report),
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Open,
    /// It exits once the requests that it has are answered.
    Finishing,
    /// It cancels them and exits.
    Abandoning,
}

/// The handle by which callers reach the manager's task.
#[derive(Clone)]
pub struct Pool(UnboundedSender<Mail>);

impl Pool {
    /// `folder` makes sure of the place where a worker runs. Needs a tokio runtime.
    pub fn start(folder: impl Fn() -> PathBuf + Send + 'static, keeps_spare: bool) -> Self {
        let (mailbox, mail) = mpsc::unbounded_channel();
        let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
        let manager = Manager {
            planner: Planner::new(keeps_spare, cores),
            folder: Box::new(folder),
            mailbox: mailbox.clone(),
            drivers: HashMap::new(),
            tickets: HashMap::new(),
            last_ticket: 0,
            stage: Stage::Open,
        };
        tokio::spawn(manager.run(mail));
        Self(mailbox)
    }

    /// Dropping the receiver cancels the request.
    pub fn submit(&self, spec: Arc<Spec>, need: Need) -> UnboundedReceiver<Update> {
        let (updates, receiver) = mpsc::unbounded_channel();
        let _ = self.0.send(Mail::Submit(Ticket::new(spec, need, updates)));
        receiver
    }

    pub fn expect(&self, spec: Arc<Spec>) {
        let _ = self.0.send(Mail::Expect(spec));
    }

    /// Has the worker that would take this spec's question connect to the API, if it is idle.
    pub fn connect(&self, spec: Arc<Spec>) {
        let _ = self.0.send(Mail::Connect(spec));
    }

    /// A caller has gone, so the queue may hold a cancelled request.
    pub fn sweep(&self) {
        let _ = self.0.send(Mail::Sweep);
    }

    pub async fn status(&self) -> Vec<WorkerStatus> {
        let (reply, status) = oneshot::channel();
        let _ = self.0.send(Mail::Status(reply));
        status.await.unwrap_or_default()
    }

    /// Returns once every request is answered and every worker has exited.
    pub async fn finish_and_close(&self) {
        let _ = self.0.send(Mail::Close(Stage::Finishing));
        self.0.closed().await;
    }

    /// Cancels every request, and returns once every worker has exited.
    pub async fn close(&self) {
        let _ = self.0.send(Mail::Close(Stage::Abandoning));
        self.0.closed().await;
    }
}

/// The manager's line to the task that runs one worker, and what that task has reported.
#[derive(Default)]
struct Driver {
    /// Dropping this retires the worker.
    inbox: Option<UnboundedSender<Ticket>>,
    connect: Arc<Notify>,
    pid: Option<u32>,
    ready_since: Option<Instant>,
    model: Option<Reply>,
}

struct Manager {
    planner: Planner,
    folder: Box<dyn Fn() -> PathBuf + Send>,
    mailbox: UnboundedSender<Mail>,
    drivers: HashMap<WorkerId, Driver>,
    /// Those that are waiting for a worker.
    tickets: HashMap<TicketId, Ticket>,
    last_ticket: TicketId,
    stage: Stage,
}

impl Manager {
    async fn run(mut self, mut mail: UnboundedReceiver<Mail>) {
        while self.stage == Stage::Open || !self.tickets.is_empty() || !self.planner.workers.is_empty() {
            let wake = self.planner.next_wake(Instant::now());
            if let Ok(Some(mail)) = tokio::time::timeout_at(wake.into(), mail.recv()).await {
                self.read(mail);
            }
            for step in self.plan() {
                self.carry_out(step);
            }
        }
    }

    fn plan(&mut self) -> Vec<Step> {
        let is_abandoning = self.stage == Stage::Abandoning;
        for (id, _) in self.tickets.extract_if(|_, ticket| is_abandoning || ticket.updates.is_closed()) {
            self.planner.withdraw(id);
        }
        if self.stage != Stage::Open && self.tickets.is_empty() {
            self.planner.dismiss(is_abandoning)
        } else {
            self.planner.plan(Instant::now())
        }
    }

    fn read(&mut self, mail: Mail) {
        match mail {
            Mail::Submit(ticket) => self.admit(ticket),
            Mail::Expect(spec) => self.planner.expect(spec),
            Mail::Connect(spec) => {
                if let Some(worker) = self.planner.ready_for(spec) {
                    self.drivers[&worker].connect.notify_one();
                }
            }
            // Every mail is followed by a plan, which is all that this one asks for.
            Mail::Sweep => {}
            Mail::Status(reply) => drop(reply.send(self.status())),
            Mail::Close(stage) => {
                self.stage = stage;
                self.planner.keeps_spare = false;
            }
            Mail::From(worker, report) => self.hear(worker, report),
        }
    }

    fn admit(&mut self, mut ticket: Ticket) {
        if let Need::Model = ticket.need
            && let Some(model) = self.known_model(&ticket.spec)
        {
            return ticket.tell(Update::Done(Ok(model.clone())));
        }
        self.last_ticket += 1;
        ticket.id = self.last_ticket;
        self.enqueue(ticket);
    }

    /// Any living worker with the same program, settings and alias knows, even a busy one.
    fn known_model(&self, spec: &Spec) -> Option<&Reply> {
        let is_alike = |slot: &&Slot| {
            slot.spec.launch.identity == spec.launch.identity && slot.spec.setup.model == spec.setup.model
        };
        self.planner.live().filter(is_alike).find_map(|slot| self.drivers.get(&slot.id)?.model.as_ref())
    }

    fn hear(&mut self, worker: WorkerId, report: Report) {
        let now = Instant::now();
        let Some(driver) = self.drivers.get_mut(&worker) else { return };
        match report {
            Report::Spawned(pid) => driver.pid = Some(pid),
            Report::Ready { model } => {
                driver.ready_since.get_or_insert(now);
                driver.model = model;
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
            Report::FailedToStart(error) => self.fail_those_waiting_for(worker, &error),
            Report::Leaving => self.planner.leaving(worker),
            Report::Gone => {
                self.drivers.remove(&worker);
                self.planner.gone(worker);
            }
        }
    }

    fn fail_those_waiting_for(&mut self, worker: WorkerId, error: &Error) {
        for id in self.planner.failed_to_start(worker, Instant::now()) {
            if let Some(ticket) = self.tickets.remove(&id) {
                ticket.tell(Update::Done(Err(error.clone())));
            }
        }
    }

    fn enqueue(&mut self, ticket: Ticket) {
        let request = Waiting { spec: ticket.spec.clone(), lane: ticket.lane(), newer_than: ticket.newer_than };
        self.planner.request(ticket.id, request);
        self.tickets.insert(ticket.id, ticket);
    }

    fn carry_out(&mut self, step: Step) {
        match step {
            Step::Start(worker) => self.start(worker),
            Step::Assign(worker, ticket) => self.assign(worker, ticket),
            Step::Retire(worker) => {
                self.drivers.entry(worker).and_modify(|driver| driver.inbox = None);
            }
            Step::Hold(id) => {
                if let Some(ticket) = self.tickets.get_mut(&id)
                    && !ticket.told_to_wait
                {
                    ticket.told_to_wait = true;
                    ticket.tell(Update::Progress(Progress::Queued));
                }
            }
        }
    }

    fn start(&mut self, worker: WorkerId) {
        let slot = &self.planner.workers[&worker];
        let (sender, inbox) = mpsc::unbounded_channel();
        let connect = Arc::new(Notify::new());
        self.drivers.insert(worker, Driver { inbox: Some(sender), connect: connect.clone(), ..Driver::default() });
        let mailbox = self.mailbox.clone();
        let report = move |report| drop(mailbox.send(Mail::From(worker, report)));
        tokio::spawn(driver::run(slot.spec.clone(), slot.bound, (self.folder)(), inbox, connect, report));
    }

    fn assign(&mut self, worker: WorkerId, id: TicketId) {
        let mut ticket = self.tickets.remove(&id).expect("every waiting request has a ticket");
        let driver = &self.drivers[&worker];
        ticket.warm = driver.ready_since.is_some_and(|since| since <= ticket.arrived);
        let inbox = driver.inbox.as_ref().expect("an idle worker has not been retired");
        // The worker may have died a moment ago, and its report is still in the mail.
        if let Err(refused) = inbox.send(ticket) {
            self.enqueue(refused.0);
        }
    }

    fn status(&self) -> Vec<WorkerStatus> {
        self.planner.workers.values().map(|slot| self.status_of(slot)).collect()
    }

    fn status_of(&self, slot: &Slot) -> WorkerStatus {
        WorkerStatus {
            pid: self.drivers.get(&slot.id).and_then(|driver| driver.pid),
            phase: slot.phase,
            model: if slot.bound { Some(slot.spec.setup.model.clone()) } else { None },
            calls: slot.calls,
            age_seconds: slot.born.elapsed().as_secs(),
        }
    }
}
