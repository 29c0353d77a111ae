//! The outline of many files: their folders, and as many of their names as fit.

use crate::text::counted;
use std::collections::BTreeMap;

/// Room for the line that says what is left out.
const NOTE: usize = 40;

#[derive(Default)]
struct Folder<'a> {
    /// Those in its subfolders too.
    files: usize,
    own_files: Vec<&'a str>,
}

/// One line a folder, the outer ones first if not all fit. Files are named at the top, then beside the `best` paths.
pub fn folders(paths: &[&str], best: &[&str], budget: usize) -> String {
    let root = shared_folder(paths);
    let mut folders: BTreeMap<&str, Folder> = BTreeMap::new();
    for path in paths.iter().map(|path| &path[root.len()..]) {
        for end in [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1)) {
            folders.entry(&path[..end]).or_default().files += 1;
        }
        folders.entry(folder_of(path)).or_default().own_files.push(&path[folder_of(path).len()..]);
    }
    let mut by_depth: Vec<&str> = folders.keys().copied().collect();
    by_depth.sort_by_cached_key(|name| (name.matches('/').count(), usize::MAX - folders[name].files));

    let mut room = budget.saturating_sub(NOTE);
    let mut take = |cost: usize| room.checked_sub(cost).map(|left| room = left).is_some();
    let mut lines: BTreeMap<&str, String> = BTreeMap::new();
    for &name in &by_depth {
        let files = folders[name].files;
        let line = match name {
            "" => format!("{} in {}", counted(files, "file"), if root.is_empty() { "./" } else { root }),
            _ => format!(
                "{}{} {files}",
                " ".repeat(name.matches('/').count()),
                &name[folder_of(&name[..name.len() - 1]).len()..]
            ),
        };
        let line = line.replace('\n', "␊");
        if !take(line.len() + 1) {
            break;
        }
        lines.insert(name, line);
    }
    let mut unnamed: BTreeMap<&str, &Folder> = folders.iter().map(|(name, folder)| (*name, folder)).collect();
    for name in [""].into_iter().chain(best.iter().map(|path| folder_of(&path[root.len()..]))).chain(by_depth) {
        if let (Some(line), Some(folder)) = (lines.get_mut(name), unnamed.remove(name)) {
            let names = format!(": {}", folder.own_files.join(" ")).replace('\n', "␊");
            if !folder.own_files.is_empty() && take(names.len()) {
                line.push_str(&names);
            }
        }
    }
    let left_out = folders.len() - lines.len();
    let note = (left_out > 0).then(|| format!("[{} not listed]", counted(left_out, "more folder")));
    lines.into_values().chain(note).map(|line| line + "\n").collect()
}

/// With its last slash.
fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

pub fn shared_folder<'a>(paths: &[&'a str]) -> &'a str {
    let mut shared = folder_of(paths.first().unwrap_or(&""));
    for path in paths {
        while !path.starts_with(shared) {
            shared = folder_of(&shared[..shared.len() - 1]);
        }
    }
    shared
}
