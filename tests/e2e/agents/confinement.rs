//! The server reads only inside its folder. Here that is `src`, so most of the repository is outside.

use super::client::Agent;
use crate::repository::{repository, shell};
use qq_kit::{Reply, Sandbox};
use serde_json::json;

const PRIVATE: &str = "kept-from-the-agent";

fn project() -> Sandbox {
    let qq = repository();
    for path in ["work/docs/private.md", "work/src-old/private.md", "home/private.md"] {
        qq.write(path, format!("yes {PRIVATE}\n"));
    }
    shell(&qq, "git add .; git commit -qm more");
    qq
}

fn agent_in_src(qq: &Sandbox) -> Agent {
    Agent::start(qq, "auto", &["-C", "src"])
}

#[track_caller]
fn assert_nothing_private_since(qq: &Sandbox, count: usize) {
    assert!(!qq.api.requests()[count..].iter().any(|request| request.mentions(PRIVATE)));
}

#[test]
fn no_path_leads_out() {
    let qq = project();
    shell(&qq, "cd src; ln -s ../docs/private.md file; ln -s ../../docs a/folder; ln -s a/mod.rs inner; mkfifo pipe");
    let mut agent = agent_in_src(&qq);
    let absolute = qq.path("home/private.md");
    for path in [
        "..",
        "../docs/private.md",
        "../docs/missing.md",
        "../src-old/private.md",
        "a/../../docs/*.md",
        absolute.to_str().unwrap(),
        "file",
        "a/folder",
        "a/folder/private.md",
        "a/folder/*",
    ] {
        agent.ask_about(path).fails("leads outside");
        agent.filter(path).fails("leads outside");
        let feedback = json!({"status": "mismatch", "suggested_file_path": path});
        agent.call("ask", json!({"question": "q", "path_feedback": feedback})).fails("leads outside");
    }
    for pattern in ["~/private.md", "~/*", "{a/mod.rs,../docs/private.md}", "{file,inner}", "a/{folder,mod.rs}"] {
        agent.ask_about(pattern).fails("leads outside");
    }
    agent.ask_about("*/folder/*").fails("no file matches");
    agent.ask_about("pipe").fails("not a regular file");
    agent.filter("pipe").fails("not a regular file");
    agent.call("ask", json!({"question": "q", "recipe": "../docs/private.md"})).fails("allowed are");
    assert_eq!(qq.api.count(), 0);

    for path in [".", "**", "inner", "b/../a/mod.rs", qq.path("work/src/a/mod.rs").to_str().unwrap()] {
        agent.ask_about(path).is("re: what?");
    }
    assert_nothing_private_since(&qq, 0);
}

#[test]
fn the_search_and_the_near_misses_see_only_the_folder() {
    let qq = project();
    qq.write("work/docs/loader.rs", PRIVATE);
    let mut agent = agent_in_src(&qq);
    for path in ["private.md", "docs/private.md", "privat.md"] {
        assert_eq!(agent.ask_about(path).fails("no such file").text, format!("cannot attach {path}: no such file"));
    }
    for path in ["loader.rs", "src/config/loader.rs"] {
        assert!(agent.ask_about(path).succeeds().file().ends_with("src/config/loader.rs"));
    }
    assert!(agent.ask_about("laoder.rs").text.ends_with("similar name: config/loader.rs"));
    assert_nothing_private_since(&qq, 0);
}

#[test]
fn history_is_no_way_out() {
    let qq = project();
    let mut agent = agent_in_src(&qq);
    qq.api.script([Reply::text(PRIVATE), Reply::text(PRIVATE), Reply::text(PRIVATE)]);
    qq.qq(&["copy it", "-f", "docs/private.md"]).run().exits(0);
    qq.qq(&["-c", "copy again", "-f", "src/a/mod.rs"]).run().exits(0);
    qq.qq(&["copy elsewhere"]).in_folder(qq.path("home")).run().exits(0);
    agent.follow_up(true).fails("outside this folder");
    for id in 1..=3 {
        agent.follow_up(id).fails("about this folder");
    }
    agent.recall("copy").is("no stored answer matches");

    qq.qq(&["-r", "docs/private.md", "by recipe"]).run().exits(0);
    agent.follow_up(true).fails("only the command line reads one from a file");

    agent.call("ask", json!({"question": "no file"})).succeeds();
    qq.qq(&["--if", "is it?", "-f", "docs/private.md"]).run().exits(0);
    let count = qq.api.count();
    assert!(agent.follow_up(true).succeeds().envelope["files"].is_null());

    agent.ask_about("a/mod.rs").succeeds();
    shell(&qq, "ln -sf ../../docs/private.md src/a/mod.rs");
    agent.follow_up(true).fails("outside this folder");
    assert_nothing_private_since(&qq, count);
}

