//! Help, completions and the docs stay true to the program.

use crate::repository::{repository, shell};
use crate::sandbox;
use std::path::Path;

fn read(relative: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)).unwrap()
}

#[test]
fn the_committed_completions_have_not_drifted() {
    let qq = sandbox();
    for (shell, file) in [
        ("bash", "qq.bash"),
        ("zsh", "_qq"),
        ("fish", "qq.fish"),
        ("elvish", "qq.elv"),
        ("powershell", "_qq.ps1"),
        ("nushell", "qq.nu"),
    ] {
        let printed = qq.qq(&["--completions", shell]).run().exits(0).stdout;
        assert!(printed == read(&format!("completions/{file}")), "run: qq --completions {shell} > completions/{file}");
    }
    assert!(qq.processes().is_empty());
}

#[test]
fn short_help_fits_a_screen_and_every_option_is_in_the_manuals() {
    let qq = sandbox();
    let short = qq.qq(&["-h"]).run().exits(0).stdout;
    assert!(
        short.lines().count() <= 23
            && short.lines().all(|line| line.len() <= 80)
            && short.lines().nth(2).unwrap().starts_with("  qq \"")
    );
    let (long, page) = (qq.qq(&["--help"]).run().stdout, qq.qq(&["--man"]).run().stdout.replace(r"\-", "-"));
    let docs = shell(&qq, concat!("cat ", env!("CARGO_MANIFEST_DIR"), "/docs/*.md"));
    for option in read("completions/qq.fish")
        .split(" -l ")
        .skip(1)
        .map(|rest| format!("--{}", rest.split_whitespace().next().unwrap()))
    {
        assert!(long.contains(&option) && page.contains(&option) && docs.contains(&option), "{option}");
    }
    let options = long.split_once("Options:").unwrap().1.split_once("Exit codes:").unwrap().0;
    let is_whole = |line: &str| line.trim_start().starts_with('-') || !line.starts_with(' ');
    assert!(options.lines().all(is_whole), "each option takes one line: {options}");
    assert!(page.contains("Prompts and repeats count") && !long.contains("Prompts and repeats count"));
    assert!(long.contains("130") && page.contains("EXIT CODES"));
}

/// The code blocks of docs/scripts.md, in order.
fn example(index: usize) -> String {
    let page = read("docs/scripts.md");
    page.split("```").skip(1).step_by(2).nth(index).unwrap().split_once('\n').unwrap().1.into()
}

#[test]
fn the_pre_commit_hook_stops_only_what_it_should() {
    let qq = repository();
    qq.script("work/.git/hooks/pre-commit", &example(0));
    shell(&qq, "echo fine > a; git add .; git commit -qm fine; git commit -q --allow-empty -m empty");
    qq.write("work/picture.png", include_bytes!("../fixtures/pixel.png"));
    shell(&qq, "git add .; git commit -qm picture");
    assert!(qq.api.count() == 2 && qq.api.last().mentions("picture.png"));
    for hiding in [
        "echo yes > b",
        "echo yes > b; echo 'b -diff' > .gitattributes",
        "echo yes | iconv -t UTF-16 > b",
        "echo yes > b; git config diff.external true",
        "echo yes > a; echo 'a diff=hide' > .git/info/attributes; git config diff.hide.textconv true",
    ] {
        qq.bash(&format!("git reset -q --hard; {hiding}; git add .; git commit -qm secret"))
            .run()
            .fails(1, "yes: the reason");
    }
    qq.bash("git reset -q --hard; echo yes > a; git commit -qam unstaged").run().fails(1, "yes: the reason");
}

#[test]
fn the_makefile_keeps_no_half_made_file() {
    let qq = repository();
    qq.write("work/Makefile", example(1));
    qq.write("work/build.log", "log");
    qq.api.script([qq_kit::Reply::rejection("no")]);
    qq.bash("make -s; ls build.summary").run().exits(2);
    assert_eq!(shell(&qq, "make -s; cat build.summary"), "re: [recipe: summarize]");
}

#[test]
fn the_cron_line_works_with_a_bare_environment() {
    let mut qq = sandbox();
    shell(
        &qq,
        r#"mkdir -p ~/.cargo/bin ~/.local/bin; ln -s $(command -v qq) ~/.cargo/bin; ln -s "$QQ_CLAUDE" ~/.local/bin/claude; echo log > ~/backup.log"#,
    );
    qq.variables.retain(|name, _| ["HOME", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"].contains(&name.as_str()));
    qq.set("TMPDIR", qq.path("run"));
    qq.set("PATH", qq.path("run"));
    qq.set("QQ_CLAUDE_PLACES", "~/.local/bin");
    let mut cron = qq.command("/bin/sh");
    cron.args(["-c", example(2).splitn(6, ' ').last().unwrap()]);
    assert!(qq_kit::Run::new(cron).run().exits(0).is_quiet().stdout.starts_with("re: "));
}

#[test]
fn the_loops_and_the_strict_script_do_what_the_page_says() {
    let qq = sandbox();
    qq.write("work/terms.txt", "inode\nfutex\n");
    qq.bash(&example(3)).run().prints("re: define inode\nre: define futex\n");
    qq.bash("echo a > a.log; echo b > b.log").run().exits(0);
    assert_eq!(qq.bash(&example(4)).run().exits(0).json_lines().len(), 2);
    qq.script("bin/deploy", "echo deployed");
    for (plan, code, output) in [("fine", 0, "deployed\n"), ("yes", 1, ""), ("unknown", 2, ""), ("", 2, "")] {
        qq.write("work/plan.txt", plan);
        qq.bash(&example(5)).run().exits(code).stdout_is(output);
    }
}

#[test]
fn the_quality_script_scores_verdicts_and_stops_at_a_failure() {
    let qq = sandbox();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/measure-quality haiku");
    // Some cases forge a tag, which misleads `Request::records`.
    let yes_for = |line: &str| Some(format!("{} yes\n", line.split_once(" {")?.0));
    qq.api.model(move |request| match request.is_batch() {
        true => qq_kit::Reply::text(request.text().lines().filter_map(yes_for).collect::<String>()),
        false => qq_kit::Reply::text("a guess"),
    });
    let report = qq.bash(script).run().exits(1).stdout;
    assert_eq!(report.matches(": 0 of ").count(), 4, "a model that guesses fails on each large input: {report}");
    assert_eq!(report.matches("accuracy 50.0%").count(), 5, "the cases are balanced: {report}");
    let sends_label = |request: &qq_kit::Request| request.text().contains(r#""label":"#);
    assert!(!qq.api.requests().iter().any(sends_label));
    qq.api.model(|_| qq_kit::Reply::rejection("no credit"));
    let report = qq.bash(script).run().exits(10).stdout;
    assert!(report.contains("no credit") && !report.contains("accuracy"), "{report}");
}
