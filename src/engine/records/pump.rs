//! The loop that moves records from the feed, through the model, to the report.

use super::feed::Feed;
use super::intake::QUIET;
use super::report::Reporter;
use super::requests::Requests;
use super::schedule::{Batch, Schedule, Supply};
use crate::backend::OnProgress;
use crate::engine::gateway::Cleared;
use crate::engine::parallel;
use crate::engine::results::Totals;
use crate::error::{Error, Kind, Result};
use crate::model::Reply;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// A part batch leaves once a steady trickle has held it this long. Also the longest that the loop sleeps.
const MAX_HOLD: Duration = Duration::from_secs(1);
/// This many failed requests in a row will not heal.
const MAX_FAILURES: u32 = 3;

/// What the loop waits for.
enum Arrival {
    Chunk(Result<Vec<u8>>),
    Reply(Batch, Result<Reply>),
}

/// `totals` are known unless the input is a live stream.
pub fn run(requests: &Requests, mut feed: Feed, totals: Option<Totals>, reporter: &mut Reporter) -> Result<()> {
    let run = requests.run;
    let (sender, arrivals) = channel();
    let chunk_sender = sender.clone();
    feed.start_reading(move |chunk| drop(chunk_sender.send(Arrival::Chunk(chunk))));

    let ask = |(_, cleared): &(Batch, Cleared), on_progress: OnProgress| run.gateway.transmit(cleared, on_progress);
    let deliver = |(batch, cleared), reply| {
        run.gateway.settle(&cleared, &reply);
        let _ = sender.send(Arrival::Reply(batch, reply));
    };
    parallel::run(run.gateway, run.settings.jobs, ask, deliver, |batches| {
        let mut pump = Pump {
            requests,
            schedule: requests.schedule(Box::new(|key| run.gateway.cached(key))),
            feed,
            reporter,
            batches,
            is_live: totals.is_none(),
            has_many_requests: totals.is_none_or(|totals| totals.requests() > 1),
            in_flight: 0,
            has_reply: false,
            failures_in_a_row: 0,
            held_since: None,
            unaffordable: None,
            stopping: None,
        };
        pump.run(&arrivals)
    })
}

struct Pump<'a, 'r> {
    requests: &'a Requests<'a>,
    schedule: Box<dyn Schedule + 'a>,
    feed: Feed,
    reporter: &'a mut Reporter<'r>,
    batches: Sender<(Batch, Cleared)>,
    is_live: bool,
    has_many_requests: bool,
    in_flight: usize,
    has_reply: bool,
    failures_in_a_row: u32,
    /// Since when a part batch has been waiting.
    held_since: Option<Instant>,
    /// A batch that waits until `--max-cost` has room for it.
    unaffordable: Option<Batch>,
    /// Set when nothing more may be sent, though what is in flight is still wanted.
    stopping: Option<Error>,
}

impl Pump<'_, '_> {
    fn run(&mut self, arrivals: &Receiver<Arrival>) -> Result<()> {
        loop {
            self.admit();
            let was_full = self.schedule.is_full();
            self.dispatch();
            while let Some((numbered, fate)) = self.schedule.pop_finished() {
                self.reporter.add(numbered, fate);
            }
            self.reporter.publish(self.feed.shape())?;
            if self.in_flight == 0 {
                if let Some(error) = self.stopping.take() {
                    return Err(error);
                }
                if self.feed.is_exhausted() {
                    return Ok(());
                }
            }
            let has_new_room = was_full && !self.schedule.is_full();
            match arrivals.recv_timeout(if has_new_room { Duration::ZERO } else { self.patience() }) {
                Ok(Arrival::Chunk(chunk)) => {
                    let received = chunk.map(|chunk| self.feed.receive(&chunk));
                    self.stop_on(received);
                }
                Ok(Arrival::Reply(batch, reply)) => self.settle(batch, reply)?,
                Err(_) => {}
            }
        }
    }

