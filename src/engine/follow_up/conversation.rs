//! The earlier exchanges of a conversation, their secrets, and the files that go on with it.

use super::memory::Memory;
use crate::engine::events::Events;
use crate::engine::facts::Advice;
use crate::engine::gather::attach::GATES_TAKE_NO_GUESS;
use crate::engine::run::Run;
use crate::error::{Error, Result};
use crate::history::{self, Exchange, Options};
use crate::workspace::files::{Choice, FoundBy};
use crate::workspace::{Risk, stale};

const MAX_TURNS: usize = 50;
/// How long a file that a fallback chose is attached again without being named.
const GUESS_LIFETIME_MS: i64 = 15 * 60 * 1000;
const CONFIDENCE_AFTER_MOVE: f64 = 0.7;

/// The earlier exchanges, oldest first. A new question has none.
#[derive(Default)]
pub struct Conversation {
    pub(super) earlier: Vec<Earlier>,
}

/// An exchange, with what the pool still holds of it.
pub(super) struct Earlier {
    pub exchange: Exchange,
    pub memory: Option<Memory>,
}

impl Earlier {
    /// A confined job gets only the stored words of an exchange that was not confined as well.
    /// What was piped to that one, and its secrets, may have come from anywhere.
    fn recall(run: Run, exchange: Exchange) -> Self {
        let reach = &run.job.reach;
        let was_as_confined = exchange.options.confined_to.as_ref().is_some_and(|then| reach.covers(then.as_ref()));
        if reach.folder().is_some() && !was_as_confined {
            return Self { memory: None, exchange: Exchange { input: None, ..exchange } };
        }
        Self { memory: Memory::recall(run, &exchange), exchange }
    }

    /// Whether its secrets were sent then, and must not be now.
    pub fn needs_hiding(&self, run: Run) -> bool {
        self.memory.as_ref().is_some_and(|memory| memory.has_secrets) && !run.settings.send_secrets
    }
}

impl Conversation {
    pub fn resume(run: Run, advice: &mut Advice) -> Self {
        let Some(parent) = &run.job.parent else { return Self::default() };
        let mut exchanges = parent.id.and_then(|id| run.journal.conversation(id)).unwrap_or(vec![parent.clone()]);
        if exchanges.len() > MAX_TURNS {
            run.events.note(&format!("only the last {MAX_TURNS} turns are sent"));
            exchanges.drain(..exchanges.len() - MAX_TURNS);
        }
        let recall = |exchange| Earlier::recall(run, exchange);
        let mut conversation = Self { earlier: exchanges.into_iter().map(recall).collect() };
        conversation.take_over_secrets(run);

        if let Some(error) = &run.job.lost_recipe {
            run.events.note(&format!("going on without the conversation's recipe: {error}"));
        }
        let risk = run.journal.place().risk(&parent.place);
        advice.risk = Some(risk);
        if risk == Risk::High {
            let branch = parent.place.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
            let files = if parent.files.is_empty() { "" } else { "; its files are not attached" };
            run.events.note(&format!("warning: that question was asked in {}{branch}{files}", parent.place.root));
        } else {
            let is_lost = parent.answer_masked && !run.secrecy.stands_in(&parent.answer);
            advice.stale = advise_on_recall(parent, is_lost, run.events).stale;
        }
        conversation
    }

    fn take_over_secrets(&mut self, run: Run) {
        let newest = self.earlier.iter_mut().rev().find_map(|earlier| earlier.memory.as_mut()?.vault.take());
        // A gate has stricter rules for what a placeholder may stand for.
        if let Some(vault) = newest
            && run.policy.is_lenient
        {
            run.secrecy.inherit(vault);
        }
        for Earlier { exchange, .. } in &mut self.earlier {
            for text in [&mut exchange.question, &mut exchange.answer].into_iter().chain(&mut exchange.input) {
                // This reserves the numbers of its placeholders, so that no new secret takes one.
                *text = run.secrecy.hider().adopt(text);
            }
        }
    }

    /// The files of the last turn, to be read afresh, and the options of each turn that had them, newest first.
    pub fn files_to_reuse(&self, run: Run) -> Result<(Vec<Choice>, Vec<Options>)> {
        let Some(Earlier { exchange: parent, .. }) = self.earlier.last() else { return Ok(Default::default()) };
        let factor = match run.journal.place().risk(&parent.place) {
            Risk::Low => 1.0,
            Risk::Medium => CONFIDENCE_AFTER_MOVE,
            Risk::High => return Ok(Default::default()),
        };
        let mut files = Vec::new();
        for mut file in parent.files.iter().cloned() {
            if is_still_attached(run, &file)? {
                file.source = FoundBy::FollowUp;
                file.confidence = (file.confidence * factor * 100.0).ceil() / 100.0;
                files.push(file);
            }
        }
        let names_files = |turn: &Earlier| turn.exchange.files.iter().any(|file| file.source != FoundBy::FollowUp);
        let since_named = &self.earlier[self.earlier.iter().rposition(names_files).unwrap_or(0)..];
        Ok((files, since_named.iter().rev().map(|turn| turn.exchange.options.clone()).collect()))
    }
}

fn is_still_attached(run: Run, file: &Choice) -> Result<bool> {
    // A pipe cannot be read again. What came through it is in the pool, if anywhere.
    if file.content_hash.is_none() {
        return Ok(false);
    }
    if file.is_folder {
        return Ok(true);
    }
    let name = &file.name;
    if !run.policy.is_lenient {
        // A gate that lacks its file, or has the wrong one, could open. Reading a missing one fails.
        return match file.guessed_at {
            Some(_) => Err(Error::usage(format!("cannot attach {name}: a search chose it")).hint(GATES_TAKE_NO_GUESS)),
            None => Ok(true),
        };
    }
    let has_expired = file.guessed_at.is_some_and(|then| history::now() >= then + GUESS_LIFETIME_MS);
    if has_expired {
        run.events.note(&format!("{name} is no longer attached; name it again with -f"));
        return Ok(false);
    }
    if !file.location().is_file() {
        run.events.note(&format!("{name} is gone, and the model is told so; name its successor with -f"));
        return Ok(false);
    }
    Ok(true)
}

/// Says if a stored answer lacks its secrets, or if what it was about has changed.
pub fn advise_on_recall(exchange: &Exchange, lacks_secrets: bool, events: &dyn Events) -> Advice {
    if lacks_secrets {
        events.note("secrets in the earlier answer were masked when it was stored");
    }
    let had_content = exchange.piped || !exchange.files.is_empty();
    let stale = if had_content { stale::check(&exchange.place, &exchange.files) } else { None };
    if let Some(stale) = &stale {
        events.note(&stale.warning);
    }
    Advice { stale, risk: None }
}
