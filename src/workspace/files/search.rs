//! Looking for a file whose path does not exist as it was given.

use super::walk::{below, is_visible, walk};
use super::{Choice, FoundBy, cannot_attach, missing};
use crate::error::Result;
use crate::workspace::{Place, Reach};
use ignore::DirEntry;
use std::path::{Component, Path, PathBuf};

const MAX_LISTED: usize = 10;
const MAX_NEAR_MISSES: usize = 5;
/// Of two names, from 0 to 1. This allows one slip in four letters.
const MIN_LIKENESS: f64 = 0.75;

/// Finds each path from the workspace's root, or else as the ending of one file's path.
pub fn search(wanted: &[PathBuf], place: &Place, reach: &Reach, now: i64) -> Result<Vec<Choice>> {
    let root = Path::new(&place.root);
    let mut endings = Vec::new();
    for path in wanted {
        let ending = path.strip_prefix(".").unwrap_or(path);
        let is_plain = ending.components().all(|part| matches!(part, Component::Normal(_)));
        if place.worktree.is_none() || !is_plain {
            return Err(missing(path));
        }
        endings.push(ending);
    }
    let admits = |path: &Path| is_visible(path) && reach.is_on_the_way(root, path);
    // Walking only the way to each path is enough if all of them start at the root.
    let is_on_the_way = |path: &Path| admits(path) && endings.iter().any(|ending| ending.starts_with(path));
    let mut found = files_named(root, &endings, is_on_the_way);
    if !endings.iter().all(|ending| found.iter().any(|path| path == ending)) {
        found = files_named(root, &endings, admits);
    }
    endings.iter().map(|ending| choose(ending, &found, root, now)).collect()
}

/// The files that have the name of one of the `endings`, by their sorted paths below the root.
fn files_named(root: &Path, endings: &[&Path], admits: impl Fn(&Path) -> bool + Sync) -> Vec<PathBuf> {
    let names: Vec<_> = endings.iter().filter_map(|ending| ending.file_name()).collect();
    let pick = |entry: &DirEntry| names.contains(&entry.file_name()).then(|| below(root, entry.path()).to_path_buf());
    let mut found = walk(root, admits, pick).found;
    found.retain(|path| !is_in_other_worktree(root, path));
    found.sort();
    found
}

/// A linked worktree below the root belongs to another branch; a submodule does not.
fn is_in_other_worktree(root: &Path, path: &Path) -> bool {
    let folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    let mut nested = folders.map(|folder| root.join(folder)).filter(|folder| folder.join(".git").is_file());
    nested.any(|folder| Place::of(&folder).worktree.is_some_and(|name| name != "main"))
}

fn choose(ending: &Path, found: &[PathBuf], root: &Path, now: i64) -> Result<Choice> {
    let guess = |path: &Path, source, confidence| Choice {
        name: path.to_string_lossy().into(),
        source,
        confidence,
        guessed_at: Some(now),
        ..Choice::as_given(&root.join(path))
    };
    let matches: Vec<&Path> = found.iter().map(PathBuf::as_path).filter(|path| path.ends_with(ending)).collect();
    match matches[..] {
        _ if matches.contains(&ending) => Ok(guess(ending, FoundBy::WorkspaceRoot, 0.9)),
        [only] => Ok(guess(only, FoundBy::UniqueSuffix, 0.8)),
        [] => Err(missing(ending)),
        _ => {
            let mut names: Vec<_> = matches.iter().take(MAX_LISTED).map(|path| path.to_string_lossy()).collect();
            if matches.len() > MAX_LISTED {
                names.push("...".into());
            }
            Err(cannot_attach(ending, format_args!("{} files match: {}", matches.len(), names.join(", "))))
        }
    }
}

/// A file that may have been meant.
struct NearMiss {
    path: String,
    score: f64,
}

/// Up to five paths below `root` that are like this one, best first.
pub fn near_misses(path: &Path, root: &Path, reach: &Reach) -> Vec<String> {
    let wanted = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    let wanted_name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let pick = |entry: &DirEntry| {
        let likeness = likeness(&wanted_name, &entry.file_name().to_string_lossy().to_lowercase())?;
        let path = below(root, entry.path()).to_string_lossy().into_owned();
        // The folders only decide between names that are about as alike.
        let score = likeness + strsim::jaro(&wanted, &path) / 10.0;
        Some(NearMiss { path, score })
    };
    let mut found = walk(root, |path| is_visible(path) && reach.is_on_the_way(root, path), pick).found;
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.path.cmp(&b.path)));
    let here = found.into_iter().map(|miss| miss.path).filter(|path| !is_in_other_worktree(root, Path::new(path)));
    here.take(MAX_NEAR_MISSES).collect()
}

/// `None` if the names are not alike. A shared extension does not make them so, and another one counts little.
fn likeness(wanted: &str, name: &str) -> Option<f64> {
    let (wanted_stem, wanted_extension) = wanted.rsplit_once('.').unwrap_or((wanted, ""));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let longest = wanted_stem.chars().count().max(stem.chars().count()).max(4);
    let likeness = 1.0 - strsim::osa_distance(wanted_stem, stem) as f64 / longest as f64;
    if likeness < MIN_LIKENESS {
        return None;
    }
    Some(if wanted_extension == extension { likeness } else { likeness - 0.15 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::test_folder::TestFolder;

    #[test]
    fn near_misses_are_alike_visible_and_few() {
        let folder = TestFolder::repository();
        for name in
            ["src/loader.rs", "lib/Loader.rs", "src/loader.py", "src/main.rs", ".old/loader.rs", "out/loader.rs"]
        {
            folder.write(name, "");
        }
        folder.write(".gitignore", "out/");
        let near = |path: &str| near_misses(Path::new(path), &folder.path(""), &Reach::Anywhere);
        assert_eq!(near("src/laoder.rs"), ["src/loader.rs", "lib/Loader.rs", "src/loader.py"]);
        assert!(near("src/other.rs").is_empty());
        folder.run("for n in 1 2 3 4 5 6; do touch main$n.rs; done");
        assert_eq!(near("main.rs"), ["src/main.rs", "main1.rs", "main2.rs", "main3.rs", "main4.rs"]);
    }
}
