//! Digests of large logs, and the look-ups with which the model reads more.

use crate::{sandbox, utf16};
use qq_kit::{Reply, Request, Sandbox};

pub const CAUSE: &str = "FATAL: the ledger is locked";

/// About 900 KB. The cause is line 7001, far from both ends.
pub fn log() -> String {
    let routine =
        |number: usize| format!("2026-01-01T10:00:00.{number:05}Z INFO request {number} was served in 3 ms\n");
    let before: String = (1..=7000).map(routine).collect();
    let after: String = (7002..=14_000).map(routine).collect();
    format!("{before}\x1b[31m{CAUSE}\x1b[0m\r\n{after}")
}

fn replies(qq: &Sandbox, texts: &[&str]) {
    qq.api.script(texts.iter().map(|text| Reply::text(*text)));
}

/// Whether the text was sent, and only ever as data between tags.
fn is_sent_as_data(request: &Request, text: &str) -> bool {
    let sent = request.text();
    let is_in_tags = |at: usize| sent[..at].rfind("<content-") > sent[..at].rfind("</content-");
    sent.contains(text) && sent.match_indices(text).all(|(at, _)| is_in_tags(at))
}

#[test]
fn a_large_log_takes_one_small_request() {
    let qq = sandbox();
    let envelope = qq.qq(&["--json", "why?"]).stdin(log()).run().exits(0).says_only("digest").json();
    assert_eq!(envelope["digested"], true);
    assert_eq!(qq.api.count(), 1);
    let digest = qq.api.last().contents().concat();
    assert!(digest.len() <= 32 << 10);
    for part in
        ["14000 lines", &format!("7001: {CAUSE}\n"), "[×13999]", "request 7000 was", "request 14000 was", "\n…\n"]
    {
        assert!(digest.contains(part), "{part} is missing from {digest}");
    }
    assert!(qq.api.last().mentions("@qq grep"), "the model is told of look-ups");

    let dry_run = qq.qq(&["--dry-run", "why?"]).stdin(log()).run().exits(0);
    assert!(dry_run.stdout.contains(&digest));
    assert_eq!(qq.api.count(), 1);
}

#[test]
fn a_log_gives_the_same_digest_however_it_arrives() {
    let qq = sandbox();
    qq.write("work/build.log", log());
    qq.write("work/wide.log", utf16(&log()));
    for script in ["qq why < build.log", "qq -f build.log why", "cat wide.log | qq why", "qq -f wide.log why"] {
        qq.bash(script).run().exits(0).says_only("digest");
        let digest = qq.api.last().contents().concat();
        assert!(digest.contains(&format!("7001: {CAUSE}\n")) && digest.contains("[×13999]"), "{script}: {digest}");
    }
    assert_eq!(qq.api.count(), 4);
}

#[test]
fn what_fits_and_what_is_no_log_get_no_digest() {
    let qq = sandbox();
    qq.qq(&["why?"]).stdin(&log()[..60_000]).run().exits(0).is_quiet();
    let source = "fn main() {\n    println!(\"error\");\n}\n".repeat(8000);
    qq.qq(&["why?"]).stdin(&source).run().exits(0).says_only("passages");
    qq.qq(&["--overflow", "digest", "why?"]).stdin(&source).run().exits(0).says_only("digest");
}

#[test]
fn a_gate_never_judges_a_digest() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text("no"));
    for overflow in ["auto", "digest"] {
        qq.qq(&["--overflow", overflow, "--unless", "fatal?"]).stdin(log()).run().prints(&log());
    }
    assert_eq!(qq.api.count(), 2);
    assert!(qq.api.requests().iter().all(|request| request.mentions("request 3456 was served")));
}

#[test]
fn look_ups_are_answered_as_data_and_never_printed() {
    for mode in ["--stream", "--stats"] {
        let qq = sandbox();
        let lead_in = "The digest does not show that, so I will check. ".repeat(20);
        let asking = &format!("{lead_in}\n```\n@qq lines 3000-3001\n@qq grep request 12\\d{{3}} was\n```");
        qq.api.script([Reply::trickle(asking, 2, Default::default()), Reply::text("1000 of them")]);
        qq.qq(&[mode, "how many?"]).stdin(log()).run().prints("1000 of them\n");
        let requests = qq.api.requests();
        assert_eq!(requests.len(), 2);
        for part in ["request 3000 was", "request 3001 was", "1000 lines match", CAUSE] {
            assert!(is_sent_as_data(&requests[1], part), "{part}");
        }
        assert!(requests[1].text().len() < requests[0].text().len() + (17 << 10));
    }
}

