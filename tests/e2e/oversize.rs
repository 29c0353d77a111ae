//! Input past `--max-input` and `--max-total`.

use crate::{numbered_lines, sandbox};
use qq_kit::{Reply, Request};

fn note_taker(request: &Request) -> Reply {
    Reply::text(if request.mentions("FATAL") { "saw FATAL" } else { "nothing relevant" })
}

#[test]
fn every_byte_of_a_3_mb_log_reaches_the_model() {
    let qq = sandbox();
    let log = numbered_lines(260_000) + "FATAL: the last line\n";
    qq.api.model(note_taker);
    qq.qq(&["--overflow", "split", "why did this fail?"]).stdin(&log).run().prints("saw FATAL\n").says_only("15 parts");
    let mut requests = qq.api.requests();
    assert!(requests.pop().unwrap().contents()[0].contains("Part 15 of 15:\nsaw FATAL"), "the notes are data too");
    requests.sort_by_key(|request| {
        request.text().split("This is part ").nth(1).unwrap()[..2].trim().parse::<u8>().unwrap()
    });
    assert!(
        requests
            .iter()
            .all(|request| request.mentions("why did this fail?") && request.contents()[0].len() <= 200 << 10)
    );
    assert!(requests.iter().flat_map(Request::contents).collect::<String>() == log);
    qq.qq(&["-c", "and?"]).run().prints("saw FATAL\n").is_quiet();
}

#[test]
fn one_failed_part_fails_the_run() {
    let qq = sandbox();
    qq.api.model(|request| if request.mentions("part 3 of") { Reply::rejection("no") } else { note_taker(request) });
    qq.qq(&["--overflow", "split", "--max-input", "1KB", "q"])
        .stdin(numbered_lines(500))
        .run()
        .fails(10, "part 3 of 5 failed");
}

#[test]
fn notes_that_are_too_long_are_condensed_again() {
    let qq = sandbox();
    qq.api.model(|request| Reply::text(format!("{}\n{}", note_taker(request).pieces[0], "padding\n".repeat(10))));
    qq.qq(&["--overflow", "split", "--max-input", "1KB", "q"]).stdin(numbered_lines(2000) + "FATAL\n").run().exits(0);
    assert!(
        qq.api.last().mentions("FATAL") && qq.api.requests().iter().all(|request| request.contents()[0].len() <= 1001)
    );
}

#[test]
fn truncate_keeps_both_ends_of_any_length_under_a_memory_cap() {
    let qq = sandbox();
    qq.qq(&["--pool", "start"]).run().exits(0);
    let script =
        "(echo first; yes 日本語 | head -c 150000000; echo last) | (ulimit -d 100000; qq --overflow truncate --json q)";
    assert_eq!(qq.bash(script).run().exits(0).says_only("start and end").json()["truncated"], true);
    let sent = &qq.api.last().contents()[0];
    assert!(
        sent.starts_with("first\n")
            && sent.ends_with("last\n")
            && sent.contains("left out")
            && !sent.contains('\u{fffd}')
    );
    assert!((200_000..=200 << 10).contains(&sent.len()));
}

#[test]
fn limits_hold_just_under_and_just_over() {
    let qq = sandbox();
    let text = |size: usize| "x".repeat(size - 1) + "\n";
    qq.qq(&["--overflow", "error", "q"]).stdin(text(200 << 10)).run().exits(0).is_quiet();
    qq.qq(&["--unless", "--max-total", "512KiB", "q"]).stdin(text((512 << 10) - 1000)).run().exits(0);
    qq.qq(&["--overflow", "error", "q"]).stdin(text((200 << 10) + 1)).run().fails(11, "--max-input");
    qq.qq(&[]).stdin(text((200 << 10) + 1)).run().fails(11, "give a question");
    for mode in ["--unless", "--overflow=split"] {
        qq.qq(&[mode, "q"]).stdin(text(4 << 20)).run().fails(11, "--max-total");
        qq.bash(&format!("yes | (ulimit -d 100000; qq {mode} explain)")).run().fails(11, "--max-total");
    }
    qq.qq(&["q"]).stdin([crate::input::PNG, &vec![0; 22 << 20]].concat()).run().fails(11, "image or PDF");
    assert_eq!(qq.api.count(), 2);
    qq.qq(&["--overflow", "split", "q"]).stdin(text((200 << 10) + 1)).run().exits(0).says_only("2 parts");
}

#[test]
fn a_diff_is_split_between_files_and_a_part_inside_one_names_it() {
    let qq = sandbox();
    let file = |name: &str, lines: usize| {
        format!("diff --git a/{name} b/{name}\n@@ -0,0 +1,{lines} @@\n{}", "+let x = 1;\n".repeat(lines))
    };
    let diff = [file("a.rs", 10_000), file("b.rs", 10_000), file("c.rs", 20_000)].concat();
    qq.qq(&["--overflow", "split", "what changed?"]).stdin(diff).run().exits(0).says_only("parts");
    let requests = qq.api.requests();
    assert!(requests.iter().any(|request| request.contents()[0] == file("a.rs", 10_000)));
    assert!(requests.iter().any(|request| request.mentions("c.rs, continued")));
}

#[test]
fn prose_past_the_total_is_refused_with_its_size() {
    let qq = sandbox();
    let prose = "It was late, and nobody in the house had thought to light a lamp.\n".repeat(80_000);
    qq.qq(&["-r", "summarize"]).stdin(prose).run().fails(11, "5.0 MiB").says("--max-total 7M would allow it");
    assert_eq!(qq.api.count(), 0);
}
