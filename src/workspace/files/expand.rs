//! The text files that a folder or a pattern stands for.

use super::pattern::{self, Fit, Pattern};
use super::walk::{below, is_visible, walk};
use super::{Choice, cannot_attach, missing, with_home};
use crate::error::{Context, Error, Kind, Result};
use crate::text;
use crate::workspace::binary::{SAMPLE, is_binary};
use crate::workspace::{Cap, Reach};
use bytesize::ByteSize;
use ignore::DirEntry;
use std::cmp::Reverse;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Each file is opened, named to the model and listed in history, however small it is.
const MAX_FILES: usize = 5000;
const LARGEST_NAMED: usize = 5;

/// The text files of a folder or a pattern, in sorted order.
#[derive(Debug)]
pub struct Expansion {
    pub files: Vec<Choice>,
    /// The size of those files together.
    pub bytes: u64,
    pub skipped_binary: Vec<PathBuf>,
}

/// A file that matches, and may be binary.
struct Candidate {
    path: PathBuf,
    size: u64,
}

/// `None` if `path` is neither a folder nor a pattern. A name that exists is never a pattern.
pub fn expand(path: &Path, cap: Cap, reach: &Reach) -> Result<Option<Expansion>> {
    let Some(alternatives) = alternatives(path)? else { return Ok(None) };
    let mut candidates = Vec::new();
    for alternative in &alternatives {
        candidates.extend(matches(alternative, reach)?);
    }
    // Brackets alone are more likely part of a name, as in `app/[id]/page.tsx`, which a search may yet find.
    if candidates.is_empty() && !path.is_dir() && !path.to_string_lossy().contains(['*', '?', '{']) {
        return Ok(None);
    }
    if candidates.is_empty() {
        return Err(cannot_attach(path, "no file matches, apart from any that are ignored, hidden or links"));
    }
    candidates
        .sort_unstable_by(|a, b| (Reverse(a.size), a.path.as_os_str()).cmp(&(Reverse(b.size), b.path.as_os_str())));
    candidates.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());

    let mut texts = Vec::new();
    let mut bytes = 0;
    for file in texts_within(&candidates, cap, path)? {
        if file.size <= SAMPLE || is_text(&file.path, file.size)? {
            texts.push(&file.path);
            bytes += file.size;
        }
    }
    if texts.is_empty() {
        let error = cannot_attach(path, "it stands for binary files only");
        return Err(error.hint("give each picture or PDF its own -f"));
    }
    texts.sort();
    let paths = candidates.iter().map(|file| &file.path);
    let skipped_binary = paths.filter(|path| texts.binary_search(path).is_err()).cloned().collect();
    Ok(Some(Expansion { files: texts.into_iter().map(|path| Choice::as_given(path)).collect(), bytes, skipped_binary }))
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

fn matches(path: &Path, reach: &Reach) -> Result<Vec<Candidate>> {
    let pattern = Pattern::new(path).map_err(|error| cannot_attach(path, error.kind()))?;
    let base = if pattern.base.as_os_str().is_empty() { Path::new(".") } else { &pattern.base };
    // The walk follows no links, so it stays below this.
    reach.check(base)?;
    match base.metadata() {
        Ok(found) if found.is_dir() => matches_below(base, &pattern).map_err(|why| cannot_attach(path, why)),
        Ok(found) if found.is_file() && pattern.is_literal() => {
            Ok(vec![Candidate { path: without_dot(base), size: found.len() }])
        }
        _ if pattern.is_literal() => Err(missing(path)),
        _ => Ok(Vec::new()),
    }
}

/// Fails if a part cannot be read, as an answer about the rest would pass for one about all.
fn matches_below(folder: &Path, pattern: &Pattern) -> std::result::Result<Vec<Candidate>, ignore::Error> {
    let admits = |path: &Path| if pattern.is_literal() { is_visible(path) } else { pattern.fit(path) != Fit::No };
    let pick = |entry: &DirEntry| {
        if !pattern.is_literal() && pattern.fit(below(folder, entry.path())) != Fit::Matches {
            return None;
        }
        // If this fails, so will opening the file, which is reported.
        let size = entry.metadata().map_or(0, |file| file.len());
        Some(Candidate { path: without_dot(entry.path()), size })
    };
    let walked = walk(folder, admits, pick);
    walked.failure.map_or(Ok(walked.found), Err)
}

fn without_dot(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).into()
}

/// The files that start as text. With the largest first, few are opened before too much is refused.
fn texts_within<'a>(largest_first: &'a [Candidate], cap: Cap, given: &Path) -> Result<Vec<&'a Candidate>> {
    let mut texts = Vec::new();
    let mut total = 0;
    for file in largest_first {
        if is_text(&file.path, SAMPLE)? {
            texts.push(file);
            total += file.size;
        }
        if texts.len() > MAX_FILES || (total > cap.bytes as u64 && texts.len() >= LARGEST_NAMED) {
            break;
        }
    }
    if total > cap.bytes as u64 {
        Err(too_much(given, &format!("its text exceeds {cap}"), &texts))
    } else if texts.len() > MAX_FILES {
        Err(too_much(given, &format!("it has more than {MAX_FILES} text files"), &texts))
    } else {
        Ok(texts)
    }
}

fn too_much(given: &Path, why: &str, largest_first: &[&Candidate]) -> Error {
    let describe = |file: &&Candidate| format!("{} ({})", file.path.display(), ByteSize(file.size));
    let largest: Vec<String> = largest_first.iter().take(LARGEST_NAMED).map(describe).collect();
    Error::usage(format!("{} is too large: {why}; the largest are {}", given.display(), largest.join(", ")))
}

/// Judged by the first `length` bytes. One NUL is too many, as for a file that is attached by name.
fn is_text(path: &Path, length: u64) -> Result<bool> {
    let mut bytes = Vec::with_capacity(length as usize);
    let read = std::fs::File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    read.context(Kind::Usage, format_args!("cannot attach {}", path.display()))?;
    let (encoding, unmarked) = text::split_bom(&bytes);
    let has_nul = encoding.decode_without_bom_handling(unmarked).0.contains('\0');
    Ok(!has_nul && !is_binary(&bytes[..bytes.len().min(SAMPLE as usize)]))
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
        folder.write("late.bin", "a".repeat(9000) + "\0");
        folder.write("key.bin", b"\x9c\x12z\x03\xe1k\x1f\xf0");
        folder.write("paper.pdf", "%PDF-1.4");
        assert_eq!(names(&folder, ""), "wide.txt");
        assert_eq!(expand(&folder.path(""), cap(1 << 20), &Reach::Anywhere).unwrap().unwrap().skipped_binary.len(), 4);
        assert!(refusal(&folder, "*.bin", 1 << 20).ends_with("binary files only"));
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
        folder.run("cd d; seq 10 5010 | xargs touch");
        assert!(refusal(&folder, "d", 28).contains("more than 5000 text files; the largest are d/7"));
    }
}
