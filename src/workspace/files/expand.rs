//! The files that a folder or a pattern stands for.

use super::formats::{is_convertible, is_packed_log};
use super::pattern::{self, Fit, Pattern};
use super::walk::{below, is_visible, walk};
use super::{Choice, cannot_attach, missing, with_home};
use crate::error::{Error, Result};
use crate::input::binary::{self, OPENING};
use crate::workspace::{Cap, Reach};
use bytesize::ByteSize;
use ignore::DirEntry;
use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Each file is opened and searched, however small it is.
const MAX_FILES: usize = 100_000;
const LARGEST_NAMED: usize = 5;
/// `copytruncate` can leave any number of NULs before a log's text. Past this many, a file is more likely a disk image.
const MAX_LEADING_NULS: u64 = 1 << 30;

/// The files of a folder or a pattern, in sorted order.
#[derive(Debug)]
pub struct Expansion {
    pub files: Vec<Choice>,
    /// The size of those files together.
    pub bytes: u64,
    pub skipped_binary: Vec<PathBuf>,
    /// The files at the top of a folder that git's rules left out. Deeper down, they can be too many to look at.
    pub ignored: Vec<PathBuf>,
}

/// A file that matches.
struct Candidate {
    path: PathBuf,
    size: u64,
    is_taken: bool,
}

/// `None` if `path` is neither a folder nor a pattern. A name that exists is never a pattern.
pub fn expand(path: &Path, cap: Cap, reach: &Reach) -> Result<Option<Expansion>> {
    expand_up_to(MAX_FILES, path, cap, reach)
}

fn expand_up_to(max_files: usize, path: &Path, cap: Cap, reach: &Reach) -> Result<Option<Expansion>> {
    let Some(alternatives) = alternatives(path)? else { return Ok(None) };
    let mut candidates = Vec::new();
    for alternative in &alternatives {
        candidates.extend(matches(alternative, reach, max_files)?);
    }
    // Brackets alone are more likely part of a name, as in `app/[id]/page.tsx`, which a search may yet find.
    if candidates.is_empty() && !path.is_dir() && !path.to_string_lossy().contains(['*', '?', '{']) {
        return Ok(None);
    }
    if candidates.is_empty() {
        return Err(cannot_attach(path, "no file matches, apart from any that are ignored, hidden or links"));
    }
    candidates.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    candidates.dedup_by(|a, b| a.path == b.path);
    let ignored = ignored_at_the_top(path, &candidates, reach);
    let (taken, skipped): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|file| file.is_taken);
    let bytes = taken.iter().map(|file| file.size).sum();
    if taken.len() > max_files {
        let error = Error::usage(format!("{} is too large: it has more than {max_files} files", path.display()));
        return Err(error.hint("name a folder inside it, or a pattern"));
    }
    if bytes > cap.bytes as u64 {
        return Err(too_much_text(path, cap, taken));
    }
    if taken.is_empty() {
        let error = cannot_attach(path, "none of its files is plain text");
        return Err(error.hint("name each picture, document or workbook, or let the shell do so with a *"));
    }
    let files = taken.iter().map(|file| Choice::as_given(&file.path)).collect();
    Ok(Some(Expansion { files, bytes, skipped_binary: skipped.into_iter().map(|file| file.path).collect(), ignored }))
}

/// The paths that a shell would make of `~/` and braces.
fn alternatives(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    if path.is_dir() {
        return Ok(Some(vec![path.into()]));
    }
    let Some(text) = path.to_str() else { return Ok(None) };
    if path.symlink_metadata().is_ok() {
        return Ok(None);
    }
    let spelled = pattern::alternatives(text).ok_or_else(|| cannot_attach(path, "its braces make too many paths"))?;
    if spelled == [text] && !pattern::has_wildcard(text) && !text.starts_with("~/") {
        return Ok(None);
    }
    Ok(Some(spelled.iter().map(|text| with_home(text.as_ref())).collect()))
}

/// It stops soon after `max_files` are taken.
fn matches(path: &Path, reach: &Reach, max_files: usize) -> Result<Vec<Candidate>> {
    let pattern = Pattern::new(path).map_err(|error| cannot_attach(path, error.kind()))?;
    let base = if pattern.base.as_os_str().is_empty() { Path::new(".") } else { &pattern.base };
    // The walk follows no links, so it stays below this.
    reach.check(base)?;
    match base.metadata() {
        Ok(found) if found.is_dir() => matches_below(base, &pattern, reach, max_files),
        Ok(found) if found.is_file() && pattern.is_literal() => Ok(vec![look_at(base, true)?]),
        _ if pattern.is_literal() => Err(missing(path)),
        _ => Ok(Vec::new()),
    }
}

