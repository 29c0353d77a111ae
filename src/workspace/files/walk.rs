//! Walking a folder on several threads, under git's ignore rules and without following links.

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;

const IGNORE_FILE: &str = ".gitignore";

/// What a walk found, in no order.
pub struct Walked<T> {
    pub found: Vec<T>,
    /// Why some part of the folder could not be read.
    pub failure: Option<ignore::Error>,
}

/// Offers `pick` each regular file. `admits` gets each file and folder by its path below `folder`, and can bar it.
pub fn walk<T: Send>(
    folder: &Path,
    admits: impl Fn(&Path) -> bool + Sync,
    pick: impl Fn(&DirEntry) -> Option<T> + Sync,
) -> Walked<T> {
    let real = folder.canonicalize().unwrap_or(folder.into());
    let mut walker = WalkBuilder::new(folder);
    // Hidden files are left to `admits`: with the walker's own rule, a `!pattern` in .gitignore lets one through.
    walker.hidden(false).ignore(false);
    let mut outer_rules = Vec::new();
    // The walker's `require_git(false)` would also bring in git's global rules, which often name all logs.
    if !real.ancestors().any(|above| above.join(".git").exists()) {
        walker.parents(false).add_custom_ignore_filename(IGNORE_FILE);
        outer_rules = rules_above(&real);
    }
    let is_barred = |entry: &DirEntry| {
        let path = below(folder, entry.path());
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let mut verdicts = outer_rules.iter().map(|rules| rules.matched(real.join(path), is_folder));
        !admits(path) || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|nearest| nearest.is_ignore())
    };
    let walked = Mutex::new(Walked { found: Vec::new(), failure: None });
    let lock = || walked.lock().expect("no holder panics");
    let visit = |entry: Result<DirEntry, ignore::Error>| {
        match entry {
            Ok(entry) if entry.depth() == 0 => {}
            Ok(entry) if is_barred(&entry) => return WalkState::Skip,
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                let picked = pick(&entry);
                lock().found.extend(picked);
            }
            Err(error) if error.is_io() => lock().failure = Some(error),
            _ => {}
        }
        WalkState::Continue
    };
    walker.build_parallel().run(|| Box::new(visit));
    walked.into_inner().expect("no holder panics")
}

/// The rules of a project that has no repository yet, nearest first. Those at home are for dotfiles, or global.
fn rules_above(folder: &Path) -> Vec<Gitignore> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let above = folder.ancestors().skip(1).take_while(|above| !home.starts_with(above));
    above.map(|above| Gitignore::new(above.join(IGNORE_FILE)).0).filter(|rules| !rules.is_empty()).collect()
}

/// The rest of a path that starts with `folder`. `strip_prefix` would parse both, for each of many files.
pub fn below<'a>(folder: &Path, path: &'a Path) -> &'a Path {
    let rest = &path.as_os_str().as_bytes()[folder.as_os_str().len()..];
    Path::new(OsStr::from_bytes(rest.strip_prefix(b"/").unwrap_or(rest)))
}

pub fn is_hidden(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b".")
}

/// For a walk that takes whatever is not hidden.
pub fn is_visible(path: &Path) -> bool {
    !path.file_name().is_some_and(is_hidden)
}
