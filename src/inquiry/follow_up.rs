//! Choosing the exchange that a follow-up goes on from.

use crate::config::{ConfigFile, Overrides, Settings};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::history::{self, Exchange, History, Mode};
use crate::text::shell_quote;
use crate::workspace::files::{Choice, FoundBy};
use crate::workspace::{Place, Reach};

/// A stored exchange.
#[derive(Clone, Copy)]
pub enum Which {
    /// The last plain question that was asked here.
    Last,
    Id(i64),
}

impl Which {
    /// `option` is the one that takes an id, for the hint.
    pub fn find(self, env: &Environment, option: &str) -> Result<Exchange> {
        let found = match (History::open_existing(env)?, self) {
            (None, _) => None,
            (Some(history), Self::Id(id)) => history.get(id)?,
            (Some(history), Self::Last) => history.last_at(&Place::here(env), history::this_terminal())?,
        };
        found.ok_or_else(|| match self {
            Self::Id(id) => Error::usage(format!("no such exchange: {id} is not in history")),
            Self::Last => Error::usage("no earlier question: none was answered in this workspace and branch")
                .hint(format!("pick one from `qq --history` with {option} ID")),
        })
    }
}

pub(super) fn find_parent(which: Which, env: &Environment) -> Result<Exchange> {
    let parent = which.find(env, "--from")?;
    if parent.mode == Mode::Each || parent.error.is_some() {
        let id = parent.id.unwrap_or_default();
        return Err(Error::usage(format!("cannot follow up on {id}: it has no single answer")));
    }
    Ok(parent)
}

/// A conversation never moves to another endpoint unasked.
pub(super) fn take_over_profile(
    overrides: &mut Overrides,
    parent: &Exchange,
    env: &Environment,
    file: &ConfigFile,
) -> Result<()> {
    if overrides.profile.is_some() {
        return Ok(());
    }
    let settings = Settings::resolve(overrides, &Default::default(), env, file)?;
    if let Some(usual) = settings.profile_name()
        && parent.profile.as_deref() != Some(usual)
    {
        let theirs = shell_quote(parent.profile.as_deref().unwrap_or_default());
        let error = Error::usage(format!("cannot follow up: that question was not asked under the profile {usual}"));
        return Err(
            error.hint(format!("choose where the conversation goes, with -p {theirs} or -p {}", shell_quote(usual)))
        );
    }
    overrides.profile.clone_from(&parent.profile);
    Ok(())
}

/// What a follow-up goes on from when its caller may see only part of the history.
#[derive(Default)]
pub struct Start {
    pub parent: Option<Which>,
    /// The file to take if none is named, unless that is left to the conversation.
    pub file: Option<Choice>,
}

impl Start {
    pub fn within(reach: &Reach, which: Which, env: &Environment) -> Result<Self> {
        let place = Place::here(env);
        let start = match (History::open_existing(env)?, which) {
            (Some(history), Which::Last) => Self::from_last(&history, &place, reach)?,
            (Some(history), Which::Id(id)) if history.stays_within(id, &place, reach)? => {
                Self { parent: Some(which), file: None }
            }
            _ => Self::default(),
        };
        match which {
            _ if start.parent.is_some() || start.file.is_some() => Ok(start),
            Which::Last => Err(Error::usage("cannot follow up: no question was answered on this branch and worktree")),
            Which::Id(id) => Err(Error::usage(format!("cannot follow up: there is no answer {id} about this folder"))),
        }
    }

    /// History keeps which questions failed, so a path that did is never tried again.
    fn from_last(history: &History, place: &Place, reach: &Reach) -> Result<Self> {
        let mut file = history.last_file_at(place)?.filter(|file| reach.covers(&file.location()));
        if let Some(file) = &mut file {
            file.source = FoundBy::FollowUp;
        }
        let Some(id) = history.last_at(place, history::this_terminal())?.and_then(|last| last.id) else {
            return Ok(Self { parent: None, file });
        };
        if !history.stays_within(id, place, reach)? {
            return Err(Error::usage("cannot follow up: the last question was about something outside this folder"));
        }
        let conversation = history.conversation(id)?;
        Ok(Self { parent: Some(Which::Id(id)), file: file.filter(|file| adds_to(&conversation, file)) })
    }
}

/// The engine attaches a conversation's own files again, all of them. One about a diff or a pipe needs no file.
fn adds_to(conversation: &[Exchange], file: &Choice) -> bool {
    let is_own = conversation.last().is_some_and(|last| last.files.iter().any(|own| own.path == file.path));
    let has_other_content = conversation.iter().any(|exchange| exchange.piped);
    !is_own && !has_other_content && file.location().is_file()
}
