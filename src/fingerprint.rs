//! Short values that tell whether two things are the same.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Changes whenever the file is written, replaced or removed. The file is not opened.
pub fn stamp(path: &Path) -> String {
    stamp_from(std::fs::metadata(path))
}

/// The same from its metadata, for a file that is open already.
pub fn stamp_from(metadata: io::Result<Metadata>) -> String {
    match metadata {
        Ok(file) => format!("{}:{}:{}.{}", file.ino(), file.len(), file.mtime(), file.mtime_nsec()),
        Err(_) => "absent".into(),
    }
}

/// A hash of several parts that keeps their borders apart.
pub fn hash_parts<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize()
}
