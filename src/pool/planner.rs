//! The pool's decisions, made from events and a clock alone.

use super::Spec;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub type WorkerId = u64;
pub type RequestId = u64;

pub const MAX_JOBS: usize = 64;
const MAX_CALLS: u32 = 25;
const MAX_AGE: Duration = Duration::from_secs(60 * 60);
/// Processes across all callers, those on their way out included.
const MAX_WORKERS: usize = 80;
/// Past this many, a new worker pushes an idle one out.
const ROOMY: usize = 12;
/// How long an idle worker stays, unless it is the one used last or its spare.
const LINGER: Duration = Duration::from_secs(45);
/// How long a start is taken to keep a core busy. More starts than cores would all finish late.
const START_CPU: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Starting,
    Idle,
    Busy,
    Clearing,
    Leaving,
}

pub struct Slot {
    pub spec: Arc<Spec>,
    /// A spare is not bound: its system prompt is still open.
    pub bound: bool,
    pub phase: Phase,
    pub calls: u32,
    pub born: Instant,
    used: Instant,
    /// Its running request counts against the shared limit.
    shared: bool,
    /// A caller gave up while it was starting. It may hang, so no other waits for it.
    given_up_on: bool,
    has_successor: bool,
}

pub struct Request {
    pub spec: Arc<Spec>,
    pub limit: Option<usize>,
    /// Only a worker that is newer than this one, and was started for this setup, will do.
    pub newer_than: Option<WorkerId>,
}

#[derive(Debug, PartialEq)]
pub enum Order {
    Start(WorkerId),
    Assign(WorkerId, RequestId),
    Retire(WorkerId),
    /// The request has to wait for its turn.
    Hold(RequestId),
}

struct Backoff {
    failures: u32,
    until: Instant,
}

#[derive(Default)]
pub struct Planner {
    pub workers: BTreeMap<WorkerId, Slot>,
    pub newest: WorkerId,
    pub keeps_spare: bool,
    cores: usize,
    /// Ids rise with arrival, so this is in order of arrival.
    waiting: BTreeMap<RequestId, Request>,
    expected: Vec<Arc<Spec>>,
    /// The last caller that got an answer. Only such a caller earns a spare.
    proven: Option<Arc<Spec>>,
    backoff: HashMap<String, Backoff>,
}

impl Planner {
    pub fn new(keeps_spare: bool, cores: usize) -> Self {
        Self { keeps_spare, cores, ..Self::default() }
    }

    pub fn request(&mut self, id: RequestId, request: Request) {
        self.waiting.insert(id, request);
    }

    pub fn withdraw(&mut self, id: RequestId) {
        let Some(request) = self.waiting.remove(&id) else { return };
        for (_, slot) in
            self.workers.iter_mut().filter(|(id, slot)| slot.phase == Phase::Starting && fits(**id, slot, &request))
        {
            slot.given_up_on = true;
        }
    }

    /// A question for this spec is on its way.
    pub fn expect(&mut self, spec: Arc<Spec>) {
        self.expected.push(spec);
    }

    pub fn has_work(&self) -> bool {
        !self.waiting.is_empty() || self.workers.values().any(|slot| slot.phase == Phase::Busy)
    }

    pub fn ready(&mut self, id: WorkerId) {
        if let Some(slot) = self.workers.get_mut(&id).filter(|slot| slot.phase != Phase::Leaving) {
            (slot.phase, slot.given_up_on) = (Phase::Idle, false);
            self.backoff.remove(&slot.spec.launch.identity);
        }
    }

    pub fn finished(&mut self, id: WorkerId, answered: bool, now: Instant) {
        if let Some(slot) = self.workers.get_mut(&id).filter(|slot| slot.phase == Phase::Busy) {
            (slot.phase, slot.used) = (Phase::Clearing, now);
            if answered {
                self.proven = Some(slot.spec.clone());
            }
        }
    }

    pub fn leaving(&mut self, id: WorkerId) {
        if let Some(slot) = self.workers.get_mut(&id) {
            // A spare that dies by itself would be started again and again.
            if !slot.bound && slot.phase != Phase::Leaving {
                self.proven = None;
            }
            slot.phase = Phase::Leaving;
        }
    }

    pub fn gone(&mut self, id: WorkerId) {
        self.workers.remove(&id);
    }

