//! Whether a word on the command line was meant as a path.

use crate::workspace::files::is_convertible;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

/// Where relative paths start: the folder of `-C`, which qq has not changed to yet.
pub struct Base(pub PathBuf);

impl Base {
    pub fn has(&self, word: impl AsRef<OsStr>) -> bool {
        let word = word.as_ref();
        !word.is_empty() && self.0.join(word).symlink_metadata().is_ok()
    }

    /// It exists, or is a pattern that matches.
    pub fn stands_for_something(&self, word: &OsStr) -> bool {
        self.has(word) || self.matches_of(word).is_some()
    }

    /// Files that exist, under a name that is hardly a word: it has a dot, a slash or a capital. A hidden file is
    /// more often asked about than meant, as in `qq explain .env`, and may be private.
    pub fn is_plainly_a_file(&self, word: &OsStr) -> bool {
        let is_meant = |path: &PathBuf| !is_hidden(path) && self.0.join(path).is_file();
        let is_no_word = word.to_string_lossy().contains(|c: char| matches!(c, '.' | '/') || c.is_uppercase());
        is_process_substitution(word) || (is_no_word && self.expand_as_a_shell(word).iter().all(is_meant))
    }

    /// Such as `src/` or `.`. A folder elsewhere, as in `qq explain /etc`, is more often asked about than meant.
    pub fn is_plainly_a_folder(&self, word: &OsStr) -> bool {
        let path = Path::new(word);
        let is_below = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let is_no_word = word == "." || word.as_encoded_bytes().contains(&b'/');
        is_no_word && is_below && !is_hidden(path) && self.0.join(path).is_dir()
    }

    /// For the words after a quoted question. One that exists makes all of them paths, so that a misspelt one is an
    /// error and not a word. `node.js` may be a word, so a name that does not exist must be one that data has,
    /// unless `any_name` will do.
    pub fn are_paths(&self, operands: &[OsString], any_name: bool) -> bool {
        let is_meant = |word: &OsString| {
            let word = word.to_string_lossy();
            is_pattern(&word)
                || self.is_in_a_folder(&word)
                || (looks_like_a_file(&word) && (any_name || is_data(&word)))
        };
        !operands.is_empty() && (operands.iter().any(|word| self.has(word)) || operands.iter().all(is_meant))
    }

    fn is_in_a_folder(&self, word: &str) -> bool {
        let first = word.split_once('/').map_or("", |(first, _)| first);
        !first.is_empty() && !word.contains(char::is_whitespace) && self.0.join(first).is_dir()
    }

    /// What the shell would have made of the word, had qq's hook not left wildcards alone.
    /// Unlike a pattern after `-f`, that includes ignored files and pictures.
    pub fn expand_as_a_shell(&self, word: &OsStr) -> Vec<PathBuf> {
        self.matches_of(word).unwrap_or_else(|| vec![word.into()])
    }

    /// `None` unless the word is a pattern that matches something.
    fn matches_of(&self, word: &OsStr) -> Option<Vec<PathBuf>> {
        let has_wildcard = |word: &&str| word.contains(['*', '?', '[']) && !word.contains("**");
        let pattern = word.to_str().filter(has_wildcard).filter(|pattern| !self.has(pattern))?;
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let whole = Path::new(&glob::Pattern::escape(&self.0.to_string_lossy())).join(pattern);
        let matches = glob::glob_with(&whole.to_string_lossy(), options).ok()?.flatten();
        let found: Vec<PathBuf> = matches.map(|path| path.strip_prefix(&self.0).unwrap_or(&path).into()).collect();
        if found.is_empty() { None } else { Some(found) }
    }
}

fn is_data(name: &str) -> bool {
    const ENDINGS: [&str; 10] = ["log", "txt", "csv", "tsv", "json", "jsonl", "html", "diff", "patch", "png"];
    is_convertible(name) || name.rsplit('.').next().is_some_and(|ending| ENDINGS.contains(&ending))
}

fn is_hidden(path: &Path) -> bool {
    path.components().any(|part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".")))
}

/// Such as `*.rs`, but not the regular expression `.*`.
pub fn is_pattern(word: &str) -> bool {
    word.contains('*') && looks_like_a_file(word)
}

/// One word that ends in an extension, and is no URL.
pub fn looks_like_a_file(word: &str) -> bool {
    let extension = Path::new(word).extension().and_then(OsStr::to_str).unwrap_or_default();
    extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && !word.contains(char::is_whitespace)
        && !word.contains("://")
}

/// What bash and zsh put in place of `<(…)`.
pub fn is_process_substitution(word: &OsStr) -> bool {
    let path = Path::new(word);
    let is_descriptor = path.parent().is_some_and(|folder| folder == "/dev/fd" || folder == "/proc/self/fd");
    is_descriptor && path.exists()
}