#[test]
fn what_was_piped_on_the_command_line_stays_there_with_its_secrets() {
    let qq = project();
    qq.config("[history]\nkeep-input = true\n");
    qq.qq(&["explain"]).stdin(format!("{PRIVATE}\nDB_PASSWORD=x9Kq2mZp7w\n")).run().exits(0);
    qq.api.say("[secret:password:1]");
    let result = agent_in_src(&qq).follow_up(true).is("[secret:password:1]");
    assert!(result.envelope["notes"].to_string().contains("no longer available"));
    assert_nothing_private_since(&qq, 1);
}

#[test]
fn a_diff_is_read_only_if_all_of_it_is_inside() {
    let qq = project();
    let mut agent = agent_in_src(&qq);
    let recipe = |name: &str| json!({"question": "", "recipe": name});
    shell(&qq, "git switch -qc work; echo inside > src/a/mod.rs; git add .");
    agent.call("ask", recipe("commit")).succeeds();
    assert!(qq.api.last().mentions("+inside"));
    shell(&qq, "git commit -qm inside");
    agent.call("ask", recipe("pr")).succeeds();

    for change in ["echo more >> docs/private.md", "git mv docs/private.md src", "git rm -q src-old/private.md"] {
        shell(&qq, &format!("git reset -q --hard; {change}; git add ."));
        agent.call("ask", recipe("review")).fails("changes outside");
    }
    shell(&qq, "git commit -qm outside");
    agent.call("ask", recipe("pr")).fails("changes outside");
    shell(&qq, "git revert --no-edit HEAD");
    agent.call("ask", recipe("pr")).fails("changes outside");
    assert_eq!(qq.api.count(), 2);
}

#[test]
fn a_hidden_file_is_read_only_if_git_tracks_it() {
    let qq = repository();
    qq.write("work/.ci/tracked.yml", "tracked\n");
    shell(&qq, "git add .; ln -s .env link");
    for path in ["work/.env", "work/.ci/untracked.yml", "work/src/.cache/key"] {
        qq.write(path, format!("yes {PRIVATE}\n"));
    }
    let mut agent = Agent::new(&qq);
    for path in [".env", "link", ".ci/untracked.yml", "src/.cache", "src/.cache/key", ".git/config"] {
        agent.ask_about(path).fails("git does not track it");
        agent.filter(path).fails("git does not track it");
    }
    for path in [".ci/tracked.yml", ".ci", ".ci/*.yml", ".*"] {
        agent.ask_about(path).succeeds();
        assert!(qq.api.last().mentions("tracked\n"), "{path}");
    }
    assert_nothing_private_since(&qq, 0);
}

#[test]
fn what_claude_codes_deny_rules_name_is_not_read() {
    let qq = repository();
    let denied =
        ["prod.env", "src/a/db.env", "src/secrets/x", "docs/plan.md", "src/b/id.pem", "pay [1].csv", "abs.txt"];
    for path in denied {
        qq.write(&format!("work/{path}"), format!("yes {PRIVATE}\n"));
    }
    for path in ["work/sample.env", "work/src/docs/plan.md"] {
        qq.write(path, "allowed\n");
    }
    shell(&qq, "ln -s prod.env link; ln -s ../work ~/project; git add .");
    let mut agent = Agent::new(&qq);
    agent.ask_about("prod.env").succeeds();

    let deny = |path: &str, rules: &[&str]| qq.write(path, json!({"permissions": {"deny": rules}}).to_string());
    deny("work/.claude/settings.json", &["Bash(rm *)", "Read(./*.env)", "Read(!sample.env)", "Read(/docs/plan.md)"]);
    deny("work/.claude/settings.local.json", &["Read(secrets/**)", r"Read(./pay \[1\].csv)"]);
    let absolute = format!("Read(/{})", qq.path("work/abs.txt").display());
    deny("home/.claude/settings.json", &["Read(~/project/**/*.pem)", "Read(/sample.env)", &absolute]);
    for path in denied.into_iter().chain(["link", "src/secrets", "src/../prod.env"]) {
        agent.ask_about(path).fails("deny rule");
        agent.filter(path).fails("deny rule");
    }
    agent.follow_up(1).fails("about this folder");
    agent.recall("what").is("no stored answer matches");
    agent.call("ask", json!({"recipe": "review"})).fails("deny rule");
    assert_eq!(agent.ask_about("plan.md").succeeds().file(), qq.path("work/src/docs/plan.md").to_str().unwrap());
    assert!(!agent.ask_about("prod.en").fails("no such file").text.contains("prod.env"));
    for path in [".", "*.en?", "sample.env"] {
        assert!(!agent.ask_about(path).succeeds().envelope.to_string().contains("prod.env"));
        assert!(qq.api.last().mentions("allowed"), "{path}");
    }
    agent_in_src(&qq).ask_about("a/db.env").fails("deny rule");
    qq.write("work/.claude/settings.json", "{ broken");
    agent.ask_about("prod.env").fails("cannot read the deny rules");
    assert_nothing_private_since(&qq, 1);
}
