//! The database under stress, under damage and across versions.

use crate::{hanging, sandbox};
use qq_kit::{Sandbox, wait_until};
use rand::prelude::*;
use std::time::Duration;

const DATABASE: &str = "home/.local/share/qq/history.db";
const FORMAT_1: &[u8] = include_bytes!("../fixtures/history-1.db");

pub fn sql(qq: &Sandbox, statements: &str) {
    rusqlite::Connection::open(qq.database()).unwrap().execute_batch(statements).unwrap();
}

#[test]
fn parallel_writers_and_kills_lose_no_finished_exchange() {
    let qq = sandbox();
    let mut random = StdRng::seed_from_u64(7);
    let mut finished = Vec::new();
    for round in 0..3 {
        let runs: Vec<_> = (0..64).map(|number| qq.qq(&[&format!("w{round}-{number}.")]).spawn()).collect();
        for run in runs.iter().filter(|_| round > 0).step_by(2) {
            std::thread::sleep(Duration::from_millis(random.random_range(0..60)));
            run.signal(libc::SIGKILL);
        }
        finished.extend(runs.into_iter().map(|run| run.finish().is_quiet().stdout).filter(|answer| !answer.is_empty()));
    }
    let listing = qq.qq(&["--history", "--limit", "999"]).run().stdout;
    assert!(finished.len() >= 128 && finished.iter().all(|answer| listing.contains(answer)));
    assert!(qq.qq(&["--doctor"]).run().exits(0).stdout.contains("ok   history"));
}

#[test]
fn a_corrupt_or_newer_database_is_left_alone_and_asking_works() {
    let qq = sandbox();
    qq.qq(&["q"]).run().exits(0);
    sql(&qq, "PRAGMA user_version = 99");
    for words in ["newer qq", "not a database"] {
        let before = std::fs::read(qq.database()).unwrap();
        qq.qq(&["--cache", "q"]).run().prints("re: q\n").says_only(words);
        qq.qq(&["--history"]).run().fails(10, words);
        qq.qq(&["--forget", "all"]).run().fails(10, words);
        assert!(std::fs::read(qq.database()).unwrap() == before);
        std::fs::write(qq.database(), "garbage ".repeat(1000)).unwrap();
    }
}

#[test]
fn nothing_is_pruned_unless_a_retention_is_set() {
    let qq = sandbox();
    qq.qq(&["ancient"]).run().exits(0);
    sql(&qq, "UPDATE exchanges SET asked_at = 1");
    qq.qq(&["recent"]).run().exits(0);
    qq.qq(&["--history", "ancient"]).run().exits(0);
    qq.config("history.retention = 90");
    qq.qq(&["q"]).run().fails(11, "90d");
    qq.config("history.retention = '90d'");
    qq.qq(&["q"]).run().exits(0);
    qq.qq(&["--history", "ancient"]).run().exits(1);
    qq.qq(&["--history", "recent"]).run().exits(0);
}

#[test]
fn an_answer_past_the_retention_is_not_taken_from_the_cache() {
    let qq = sandbox();
    for arguments in [&["--cache", "q"][..], &["--cache", "--each", "q"]] {
        let requests_for_one_run = |retention: &str| {
            let before = qq.api.count();
            qq.qq(arguments).stdin("a").env("QQ_HISTORY_RETENTION", retention).run().exits(0);
            qq.api.count() - before
        };
        assert_eq!([requests_for_one_run("90d"), requests_for_one_run("90d")], [1, 0]);
        sql(&qq, "UPDATE cache SET stored_at = 1");
        assert_eq!([requests_for_one_run(""), requests_for_one_run("90d")], [0, 1]);
    }
}

/// Each field that the release which wrote the fixture listed is still listed so.
fn assert_lists(qq: &Sandbox, expected: &str) {
    let listed = qq.qq(&["--history", "--json", "--limit", "99"]).run().json_lines();
    assert_eq!(listed.len(), expected.lines().count());
    for (found, line) in listed.iter().zip(expected.lines()) {
        let expected: serde_json::Map<String, serde_json::Value> = serde_json::from_str(line).unwrap();
        assert!(expected.iter().all(|(field, value)| found[field] == *value), "{found}\n{line}");
    }
}

