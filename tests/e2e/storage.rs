//! The database under stress, under damage and across versions.

use crate::sandbox;
use qq_kit::Sandbox;
use rand::prelude::*;
use std::time::Duration;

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
fn a_database_of_format_1_opens_whole() {
    let qq = sandbox();
    qq.write("home/.local/share/qq/history.db", include_bytes!("../fixtures/history-1.db"));
    let listed = qq.qq(&["--history", "--json", "--limit", "99"]).run().json_lines();
    let expected: Vec<serde_json::Value> =
        include_str!("../fixtures/history-1.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(listed.len(), expected.len());
    for (found, expected) in listed.iter().zip(&expected) {
        assert!(
            expected.as_object().unwrap().iter().all(|(field, value)| found[field] == *value),
            "{found}\n{expected}"
        );
    }
    qq.qq(&["--history", "天気"]).run().says_only("--show 2");
    assert_eq!(qq.qq(&["--from", "3", "--json", "more"]).run().exits(0).json()["id"], 21);
    assert!(qq.api.last().mentions("東京の天気は") && qq.api.last().mentions("re: and tomorrow?"));
}
