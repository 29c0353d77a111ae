//! What the engine asks through. The pool is one backend; a dry run and a test's script are others.

mod pooled;

pub use pooled::{Pooled, Profile, Route};

use crate::error::Result;
use crate::model::{Held, Message, Price, Progress, Reply, Setup};
use crate::stop::Stop;

/// An error from it cancels the request.
pub type OnProgress<'a> = &'a mut dyn FnMut(Progress) -> Result<()>;

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Someone waits for the whole answer.
    Answer,
    /// Someone watches the answer arrive.
    LiveAnswer,
    /// One part of a large input.
    Notes,
    /// One batch of records.
    Records,
}

/// All that the model is sent at one time.
#[derive(Clone, Debug)]
pub struct Request {
    pub setup: Setup,
    pub message: Message,
    pub role: Role,
    /// Its text is wanted as it arrives, whatever its role, to tell what it has cost so far.
    pub is_metered: bool,
}

/// A way to a model, for the length of one job.
pub trait Backend: Sync {
    fn ask(&self, request: Request, on_progress: OnProgress) -> Result<Reply>;

    /// Stands for the endpoint and the model that would answer, so that a cached answer is one of theirs.
    fn identity(&self, setup: &Setup) -> Result<String>;

    /// Of the model that would answer. It may take a worker's start to find out.
    fn price(&self, setup: &Setup) -> Result<Price> {
        Ok(crate::claude::unlisted_price(self.is_claude(&setup.model)))
    }

    /// Whether this name or alias means one of Claude's models. It starts no worker.
    fn is_claude(&self, model: &str) -> bool {
        crate::claude::is_name_of_claude(model)
    }

    /// A request with this setup is likely to come.
    fn expect(&self, _setup: &Setup) {}

    /// Keeps something for follow-ups, if it can.
    fn hold(&self, _key: &str, _held: Held) {}

    fn held(&self, _key: &str) -> Option<Held> {
        None
    }

    /// Makes every running and later `ask` fail at once, and sets `stop`.
    fn cancel(&self) {}

    /// For the job's work on this machine, which a cancel ends too.
    fn stop(&self) -> Stop {
        Stop::never()
    }
}