#[test]
fn grep_takes_its_pattern_as_it_is_written_and_counts_every_match() {
    let qq = sandbox();
    let requests = "10:00:00 GET /a/1502 200 5021\n".repeat(9000) + &"10:00:00 GET /a 502 7\n".repeat(10);
    replies(&qq, &["@qq grep ^[^0-9]\n@qq grep  502 ", "done"]);
    qq.qq(&["how many?"]).stdin(format!("started\n{requests}stopped\n")).run().prints("done\n");
    assert!(qq.api.last().mentions("\n2 lines match") && qq.api.last().mentions("\n10 lines match"));

    replies(&qq, &["@qq grep failed", "done"]);
    let json =
        format!("[{}{{}}]", r#"{"state":"failed","note":"a text that makes the document long enough"},"#.repeat(870));
    qq.qq(&["how many?"]).stdin(json).run().prints("done\n");
    assert!(qq.api.last().mentions("1 line matches, 870 times"));
}

#[test]
fn the_timeout_ends_a_slow_grep() {
    let qq = sandbox();
    qq.qq(&["--pool", "start"]).run().exits(0);
    let noise = |number: u64| format!("{:b}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let input: String = (0..100_000).map(noise).collect();
    replies(&qq, &["@qq grep 1[01]{9000}[^01]"]);
    qq.qq(&["--timeout", "4s", "--overflow", "digest", "how many?"]).stdin(input + "x").run().fails(10, "--timeout");
}

#[test]
fn a_round_stays_small_however_much_is_asked_for() {
    let qq = sandbox();
    replies(&qq, &[&"@qq grep served\n@qq lines 1-99999\n".repeat(20), "done"]);
    qq.qq(&["why?"]).stdin(log()).run().prints("done\n");
    let requests = qq.api.requests();
    assert!(requests[1].text().len() < requests[0].text().len() + (19 << 10));
    assert!(requests[1].mentions("13999 lines match"));
}

#[test]
fn a_bad_look_up_gets_its_error_back() {
    let qq = sandbox();
    replies(&qq, &["@qq grep (\n@qq lines 99999-99999\n@qq cat /etc/passwd", "done"]);
    qq.qq(&["why?"]).stdin(log()).run().prints("done\n");
    for error in ["unclosed group", "only 14000 lines", "no such look-up"] {
        assert!(qq.api.last().mentions(error), "{error}");
    }
}

#[test]
fn a_model_that_never_stops_asking_is_a_failure() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text("@qq lines 1-2"));
    qq.qq(&["--stream", "why?"]).stdin(log()).run().fails(10, "look");
    assert_eq!(qq.api.count(), 5);
}

#[test]
fn read_all_takes_notes_on_everything_within_the_total() {
    let qq = sandbox();
    qq.api.model(|request| Reply::text(if request.mentions("request 3456 was") { "noted 3456" } else { "listed" }));
    replies(&qq, &["@qq read-all"]);
    qq.qq(&["list all"]).stdin(log()).run().prints("listed\n");
    assert!(is_sent_as_data(&qq.api.last(), "noted 3456"));

    let before = qq.api.count();
    replies(&qq, &["@qq read-all"]);
    qq.qq(&["--max-total", "500KB", "list all"]).stdin(log()).run().prints("listed\n").says("--max-total");
    assert_eq!(qq.api.count(), before + 2);
    assert!(qq.api.last().mentions("Refused"));
}

#[test]
fn a_model_may_look_things_up_after_a_split() {
    let qq = sandbox();
    qq.api.model(|request| match request.text() {
        text if text.contains("1 line matches") => Reply::text("line 7001"),
        text if text.contains("some notes") => Reply::text("@qq grep FATAL"),
        _ => Reply::text("some notes"),
    });
    qq.qq(&["--overflow", "split", "where?"]).stdin(log()).run().prints("line 7001\n");
    assert!(qq.api.last().mentions(&format!("7001: {CAUSE}")));
}