#[test]
fn a_database_of_format_1_opens_whole() {
    let qq = sandbox();
    qq.write(DATABASE, FORMAT_1);
    assert_lists(&qq, include_str!("../fixtures/history-1.jsonl"));
    qq.qq(&["--history", "天気"]).run().says_only("--show 2");
    assert_eq!(qq.qq(&["--from", "3", "--json", "more"]).run().exits(0).json()["id"], 21);
    assert!(qq.api.last().mentions("東京の天気は") && qq.api.last().mentions("re: and tomorrow?"));
}

#[test]
fn a_database_of_format_2_opens_whole() {
    let qq = sandbox();
    qq.write(DATABASE, include_bytes!("../fixtures/history-2.db"));
    assert_lists(&qq, include_str!("../fixtures/history-2.jsonl"));
    // The usage counts a forgotten exchange beside the nine that were answered.
    qq.qq(&["--history", "天気"]).run().says_only("--show 2");
    let days = qq.qq(&["--usage", "--json"]).run().json_lines();
    assert_eq!(days.iter().filter_map(|day| day["exchanges"].as_u64()).sum::<u64>(), 10);
    assert_eq!(qq.qq(&["--from", "3", "--json", "more"]).run().exits(0).json()["id"], 2050);
    assert!(qq.api.last().mentions("東京の天気は") && qq.api.last().mentions("re: and tomorrow?"));
}

#[test]
fn a_migration_that_is_killed_loses_nothing() {
    let qq = sandbox();
    qq.write(DATABASE, FORMAT_1);
    sql(
        &qq,
        "CREATE TEMP TABLE one AS SELECT * FROM exchanges WHERE id = 2;
         UPDATE one SET id = NULL, answer = hex(randomblob(1000));
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000) INSERT INTO exchanges SELECT one.* FROM one, n;
         INSERT INTO grams (rowid, question, answer) SELECT id, '', hex(randomblob(1000)) FROM exchanges WHERE id > 20",
    );
    let large = std::fs::read(qq.database()).unwrap();
    let wal = qq.database().with_extension("db-wal");
    // The old index takes 10 MB and the rows 20, so these fall within the transaction and within the rebuild.
    for written in [0, 3 << 20, 15 << 20] {
        std::fs::remove_dir_all(qq.database().parent().unwrap()).unwrap();
        qq.write(DATABASE, &large);
        let migrating = qq.qq(&["--show", "2"]).spawn();
        let has_spoken = || !migrating.stdout().is_empty() || !migrating.stderr().is_empty();
        while !wal.metadata().is_ok_and(|wal| wal.len() > written) && !has_spoken() {
            std::thread::yield_now();
        }
        migrating.signal(libc::SIGKILL);
        migrating.finish();
        assert_eq!(qq.qq(&["--history", "天気", "--limit", "9999"]).run().exits(0).stdout.lines().count(), 5001);
        let db = rusqlite::Connection::open(qq.database()).unwrap();
        assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    }
}

#[test]
fn a_locked_history_costs_one_warning_and_no_answer() {
    let qq = sandbox();
    qq.qq(&["first"]).run().exits(0);
    let other = rusqlite::Connection::open(qq.database()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    // A wait for each of these batches would outlast the harness's patience.
    let records = crate::numbered_lines(40);
    let outcome = qq.qq(&["--each", "--cache", "--batch", "1", "q"]).stdin(&records).run();
    outcome.prints(&records.to_uppercase()).says_only("database is locked");
    qq.qq(&["--last"]).run().prints("re: first\n");
}

#[test]
fn a_history_that_is_slow_to_open_holds_up_no_streamed_text() {
    let qq = sandbox();
    qq.qq(&["first"]).run().exits(0);
    let other = rusqlite::Connection::open(qq.database()).unwrap();
    // Without a WAL, as on a network home, this keeps readers out too.
    other.execute_batch("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE").unwrap();
    let streamed = hanging(&qq, &["--stream", "q"]);
    wait_until("text streams", || streamed.stdout() == "partial");
    drop(other);
    qq.api.release();
    streamed.finish().prints("partial\n").is_quiet();
    qq.qq(&["--last"]).run().prints("partial\n");
}
