//! Listing, searching, recalling and forgetting.

use crate::sandbox;
use qq_kit::{Reply, Sandbox, Terminal};

fn ids(qq: &Sandbox, arguments: &[&str]) -> Vec<i64> {
    let arguments = [&["--json", "--history"], arguments].concat();
    qq.qq(&arguments).run().json_lines().iter().map(|line| line["id"].as_i64().unwrap()).collect()
}

fn stored_bytes(qq: &Sandbox) -> String {
    let files = std::fs::read_dir(qq.database().parent().unwrap()).unwrap().flatten();
    files.map(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned()).collect()
}

#[test]
fn every_exchange_is_listed_and_recalled_without_a_request() {
    let qq = sandbox();
    qq.qq(&["--history"]).run().prints("");
    qq.qq(&["--last"]).run().fails(11, "--show");
    assert!(!qq.database().exists());
    qq.qq(&["tab\there\nand line"]).run().exits(0);
    qq.qq(&["--if", "gate"]).stdin("x").run().exits(1);
    qq.api.script([Reply::rejection("bad")]);
    qq.qq(&["fails"]).run().exits(10);
    qq.qq(&["--incognito", "unseen"]).run().exits(0);

    let listing = qq.qq(&["--history"]).run().exits(0).is_quiet().stdout;
    let rows: Vec<Vec<&str>> = listing.lines().map(|line| line.split('\t').collect()).collect();
    assert_eq!(
        rows.iter().map(|row| (row[0], row[2], row[3])).collect::<Vec<_>>(),
        [("3", "ask", "fails"), ("2", "gate", "gate"), ("1", "ask", "tab here and line")]
    );
    qq.qq(&["--last"]).run().prints("re: tab\there\nand line\n").is_quiet();
    qq.qq(&["--show", "2"]).run().prints("no\nthe reason\n");
    qq.qq(&["--show", "3"]).run().fails(10, "bad");
    qq.qq(&["--show", "9"]).run().fails(11, "no such exchange");
    assert_eq!(qq.api.count(), 4);
}