    /// Returns the requests that fail with it: those that no other worker is left to serve.
    pub fn failed_to_start(&mut self, id: WorkerId, now: Instant) -> Vec<RequestId> {
        self.leaving(id);
        let Some(failed) = self.workers.get(&id) else { return Vec::new() };
        let backoff =
            self.backoff.entry(failed.spec.launch.identity.clone()).or_insert(Backoff { failures: 0, until: now });
        backoff.until = now + Duration::from_millis(100 << backoff.failures.min(5));
        backoff.failures += 1;
        let others = |request: &Request| {
            self.workers.iter().any(|(id, slot)| slot.phase != Phase::Leaving && fits(*id, slot, request))
        };
        (self.waiting.extract_if(.., |_, request| failed.bound && fits(id, failed, request) && !others(request)))
            .map(|(id, _)| id)
            .collect()
    }

    /// Retires every worker that is not answering, or every worker at all.
    pub fn dismiss(&mut self, even_busy: bool) -> Vec<Order> {
        self.proven = None;
        self.retire_where(|_, slot| even_busy || slot.phase != Phase::Busy)
    }

    /// When `plan` should run again even if nothing happens.
    pub fn next_wake(&self, now: Instant) -> Instant {
        let retries = self.backoff.values().map(|backoff| backoff.until).filter(|until| *until > now);
        retries.chain(self.cores_busy_until(now)).min().unwrap_or(now + Duration::from_secs(5))
    }

    fn cores_busy_until(&self, now: Instant) -> impl Iterator<Item = Instant> {
        let starting = self.live().filter(|slot| slot.phase == Phase::Starting);
        starting.map(|slot| slot.born + START_CPU).filter(move |until| *until > now)
    }

    pub fn plan(&mut self, now: Instant) -> Vec<Order> {
        self.backoff.retain(|_, backoff| now < backoff.until + LINGER);
        let mut orders = self.retire_where(|_, slot| {
            matches!(slot.phase, Phase::Idle | Phase::Clearing)
                && (slot.calls >= MAX_CALLS || now >= slot.born + MAX_AGE)
        });
        let mut claimed = self.serve_waiting(now, &mut orders);
        for spec in std::mem::take(&mut self.expected) {
            let request = Request { spec, limit: None, newer_than: None };
            if self.best_for(&request, &BTreeSet::new()).is_none() && self.live().count() < ROOMY {
                claimed.extend(self.start(request.spec, true, now, &claimed, &mut orders));
            }
        }
        self.start_successors(now, &claimed, &mut orders);
        self.trim(now, &mut orders);
        self.keep_spare(now, &claimed, &mut orders);
        orders
    }

    /// A request takes a worker only once that is idle, so whichever comes free first serves it.
    /// Returns the workers that are being waited for.
    fn serve_waiting(&mut self, now: Instant, orders: &mut Vec<Order>) -> BTreeSet<WorkerId> {
        let mut running = [false, true]
            .map(|shared| self.live().filter(|slot| slot.phase == Phase::Busy && slot.shared == shared).count());
        let mut claimed = BTreeSet::new();
        for (id, request) in std::mem::take(&mut self.waiting) {
            let lane = &mut running[usize::from(request.limit.is_some())];
            if *lane >= request.limit.unwrap_or(MAX_JOBS) {
                orders.push(Order::Hold(id));
                self.waiting.insert(id, request);
                continue;
            }
            *lane += 1;
            let worker = self
                .best_for(&request, &claimed)
                .or_else(|| self.start(request.spec.clone(), true, now, &claimed, orders));
            if let Some(worker) = worker {
                let slot = self.workers.get_mut(&worker).expect("it was just chosen");
                if slot.phase == Phase::Idle {
                    let shared = request.limit.is_some();
                    *slot = Slot {
                        spec: request.spec,
                        bound: true,
                        phase: Phase::Busy,
                        calls: slot.calls + 1,
                        used: now,
                        shared,
                        ..*slot
                    };
                    orders.push(Order::Assign(worker, id));
                    continue;
                }
                claimed.insert(worker);
            }
            self.waiting.insert(id, request);
        }
        claimed
    }

    /// A worker that is clearing beats a spare: it is ready in milliseconds and holds a connection.
    fn best_for(&self, request: &Request, claimed: &BTreeSet<WorkerId>) -> Option<WorkerId> {
        let rank = |slot: &Slot| match (slot.phase, slot.bound) {
            (Phase::Idle, true) => Some(0),
            (Phase::Clearing, _) => Some(1),
            (Phase::Idle, false) => Some(2),
            (Phase::Starting, _) => Some(3),
            (Phase::Busy | Phase::Leaving, _) => None,
        };
        (self.workers.iter())
            .filter(|(id, slot)| !claimed.contains(id) && fits(**id, slot, request))
            .filter_map(|(id, slot)| Some((rank(slot)?, std::cmp::Reverse(slot.calls), *id)))
            .min()
            .map(|(_, _, id)| id)
    }

