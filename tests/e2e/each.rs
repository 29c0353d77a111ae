//! `--each`.

use crate::{numbered_lines, sandbox, utf16};
use qq_kit::{Ending, PATIENCE, Reply, Terminal, wait_until};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

#[test]
fn answers_keep_input_order_though_batches_finish_out_of_it() {
    let qq = sandbox();
    qq.api.model(|request| {
        Reply::toy(request).after(Duration::from_millis(if request.records()[0].0 == 1 { 600 } else { 0 }))
    });
    qq.qq(&["--each", "q"]).stdin(numbered_lines(110)).run().prints(&numbered_lines(110).to_uppercase()).is_quiet();
    let mut sizes: Vec<usize> = qq.api.requests().iter().map(|request| request.records().len()).collect();
    sizes.sort();
    assert_eq!(sizes, [22; 5], "a small input is spread over all the jobs");
    assert!(qq.qq(&["--history"]).run().stdout.ends_with("\teach\tq\t110 records\n"));
}

#[test]
fn blanks_stay_blank_twins_are_asked_once_and_saved_forms_agree() {
    let qq = sandbox();
    for input in [
        Vec::from("a\n\n \né \"b\"\na"),
        "\u{feff}a\r\n\r\n \r\né \"b\"\r\na\r\n".into(),
        utf16("a\r\n\r\n \r\né \"b\"\r\na\r\n"),
    ] {
        qq.qq(&["--each", "q"]).stdin(input).run().prints("A\n\n\nÉ \"B\"\nA\n");
        assert_eq!(qq.api.last().records(), [(1, "a".into()), (4, "é \"b\"".into())]);
    }
    qq.qq(&["--each", "q"]).stdin("a\rb\r").run().fails(11, "CR alone");
    qq.qq(&["--each", "q"]).stdin("").run().prints("");
    qq.qq(&["--each", "q"]).run().fails(11, "stdin");
}

#[test]
fn a_multi_line_answer_stays_one_record() {
    let qq = sandbox();
    qq.qq(&["--each", "-0", "q"]).stdin("a\nb\0c\0").run().prints("A\nB\0C\0");
    qq.api.model(|request| Reply::records(request, |_| "one\r\ntwo\x1b[2J\0".into()));
    qq.qq(&["--each", "q"]).stdin("a\nb\n").run().prints("one two\none two\n");
}

#[test]
fn a_filter_passes_original_bytes_and_exits_as_grep_does() {
    let qq = sandbox();
    assert_eq!(
        qq.qq(&["--each", "--if", "q"]).stdin(b"yes \xe9\r\nno\n\n\x1b[1myes").run().exits(0).bytes,
        b"yes \xe9\r\n\x1b[1myes\n"
    );
    assert_eq!(qq.qq(&["--each", "--unless", "q"]).stdin(utf16("yes\r\nno\r\n")).run().exits(0).bytes, utf16("no\r\n"));
    qq.qq(&["--each", "--if", "q"]).stdin("no\n\n").run().exits(1).stdout_is("");
    qq.qq(&["--each", "--unless", "q"]).stdin("no\nunknown\n").run().exits(2).stdout_is("no\n").says_only("record 2");
    let lines = qq.qq(&["--each", "--if", "--json", "q"]).stdin("yes\nno\n").run().exits(0).json_lines();
    assert!(lines[0]["verdict"] == "yes" && lines[1]["verdict"] == "no" && lines[1]["record"] == 2);
}

#[test]
fn only_records_with_doubtful_ids_are_asked_again() {
    let qq = sandbox();
    qq.api.say("```\n4: D\n4: D\n2 x\n2 y\n3\n```");
    qq.qq(&["--each", "q"]).stdin("a\nb\nc\nd\n").run().prints("A\nB\nC\nD\n");
    let mut again: Vec<u64> =
        qq.api.requests()[1..].iter().flat_map(|request| request.records()).map(|record| record.0).collect();
    again.sort();
    assert_eq!(again, [1, 2, 3]);
}

#[test]
fn a_record_that_fails_is_named_and_keeps_its_place() {
    let qq = sandbox();
    qq.api.model(|request| match request.mentions("poison") {
        true => Reply::text("I will not."),
        false => Reply::toy(request),
    });
    let input = format!("a\npoison\n{}\nb\n", "x".repeat(300));
    qq.qq(&["--each", "--max-input", "200", "q"])
        .stdin(input)
        .run()
        .exits(10)
        .stdout_is("A\n\n\nB\n")
        .says("record 2 failed")
        .says("record 3 failed: it exceeds");
    assert_eq!(qq.api.requests().iter().filter(|request| request.mentions("poison")).count(), 3);
}

