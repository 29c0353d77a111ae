//! Exit 0 means a complete answer, printed once.

use crate::{hanging, sandbox};
use qq_kit::{Ending, Reply, wait_until};

#[test]
fn text_is_exact_but_for_control_codes() {
    let qq = sandbox();
    qq.api.say("Vec<T> __init__ **x** sort <a >b \x1b[31mred\x1b[0m\x1b]52;c;eA==\x07\r\n\tend\n\n");
    qq.qq(&["q"]).run().prints("Vec<T> __init__ **x** sort <a >b red\n\tend\n");
}

#[test]
fn one_fenced_block_loses_its_fences_in_a_pipe() {
    let qq = sandbox();
    qq.api.model(|_| Reply::trickle("```sh\nls -l\n```\n", 2, Default::default()));
    qq.qq(&["q"]).run().prints("ls -l\n");
    qq.qq(&["--stream", "q"]).run().prints("ls -l\n");
    qq.qq(&["--last"]).run().prints("ls -l\n");
    assert_eq!(qq.qq(&["--last", "--code", "--json"]).run().json()["answer"], "ls -l");
}

#[test]
fn a_restarted_stream_prints_its_text_once() {
    let qq = sandbox();
    for ending in [Ending::Cut, Ending::CutAfterBlock, Ending::ErrorEvent] {
        for arguments in [&["q"][..], &["--stream", "q"]] {
            qq.api.script([Reply::text("one two").ending(ending), Reply::text("one two three")]);
            qq.qq(arguments).run().prints("one two three\n");
        }
    }
}

#[test]
fn a_restart_that_differs_replaces_the_answer_or_fails_the_stream() {
    let qq = sandbox();
    let replies = || [Reply::text("rm -rf /tmp").ending(Ending::Cut), Reply::text("rm -ri /tmp/x")];
    qq.api.script(replies());
    qq.qq(&["q"]).run().prints("rm -ri /tmp/x\n");
    qq.api.script(replies());
    qq.qq(&["--stream", "q"]).run().exits(10).stdout_is("rm -rf /tmp").says("differs");
    qq.api.script(replies());
    qq.qq(&["--stream", "--color", "always", "q"]).run().exits(10).says("differs");
}

#[test]
fn an_answer_continued_after_max_tokens_prints_whole() {
    let qq = sandbox();
    for arguments in [&["q"][..], &["--stream", "q"]] {
        qq.api.script([
            Reply::text("ab ").stopping("max_tokens"),
            Reply::text("ab ").stopping("max_tokens"),
            Reply::text("end"),
        ]);
        qq.qq(arguments).run().prints("ab ab end\n");
    }
}

#[test]
fn an_answer_that_never_completes_prints_nothing() {
    let qq = sandbox();
    let replies = [
        Reply::text("half").stopping("max_tokens"),
        Reply::text("half").ending(Ending::Early),
        Reply::text("half").ending(Ending::Cut),
        Reply::text("half").stopping("refusal"),
        Reply::text(""),
        Reply::text("\x1b[2J"),
    ];
    for reply in replies {
        qq.api.model(move |_| reply.clone());
        qq.qq(&["q"]).run().fails(10, "qq: ");
    }
}

#[test]
fn a_refusal_is_a_failure_even_if_a_second_turn_answers() {
    let qq = sandbox();
    qq.api.script([Reply::text("partial").stopping("refusal")]);
    qq.qq(&["q"]).run().fails(10, "refused");
    qq.assert_recovers();
}

#[test]
fn only_stream_prints_before_the_end() {
    let qq = sandbox();
    let (held, streamed) = (hanging(&qq, &["q"]), hanging(&qq, &["--stream", "q"]));
    wait_until("text streams", || streamed.stdout() == "partial");
    assert_eq!(held.stdout(), "");
    qq.api.release();
    held.finish().prints("partial\n");
    streamed.finish().prints("partial\n");
}

#[test]
fn a_timeout_cancels_the_request() {
    let qq = sandbox();
    qq.qq(&["warm"]).run().exits(0);
    hanging(&qq, &["--timeout", "3s", "q"]).finish().fails(10, "timed out");
    wait_until("the API sees it go", || qq.api.cancelled() == 1);
    qq.assert_recovers();
}

#[test]
fn a_closed_stdout_is_quiet_and_a_full_one_is_an_error() {
    let qq = sandbox();
    qq.api.say(&crate::numbered_lines(50_000));
    qq.bash("qq q | head -1; echo ${PIPESTATUS[0]}").run().prints("line 1\n141\n").is_quiet();
    qq.bash("qq q > /dev/full").run().fails(10, "No space left on device");
}

#[test]
fn parallel_answers_into_one_pipe_never_mix() {
    let qq = sandbox();
    qq.api.model(|request| {
        Reply::trickle(&format!("{0} a\n{0} b\n{0} c", request.question()), 2, std::time::Duration::from_millis(1))
    });
    let output = qq.bash("seq 24 | xargs -P8 -n1 qq | cat").run().exits(0).stdout;
    let lines: Vec<&str> = output.lines().collect();
    assert_eq!(lines.len(), 72);
    for answer in lines.chunks(3) {
        assert_eq!(answer, ["a", "b", "c"].map(|letter| format!("{} {letter}", answer[0].trim_end_matches(" a"))));
    }
}
