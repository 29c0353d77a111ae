//! Printing finished records, and keeping the counts for the exit code and the progress bar.

use super::ledger::{Ledger, Outcome};
use super::requests::Requests;
use crate::error::{Exit, Result};
use crate::output::{self, envelope, status};
use crate::prompt::verdict::Verdict;
use serde_json::json;
use std::time::Instant;

pub struct Printer<'a> {
    requests: &'a Requests,
    total: Option<u64>,
    started: Instant,
    done: u64,
    passed: u64,
    undecided: u64,
    failed: u64,
}

impl<'a> Printer<'a> {
    pub fn new(requests: &'a Requests, total: Option<u64>) -> Self {
        Self { requests, total, started: Instant::now(), done: 0, passed: 0, undecided: 0, failed: 0 }
    }

    /// `bom` is the input's byte-order mark, which a filter's output needs too.
    pub fn print_finished(&mut self, ledger: &mut Ledger, bom: &[u8]) -> Result<()> {
        let (app, task) = (self.requests.session.app, &self.requests.task);
        let mut bytes = Vec::new();
        while let Some((entry, outcome)) = ledger.pop_finished() {
            let (answer, error) = match &outcome {
                Outcome::Blank => ("", None),
                Outcome::Answer(answer) => (answer.as_str(), None),
                Outcome::Failed(why) => ("", Some(why)),
            };
            let verdict = task.opens_on.map(|_| answer);
            let passes = task.opens_on.is_some_and(|opens_on| answer == opens_on.word());
            let is_undecided = verdict == Some(Verdict::Unknown.word());
            if let Some(why) = error {
                output::note(&format!("record {} failed: {why}", entry.number));
            } else if is_undecided && !app.args.quiet {
                output::note(&format!("record {} is undecided", entry.number));
            }
            if app.args.json {
                let text = entry.record.text.ok();
                let fields = json!({"record": entry.number, "text": text, "verdict": verdict, "error": error, "duration_ms": app.env.elapsed_ms()});
                bytes.extend(
                    envelope::line(fields, if verdict.is_some() { "" } else { answer }, task.schema.is_some()).bytes(),
                );
            } else if verdict.is_none() && app.args.null {
                bytes.extend(answer.bytes().chain([0]));
            } else if verdict.is_none() {
                let lines: Vec<&str> = answer.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
                bytes.extend(lines.join(" ").bytes().chain([b'\n']));
            } else if passes && !app.args.quiet {
                bytes.extend(bom.iter().filter(|_| self.passed == 0).chain(&entry.record.bytes));
            }
            self.done += 1;
            self.passed += u64::from(passes);
            self.undecided += u64::from(is_undecided);
            self.failed += u64::from(error.is_some());
        }
        if app.env.stderr_is_terminal && !app.args.quiet {
            status::show(app.env, self.progress());
        }
        if bytes.is_empty() { Ok(()) } else { output::print(bytes) }
    }

    fn progress(&self) -> String {
        let rate = self.done as f64 / self.started.elapsed().as_secs_f64().max(0.001);
        let cost = output::dollars(self.requests.session.tally().usage.cost_usd);
        let Some(total) = self.total.filter(|total| *total >= self.done) else {
            return format!("{} records  {rate:.0}/s  {cost}", self.done);
        };
        let left =
            if self.done == 0 { "?".into() } else { output::span(((total - self.done) as f64 / rate).ceil() as u64) };
        let figures = format!("{}/{total} {rate:.0}/s ETA {left} {cost}", self.done);
        let room = output::size_of(rustix::stdio::stderr()).0.saturating_sub(figures.len() + 4).min(24);
        format!("{} {figures}", output::bar(self.done as f64 / total.max(1) as f64, room))
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self { failed: 1.., .. } => Exit::Failed,
            Self { undecided: 1.., .. } => Exit::Undecided,
            Self { passed: 0, .. } if self.requests.task.opens_on.is_some() => Exit::No,
            _ => Exit::Success,
        }
    }

    /// What history keeps of the run: no record and no answer.
    pub fn summary(&self) -> String {
        let counts = [(self.passed, "passed"), (self.undecided, "undecided"), (self.failed, "failed")];
        let details = counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        format!("{} records{}", self.done, details.collect::<String>())
    }
}
