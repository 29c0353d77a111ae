//! 5,000 mixed questions from 20 clients, while clients, workers and the daemon are killed at random.
//! usage: cargo bench --bench soak

use qq_kit::{Reply, Sandbox, processes, wait_until};
use rand::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

const QUESTIONS: usize = 5000;
const CLIENTS: u64 = 20;

#[derive(Default)]
struct Counts {
    asked: AtomicUsize,
    answered: AtomicUsize,
    failed: AtomicUsize,
    killed: AtomicUsize,
}

fn main() {
    let qq = Sandbox::new(env!("CARGO_BIN_EXE_qq"));
    qq.api.forget_requests();
    qq.api.model(|request| match request.body.to_string().matches("marker-").count() {
        1 => Reply::toy(request).after(Duration::from_millis(request.size as u64 % 20)),
        _ => Reply::text("CROSSED"),
    });
    let (counts, start) = (Counts::default(), Instant::now());
    let (worker_kills, daemon_kills, memory) = std::thread::scope(|scope| {
        for seed in 0..CLIENTS {
            let (qq, counts) = (&qq, &counts);
            scope.spawn(move || client(qq, counts, StdRng::seed_from_u64(seed)));
        }
        wreak_havoc(&qq, &counts)
    });
    qq.assert_stops();
    let [answered, failed, killed] = [&counts.answered, &counts.failed, &counts.killed].map(|count| count.load(SeqCst));
    println!(
        "{QUESTIONS} questions in {:.0} s: {answered} right, {failed} failed cleanly, {killed} killed",
        start.elapsed().as_secs_f64()
    );
    println!("{worker_kills} workers and {daemon_kills} daemons killed; no crossed answer, no hang, no orphan");
    let series = [1, 2, 3, 4, 5, 6].map(|sixth| memory[memory.len() * sixth / 6 - 1]);
    println!("the last daemon's resident memory through its life: {series:.1?} MB");
    // It grows until the room for follow-ups is full, before halfway.
    assert!(series[5] < series[3] + 0.5, "memory keeps growing");
    assert!(failed <= worker_kills + daemon_kills * CLIENTS as usize, "more failed than the kills explain");
}

fn client(qq: &Sandbox, counts: &Counts, mut random: StdRng) {
    loop {
        let number = counts.asked.fetch_add(1, SeqCst);
        if number >= QUESTIONS {
            return;
        }
        let marker = format!("marker-{number}");
        let (run, expected) = match random.random_range(0..6) {
            0 => (qq.qq(&["--if", "q"]).stdin(format!("yes {marker}")), format!("yes {marker}")),
            1 => (qq.qq(&["--each", "q"]).stdin(&marker), format!("MARKER-{number}\n")),
            2 => (qq.qq(&["-m", "haiku", &marker]), format!("re: {marker}\n")),
            3 => (qq.qq(&[&marker]).stdin("log line\n".repeat(2000)), format!("re: {marker}\n")),
            _ => (qq.qq(&[&marker]), format!("re: {marker}\n")),
        };
        let running = run.spawn();
        if random.random_ratio(1, 40) {
            std::thread::sleep(Duration::from_millis(random.random_range(0..500)));
            running.signal(libc::SIGKILL);
        }
        let outcome = running.finish();
        let count = match outcome.code {
            Some(0) => &counts.answered,
            Some(10) => &counts.failed,
            _ if outcome.signal == Some(libc::SIGKILL) => &counts.killed,
            other => panic!("{marker} exited with {other:?}: {}", outcome.stderr),
        };
        assert!(
            outcome.stdout == expected || (outcome.code != Some(0) && outcome.stdout.trim().is_empty()),
            "{marker} got {}",
            outcome.stdout
        );
        count.fetch_add(1, SeqCst);
    }
}

/// Daemons die only in the first third, so that the last one lives long enough to show a leak.
fn wreak_havoc(qq: &Sandbox, counts: &Counts) -> (usize, usize, Vec<f64>) {
    let (mut random, mut worker_kills, mut daemon_kills, mut memory) = (StdRng::seed_from_u64(99), 0, 0, Vec::new());
    wait_until("a pool runs", || qq.pool_status()["running"] == true);
    while counts.asked.load(SeqCst) < QUESTIONS {
        std::thread::sleep(Duration::from_millis(random.random_range(500..2500)));
        let status = qq.pool_status();
        let (Some(daemon), Some(workers)) = (status["pid"].as_u64(), status["workers"].as_array()) else { continue };
        if counts.asked.load(SeqCst) > QUESTIONS / 3 {
            memory.extend(processes::megabytes(daemon as u32, "VmRSS"));
        } else if random.random_ratio(1, 5) {
            processes::signal(daemon as u32, libc::SIGKILL);
            daemon_kills += 1;
            continue;
        }
        if let Some(worker) = workers.choose(&mut random).and_then(|worker| worker["pid"].as_u64()) {
            processes::signal(worker as u32, libc::SIGKILL);
            worker_kills += 1;
        }
    }
    (worker_kills, daemon_kills, memory)
}