/// Fails if a part cannot be read, as an answer about the rest would pass for one about all.
fn matches_below(folder: &Path, pattern: &Pattern, reach: &Reach, max_files: usize) -> Result<Vec<Candidate>> {
    let taken = AtomicUsize::new(0);
    let is_in_reach = reach.filter_below(folder);
    let fits = |path: &Path| if pattern.is_literal() { is_visible(path) } else { pattern.fit(path) != Fit::No };
    let admits = |path: &Path| taken.load(Relaxed) <= max_files && fits(path) && is_in_reach(path);
    let pick = |entry: &DirEntry| {
        if !pattern.is_literal() && pattern.fit(below(folder, entry.path())) != Fit::Matches {
            return None;
        }
        let file = look_at(entry.path(), pattern.asks_for(entry.file_name()));
        taken.fetch_add(usize::from(file.as_ref().is_ok_and(|file| file.is_taken)), Relaxed);
        Some(file)
    };
    let walked = walk(folder, admits, pick);
    match walked.failure {
        Some(why) => Err(cannot_attach(folder, why)),
        None => walked.found.into_iter().collect(),
    }
}

/// A document or a workbook is taken only if it `is_asked_for`, so that `.` opens no payroll by accident.
fn look_at(path: &Path, is_asked_for: bool) -> Result<Candidate> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let look = || -> io::Result<Candidate> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let is_taken = is_packed_log(path) || (is_asked_for && is_convertible(&name)) || is_text(file)?;
        Ok(Candidate { path: without_dot(path), size, is_taken })
    };
    look().map_err(|why| cannot_attach(&without_dot(path), why.kind()))
}

fn is_text(file: File) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(OPENING, file.take(MAX_LEADING_NULS));
    let mut starts_with_nuls = false;
    loop {
        let opening = file.fill_buf()?;
        match opening.iter().position(|byte| *byte != 0) {
            Some(_) => return Ok(binary::check(opening).is_ok()),
            None if opening.is_empty() => return Ok(!starts_with_nuls),
            None => starts_with_nuls = true,
        }
        file.consume(OPENING);
    }
}

fn without_dot(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).into()
}

fn ignored_at_the_top(folder: &Path, sorted: &[Candidate], reach: &Reach) -> Vec<PathBuf> {
    let is_in_reach = reach.filter_below(folder);
    let files = folder.read_dir().into_iter().flatten().flatten().filter(|entry| {
        let name = PathBuf::from(entry.file_name());
        entry.file_type().is_ok_and(|kind| kind.is_file()) && is_visible(&name) && is_in_reach(&name)
    });
    let mut ignored: Vec<PathBuf> = files.map(|entry| without_dot(&entry.path())).collect();
    ignored.retain(|path| sorted.binary_search_by(|file| file.path.cmp(path)).is_err());
    ignored.sort();
    ignored
}

