//! Finding the files that `-f` means.

mod expand;
mod formats;
mod pattern;
mod search;
mod walk;

pub use expand::{Expansion, expand};
pub use formats::is_convertible;
pub use search::{near_misses, search};

use crate::error::Error;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// How a file was found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FoundBy {
    AsGiven,
    WorkspaceRoot,
    UniqueSuffix,
    FollowUp,
}

/// A file that was chosen. History stores these as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub path: String,
    /// What the model is told that the file is called.
    pub name: String,
    pub source: FoundBy,
    pub confidence: f64,
    /// When a fallback chose it, in Unix milliseconds.
    pub guessed_at: Option<i64>,
    /// Of the bytes that were read. `None` for a pipe, which cannot be read again.
    #[serde(rename = "digest")]
    pub content_hash: Option<String>,
    /// It stands for a whole folder or pattern, which a follow-up expands again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_folder: bool,
    /// `path` is lossy if the name is not UTF-8.
    #[serde(skip)]
    exact: Option<PathBuf>,
}

impl Choice {
    pub fn as_given(path: &Path) -> Self {
        let absolute = std::path::absolute(path).unwrap_or(path.into());
        Self {
            path: absolute.to_string_lossy().into(),
            name: path.to_string_lossy().into(),
            source: FoundBy::AsGiven,
            confidence: 1.0,
            guessed_at: None,
            content_hash: None,
            is_folder: false,
            exact: Some(absolute),
        }
    }

    pub fn location(&self) -> PathBuf {
        self.exact.clone().unwrap_or_else(|| self.path.clone().into())
    }
}

/// What a shell would make of a leading `~`. An agent's config, or a quoted pattern, has not been through one.
pub fn with_home(path: &Path) -> PathBuf {
    match path.strip_prefix("~").map(|rest| (std::env::home_dir(), rest)) {
        Ok((Some(home), rest)) => home.join(rest),
        _ => path.into(),
    }
}

pub fn missing(path: &Path) -> Error {
    cannot_attach(path, "no such file")
}

fn cannot_attach(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::usage(format!("cannot attach {}: {why}", path.display()))
}
