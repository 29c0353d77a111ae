//! Which worker serves whom. `planner` decides, `manager` carries its orders out, and `shift` runs
//! one worker.

mod manager;
mod planner;
mod shift;

pub use manager::Pool;
pub use planner::{MAX_JOBS, Phase};

use crate::claude::{Launch, Message, Progress, Reply, Setup};
use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::sync::mpsc::UnboundedSender;

/// The worker that a caller needs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spec {
    pub launch: Launch,
    pub setup: Setup,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    Progress(Progress),
    Done(Result<Reply>),
}

/// One question. Dropping the receiver of `updates` cancels it.
pub struct Job {
    pub spec: Arc<Spec>,
    pub message: Message,
    /// How many requests may run beside it, or `None` if the caller sets its own pace.
    pub limit: Option<usize>,
    pub updates: UnboundedSender<Update>,
}

#[derive(Serialize, Deserialize)]
pub struct WorkerStatus {
    pub pid: Option<u32>,
    pub phase: Phase,
    /// `None` for a spare.
    pub model: Option<String>,
    pub calls: u32,
    pub age_seconds: u64,
}
