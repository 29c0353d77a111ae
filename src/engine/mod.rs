//! Does one job: a question, a gate or a run over records.
//!
//! The engine prints nothing and doesn't know who called it. It asks through a `Backend`, reports through
//! `Events`, and returns an `Outcome`.

mod ask;
mod budget;
mod draft;
pub mod envelope;
mod events;
mod follow_up;
mod gateway;
mod gather;
mod job;
mod journal;
mod large;
mod outcome;
mod parallel;
mod records;
mod secrecy;
#[cfg(test)]
mod tests;

pub use events::{Event, Events};
pub use follow_up::advise_on_recall;
pub use gateway::Tally;
pub use job::{Input, Job, Piped, RecordOptions};
pub use outcome::{Advice, Answer, Judgement, Outcome, Product};
pub use records::{Counts, Estimate, FIELD_PER_WINNER, Plan, RecordResult, Score, Summary, Totals};

use crate::backend::Backend;
use crate::config::Settings;
use crate::environment::Environment;
use crate::error::Result;
use gateway::Gateway;
use journal::Journal;
use outcome::Facts;
use secrecy::Secrecy;

/// What every step of a job works with.
#[derive(Clone, Copy)]
struct Run<'a> {
    job: &'a Job,
    settings: &'a Settings,
    events: &'a dyn Events,
    gateway: &'a Gateway<'a>,
    secrecy: &'a Secrecy,
    journal: &'a Journal<'a>,
}

/// By the time this returns, the exchange is in history.
///
/// `env` goes to the journal alone, which needs it to find the history, and to note the place and the duration.
pub fn run(job: &Job, input: Input, backend: &dyn Backend, events: &dyn Events, env: &Environment) -> Outcome {
    with_run(job, backend, events, env, |run, mut facts| {
        let product = match &job.records {
            Some(options) => records::run(run, options, input, &mut facts),
            None => ask::run(run, input, &mut facts),
        };
        run.secrecy.mention(events, "");
        outcome::conclude(run, facts, product)
    })
}

/// What `run` would do with a job's records. The backend is asked only who would answer, for the cache.
pub fn plan(
    job: &Job,
    options: &RecordOptions,
    input: Input,
    backend: &dyn Backend,
    events: &dyn Events,
    env: &Environment,
) -> Result<Plan> {
    with_run(job, backend, events, env, |run, mut facts| {
        let plan = records::plan(run, options, input, &mut facts);
        run.secrecy.mention(events, "");
        plan
    })
}

fn with_run<T>(
    job: &Job,
    backend: &dyn Backend,
    events: &dyn Events,
    env: &Environment,
    work: impl FnOnce(Run, Facts) -> T,
) -> T {
    let journal = Journal::new(job, events, env);
    let secrecy = Secrecy::new(job);
    let gateway = Gateway::new(job, backend, events, &secrecy, &journal);
    let run = Run { job, settings: &job.settings, events, gateway: &gateway, secrecy: &secrecy, journal: &journal };
    work(run, Facts { question: job.full_question().unwrap_or_default(), ..Facts::default() })
}
