//! A run over records: a map, a filter or a ranking.
//!
//! Records go `numberer → requests → a schedule → pump → report`. `survey` runs the same way first, without a model.

mod batcher;
mod estimate;
mod feed;
mod numberer;
mod pump;
mod report;
mod requests;
mod sample;
mod schedule;
mod score;
mod survey;
mod tournament;

pub use estimate::Estimate;
pub use report::{Counts, RecordResult, Summary};
pub use score::Score;
pub use survey::Totals;
pub use tournament::FIELD_PER_WINNER;

use super::gather::{Loader, attach};
use super::outcome::Facts;
use super::{Input, Product, RecordOptions, Run};
use crate::error::{Error, Result};
use crate::input::Stream;
use crate::text::shell_quote;
use crate::workspace::{files::Choice, stale};
use feed::Feed;
use report::Report;
use requests::Requests;
use sample::Sample;
use std::path::PathBuf;
use survey::Survey;

pub(super) fn run(run: Run, options: &RecordOptions, input: Input, facts: &mut Facts) -> Result<Product> {
    let stream = match (input.piped, &input.chosen) {
        (Some(piped), _) => piped.into_stream(),
        (None, Some(file)) => attach::open(run, file)?,
        (None, None) => return Err(no_records(&input.paths)),
    };
    run.gateway.expect();
    let loader = Loader::new(run);
    facts.files = attach::find(&loader, &input.paths)?;
    let context = attach::read(&loader, &mut facts.files)?;
    facts.files.extend(input.chosen.map(with_digest));
    let requests = Requests::new(run, options, &facts.question, context)?;
    let summary = match options.sample {
        Some(size) => run_on_sample(&requests, stream, size, facts),
        None => run_on_all(&requests, stream, facts),
    };
    let summary = summary?;
    if summary.totals.is_some_and(|totals| totals.records == 0) && !input.paths.is_empty() {
        run.events.note("stdin had no records; attached files are only context for them");
    }
    Ok(Product::Records(Box::new(summary)))
}

fn no_records(attached: &[PathBuf]) -> Error {
    let error = Error::usage("no input: the records are read from stdin");
    match attached {
        [only] => error.hint(format!("if they are in that file, write < {}", shell_quote(&only.to_string_lossy()))),
        _ => error,
    }
}

fn with_digest(mut file: Choice) -> Choice {
    file.digest = stale::digest_of(&file.location());
    file
}

fn run_on_all(requests: &Requests, stream: Stream, facts: &mut Facts) -> Result<Summary> {
    let mut survey = Survey::new(requests);
    if requests.options.only_first_request {
        survey.read_all(&stream, |_| {})?;
        return first_request(requests, survey);
    }
    let feed = survey.glance_at(stream)?;
    let totals = survey.totals();
    // It remembers as many records as the run will.
    drop(survey);
    ask(requests, feed, totals, facts)
}

fn run_on_sample(requests: &Requests, stream: Stream, size: usize, facts: &mut Facts) -> Result<Summary> {
    let mut sample = Sample::new(size, rand::rng());
    let mut of_all = Survey::new(requests);
    let shape = of_all.read_all(&stream, |numbered| sample.offer(numbered))?;
    let records = sample.in_input_order();
    let mut of_sample = Survey::new(requests);
    of_sample.count(&records);
    if requests.options.only_first_request {
        return first_request(requests, of_sample);
    }
    of_sample.check_size()?;
    let mut summary = ask(requests, Feed::of_records(records, shape), of_sample.totals(), facts)?;
    if let Some(all) = of_all.totals() {
        summary.estimate = Estimate::new(all, &summary.measurements, requests);
    }
    Ok(summary)
}

/// `totals` are known unless the input is a live stream.
fn ask(requests: &Requests, feed: Feed, totals: Option<Totals>, facts: &mut Facts) -> Result<Summary> {
    let mut report = Report::new(requests, totals, facts);
    let result = pump::run(requests, feed, totals, &mut report);
    let summary = report.finish();
    result.map(|()| summary)
}

/// All that a dry run does.
fn first_request(requests: &Requests, survey: Survey) -> Result<Summary> {
    let totals = survey.totals();
    if let Some(batch) = survey.into_first_batch() {
        requests.run.gateway.show(requests.prompt(&batch, false));
    }
    Ok(Summary { totals, ..Summary::default() })
}
