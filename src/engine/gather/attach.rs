//! The files of `-f`: finding them, and reading them.

use super::{Loader, Piece};
use crate::engine::Run;
use crate::error::{Context, Error, Kind, Result};
use crate::history;
use crate::input::{Body, Stream};
use crate::text::counted;
use crate::workspace::files::{self, Choice, Expansion};
use crate::workspace::stale;
use std::collections::HashSet;
use std::fs::DirEntry;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

/// Judging the wrong file could open it.
pub const GATES_TAKE_NO_GUESS: &str = "a gate does not search for files; give -f the full path";

/// The files that the paths mean, in order, each once.
pub fn find(loader: &Loader, paths: &[PathBuf]) -> Result<Vec<Choice>> {
    let run = loader.run;
    // `None` stands for a path that must be searched for.
    let mut found: Vec<Option<Choice>> = Vec::new();
    let mut lost = Vec::new();
    let mut skipped = loader.skipped.borrow_mut();
    for path in paths {
        run.job.reach.check(path)?;
        if let Some(expansion) = files::expand(path, loader.limit.cap(), &run.job.reach)? {
            mention_ignored(run, path, &expansion);
            found.extend(expansion.files.into_iter().map(Some));
            skipped.extend(expansion.skipped_binary.iter().map(|path| path.to_string_lossy().into_owned()));
        } else if path.symlink_metadata().is_err_and(|error| error.kind() == NotFound) {
            found.push(None);
            lost.push(path.clone());
        } else {
            found.push(Some(Choice::as_given(path)));
        }
    }
    if !skipped.is_empty() {
        run.events.note(&format!("skipped {}", counted(skipped.len(), "binary file")));
    }
    let mut guessed = search(run, &lost)?.into_iter();
    let mut seen = HashSet::new();
    let all = found.into_iter().filter_map(|choice| choice.or_else(|| guessed.next()));
    Ok(all.filter(|choice| seen.insert(choice.location())).collect())
}

/// A folder of logs is often ignored as a whole. Only its top is looked at, since ignored folders can be huge.
fn mention_ignored(run: Run, folder: &Path, expansion: &Expansion) {
    let Ok(entries) = folder.read_dir() else { return };
    let known: HashSet<PathBuf> = (expansion.files.iter().map(Choice::location))
        .chain(expansion.skipped_binary.iter().map(|path| Choice::as_given(path).location()))
        .collect();
    let is_ignored = |entry: &DirEntry| {
        let is_visible_file = entry.file_type().is_ok_and(|kind| kind.is_file())
            && !entry.file_name().as_encoded_bytes().starts_with(b".");
        is_visible_file && !known.contains(&Choice::as_given(&entry.path()).location())
    };
    let names: Vec<_> = entries.flatten().filter(is_ignored).map(|entry| entry.file_name()).collect();
    if let Some(first) = names.iter().min() {
        let count = counted(names.len(), "ignored file");
        run.events.note(&format!("left out {count} in {}, such as {}", folder.display(), first.display()));
    }
}

/// One walk over the workspace finds them all.
fn search(run: Run, lost: &[PathBuf]) -> Result<Vec<Choice>> {
    let Some(first) = lost.first() else { return Ok(Vec::new()) };
    if run.job.form.is_gate() {
        return Err(files::missing(first).hint(GATES_TAKE_NO_GUESS));
    }
    let guessed = files::search(lost, run.journal.place(), &run.job.reach, history::now())?;
    for file in &guessed {
        run.events.note(&format!("using {}", file.name));
    }
    Ok(guessed)
}

/// Also notes in each choice what its file held.
pub fn read(loader: &Loader, files: &mut [Choice]) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut in_memory = 0;
    for file in files {
        let body = loader.read(&open(loader.run, file)?, None)?;
        file.content_hash = content_hash(&file.location(), &body);
        let body = super::shorten_diff(loader.run, body);
        in_memory += body.text().map_or(0, str::len);
        loader.limit.check_memory(in_memory)?;
        pieces.push(Piece { name: Some(file.name.clone()), body, is_log: false });
    }
    if loader.run.job.form.is_gate() && !pieces.is_empty() && pieces.iter().all(|piece| piece.body.is_blank()) {
        return Err(Error::new(Kind::Undecided, "the gate cannot decide: the attached files are empty"));
    }
    // A script with one NUL in it counts as binary, so a gate must know what it has not seen.
    let skipped = loader.skipped.take();
    if loader.run.job.form.is_gate() && !skipped.is_empty() {
        let name = Some("the names of files that were left out as binary".into());
        pieces.push(Piece { name, body: Body::of_text(skipped.join("\n")), is_log: false });
    }
    Ok(pieces)
}

pub fn open(run: Run, file: &Choice) -> Result<Stream> {
    let opened = run.job.reach.open(&file.location());
    Ok(Stream::new(opened.context(Kind::Usage, format_args!("cannot attach {}", file.name))?, &file.name))
}

/// `None` for a pipe, which cannot be read again.
fn content_hash(path: &Path, body: &Body) -> Option<String> {
    /// Up to here the digest is surely of the bytes, so the file need not be read twice.
    const SMALL: usize = 1 << 20;
    match body {
        Body::InMemory { bytes, .. } if (1..SMALL).contains(&bytes.len()) && path.is_file() => {
            Some(stale::hash_of_bytes(bytes))
        }
        _ => stale::content_hash(path),
    }
}
