//! Which files a job may read: any, or only some inside one folder.

use super::denial::Denial;
use super::git;
use crate::error::{Context, Error, Kind, Result};
use rustix::fs::{Mode, OFlags, openat};
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// How far a job's paths may lead.
#[derive(Clone, Debug, Default)]
pub enum Reach {
    #[default]
    Anywhere,
    Inside(Arc<Confinement>),
}

/// Regular files below one folder, but for those that are denied, and hidden ones that git doesn't track.
#[derive(Debug)]
pub struct Confinement {
    /// Its own path has no links.
    folder: PathBuf,
    denials: Vec<Denial>,
    /// The hidden files that git tracks, and the folders above them. Few jobs need git to be asked.
    tracked: OnceLock<HashSet<PathBuf>>,
}

impl Confinement {
    /// Why a path without links may not be read, although it is inside.
    fn objection(&self, real: &Path) -> Option<&'static str> {
        let below = real.strip_prefix(&self.folder).ok()?;
        if self.denies(real) {
            Some(DENIED)
        } else if has_hidden_part(below) && !self.tracked.get_or_init(|| tracked_hidden(&self.folder)).contains(below) {
            Some("it is hidden, and git does not track it")
        } else {
            None
        }
    }

    fn denies(&self, path: &Path) -> bool {
        self.denials.iter().any(|denial| denial.names(path))
    }

    /// The answer tells nothing about what exists outside.
    fn refusal(&self, path: &Path) -> Option<String> {
        let path = self.folder.join(path);
        let inside = |path: &Path| real_start_of(path).filter(|real| real.starts_with(&self.folder));
        // A way out and back in would show which folders exist out there.
        let mut steps_up = path.ancestors().filter(|part| part.ends_with(".."));
        match inside(&path).filter(|_| steps_up.all(|step| inside(step).is_some())) {
            None => Some(format!("it leads outside {}", self.folder.display())),
            // A rule holds for the name of a link as well as for where it leads.
            Some(_) if self.denies(&as_written(&path)) => Some(DENIED.into()),
            Some(real) => self.objection(&real).map(Into::into),
        }
    }
}

const DENIED: &str = "a Read deny rule names it";

impl Reach {
    pub fn inside(folder: &Path, denials: Vec<Denial>) -> Result<Self> {
        let folder = folder.canonicalize().context(Kind::Usage, format_args!("cannot read {}", folder.display()))?;
        Ok(Self::Inside(Arc::new(Confinement { folder, denials, tracked: OnceLock::new() })))
    }

    fn confinement(&self) -> Option<&Confinement> {
        match self {
            Self::Anywhere => None,
            Self::Inside(confinement) => Some(confinement),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        Some(&self.confinement()?.folder)
    }

    /// Whether the path may be read, or could be if it existed.
    pub fn covers(&self, path: &Path) -> bool {
        self.check(path).is_ok()
    }

    pub fn check(&self, path: &Path) -> Result<()> {
        match self.confinement().and_then(|confinement| confinement.refusal(path)) {
            Some(why) => Err(Error::usage(format!("cannot read {}: {why}", path.display()))),
            None => Ok(()),
        }
    }

    /// Whether a rule names this absolute path.
    pub(super) fn denies(&self, path: &Path) -> bool {
        self.confinement().is_some_and(|confinement| confinement.denies(path))
    }

    /// For a walk that follows no links: whether this path below `root` may be read, or is a folder on the way there.
    pub(super) fn is_on_the_way(&self, root: &Path, below: &Path) -> bool {
        let Some(confinement) = self.confinement() else { return true };
        let path = root.join(below);
        let is_inside = path.starts_with(&confinement.folder);
        (is_inside && confinement.objection(&path).is_none()) || confinement.folder.starts_with(path)
    }

    /// The same for a walk of a folder that is covered, and whose own path may have links.
    pub(super) fn filter_below(&self, folder: &Path) -> impl Fn(&Path) -> bool + Sync {
        let written = self.folder().map(|own| as_written(&own.join(folder)));
        let real = self.folder().and_then(|own| own.join(folder).canonicalize().ok()).unwrap_or_default();
        move |below| {
            written
                .as_ref()
                .is_none_or(|written| self.is_on_the_way(&real, below) && !self.denies(&written.join(below)))
        }
    }

    pub fn open(&self, path: &Path) -> io::Result<File> {
        let Some(confinement @ Confinement { folder, .. }) = self.confinement() else { return File::open(path) };
        let real = folder.join(path).canonicalize()?;
        let below = real.strip_prefix(folder).map_err(|_| io::Error::other("it leads outside the folder"))?;
        if let Some(why) = confinement.objection(&real) {
            return Err(io::Error::other(why));
        }
        // Even opening a FIFO or a device can have effects.
        must_be_regular(&real.metadata()?)?;
        // Name by name, so that a link or a FIFO that has just taken the place of one is not followed or waited for.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut opened = File::open(folder)?;
        for name in below {
            opened = openat(&opened, name, flags, Mode::empty())?.into();
        }
        must_be_regular(&opened.metadata()?)?;
        Ok(opened)
    }
}

fn has_hidden_part(path: &Path) -> bool {
    path.iter().any(|name| name.as_bytes().starts_with(b"."))
}

/// By their paths below the folder. Outside a repository there are none.
fn tracked_hidden(folder: &Path) -> HashSet<PathBuf> {
    let listed = git::command(folder).args(["ls-files", "-z", "--recurse-submodules"]).output();
    let names = listed.map(|listed| listed.stdout).unwrap_or_default();
    let files = names.split(|byte| *byte == 0).map(|name| Path::new(OsStr::from_bytes(name)));
    files.filter(|file| has_hidden_part(file)).flat_map(Path::ancestors).map(Into::into).collect()
}

/// Without `.` and `..`, and with links as they are.
fn as_written(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

/// Where the part of the path that exists leads. `None` for a link that leads nowhere.
fn real_start_of(path: &Path) -> Option<PathBuf> {
    // Without a final slash, which would make a dangling link look absent.
    let path: PathBuf = path.components().collect();
    let existing = path.ancestors().find(|start| start.symlink_metadata().is_ok())?;
    existing.canonicalize().ok()
}

fn must_be_regular(metadata: &std::fs::Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::test_folder::TestFolder;

    #[test]
    fn a_path_is_judged_by_where_it_leads_whether_or_not_it_exists() {
        let folder = TestFolder::new();
        for name in ["in/a", "in/sub/b", "in-too/a", "out/a"] {
            folder.write(name, "text");
        }
        folder.run("ln -s in door; cd in; ln -s sub/b near; ln -s ../out far; ln -s ../nowhere dangling; mkfifo pipe");
        let reach = Reach::inside(&folder.path("door"), Vec::new()).unwrap();
        for path in [".", "a", "sub/../a", "near", "missing/a", "pipe"] {
            assert!(reach.covers(Path::new(path)), "{path}");
        }
        for path in ["..", "../in-too/a", "../out/../in/a", "far", "far/a", "far/missing", "dangling", "dangling/"] {
            assert!(!reach.covers(Path::new(path)), "{path}");
        }
        assert!(reach.open(&folder.path("door/near")).is_ok());
        for path in ["far/a", "pipe", "sub"] {
            assert!(reach.open(Path::new(path)).is_err(), "{path}");
        }
    }
}
