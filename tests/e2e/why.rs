//! `--why` and `-x` under the hook, typed into the real shells.

use crate::typist::{Inside, Typist};
use qq_kit::Request;

const RUN_AGAIN: &str = "[y/N]";
const APPROVAL: &str = "Enter cancels:";

/// Each run prints its own number, and lines that look like prompts.
fn start(shell: &str, inside: Inside, settings: &str) -> Typist {
    let typist = Typist::start(shell, inside, settings);
    let body = r#"echo >> ~/runs; echo "run $(wc -l < ~/runs)"; echo '> build'; echo 'not found: fail' >&2; exit 3"#;
    typist.qq.script("bin/fail", body);
    typist
}

fn runs(typist: &Typist) -> usize {
    typist.read("../home/runs").len()
}

fn latest_output(typist: &Typist) -> String {
    format!("run {}\n> build\nnot found: fail\n", runs(typist))
}

#[track_caller]
fn assert_sent(request: &Request, command: &str, status: i32, output: &str) {
    assert!(
        request.mentions(&format!("The command:\n{command}\nIt exited with status {status}.")),
        "{}",
        request.text()
    );
    assert_eq!(request.contents().concat(), output);
    assert!(!request.mentions("}>") && !request.mentions("welcome"), "{}", request.text());
}

#[track_caller]
fn assert_explains_failure(typist: &mut Typist, command: &str) {
    let request = typist.ask("qq --why");
    assert_sent(&request, command, 3, &latest_output(typist));
}

fn reads_the_scrollback(shell: &str, inside: Inside, settings: &str) {
    let mut typist = start(shell, inside, settings);
    typist.enter("echo private");
    typist.enter("fail");
    assert_explains_failure(&mut typist, "fail");
    let request = typist.ask("qq -m haiku --why and now | cat");
    assert_sent(&request, "fail", 3, &latest_output(&typist));
    assert_eq!(request.question(), "and now");

    for line in ["fail", "fail", "", ""] {
        typist.enter(line);
    }
    assert_explains_failure(&mut typist, "fail");

    let wrapped = format!("fail{}", " argument".repeat(20));
    typist.enter(&wrapped);
    assert_explains_failure(&mut typist, &wrapped);

    typist.enter("fail 'two\rlines'");
    assert_explains_failure(&mut typist, "fail 'two\nlines'");

    let request = typist.ask("fail || qq --why");
    assert_sent(&request, "fail", 3, &latest_output(&typist));

    typist.enter("seq 90; printf %0150d 7");
    let numbers: String = (1..=90).map(|number| format!("{number}\n")).collect();
    assert_sent(&typist.ask("qq --why"), "seq 90; printf %0150d 7", 0, &format!("{numbers}{:0150}\n", 7));
}

#[test]
fn bash_in_tmux() {
    reads_the_scrollback(
        "bash",
        Inside::Tmux,
        r"set -u; HISTCONTROL=ignoreboth PS1='\n\[\e[32m\]\t \w\[\e[0m\]\n{$n}> '",
    );
}

#[test]
fn zsh_in_tmux() {
    reads_the_scrollback("zsh", Inside::Tmux, r"set -u; PS1=$'%F{red}%* %~%f\n{$n}> ' RPROMPT='[%?]'");
}

#[test]
fn fish_in_tmux() {
    let prompt =
        "function fish_prompt; echo at $PWD $status; echo \"{$n}> \"; end; function fish_right_prompt; echo R; end";
    reads_the_scrollback("fish", Inside::Tmux, prompt);
}

#[test]
fn tmux_is_not_read_through_another_terminal_which_may_show_other_panes() {
    let mut typist = start("bash", Inside::Tmux, "");
    // A session of its own, as in an editor's terminal or in zellij.
    typist.enter("mkdir ../inner; printf '#!/bin/sh\\nexec setsid -w %s \"$@\"' $(type -P qq) > ../inner/qq");
    typist.enter("chmod +x ../inner/qq; PATH=$PWD/../inner:$PATH");
    typist.enter("fail");
    assert!(!typist.ask("qq --why").mentions("not found: fail"));
}

#[test]
fn bash_in_screen_with_a_shared_history() {
    let settings = "HISTCONTROL=erasedups; PROMPT_COMMAND=\"history -a; history -c; history -r; $PROMPT_COMMAND\"";
    reads_the_scrollback("bash", Inside::Screen, &format!("shopt -s lithist; PS1='λ {{$n}}> '; {settings}"));
}

