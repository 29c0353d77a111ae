//! Leaving out the changes that no person wrote: lockfiles, and generated, minified or vendored files.

use super::unified::{FileChanges, Part, parts};

const MINIFIED: &str = "minified file";
const GENERATED: &str = "generated file";
const LOCKFILES: [&str; 13] = [
    ".terraform.lock.hcl",
    "Cartfile.resolved",
    "Manifest.toml",
    "Package.resolved",
    "cabal.project.freeze",
    "go.sum",
    "go.work.sum",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "packages.lock.json",
    "pnpm-lock.yaml",
    "pylock.toml",
    "shrinkwrap.yaml",
];
const LOCKFILE_ENDINGS: [&str; 4] = [".lock", ".lockfile", "-lock.yml", ".lock.json"];
const MINIFIED_ENDINGS: [&str; 5] = [".min.js", ".min.mjs", ".min.css", "-min.js", "-min.css"];
const GENERATED_ENDINGS: [&str; 16] = [
    ".js.map",
    ".mjs.map",
    ".css.map",
    ".pb.go",
    ".pb.gw.go",
    ".pb.cc",
    ".pb.h",
    ".pb.swift",
    "_pb2.py",
    "_pb2.pyi",
    "_pb2_grpc.py",
    ".g.dart",
    ".freezed.dart",
    ".Designer.cs",
    ".pnp.cjs",
    ".pnp.loader.mjs",
];
const VENDOR_FOLDERS: [&str; 7] =
    ["node_modules", "bower_components", "third_party", "third-party", "vendored", "Pods", ".yarn"];
/// Below one of these, `vendor` may well be the project's own code about vendors.
const SOURCE_FOLDERS: [&str; 6] = ["src", "app", "lib", "pkg", "internal", "components"];
/// A generator's mark counts in this many lines at the top of a file.
const MARKED_LINES: usize = 10;
/// A script or a style sheet is minified if half of its lines are longer than this.
const MINIFIED_LINE: usize = 500;

/// The diff with one line of counts in place of the hunks of each such file, and those files' paths.
/// Whatever is not a unified diff stays as it is, such as the messages in `git log -p`.
pub fn shorten_generated(diff: &str) -> (String, Vec<String>) {
    let mut shortened = String::new();
    let mut paths = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for part in parts(diff) {
        let file = match part {
            Part::File(file) => file,
            Part::OtherLine(line) => {
                shortened.push_str(line);
                continue;
            }
        };
        shortened.push_str(file.labels);
        let Some(kind) = file.kind() else {
            shortened.push_str(file.hunks);
            continue;
        };
        let added = file.lines_with('+').count();
        let removed = file.lines_with('-').count();
        shortened.push_str(&format!("[qq: {kind}, changes not shown: +{added} -{removed} lines]\n"));
        if seen.insert(file.path) {
            paths.push(file.path.to_string());
        }
    }
    (shortened, paths)
}

impl FileChanges<'_> {
    /// `None` for a file that a person wrote.
    fn kind(&self) -> Option<&'static str> {
        kind_by_name(self.path)
            .or_else(|| self.looks_minified().then_some(MINIFIED))
            .or_else(|| self.was_marked_before().then_some(GENERATED))
    }

    fn looks_minified(&self) -> bool {
        if !ends_with_any(self.path, &[".js", ".mjs", ".cjs", ".css"]) {
            return false;
        }
        let lines = || self.hunks.lines().filter(|line| line.starts_with(['+', '-', ' ']));
        // A long line among short ones, such as an inlined picture, is not enough.
        lines().filter(|line| line.len() > MINIFIED_LINE).count() * 2 >= lines().count()
    }

    /// Only the old version counts, since a change that brings the mark with it could hide anything.
    fn was_marked_before(&self) -> bool {
        let mut lines = self.hunks.lines();
        let header = lines.next().unwrap_or_default();
        let is_at_top = header.starts_with("@@ -1,") || header.starts_with("@@ -1 ");
        let is_deleted = header.contains(" +0,0 @@");
        let top: Vec<&str> = lines.take(MARKED_LINES).collect();
        let has_mark = |sign: char| top.iter().filter_map(|line| line.strip_prefix([sign, ' '])).any(is_mark);
        is_at_top && has_mark('-') && (is_deleted || has_mark('+'))
    }
}

/// Whether no person wrote the file, by its path and its first lines.
pub fn is_generated(path: &str, opening: &str) -> bool {
    kind_by_name(path).is_some() || opening.lines().take(MARKED_LINES).any(is_mark)
}

