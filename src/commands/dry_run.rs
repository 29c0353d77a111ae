//! `--dry-run`: a backend that prints each request and sends none.

use super::caller::Caller;
use super::presenter::Presenter;
use super::records;
use crate::backend::{Backend, OnProgress, Pooled, Request, Role};
use crate::cli::Asking;
use crate::engine::{self, Input, Job};
use crate::error::{Error, Exit, Kind, Result};
use crate::model::{Block, Held, Price, Reply, Setup};
use crate::{json, output, text};
use bytesize::ByteSize;

pub fn run(caller: &Caller, asking: &Asking, mut job: Job, input: Input) -> Result<Exit> {
    job.settings.incognito = true;
    if job.records.is_none() {
        // Every request is printed, in order: neither a stored answer nor the price may stop one.
        job.settings.jobs = 1;
        job.cache = false;
        job.settings.max_cost = None;
    }
    let pool = Pooled::new(caller.env, &job.settings.route);
    let backend = DryRun { caller, pool: &pool, uses_stderr: job.form.is_gate() };
    let events = Presenter::new(caller, &job, asking.is_quiet());
    if let Some(options) = &job.records {
        let plan = engine::plan(&job, options, input, &backend, &events, caller.env)?;
        let first = plan.first_request.map(|request| backend.describe(&request)).unwrap_or_default();
        backend.print(&(first + &records::describe_totals(caller, plan.totals)))?;
    } else if let Err(error) = engine::run(&job, input, &backend, &events, caller.env).product
        && error.kind != Kind::NotSent
    {
        return Err(error);
    }
    Ok(if job.form.is_gate() { Exit::Undecided } else { Exit::Success })
}

struct DryRun<'a> {
    caller: &'a Caller<'a>,
    /// Knows what earlier questions left, and which model the cache is for.
    pool: &'a Pooled<'a>,
    /// A gate's stdout is kept for what it passes.
    uses_stderr: bool,
}

impl DryRun<'_> {
    fn print(&self, text: &str) -> Result<()> {
        if !self.uses_stderr {
            return output::print(text);
        }
        output::to_stderr(text);
        Ok(())
    }

    fn describe(&self, request: &Request) -> String {
        let Setup { system, model, effort } = &request.setup;
        let blocks: Vec<String> = request.message.blocks.iter().map(describe_block).collect();
        if self.caller.presentation.json {
            let duration_ms = self.caller.env.elapsed_ms();
            return json::line(serde_json::json!({
                "model": model, "effort": effort, "system": system, "message": blocks, "duration_ms": duration_ms,
            }));
        }
        let message = blocks.join("\n");
        text::strip(&format!(
            "model: {model}\neffort: {effort}\n\n--- system ---\n{system}\n\n--- user ---\n{message}\n"
        ))
    }
}

fn describe_block(block: &Block) -> String {
    match block {
        Block::Text(text) => text.clone(),
        Block::Media { media_type, base64 } => format!("[{media_type}, {}]", ByteSize(base64.len() as u64 / 4 * 3)),
    }
}

impl Backend for DryRun<'_> {
    fn ask(&self, request: Request, _: OnProgress) -> Result<Reply> {
        self.print(&self.describe(&request))?;
        match request.role {
            // So that the other parts are shown too, and the request that follows them.
            Role::Notes => Ok(Reply { text: "(notes)".into(), ..Reply::default() }),
            _ => Err(Error::new(Kind::NotSent, "nothing was sent")),
        }
    }

    fn identity(&self, setup: &Setup) -> Result<String> {
        self.pool.identity(setup)
    }

    fn is_claude(&self, model: &str) -> bool {
        self.pool.is_claude(model)
    }

    /// A dry run works without Claude Code too.
    fn price(&self, setup: &Setup) -> Result<Price> {
        Ok(self.pool.price(setup).unwrap_or_default())
    }

    fn held(&self, key: &str) -> Option<Held> {
        self.pool.held(key)
    }
}