    fn start(
        &mut self,
        spec: Arc<Spec>,
        bound: bool,
        now: Instant,
        claimed: &BTreeSet<WorkerId>,
        orders: &mut Vec<Order>,
    ) -> Option<WorkerId> {
        let backs_off = self.backoff.get(&spec.launch.identity).is_some_and(|backoff| now < backoff.until);
        if backs_off || self.cores_busy_until(now).count() >= self.cores {
            return None;
        }
        if self.live().count() >= ROOMY {
            let idle = self.workers.iter().filter(|(id, slot)| slot.phase == Phase::Idle && !claimed.contains(id));
            let stalest = idle.min_by_key(|(_, slot)| slot.used).map(|(id, _)| *id);
            orders.extend(self.retire_where(|id, _| Some(id) == stalest));
        }
        if self.workers.len() >= MAX_WORKERS {
            return None;
        }
        self.newest += 1;
        self.workers.insert(
            self.newest,
            Slot {
                spec,
                bound,
                phase: Phase::Starting,
                calls: 0,
                born: now,
                used: now,
                shared: false,
                given_up_on: false,
                has_successor: false,
            },
        );
        orders.push(Order::Start(self.newest));
        Some(self.newest)
    }

    /// A successor starts two questions ahead, so that none waits for the change.
    fn start_successors(&mut self, now: Instant, claimed: &BTreeSet<WorkerId>, orders: &mut Vec<Order>) {
        let is_due = |slot: &Slot| slot.phase != Phase::Leaving && slot.calls >= MAX_CALLS - 2 && !slot.has_successor;
        while let Some((id, spec)) =
            self.workers.iter().find(|(_, slot)| is_due(slot)).map(|(id, slot)| (*id, slot.spec.clone()))
        {
            if self.start(spec, true, now, claimed, orders).is_none() {
                return;
            }
            self.workers.entry(id).and_modify(|slot| slot.has_successor = true);
        }
    }

    fn trim(&mut self, now: Instant, orders: &mut Vec<Order>) {
        let bound = self.workers.iter().filter(|(_, slot)| slot.bound && slot.phase != Phase::Leaving);
        let used_last = bound.max_by_key(|(_, slot)| slot.used).map(|(id, _)| *id);
        let spare = self.spare();
        orders.extend(self.retire_where(|id, slot| {
            slot.phase == Phase::Idle && now >= slot.used + LINGER && ![used_last, spare].contains(&Some(id))
        }));
    }

    /// The spare waits until no other worker is starting, so that it slows no question down.
    fn keep_spare(&mut self, now: Instant, claimed: &BTreeSet<WorkerId>, orders: &mut Vec<Order>) {
        let settling =
            self.live().any(|slot| slot.phase == Phase::Starting || (slot.phase == Phase::Busy && slot.calls == 1));
        let wanted = self.keeps_spare && !settling && self.spare().is_none() && self.live().count() < ROOMY;
        if let Some(spec) = self.proven.clone().filter(|_| wanted) {
            self.start(spec, false, now, claimed, orders);
        }
    }

    fn spare(&self) -> Option<WorkerId> {
        let identity = &self.proven.as_ref()?.launch.identity;
        let is_spare =
            |slot: &Slot| !slot.bound && slot.phase != Phase::Leaving && slot.spec.launch.identity == *identity;
        self.workers.iter().find(|(_, slot)| is_spare(slot)).map(|(id, _)| *id)
    }

    fn live(&self) -> impl Iterator<Item = &Slot> {
        self.workers.values().filter(|slot| slot.phase != Phase::Leaving)
    }

    fn retire_where(&mut self, due: impl Fn(WorkerId, &Slot) -> bool) -> Vec<Order> {
        (self.workers.iter_mut())
            .filter(|(id, slot)| slot.phase != Phase::Leaving && due(**id, slot))
            .map(|(id, slot)| {
                slot.phase = Phase::Leaving;
                Order::Retire(*id)
            })
            .collect()
    }
}

fn fits(id: WorkerId, slot: &Slot, request: &Request) -> bool {
    let (has, needs) = (&slot.spec, &request.spec);
    has.launch.identity == needs.launch.identity
        && !slot.given_up_on
        && request.newer_than.is_none_or(|older| id > older && slot.bound)
        && if slot.bound { has.setup == needs.setup } else { needs.setup.reachable_from(&has.setup) }
}

#[cfg(test)]
#[path = "planner_tests.rs"]
mod tests;
