//! One question and one answer: plain, gated, checked or a command.

use super::draft::Draft;
use super::follow_up::{Conversation, Memory, Replay};
use super::gateway::Prompt;
use super::gather::{self, Gathered};
use super::large::{self, Goal, LookUps};
use super::outcome::Facts;
use super::{Answer, Input, Judgement, Product, Run};
use crate::backend::Role;
use crate::error::{Error, Kind, Result};
use crate::model::{Coverage, Verdict};
use crate::prompt::message::{self, Turn};
use crate::prompt::{Form, notices, verdict};
use crate::workspace::diff::Diff;
use crate::workspace::files::FoundBy;
use crate::{secrets, text};

/// For an answer that must fit a schema or a set of labels.
const MAX_TRIES: usize = 3;

pub fn run(run: Run, input: Input, facts: &mut Facts) -> Result<Product> {
    let conversation = Conversation::resume(run, &mut facts.advice);
    let gathered = gather::gather(run, input, &conversation, facts)?;
    run.events.status("waiting for the model");
    ask(run, conversation, gathered, facts)
}

fn ask(run: Run, conversation: Conversation, gathered: Gathered, facts: &mut Facts) -> Result<Product> {
    let has_lost_secrets = conversation.has_lost_secrets();
    let has_partial_view = conversation.has_partial_view();
    let earlier = conversation.replay(run, gathered.pieces, &facts.files)?;
    if run.job.form.is_gate() {
        check_gate_can_see(run, &earlier, facts)?;
    }
    let goal = Goal::new(run, &facts.question, &earlier.turns, earlier.last_answer.as_deref());
    let fitted = large::fit(run, earlier.new_pieces, &goal)?;
    let coverages = [fitted.coverage, facts.coverage, earlier.coverage];
    facts.coverage = coverages.into_iter().find(|coverage| *coverage != Coverage::Whole).unwrap_or_default();

    let mut turn = run.job.turn(&facts.question);
    turn.nonce.clone_from(&run.journal.nonce);
    turn.previous_answer = earlier.last_answer;
    for content in &fitted.contents {
        turn.attach(content.clone());
    }
    add_instructions(run, &mut turn);
    let mut look_ups = LookUps::new(goal, earlier.unseen, &fitted, has_partial_view);
    look_ups.offer(&mut turn);
    let closing = turn.closing.clone();
    let mut turns = earlier.turns;
    turns.push(turn);

    let reply = converse(run, turns, &mut look_ups)?;
    if let Some(opens_on) = run.job.form.opens_on() {
        return Ok(Product::Judgement(judgement(&reply, opens_on, gathered.piped_bytes)));
    }
    Memory::keep(run, fitted, &facts.files, gathered.gate_view, closing);
    Ok(Product::Answer(answer(run, reply, has_lost_secrets)))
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

fn judgement(reply: &str, opens_on: Verdict, bytes: Vec<u8>) -> Judgement {
    let (verdict, reason) = verdict::read(reply);
    Judgement { verdict, reason: reason.into(), is_open: verdict == opens_on, bytes }
}

fn answer(run: Run, reply: String, has_lost_secrets: bool) -> Answer {
    let is_json = run.job.form.is_json();
    let text = text::strip(&run.secrecy.restore(&reply, is_json));
    if has_lost_secrets && secrets::has_placeholder(&text) && run.job.built_in().is_none() {
        run.events.note("the earlier secrets are no longer known, so the answer keeps their placeholders");
    }
    Answer { text, is_json, with_placeholders: reply }
}

fn add_instructions(run: Run, turn: &mut Turn) {
    if run.job.built_in().is_some_and(|recipe| recipe.diff == Some(Diff::Branch))
        && let Some(branch) = &run.journal.place().branch
    {
        turn.add_data("The branch:", branch.clone());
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
        let mut draft = Draft::new(run.events, run.secrecy, look_ups.are_possible());
        let reply =
            run.gateway.ask(prompt(run, &turns, look_ups), worth_keeping, &mut |progress| draft.take(progress))?;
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
                turn.add_data("It was rejected because:", problem.message);
                tries += 1;
            }
            Err(problem) if form.is_asked_again() => {
                return Err(Error::new(problem.kind, format!("no valid answer in {tries} tries: {problem}")));
            }
            Err(problem) => return Err(problem),
        }
    }
}

fn prompt(run: Run, turns: &[Turn], look_ups: &LookUps) -> Prompt {
    let role = if run.job.stream { Role::LiveAnswer } else { Role::Answer };
    let may_be_followed_up = !run.job.form.is_gate() && !run.settings.incognito;
    let shared_turns = if may_be_followed_up || look_ups.are_possible() { turns.len() } else { 0 };
    Prompt { shared_turns, ..Prompt::new(run.job.setup(), turns.to_vec(), role) }
}
