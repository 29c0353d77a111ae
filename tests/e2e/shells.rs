//! `--init`, typed into the real shells.

mod neighbours;

use qq_kit::{Reply, Sandbox, Terminal, wait_until};

fn start(shell: &str) -> (Sandbox, Terminal) {
    let qq = crate::sandbox();
    qq.config("[recipes.haiku-poem]\nprompt = 'x'\n[profiles.workplace]\nmodel = 'local-model'");
    qq.write("home/.bashrc", "PS1='> '\neval \"$(qq --init bash)\"");
    qq.write("home/.zshrc", "PS1='> '\nbindkey -e\neval \"$(qq --init zsh)\"\nautoload -Uz compinit; compinit -u -D");
    qq.write("home/.config/fish/config.fish", "set fish_greeting\nset fish_autosuggestion_enabled 0\nfunction fish_prompt; echo '> '; end\nqq --init fish | source");
    // Otherwise fish builds completions from every manual page, in the background.
    qq.write("home/.local/share/fish/generated_completions/none", "");
    qq.write("work/ab", "");
    qq.write("work/team.md", "text of the page");
    qq.qq(&["--no-pool", "earlier"]).run().exits(0);
    crate::storage::sql(&qq, "UPDATE exchanges SET id = 4711");
    let terminal = Terminal::start(&qq, 100, 50, &format!("exec {shell} -i"));
    terminal.wait_for(">");
    (qq, terminal)
}

fn integrates_with(shell: &str) {
    let (qq, mut terminal) = start(shell);
    for (typed, completed) in [
        ("--unl", "--unless"),
        ("-r hai", "-r haiku-poem"),
        ("-p wo", "-p workplace"),
        ("-m loc", "-m local-model"),
        ("--show 4", "--show 4711"),
        ("--export 4", "--export 4711"),
        ("-r ./tea", "-r ./team.md"),
        ("--wh", "--why"),
        ("--overflow tr", "--overflow truncate"),
    ] {
        terminal.press(&format!("\x15qq {typed}\t"));
        terminal.wait_for(&format!("> qq {completed}"));
    }
    if shell != "bash" {
        wait_until("typing has warmed the pool", || qq.workers("idle").len() == 1);
    }

    terminal.press("\x15qq is a? or * so?\r");
    terminal.wait_for("re: is a? or * so?");
    terminal.press("qq \"quoted a?\" | cat; echo a?\r");
    terminal.wait_for("re: quoted a?\nab");

    terminal.press("qq -f *.md by pattern\r");
    terminal.wait_for("re: by pattern");
    assert!(qq.api.last().mentions("text of the page"));
    terminal.press("qq 'after the question' ./*.md\r");
    terminal.wait_for("re: after the question");
    assert!(qq.api.last().mentions("text of the page"));

    qq.api.say("touch 'made by $key'");
    terminal.press("make a $file\x07");
    terminal.wait_for("> touch 'made by $key'");
    assert!(qq.api.last().question() == "make a $file" && qq.api.last().system().contains("one shell command"));
    assert!(qq.api.last().mentions(&format!("Shell: {shell}")) && !qq.path("work/made by $key").exists());

    qq.api.script([Reply::rejection("not today")]);
    terminal.press("\x15echo kept\x07");
    terminal.wait_for("not today");
    terminal.wait_for("\n> echo kept");
    terminal.press(" whole\r");
    terminal.wait_for("\nkept whole");
}

#[test]
fn bash() {
    integrates_with("bash");
}

#[test]
fn zsh() {
    integrates_with("zsh");
}

#[test]
fn fish() {
    integrates_with("fish");
}
