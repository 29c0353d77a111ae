//! `--pool status|start|stop`. Only starting needs the config, so a mistake in it blocks neither of the others.

use super::caller::Caller;
use crate::claude::resident_bytes;
use crate::cli::PoolAction;
use crate::config::Settings;
use crate::daemon::{self, Status};
use crate::error::{Error, Result};
use crate::model::Setup;
use crate::output::{self, table};
use crate::pool::WorkerStatus;
use crate::prompt::{Form, system};
use crate::text::{clip, reveal};
use bytesize::ByteSize;
use serde_json::json;

pub fn run(caller: &Caller, action: PoolAction) -> Result<()> {
    match action {
        PoolAction::Status if caller.presentation.json => output::print(as_json(daemon::status(caller.env))),
        PoolAction::Status => match daemon::status(caller.env) {
            Some(status) => caller.print_styled(&as_table(&status, output::stdout_width(caller.env))),
            None => output::print("the pool is not running\n"),
        },
        PoolAction::Start => start(caller),
        PoolAction::Stop => {
            daemon::stop(caller.env);
            Ok(())
        }
    }
}

/// What a plain question needs.
pub fn plain_setup(settings: &Settings) -> Setup {
    let system = system::for_question(settings.system.as_deref(), None, &Form::Prose);
    settings.setup(system)
}

fn start(caller: &Caller) -> Result<()> {
    let settings = caller.settings()?;
    if settings.route.no_pool {
        return Err(Error::usage("cannot start the pool: no-pool is set"));
    }
    daemon::start_pool(caller.env, settings.route.spec(caller.env, plain_setup(&settings))?, settings.route.pool_idle)
}

fn as_json(status: Option<Status>) -> String {
    let Some(status) = status else { return "{\"running\":false}\n".into() };
    let describe = |worker: &WorkerStatus| {
        json!({
            "pid": worker.pid,
            "state": worker.phase,
            "model": worker.model,
            "calls": worker.calls,
            "age_seconds": worker.age_seconds,
            "memory_bytes": worker.pid.and_then(resident_bytes),
        })
    };
    let pool = json!({
        "running": true,
        "pid": status.pid,
        "age_seconds": status.age_seconds,
        "memory_bytes": resident_bytes(status.pid),
        "workers": status.workers.iter().map(describe).collect::<Vec<_>>(),
    });
    format!("{pool}\n")
}

fn as_table(status: &Status, width: usize) -> String {
    let memory =
        |pid: Option<u32>| pid.and_then(resident_bytes).map_or("-".into(), |bytes| ByteSize(bytes).to_string());
    let is_narrow = width < 64;
    let model_width = if is_narrow { width.saturating_sub(31).max(7) } else { width - 46 };
    let mut rows = Vec::new();
    for worker in &status.workers {
        let pid = worker.pid.map_or("-".into(), |pid| pid.to_string());
        let state = format!("{:?}", worker.phase).to_lowercase();
        let model = clip(&reveal(worker.model.as_deref().unwrap_or("(spare)")), model_width);
        let mut row = vec![pid, state, model, memory(worker.pid)];
        if !is_narrow {
            row.extend([worker.calls.to_string(), output::span(worker.age_seconds)]);
        }
        rows.push(row);
    }
    let headings = [">pid", "state", "model", ">memory", ">calls", ">age"];
    let workers = table::render(&headings[..if is_narrow { 4 } else { 6 }], &rows);
    let age = output::span(status.age_seconds);
    let idle = output::span(status.idle.as_secs());
    let summary = format!("pool: pid {}, up {age}, {}, exits after {idle} idle", status.pid, memory(Some(status.pid)));
    table::labelled("", &summary, width) + &workers
}