fn too_much_text(given: &Path, cap: Cap, mut files: Vec<Candidate>) -> Error {
    files.sort_by_key(|file| Reverse(file.size));
    let describe = |file: &Candidate| format!("{} ({})", file.path.display(), ByteSize(file.size));
    let largest = files.iter().take(LARGEST_NAMED).map(describe).collect::<Vec<_>>().join(", ");
    Error::usage(format!("{} is too large: its text exceeds {cap}; the largest are {largest}", given.display()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::test_folder::{TestFolder, cap};

    fn project() -> TestFolder {
        let folder = TestFolder::repository();
        let names = "a.rs b.md src/b.rs src/a/x.rs src/.h.rs src/out/o.rs .env .ci/run.rs app/[id]/p.ts app/i/q.ts";
        for name in names.split(' ') {
            folder.write(name, "text\n");
        }
        folder.write(".gitignore", "out/\n!.env\n");
        folder.run("ln -s ../a.rs src/link.rs; ln -s .. src/up; mkfifo src/pipe.rs");
        folder
    }

    fn names(folder: &TestFolder, pattern: &str) -> String {
        let files = expand(&folder.path(pattern), cap(1 << 20), &Reach::Anywhere).unwrap().unwrap().files;
        let name = |file: &Choice| file.location().strip_prefix(folder.path("")).unwrap().display().to_string();
        files.iter().map(name).collect::<Vec<_>>().join(" ")
    }

    fn refusal(folder: &TestFolder, pattern: &str, max_bytes: usize) -> String {
        let message = expand(&folder.path(pattern), cap(max_bytes), &Reach::Anywhere).unwrap_err().message;
        message.replace(folder.path("").to_str().unwrap(), "")
    }

    #[test]
    fn patterns_match_as_in_a_shell_but_leave_out_what_git_ignores() {
        let folder = project();
        for (pattern, expected) in [
            ("", "a.rs app/[id]/p.ts app/i/q.ts b.md src/a/x.rs src/b.rs"),
            ("src/", "src/a/x.rs src/b.rs"),
            ("src/*", "src/a/x.rs src/b.rs"),
            ("src/**", "src/a/x.rs src/b.rs"),
            ("*.rs", "a.rs"),
            ("**/*.rs", "a.rs src/a/x.rs src/b.rs"),
            ("*/?/[w-y].rs", "src/a/x.rs"),
            ("{*.{md,rs},a.rs,.env}", ".env a.rs b.md"),
            ("**/.*.rs", "src/.h.rs"),
            (".*", ".ci/run.rs .env .gitignore"),
            (".ci", ".ci/run.rs"),
            ("src/out", "src/out/o.rs"),
            ("app/[id]/*.ts", "app/[id]/p.ts"),
        ] {
            assert_eq!(names(&folder, pattern), expected, "{pattern}");
        }
    }

    #[test]
    fn a_plain_path_is_left_to_the_caller_and_no_match_is_an_error() {
        let folder = project();
        for path in ["a.rs", "nowhere.rs", "app/[id]/p.ts", "src/pipe.rs", "{a}.rs", "a[.rs", "[id]/p.ts"] {
            assert!(expand(&folder.path(path), cap(100), &Reach::Anywhere).unwrap().is_none(), "{path}");
        }
        assert!(refusal(&folder, "**/o.rs", 100).starts_with("cannot attach **/o.rs: no file matches"));
        assert_eq!(refusal(&folder, "{a,c}.rs", 100), "cannot attach c.rs: no such file");
        assert!(refusal(&folder, &"{a,b}".repeat(40), 100).ends_with("too many paths"));
    }

    #[test]
    fn binary_files_are_counted_and_take_no_room() {
        let folder = TestFolder::new();
        folder.write("wide.txt", b"\xff\xfea\0");
        folder.write("large.bin", vec![0; 2 << 20]);
        folder.write("truncated.log", "\0".repeat(20_000) + "one\ntwo\n");
        folder.write("key.bin", b"\x9c\x12z\x03\xe1k\x1f\xf0");
        folder.write("paper.pdf", "%PDF-1.4");
        assert_eq!(names(&folder, ""), "truncated.log wide.txt");
        assert_eq!(expand(&folder.path(""), cap(1 << 20), &Reach::Anywhere).unwrap().unwrap().skipped_binary.len(), 3);
        assert!(refusal(&folder, "*.bin", 1 << 20).ends_with("is plain text"));
    }

    #[test]
    fn too_much_is_refused_with_the_largest_files() {
        let folder = TestFolder::new();
        for size in 1..=7 {
            folder.write(&format!("d/{size}"), "x".repeat(size));
        }
        assert!(expand(&folder.path("d"), cap(28), &Reach::Anywhere).is_ok());
        assert_eq!(
            refusal(&folder, "d", 27),
            "d is too large: its text exceeds --limit (27 B); the largest are d/7 (7 B), d/6 (6 B), d/5 (5 B), d/4 (4 B), d/3 (3 B)"
        );
        let of_at_most = |files| expand_up_to(files, &folder.path("d"), cap(28), &Reach::Anywhere);
        assert_eq!(of_at_most(7).unwrap().unwrap().bytes, 28);
        assert!(of_at_most(6).unwrap_err().message.ends_with("it has more than 6 files"));
    }

    #[test]
    fn a_folder_takes_only_packed_logs_and_a_pattern_what_it_asks_for() {
        let folder = TestFolder::new();
        for name in ["syslog.2.gz", "payroll.csv.gz", "payroll.xlsx", "logs.tar.gz", "photo.png"] {
            folder.write(name, b"\x1f\x8b\x08\0\0\0\0\0\x02\x03");
        }
        for (pattern, expected) in [
            ("", "syslog.2.gz"),
            ("**/*", "syslog.2.gz"),
            ("*.gz", "payroll.csv.gz syslog.2.gz"),
            ("p*", "payroll.csv.gz payroll.xlsx"),
        ] {
            assert_eq!(names(&folder, pattern), expected, "{pattern}");
        }
    }

    #[test]
    fn ignore_rules_hold_without_a_repository() {
        let folder = TestFolder::new();
        for name in ["a.rs", "keys.txt", "out/b.rs", "src/c.rs", "src/keys.txt", "src/d.tmp"] {
            folder.write(name, "text\n");
        }
        folder.write(".gitignore", "out/\nkeys.txt\n");
        folder.write("src/.gitignore", "*.tmp\n");
        assert_eq!([names(&folder, ""), names(&folder, "src")], ["a.rs src/c.rs", "src/c.rs"]);
        let expansion = expand(&folder.path(""), cap(100), &Reach::Anywhere).unwrap().unwrap();
        assert_eq!(expansion.ignored, [folder.path("keys.txt")]);
    }
}