    fn admit(&mut self) {
        while self.stopping.is_none() && !self.schedule.is_full() {
            match self.feed.next() {
                Ok(Some(numbered)) => self.schedule.add(self.requests.item(numbered)),
                Ok(None) => break,
                Err(error) => self.stop_on(Err(error)),
            }
        }
        if !self.schedule.has_unsent() {
            self.held_since = None;
        } else if self.held_since.is_none() {
            self.held_since = Some(self.feed.last_input);
        }
    }

    fn dispatch(&mut self) {
        let Some(supply) = self.supply() else { return };
        while self.stopping.is_none() && self.in_flight < self.allowed_in_flight() {
            let Some(batch) = self.unaffordable.take().or_else(|| self.schedule.next_batch(supply)) else { break };
            if self.requests.run.settings.max_cost.is_some()
                && self.requests.run.gateway.must_wait(self.requests.load(&batch))
            {
                self.unaffordable = Some(batch);
                break;
            }
            match self.requests.run.gateway.clear(self.requests.prompt(&batch, self.has_many_requests)) {
                Ok(cleared) => {
                    self.batches.send((batch, cleared)).expect("the threads wait for batches");
                    self.in_flight += 1;
                }
                Err(error) => self.stop_on(Err(error)),
            }
            self.held_since = None;
        }
        if self.is_live && self.in_flight > 0 {
            // The end may never come.
            self.requests.run.secrecy.mention(self.requests.run.events, " so far");
        }
    }

    /// `None` while more of a finite input can be read at once: seeing its end lets the last batches be even.
    fn supply(&self) -> Option<Supply> {
        if self.feed.is_exhausted() {
            Some(Supply::Ended)
        } else if self.schedule.is_full() {
            Some(if self.in_flight == 0 { Supply::Stalled } else { Supply::Flowing })
        } else if !self.is_live {
            None
        } else if self.due().is_some_and(|due| Instant::now() >= due) {
            Some(Supply::Stalled)
        } else {
            Some(Supply::Flowing)
        }
    }

    /// When the part batch must leave.
    fn due(&self) -> Option<Instant> {
        Some((self.feed.last_input + QUIET).min(self.held_since? + MAX_HOLD))
    }

    fn patience(&self) -> Duration {
        match self.due().and_then(|due| due.checked_duration_since(Instant::now())) {
            Some(left) => left,
            None if self.is_live => QUIET,
            None => MAX_HOLD,
        }
    }

    /// The first request goes alone if it fills the prompt cache for the others, or tells their price.
    fn allowed_in_flight(&self) -> usize {
        let settings = self.requests.run.settings;
        let first_goes_alone = self.requests.shares_context() || settings.max_cost.is_some();
        if (first_goes_alone && !self.has_reply) || self.schedule.is_in_doubt() { 1 } else { settings.jobs }
    }

    fn settle(&mut self, batch: Batch, reply: Result<Reply>) -> Result<()> {
        self.in_flight -= 1;
        self.has_reply = true;
        let answers = match reply {
            Ok(reply) => {
                self.failures_in_a_row = 0;
                self.reporter.measure(&batch, &reply);
                self.schedule.settle(batch, Ok(&reply.text))?
            }
            Err(error) if error.kind == Kind::Incomplete => self.schedule.settle(batch, Err(&error.message))?,
            Err(error) => {
                self.failures_in_a_row += 1;
                // These may have been billed, so they are not asked again.
                let may_heal = matches!(error.kind, Kind::Api | Kind::Timeout | Kind::Crashed);
                if !may_heal
                    || self.failures_in_a_row == MAX_FAILURES
                    || !self.schedule.give_up_on(batch, &error.message)
                {
                    return Err(error);
                }
                Vec::new()
            }
        };
        self.reporter.store(answers);
        Ok(())
    }

    fn stop_on(&mut self, result: Result<()>) {
        if self.stopping.is_none() {
            self.stopping = result.err();
        }
    }
}