#[test]
fn batches_are_bounded_in_bytes_and_jobs_may_exceed_the_pools_limit() {
    let qq = sandbox();
    qq.qq(&["--each", "q"])
        .stdin((0..6).map(|number| format!("{number}{}\n", "x".repeat(15_000))).collect::<String>())
        .run()
        .exits(0);
    assert_eq!(qq.api.count(), 3);
    qq.api.model(|request| {
        if request.records().is_empty() { Reply::toy(request) } else { Reply::toy(request).ending(Ending::Hang) }
    });
    let running = qq.qq(&["--each", "-j", "7", "--batch", "1", "q"]).stdin(numbered_lines(9)).spawn();
    wait_until("seven are in flight", || qq.api.open() == 7);
    qq.qq(&["meanwhile"]).run().prints("re: meanwhile\n");
    qq.api.release();
    running.finish().prints(&numbered_lines(9).to_uppercase());
}

#[test]
fn a_live_stream_is_answered_as_it_comes() {
    let qq = sandbox();
    let mut running = qq.qq(&["--each", "q"]).open_stdin().spawn();
    for (line, so_far) in [("a\n", "A\n"), ("b\nunfinis", "A\nB\n")] {
        running.feed(line);
        wait_until("the line is answered", || running.stdout() == so_far);
    }
    running.feed("hed\n");
    running.finish().prints("A\nB\nUNFINISHED\n").is_quiet();
}

#[test]
fn a_rate_limit_slows_the_run_and_it_recovers() {
    let qq = sandbox();
    let limited = |(status, kind)| Reply::error(status, kind, "later").header("x-should-retry", false);
    qq.api.script([(429, "rate_limit_error"), (529, "overloaded_error")].repeat(2).into_iter().map(limited));
    let api = qq.api.clone();
    let (report, counts_at_replies) = std::sync::mpsc::channel();
    let replies = AtomicUsize::new(0);
    qq.api.model(move |request| {
        // Each success allows one more request, so three bring all four jobs back.
        if replies.fetch_add(1, Ordering::SeqCst) >= 3 {
            return Reply::toy(request).ending(Ending::Hang);
        }
        // Time for the other jobs to arrive, if nothing holds them back.
        std::thread::sleep(Duration::from_millis(500));
        report.send(api.count()).unwrap();
        Reply::toy(request)
    });
    let running = qq.qq(&["--each", "-j", "4", "--batch", "1", "q"]).stdin(numbered_lines(10)).spawn();
    assert_eq!(counts_at_replies.recv_timeout(PATIENCE), Ok(5), "after four refusals, one request goes alone");
    wait_until("four are in flight again", || qq.api.count() == 11 && qq.api.open() == 4);
    qq.api.release();
    running.finish().prints(&numbered_lines(10).to_uppercase());
    assert_eq!(qq.api.count(), 14, "only the refused requests were sent again");
}

#[test]
fn answers_that_a_model_numbered_afresh_go_to_no_record() {
    let qq = sandbox();
    qq.api.say("1 B\n2 C\n3 D");
    qq.qq(&["--each", "q"]).stdin("\nb\nc\nd\n").run().prints("\nB\nC\nD\n");
}

#[test]
fn a_model_that_cannot_keep_the_format_stops_the_run_early() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text("These look like numbered lines."));
    qq.qq(&["--each", "q"]).stdin(numbered_lines(1000)).run().fails(10, "no reply had a usable answer");
    assert!(qq.api.count() <= 10, "{} requests, where a good model needs 20", qq.api.count());
}

#[test]
fn silence_is_never_a_no() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text("1 no"));
    qq.qq(&["--each", "--unless", "q"]).stdin("a\nb\n").run().exits(10).stdout_is("a\n").says_only("record 2 failed");
}

#[test]
fn input_that_is_not_lines_is_one_error() {
    let qq = sandbox();
    qq.qq(&["--each", "q"]).stdin("./a\0./b\0").run().fails(11, "-0");
    qq.qq(&["--each", "q"]).stdin(include_bytes!("../fixtures/pixel.png")).run().fails(11, "binary data");
    assert_eq!(qq.api.count(), 0);
    qq.qq(&["--each", "q"]).stdin("a\0\nb\n").run().prints("A␀\nB\n");
}

