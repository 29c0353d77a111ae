//! The diffs that recipes read when nothing is piped. No git setting changes them, or hides a file from them.

mod blobs;
mod generated;
mod section;
#[cfg(test)]
mod tests;
mod unified;

pub use generated::{is_generated, shorten_generated};
pub use unified::number_lines;

use super::git::{self, Running};
use super::{Cap, Place, Reach, refs::Branch};
use crate::error::{Context, Error, Kind, Result};
use crate::text::{self, Reading};
use blobs::{Blob, Blobs};
use encoding_rs::UTF_8;
use section::{Section, Sections};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

/// Settings that no option of `git diff` overrides.
const SETTINGS: [&str; 5] = [
    "core.autocrlf=false",
    "core.quotePath=false",
    "core.attributesFile=/dev/null",
    "core.bigFileThreshold=512m",
    "diff.suppressBlankEmpty=false",
];
/// git's defaults, spelled out, and none of the programs that a config can name.
const OPTIONS: [&str; 16] = [
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--abbrev=7",
    "-O/dev/null",
    "--unified=3",
    "--inter-hunk-context=0",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--find-renames",
    "-l1000",
    "--submodule=short",
    "--ignore-submodules=none",
];

/// Enough to show a style, in a few hundred tokens.
const RECENT_SUBJECTS: &str = "15";

/// Which changes a recipe reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Diff {
    Staged,
    /// The changes to tracked files that are not staged.
    Unstaged,
    /// The commits since the main branch, and what they change.
    Branch,
}

/// What was read, and what was lost on the way.
#[derive(Debug, Default)]
pub struct DiffText {
    /// Empty if nothing has changed.
    pub text: String,
    pub had_bad_bytes: bool,
    /// A gate's reading could show more.
    pub may_be_tidied: bool,
}

impl Diff {
    pub fn read(self, place: &Place, reading: Reading, cap: Cap) -> Result<DiffText> {
        if place.worktree.is_none() {
            return Err(Error::usage("no input: nothing is piped, and this is not a git repository"));
        }
        let mut reader =
            Reader { diff: self, place, reading, cap, blobs: Blobs::new(place), read: DiffText::default() };
        let text = match self {
            Diff::Staged => reader.changes(Some("--cached"))?,
            Diff::Unstaged => reader.changes(None)?,
            Diff::Branch => reader.branch(&base(place)?)?,
        };
        if text.len() > cap.bytes { Err(reader.too_large()) } else { Ok(DiffText { text, ..reader.read }) }
    }

    /// Fails if it would tell of a file beyond the reach. Without those, a part would pass for the whole change.
    pub fn check_reach(self, place: &Place, reach: &Reach) -> Result<()> {
        let root = Path::new(&place.root);
        let Some(folder) = reach.folder() else { return Ok(()) };
        if place.worktree.is_none() {
            return Ok(());
        }
        let listings = match self {
            Diff::Staged => vec![changed_names(place, &["diff", "--cached"])?],
            Diff::Unstaged => vec![changed_names(place, &["diff"])?],
            Diff::Branch => {
                let tip = base(place)?.tip;
                // The commits' messages are sent too, also of those that a later one undoes.
                let log = ["log", "--format=", "--no-show-signature", &format!("{tip}..HEAD")];
                vec![changed_names(place, &["diff", &format!("{tip}...HEAD")])?, changed_names(place, &log)?]
            }
        };
        for name in listings.iter().flat_map(|listing| listing.split(|byte| *byte == 0)).filter(|name| !name.is_empty())
        {
            let path = root.join(OsStr::from_bytes(name));
            if !path.starts_with(folder) {
                return Err(Error::usage(format!("cannot read the diff: it has changes outside {}", folder.display())));
            }
            if reach.denies(&path) {
                return Err(Error::usage("cannot read the diff: it changes a file that a Read deny rule names"));
            }
        }
        Ok(())
    }

    pub fn why_empty(self) -> &'static str {
        match self {
            Diff::Staged => "nothing is piped, and nothing is staged",
            Diff::Unstaged => "nothing is piped, nothing is staged, and no tracked file has changed",
            Diff::Branch => "nothing is piped, and this branch has no changes against its base",
        }
    }
}