fn kind_by_name(path: &str) -> Option<&'static str> {
    let name = path.rsplit('/').next().unwrap_or_default();
    if LOCKFILES.contains(&name) || ends_with_any(name, &LOCKFILE_ENDINGS) {
        Some("lockfile")
    } else if is_vendored(path) {
        Some("vendored file")
    } else if ends_with_any(name, &MINIFIED_ENDINGS) {
        Some(MINIFIED)
    } else {
        ends_with_any(name, &GENERATED_ENDINGS).then_some(GENERATED)
    }
}

fn is_mark(line: &str) -> bool {
    let text = line.trim_start().to_ascii_lowercase();
    let is_comment = ["//", "/*", "* ", "# ", "-- ", "<!--", ";"].iter().any(|start| text.starts_with(start));
    let forbids_edits = text.contains("generated") && text.contains("do not edit");
    is_comment && (forbids_edits || text.contains(" @generated") || text.contains("<auto-generated"))
}

fn is_vendored(path: &str) -> bool {
    let Some((folders, _)) = path.rsplit_once('/') else { return false };
    let mut above_sources = folders.split('/').take_while(|folder| !SOURCE_FOLDERS.contains(folder));
    folders.split('/').any(|folder| VENDOR_FOLDERS.contains(&folder)) || above_sources.any(|folder| folder == "vendor")
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const CHANGE: &str = "@@ -7,2 +7,3 @@ name\n same\n-old\n+new\n+++ newer\n\\ No newline at end of file\n";

    fn file(path: &str, hunks: &str) -> String {
        format!("diff --git a/{path} b/{path}\nindex 1..2\n--- a/{path}\n+++ b/{path}\n{hunks}")
    }

    fn is_shortened(path: &str, hunks: &str) -> bool {
        shorten_generated(&file(path, hunks)).1 == [path]
    }

    #[test]
    fn only_the_hunks_go_and_the_counts_are_exact() {
        let around =
            |hunks: &str| format!("Subject\n{}- a list\n{}-- \n", file("Cargo.lock", hunks), file("a.rs", CHANGE));
        let (text, paths) = shorten_generated(&around(&CHANGE.repeat(2)).repeat(2));
        assert_eq!(text, around("[qq: lockfile, changes not shown: +4 -2 lines]\n").repeat(2));
        assert_eq!(paths, ["Cargo.lock"]);
    }

    #[test]
    fn names_decide() {
        for path in ["web/pnpm-lock.yaml", "go.sum", "a b/x.min.js", "vendor/x/y.go", "src/node_modules/a", "api.pb.go"]
        {
            assert!(is_shortened(path, CHANGE), "{path}");
        }
        for path in ["src/lock.rs", "Cargo.toml", "app/models/vendor/order.rb", "vendor", "admin.js", "clock"] {
            assert!(!is_shortened(path, CHANGE), "{path}");
        }
    }

    #[test]
    fn other_forms_of_labels_are_read() {
        for labels in ["--- a/yarn.lock\n+++ /dev/null\n", "--- x\t2027-01-01\n+++ yarn.lock\t2027-01-02\n"] {
            assert_eq!(shorten_generated(&format!("{labels}{CHANGE}")).1, ["yarn.lock"]);
        }
    }

    #[test]
    fn content_decides_but_a_change_cannot_hide_itself() {
        let mark = "// Code generated by stringer. DO NOT EDIT.";
        assert!(!is_shortened("a.go", &format!("@@ -0,0 +1,2 @@\n+{mark}\n+x\n")));
        assert!(is_shortened("a.go", &format!("@@ -1,2 +1,2 @@\n {mark}\n-x\n+y\n")));
        assert!(!is_shortened("a.go", &format!("@@ -1 +1,2 @@\n+{mark}\n x\n")));
        assert!(!is_shortened("a.go", &format!("@@ -40,2 +40,2 @@\n {mark}\n-x\n+y\n")));
        assert!(!is_shortened("gen.go", &format!("@@ -0,0 +1 @@\n+print(\"{mark}\")\n")));
        let long_line = format!("@@ -0,0 +1 @@\n+{}\n", "a();".repeat(500));
        assert!(is_shortened("bundle.js", &long_line) && !is_shortened("notes.md", &long_line));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_without_such_a_file_stays(text in "((--- a/x\n\\+\\+\\+ b/x\n|@@ -1(,[02])? \\+1(,[02])? @@\n|[-+ \\\\é]{0,3}\n?)){0,12}") {
            prop_assert_eq!(shorten_generated(&text), (text, Vec::new()));
        }
    }
}
