//! Patterns as a shell reads them: `{a,b}`, `*`, `?`, `[a-z]` and `**`.

use super::walk::is_hidden;
use globset::{GlobBuilder, GlobMatcher};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const MAX_ALTERNATIVES: usize = 1000;

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?']) || text.split_once('[').is_some_and(|(_, rest)| rest.contains(']'))
}

/// What the braces spell out: `a.{c,h}` gives `a.c` and `a.h`. `None` if that is too many.
pub fn alternatives(text: &str) -> Option<Vec<String>> {
    let mut finished = Vec::new();
    let mut pending = vec![text.to_string()];
    while let Some(text) = pending.pop() {
        match innermost_braces(&text) {
            Some((before, choices, after)) => {
                pending.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")));
            }
            None => finished.push(text),
        }
        if finished.len() + pending.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    finished.sort();
    finished.dedup();
    Some(finished)
}

/// The text before, inside and after a pair of braces. As in a shell, a pair without a comma is only text.
fn innermost_braces(text: &str) -> Option<(&str, &str, &str)> {
    let mut opened = Vec::new();
    for (at, brace) in text.match_indices(['{', '}']) {
        if brace == "{" {
            opened.push(at);
        } else if let Some(start) = opened.pop()
            && text[start..at].contains(',')
        {
            return Some((&text[..start], &text[start + 1..at], &text[at + 1..]));
        }
    }
    None
}

/// A pattern without braces. A folder that matches stands for all that is in it.
pub struct Pattern {
    /// The part before the first wildcard.
    pub base: PathBuf,
    parts: Vec<Part>,
}

/// What stands between two slashes.
enum Part {
    /// `**`
    AnyFolders,
    Name {
        glob: GlobMatcher,
        starts_with_dot: bool,
    },
}

/// How a path fits a pattern, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// Something inside it might match.
    OnTheWay,
    Matches,
}

impl Pattern {
    pub fn new(path: &Path) -> Result<Self, globset::Error> {
        let mut base = PathBuf::new();
        let mut parts = Vec::new();
        for name in path {
            let text = name.to_string_lossy();
            // Brackets can be part of a real name, as in `app/[id]/*.tsx`.
            if parts.is_empty() && (!has_wildcard(&text) || base.join(name).exists()) {
                base.push(name);
            } else if text == "**" {
                parts.push(Part::AnyFolders);
            } else {
                let glob = GlobBuilder::new(&text.replace('{', "\\{").replace('}', "\\}")).build()?.compile_matcher();
                parts.push(Part::Name { glob, starts_with_dot: is_hidden(name) });
            }
        }
        // A folder stands for what is in it anyway.
        while matches!(parts.last(), Some(Part::AnyFolders)) {
            parts.pop();
        }
        parts.dedup_by(|a, b| matches!((a, b), (Part::AnyFolders, Part::AnyFolders)));
        Ok(Self { base, parts })
    }

    pub fn is_literal(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether its last part asks for files of this name, as `*.xlsx` does and a bare `*` does not.
    pub fn asks_for(&self, name: &OsStr) -> bool {
        matches!(self.parts.last(), Some(Part::Name { glob, .. }) if glob.glob().glob() != "*" && glob.is_match(name))
    }

    /// For a path below the base.
    pub fn fit(&self, path: &Path) -> Fit {
        fit(&self.parts, &path.iter().collect::<Vec<_>>())
    }
}

fn fit(parts: &[Part], names: &[&OsStr]) -> Fit {
    let Some((part, later_parts)) = parts.split_first() else {
        return if names.iter().any(|name| is_hidden(name)) { Fit::No } else { Fit::Matches };
    };
    let Some((name, later_names)) = names.split_first() else { return Fit::OnTheWay };
    match part {
        Part::AnyFolders if is_hidden(name) => fit(later_parts, names),
        Part::AnyFolders => fit(later_parts, names).max(fit(parts, later_names)),
        Part::Name { starts_with_dot: false, .. } if is_hidden(name) => Fit::No,
        Part::Name { glob, .. } if *name != ".git" && glob.is_match(name) => fit(later_parts, later_names),
        Part::Name { .. } => Fit::No,
    }
}
