//! Whether what an answer was about has changed since.

use super::{Place, files::Choice};
use crate::fingerprint::stamp;
use std::path::Path;

/// A larger file is known by its size, time and inode, as reading it again would take too long.
const MAX_HASHED: u64 = 16 << 20;

/// What has changed, for the user and for the envelope.
#[derive(Clone)]
pub struct Staleness {
    pub warning: String,
    /// The main branch's tip then and now.
    pub indexed_sha: Option<String>,
    pub live_sha: Option<String>,
}

/// For an answer about content that was given at `then`. Outside a repository nothing counts as stale.
pub fn check(then: &Place, files: &[Choice]) -> Option<Staleness> {
    then.worktree.as_ref()?;
    let now = then.read_again();
    let mut changes = Vec::new();
    if let (Some(old), Some(new), Some(branch)) = (&then.main_tip, &now.main_tip, &now.main_branch)
        && old != new
    {
        changes.push(format!("{branch} has moved from {old:.7} to {new:.7}"));
    }
    let changed: Vec<&str> = files.iter().filter(|file| has_changed(file)).map(|file| file.name.as_str()).collect();
    match changed[..] {
        [] => {}
        [only] => changes.push(format!("{only} has changed")),
        [first, second] => changes.push(format!("{first} and {second} have changed")),
        [first, ..] => changes.push(format!("{first} and {} other files have changed", changed.len() - 1)),
    }
    if changes.is_empty() {
        return None;
    }
    Some(Staleness {
        warning: format!("the earlier answer may be stale: {}", changes.join(", and ")),
        indexed_sha: then.main_tip.clone(),
        live_sha: now.main_tip,
    })
}

fn has_changed(file: &Choice) -> bool {
    !file.is_folder && file.content_hash.is_some() && file.content_hash != content_hash(&file.location())
}

/// Changes when the file does. `None` unless it is a regular file.
pub fn content_hash(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() {
        return None;
    }
    if metadata.len() > MAX_HASHED {
        return Some(stamp(path));
    }
    Some(hash_of_bytes(&std::fs::read(path).ok()?))
}

/// What `content_hash` gives for a file of up to 16 MiB that holds these bytes.
pub fn hash_of_bytes(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::test_folder::TestFolder;

    #[test]
    fn a_hash_follows_a_file_of_any_size() {
        let folder = TestFolder::new();
        folder.write("small", "text");
        assert_eq!(content_hash(&folder.path("small")), Some(hash_of_bytes(b"text")));
        assert_eq!(content_hash(&folder.path("")), None);

        let large = std::fs::File::create(folder.path("large")).unwrap();
        large.set_len(MAX_HASHED + 1).unwrap();
        let before = content_hash(&folder.path("large"));
        assert!(before.is_some() && before == content_hash(&folder.path("large")));
        large.set_modified(std::time::UNIX_EPOCH).unwrap();
        assert_ne!(content_hash(&folder.path("large")), before);
    }
}
