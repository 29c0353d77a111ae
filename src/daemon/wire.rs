//! What client and pool say to each other. Only `Hello`, `Welcome` and `Outdated` cross versions.

use crate::claude::{Block, Message};
use crate::environment::stamp;
use crate::pool::{Spec, Update, WorkerStatus};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

/// While a question runs, the pool says something at least this often.
pub const HEARTBEAT: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Hello {
        build: String,
    },
    /// Have a worker ready. There is no response.
    Expect {
        spec: Arc<Spec>,
        idle: Duration,
    },
    Ask(Box<Ask>),
    /// Keep an exchange's piped content for follow-ups.
    Remember {
        key: String,
        content: Block,
    },
    Recall {
        key: String,
    },
    /// Drop one exchange's content, or all.
    Forget {
        key: Option<String>,
    },
    Status,
    /// The connection closes when the pool has exited.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub struct Ask {
    pub spec: Arc<Spec>,
    pub message: Message,
    pub limit: Option<usize>,
    pub timeout: Duration,
    pub idle: Duration,
    /// Send the text as it comes, not only at the end.
    pub stream: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Welcome,
    /// The pool is of another build, and has given up its socket.
    Outdated,
    /// Sent before any worker sees the question: without it, asking again is safe.
    Accepted,
    Heartbeat,
    Update(Update),
    Content(Option<Block>),
    Status(Status),
}

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub pid: u32,
    pub age_seconds: u64,
    pub idle: Duration,
    pub workers: Vec<WorkerStatus>,
}

/// Differs between any two qq binaries, also within one version.
pub fn this_build() -> String {
    format!("{} {}", env!("CARGO_PKG_VERSION"), stamp(&std::env::current_exe().unwrap_or_default()))
}
