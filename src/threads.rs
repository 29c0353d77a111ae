//! Work on several threads whose results are wanted in order.

use crate::error::Result;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Past a few, threads would only wait for memory and the disk.
const MAX_THREADS: usize = 4;
/// Threads make the order of the placeholders' numbers a matter of chance, which `--cache` would notice. With fewer
/// files than this they would save too little for that.
const FEWEST_TO_SHARE: usize = 2000;

pub fn available() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}

/// How many to hide the secrets of so many files on.
pub fn for_files(count: usize) -> usize {
    if count < FEWEST_TO_SHARE { 1 } else { available() }
}

/// Does `work` for each place below `count`, on one thread for each of the `workers`.
pub fn map<Worker: Send, Done: Send>(
    count: usize,
    workers: &mut [Worker],
    work: impl Fn(&mut Worker, usize) -> Result<Done> + Sync,
) -> Result<Vec<Done>> {
    let next = AtomicUsize::new(0);
    let share = |worker: &mut Worker| -> Result<Vec<(usize, Done)>> {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|place| *place < count);
        let done: Result<_> = places.map(|place| Ok((place, work(worker, place)?))).collect();
        // After a failure the other threads find nothing left to do.
        done.inspect_err(|_| next.store(count, Relaxed))
    };
    let (own, others) = workers.split_first_mut().expect("there is a worker");
    let mut all = std::thread::scope(|scope| -> Result<_> {
        let needed = others.iter_mut().take(count.saturating_sub(1));
        let started: Vec<_> = needed.map(|worker| scope.spawn(|| share(worker))).collect();
        let mut all = share(own)?;
        for thread in started {
            all.extend(thread.join().expect("the work does not panic")?);
        }
        Ok(all)
    })?;
    all.sort_unstable_by_key(|(place, _)| *place);
    Ok(all.into_iter().map(|(_, done)| done).collect())
}
