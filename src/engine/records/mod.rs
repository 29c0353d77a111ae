//! A run over records: a map, a filter or a ranking.
//!
//! Records go `numberer → requests → a schedule → pump → report`. `survey` runs the same way first, without a model.

mod batcher;
mod estimate;
mod feed;
mod intake;
mod numberer;
mod pump;
mod report;
mod requests;
mod sample;
mod schedule;
mod survey;
mod tournament;

pub use tournament::FIELD_PER_WINNER;

use super::facts::Facts;
use super::gather;
use super::job::{Input, RecordOptions};
use super::outcome::Product;
use super::results::{Summary, Totals};
use super::run::Run;
use crate::backend::Request;
use crate::error::{Error, Result};
use crate::input::{Stream, unpack};
use crate::records::Shape;
use crate::text::shell_quote;
use crate::workspace::{files::Choice, stale};
use estimate::Measurement;
use feed::Feed;
use numberer::Numbered;
use report::Reporter;
use requests::Requests;
use sample::Sample;
use std::path::PathBuf;
use survey::Survey;

/// What a run would do.
pub struct Plan {
    pub totals: Totals,
    /// `None` if no record needs the model.
    pub first_request: Option<Request>,
}

pub(super) fn run(run: Run, options: &RecordOptions, input: Input, facts: &mut Facts) -> Result<Product> {
    let (requests, stream) = open(run, options, input, facts)?;
    let summary = match options.sample {
        Some(size) => run_on_sample(&requests, stream, size, facts)?,
        None => run_on_all(&requests, stream, facts)?,
    };
    mention_lone_context(&requests, summary.totals);
    Ok(Product::Records(Box::new(summary)))
}

/// Reads all of the input, whatever the limits, and asks nothing.
pub(super) fn plan(run: Run, options: &RecordOptions, input: Input, facts: &mut Facts) -> Result<Plan> {
    let (requests, stream) = open(run, options, input, facts)?;
    let mut survey = Survey::new(&requests);
    let shape = match options.sample {
        Some(size) => {
            let Drawn { records, shape, .. } = draw(&requests, &stream, size)?;
            survey.count(&records);
            shape
        }
        None => survey.read_all(&stream, |_| {})?,
    };
    shape.note().inspect(|note| run.events.remark(note));
    mention_lone_context(&requests, survey.totals());
    let totals = survey.totals().unwrap_or_default();
    let first_request = survey.into_first_batch().map(|batch| run.gateway.preview(requests.prompt(&batch, false)));
    Ok(Plan { totals, first_request })
}

/// Reads the attached files, and gives the stream that holds the records.
fn open<'a>(
    run: Run<'a>,
    options: &'a RecordOptions,
    input: Input,
    facts: &mut Facts,
) -> Result<(Requests<'a>, Stream)> {
    let stream = match (input.piped, &input.chosen) {
        (Some(piped), _) => piped.into_stream(),
        (None, Some(file)) => gather::open(run, file)?,
        (None, None) => return Err(no_records(&input.paths)),
    };
    run.gateway.expect();
    facts.hide_question(run.secrecy.hider());
    let context = gather::context(run, &input.paths, facts)?;
    facts.files.extend(input.chosen.map(with_content_hash));
    let mut requests = Requests::new(run, options, &facts.hidden_question, context)?;
    let (stream, sheets) = unpack::records(stream, run.programs)?;
    if let [first, others @ ..] = &sheets[..] {
        if !others.is_empty() {
            run.events.note(&format!("reading only the first sheet, {first}, and not {}", others.join(", ")));
        }
        requests.layout.encoding = None;
        requests.layout.hints.separator = Some(b',');
    }
    Ok((requests, stream))
}

/// With no records, the attached files were probably meant to be them.
fn mention_lone_context(requests: &Requests, totals: Option<Totals>) {
    if requests.has_context() && totals.is_some_and(|totals| totals.records == 0) {
        requests.run.events.note("stdin had no records; attached files are only context for them");
    }
}

fn no_records(attached: &[PathBuf]) -> Error {
    let error = Error::usage("no input: the records are read from stdin, or from one file after the question");
    match attached {
        [only] => error.hint(format!(
            "if they are in that file, put it after the question without -f: {}",
            shell_quote(&only.to_string_lossy())
        )),
        _ => error,
    }
}

fn with_content_hash(mut file: Choice) -> Choice {
    file.content_hash = stale::content_hash(&file.location());
    file
}

fn run_on_all(requests: &Requests, stream: Stream, facts: &mut Facts) -> Result<Summary> {
    let mut survey = Survey::new(requests);
    let feed = survey.glance_at(stream)?;
    let totals = survey.totals();
    // It remembers as many records as the run will.
    drop(survey);
    Ok(ask(requests, feed, totals, facts)?.0)
}

/// A sample, and what was learnt about the whole input while drawing it.
struct Drawn {
    records: Vec<Numbered>,
    shape: Shape,
    totals_of_all: Totals,
}

fn draw(requests: &Requests, stream: &Stream, size: usize) -> Result<Drawn> {
    let mut sample = Sample::new(size);
    let mut survey = Survey::new(requests);
    let shape = survey.read_all(stream, |numbered| sample.offer(numbered))?;
    Ok(Drawn { records: sample.in_input_order(), shape, totals_of_all: survey.totals().unwrap_or_default() })
}

fn run_on_sample(requests: &Requests, stream: Stream, size: usize, facts: &mut Facts) -> Result<Summary> {
    let Drawn { records, shape, totals_of_all } = draw(requests, &stream, size)?;
    let mut survey = Survey::new(requests);
    survey.count(&records);
    survey.check_size()?;
    let (summary, measurements) = ask(requests, Feed::of_records(records, shape), survey.totals(), facts)?;
    Ok(Summary { estimate: estimate::estimate(totals_of_all, &measurements, requests), ..summary })
}

/// `totals` are known unless the input is a live stream.
fn ask(
    requests: &Requests,
    feed: Feed,
    totals: Option<Totals>,
    facts: &mut Facts,
) -> Result<(Summary, Vec<Measurement>)> {
    let mut reporter = Reporter::new(requests, totals, facts);
    let result = pump::run(requests, feed, totals, &mut reporter);
    let finished = reporter.finish();
    result.map(|()| finished)
}
