//! The tool `ask`.

use super::arguments::checked_path;
use super::call::ToolCall;
use super::report::{MAX_ANSWER, ToolReport};
use crate::engine::Input;
use crate::error::{Error, Result};
use crate::inquiry::{Extent, Inquiry, Start, Which};
use crate::workspace::files::Choice;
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

pub fn run(call: &ToolCall, arguments: Arguments) -> Result<ToolReport> {
    let question = arguments.question;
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
        Some(FollowUp::OnLast(true)) => Start::within(call.reach()?, Which::Last, &call.env)?,
        Some(FollowUp::On(id)) => Start::within(call.reach()?, Which::Id(id), &call.env)?,
    };
    let extent = start.parent.map_or(Extent::Alone, Extent::FollowUp);
    let inquiry = Inquiry { question, recipe: arguments.recipe, extent, ..Inquiry::default() };
    let input = match &path {
        Some(path) => Input { paths: vec![path.clone()], ..Input::default() },
        None => Input { chosen: start.file, ..Input::default() },
    };
    let outcome = call.run(inquiry, input, call)?;

    let mut report = call.report(&outcome);
    report.cut_answer_to(MAX_ANSWER);
    let hint = match (&outcome.product, &path) {
        (Err(_), Some(path)) if outcome.exchange.files.is_empty() => call.near_misses(path),
        (Ok(_), Some(_)) => outcome.exchange.files.first().and_then(mention_guess),
        _ => None,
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
