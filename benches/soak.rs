//! 5,000 mixed questions from 20 clients, while clients, workers and the daemon are killed at random.
//!
//! usage: cargo bench --bench soak
//!
//! Each question carries a marker of its own. No request may hold two, and no answer another's.

#[path = "speed/agent.rs"]
mod agent;

use agent::Agent;
use qq_kit::{Reply, Request, Run, Sandbox, processes, wait_until};
use rand::prelude::*;
use serde_json::json;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

const QUESTIONS: usize = 5000;
const CLIENTS: u64 = 20;
/// Enough for a digest.
const LOG_LINES: usize = 6000;
/// The line of it that the model looks up. Its answer is the id on that line.
const LOOKED_UP: usize = 3210;

#[derive(Default)]
struct Counts {
    asked: AtomicUsize,
    answered: AtomicUsize,
    failed: AtomicUsize,
    killed: AtomicUsize,
}

fn main() {
    let qq = Sandbox::new(std::env::var_os("QQ_BINARY").unwrap_or(env!("CARGO_BIN_EXE_qq").into()));
    qq.api.forget_requests();
    qq.api.model(|request| model(request).after(Duration::from_millis(request.size as u64 % 20)));
    let counts = Counts::default();
    let start = Instant::now();
    let Havoc { worker_kills, daemon_kills, memory } = std::thread::scope(|scope| {
        for seed in 0..CLIENTS {
            let qq = &qq;
            let counts = &counts;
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

fn log(marker: &str) -> String {
    let mut lines = vec!["2027-01-01T00:00:00Z INFO served request 99999".to_string(); LOG_LINES];
    lines[LOOKED_UP - 1] =
        format!("2027-01-01T00:00:00Z INFO served unusual request id{}", marker.trim_start_matches("marker-"));
    lines.join("\n")
}

fn model(request: &Request) -> Reply {
    let body = request.body.to_string();
    let number_at_start = |rest: &str| rest.chars().take_while(char::is_ascii_digit).collect::<String>();
    let numbers: BTreeSet<String> = body.split("marker-").skip(1).map(number_at_start).collect();
    if numbers.len() != 1 {
        return Reply::text("CROSSED");
    }
    if body.contains("The results:") {
        let results = request.contents().pop().unwrap_or_default();
        let found = results.split(|next: char| !next.is_alphanumeric()).find_map(|word| word.strip_prefix("id"));
        return Reply::text(found.filter(|id| !id.is_empty()).unwrap_or("nothing"));
    }
    if !body.contains("@qq read-all") {
        return Reply::toy(request);
    }
    let look_ups = [
        format!("@qq lines {LOOKED_UP}-{LOOKED_UP}"),
        "@qq grep request id".into(),
        "@qq search unusual".into(),
        format!("@qq sql SELECT text FROM lines WHERE n = {LOOKED_UP}"),
    ];
    let number: usize = numbers.first().and_then(|number| number.parse().ok()).unwrap_or_default();
    Reply::text(&look_ups[number % look_ups.len()])
}

/// A run of a random kind, and all that it should print.
fn pick(qq: &Sandbox, marker: &str, random: &mut StdRng) -> (Run, String) {
    let repeated = format!("re: {marker}\n");
    let upper = marker.to_uppercase();
    match random.random_range(0..10) {
        0 => (qq.qq(&["--if", "q"]).stdin(format!("yes {marker}")), format!("yes {marker}")),
        1 => (qq.qq(&["--each", "q"]).stdin(marker), format!("{upper}\n")),
        2 => (qq.qq(&["-m", "haiku", marker]), repeated),
        3 => (qq.qq(&[marker]).stdin("log line\n".repeat(2000)), repeated),
        4 => (qq.qq(&[marker]).stdin(log(marker)), format!("{}\n", marker.trim_start_matches("marker-"))),
        5 => {
            let table = format!("id,text\n1,no {marker}\n2,yes {marker}\n");
            (qq.qq(&["--csv", "--if", "q"]).stdin(table), format!("id,text\n2,yes {marker}\n"))
        }
        6 => {
            // Two batches and a final. The stand-in ranks the longest first.
            let records: Vec<String> = (1..=60).map(|length| format!("{marker} {}\n", "x".repeat(length))).collect();
            (qq.qq(&["--top", "1", "q"]).stdin(records.concat()), records[59].clone())
        }
        _ => (qq.qq(&[marker]), repeated),
    }
}

/// Each client is also an agent, with one server for the whole run.
fn client(qq: &Sandbox, counts: &Counts, mut random: StdRng) {
    let mut agent = Agent::start(qq);
    loop {
        let number = counts.asked.fetch_add(1, SeqCst);
        if number >= QUESTIONS {
            return;
        }
        let marker = format!("marker-{number}");
        let count = match random.random_ratio(1, 10) {
            true => call_tool(&mut agent, &marker, counts),
            false => run_command(qq, &marker, counts, &mut random),
        };
        count.fetch_add(1, SeqCst);
    }
}

/// Returns the count that this question adds to.
fn call_tool<'a>(agent: &mut Agent, marker: &str, counts: &'a Counts) -> &'a AtomicUsize {
    let Ok(answer) = agent.call("ask", &json!({"question": marker})) else { return &counts.failed };
    assert_eq!(answer.trim_end(), format!("re: {marker}"));
    &counts.answered
}

fn run_command<'a>(qq: &Sandbox, marker: &str, counts: &'a Counts, random: &mut StdRng) -> &'a AtomicUsize {
    let (run, expected) = pick(qq, marker, random);
    let running = run.spawn();
    if random.random_ratio(1, 40) {
        std::thread::sleep(Duration::from_millis(random.random_range(0..500)));
        running.signal(libc::SIGKILL);
    }
    let outcome = running.finish();
    // A table's header is no answer.
    let has_no_answer = ["", "id,text"].contains(&outcome.stdout.trim());
    assert!(
        outcome.stdout == expected || (outcome.code != Some(0) && has_no_answer),
        "{marker} got {}",
        outcome.stdout
    );
    match outcome.code {
        Some(0) => &counts.answered,
        Some(10) => &counts.failed,
        _ if outcome.signal == Some(libc::SIGKILL) => &counts.killed,
        other => panic!("{marker} exited with {other:?}: {}", outcome.stderr),
    }
}

