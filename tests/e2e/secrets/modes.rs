//! What a whole send of a document hides is in no request of any other mode.

use crate::agents::client::Agent;
use crate::sandbox;
use qq_kit::{Reply, Request, Sandbox};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

/// Every secret starts like this, and nothing else does.
const STEM: &str = "Kq92tr";
const LOOK_UPS: [&str; 2] = [
    "@qq grep (?i)kq92|secret:\n@qq lines 100-104\n@qq search password value failed",
    "@qq sql SELECT text, substr(text, 3) FROM lines WHERE text LIKE '%q92%' OR text LIKE '%secret:%'\n@qq sql SELECT * FROM t",
];

/// Each `#` becomes a secret. Most are given away only by another line.
const PASSAGES: [&str; 8] = [
    "- name: DB_PASSWORD\n  value: #",
    "passwords:\n  - #\n  - #",
    "password: |\n  #",
    "{\"api_keys\": [\n  \"#\",\n  \"#\"\n]}",
    "\nname,password\nbob,#\nann,#\n",
    "INSERT INTO users (id, password) VALUES\n(1, '#'),\n(2, '#');",
    "-----BEGIN PRIVATE KEY-----\n#Fake0Key1Fake2Key3Fake4Key5\n-----END PRIVATE KEY-----",
    "ERROR login failed with ^[[1mpassword^[[0m=#",
];

/// Lines that `line` makes from their number, with passages between them.
fn document(seed: u64, head: &str, line: fn(usize) -> String, passages: &[&str]) -> String {
    let mut random = StdRng::seed_from_u64(seed);
    let mut text = head.to_string();
    for number in 0..1200 {
        text += &line(number);
        if !passages.is_empty() && random.random_ratio(1, 60) {
            text += &format!("{}\n", passages[random.random_range(0..passages.len())]);
        }
    }
    let secret = |(number, part): (usize, &str)| part.replace('#', &format!("{STEM}{number}ub4dorA"));
    text.split_inclusive('#').enumerate().map(secret).collect()
}

/// Uses every look-up where they are offered.
fn curious(request: &Request) -> Reply {
    let round = LOOK_UPS.iter().position(|look_ups| !request.text().contains(look_ups.lines().next().unwrap()));
    match round.filter(|_| request.mentions("@qq grep")) {
        Some(round) => Reply::text(LOOK_UPS[round]),
        None => Reply::toy(request),
    }
}

#[track_caller]
fn assert_hidden(qq: &Sandbox, mode: &str) {
    let requests = qq.api.requests();
    assert!(requests.iter().any(|request| request.mentions("[secret:")), "{mode}: no placeholder was sent");
    assert!(!requests.iter().any(|request| request.mentions(&STEM[2..])), "{mode}: a secret was sent");
    qq.api.forget_requests();
}

/// `overview` is what the document gets when it does not fit, and `records` the ways to read it as records.
fn assert_hidden_in_every_mode(text: &str, overview: &str, records: &[&str]) {
    let qq = sandbox();
    qq.api.model(curious);
    let file = qq.write("work/input", text);
    let ask = |options: &[&str]| qq.qq(&[options, &["--json", "which password failed?"]].concat());

    assert_eq!(ask(&["--overflow", "error"]).stdin(text).run().exits(0).json()["coverage"], "whole");
    assert_hidden(&qq, "whole");
    assert_eq!(ask(&["--max-input", "40000"]).stdin(text).run().exits(0).json()["coverage"], overview);
    assert_hidden(&qq, overview);
    for overflow in ["digest", "split", "truncate"] {
        ask(&["--max-input", "40000", "--overflow", overflow, "-f", file.to_str().unwrap()]).run().exits(0);
        assert_hidden(&qq, overflow);
    }
    for format in records {
        qq.qq(&[format, "--batch", "200", "q"]).stdin(text).run().exits(0);
        assert_hidden(&qq, format);
    }
    Agent::start(&qq, "auto", &["--batch", "200"]).filter("input").succeeds();
    assert_hidden(&qq, "an agent's filter");
}

#[test]
fn a_log() {
    for seed in 0..2 {
        let line =
            |number| format!("2027-01-02T03:04:05Z INFO request {number} for /api/items took {} ms\n", number % 97);
        assert_hidden_in_every_mode(&document(seed, "", line, &PASSAGES), "digest", &["--each"]);
    }
}

#[test]
fn prose() {
    let line = |number| format!("This is sentence {number} of a long report, in which nothing much happens at all.\n");
    assert_hidden_in_every_mode(&document(2, "", line, &PASSAGES), "passages", &["--each"]);
}

#[test]
fn a_table() {
    let row = |number| format!("user{number},user{number}@example.com,\"one line,\nand another\",#\n");
    assert_hidden_in_every_mode(&document(3, "name,email,note,password\n", row, &[]), "profile", &["--each", "--csv"]);
}

#[test]
fn json_lines() {
    let line = |number| format!("{{\"id\":{number},\"env\":[{{\"name\":\"DB_PASSWORD\",\"value\":\"#\"}}]}}\n");
    assert_hidden_in_every_mode(&document(4, "", line, &[]), "profile", &["--each", "--jsonl"]);
}

#[test]
fn a_value_that_is_named_on_a_line_that_is_left_out() {
    let qq = sandbox();
    qq.api.model(curious);
    let line = |number| format!("2027-01-02T03:04:05Z INFO request {number} took {} ms\n", number % 97);
    let lines: String = (0..60_000).map(line).collect();
    let log =
        format!("ERROR {STEM}0ub4dorA was refused\n{lines}2027-01-02T03:04:05Z INFO password={STEM}0ub4dorA\n{lines}");
    qq.qq(&["why?"]).stdin(&log).run().exits(0);
    assert!(qq.api.last().mentions("ERROR [secret:password:1] was refused"));
    assert_hidden(&qq, "digest");
}
