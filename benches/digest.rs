//! Scores the digest on public logs whose failures are labelled. `scripts/fetch-logs` gets them.
//!
//! usage: cargo bench --bench digest [-- [--each] [SET...]]
//!
//! It measures what reaches the model, and says nothing about the model's answers.

use qq::overview::plan::SMALLEST_LOG;
use qq::overview::{MAX_OVERVIEWS, digest};
use qq::stop::Stop;
use serde_json::Value;
use std::path::{Path, PathBuf};

const QUESTION: &str = "why did this fail?";
/// The usual `--max-input`.
const MAX_INPUT: usize = 200 << 10;

/// A log, and what a digest of it should hold.
struct Case {
    path: PathBuf,
    signals: Vec<Signal>,
}

/// One fact about a failure. It has reached the model if any of its spellings has.
struct Signal {
    spellings: Vec<String>,
    /// Or if all of these lines have.
    lines: Vec<u64>,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let wanted: Vec<&String> = arguments.iter().filter(|argument| !argument.starts_with("--")).collect();
    let shows_each = arguments.iter().any(|argument| argument == "--each");
    let root =
        std::env::var_os("QQ_LOGS").map_or(Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/logs"), PathBuf::from);
    assert!(root.is_dir(), "{} is missing: run scripts/fetch-logs", root.display());

    println!(
        "set              size       logs   digest  at least one   last 32 KiB  at least one   bytes   called a log"
    );
    for name in ["logdx", "logchunks-tuned", "logchunks-aside", "cidiff"] {
        if !wanted.is_empty() && !wanted.iter().any(|word| name.contains(*word)) {
            continue;
        }
        let cases = match name {
            "logdx" => logdx(&root.join("LogDx/cases")),
            "logchunks-tuned" => logchunks(&root.join("master-thesis/tool"), 0),
            "logchunks-aside" => logchunks(&root.join("master-thesis/tool"), 1),
            _ => cidiff(&root.join("cidiff/data")),
        };
        let scores: Vec<Score> = cases.iter().filter_map(|case| score(case, shows_each)).collect();
        report(name, "> 200 KiB", scores.iter().filter(|score| score.size > MAX_INPUT).collect());
        report(
            name,
            "64-200 KiB",
            scores.iter().filter(|score| (SMALLEST_LOG..=MAX_INPUT).contains(&score.size)).collect(),
        );
        report(name, "> 32 KiB", scores.iter().collect());
    }
}

/// How one log fared.
struct Score {
    size: usize,
    digest_size: usize,
    /// The shares of its signals that the digest and the log's end hold.
    in_digest: f64,
    in_tail: f64,
    is_called_a_log: bool,
}

fn score(case: &Case, shows_each: bool) -> Option<Score> {
    let log = std::fs::read(&case.path).ok()?;
    if log.len() <= MAX_OVERVIEWS || case.signals.is_empty() {
        return None;
    }
    let document = qq::input::document_of(&log).unwrap();
    let digest = digest::write(&[&document], QUESTION, MAX_OVERVIEWS, &Stop::never()).unwrap().text;
    let numbers: Vec<u64> = digest.lines().filter_map(|line| line.split([':', '>']).next()?.parse().ok()).collect();
    let (before_tail, tail) = log.split_at(log.len() - MAX_OVERVIEWS);
    let first_in_tail = before_tail.iter().filter(|byte| **byte == b'\n').count() as u64 + 2;
    let score = Score {
        size: log.len(),
        digest_size: digest.len(),
        in_digest: share_held(case, &digest, |number| numbers.contains(number)),
        in_tail: share_held(case, &String::from_utf8_lossy(tail), |number| *number >= first_in_tail),
        is_called_a_log: document.kind.is_log(),
    };
    if shows_each {
        println!(
            "{:.2} of {:4} {:8} {} {}",
            score.in_digest,
            case.signals.len(),
            log.len(),
            score.is_called_a_log,
            case.path.display()
        );
    }
    Some(score)
}

fn share_held(case: &Case, text: &str, has_line: impl Fn(&u64) -> bool) -> f64 {
    let text = tidy(text);
    let is_held = |signal: &&Signal| {
        (!signal.lines.is_empty() && signal.lines.iter().all(&has_line))
            || signal.spellings.iter().any(|spelling| text.contains(spelling))
    };
    case.signals.iter().filter(is_held).count() as f64 / case.signals.len() as f64
}

fn report(name: &str, size: &str, scores: Vec<&Score>) {
    let mean = |of: fn(&Score) -> f64| scores.iter().map(|score| of(score)).sum::<f64>() / scores.len() as f64;
    println!(
        "{name:16} {size:10} {:4} {:8.3} {:13.3} {:13.3} {:13.3} {:7.0} {:14.3}",
        scores.len(),
        mean(|score| score.in_digest),
        mean(|score| score.in_digest.ceil()),
        mean(|score| score.in_tail),
        mean(|score| score.in_tail.ceil()),
        mean(|score| score.digest_size as f64),
        mean(|score| f64::from(score.is_called_a_log)),
    );
}

/// Without colour codes, and with single spaces.
fn tidy(text: &str) -> String {
    qq::text::flatten(&qq::text::strip(&text.replace('\r', "\n")))
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

/// The files under `folder` whose names end with `ending`, sorted.
fn find(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build();
    entries.flatten().map(|entry| entry.into_path()).filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}

/// LogDx-CI's critical signals, by its own rule: all of the evidence's lines, or the text, an alias or the file.
fn logdx(folder: &Path) -> Vec<Case> {
    let case = |path: PathBuf| {
        let truth: Value = serde_json::from_str(&read(&path)).unwrap();
        let critical = list(&truth["required_signals"]).filter(|signal| signal["importance"] == "critical");
        Case { path: path.with_file_name("raw.log"), signals: critical.map(logdx_signal).collect() }
    };
    find(folder, "ground_truth.json").into_iter().map(case).collect()
}

fn logdx_signal(signal: &Value) -> Signal {
    let spellings = [&signal["value"], &signal["file"]].into_iter().chain(list(&signal["aliases"]));
    let ranges = list(&signal["evidence_lines"]);
    Signal {
        spellings: spellings.filter_map(Value::as_str).map(tidy).filter(|text| !text.is_empty()).collect(),
        lines: ranges.flat_map(|range| range[0].as_u64().unwrap()..=range[1].as_u64().unwrap()).collect(),
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Every other language of LogChunks. The ranking was tuned on half 0. Each labelled line is a signal.
fn logchunks(folder: &Path, half: usize) -> Vec<Case> {
    let example = regex::Regex::new("(?s)<InputPath>(.*?)</InputPath>.*?<Output>(.*?)</Output>").unwrap();
    // The labels have lost the first byte of each colour code.
    let broken_code = regex::Regex::new(r"\x1b?\[[0-9;?]*[mKGAJ]|\x1b\(B").unwrap();
    let files = find(&folder.join("example-sets/BuildFailureReason"), ".xml");
    let languages = files.chunk_by(|one, other| one.parent() == other.parent());
    let mut cases = Vec::new();
    for file in languages.skip(half).step_by(2).flatten() {
        for found in example.captures_iter(&read(file)) {
            let chunk = broken_code.replace_all(&unescape(&found[2]), "").into_owned();
            let signals = chunk.split(['\r', '\n']).filter_map(line_signal).collect();
            cases.push(Case { path: folder.join("samples").join(&found[1]), signals });
        }
    }
    cases
}

fn unescape(xml: &str) -> String {
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#x1B;", "\x1b"), ("&#xD;", "\r"), ("&amp;", "&")];
    entities.iter().fold(xml.into(), |text, (entity, character)| text.replace(entity, character))
}

/// A line without a word would be found anywhere, so it is no signal.
fn line_signal(line: &str) -> Option<Signal> {
    let text = tidy(line);
    let has_a_word = text.chars().filter(|character| character.is_alphanumeric()).count() >= 3;
    has_a_word.then(|| Signal { spellings: vec![text], lines: Vec::new() })
}

/// The lines that CiDiff's authors marked as error messages, each without its time.
fn cidiff(folder: &Path) -> Vec<Case> {
    let time = regex::Regex::new(r"^.*?[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{7}Z ").unwrap();
    let mut cases = Vec::new();
    for truth in find(folder, "groundtruth") {
        let path = truth.with_file_name("fail.log");
        let log = read(&path);
        let lines: Vec<&str> = log.lines().collect();
        let mut signals = Vec::new();
        for range in read(&truth).lines().filter_map(|line| line.trim().strip_prefix("E ")) {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let marked = lines.iter().take(last.parse().unwrap()).skip(first.parse::<usize>().unwrap() - 1);
            signals.extend(marked.filter_map(|line| line_signal(&time.replace(line, ""))));
        }
        cases.push(Case { path, signals });
    }
    cases
}
