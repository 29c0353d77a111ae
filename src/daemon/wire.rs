//! What client and pool say to each other.
//!
//! `Hello`, `Status` and `Forget`, and the answers to them, pass between different builds of qq.
//! Their shapes must not change. The rest is only said after a `Welcome`.

use crate::error::Result;
use crate::fingerprint::stamp;
use crate::model::{Message, Progress, Reply};
use crate::pool::{Spec, WorkerStatus};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

/// While a question runs, the pool says something at least this often.
pub const HEARTBEAT: Duration = Duration::from_secs(1);

/// A frame from the client.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// The caller wants workers. A pool of another build makes way for it.
    Hello {
        build: String,
    },
    Status,
    /// Drop what is held under these keys, or everything.
    Forget {
        keys: Option<Vec<String>>,
    },
    /// Have a worker ready. There is no answer.
    Expect {
        spec: Arc<Spec>,
        idle: Duration,
    },
    Ask(Box<Order>),
    /// Answered like `Ask`, with a reply that holds only the model's name.
    ResolveModel {
        spec: Arc<Spec>,
        idle: Duration,
    },
    /// A file may travel with this frame. There is no answer.
    Hold {
        key: String,
        text: String,
    },
    Held {
        key: String,
    },
    /// The connection closes when the pool has exited.
    Stop,
}

/// One request to the model, and how to run it.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub spec: Arc<Spec>,
    pub message: Message,
    /// How many plain questions may run at once. `None` marks a part of a batch run, which sets its own pace.
    pub limit: Option<usize>,
    /// For a plain question this includes the wait for a worker. In a batch run it does not.
    pub timeout: Duration,
    /// How long the pool may idle afterwards.
    pub idle: Duration,
    /// Send the text as it comes, not only at the end.
    pub stream: bool,
}

/// A frame from the pool.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Welcome,
    /// The pool is of another build, and has given up its socket.
    Outdated,
    Status(Status),
    Forgotten,
    /// Sent before any worker sees the question: without it, asking again is safe.
    Accepted,
    Heartbeat,
    Progress(Progress),
    Done(Result<Reply>),
    /// A file may travel with this frame.
    Held(Option<String>),
}

/// The daemon and its workers, as `--pool status` shows them.
#[derive(Serialize, Deserialize)]
pub struct Status {
    pub pid: u32,
    pub age_seconds: u64,
    pub idle: Duration,
    pub workers: Vec<WorkerStatus>,
}

/// Differs between any two qq binaries, also within one version.
pub fn this_build() -> String {
    let program = std::env::current_exe().unwrap_or_default();
    format!("{} {}", env!("CARGO_PKG_VERSION"), stamp(&program))
}
