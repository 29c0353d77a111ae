//! Whether what an answer was about has changed since.

use super::{Place, files::Choice};
use std::path::Path;

pub struct Staleness {
    pub warning: String,
    /// The main branch's tip then and now.
    pub indexed_sha: Option<String>,
    pub live_sha: Option<String>,
}

/// For an answer about content that was given at `then`.
pub fn check(then: &Place, files: &[Choice]) -> Option<Staleness> {
    then.worktree.as_ref()?;
    let now = Place::of(Path::new(&then.root));
    let mut changes = Vec::new();
    if let (Some(old), Some(new), Some(branch)) = (&then.main_tip, &now.main_tip, &now.main_branch)
        && old != new
    {
        changes.push(format!("{branch} has moved from {old:.7} to {new:.7}"));
    }
    let changed = |file: &&Choice| file.digest.is_some() && file.digest != digest_of(&file.location());
    changes.extend(files.iter().filter(changed).map(|file| format!("{} has changed", file.name)));
    (!changes.is_empty()).then(|| Staleness {
        warning: format!("the earlier answer may be stale: {}", changes.join(", and ")),
        indexed_sha: then.main_tip.clone(),
        live_sha: now.main_tip,
    })
}

/// `None` unless it is a regular file.
pub fn digest_of(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
    Some(shorten(blake3::Hasher::new().update_reader(file).ok()?.finalize()))
}

pub fn shorten(digest: blake3::Hash) -> String {
    digest.to_hex()[..32].into()
}
