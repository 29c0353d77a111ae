//! The files of `-f`: finding them, and reading them.

use super::reader::Reader;
use super::{diff, folder};
use crate::engine::piece::{self, Origin, Piece};
use crate::engine::run::Run;
use crate::error::{Error, Kind, Result};
use crate::history;
use crate::input;
use crate::model::Content;
use crate::text::counted;
use crate::workspace::files::{self, Choice, Expansion};
use crate::workspace::stale;
use std::collections::HashSet;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

/// Judging the wrong file could open it.
pub const GATES_TAKE_NO_GUESS: &str = "a gate does not search for files; give -f the full path";
/// How many of the skipped files are named to the user, and to a model that is no gate.
const NAMED_TO_USER: usize = 3;
const NAMED_TO_MODEL: usize = 10;

/// The files that a question is about.
#[derive(Default)]
pub struct Attached {
    groups: Vec<Group>,
    /// The files of folders that are not text.
    skipped: Vec<String>,
}

/// What one path stands for.
struct Group {
    files: Vec<Choice>,
    is_expanded: bool,
    /// A folder that is too large to send whole. History has it in place of its files, which may be 100,000.
    as_one: Option<Choice>,
}

impl Group {
    fn of_file(file: Choice) -> Self {
        Self { files: vec![file], is_expanded: false, as_one: None }
    }
}

impl Attached {
    /// The files that the paths mean, in order.
    pub fn find(run: Run, paths: &[PathBuf]) -> Result<Self> {
        let mut attached = Self::default();
        // Each with the place that its file will take.
        let mut lost = Vec::new();
        for (place, path) in paths.iter().enumerate() {
            run.job.reach.check(path)?;
            if attached.add_folder(run, path, Choice::as_given(path))? {
                continue;
            }
            if path.symlink_metadata().is_err_and(|error| error.kind() == NotFound) {
                lost.push((place, path.clone()));
            }
            attached.add(Choice::as_given(path));
        }
        let (places, lost): (Vec<usize>, Vec<PathBuf>) = lost.into_iter().unzip();
        for (place, guessed) in places.into_iter().zip(search(run, &lost)?) {
            attached.groups[place] = Group::of_file(guessed);
        }
        Ok(attached)
    }

    /// The files of an earlier turn, and its folders as they are now.
    pub fn again(run: Run, choices: Vec<Choice>) -> Result<Self> {
        let mut attached = Self::default();
        for choice in choices {
            // The name as it was typed keeps the files' names short, where it still leads to the same place.
            let is_same_place = Choice::as_given(choice.name.as_ref()).path == choice.path;
            let path = if is_same_place { choice.name.clone().into() } else { choice.location() };
            if !choice.is_folder || !attached.add_folder(run, &path, choice.clone())? {
                attached.add(choice);
            }
        }
        Ok(attached)
    }

    pub fn add(&mut self, file: Choice) {
        self.groups.push(Group::of_file(file));
    }

    /// False if the path is neither a folder nor a pattern.
    fn add_folder(&mut self, run: Run, path: &Path, mut choice: Choice) -> Result<bool> {
        let Some(expansion) = files::expand(path, run.policy.cap(), &run.job.reach)? else { return Ok(false) };
        let Expansion { files, skipped_binary, ignored, bytes } = expansion;
        // A folder of logs is often ignored as a whole.
        if let Some(first) = ignored.iter().filter_map(|path| path.file_name()).min() {
            let count = counted(ignored.len(), "ignored file");
            run.events.note(&format!("left out {count} in {}, such as {}", path.display(), first.display()));
        }
        self.skipped.extend(skipped_binary.iter().map(|path| path.to_string_lossy().into_owned()));
        choice.is_folder |= bytes > run.settings.max_input as u64;
        self.groups.push(Group { files, is_expanded: true, as_one: Some(choice).filter(|choice| choice.is_folder) });
        Ok(true)
    }

