//! Patterns that name files which must not be read.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::Path;

/// Patterns in the syntax of `.gitignore`, for the files below one folder.
#[derive(Clone, Debug)]
pub struct Denial(Gitignore);

impl Denial {
    /// `folder` is absolute. A pattern that is not valid names exactly that path.
    pub fn new(folder: &Path, patterns: &[String]) -> Result<Self, ignore::Error> {
        let mut builder = GitignoreBuilder::new(folder);
        // On some file systems, another spelling opens the same file.
        builder.case_insensitive(true)?;
        for pattern in patterns {
            // In a file, `#` would start a comment.
            let line = if pattern.starts_with('#') { format!("\\{pattern}") } else { pattern.clone() };
            if builder.add_line(None, &line).is_err() {
                builder.add_line(None, &globset::escape(&pattern.replace('\\', "\\\\")))?;
            }
        }
        builder.build().map(Self)
    }

    /// For an absolute path. As in git, nothing inside a folder that is named can be let through again.
    pub(super) fn names(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(self.0.path()) else { return false };
        let is_named = |part: &Path| self.0.matched(self.0.path().join(part), part != below).is_ignore();
        below.ancestors().filter(|part| !part.as_os_str().is_empty()).any(is_named)
    }
}
