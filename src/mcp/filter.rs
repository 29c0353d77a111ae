//! The tool `filter`.

use super::arguments::checked_path;
use super::call::{Step, ToolCall};
use super::report::{MAX_ANSWER, MAX_LINE, ToolReport, shortened};
use crate::engine::{Counts, Event, Events, Input, RecordOptions, RecordResult};
use crate::error::{Error, Kind, Result};
use crate::inquiry::{Extent, Inquiry, Wanted};
use crate::model::Verdict;
use crate::records::{Format, Subject};
use crate::text::counted;
use crate::workspace::files::{self, Choice};
use serde::Deserialize;
use serde_json::json;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Mutex;

const MAX_RANGES: usize = 50;

/// What an agent passes to `filter`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    question: String,
    file_path: String,
}

pub fn run(call: &ToolCall, arguments: Arguments) -> Result<ToolReport> {
    if arguments.question.trim().is_empty() {
        return Err(Error::usage("bad arguments: the question is empty"));
    }
    let question = Some(arguments.question);
    let path = checked_path(arguments.file_path)?;
    let input = Input { chosen: Some(choose(call, &path)?), ..Input::default() };
    let lines = RecordOptions { format: Format::Lines { nul: false }, fields: Vec::new(), against: None, sample: None };
    let wanted = Wanted::Verdict { opens_on: Verdict::Yes, with_reason: false };
    let inquiry = Inquiry { question, wanted, extent: Extent::Records(lines), ..Inquiry::default() };
    let collector = Collector { call, findings: Mutex::default() };
    let outcome = call.run(inquiry, input, &collector)?;

    let mut report = call.report(&outcome);
    let findings = collector.findings.into_inner().expect("no holder panics");
    if outcome.product.is_ok() || findings.counts.done > 0 {
        findings.add_to(&mut report);
    } else {
        report.envelope.exchange.answer.clear();
    }
    Ok(report)
}

/// As for a gate, there is no search: the lines of another file would pass for those of this one.
fn choose(call: &ToolCall, path: &Path) -> Result<Choice> {
    call.reach()?.check(path)?;
    if path.try_exists().is_ok_and(|exists| !exists) {
        return Err(Error { hint: call.near_misses(path), ..files::missing(path) });
    }
    Ok(Choice::as_given(path))
}

/// Takes the finished lines, and leaves the notes to the call.
struct Collector<'a> {
    call: &'a ToolCall,
    findings: Mutex<Findings>,
}

impl Events for Collector<'_> {
    fn emit(&self, event: Event) -> Result<()> {
        match event {
            Event::Records { finished, counts, .. } => {
                let mut findings = self.findings.lock().expect("no holder panics");
                finished.iter().for_each(|line| findings.add(line));
                findings.counts = *counts;
                self.call.advance(Step { done: counts.done, total: counts.total, message: counts.describe() });
                Ok(())
            }
            // Progress is counted in lines here.
            Event::Status(_) => Ok(()),
            other => self.call.emit(other),
        }
    }
}

/// What has become of the lines so far. Its size does not grow with the file.
#[derive(Default)]
struct Findings {
    counts: Counts,
    /// The lines that pass, for as long as there is room.
    shown: String,
    has_shortened_line: bool,
    not_shown: LineNumbers,
    undecided: LineNumbers,
    failed: LineNumbers,
    first_failure: Option<String>,
}

impl Findings {
    fn add(&mut self, line: &RecordResult) {
        if let Some(why) = &line.error {
            self.failed.add(line.number);
            self.first_failure.get_or_insert_with(|| format!("line {} failed: {why}", line.number));
        } else if line.verdict == Some(Verdict::Unknown) {
            self.undecided.add(line.number);
        } else if line.passes
            && let Subject::Text(text) = &line.record.subject
        {
            self.show(line.number, line_in(text));
        }
    }

    fn show(&mut self, number: u64, text: &str) {
        let line = format!("{number}:{}\n", shortened(text, MAX_LINE));
        if self.not_shown.count > 0 || self.shown.len() + line.len() > MAX_ANSWER {
            self.not_shown.add(number);
        } else {
            self.shown.push_str(&line);
            self.has_shortened_line |= text.len() > MAX_LINE;
        }
    }

    fn add_to(self, report: &mut ToolReport) {
        let Counts { done, passed, undecided, failed, .. } = self.counts;
        let envelope = &mut report.envelope;
        let was_stopped = envelope.exchange.error.is_some();
        let mut gaps = Vec::new();
        if was_stopped {
            gaps.push(format!("not judged: line {} and all after it", done + 1));
        }
        gaps.extend(self.failed.describe("failed"));
        gaps.extend(self.undecided.describe("undecided"));
        if !was_stopped && let Some(first) = self.first_failure {
            envelope.exchange.error = Some(format!("the result is incomplete: {first}"));
            envelope.error_kind = Some(Kind::Incomplete);
        }
        let lines = match self.shown.strip_suffix('\n') {
            Some(lines) => lines,
            None if gaps.is_empty() => "no line passes",
            None => "no other line passes",
        };
        gaps.push(lines.into());
        envelope.exchange.answer = gaps.join("\n");
        report.fields = json!({"lines": done, "passed": passed, "undecided": undecided, "failed": failed});
        report.is_cut = self.has_shortened_line || self.not_shown.count > 0;
        if let Some(rest) = self.not_shown.describe("also passing") {
            report.hint(&format!("the result was cut; {rest}"));
        }
    }
}

/// The model is also shown the CR of a CRLF and, on further lines, a second reading of UTF-16.
fn line_in(judged: &str) -> &str {
    let line = judged.lines().next().unwrap_or_default();
    line.strip_suffix('␍').unwrap_or(line)
}

/// Rising numbers: how many, and the first of them as ranges.
#[derive(Default)]
struct LineNumbers {
    count: u64,
    ranges: Vec<RangeInclusive<u64>>,
    unlisted: u64,
}

impl LineNumbers {
    fn add(&mut self, number: u64) {
        self.count += 1;
        let has_room = self.ranges.len() < MAX_RANGES;
        match self.ranges.last_mut() {
            Some(last) if last.end() + 1 == number => *last = *last.start()..=number,
            _ if has_room => self.ranges.push(number..=number),
            _ => self.unlisted += 1,
        }
    }

    /// Such as `undecided, 4 lines: 2, 7-9`. `None` if there are none.
    fn describe(&self, what: &str) -> Option<String> {
        if self.count == 0 {
            return None;
        }
        let mut listed: Vec<String> = self.ranges.iter().map(describe_range).collect();
        if self.unlisted > 0 {
            listed.push(format!("and {} more", self.unlisted));
        }
        Some(format!("{what}, {}: {}", counted(self.count, "line"), listed.join(", ")))
    }
}

fn describe_range(range: &RangeInclusive<u64>) -> String {
    if range.start() == range.end() { range.start().to_string() } else { format!("{}-{}", range.start(), range.end()) }
}
