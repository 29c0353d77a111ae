//! The hook beside what else a shell has: aliases, key bindings and other tools' hooks.

use crate::typist::{Inside, Typist};
use qq_kit::Request;

const SHELLS: [&str; 3] = ["bash", "zsh", "fish"];

/// Like VS Code's: it adopts the first element of `PROMPT_COMMAND`, and takes what runs next for a typed command.
const EDITOR: &str = r#"
__vsc_original_prompt_command=$PROMPT_COMMAND PROMPT_COMMAND=__vsc_prompt_cmd_original
__vsc_prompt_cmd_original() { eval "$__vsc_original_prompt_command"; is_waiting=1; }
trap '[[ -z $is_waiting || $BASH_COMMAND == __vsc_prompt* ]] || { is_waiting=; echo "$BASH_COMMAND" >> seen; }' DEBUG
"#;

fn why(typist: &mut Typist, line: &str) -> Request {
    typist.enter_and_reply(line, "[y/N]", "");
    typist.qq.api.last()
}

#[track_caller]
fn assert_gives_each_status(typist: &mut Typist) {
    let statuses = "status 0. The commands of its pipeline exited with 3 | 0.";
    typist.enter("sh -c 'exit 3' | cat");
    for line in ["qq --why", "qq --why", "sh -c 'exit 3' | cat; qq --why"] {
        let request = why(typist, line);
        assert!(request.mentions(statuses) && request.mentions("Why did this command fail"), "{}", request.text());
    }
    typist.qq.api.say("sh -c 'exit 3' | cat # approved");
    typist.enter_and_reply("qq -x again", "Enter cancels:", "r");
    assert!(why(typist, "qq --why").mentions(&format!("# approved\nIt exited with {statuses}")));
    typist.enter("sh -c 'exit 4'");
    assert!(why(typist, "qq --why").mentions("status 4. Its output"));
}

#[test]
fn each_command_of_a_pipeline_gives_its_status() {
    for shell in SHELLS {
        assert_gives_each_status(&mut Typist::start(shell, Inside::Nothing, ""));
    }
}

#[test]
fn in_bash_a_status_outlives_ctrl_c_and_changes_to_prompt_command() {
    for settings in ["", "PROMPT_COMMAND='((++n))'", r#"PROMPT_COMMAND="history -a; $PROMPT_COMMAND""#] {
        let mut typist = Typist::start("bash", Inside::Nothing, settings);
        typist.enter("sh -c 'exit 3' | cat");
        let number = typist.prompt_number();
        typist.terminal.press("half a line");
        typist.terminal.wait_for("half a line");
        typist.terminal.press("\x03");
        typist.wait_for_prompt_after(number);
        assert!(why(&mut typist, "qq --why").mentions("exited with 3 | 0."), "{settings}");
    }
}

#[test]
fn in_fish_a_comment_or_loading_the_hook_changes_no_status() {
    let mut typist = Typist::start("fish", Inside::Nothing, "");
    for line in ["# a note", "exec fish -i -C 'set n 50; set -e _qq_kind; functions -e _qq_started'"] {
        typist.enter(line);
        if line.starts_with("exec") {
            typist.enter("qq --init fish | source");
        }
        typist.enter("sh -c 'exit 3'");
        assert!(why(&mut typist, "qq --why").mentions("status 3."), "{line}");
    }
}

#[test]
fn an_editors_integration_sees_only_typed_commands() {
    for (earlier, later) in [("", EDITOR), (EDITOR, "")] {
        let mut typist = Typist::between(earlier, "bash", Inside::Nothing, later);
        for line in ["echo one", "", "echo two"] {
            typist.enter(line);
        }
        assert_eq!(typist.read("seen"), "echo one\necho two\n");
        assert_gives_each_status(&mut typist);
    }
}

#[test]
fn an_alias_holds_before_the_hook_and_after_it() {
    let alias = "alias qq='qq -m haiku'";
    for (shell, earlier, later) in SHELLS.into_iter().flat_map(|shell| [(shell, alias, ""), (shell, "", alias)]) {
        let mut typist = Typist::between(earlier, shell, Inside::Nothing, later);
        assert!(typist.ask("qq hello").model().contains("haiku"), "{shell}");
        typist.enter("false");
        assert!(why(&mut typist, "qq --why").model().contains("haiku"), "{shell}");
        typist.qq.api.say("cd ..");
        typist.enter_and_reply("qq -x go up", "Enter cancels:", "y");
        typist.enter("touch up");
        assert!(typist.qq.path("up").exists() && !typist.terminal.text().contains("bad options"), "{shell}");
    }
}

#[test]
fn a_key_that_has_a_use_keeps_it_and_there_is_a_second_one() {
    for (shell, bindings, second_key) in [
        ("bash", r#"bind -x '"?": touch mark'; bind '"\C-g": "own"'"#, "\x18q"),
        ("zsh", "mark() { touch mark }; zle -N mark; bindkey '?' mark; bindkey -s '^G' own", "\x18q"),
        ("fish", r"bind '?' 'touch mark'; bind \cg 'commandline -i own'", "\x1bq"),
    ] {
        let mut typist = Typist::between(bindings, shell, Inside::Nothing, "");
        typist.terminal.press("?");
        typist.terminal.wait("its own use", || typist.qq.path("work/mark").exists());
        typist.terminal.press("say \x07");
        typist.terminal.wait_for("say own");
        typist.qq.api.say("echo written");
        typist.terminal.press(second_key);
        typist.terminal.wait_for("> echo written");
        assert_eq!(typist.qq.api.last().question(), "say own");
    }
}
