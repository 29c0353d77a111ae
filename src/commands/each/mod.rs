//! `--each`: the loop that moves records from stdin, through the fleet, to stdout.

mod ledger;
mod preview;
mod printer;
mod requests;

use super::attach::{self, FileSearch};
use super::gather;
use super::{deliver::Delivery, fleet::Fleet, session::Session, task::Task};
use crate::error::{Error, Kind, Result};
use crate::input::Stdin;
use crate::output::{self, envelope::Envelope};
use crate::prompt::verdict::Verdict;
use ledger::{Batch, Ledger, Outcome};
use preview::Preview;
use printer::Printer;
use requests::Requests;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// A part batch leaves after this much quiet, or once a steady trickle has held it for `MAX_HOLD`.
const QUIET: Duration = Duration::from_millis(200);
const MAX_HOLD: Duration = Duration::from_secs(1);
/// This many failed requests in a row will not heal.
const MAX_FAILURES: u32 = 3;

enum Event {
    /// An empty chunk is the end.
    Input(Result<Vec<u8>>, Instant),
    Reply(Batch, Result<String>),
}

pub fn run(session: &'static Session, envelope: &mut Envelope) -> Result<Delivery> {
    let args = &session.app.args;
    let task = Task::of(session.app)?;
    envelope.exchange.question = task.question.clone().unwrap_or_default();
    let stdin = Stdin::open(false).filter(|_| !args.no_stdin);
    let mut stdin =
        stdin.ok_or_else(|| Error::usage("no input: --each reads its records from stdin"))?.without_notice();
    session.expect(&task.setup);
    envelope.exchange.files = FileSearch::start(session)?.finish()?;
    let (attached, _) = attach::read(&mut envelope.exchange.files, &task, gather::limit(session, &task))?;
    let requests: &Requests = Box::leak(Box::new(Requests::new(session, task, attached)));

    let preview = preview::preview(requests, &mut stdin)?;
    if args.dry_run {
        return Ok(Delivery::Rehearsed);
    }
    let mut printer = Printer::new(requests, preview.records);
    // A live stream usually ends by a signal, so its row is kept up to date as it goes.
    pump(requests, stdin, preview, &mut printer, |printer| {
        envelope.exchange.answer = format!("{} so far", printer.summary());
        session.conclude(envelope, None);
    })?;
    envelope.exchange.answer = printer.summary();
    Ok(Delivery::Done(printer.exit()))
}

fn pump(
    requests: &'static Requests,
    stdin: Stdin,
    preview: Preview,
    printer: &mut Printer,
    mut note_progress: impl FnMut(&Printer),
) -> Result<()> {
    let (session, settings) = (requests.session, &requests.session.app.settings);
    let (sender, events) = channel();
    let read_on = start_reader(stdin, preview, sender.clone());
    let fleet = Fleet::start(
        settings.jobs,
        move |batch: &Batch, on_progress| {
            session.send(&requests.task.setup, requests.message(batch), false, on_progress)
        },
        move |batch, reply| drop(sender.send(Event::Reply(batch, reply))),
    );
    let (mut splitter, mut ledger) = (requests.splitter(), requests.ledger()?);
    let (mut in_flight, mut failures, mut since_record) = (0, 0, 0);
    let (mut is_reading, mut input_ended, mut got_reply) = (false, false, false);
    let (mut last_input, mut held_since) = (Instant::now(), None);
    // Set when nothing more may be sent, though what is in flight is still wanted.
    let mut stopping: Option<Error> = None;
    loop {
        printer.print_finished(&mut ledger, &splitter.bom)?;
        if input_ended && ledger.is_empty() {
            return Ok(());
        }
        output::check_stdout()?;
        held_since = ledger.has_unsent().then(|| held_since.unwrap_or(last_input));
        let due = held_since.map(|since| (last_input + QUIET).min(since + MAX_HOLD));
        let flush = input_ended || ledger.is_full() || due.is_some_and(|due| Instant::now() >= due);
        while in_flight < settings.jobs && stopping.is_none() {
            let Some(batch) = ledger.next_batch(flush) else { break };
            fleet.submit(batch);
            (in_flight, held_since) = (in_flight + 1, None);
        }
        if std::mem::take(&mut got_reply) {
            note_progress(printer);
        }
        if let Some(error) = stopping.take_if(|_| in_flight == 0) {
            return Err(error);
        }
        if !(is_reading || input_ended || ledger.is_full() || stopping.is_some()) {
            is_reading = read_on.send(()).is_ok();
        }

        let wait = due.filter(|_| !flush).map_or(MAX_HOLD, |due| due.saturating_duration_since(Instant::now()));
        match events.recv_timeout(wait) {
            Err(_) => {}
            Ok(Event::Input(chunk, read_at)) => {
                let chunk = chunk?;
                (is_reading, input_ended, last_input) = (false, chunk.is_empty(), read_at);
                since_record += chunk.len();
                for record in splitter.push(&chunk) {
                    ledger.add(record, |key| session.cached(key).inspect(|_| session.tally().cache_hits += 1));
                    since_record = 0;
                }
                stopping = stopping.or(session
                    .check_budget(&session.tally(), since_record)
                    .err()
                    .filter(|_| since_record > settings.max_total));
            }
            Ok(Event::Reply(batch, reply)) => {
                (in_flight, got_reply) = (in_flight - 1, true);
                failures =
                    if reply.as_ref().is_err_and(|error| !matches!(error.kind, Kind::Incomplete | Kind::OverBudget)) {
                        failures + 1
                    } else {
                        0
                    };
                match reply {
                    Ok(_) | Err(Error { kind: Kind::Incomplete, .. }) => {
                        let reply = reply.as_deref().map_err(|error| error.message.as_str());
                        let mut answers = ledger.settle(batch, reply, |json| requests.check(json));
                        answers.retain(|(_, answer)| {
                            requests.task.opens_on.is_none() || answer != Verdict::Unknown.word()
                        });
                        session.cache(&answers);
                    }
                    Err(error) if error.kind == Kind::OverBudget => stopping = Some(error),
                    // These may have been billed, so they are not asked again.
                    Err(error @ Error { kind: Kind::Api | Kind::Timeout | Kind::Crashed, .. })
                        if failures < MAX_FAILURES =>
                    {
                        Ledger::close(batch, &Outcome::Failed(error.message));
                    }
                    Err(error) => return Err(error),
                }
            }
        }
    }
}

/// Delivers one chunk for each message that it is sent, which keeps memory flat.
fn start_reader(mut stdin: Stdin, preview: Preview, events: Sender<Event>) -> Sender<()> {
    let (read_on, permits) = channel();
    std::thread::spawn(move || {
        let mut previewed = preview.chunks.into_iter();
        for () in permits {
            let _ = events.send(match previewed.next() {
                Some(chunk) => Event::Input(Ok(chunk), preview.last_read),
                None => Event::Input(preview::read_chunk(&mut stdin), Instant::now()),
            });
        }
    });
    read_on
}
