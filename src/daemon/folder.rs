//! The private folder that holds the socket, the log and the workers' empty folder.

use crate::environment::Environment;
use crate::fingerprint::hash_parts;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Socket paths end at 104 bytes on macOS.
const MAX_SOCKET_PATH: usize = 100;

/// A folder that only this user can enter.
#[derive(Clone)]
pub struct RuntimeFolder(pub PathBuf);

impl RuntimeFolder {
    /// The first candidate that only this user can enter, so nobody else can connect or plant a socket.
    pub fn find(env: &Environment) -> Option<Self> {
        let home = env.home.as_deref().unwrap_or(Path::new(""));
        let user = rustix::process::geteuid().as_raw();
        let name = format!("qq-{user}-{}", &hash_parts([home.as_os_str().as_encoded_bytes()]).to_hex()[..8]);
        [env.get("XDG_RUNTIME_DIR"), env.get("TMPDIR"), Some("/tmp")]
            .into_iter()
            .flatten()
            .map(|parent| Self(Path::new(parent).join(&name)))
            .filter(|folder| folder.0.is_absolute() && folder.socket().as_os_str().len() <= MAX_SOCKET_PATH)
            .find(|folder| make_private(&folder.0))
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("pool.sock")
    }

    pub fn lock(&self) -> PathBuf {
        self.0.join("start.lock")
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("pool.log")
    }

    /// Where workers run. It keeps one name because Claude Code records every folder that it ran in.
    /// With no place to make it, the root folder is one where nobody can plant a file.
    pub fn for_workers(folder: Option<&Self>) -> PathBuf {
        folder.map(|folder| folder.0.join("work")).filter(|work| make_private(work)).unwrap_or("/".into())
    }
}

fn make_private(folder: &Path) -> bool {
    let _ = std::fs::DirBuilder::new().mode(0o700).create(folder);
    folder.symlink_metadata().is_ok_and(|found| {
        found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o077 == 0
    })
}