#[test]
fn a_follow_up_looks_again_while_the_pool_holds_the_input() {
    let qq = sandbox();
    qq.qq(&["why?"]).stdin(log()).run().exits(0);
    replies(&qq, &["@qq lines 3456-3456", "it was served"]);
    qq.qq(&["-c", "and 3456?"]).run().prints("it was served\n");
    assert!(is_sent_as_data(&qq.api.last(), "request 3456 was served"));

    qq.qq(&["--pool", "stop"]).run().exits(0);
    qq.qq(&["-c", "and 4567?"]).run().exits(0).says("no longer");
    assert!(qq.api.last().mentions("no longer available"));
}

#[test]
fn a_follow_up_looks_into_a_file_as_it_is_now() {
    let qq = sandbox();
    qq.write("work/build.log", log());
    qq.qq(&["-f", "build.log", "why?"]).run().exits(0);
    qq.qq(&["--pool", "stop"]).run().exits(0);
    replies(&qq, &["@qq lines 3456-3456", "it was served"]);
    qq.qq(&["-c", "and 3456?"]).run().prints("it was served\n");
    assert!(qq.api.last().mentions("request 3456 was served"));

    qq.write("work/build.log", log().replace("served", "dropped"));
    replies(&qq, &["@qq grep request 4567 ", "it was dropped"]);
    qq.qq(&["-c", "and 4567?"]).run().prints("it was dropped\n").says("digest");
    assert!(qq.api.last().mentions("has changed") && qq.api.last().mentions("request 4567 was dropped"));
    assert!(!qq.api.last().mentions("request 4567 was served"));
}

#[test]
fn secrets_stay_out_of_digests_and_look_ups() {
    let qq = sandbox();
    let body = "QQzQ".repeat(16);
    let kind = "RSA PRIVATE KEY";
    let key = format!("-----BEGIN {kind}-----\n{body}\n{body}\n-----END {kind}-----\n");
    let input = format!("{}error: DB_PASSWORD=hunter2hunter2 was refused\n{key}the end\n", log());
    replies(&qq, &["@qq grep PASSWORD|QQ\n@qq lines 14003-14006", "done"]);
    qq.qq(&["why?"]).stdin(input).run().prints("done\n");
    for request in qq.api.requests() {
        assert!(request.mentions("DB_PASSWORD=[secret:") && request.mentions("the end"));
        assert!(!request.mentions("hunter2") && !request.mentions("QQzQ"));
    }
}

#[test]
fn a_pipe_larger_than_the_memory_allowed_leaves_no_file_behind() {
    let qq = sandbox();
    qq.qq(&["--pool", "start"]).run().exits(0);
    let routine = "yes '10:00:00 INFO all is well with this worker' | head -n 1500000";
    let script =
        format!("mkdir tmp; ({routine}; echo '{CAUSE}'; {routine}) | (ulimit -d 100000; TMPDIR=$PWD/tmp qq why)");
    qq.bash(&script).run().exits(0).says_only("digest");
    assert!(qq.api.last().mentions(&format!("1500001: {CAUSE}")) && qq.api.last().mentions("[×3000000]"));
    qq.bash("find tmp -type f -size +1M").run().prints("");
}

#[test]
fn input_past_the_limits_is_refused_with_its_size() {
    let qq = sandbox();
    qq.bash("yes '10:00:00 INFO all is well' | qq why").run().fails(11, "256");
    qq.write("work/huge.log", log());
    qq.bash("truncate -s 5G huge.log; qq -f huge.log why").run().fails(11, "4.0 GiB").says("5.0 GiB");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn a_disk_that_takes_no_more_is_a_clear_error() {
    let qq = sandbox();
    let script = "yes '10:00:00 INFO all is well' | head -c 40000000 | (trap '' XFSZ; ulimit -f 2000; qq why)";
    qq.bash(script).run().fails(10, "File too large");
    assert_eq!(qq.api.count(), 0);
}
