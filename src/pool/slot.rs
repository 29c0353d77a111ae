//! What the planner knows of one worker and of one waiting request, and whether the two fit.

use super::{Lane, Spec};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Instant;

/// Ids rise, so a higher one is a newer worker or a later request.
pub type WorkerId = u64;
/// Numbers requests in their order of arrival.
pub type TicketId = u64;

/// A worker goes `Starting → Idle → Busy → Clearing → Idle`, and in the end `Leaving`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Starting,
    Idle,
    Busy,
    Clearing,
    Leaving,
}

/// A request that has no worker yet.
pub struct Waiting {
    pub spec: Arc<Spec>,
    pub lane: Lane,
    /// Only a worker that is newer than this one, and was started for this setup, will do.
    pub newer_than: Option<WorkerId>,
}

/// One worker.
pub struct Slot {
    pub id: WorkerId,
    pub spec: Arc<Spec>,
    /// A spare is not bound: its system prompt is still open.
    pub bound: bool,
    pub phase: Phase,
    pub calls: u32,
    pub born: Instant,
    pub used: Instant,
    /// The lane of its latest request.
    pub lane: Option<Lane>,
    /// A caller gave up while it was starting. It may hang, so no other waits for it.
    pub given_up_on: bool,
    pub has_successor: bool,
}

impl Slot {
    pub fn starting(id: WorkerId, spec: Arc<Spec>, bound: bool, now: Instant) -> Self {
        Self {
            id,
            spec,
            bound,
            phase: Phase::Starting,
            calls: 0,
            born: now,
            used: now,
            lane: None,
            given_up_on: false,
            has_successor: false,
        }
    }

    pub fn take(&mut self, request: &Waiting, now: Instant) {
        self.spec = request.spec.clone();
        self.bound = true;
        self.phase = Phase::Busy;
        self.used = now;
        self.lane = Some(request.lane);
        if request.lane != Lane::Local {
            self.calls += 1;
        }
    }

    pub fn is_live(&self) -> bool {
        self.phase != Phase::Leaving
    }

    pub fn fits(&self, request: &Waiting) -> bool {
        if self.given_up_on || self.spec.launch.identity != request.spec.launch.identity {
            return false;
        }
        if request.newer_than.is_some_and(|older| self.id <= older || !self.bound) {
            return false;
        }
        if self.bound {
            self.spec.setup == request.spec.setup
        } else {
            request.spec.setup.reachable_from(&self.spec.setup)
        }
    }

    /// Lower is better, and `None` cannot be waited for.
    /// A worker that is clearing beats a spare: it is ready in milliseconds and holds a connection.
    pub fn readiness(&self) -> Option<u8> {
        match self.phase {
            Phase::Idle if self.bound => Some(0),
            Phase::Clearing => Some(1),
            Phase::Idle => Some(2),
            Phase::Starting => Some(3),
            Phase::Busy | Phase::Leaving => None,
        }
    }
}