/// The subjects of the last commits, one a line. A confined job sees only those that touch its folder.
pub fn recent_subjects(place: &Place, reach: &Reach) -> Option<String> {
    place.head.as_ref()?;
    let mut git = place.git();
    git.args(["--literal-pathspecs", "log", "--no-color", "--no-show-signature", "--encoding=UTF-8", "--no-merges"]);
    git.args(["--format=%<(100,trunc)%s", "-n", RECENT_SUBJECTS, "--"]).args(reach.folder());
    let padded = git::line(&mut git).filter(|subjects| !subjects.is_empty())?;
    Some(padded.lines().flat_map(|subject| [subject.trim_end(), "\n"]).collect())
}

/// The paths that a git command lists as changed, each with a NUL after it. A renamed file has both of its paths.
fn changed_names(place: &Place, command: &[&str]) -> Result<Vec<u8>> {
    let options = ["--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none", "--"];
    let mut running = Running::start(place.git().args(command).args(options))?;
    let names = running.read_up_to(usize::MAX)?.unwrap_or_default();
    running.finish(&[0])?;
    Ok(names)
}

/// The main branch as origin has it, since the local one may lag behind what this branch started from.
fn base(place: &Place) -> Result<Branch> {
    let find = || {
        let refs = place.refs()?;
        let name = refs.main_name()?;
        refs.on_origin(&name).or_else(|| refs.local(&name))
    };
    find()
        .ok_or_else(|| Error::usage("no input: cannot tell this branch's base").hint("git diff BASE...HEAD | qq -r pr"))
}

/// Turns what git prints into the text that the model gets.
struct Reader<'a> {
    diff: Diff,
    place: &'a Place,
    reading: Reading,
    cap: Cap,
    blobs: Blobs<'a>,
    read: DiffText,
}

