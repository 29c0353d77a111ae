//! Finding the file that `-f` means.

use super::Place;
use crate::error::{Error, Result};
use ignore::{WalkBuilder, WalkState};
use serde::{Deserialize, Serialize};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

const MAX_LISTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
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
    pub source: Source,
    pub confidence: f64,
    /// When a fallback chose it, in Unix milliseconds.
    pub guessed_at: Option<i64>,
    /// Of the bytes that were read. `None` for a pipe, which cannot be read again.
    pub digest: Option<String>,
    /// `path` is lossy if the name is not UTF-8.
    #[serde(skip)]
    exact: Option<PathBuf>,
}

impl Choice {
    pub fn as_given(path: &Path) -> Self {
        let absolute = std::path::absolute(path).unwrap_or(path.into());
        let (path, name) = (absolute.to_string_lossy().into(), path.to_string_lossy().into());
        Self {
            path,
            name,
            source: Source::AsGiven,
            confidence: 1.0,
            guessed_at: None,
            digest: None,
            exact: Some(absolute),
        }
    }

    pub fn location(&self) -> PathBuf {
        self.exact.clone().unwrap_or_else(|| self.path.clone().into())
    }
}

/// Finds paths that do not exist as given, in one walk over the workspace.
pub fn search(wanted: &[PathBuf], place: &Place, now: i64) -> Result<Vec<Choice>> {
    let root = Path::new(&place.root);
    let endings: Vec<&Path> = wanted.iter().map(|path| path.strip_prefix(".").unwrap_or(path)).collect();
    let searchable =
        |path: &Path| place.worktree.is_some() && path.components().all(|part| matches!(part, Component::Normal(_)));
    if let Some(index) = endings.iter().position(|path| !searchable(path)) {
        return Err(missing(&wanted[index]));
    }
    let direct: Vec<PathBuf> = endings.iter().map(|ending| root.join(ending)).collect();
    let mut found = walk(root, &endings, Some(direct.clone()));
    if !direct.iter().all(|path| found.contains(path)) {
        found = walk(root, &endings, None);
    }
    // A linked worktree below the root belongs to another branch; a submodule does not.
    let in_other_worktree = |path: &Path| {
        let mut nested = path
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != root)
            .filter(|folder| folder.join(".git").is_file());
        nested.any(|folder| Place::of(folder).worktree.is_some_and(|name| name != "main"))
    };
    found.retain(|path| !in_other_worktree(path));
    found.sort();

    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
    let choose = |(ending, direct): (&&Path, &PathBuf)| {
        let matches: Vec<&PathBuf> =
            found.iter().filter(|path| path.strip_prefix(root).is_ok_and(|path| path.ends_with(ending))).collect();
        let (path, source, confidence) = match matches[..] {
            _ if matches.contains(&direct) => (direct, Source::WorkspaceRoot, 0.9),
            [only] => (only, Source::UniqueSuffix, 0.8),
            [] => return Err(missing(ending)),
            _ => {
                let mut names: Vec<String> = matches.iter().take(MAX_LISTED).map(|path| name(path)).collect();
                names.extend((matches.len() > MAX_LISTED).then(|| "...".into()));
                return Err(Error::usage(format!(
                    "cannot attach {}: {} files match: {}",
                    ending.display(),
                    matches.len(),
                    names.join(", ")
                )));
            }
        };
        Ok(Choice { name: name(path), source, confidence, guessed_at: Some(now), ..Choice::as_given(path) })
    };
    endings.iter().zip(&direct).map(choose).collect()
}

pub fn missing(path: &Path) -> Error {
    Error::usage(format!("cannot attach {}: no such file", path.display()))
}

/// Regular files that are neither ignored nor hidden. With `only`, just the way to those is walked.
fn walk(root: &Path, endings: &[&Path], only: Option<Vec<PathBuf>>) -> Vec<PathBuf> {
    let mut walker = WalkBuilder::new(root);
    if let Some(only) = only {
        walker.threads(1).filter_entry(move |entry| only.iter().any(|path| path.starts_with(entry.path())));
    }
    let found = Mutex::new(Vec::new());
    let names: Vec<_> = endings.iter().filter_map(|ending| ending.file_name()).collect();
    walker.build_parallel().run(|| {
        Box::new(|entry| {
            if let Ok(entry) = entry
                && names.contains(&entry.file_name())
                && entry.file_type().is_some_and(|kind| kind.is_file())
                // A `!pattern` in .gitignore would let a hidden file through.
                && !entry.path().iter().rev().take(entry.depth()).any(|part| part.as_encoded_bytes().starts_with(b"."))
            {
                found.lock().expect("no holder panics").push(entry.into_path());
            }
            WalkState::Continue
        })
    });
    found.into_inner().expect("no holder panics")
}