#[test]
fn an_output_longer_than_the_scrollback_is_digested_without_its_secrets() {
    let mut typist = start("bash", Inside::Tmux, "");
    let key = ["AKIA", "Q7RZ4XW2", "LM5TB3VN"].concat();
    typist
        .qq
        .write("work/log", format!("{}error: bad key {key}\n", "compiling one more of the many files\n".repeat(3000)));
    typist.enter("echo private");
    typist.enter("cat log; false");
    let request = typist.ask("qq --max-input 40k --why");
    assert!(request.mentions("error: bad key [secret:") && request.mentions("no longer holds"), "{}", request.text());
    assert!(!request.mentions(&key) && !request.mentions("private") && request.size < 40_000);
}

fn runs_again_only_on_a_yes(shell: &str) {
    let mut typist = start(shell, Inside::Nothing, "");
    typist.enter("fail");
    typist.enter_and_reply("qq --why", RUN_AGAIN, "");
    assert_sent(&typist.qq.api.last(), "fail", 3, "");
    assert_eq!(runs(&typist), 1);
    typist.enter_and_reply("qq --why", RUN_AGAIN, "y");
    assert_eq!(runs(&typist), 2);
    assert_sent(&typist.qq.api.last(), "fail", 3, &latest_output(&typist));

    typist.enter_and_reply("echo some notes | qq --why", RUN_AGAIN, "y");
    assert!(typist.qq.api.last().mentions("some notes") && typist.qq.api.last().mentions("run 3"));

    typist.enter("env > seen; false");
    typist.enter_and_reply("qq --why", RUN_AGAIN, "y");
    typist.enter("env >> seen");
    assert!(typist.read("seen").contains("HOME=") && !typist.read("seen").contains("QQ_HOOK"));
}

fn runs_an_approved_command_itself(shell: &str) {
    let mut typist = start(shell, Inside::Tmux, "");
    typist.qq.write("work/sub/here", "");
    typist.enter("fail");
    typist.qq.api.say("cd sub; env > seen; fail again");
    typist.enter_and_reply("qq --why -x", APPROVAL, "r");
    assert!(typist.qq.api.last().mentions("run 1") && typist.qq.api.last().mentions(&format!("Shell: {shell}")));
    assert_explains_failure(&mut typist, "cd sub; env > seen; fail again");
    assert!(typist.read("sub/seen").contains("HOME=") && !typist.read("sub/seen").contains("QQ_HOOK"));
    typist.enter("history > entries");
    assert!(typist.read("sub/entries").contains("fail again") && typist.read("sub/entries").contains("qq --why -x"));

    // Ctrl-Z must not stop qq while the shell is reading from it.
    typist.qq.api.say("touch declined");
    typist.enter_and_reply("qq -x q || touch cancelled", APPROVAL, "\x1a");
    assert!(typist.qq.path("work/sub/cancelled").exists() && !typist.qq.path("work/sub/declined").exists());
}

fn stays_on_the_failure(shell: &str) {
    let mut typist = start(shell, Inside::Tmux, "");
    typist.enter("fail");
    assert_explains_failure(&mut typist, "fail");
    typist.ask("qq -c \"which package?\"");
    typist.qq.api.say("true");
    typist.enter_and_reply("qq --why -x", APPROVAL, "");
    assert_sent(&typist.qq.api.last(), "fail", 3, &latest_output(&typist));

    // Whether `clear` erases the scrollback too depends on the system.
    typist.qq.script("bin/clear", r"printf '\033[H\033[2J'");
    typist.enter("../bin/clear");
    assert_explains_failure(&mut typist, "fail");
    typist.qq.script("bin/clear", r"printf '\033[H\033[2J\033[3J'");
    typist.enter("../bin/clear");
    typist.enter_and_reply("qq --why", RUN_AGAIN, "");
    assert_sent(&typist.qq.api.last(), "fail", 3, "");

    for line in ["echo notes | qq explain", "qq --run true"] {
        typist.enter(line);
        assert!(typist.ask("qq --why").mentions(&format!("The command:\n{line}\n")), "{line}");
    }

    typist.enter("fail > log 2>&1");
    let request = typist.ask("qq --why");
    assert!(request.mentions("status 3. Nothing reached the terminal; its output may have been redirected."));
}

fn runs_again_where_it_started(shell: &str) {
    let mut typist = start(shell, Inside::Nothing, "");
    typist.qq.write("work/a ]$(b)/logs/note", "the right note\n");
    // More lines than the hook keeps.
    for _ in 0..20 {
        typist.enter("true");
    }
    typist.enter("cd a*");
    let command = "cd logs && cat note && fail";
    let assert_ran_there = |typist: &Typist| {
        assert_sent(&typist.qq.api.last(), command, 3, &format!("the right note\n{}", latest_output(typist)));
    };
    typist.enter(command);
    typist.enter("clear");
    typist.enter_and_reply("qq --why", RUN_AGAIN, "y");
    assert_ran_there(&typist);

    typist.enter("cd ..");
    typist.enter_and_reply(&format!("{command} || qq --why"), RUN_AGAIN, "y");
    assert_ran_there(&typist);

    typist.enter("cd ..");
    typist.qq.api.say(command);
    typist.enter_and_reply("qq -x again", APPROVAL, "r");
    typist.enter_and_reply("qq --why", RUN_AGAIN, "y");
    assert_ran_there(&typist);

    typist.enter("cd ..; rm -r logs; fail");
    assert_sent(&typist.ask("qq --why"), "cd ..; rm -r logs; fail", 3, "");
    assert!(typist.qq.api.last().mentions("not available") && typist.terminal.text().contains("without its output"));
}

