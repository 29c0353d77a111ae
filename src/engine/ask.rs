//! One question and one answer: plain, gated, checked or a command.

use super::draft::Draft;
use super::facts::Facts;
use super::follow_up::{self, Conversation, Memory, Replay};
use super::gateway::Prompt;
use super::gather;
use super::job::Input;
use super::large::{self, Fitted, Goal, LookUps};
use super::outcome::{Answer, Judgement, Product};
use super::piece::{Origin, Piece};
use super::run::Run;
use crate::backend::Role;
use crate::error::{Error, Kind, Result};
use crate::input::Original;
use crate::model::{Content, Coverage, Verdict};
use crate::prompt::message::{self, Turn};
use crate::prompt::{Form, notices, verdict};
use crate::text;
use crate::workspace::files::FoundBy;
use std::collections::BTreeSet;

/// For an answer that must fit a schema or a set of labels.
const MAX_TRIES: usize = 3;

pub fn run(run: Run, input: Input, facts: &mut Facts) -> Result<Product> {
    let conversation = Conversation::resume(run, &mut facts.advice);
    facts.hide_question(run.secrecy.hider());
    let mut gathered = gather::gather(run, input, || conversation.files_to_reuse(run), facts)?;
    run.events.status("waiting for the model");

    let earlier = follow_up::replay(run, conversation, gathered.pieces.clone(), &facts.files)?;
    if !run.policy.is_lenient {
        check_gate_can_see(run, &earlier, facts)?;
    }
    let goal = Goal::new(run, &facts.hidden_question, &earlier.turns, earlier.last_answer.as_deref());
    let mut fitted = large::fit(run, &earlier.new_pieces, facts.coverage == Coverage::Truncated, earlier.shown, &goal)?;
    facts.coverage = facts.coverage.max(fitted.coverage).max(earlier.coverage);

    if gathered.has_bad_bytes && !fitted.offered.is_empty() {
        fitted.notices.push(notices::BAD_BYTES);
    }

    let mut turn = Turn { nonce: run.journal.nonce.clone(), ..run.job.turn(&facts.hidden_question) };
    turn.previous_answer = earlier.last_answer;
    add_content(run, &mut turn, &mut fitted, std::mem::take(&mut gathered.asides));
    let mut look_ups = LookUps::new(goal, &fitted, earlier.has_look_ups, &mut facts.look_ups);
    look_ups.offer(&earlier.turns, &mut turn);
    let mut turns = earlier.turns;
    turns.push(turn.clone());

    let reply = converse(run, turns, &mut look_ups)?;
    if let Some(opens_on) = run.job.form.opens_on() {
        return Ok(Product::Judgement(judgement(&reply, opens_on, gathered.passed_on)));
    }
    let text = text::strip(&run.secrecy.answer(&reply, run.events)?);
    Memory::keep(run, gathered, &fitted, turn, carried_files(&earlier.new_pieces, facts));
    Ok(Product::Answer(Answer { text, is_json: run.job.form.is_json(), with_placeholders: reply }))
}

/// The paths of the files that this turn holds. An earlier turn holds the others.
fn carried_files(pieces: &[Piece], facts: &Facts) -> BTreeSet<String> {
    let place = |piece: &Piece| if let Origin::File(place) = piece.origin { Some(place) } else { None };
    let places: BTreeSet<usize> = pieces.iter().filter_map(place).collect();
    places.into_iter().map(|place| facts.files[place].path.clone()).collect()
}

/// A gate that brings no content of its own is about the earlier content, and must not judge without it.
fn check_gate_can_see(run: Run, earlier: &Replay, facts: &Facts) -> Result<()> {
    let has_own_content = facts.was_piped || facts.files.iter().any(|file| file.source != FoundBy::FollowUp);
    let had_files = run.job.parent.as_ref().is_some_and(|parent| !parent.files.is_empty());
    if !has_own_content && (earlier.lacks_piped || (had_files && facts.files.is_empty())) {
        return Err(Error::new(Kind::Undecided, "the gate cannot decide: it cannot see the earlier content whole"));
    }
    Ok(())
}

fn judgement(reply: &str, opens_on: Verdict, passed_on: Original) -> Judgement {
    let (verdict, reason) = verdict::read(reply);
    Judgement { verdict, reason: reason.into(), is_open: verdict == opens_on, bytes: passed_on.into_bytes() }
}

fn add_content(run: Run, turn: &mut Turn, fitted: &mut Fitted, asides: Vec<Content>) {
    fitted.contents.drain(..).chain(asides).for_each(|content| turn.attach(content));
    fitted.notices.iter().for_each(|notice| turn.close_with(notice));
    if let Some((heading, text)) = gather::background(run) {
        turn.add_data(heading, run.secrecy.hider().hide(&text));
    }
    if run.job.form.is_gate() && turn.contents.is_empty() && turn.previous_answer.is_none() {
        turn.close_with(notices::NO_CONTENT);
    }
    if let Some(instruction) = run.job.form.instruction() {
        turn.close_with(&instruction);
    }
}

/// Goes back and forth, through look-ups and rejected answers, until there is an answer of the right form.
fn converse(run: Run, mut turns: Vec<Turn>, look_ups: &mut LookUps) -> Result<String> {
    let form = &run.job.form;
    let read = |reply: &str| form.read(reply, &|json| run.secrecy.restore_for_check(json));
    let mut tries = 1;
    loop {
        let may_try_again = form.is_asked_again() && tries < MAX_TRIES;
        // A reply that leads on is kept too: with it, a cached run finds its way to the answer.
        let worth_keeping = |reply: &str| match form {
            Form::Verdict { .. } => verdict::read(reply).0 != Verdict::Unknown,
            _ if look_ups.are_asked_for_by(reply) => look_ups.has_rounds_left(),
            _ => may_try_again || read(reply).is_ok(),
        };
        // Any reply may end in a look-up, so it is shown early only where that can be undone.
        let is_live = run.job.stream && (run.events.can_take_back() || !look_ups.are_possible());
        let mut draft = Draft::new(run.events, run.secrecy, look_ups.are_possible());
        let mut show = |progress| if is_live { draft.take(progress) } else { Ok(()) };
        let reply = run.gateway.ask(prompt(run, &turns, look_ups, is_live), worth_keeping, &mut show)?;
        if look_ups.are_asked_for_by(&reply) {
            draft.take_back()?;
            turns.push(look_ups.carry_out(run, reply)?);
            continue;
        }
        match read(&reply) {
            Ok(answer) => return Ok(answer),
            Err(problem) if may_try_again => {
                let turn = turns.last_mut().expect("there is the turn that was answered");
                // The model has seen the nonce, so its reply may hold it.
                turn.nonce = message::nonce();
                turn.add_data(&format!("Your reply on try {tries}:"), reply);
                turn.add_data("It was rejected because:", run.secrecy.hider().hide(&problem.message));
                tries += 1;
            }
            Err(problem) if form.is_asked_again() => {
                return Err(Error::new(problem.kind, format!("no valid answer in {tries} tries: {problem}")));
            }
            Err(problem) => return Err(problem),
        }
    }
}

fn prompt(run: Run, turns: &[Turn], look_ups: &LookUps, is_live: bool) -> Prompt {
    let role = if is_live { Role::LiveAnswer } else { Role::Answer };
    let may_be_followed_up = !run.job.form.is_gate() && !run.settings.incognito;
    let shared_turns = if may_be_followed_up || look_ups.are_possible() { turns.len() } else { 0 };
    Prompt { shared_turns, ..Prompt::new(run.job.setup(), turns.to_vec(), role) }
}
