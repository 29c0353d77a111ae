//! The tool `ask`.

use super::call::ToolCall;
use super::report::{MAX_ANSWER, ToolReport};
use super::tools::{checked_path, unless_blank};
use crate::engine::Input;
use crate::error::{Error, Result};
use crate::history::{self, Exchange, History};
use crate::inquiry::{Extent, Inquiry, Which};
use crate::workspace::files::{Choice, FoundBy};
use crate::workspace::{Place, Reach};
use serde::Deserialize;

pub const RECIPES: [&str; 5] = ["commit", "criteria", "pr", "review", "summarize"];

/// A misspelt `file_path` that was ignored would give an answer about no file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    question: Option<String>,
    file_path: Option<String>,
    recipe: Option<String>,
    follow_up: Option<FollowUp>,
    path_feedback: Option<PathFeedback>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "follow_up is true, false or the id of an answer")]
enum FollowUp {
    OnLast(bool),
    On(i64),
}

/// Its `reason` changes nothing.
#[derive(Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum PathFeedback {
    Mismatch { suggested_file_path: String },
}

/// What a follow-up goes on from.
#[derive(Default)]
struct Start {
    parent: Option<i64>,
    /// The file to take if none is named, unless that is left to the conversation.
    file: Option<Choice>,
}

pub fn run(call: &ToolCall, arguments: Arguments) -> Result<ToolReport> {
    let question = unless_blank(arguments.question);
    match &arguments.recipe {
        Some(recipe) if !RECIPES.contains(&recipe.as_str()) => {
            return Err(Error::usage(format!("cannot use the recipe `{recipe}`: allowed are {}", RECIPES.join(", "))));
        }
        None if question.is_none() => return Err(Error::usage("bad arguments: there is no question and no recipe")),
        _ => {}
    }
    let path = match arguments.path_feedback {
        Some(PathFeedback::Mismatch { suggested_file_path }) => Some(checked_path(suggested_file_path)?),
        None => arguments.file_path.map(checked_path).transpose()?,
    };
    let start = match arguments.follow_up {
        None | Some(FollowUp::OnLast(false)) => Start::default(),
        Some(FollowUp::OnLast(true)) => start_from(Which::Last, call)?,
        Some(FollowUp::On(id)) => start_from(Which::Id(id), call)?,
    };
    let extent = start.parent.map_or(Extent::Alone, |id| Extent::FollowUp(Which::Id(id)));
    let inquiry = Inquiry { question, recipe: arguments.recipe, extent, ..Inquiry::default() };
    let input = match &path {
        Some(path) => Input { paths: vec![path.clone()], ..Input::default() },
        None => Input { chosen: start.file, ..Input::default() },
    };
    let outcome = call.run(inquiry, input, call)?;

    let mut report = call.report(&outcome);
    report.cut_answer_to(MAX_ANSWER);
    let hint = match (&outcome.product, &path) {
        (Err(error), Some(path)) => call.near_misses(path, error),
        (Ok(_), Some(_)) => outcome.exchange.files.first().and_then(mention_guess),
        (_, None) => None,
    };
    if let Some(hint) = hint {
        report.hint(&hint);
    }
    Ok(report)
}

fn mention_guess(file: &Choice) -> Option<String> {
    file.guessed_at?;
    Some(format!("there is no such path, so {} was read; if that is the wrong file, send path_feedback", file.path))
}

fn start_from(which: Which, call: &ToolCall) -> Result<Start> {
    let place = Place::here(&call.env);
    let start = match (History::open_existing(&call.env)?, which) {
        (None, _) => Start::default(),
        (Some(history), Which::Last) => start_from_last(&history, &place, call.reach())?,
        (Some(history), Which::Id(id)) if history.stays_within(id, &place, call.reach())? => {
            Start { parent: Some(id), file: None }
        }
        (Some(_), Which::Id(_)) => Start::default(),
    };
    match which {
        _ if start.parent.is_some() || start.file.is_some() => Ok(start),
        Which::Last => Err(Error::usage("cannot follow up: no question was answered on this branch and worktree")),
        Which::Id(id) => Err(Error::usage(format!("cannot follow up: there is no answer {id} about this folder"))),
    }
}

/// History keeps which questions failed, so a path that did is never tried again.
fn start_from_last(history: &History, place: &Place, reach: &Reach) -> Result<Start> {
    let mut file = history.last_file_at(place)?.filter(|file| reach.covers(&file.location()));
    if let Some(file) = &mut file {
        file.source = FoundBy::FollowUp;
    }
    let Some(id) = history.last_at(place, history::this_terminal())?.and_then(|last| last.id) else {
        return Ok(Start { parent: None, file });
    };
    if !history.stays_within(id, place, reach)? {
        return Err(Error::usage("cannot follow up: the last question was about something outside this folder"));
    }
    let conversation = history.conversation(id)?;
    Ok(Start { parent: Some(id), file: file.filter(|file| adds_to(&conversation, file)) })
}

/// The engine attaches a conversation's own files again, all of them. One about a diff or a pipe needs no file.
fn adds_to(conversation: &[Exchange], file: &Choice) -> bool {
    let is_own = conversation.last().is_some_and(|last| last.files.iter().any(|own| own.path == file.path));
    let has_other_content = conversation.iter().any(|exchange| exchange.piped);
    !is_own && !has_other_content && file.location().is_file()
}
