//! Does one job: a question, a gate or a run over records.
//!
//! The engine prints nothing and doesn't know who called it. It asks through a `Backend`, reports through
//! `Events`, and returns an `Outcome`.

mod ask;
mod budget;
mod draft;
pub mod envelope;
mod events;
mod facts;
mod follow_up;
mod gateway;
mod gather;
mod job;
mod journal;
mod large;
mod outcome;
mod parallel;
mod piece;
mod policy;
mod records;
mod results;
mod run;
mod secrecy;
#[cfg(test)]
mod tests;

pub use events::{Event, Events};
pub use facts::Advice;
pub use follow_up::advise_on_recall;
pub use job::{Input, Job, Piped, RecordOptions};
pub use outcome::{Answer, Judgement, Outcome, Product};
pub use records::{FIELD_PER_WINNER, Plan};
pub use results::{Counts, Estimate, RecordResult, Score, Summary, Totals};

use crate::backend::Backend;
use crate::environment::Environment;
use crate::error::Result;
use crate::input::unpack::Programs;
use facts::Facts;
use gateway::Gateway;
use journal::Journal;
use policy::Policy;
use run::Run;
use secrecy::Secrecy;

/// By the time this returns, the exchange is in history.
///
/// `env` is only passed down: to the journal, which finds the history by it, and to what finds outside programs.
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
    let programs = &Programs { env, stop: backend.stop(), timeout: job.settings.route.timeout };
    let (settings, policy) = (&job.settings, &Policy::of(job));
    let run = Run { job, settings, policy, events, gateway: &gateway, secrecy: &secrecy, journal: &journal, programs };
    work(run, Facts { question: job.full_question().unwrap_or_default(), ..Facts::default() })
}
