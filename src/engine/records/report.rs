//! Passing finished records on, and keeping the counts, the cache and the run's row in history.

use super::estimate::Measurement;
use super::numberer::Numbered;
use super::requests::Requests;
use super::schedule::{Batch, Fate};
use crate::engine::events::Event;
use crate::engine::facts::Facts;
use crate::engine::gather;
use crate::engine::outcome;
use crate::engine::results::{Counts, RecordResult, Score, Summary, Totals};
use crate::error::Result;
use crate::model::{Reply, Verdict};
use crate::prompt::{Form, verdict};
use crate::records::{Shape, Subject};
use crate::text;
use blake3::Hash;

/// Collects finished records, and publishes them in one event for each turn of the pump.
pub struct Reporter<'a> {
    requests: &'a Requests<'a>,
    facts: &'a mut Facts,
    summary: Summary,
    /// Of a sample's requests.
    measurements: Vec<Measurement>,
    unpublished: Vec<RecordResult>,
    /// `Some` after a reply, until history has been brought up to date.
    unstored: Option<Vec<(Hash, String)>>,
    has_mentioned_bad_bytes: bool,
    has_mentioned_shape: bool,
    /// The last record's, which its late lines share.
    last_verdict: Option<Verdict>,
}

impl<'a> Reporter<'a> {
    pub fn new(requests: &'a Requests, totals: Option<Totals>, facts: &'a mut Facts) -> Self {
        let selects = matches!(requests.run.job.form, Form::Verdict { .. } | Form::Ranking(_));
        let counts = Counts { total: totals.map(|totals| totals.records), selects, ..Counts::default() };
        facts.score = requests.options.against.clone().map(Score::new);
        let summary = Summary { counts, totals, ..Summary::default() };
        Self {
            requests,
            facts,
            summary,
            measurements: Vec::new(),
            unpublished: Vec::new(),
            unstored: None,
            has_mentioned_bad_bytes: false,
            has_mentioned_shape: false,
            last_verdict: None,
        }
    }

    pub fn add(&mut self, numbered: Numbered, fate: Fate) {
        let run = self.requests.run;
        let Numbered { number, record, sent } = numbered;
        if record.had_bad_bytes && !std::mem::replace(&mut self.has_mentioned_bad_bytes, true) {
            run.events.note(&gather::bad_bytes_note(&format!("the input, from record {number} on,")));
        }
        let mut finished = RecordResult { number, record, answer: None, verdict: None, passes: false, error: None };
        if !finished.record.is_counted() {
            finished.verdict = self.last_verdict.filter(|_| matches!(finished.record.subject, Subject::Late(_)));
            finished.passes = finished.verdict.is_some() && finished.verdict == run.job.form.opens_on();
            return self.unpublished.push(finished);
        }
        match (fate, run.job.form.opens_on()) {
            (Fate::Blank | Fate::Outranked, _) => {}
            (Fate::Chosen, _) => finished.passes = true,
            (Fate::Failed(why), _) => finished.error = Some(why),
            (Fate::Answer(answer), None) => match self.requests.restore(&answer, &sent) {
                Ok(answer) => finished.answer = Some(text::strip(&answer)),
                Err(error) => finished.error = Some(error.message),
            },
            (Fate::Answer(answer), Some(opens_on)) => {
                finished.verdict = Some(verdict::read(&answer).0);
                finished.passes = finished.verdict == Some(opens_on);
            }
        }
        self.last_verdict = finished.verdict;
        let counts = &mut self.summary.counts;
        counts.done += 1;
        counts.passed += u64::from(finished.passes);
        counts.undecided += u64::from(finished.verdict == Some(Verdict::Unknown));
        counts.failed += u64::from(finished.error.is_some());
        if let Some(score) = &mut self.facts.score {
            score.add(&finished, run.job.form.is_json());
        }
        self.unpublished.push(finished);
    }

    pub fn measure(&mut self, batch: &Batch, reply: &Reply) {
        if self.requests.options.sample.is_some() {
            self.measurements.push(Measurement::new(batch, self.requests.load(batch), reply));
        }
    }

    /// An undecided record is worth asking about again.
    pub fn store(&mut self, mut answers: Vec<(Hash, String)>) {
        if self.requests.run.job.form.is_gate() {
            answers.retain(|(_, answer)| answer != Verdict::Unknown.word());
        }
        self.unstored.get_or_insert_default().extend(answers);
    }

    /// History comes first, so that whatever was printed is in the cache when the run is killed.
    /// A live stream usually ends by a signal, so its row is kept up to date as it goes.
    pub fn publish(&mut self, shape: &Shape) -> Result<()> {
        let run = self.requests.run;
        let counts = &self.summary.counts;
        if let Some(answers) = self.unstored.take() {
            self.facts.progress = format!("{} so far", counts.describe());
            run.journal.save(&outcome::exchange_so_far(run, self.facts));
            run.gateway.store(&answers);
        }
        if !self.has_mentioned_shape
            && let Some(note) = shape.note()
        {
            self.has_mentioned_shape = true;
            run.events.remark(&note);
        }
        let finished = std::mem::take(&mut self.unpublished);
        let cost_usd = run.gateway.tally().usage.cost_usd;
        run.events.emit(Event::Records { finished: &finished, shape, counts, cost_usd })
    }

    pub fn finish(self) -> (Summary, Vec<Measurement>) {
        self.facts.progress = self.summary.counts.describe();
        (self.summary, self.measurements)
    }
}
