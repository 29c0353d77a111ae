//! Showing the engine's events: notes, the spinner, a streaming answer and finished records.

use super::caller::Caller;
use super::records::Printer;
use crate::engine::{Event, Events, Job};
use crate::environment::Environment;
use crate::error::Result;
use crate::output::live::{LiveAnswer, Surface};
use crate::output::{self, status};
use std::sync::{Mutex, MutexGuard};

/// The terminal's sink for the engine's events.
pub struct Presenter<'a> {
    env: &'a Environment,
    is_quiet: bool,
    shown: Mutex<Shown<'a>>,
}

/// What is being written to stdout while the job runs.
pub enum Shown<'a> {
    Nothing,
    Answer(Box<LiveAnswer>),
    Records(Box<Printer<'a>>),
}

impl<'a> Presenter<'a> {
    pub fn new(caller: &'a Caller, job: &Job, is_quiet: bool) -> Self {
        let shown = if job.records.is_some() {
            Shown::Records(Box::new(Printer::new(caller, &job.form, is_quiet)))
        } else if job.stream {
            let surface = if caller.env.stdout_is_terminal { Surface::Terminal } else { Surface::Pipe };
            let renderer = caller.renders().then(|| caller.renderer(job.settings.color));
            Shown::Answer(Box::new(LiveAnswer::new(surface, renderer)))
        } else {
            Shown::Nothing
        };
        Self { env: caller.env, is_quiet, shown: Mutex::new(shown) }
    }

    /// For a command that runs no job, but has notes to show.
    pub fn for_notes(env: &'a Environment) -> Self {
        Self { env, is_quiet: false, shown: Mutex::new(Shown::Nothing) }
    }

    pub fn into_shown(self) -> Shown<'a> {
        self.shown.into_inner().expect("no holder panics")
    }

    fn shown(&self) -> MutexGuard<'_, Shown<'a>> {
        self.shown.lock().expect("no holder panics")
    }
}

impl Events for Presenter<'_> {
    fn can_take_back(&self) -> bool {
        self.env.stdout_is_terminal
    }

    fn keep_verbatim(&self, value: &str) {
        if let Shown::Answer(live) = &mut *self.shown() {
            live.keep_verbatim(value);
        }
    }

    fn emit(&self, event: Event) -> Result<()> {
        match (event, &mut *self.shown()) {
            (Event::Remark(_) | Event::Status(_), _) if self.is_quiet => {}
            (Event::Note(text) | Event::Remark(text), Shown::Answer(live)) => live.note(text)?,
            (Event::Note(text) | Event::Remark(text), _) => output::note(text),
            (Event::Status(text), _) => status::show(self.env, text),
            (Event::Text(text), Shown::Answer(live)) => live.push(text)?,
            (Event::Restart, Shown::Answer(live)) => live.restart(),
            (Event::Records { finished, shape, counts, cost_usd }, Shown::Records(printer)) => {
                printer.print(finished, shape)?;
                printer.show_progress(counts, cost_usd);
            }
            (Event::Text(_) | Event::Restart | Event::Records { .. }, _) => {}
        }
        Ok(())
    }
}
