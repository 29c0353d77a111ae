//! Reading a unified diff, and numbering its lines.

/// A stretch of a diff.
pub enum Part<'a> {
    File(FileChanges<'a>),
    /// Such as git's headers, and the messages in `git log -p`.
    OtherLine(&'a str),
}

/// Together they are the whole text.
pub fn parts(mut rest: &str) -> impl Iterator<Item = Part<'_>> {
    std::iter::from_fn(move || match FileChanges::parse(rest) {
        Some(file) => {
            rest = &rest[file.labels.len() + file.hunks.len()..];
            Some(Part::File(file))
        }
        None => (!rest.is_empty()).then(|| Part::OtherLine(take_line(&mut rest))),
    })
}

/// Puts before each line of a hunk its number in the new file. A model that has to count lines gets them wrong.
pub fn number_lines(diff: &str) -> String {
    let mut numbered = String::new();
    for part in parts(diff) {
        match part {
            Part::OtherLine(line) => numbered.push_str(line),
            Part::File(file) => numbered.extend([file.labels, &number_hunks(file.hunks)]),
        }
    }
    numbered
}

fn number_hunks(hunks: &str) -> String {
    let mut numbered = String::new();
    let mut next: u64 = 0;
    for line in hunks.split_inclusive('\n') {
        if let Some((_, new)) = ranges(line) {
            next = new.split(',').next().and_then(|start| start.parse().ok()).unwrap_or_default();
        } else if !line.starts_with(['-', '\\']) {
            numbered += &format!("{next} ");
            next = next.saturating_add(1);
        }
        numbered += line;
    }
    numbered
}

/// One file in a unified diff.
pub struct FileChanges<'a> {
    pub path: &'a str,
    /// The `---` and `+++` lines.
    pub labels: &'a str,
    pub hunks: &'a str,
}

impl<'a> FileChanges<'a> {
    /// The file that `text` starts with, if it starts with one.
    fn parse(text: &'a str) -> Option<Self> {
        let mut rest = text;
        let old = take_line(&mut rest).strip_prefix("--- ")?;
        let new = take_line(&mut rest).strip_prefix("+++ ")?;
        let (labels, body) = text.split_at(text.len() - rest.len());
        rest = after_hunk(body)?;
        while let Some(after) = after_hunk(rest) {
            rest = after;
        }
        let path = path_in(if new.starts_with("/dev/null") { old } else { new });
        Some(Self { path, labels, hunks: &body[..body.len() - rest.len()] })
    }

    pub fn lines_with(&self, sign: char) -> impl Iterator<Item = &'a str> {
        self.hunks.lines().filter(move |line| line.starts_with(sign))
    }
}

/// The path in a label such as `b/src/main.rs`. After a tab, `diff -u` adds the time.
fn path_in(label: &str) -> &str {
    let path = label.split('\t').next().unwrap_or_default().trim_end().trim_matches('"');
    // All but the first two are those of `diff.mnemonicPrefix`.
    ["a/", "b/", "c/", "i/", "w/", "o/"].iter().find_map(|prefix| path.strip_prefix(prefix)).unwrap_or(path)
}

/// What follows the hunk that `text` starts with. `None` unless its lines agree with its header.
fn after_hunk(text: &str) -> Option<&str> {
    let mut rest = text;
    let (old, new) = ranges(take_line(&mut rest))?;
    let mut old_left = line_count(old)?;
    let mut new_left = line_count(new)?;
    while old_left > 0 || new_left > 0 || rest.starts_with("\\ ") {
        match take_line(&mut rest).chars().next()? {
            '-' => old_left = old_left.checked_sub(1)?,
            '+' => new_left = new_left.checked_sub(1)?,
            // Editors and mail drop the space of an empty line.
            ' ' | '\n' => {
                old_left = old_left.checked_sub(1)?;
                new_left = new_left.checked_sub(1)?;
            }
            '\\' => {}
            _ => return None,
        }
    }
    Some(rest)
}

/// The old and the new range, if the line is a hunk's header.
fn ranges(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")
}

/// A range is `START,COUNT`, or `START` for one line.
fn line_count(range: &str) -> Option<usize> {
    range.split_once(',').map_or(Some(1), |(_, count)| count.parse().ok())
}

fn take_line<'a>(rest: &mut &'a str) -> &'a str {
    let line = rest.split_inclusive('\n').next().unwrap_or_default();
    *rest = &rest[line.len()..];
    line
}

#[cfg(test)]
mod tests {
    use super::number_lines;

    #[test]
    fn the_lines_of_the_new_file_get_their_numbers() {
        let labels = "- a list\n--- a/x\n+++ b/x\n";
        let diff =
            format!("{labels}@@ -7,3 +9,3 @@ f\n same\n-old\n+new\n\n@@ -40 +42 @@\n-a\n\\ No newline\n+b\n+ after\n");
        let hunks =
            "@@ -7,3 +9,3 @@ f\n9  same\n-old\n10 +new\n11 \n@@ -40 +42 @@\n-a\n\\ No newline\n42 +b\n+ after\n";
        assert_eq!(number_lines(&diff), format!("{labels}{hunks}"));
    }
}