impl Reader<'_> {
    fn branch(&mut self, base: &Branch) -> Result<String> {
        let changes = self.changes(Some(&format!("{}...HEAD", base.tip)))?;
        if changes.is_empty() {
            return Ok(changes);
        }
        let mut git = self.place.git();
        git.args(["log", "--no-color", "--no-show-signature", "--encoding=UTF-8", "--reverse"]);
        git.args(["--format=- %s%n%w(0,2,2)%b", &format!("{}..HEAD", base.tip), "--"]);
        let commits = self.output_of(&mut git, &[0])?;
        let commits = self.decode(&commits);
        Ok(format!("Commits since {}:\n{commits}\n{changes}", base.name))
    }

    fn changes(&mut self, range: Option<&str>) -> Result<String> {
        let mut git = plain_diff(self.place.git());
        // Since git 2.40 this turns off every .gitattributes. What else marks a file is undone by `show`.
        // A file in the worktree needs its attributes, which say how it is converted before it is compared.
        if self.diff != Diff::Unstaged
            && let Some(empty_tree) = git::line(self.place.git().args(["hash-object", "-t", "tree", "--stdin"]))
        {
            git.env("GIT_ATTR_SOURCE", empty_tree);
        }
        let mut running = Running::start(git.args(range).arg("--"))?;
        let mut sections = Sections::new(&mut running.stdout, self.cap.bytes.saturating_mul(2));
        let mut text = String::new();
        while let Some(section) = sections.read().context(Kind::Io, "cannot read from git")? {
            text.push_str(&self.show(&section)?);
            if text.len() > self.cap.bytes {
                return Err(self.too_large());
            }
        }
        running.finish(&[0])?;
        Ok(text)
    }

    /// One file's changes. Unless git printed plain text, the file's own bytes decide whether it is text.
    fn show(&mut self, section: &Section) -> Result<String> {
        let header = self.decode(&section.header);
        let Some([old_id, new_id]) = section.blobs_to_check() else {
            return if section.is_cut { Err(self.too_large()) } else { Ok(header + &self.decode(&section.body)) };
        };
        let [old_label, new_label] = section.labels().map(|label| self.decode(label.as_bytes()));
        let new = match new_label.strip_prefix("b/") {
            // git has no blob of it yet.
            Some(name) if self.diff == Diff::Unstaged => Blob::in_file(&Path::new(&self.place.root).join(name))?,
            _ => self.blobs.read(&new_id)?,
        };
        let (old, new) = match (self.blobs.read(&old_id)?, new) {
            (_, Blob::Binary) | (Blob::Binary, Blob::Absent) => {
                return Ok(format!("{header}Binary files {old_label} and {new_label} differ\n"));
            }
            (Blob::TooLarge, _) | (_, Blob::TooLarge) => return Err(self.too_large()),
            both => both,
        };
        let hunks = self.compare(&old.lines(self.reading), &new.lines(self.reading))?;
        let note = note_on(&old, &new, &hunks);
        self.read.may_be_tidied |= !note.is_empty();
        if self.reading == Reading::Complete && adds_unreadable_lines(&hunks) {
            let name = new_label.strip_prefix("b/").unwrap_or(&new_label);
            let error = Error::usage(format!("cannot judge the changes to {name}: they are not UTF-8"));
            return Err(error.hint("convert the file with iconv"));
        }
        Ok(format!("{header}{note}--- {old_label}\n+++ {new_label}\n{}", self.decode(&hunks)))
    }

    /// The hunks between two versions of a file.
    fn compare(&self, old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
        let failed = "cannot write a temporary file for the diff";
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().permissions(private).tempdir().context(Kind::Io, failed)?;
        std::fs::write(folder.path().join("old"), old).context(Kind::Io, failed)?;
        std::fs::write(folder.path().join("new"), new).context(Kind::Io, failed)?;
        let mut git = plain_diff(git::command(folder.path()));
        git.env_remove("GIT_ATTR_SOURCE").args(["--no-index", "--text", "--", "old", "new"]);
        // Exit code 1 says that they differ.
        let printed = self.output_of(&mut git, &[0, 1])?;
        Ok(match memchr::memmem::find(&printed, b"\n@@ ") {
            Some(at) => printed[at + 1..].into(),
            None => Vec::new(),
        })
    }

    fn output_of(&self, git: &mut Command, good_codes: &[i32]) -> Result<Vec<u8>> {
        let mut running = Running::start(git)?;
        let bytes = running.read_up_to(self.cap.bytes)?.ok_or_else(|| self.too_large())?;
        running.finish(good_codes)?;
        Ok(bytes)
    }

    fn decode(&mut self, bytes: &[u8]) -> String {
        let decoded = text::decode(bytes, UTF_8, self.reading);
        self.read.had_bad_bytes |= decoded.had_bad_bytes;
        self.read.may_be_tidied |= decoded.text.as_bytes() != bytes;
        decoded.text
    }

    fn too_large(&self) -> Error {
        Error::usage(format!("the diff is too large: it exceeds {}", self.cap))
    }
}

fn plain_diff(mut git: Command) -> Command {
    for setting in SETTINGS {
        git.args(["-c", setting]);
    }
    git.env_remove("GIT_DIFF_OPTS").env("GIT_ATTR_NOSYSTEM", "1").arg("diff").args(OPTIONS);
    git
}

/// No verdict on lines that the model cannot read would mean anything.
fn adds_unreadable_lines(hunks: &[u8]) -> bool {
    let lines = hunks.split_inclusive(|byte| *byte == b'\n');
    let added: Vec<&[u8]> = lines.filter_map(|line| line.strip_prefix(b"+")).collect();
    text::decode(&added.concat(), UTF_8, Reading::Complete).is_mostly_unreadable
}

/// Tells the model how the lines that follow differ from the file's bytes.
fn note_on(old: &Blob, new: &Blob, hunks: &[u8]) -> String {
    let mut notes = Vec::new();
    if matches!(old, Blob::Binary) {
        notes.push("the old version was binary");
    }
    if old.is_utf16() || new.is_utf16() {
        notes.push("decoded from UTF-16");
    } else if old.has_nul() || new.has_nul() {
        notes.push("NUL bytes are left out");
    }
    if str::from_utf8(hunks).is_err() {
        notes.push("bytes that are not UTF-8 stand as \u{fffd}");
    }
    if notes.is_empty() { String::new() } else { format!("[qq: {}]\n", notes.join("; ")) }
}
