//! Measures how many made-up passwords are hidden, and scans every text file in some folders.
//! Each replacement in those goes to stdout, to be read. The figures go to stderr.
//!
//! usage: cargo bench --bench secrets -- FOLDER...

use qq::secrets::{Hider, Purpose, Restorer, Target, mask};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use std::path::Path;
use std::time::{Duration, Instant};

/// How much of a line is shown around a replacement.
const BEFORE: usize = 50;
const AFTER: usize = 20;

const LINES: [&str; 10] = [
    "DB_PASSWORD=VALUE",
    "export API_KEY='VALUE'",
    "  password: VALUE",
    "password = VALUE",
    r#"{"client_secret": "VALUE"}"#,
    "<password>VALUE</password>",
    "postgres://bob:VALUE@db/app",
    "Server=db;Password=VALUE;Port=1",
    "login --password VALUE",
    "level=info token=VALUE status=200",
];
const ALPHABETS: [(&str, &str); 3] =
    [("letters and digits", ""), ("base64", "+/"), ("with symbols", "!@#$%^&*()-_=+.?")];
const BLOCK: usize = 64 << 10;
const TRIES: usize = 10_000;

#[derive(Default)]
struct Totals {
    bytes: usize,
    secrets: usize,
    time: Duration,
}

fn main() {
    let question = "why can't I log in with DB_PASSWORD=hunter2 at postgres://db/app?";
    let started = Instant::now();
    std::hint::black_box(Hider::new(Purpose::Question).hide(question));
    eprintln!("a short question, first call: {} µs", started.elapsed().as_micros());

    for line in LINES {
        report_recall(line);
    }
    for folder in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let mut totals = Totals::default();
        for entry in ignore::WalkBuilder::new(&folder).standard_filters(false).build() {
            let entry = entry.expect("the folder can be read");
            if entry.file_type().is_some_and(|kind| kind.is_file()) {
                scan(entry.path(), &mut totals);
            }
        }
        let megabytes = totals.bytes as f64 / 1e6;
        let speed = megabytes / totals.time.as_secs_f64();
        eprintln!("{folder}: {megabytes:.1} MB, {} secrets, {speed:.0} MB/s", totals.secrets);
    }
}

/// How many random passwords of 12 to 31 characters are hidden whole.
fn report_recall(line: &str) {
    let mut random = StdRng::seed_from_u64(2027);
    let shares = ALPHABETS.map(|(name, symbols)| {
        let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(symbols.chars()).collect();
        let mut hidden = 0;
        for _ in 0..TRIES {
            let length = random.random_range(12..32);
            let password: String = (0..length).map(|_| alphabet[random.random_range(0..alphabet.len())]).collect();
            hidden += usize::from(mask(&line.replace("VALUE", &password)) == line.replace("VALUE", "[masked]"));
        }
        format!("{name} {:.1}%", 100.0 * hidden as f64 / TRIES as f64)
    });
    eprintln!("{line:45} {}", shares.join(", "));
}

/// Other work on the machine doesn't count in it.
fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn scan(path: &Path, totals: &mut Totals) {
    let Ok(text) = std::fs::read_to_string(path) else {
        return;
    };
    let hider = Hider::new(Purpose::Question);
    let started = cpu_time();
    let mut scanner = hider.scanner();
    let mut hidden = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (block, after) = rest.split_at(rest.ceil_char_boundary(BLOCK));
        hidden.push_str(&hider.replace(&scanner.push(block)));
        rest = after;
    }
    hidden.push_str(&hider.replace(&scanner.flush()));
    totals.time += cpu_time() - started;
    let hidden = hider.hide_known(&hidden);
    totals.bytes += text.len();
    let vault = hider.vault();
    let restorer = Restorer { vault: &vault, target: Target::Original, was_sent: &|_| true, on_value: &|_| {} };
    totals.secrets += vault.count();
    let mut shown = std::collections::HashSet::new();
    for (index, (line, sent)) in text.lines().zip(hidden.lines()).enumerate() {
        for (at, _) in sent.match_indices("[secret:").filter(|_| line != sent) {
            let end = at + sent[at..].find(']').map_or(0, |bracket| bracket + 1);
            if !qq::secrets::numbers_in(&sent[at..end]).any(|number| vault.has_secret(number) && shown.insert(number)) {
                continue;
            }
            let value = restorer.restore(&sent[at..end]).unwrap_or_default();
            let before = &sent[sent.ceil_char_boundary(at.saturating_sub(BEFORE))..at];
            let after = &sent[end..sent.floor_char_boundary(end + AFTER)];
            println!("{}:{}\t{}«{value}»{after}", path.display(), index + 1, before.trim_start());
        }
    }
}