#[test]
fn an_error_that_cannot_heal_stops_the_run() {
    let qq = sandbox();
    qq.api.model(|_| Reply::error(400, "invalid_request_error", "Your credit balance is too low"));
    qq.qq(&["--each", "q"]).stdin(numbered_lines(2000)).run().fails(10, "billing").says_only("too low");
    assert!(qq.api.count() <= 5);
}

#[test]
fn a_closed_pipe_stops_the_spending() {
    let qq = sandbox();
    qq.api.model(|request| Reply::toy(request).after(Duration::from_millis(200)));
    qq.bash("(echo yes; seq 20000) | qq --each --if q | head -1").run().prints("yes\n").is_quiet();
    assert!(qq.api.count() < 40, "{} of 400 requests", qq.api.count());
}

#[test]
fn with_the_cache_a_killed_run_asks_only_for_the_rest() {
    let qq = sandbox();
    let (input, answers) = (numbered_lines(100), numbered_lines(100).to_uppercase());
    qq.api.model(|request| {
        Reply::toy(request).ending(if request.records()[0].0 > 50 { Ending::Hang } else { Ending::Whole })
    });
    let killed = qq.qq(&["--each", "--cache", "--batch", "25", "-j", "4", "q"]).stdin(&input).spawn();
    wait_until("half is done and the rest is in flight", || {
        killed.stdout().lines().count() == 50 && qq.api.count() == 4
    });
    killed.signal(libc::SIGKILL);
    killed.finish();
    qq.api.release();
    qq.qq(&["--each", "--cache", "--batch", "25", "-j", "4", "q"]).stdin(&input).run().prints(&answers);
    let asked_after =
        |count: usize| -> usize { qq.api.requests()[count..].iter().map(|one| one.records().len()).sum() };
    assert_eq!(asked_after(4), 50);
    qq.bash("grep -c 'line 7' ~/.local/share/qq/*").run().exits(1);
    qq.qq(&["--forget", "all"]).run().exits(0);
    qq.qq(&["--each", "--cache", "--batch", "25", "-j", "4", "q"]).stdin(&input).run().prints(&answers);
    assert_eq!(asked_after(4), 150);
}

#[test]
fn max_total_refuses_known_input_and_stops_a_live_stream() {
    let qq = sandbox();
    qq.write("work/lines", numbered_lines(300));
    for script in ["qq --each --max-total 5KB q < lines", "cat lines | qq --each --max-total 5KB q"] {
        qq.bash(script).run().fails(11, "--max-total");
    }
    qq.bash("yes | tr -d '\\n' | qq --each q").run().exits(11).says("a line is longer than");
    assert_eq!(qq.api.count(), 0);
    let mut running = qq.qq(&["--each", "--max-total", "5KB", "q"]).open_stdin().spawn();
    running.feed("first\n");
    wait_until("the line is answered", || running.stdout() == "FIRST\n");
    running.feed(&numbered_lines(300));
    let printed = running.finish().exits(10).says_only("--max-total").stdout;
    assert!(
        printed.lines().count() > 1 && format!("FIRST\n{}", numbered_lines(300).to_uppercase()).starts_with(&printed),
        "{printed}"
    );
}

#[test]
fn a_terminal_gets_a_progress_bar_that_goes_away() {
    let qq = sandbox();
    qq.api.model(|request| {
        Reply::toy(request).ending(if request.records()[0].0 > 25 { Ending::Hang } else { Ending::Whole })
    });
    let mut terminal = Terminal::start(&qq, 40, 10, "seq 50 | qq --each -j 2 q > /dev/null");
    terminal.wait_for("25/50");
    assert!(["█░", "/s", "ETA", "$0.0"].iter().all(|part| terminal.text().contains(part)), "{}", terminal.text());
    qq.api.release();
    assert_eq!((terminal.finish(), terminal.text()), (0, String::new()));
}

#[test]
fn an_interrupted_stream_still_has_its_row() {
    let qq = sandbox();
    let mut running = qq.qq(&["--each", "q"]).open_stdin().spawn();
    for (line, row) in [("a\n", "1 record so far\n"), ("b\n", "2 records so far\n")] {
        running.feed(line);
        wait_until("the row is up to date", || qq.qq(&["--history"]).run().stdout.ends_with(row));
    }
    running.signal(libc::SIGINT);
    running.finish();
    assert!(qq.qq(&["--history", "--json"]).run().json()["usage"]["cost_usd"].as_f64() > Some(0.0));
}
