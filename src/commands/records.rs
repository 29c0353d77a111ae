//! Printing records as they finish, the progress bar, and what is said at the end of a run.

use super::Caller;
use crate::engine::{Counts, Estimate, RecordResult, Score, Summary, Totals};
use crate::error::Result;
use crate::json;
use crate::model::Verdict;
use crate::output::{self, status};
use crate::prompt::Form;
use crate::records::{Columns, Record, Shape, Subject, Writer};
use crate::text::counted;
use bytesize::ByteSize;
use serde_json::json;
use std::time::Instant;

/// Writes one run's records to stdout, in the form that was asked for.
pub struct Printer<'a> {
    caller: &'a Caller<'a>,
    columns: Columns,
    is_map: bool,
    is_ranking: bool,
    is_quiet: bool,
    /// Made at the first record, when the input's shape is known.
    writer: Option<Writer>,
    last_shape: Option<Shape>,
    started: Instant,
}

impl<'a> Printer<'a> {
    pub fn new(caller: &'a Caller, form: &Form, is_quiet: bool) -> Self {
        let columns = match form {
            Form::Json(schema) => schema.fields().map_or(Columns::Json, Columns::Fields),
            _ => Columns::Answer,
        };
        let is_ranking = matches!(form, Form::Ranking(_));
        let is_map = !form.is_gate() && !is_ranking;
        Self { caller, columns, is_map, is_ranking, is_quiet, writer: None, last_shape: None, started: Instant::now() }
    }

    pub fn print(&mut self, finished: &[RecordResult], shape: &Shape) -> Result<()> {
        if self.writer.is_none() {
            self.last_shape = Some(shape.clone());
        }
        let mut bytes = Vec::new();
        for one in finished {
            if let Some(why) = &one.error {
                output::note(&format!("record {} failed: {why}", one.number));
            } else if one.verdict == Some(Verdict::Unknown) && one.record.is_counted() && !self.is_quiet {
                output::note(&format!("record {} is undecided", one.number));
            }
            bytes.extend(self.bytes_for(one, shape));
        }
        // A reader that has gone, as `head` does, must stop the spending even while nothing is printed.
        if bytes.is_empty() { output::check_stdout() } else { output::print(bytes) }
    }

    fn bytes_for(&mut self, finished: &RecordResult, shape: &Shape) -> Vec<u8> {
        if self.caller.presentation.json {
            let is_shown = !self.is_ranking || finished.passes || finished.error.is_some();
            return if is_shown && finished.record.subject != Subject::Decoration {
                self.as_json(finished).into_bytes()
            } else {
                Vec::new()
            };
        }
        let writer = self.writer.get_or_insert_with(|| Writer::new(shape.clone(), self.columns.clone()));
        if self.is_map {
            writer.answered(&finished.record, finished.answer.as_deref())
        } else if finished.passes && !self.is_quiet {
            writer.passed(&finished.record)
        } else {
            Vec::new()
        }
    }

    fn as_json(&self, finished: &RecordResult) -> String {
        let Record { subject, original, .. } = &finished.record;
        let fields = json!({
            "record": finished.number,
            "text": original.as_ref().unwrap_or(subject).text(),
            "verdict": finished.verdict,
            "error": finished.error,
            "duration_ms": self.caller.env.elapsed_ms(),
        });
        let answer = finished.answer.as_deref().unwrap_or_default();
        json::line_with_answer(fields, answer, !matches!(self.columns, Columns::Answer))
    }

    pub fn show_progress(&self, counts: &Counts, cost_usd: f64) {
        if self.is_quiet || !self.caller.env.stderr_is_terminal {
            return;
        }
        let done = counts.done;
        let rate = done as f64 / self.started.elapsed().as_secs_f64().max(0.001);
        let cost = output::dollars(cost_usd);
        let text = match counts.total {
            Some(total) if total >= done => {
                let left =
                    if done == 0 { "?".into() } else { output::span(((total - done) as f64 / rate).ceil() as u64) };
                let figures = format!("{done}/{total} {rate:.0}/s ETA {left} {cost}");
                let room = output::size_of(rustix::stdio::stderr()).0.saturating_sub(figures.len() + 4).min(24);
                format!("{} {figures}", output::bar(done as f64 / total.max(1) as f64, room))
            }
            _ => format!("{done} records  {rate:.0}/s  {cost}"),
        };
        status::show(self.caller.env, text);
    }

    pub fn finish(self, summary: &Summary) -> Result<()> {
        let writer = self.writer.or_else(|| Some(Writer::new(self.last_shape?, self.columns)));
        if let Some(mut writer) = writer
            && !self.caller.presentation.json
            && self.is_map
        {
            output::print(writer.finish_map())?;
        }
        if let Some(estimate) = &summary.estimate {
            output::note(&describe_estimate(estimate));
        }
        Ok(())
    }
}

pub fn describe_totals(caller: &Caller, totals: Totals) -> String {
    let Totals { records, cached, .. } = totals;
    let requests = totals.requests();
    let bytes = totals.bytes();
    if caller.presentation.json {
        return format!("{}\n", json!({"records": records, "cached": cached, "requests": requests, "bytes": bytes}));
    }
    let size = ByteSize(bytes as u64);
    format!("\n--- totals ---\nrecords: {records}\ncached: {cached}\nrequests: {requests}\nbytes: {bytes} ({size})\n")
}

fn describe_estimate(estimate: &Estimate) -> String {
    let totals = estimate.totals;
    format!(
        "all {} would cost about {} and take about {}, in {} with {}",
        counted(totals.records, "record"),
        output::dollars(estimate.cost_usd),
        output::exact_span(estimate.duration),
        counted(totals.requests(), "request"),
        ByteSize(totals.bytes() as u64),
    )
}

pub fn describe_score(score: &Score) -> String {
    let Score { name, compared, agreeing, unchecked, .. } = score;
    if *compared == 0 {
        return format!("no accuracy: no answered record has a value in {name}");
    }
    let percent = *agreeing as f64 * 100.0 / *compared as f64;
    let mut text = format!("accuracy {percent:.1}%: {agreeing} of {compared} agree with {name}");
    if *unchecked > 0 {
        text += &format!("; {unchecked} more have no value there");
    }
    for (confusion, count) in score.commonest_confusions() {
        text += &format!("\n  {count} × {} answered as {}", confusion.expected, confusion.answered);
    }
    for (number, confusion) in &score.examples {
        text += &format!("\n  record {number}: {} answered as {}", confusion.expected, confusion.answered);
    }
    text
}
