//! `-x`, `-i` and `--code`.

use crate::sandbox;
use qq_kit::{Reply, Sandbox, Terminal};

fn offered(qq: &Sandbox, script: &str, reply: &str) -> Terminal {
    qq.api.say(reply);
    let terminal = Terminal::start(qq, 80, 24, script);
    terminal.wait_for(if script.contains("-i") { "[y/N]" } else { "Enter cancels" });
    terminal
}

#[test]
fn a_command_runs_only_when_told_to() {
    let qq = sandbox();
    let mut terminal = offered(&qq, "qq -x q", "touch ran");
    terminal.press("\n");
    assert!(terminal.finish() == 130 && !qq.path("work/ran").exists());
    let mut terminal = offered(&qq, "echo data | qq -x q", "```bash\ntouch ran; exit 7\n```");
    assert!(terminal.text().starts_with("touch ran; exit 7\n"));
    terminal.press("r\n");
    assert!(terminal.finish() == 7 && qq.path("work/ran").exists());
}

#[test]
fn an_edited_command_is_shown_again_before_it_runs() {
    let qq = sandbox();
    let mut terminal = offered(&qq, "qq -x q", "touch ran");
    terminal.press("e\n");
    terminal.wait_for("edit: touch ran");
    terminal.press("-edited\r");
    terminal.wait_for("\ntouch ran-edited\nType r");
    terminal.press("r\n");
    assert!(terminal.finish() == 0 && qq.path("work/ran-edited").exists() && !qq.path("work/ran").exists());
}

#[test]
fn nothing_is_hidden_and_keys_typed_early_approve_nothing() {
    let qq = sandbox();
    qq.api.script([Reply::text("touch ran #\x1b[2K\recho \u{202e}safe\u{200b}").ending(qq_kit::Ending::Hang)]);
    let mut terminal = Terminal::start(&qq, 80, 24, "qq -x q");
    terminal.press("r\n");
    terminal.wait_for("waiting");
    qq.api.release();
    terminal.wait_for("touch ran #echo \\u{202e}safe\\u{200b}\nType r");
    terminal.press("\n");
    assert!(terminal.finish() == 130 && !qq.path("work/ran").exists());
}

#[test]
fn without_a_terminal_nothing_runs() {
    let qq = sandbox();
    qq.qq(&["-i", "q"]).run().fails(11, "no terminal");
    qq.api.say("`touch ran`");
    qq.qq(&["-x", "q"]).stdin("r\n").run().prints("touch ran\n");
    qq.api.say("# no command brews coffee");
    qq.qq(&["-x", "q"]).run().fails(10, "no command brews coffee");
    assert!(!qq.path("work/ran").exists() && qq.api.count() == 2);
}

#[test]
fn interactive_asks_before_the_answer_goes_down_the_pipe() {
    let qq = sandbox();
    for (keys, code, piped) in [("\n", 130, ""), ("y\n", 0, "the answer\n")] {
        let mut terminal = offered(&qq, "set -o pipefail; echo data | qq -i q | cat > out", "the answer");
        assert!(terminal.text().starts_with("the answer\n"));
        terminal.press(keys);
        assert_eq!((terminal.finish(), std::fs::read_to_string(qq.path("work/out")).unwrap()), (code, piped.into()));
    }
}

#[test]
fn code_prints_the_first_block_or_fails() {
    let qq = sandbox();
    qq.api.say("Try:\n\n```py\nif x:\n    y\n```\nor\n```\nz\n```");
    qq.qq(&["--code", "q"]).run().prints("if x:\n    y\n");
    qq.qq(&["--code", "q"]).run().fails(10, "no code block");
}

#[test]
fn a_yes_runs_the_command_too() {
    let qq = sandbox();
    let mut terminal = offered(&qq, "qq -x q", "touch ran");
    terminal.press("y\n");
    assert!(terminal.finish() == 0 && qq.path("work/ran").exists());
}
