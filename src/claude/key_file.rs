//! Noticing a new Console login, whose key Claude Code keeps in `.claude.json`, without opening that file.
//!
//! Its stamp cannot be part of a worker's identity, because clearing a worker rewrites the file too.
//! So a change counts unless one of this pool's workers has just been cleared.

use crate::fingerprint::stamp;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(2);
const MAX_POLLS: usize = 250;

#[derive(Default)]
struct Watch {
    /// The stamp at the last look.
    known: String,
    generation: u64,
    expected_writes: usize,
}

static WATCHES: Mutex<BTreeMap<PathBuf, Watch>> = Mutex::new(BTreeMap::new());

/// Rises whenever something other than a worker has written the file.
pub fn generation(path: &Path) -> u64 {
    observe(path, 0)
}

/// Excuses the next write, if it comes soon.
pub fn expect_own_write(path: PathBuf) {
    observe(&path, 1);
    let before = stamp(&path);
    tokio::spawn(async move {
        for _ in (0..MAX_POLLS).take_while(|_| stamp(&path) == before) {
            tokio::time::sleep(POLL).await;
        }
        observe(&path, -1);
    });
}

/// Looks at the file, then changes the number of writes that are excused.
fn observe(path: &Path, more_expected: isize) -> u64 {
    let mut watches = WATCHES.lock().expect("no holder panics");
    let watch = watches.entry(path.into()).or_default();
    let now = stamp(path);
    if watch.known != now && watch.expected_writes == 0 {
        watch.generation += 1;
    }
    watch.known = now;
    watch.expected_writes = watch.expected_writes.saturating_add_signed(more_expected);
    watch.generation
}
