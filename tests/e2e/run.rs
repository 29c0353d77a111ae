//! `--run`.

use crate::sandbox;
use qq_kit::{Reply, Terminal, processes, wait_until};

#[test]
fn a_failure_is_explained_and_keeps_its_status() {
    let qq = sandbox();
    qq.api.say("because");
    let command = "echo out; echo err >&2; exit 7";
    qq.qq(&["--run", command]).run().exits(7).stdout_is("because\n").says("out\nerr\n");
    let request = qq.api.last();
    assert!(request.mentions(command) && request.mentions("status 7") && request.mentions("out\nerr\n"));
}

#[test]
fn a_success_is_asked_about_only_with_a_question() {
    let qq = sandbox();
    qq.qq(&["--run", "cat"]).stdin("fine\n").run().prints("").says_only("fine");
    assert_eq!(qq.api.count(), 0);
    qq.qq(&["--run", "echo fine", "any warnings?"]).run().prints("re: any warnings?\n");
    qq.api.script([Reply::rejection("not today")]);
    qq.qq(&["--run", "true", "any warnings?"]).run().fails(10, "not today");
}

#[test]
fn nothing_that_becomes_of_the_question_changes_a_failed_status() {
    let qq = sandbox();
    qq.api.script([Reply::rejection("not today")]);
    qq.qq(&["--run", "exit 7"]).run().fails(7, "not today");
    qq.qq(&["--run", "exit 7"]).env("QQ_CLAUDE", "/nowhere").run().exits(7);
    qq.qq(&["--dry-run", "--run", "exit 7"]).run().exits(7);
    qq.bash("qq --run 'seq 9999; exit 7' 2>&- >&-").run().exits(7);
    qq.bash("set -o pipefail; qq --run 'seq 99999; exit 7' 2>&1 | true").run().exits(7);
    qq.bash("trap '' CHLD; exec qq --run 'exit 7'").run().exits(7);
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_takes_nothing_loses_neither_status_nor_output() {
    let qq = sandbox();
    qq.qq(&["--pool", "start"]).run().exits(0);
    qq.bash("TMPDIR=$PWD/missing qq --run 'seq 41 43; exit 7' 2>/dev/full").run().exits(7);
    assert!(qq.api.last().mentions("41\n42\n43\n"));
    qq.bash("ulimit -f 0; qq --run 'echo lost; exit 7'").run().exits(7);
}

#[test]
fn a_long_output_is_digested() {
    let qq = sandbox();
    qq.qq(&["--run", "seq -f 'step %g' 90000; echo error: no $((6 * 7)); seq -f 'step %g' 90000; exit 2"])
        .run()
        .exits(2);
    assert!(qq.api.count() == 1 && qq.api.last().mentions("error: no 42") && qq.api.bytes() < 60_000);
}

#[test]
fn a_stray_byte_does_not_keep_the_output_from_the_model() {
    let qq = sandbox();
    assert_eq!(qq.qq(&["--run", r"printf 'one\0two\n'; exit 2"]).run().exits(2).stderr, "one\0two\n");
    assert_eq!(qq.api.last().contents(), ["one␀two\n"]);
    qq.write("work/log", crate::utf16("é failed\n"));
    qq.qq(&["--run", "cat log; exit 2"]).run().exits(2);
    assert_eq!(qq.api.last().contents(), ["é failed\n"]);
}

#[test]
fn a_correction_that_succeeds_does_not_hide_the_failure() {
    let qq = sandbox();
    qq.api.say("touch corrected");
    let mut terminal = Terminal::start(&qq, 80, 24, "qq --run 'exit 7' -x");
    terminal.wait_for("Enter cancels");
    terminal.press("r\n");
    assert!(terminal.finish() == 7 && qq.path("work/corrected").exists());
}

#[test]
fn a_command_that_a_signal_kills_is_explained() {
    let qq = sandbox();
    qq.qq(&["--run", "kill -KILL $$"]).run().exits(137);
    assert!(qq.api.last().mentions("status 137"));
}

#[test]
fn a_signal_reaches_the_command_and_its_children_and_nothing_is_asked() {
    let qq = sandbox();
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let running = qq.qq(&["--run", "sh -c 'echo $$; exec sleep 600'; true"]).spawn();
        wait_until("the output is passed on", || running.stderr().ends_with('\n'));
        let child = running.stderr().trim().parse().unwrap();
        processes::signal(running.pid(), signal);
        assert_eq!(running.finish().signal, Some(signal));
        wait_until("the child has ended", || !processes::is_alive(child));
    }
    let running = qq.qq(&["--run", "trap 'echo tidied; exit 5' TERM; echo ready; while :; do sleep 1; done"]).spawn();
    wait_until("it is ready", || running.stderr().contains("ready"));
    running.signal(libc::SIGTERM);
    assert_eq!(running.finish().exits(5).stderr.matches("tidied").count(), 1);
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn the_command_can_use_the_terminal_and_gets_ctrl_c_once() {
    let qq = sandbox();
    let command =
        r#"trap "echo caught" INT; read word </dev/tty; echo got $word; read _ </dev/tty; read _ </dev/tty; exit 4"#;
    let mut terminal = Terminal::start(&qq, 80, 24, &format!("exec qq --run '{command}'"));
    terminal.press("this\n");
    terminal.wait_for("got this");
    terminal.press("\x03");
    terminal.wait_for("caught");
    terminal.press("\n\n");
    assert_eq!(terminal.finish(), 4);
    assert!(terminal.text().matches("caught").count() == 1 && qq.api.count() == 0);
}

#[test]
fn a_process_left_in_the_background_is_not_awaited_and_lives_on() {
    let qq = sandbox();
    let server = "for _ in $(seq 900); do echo chatter; [ -e stop ] && break; sleep 0.1; done; echo bye; touch stopped";
    qq.qq(&["--run", &format!("({server}) & exit 3")]).run().exits(3);
    assert!(!qq.path("work/stopped").exists());
    qq.write("work/stop", "");
    wait_until("it ends by itself", || qq.path("work/stopped").exists());
}

#[test]
fn the_recipe_for_ci_explains_a_failure_and_stays_red() {
    let page = include_str!("../../docs/scripts.md");
    let recipe = page.split_once("## CI").unwrap().1.split("```").nth(1).unwrap().split_once('\n').unwrap().1;
    let mut qq = sandbox();
    qq.set("GITHUB_STEP_SUMMARY", qq.path("summary"));
    let summary = || std::fs::read_to_string(qq.path("summary")).unwrap();
    qq.write("work/Makefile", "test:\n\t@echo passed\n");
    qq.bash(recipe).run().prints("").says("passed");
    assert!(summary().is_empty() && qq.api.count() == 0);
    qq.write("work/Makefile", "test:\n\t@echo broken; false\n");
    qq.api.script([Reply::text("the reason"), Reply::rejection("no credit")]);
    qq.bash(recipe).run().fails(2, "broken");
    qq.bash(recipe).run().fails(2, "no credit");
    assert_eq!(summary(), "the reason\n");
    wait_until("no process is left", || qq.processes().is_empty());
}

#[test]
fn a_signal_ends_a_command_that_is_stopped() {
    let qq = sandbox();
    let running = qq.qq(&["--run", "echo $$; kill -STOP $$"]).spawn();
    wait_until("it has started", || running.stderr().ends_with('\n'));
    let state = format!("ps -o state= -p {}", running.stderr().trim());
    wait_until("it has stopped", || qq.bash(&state).run().stdout.starts_with('T'));
    running.signal(libc::SIGTERM);
    assert_eq!(running.finish().signal, Some(libc::SIGTERM));
}

#[test]
fn an_unquoted_command_runs_whole_or_not_at_all() {
    let qq = sandbox();
    qq.write("work/Makefile", "all:\n\t@touch built\ntest:\n\t@touch tested\n");
    qq.qq(&["--run", "make", "test"]).run().fails(11, "--run -- make test");
    qq.qq(&["--run", "--", "make", "test"]).run().prints("");
    assert!(qq.path("work/tested").exists() && !qq.path("work/built").exists() && qq.api.count() == 0);
}