#[test]
fn bash_stays_on_the_failure() {
    stays_on_the_failure("bash");
}

#[test]
fn zsh_stays_on_the_failure() {
    stays_on_the_failure("zsh");
}

#[test]
fn fish_stays_on_the_failure() {
    stays_on_the_failure("fish");
}

#[test]
fn bash_runs_again_where_it_started() {
    runs_again_where_it_started("bash");
}

#[test]
fn zsh_runs_again_where_it_started() {
    runs_again_where_it_started("zsh");
}

#[test]
fn fish_runs_again_where_it_started() {
    runs_again_where_it_started("fish");
}

/// A process that has ended adds its page faults to those of its parent's children.
#[cfg(target_os = "linux")]
fn starts_no_process_and_keeps_the_status(shell: &str, settings: &str, own_id: &str) {
    let mut typist = start(shell, Inside::Nothing, settings);
    typist.enter(&format!("echo {own_id} > id"));
    let stat = format!("/proc/{}/stat", typist.read("id").trim());
    let faults_of_children = || std::fs::read_to_string(&stat).unwrap().split(' ').nth(10).unwrap().to_string();
    let before = faults_of_children();
    for line in ["true", "", "false", " false", "false"] {
        typist.enter(line);
    }
    assert_eq!(faults_of_children(), before);
    typist.enter("echo saw $seen");
    typist.terminal.wait_for("saw 1");
    typist.enter("fail");
    assert_ne!(faults_of_children(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn the_hook_starts_no_process_and_other_hooks_get_the_status() {
    starts_no_process_and_keeps_the_status("bash", "HISTCONTROL=ignoreboth PROMPT_COMMAND+=('seen=$?')", "$$");
    starts_no_process_and_keeps_the_status("zsh", "note() { seen=$? }; precmd_functions+=(note)", "$$");
    let note = "function note -e fish_postexec; set -g seen $status; end; function fish_title; end";
    starts_no_process_and_keeps_the_status("fish", note, "$fish_pid");
}

#[test]
fn bash_on_a_bare_terminal() {
    runs_again_only_on_a_yes("bash");
}

#[test]
fn zsh_on_a_bare_terminal() {
    runs_again_only_on_a_yes("zsh");
}

#[test]
fn fish_on_a_bare_terminal() {
    runs_again_only_on_a_yes("fish");
}

#[test]
fn bash_runs_an_approved_command() {
    runs_an_approved_command_itself("bash");
}

#[test]
fn zsh_runs_an_approved_command() {
    runs_an_approved_command_itself("zsh");
}

#[test]
fn fish_runs_an_approved_command() {
    runs_an_approved_command_itself("fish");
}

#[test]
fn a_line_that_bash_kept_out_of_its_history_is_not_taken_for_an_earlier_one() {
    let mut typist = start("bash", Inside::Nothing, "HISTCONTROL=ignoreboth");
    for hidden in [" false", " (exit 3)", " false | cat"] {
        for line in ["clear", "fail | cat", hidden, "qq --why"] {
            typist.enter(line);
        }
        assert!(typist.terminal.text().contains("not in the shell's"), "{}", typist.terminal.text());
    }
    assert_eq!(typist.qq.api.count(), 0);
}

#[test]
fn a_syntax_error_is_the_last_command() {
    for shell in ["bash", "zsh"] {
        let mut typist = start(shell, Inside::Tmux, "");
        typist.enter("fail");
        typist.enter("echo )");
        let request = typist.ask("qq --why");
        assert!(request.mentions("echo )\nIt exited") && request.contents()[0].contains("error near"));
        assert!(!request.mentions("run 1"));
    }
}

#[test]
fn without_the_hook_it_names_the_line_to_add() {
    let qq = crate::sandbox();
    for (shell, line) in [("/bin/zsh", r#"eval "$(qq --init zsh)""#), ("/bin/fish", "qq --init fish | source")] {
        qq.qq(&["--why"]).env("SHELL", shell).run().fails(11, line);
    }
    assert_eq!(qq.api.count(), 0);
}
