//! Running many requests side by side, more slowly while the provider pushes back.

use super::gateway::Gateway;
use crate::backend::OnProgress;
use crate::error::{Error, Kind, Result};
use crate::model::Progress;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// With pauses that double from a second, this rides out about a minute, the API's accounting period.
const RATE_LIMIT_RETRIES: u32 = 5;

/// Runs `direct`, and meanwhile has up to `jobs` threads `ask` about the tasks that it sends and `deliver` the results.
/// If `direct` fails, the requests in flight are cancelled.
pub fn run<Task: Send, Reply, T>(
    gateway: &Gateway,
    jobs: usize,
    ask: impl Fn(&Task, OnProgress) -> Result<Reply> + Sync,
    deliver: impl Fn(Task, Result<Reply>) + Sync,
    direct: impl FnOnce(Sender<Task>) -> Result<T>,
) -> Result<T> {
    let (sender, tasks) = channel();
    let tasks = Mutex::new(tasks);
    let throttle = Throttle::new(jobs);
    let work = || {
        while let Some(task) = next(&tasks) {
            let result = throttle.run(|on_progress| ask(&task, on_progress));
            deliver(task, result);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(work);
        }
        let result = direct(sender);
        if result.is_err() {
            throttle.stop();
            gateway.cancel();
        }
        result
    })
}

fn next<Task>(tasks: &Mutex<Receiver<Task>>) -> Option<Task> {
    tasks.lock().expect("no holder panics").recv().ok()
}

struct Pace {
    running: usize,
    allowed: usize,
    paused_until: Instant,
    is_stopped: bool,
}

/// Halves the requests in flight on a 429 or 529, and adds one back for each success.
struct Throttle {
    most: usize,
    pace: Mutex<Pace>,
    changed: Condvar,
}

impl Throttle {
    fn new(most: usize) -> Self {
        let pace = Pace { running: 0, allowed: most, paused_until: Instant::now(), is_stopped: false };
        Self { most, pace: Mutex::new(pace), changed: Condvar::new() }
    }

    fn run<Reply>(&self, ask: impl Fn(OnProgress) -> Result<Reply>) -> Result<Reply> {
        let mut retries = 0;
        loop {
            self.wait_for_turn()?;
            let result = ask(&mut |progress| {
                if let Progress::Retry { status: Some(429 | 529), .. } = progress {
                    let mut pace = self.pace();
                    pace.allowed = pace.allowed.div_ceil(2);
                }
                Ok(())
            });
            let mut pace = self.pace();
            pace.running -= 1;
            self.changed.notify_all();
            match &result {
                // A request that was turned away is not billed, so sending it again is safe.
                Err(error) if error.kind == Kind::RateLimited && retries < RATE_LIMIT_RETRIES => {
                    pace.allowed = pace.allowed.div_ceil(2);
                    pace.paused_until = pace.paused_until.max(Instant::now() + Duration::from_secs(1 << retries));
                    retries += 1;
                }
                Err(_) => return result,
                Ok(_) => {
                    pace.allowed = self.most.min(pace.allowed + 1);
                    return result;
                }
            }
        }
    }

    fn wait_for_turn(&self) -> Result<()> {
        let mut pace = self.pace();
        while !pace.is_stopped && (pace.running >= pace.allowed || Instant::now() < pace.paused_until) {
            pace = self.changed.wait_timeout(pace, Duration::from_millis(100)).expect("no holder panics").0;
        }
        if pace.is_stopped {
            return Err(Error::new(Kind::Interrupted, "the run has stopped"));
        }
        pace.running += 1;
        Ok(())
    }

    fn stop(&self) {
        self.pace().is_stopped = true;
        self.changed.notify_all();
    }

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().expect("no holder panics")
    }
}
