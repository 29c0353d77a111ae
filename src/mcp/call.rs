//! One call of a tool: running the engine for it, and taking the engine's events.

use super::deny_rules;
use super::report::ToolReport;
use crate::backend::{Backend, Pooled};
use crate::config::Overrides;
use crate::engine::envelope::Envelope;
use crate::engine::{self, Event, Events, Input, Outcome};
use crate::environment::Environment;
use crate::error::Result;
use crate::inquiry::Inquiry;
use crate::workspace::{Place, Reach, files};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;
use tokio::sync::watch;

/// What `qq --mcp` was started with, which holds for every call.
pub struct Startup {
    pub env: Environment,
    pub overrides: Overrides,
    pub cache: bool,
    pub folder: PathBuf,
}

/// How a call ended. It is set once, so a cancellation that comes after the result changes nothing.
#[derive(PartialEq)]
pub enum Ending {
    Finished,
    Cancelled,
}

/// How far a call has come.
#[derive(Clone)]
pub struct Step {
    pub done: u64,
    pub total: Option<u64>,
    pub message: String,
}

/// What a tool has to go by.
pub struct ToolCall {
    /// Its clock started with the call.
    pub env: Environment,
    startup: Arc<Startup>,
    /// Worked out for each call, since the rules may change while the server runs.
    reach: OnceLock<Result<Reach>>,
    ending: Arc<OnceLock<Ending>>,
    step: watch::Sender<Option<Step>>,
    notes: Mutex<Vec<String>>,
}

impl ToolCall {
    pub fn new(startup: Arc<Startup>, ending: Arc<OnceLock<Ending>>, step: watch::Sender<Option<Step>>) -> Self {
        let env = Environment { started: Instant::now(), ..startup.env.clone() };
        Self { env, startup, reach: OnceLock::new(), ending, step, notes: Mutex::default() }
    }

    pub fn reach(&self) -> Result<&Reach> {
        let folder = &self.startup.folder;
        let reach = self.reach.get_or_init(|| Reach::inside(folder, deny_rules::read(folder, &self.env)?));
        reach.as_ref().map_err(Clone::clone)
    }

    /// A call runs one job at most.
    pub fn run(&self, inquiry: Inquiry, input: Input, events: &dyn Events) -> Result<Outcome> {
        let inquiry = Inquiry { reach: self.reach()?.clone(), cache: self.startup.cache, ..inquiry };
        let job = inquiry.resolve(self.startup.overrides.clone(), &self.env)?;
        let backend = Pooled::new(&self.env, &job.settings.route);
        Ok(std::thread::scope(|scope| {
            scope.spawn(|| self.cancel_if_asked(&backend));
            let outcome = engine::run(&job, input, &backend, events, &self.env);
            let _ = self.ending.set(Ending::Finished);
            outcome
        }))
    }

    fn cancel_if_asked(&self, backend: &dyn Backend) {
        if *self.ending.wait() == Ending::Cancelled {
            backend.cancel();
        }
    }

    /// The protocol wants each step to be further than the last, so any other is dropped.
    pub fn advance(&self, step: Step) {
        self.step.send_if_modified(|last| {
            let is_further = last.as_ref().is_none_or(|last| step.done > last.done);
            if is_further {
                *last = Some(step);
            }
            is_further
        });
    }

    /// With the answer as its text, and what the engine had to say on the way.
    pub fn report(&self, outcome: &Outcome) -> ToolReport {
        let mut report = ToolReport::new(Envelope::of(outcome));
        report.notes = self.notes.lock().expect("no holder panics").clone();
        report
    }

    /// For a result that no job made.
    pub fn report_here(&self, mut envelope: Envelope) -> ToolReport {
        envelope.exchange.place = Place::here(&self.env);
        envelope.exchange.duration_ms = self.env.elapsed_ms();
        ToolReport::new(envelope)
    }

    /// A hint, if this path could be read but does not exist, and there are files like it.
    pub fn near_misses(&self, path: &Path) -> Option<String> {
        let reach = self.reach().ok().filter(|reach| reach.covers(path) && !path.exists())?;
        let near = files::near_misses(path.strip_prefix(".").unwrap_or(path), reach.folder()?, reach);
        if near.is_empty() { None } else { Some(format!("files with a similar name: {}", near.join(", "))) }
    }
}

impl Events for ToolCall {
    fn emit(&self, event: Event) -> Result<()> {
        match event {
            Event::Note(text) | Event::Remark(text) => self.notes.lock().expect("no holder panics").push(text.into()),
            Event::Status(text) => {
                let done = self.step.borrow().as_ref().map_or(0, |last| last.done);
                self.advance(Step { done: done + 1, total: None, message: text.into() });
            }
            Event::Text(_) | Event::Restart | Event::Records { .. } => {}
        }
        Ok(())
    }
}
