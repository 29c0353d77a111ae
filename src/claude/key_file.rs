//! Noticing a new Console login, whose key Claude Code keeps in `.claude.json`, without opening that file.
//!
//! Its stamp cannot be part of a worker's identity, because clearing a worker rewrites the file too.
//! So a change counts unless one of this pool's workers has just been cleared.

use crate::environment::stamp;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(2);
const MAX_POLLS: usize = 250;

#[derive(Default)]
struct Watch {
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

fn observe(path: &Path, more_expected: isize) -> u64 {
    let mut watches = WATCHES.lock().expect("no holder panics");
    let (watch, now) = (watches.entry(path.into()).or_default(), stamp(path));
    watch.generation += u64::from(watch.known != now && watch.expected_writes == 0);
    (watch.known, watch.expected_writes) = (now, watch.expected_writes.saturating_add_signed(more_expected));
    watch.generation
}
