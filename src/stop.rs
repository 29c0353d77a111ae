//! Ending work on this machine early, when a job is cancelled or runs out of time.

use crate::error::{Error, Kind, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

/// How often a wait for another thread looks whether to give up.
pub const POLL: Duration = Duration::from_millis(5);

/// Long loops ask this whether to go on. A cancel reaches all clones.
#[derive(Clone, Default)]
pub struct Stop {
    is_cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop {
    /// Until it is cancelled.
    pub fn never() -> Self {
        Self::default()
    }

    /// The same, and also set once this much time has passed.
    pub fn within(&self, limit: Duration) -> Self {
        let deadline = Instant::now().checked_add(limit).into_iter().chain(self.deadline).min();
        Self { is_cancelled: self.is_cancelled.clone(), deadline }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.check().is_err()
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(Kind::Interrupted, "the question was cancelled"));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::new(Kind::Timeout, "no answer: working through the input took longer than --timeout"));
        }
        Ok(())
    }

    /// Does work that can't be interrupted on a thread of its own, which is not waited for once this is set.
    pub fn wait_for<Done: Send + 'static>(
        &self,
        thread: thread::Builder,
        work: impl FnOnce() -> Done + Send + 'static,
    ) -> Result<Done> {
        let (sender, result) = channel();
        thread.spawn(move || sender.send(work()).ok())?;
        loop {
            match result.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => self.check()?,
                received => return Ok(received.expect("the work does not panic")),
            }
        }
    }
}
