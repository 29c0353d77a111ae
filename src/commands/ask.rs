//! Any question: build the job, call the engine, and hand the outcome over.

use super::caller::Caller;
use super::deliver::{self, Delivery};
use super::presenter::Presenter;
use super::{dry_run, records, why};
use crate::backend::Pooled;
use crate::cli::{Asking, Handover, Topic};
use crate::engine::{self, Input, Job, Outcome, Piped};
use crate::error::{Exit, Kind, Result};
use crate::input::Stream;
use crate::inquiry::{Inquiry, RanCommand};
use crate::output::{self, status};
use crate::shell::{self, Finished};
use crate::signals;
use crate::workspace::files::Choice;
use std::process::Stdio;

pub fn run(caller: &Caller, mut inquiry: Inquiry, mut asking: Asking) -> Result<Exit> {
    let is_live = caller.env.stdout_is_terminal || asking.handover == Handover::Streamed;
    inquiry.is_watched = is_live && !caller.presentation.json && !asking.dry_run;
    inquiry.wants_markdown = caller.renders();
    let job = inquiry.resolve(caller.overrides.clone(), caller.env)?;
    if asking.handover == Handover::Approved {
        deliver::check_terminal()?;
    }
    match &asking.topic {
        Topic::Run { command, with_stdin } => {
            let stdin = if *with_stdin { Stdio::inherit() } else { Stdio::null() };
            run_and_explain(caller, &asking, job, command, stdin)
        }
        Topic::LastCommand { with_stdin } => {
            if *with_stdin && Stream::stdin().is_some_and(|stdin| stdin.is_content()) {
                asking.files.push("/dev/stdin".into());
            }
            explain(caller, &asking, job, why::last_command(caller)?)
        }
        _ => {
            let piped = stdin(caller, &asking, &job);
            answer(caller, &asking, job, piped)
        }
    }
}

/// Whatever becomes of the question, a command that failed gives the exit status.
fn run_and_explain(caller: &Caller, asking: &Asking, job: Job, command: &str, stdin: Stdio) -> Result<Exit> {
    let Finished { status, signal, interrupted_by, output } = shell::run("/bin/sh", command, None, stdin)?;
    match interrupted_by {
        Some(interruption) if status == 0 || signal == interrupted_by => signals::die_of(interruption),
        Some(_) => return Ok(Exit::Status(status as u8)),
        None => {}
    }
    if status == 0 && !job.has_question() {
        return Ok(Exit::Success);
    }
    let ran = RanCommand { text: command.into(), status, pipeline: Vec::new(), output: Some(output) };
    let asked = explain(caller, asking, job, ran);
    if status == 0 {
        return asked;
    }
    if let Err(error) = asked
        && error.kind != Kind::StdoutClosed
    {
        output::report(&error);
    }
    Ok(Exit::Status(status as u8))
}

fn explain(caller: &Caller, asking: &Asking, job: Job, command: RanCommand) -> Result<Exit> {
    let (job, output) = command.ask_about(job)?;
    answer(caller, asking, job, output)
}

fn stdin(caller: &Caller, asking: &Asking, job: &Job) -> Option<Piped> {
    let stream = match asking.topic {
        Topic::Stdin => Stream::stdin()?,
        Topic::StdinIfPiped => Stream::stdin().filter(Stream::is_content)?,
        _ => return None,
    };
    let echoes = !asking.is_quiet() && !caller.presentation.json && !output::is_discarded();
    let passes_on = job.form.is_gate() && (echoes || asking.then().is_some());
    Some(if passes_on { Piped::StreamToPassOn(stream) } else { Piped::Stream(stream) })
}

fn input(asking: &Asking, job: &Job, piped: Option<Piped>) -> Input {
    match &asking.paths[..] {
        [records] if job.records.is_some() && piped.is_none() => {
            Input { piped, paths: asking.files.clone(), chosen: Some(Choice::as_given(records)) }
        }
        paths => Input { piped, paths: [&asking.files, paths].concat(), chosen: None },
    }
}

/// Reports the engine's failure itself, since its envelope knows more than the error does.
fn answer(caller: &Caller, asking: &Asking, job: Job, piped: Option<Piped>) -> Result<Exit> {
    let input = input(asking, &job, piped);
    if let Some(note) = asking.note.as_ref().filter(|_| !asking.is_quiet()) {
        output::note(note);
    }
    if let Some(file) = &asking.unattached {
        output::to_stderr(&format!("hint: {} was not attached; for that, add -f {file}\n", crate::text::reveal(file)));
    }
    if asking.dry_run {
        return dry_run::run(caller, asking, job, input);
    }
    let presenter = Presenter::new(caller, &job, asking.is_quiet());
    let backend = Pooled::new(caller.env, &job.settings.route);
    let outcome = engine::run(&job, input, &backend, &presenter, caller.env);
    status::hide();
    let delivery = Delivery { caller, asking, job: &job, outcome: &outcome };
    let printed = delivery.print(presenter);
    if let Some(score) = &outcome.score
        && (outcome.product.is_ok() || score.compared > 0)
    {
        output::note(&records::describe_score(score));
    }
    if asking.stats {
        print_stats(&outcome);
    }
    // An in-process pool must end before a command replaces this process.
    drop(backend);
    match printed.and(outcome.product.as_ref().map_err(Clone::clone)) {
        Ok(product) => delivery.act_on(product),
        Err(error) if error.kind == Kind::StdoutClosed => Err(error),
        Err(error) => {
            output::report(&error);
            Ok(error.exit())
        }
    }
}

fn print_stats(outcome: &Outcome) {
    let Outcome { tally, exchange, .. } = outcome;
    if !tally.has_asked() {
        return;
    }
    let start = match (exchange.cached, tally.went_cold) {
        (true, _) => "cached",
        (false, true) => "cold",
        (false, false) => "warm",
    };
    let requests = if tally.requests > 1 { format!(", {} requests", tally.requests) } else { String::new() };
    output::note(&format!(
        "{}: {} tokens in ({} from the prompt cache), {} out, {}, {} ms, {start}{requests}",
        exchange.model,
        tally.usage.all_input_tokens(),
        tally.usage.cache_read_input_tokens,
        tally.usage.output_tokens,
        output::dollars(tally.usage.cost_usd),
        exchange.duration_ms,
    ));
}