/// What was killed, and the last daemon's resident megabytes from time to time.
#[derive(Default)]
struct Havoc {
    worker_kills: usize,
    daemon_kills: usize,
    memory: Vec<f64>,
}

/// Daemons die only in the first third, so that the last one lives long enough to show a leak.
fn wreak_havoc(qq: &Sandbox, counts: &Counts) -> Havoc {
    let mut random = StdRng::seed_from_u64(99);
    let mut havoc = Havoc::default();
    wait_until("a pool runs", || qq.pool_status()["running"] == true);
    while counts.asked.load(SeqCst) < QUESTIONS {
        std::thread::sleep(Duration::from_millis(random.random_range(500..2500)));
        let status = qq.pool_status();
        let (Some(daemon), Some(workers)) = (status["pid"].as_u64(), status["workers"].as_array()) else { continue };
        if counts.asked.load(SeqCst) > QUESTIONS / 3 {
            havoc.memory.extend(processes::megabytes(daemon as u32, "VmRSS"));
        } else if random.random_ratio(1, 5) {
            processes::signal(daemon as u32, libc::SIGKILL);
            havoc.daemon_kills += 1;
            continue;
        }
        if let Some(worker) = workers.choose(&mut random).and_then(|worker| worker["pid"].as_u64()) {
            processes::signal(worker as u32, libc::SIGKILL);
            havoc.worker_kills += 1;
        }
    }
    havoc
}