    /// Names the skipped files to the user, and gives their names for the model. A gate gets every one, since it
    /// must know what it has not seen.
    pub fn mention_skipped(&self, run: Run) -> Option<Content> {
        let names = |most: usize, between: &str| {
            let more = self.skipped.len().saturating_sub(most);
            let named = self.skipped[..self.skipped.len() - more].join(between);
            if more > 0 { format!("{named}{between}and {more} more") } else { named }
        };
        self.skipped.first()?;
        run.events.note(&format!(
            "skipped {} as not plain text: {}",
            counted(self.skipped.len(), "file"),
            names(NAMED_TO_USER, ", ")
        ));
        let text =
            run.secrecy.hider().hide(&names(if run.policy.is_lenient { NAMED_TO_MODEL } else { usize::MAX }, "\n"));
        Some(Content::text(Some("the names of files that were left out as not plain text".into()), text))
    }

    /// Reads each file once, and adds it to `recorded` with a hash of what it held.
    pub fn read(self, reader: &mut Reader, recorded: &mut Vec<Choice>) -> Result<Vec<Piece>> {
        let run = reader.run;
        let mut pieces = Vec::new();
        let mut seen = HashSet::new();
        let mut size = 0;
        for mut group in self.groups {
            let first = pieces.len();
            group.files.retain(|file| seen.insert(file.location()));
            if let Some(mut folder) = group.as_one {
                let (read, hash) = folder::read(reader, &group.files, Origin::File(recorded.len()))?;
                folder.content_hash = Some(hash);
                recorded.push(folder);
                size += piece::text_size(&read);
                pieces.extend(read);
                group.files.clear();
            }
            for mut file in group.files {
                let (stream, loaded, name) = reader.read_choice(&file)?;
                let origin = if stream.position().is_some() { Origin::File(recorded.len()) } else { Origin::Pipe };
                file.content_hash = content_hash(&file, origin, loaded.original.as_ref());
                recorded.push(file);
                let mut read = Piece::all_of(loaded, origin, Some(name));
                diff::shorten(run, &mut read)?;
                size += piece::text_size(&read);
                run.policy.check(size)?;
                pieces.extend(read);
            }
            if group.is_expanded {
                mark_if_mostly_source(&mut pieces[first..]);
            }
        }
        if !run.policy.is_lenient && !pieces.is_empty() && pieces.iter().all(Piece::is_blank) {
            return Err(Error::new(Kind::Undecided, "the gate cannot decide: the attached files are empty"));
        }
        Ok(pieces)
    }
}

/// By the number of files, so that one large fixture does not make a repository a table.
fn mark_if_mostly_source(folder: &mut [Piece]) {
    let count = |kinds: &[input::Kind]| {
        folder.iter().filter_map(Piece::document).filter(|document| kinds.contains(&document.kind)).count()
    };
    let written = count(&[input::Kind::Source, input::Kind::Prose]);
    // A repository's generated manual may have ten pages for each file of source. A saved site has hardly any source.
    let pages = count(&[input::Kind::Page]).min(written * 10);
    let is_mostly_source = (written + pages) * 2 > folder.len();
    folder.iter_mut().for_each(|piece| piece.is_among_source = is_mostly_source);
}

/// One walk over the workspace finds them all.
fn search(run: Run, lost: &[PathBuf]) -> Result<Vec<Choice>> {
    let Some(first) = lost.first() else { return Ok(Vec::new()) };
    if !run.policy.is_lenient {
        return Err(files::missing(first).hint(GATES_TAKE_NO_GUESS));
    }
    let guessed = files::search(lost, run.journal.place(), &run.job.reach, history::now())?;
    for file in &guessed {
        run.events.note(&format!("using {}", file.name));
    }
    Ok(guessed)
}

/// `None` for a pipe, which cannot be read again.
fn content_hash(file: &Choice, origin: Origin, original: Option<&input::Original>) -> Option<String> {
    /// Up to here the hash is surely of the bytes, so the file need not be read twice.
    const SMALL: usize = 1 << 20;
    match original.map(input::Original::bytes) {
        _ if origin == Origin::Pipe => None,
        Some(bytes) if bytes.len() < SMALL => Some(stale::hash_of_bytes(bytes)),
        _ => stale::content_hash(&file.location()),
    }
}