#[test]
fn any_typed_text_is_literal() {
    let qq = sandbox();
    let questions = [
        "templates in C++",
        "plain c",
        r#"say "hi" OR (NOT x*)"#,
        "東京の天気は",
        "100%_done; DROP TABLE",
        "ÉCOLE rm -rf",
        "HashMap",
    ];
    for question in questions {
        qq.qq(&[question]).run().exits(0);
    }
    for (words, id) in [
        ("c++", 1),
        ("+", 1),
        (r#""hi" OR"#, 3),
        ("x*)", 3),
        ("\"", 3),
        ("天気", 4),
        ("京", 4),
        ("%_", 5),
        ("école", 6),
        ("-rf", 6),
        ("map", 7),
    ] {
        assert_eq!(ids(&qq, &["--", words]), [id], "{words}");
    }
    qq.qq(&["--history", "c++", "plain"]).run().exits(1).stdout_is("").is_quiet();
}

#[test]
fn a_search_ranks_and_hints_only_at_a_single_hit() {
    let qq = sandbox();
    for (question, answer) in [("tar flags", "use -x"), ("other", "maybe tar"), ("restarting", "hm")] {
        qq.api.say(answer);
        qq.qq(&[question]).run().exits(0);
    }
    assert_eq!(ids(&qq, &["tar"])[0], 1);
    qq.qq(&["--history", "tar"]).run().exits(0).is_quiet();
    qq.qq(&["--history", "tar", "--limit", "1"]).run().exits(0).says_only("--limit");
    qq.qq(&["--history", "maybe"]).run().says_only("qq --show 2");
}

#[test]
fn limit_since_and_here_narrow_a_listing() {
    let qq = sandbox();
    qq.bash("qq one; qq -C .. two; qq three").run().exits(0);
    crate::storage::sql(&qq, "UPDATE exchanges SET asked_at = asked_at - 3 * 86400000 WHERE id = 1");
    assert_eq!(ids(&qq, &["--limit", "1"]), [3]);
    assert_eq!(ids(&qq, &["--here"]), [3, 1]);
    assert_eq!(ids(&qq, &["re", "--since", "2d", "--here"]), [3]);
    assert_eq!(ids(&qq, &["--since", "2001-01-31"]), [3, 2, 1]);
    qq.qq(&["--history", "--since", "soon"]).run().fails(11, "7d");
}

#[test]
fn a_terminal_gets_a_table_with_highlights_and_a_chart() {
    let qq = sandbox();
    qq.api.say(&format!("{} needle 日本語 {}", "hay ".repeat(60), "hay ".repeat(60)));
    qq.bash("qq 'first question'; qq -m haiku second").run().exits(0);
    for columns in [40, 120] {
        let mut terminal = Terminal::start(&qq, columns, 24, "qq --history needle 2>/dev/null; qq --usage");
        terminal.finish();
        assert_eq!(terminal.text().lines().count(), terminal.rows().len(), "no row may wrap");
        assert!(
            ["question", "needle 日本語", "sonnet", "haiku", "█", "total"]
                .iter()
                .all(|word| terminal.text().contains(word)),
            "{}",
            terminal.text()
        );
        assert!(terminal.written().contains("\x1b[31mneedle\x1b[0m"));
    }
    let days = qq.qq(&["--usage", "--json"]).run().json_lines();
    assert!(
        days.len() == 2
            && days.iter().all(|day| day["exchanges"] == 1 && day["usage"]["cost_usd"].as_f64() > Some(0.0))
    );
}

#[test]
fn piped_content_and_secrets_stay_off_the_disk() {
    let qq = sandbox();
    let key = format!("ghp_{}", "a1B2".repeat(9));
    qq.qq(&["--cache", &format!("is {key} valid?")])
        .stdin("PIPED-WORDS")
        .run()
        .prints(&format!("re: is {key} valid?\n"));
    qq.qq(&["-f", qq.write("file", "FILE-WORDS").to_str().unwrap(), "--each", "q"])
        .stdin("RECORD-WORDS")
        .run()
        .exits(0);
    assert!(!stored_bytes(&qq).contains("-WORDS") && !stored_bytes(&qq).contains(&key));
    let recalled = qq.qq(&["--last"]).run().exits(0).says_only("secret").stdout;
    assert!(recalled.starts_with("re: is [secret:"), "{recalled}");
    qq.qq(&["--cache", &format!("is {key} valid?")])
        .stdin("PIPED-WORDS")
        .run()
        .prints(&format!("re: is {key} valid?\n"));
    assert_eq!(qq.api.count(), 2, "the cached answer gets its secret back");
    qq.bash("stat -c %a ~/.local/share/qq ~/.local/share/qq/*").run().prints("700\n600\n600\n600\n");

    qq.config("[history]\nkeep-input = true");
    qq.qq(&["q"]).stdin(format!("KEPT-WORDS {key}")).run().exits(0);
    assert!(stored_bytes(&qq).contains("KEPT-WORDS [secret:"));
}

#[test]
fn forgetting_leaves_no_trace_in_any_file() {
    let qq = sandbox();
    qq.qq(&["--cache", "ᚠᚢᚦᚨᚱ"]).run().exits(0);
    qq.qq(&["--cache", "ԱԲԳ"]).stdin("PIPED").run().exits(0);
    assert!(stored_bytes(&qq).contains("ᚠᚢᚦᚨᚱ"));
    qq.qq(&["--forget", "1"]).run().prints("").is_quiet();
    assert!(!stored_bytes(&qq).contains(['ᚠ', 'ᚢ', 'ᚦ', 'ᚨ', 'ᚱ']));
    assert_eq!(ids(&qq, &["ԱԲԳ"]), [2]);
    qq.qq(&["--forget", "1"]).run().fails(11, "no such exchange");
    qq.qq(&["--forget", "all"]).run().exits(0);
    assert!(!stored_bytes(&qq).contains("ԱԲԳ"));
    assert_eq!(qq.qq(&["--json", "q"]).run().json()["id"], 3, "an id is never used twice");
}

#[test]
fn a_listing_says_when_it_stops_at_its_limit() {
    let qq = sandbox();
    qq.bash("for i in $(seq 20); do qq q; done").run().exits(0);
    qq.qq(&["--history"]).run().exits(0).is_quiet();
    qq.qq(&["q"]).run().exits(0);
    for arguments in [&["--history"][..], &["--history", "q"], &["--history", "--json"]] {
        assert_eq!(qq.qq(arguments).run().exits(0).says_only("--limit").stdout.lines().count(), 20);
    }
}

#[test]
fn several_exchanges_are_forgotten_at_once_or_none_and_their_cost_stays() {
    let qq = sandbox();
    qq.bash("for i in $(seq 6); do qq q; done").run().exits(0);
    let usage = qq.qq(&["--usage"]).run().stdout;
    qq.qq(&["--forget", "1", "9"]).run().fails(11, "no such exchange");
    qq.qq(&["--forget", "3", "--forget", "2"]).run().exits(0);
    qq.qq(&["--forget", "4", "6", "4"]).run().exits(0);
    assert_eq!(ids(&qq, &[]), [5, 1]);
    assert!(usage.contains("\t6\t"));
    qq.qq(&["--usage", "--here"]).run().prints(&usage);
    qq.qq(&["--forget", "all"]).run().exits(0);
    qq.qq(&["--usage"]).run().prints("");
}

#[test]
fn forgetting_during_a_live_run_is_not_undone_by_its_next_batch() {
    let qq = sandbox();
    let mut running = qq.qq(&["--each", "--cache", "LIVE-QUESTION"]).open_stdin().spawn();
    running.feed("first\n");
    qq_kit::wait_until("the run is recorded", || running.stdout() == "FIRST\n" && ids(&qq, &[]) == [1]);
    qq.qq(&["--forget", "all"]).run().exits(0);
    running.feed("second\n");
    running.finish().prints("FIRST\nSECOND\n");
    assert!(["LIVE-QUESTION", "FIRST", "SECOND"].iter().all(|text| !stored_bytes(&qq).contains(text)));
}

#[test]
fn a_conversation_is_exported_whole_and_in_order() {
    let qq = sandbox();
    qq.qq(&["--export"]).run().fails(11, "no earlier question");
    qq.api.say("Use:\n\n```sh\nls -l\n```");
    qq.bash("qq one; qq aside; qq --from 1 two").run().exits(0);
    assert_eq!(qq.qq(&["-c", "--json", "three"]).run().json()["parent_id"], 3);
    let page = qq.qq(&["--export"]).run().exits(0).is_quiet().stdout;
    let places = ["one", "\n```sh\nls -l\n```\n", "two", "re: two", "three", "re: three"].map(|text| page.find(text));
    assert!(places[0].is_some() && places.is_sorted() && !page.contains("aside"), "{page}");
    let shorter = qq.qq(&["--export", "3"]).run().exits(0).stdout;
    assert!(shorter.contains("re: two") && !shorter.contains("three"));
    qq.qq(&["--export", "9"]).run().fails(11, "no such exchange");
    assert_eq!(qq.api.count(), 4);
}

#[test]
fn the_cache_serves_only_identical_requests_in_every_mode() {
    let qq = sandbox();
    let requests_for = |arguments: &[&str], input: &str| {
        let before = qq.api.count();
        qq.qq(&[&["--cache"], arguments].concat()).stdin(input).run().exits(0);
        qq.api.count() - before
    };
    for mode in [&["q"][..], &["--if", "q"], &["--each", "q"], &["-m", "haiku", "q"], &["--max-input", "400", "q"]] {
        let input = "yes\n".repeat(150);
        assert!(requests_for(&[&["--incognito"], mode].concat(), &input) > 0);
        assert!(requests_for(mode, &input) > 0);
        assert_eq!(requests_for(mode, &input), 0);
        assert!(requests_for(mode, &format!("yes, {mode:?}")) > 0);
    }
    assert_eq!(qq.qq(&["--cache", "--json", "q"]).stdin("yes, [\"q\"]").run().json()["cached"], true);
    let other = qq_kit::Api::start();
    qq.qq(&["--cache", "q"]).stdin("yes, [\"q\"]").env("ANTHROPIC_BASE_URL", other.url()).run().exits(0);
    assert_eq!(other.count(), 1);
}
