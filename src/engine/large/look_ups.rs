//! The rounds in which a model asks for more of the input, and gets it.

use super::fit::Fitted;
use super::shown::Shown;
use super::split::{self, Goal};
use crate::engine::piece;
use crate::engine::run::Run;
use crate::error::{Error, Kind, Result};
use crate::input::{self, Document};
use crate::lookup::{self, Call, MAX_ROUND};
use crate::model::{Content, Coverage};
use crate::prompt::message::Turn;
use crate::prompt::notices;
use crate::text::{clip, flatten};

const MAX_ROUNDS: usize = 4;
/// More in one round would leave each too little room.
const MAX_IN_A_ROUND: usize = 16;

/// The look-ups of one question.
pub struct LookUps<'a> {
    goal: Goal,
    fitted: &'a Fitted,
    /// This or an earlier turn has described them, so the model may use them even if the input is gone.
    are_described: bool,
    has_read_all: bool,
    rounds: usize,
    /// All that were asked for.
    pub calls: &'a mut Vec<String>,
}

impl<'a> LookUps<'a> {
    pub fn new(goal: Goal, fitted: &'a Fitted, were_described: bool, calls: &'a mut Vec<String>) -> Self {
        let are_described = were_described || !fitted.offered.is_empty();
        let has_read_all = fitted.coverage == Coverage::Split && !were_described;
        Self { goal, fitted, are_described, has_read_all, rounds: 0, calls }
    }

    pub fn offer(&self, earlier: &[Turn], turn: &mut Turn) {
        let usages: Vec<&str> = self.fitted.offered.iter().map(|look_up| look_up.usage).collect();
        if !usages.is_empty() {
            let is_whole = self.fitted.shown.iter().all(|shown| shown.is_whole());
            let offer = notices::look_ups(&usages, is_whole, MAX_ROUNDS);
            let is_known = earlier.iter().any(|earlier| earlier.closing.contains(&offer));
            turn.close_with(&if is_known { notices::rounds_left(MAX_ROUNDS) } else { offer });
        }
    }

    pub fn are_possible(&self) -> bool {
        self.are_described
    }

    pub fn are_asked_for_by(&self, reply: &str) -> bool {
        self.are_described && lookup::read_calls(reply).is_some()
    }

    pub fn has_rounds_left(&self) -> bool {
        self.rounds < MAX_ROUNDS
    }

    /// The turn that gives the model its results.
    pub fn carry_out(&mut self, run: Run, reply: String) -> Result<Turn> {
        if !self.has_rounds_left() {
            let why = format!("no answer: the model still wanted to look things up after {MAX_ROUNDS} rounds");
            return Err(Error::new(Kind::Incomplete, why));
        }
        self.rounds += 1;
        run.events.status("looking things up for the model");
        let mut calls = lookup::read_calls(&reply).unwrap_or_default();
        let mut turn = Turn { previous_answer: Some(reply), ..Turn::fresh() };
        if calls.len() > MAX_IN_A_ROUND {
            calls.truncate(MAX_IN_A_ROUND);
            turn.close_with(&format!("[qq: only the first {MAX_IN_A_ROUND} look-ups were carried out.]"));
        }
        let mut results = String::new();
        let mut all_of_it = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            // The model's own words are just above, so a lone result needs no heading.
            let heading =
                if calls.len() > 1 { format!("{}\n", clip(&flatten(&call.to_string()), 120)) } else { String::new() };
            // What one leaves of its share goes to the next.
            let share = MAX_ROUND.saturating_sub(results.len()) / (calls.len() - index);
            let result = self.answer(run, call, share.saturating_sub(heading.len() + 2), &mut all_of_it)?;
            results += &format!("{heading}{}\n\n", result.trim_end());
        }
        turn.add_data("The results:", results.trim_end().into());
        all_of_it.into_iter().for_each(|content| turn.attach(content));
        turn.close_with(&notices::rounds_left(MAX_ROUNDS - self.rounds));
        Ok(turn)
    }

    fn answer(&mut self, run: Run, call: &Call, budget: usize, all_of_it: &mut Vec<Content>) -> Result<String> {
        self.calls.push(call.to_string());
        let Some(scope) = &self.fitted.scope else { return Ok("The input is no longer available.".into()) };
        if call.verb == lookup::SQL.verb {
            run.events.remark(&format!("sql: {}", call.argument.lines().map(str::trim).collect::<Vec<_>>().join(" ")));
        }
        match scope.answer(call, budget, &run.stop())? {
            Some(result) => Ok(result),
            None => self.read_all(run, all_of_it),
        }
    }

    /// Says how it went. A limit is the model's to work around; any other failure ends the question.
    fn read_all(&mut self, run: Run, contents: &mut Vec<Content>) -> Result<String> {
        let unseen = self.fitted.shown.iter().filter(|shown| !shown.is_whole());
        let unseen: Vec<Document> = unseen.map(to_read).collect();
        if self.has_read_all || unseen.is_empty() {
            return Ok("All of it was read for this question already.".into());
        }
        let requests_before = run.gateway.tally().requests;
        match read(run, unseen, &self.goal) {
            Ok(read) => {
                *contents = read;
                self.has_read_all = true;
                Ok("It follows.".into())
            }
            Err(error)
                if matches!(error.kind, Kind::Usage | Kind::OverBudget)
                    && run.gateway.tally().requests == requests_before =>
            {
                let remedy = error.hint.as_deref().unwrap_or("raise that limit to allow it");
                run.events
                    .note(&format!("the model asked to read all of the input, which was refused: {error}; {remedy}"));
                Ok(notices::READ_ALL_IS_REFUSED.into())
            }
            Err(error) => Err(error),
        }
    }
}

/// The model has a page's text if that fitted, and then it is the source that it wants.
fn to_read(shown: &Shown) -> Document {
    shown.partly_seen_text().unwrap_or_else(|| shown.document.clone())
}

/// A PDF itself if it can be sent, and the texts: whole if they fit, and else as notes.
fn read(run: Run, mut texts: Vec<Document>, goal: &Goal) -> Result<Vec<Content>> {
    let mut contents = Vec::new();
    if let Some((place, pdf)) = input::pdf_to_send(texts.iter()) {
        let body = pdf.clone();
        contents.push(Content { name: texts.remove(place).name, body });
    }
    if texts.iter().map(Document::size).sum::<usize>() > run.settings.max_input {
        contents.push(Content::piped(split::notes(run, &texts, goal)?));
    } else {
        contents.extend(texts.iter().map(piece::whole).collect::<Result<Vec<_>>>()?);
    }
    split::check_can_send(run, &contents)?;
    Ok(contents)
}
