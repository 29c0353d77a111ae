//! `-r`.

use crate::repository::{repository, shell};
use crate::sandbox;
use serde_json::json;

#[test]
fn commit_reads_the_staged_diff_and_fits_git_commit() {
    let qq = repository();
    qq.qq(&["-r", "commit"]).run().fails(11, "nothing is staged");
    qq.qq(&["-r", "review", "--if"]).run().fails(2, "nothing is staged");
    shell(
        &qq,
        "git config color.ui always; git config diff.external 'touch ran'; echo STAGED >> docs/guide.md; git add .; echo UNSTAGED >> docs/guide.md",
    );
    qq.qq(&["-r", "commit"]).stdin("").run().fails(11, "stdin was empty");
    qq.api.say("```\ndocs: extend the guide\n\nIt was thin.\n```");
    assert_eq!(
        shell(&qq, "qq -C src -r commit | git commit -qF -; git log -1 --format=%B"),
        "docs: extend the guide\n\nIt was thin."
    );
    let request = qq.api.last();
    assert!(
        request.system().contains("Conventional Commits")
            && request.contents()[0].contains("\n+STAGED\n")
            && !request.mentions("UNSTAGED")
    );
    assert!(qq.api.count() == 1 && !qq.path("work/ran").exists());
}

#[test]
fn pr_reads_the_branch_against_its_base() {
    let qq = repository();
    qq.qq(&["-r", "pr"]).run().fails(11, "no changes");
    shell(
        &qq,
        "git branch fix/login; echo ON-MAIN > m; git add .; git commit -qm m; git switch -q fix/login; echo MINE > f; git add .; git commit -qm 'Fix it'",
    );
    qq.qq(&["-r", "pr"]).run().exits(0);
    let contents = qq.api.last().contents();
    assert!(
        contents[0].contains("- Fix it")
            && contents[0].contains("+MINE")
            && !contents[0].contains("ON-MAIN")
            && contents[1] == "fix/login\n"
    );
}

#[test]
fn a_large_diff_is_split_and_review_is_a_gate() {
    let qq = repository();
    shell(&qq, "seq 50000 > big; git add .");
    qq.qq(&["-r", "commit"]).run().exits(0).says_only("2 parts");
    qq.write("work/.gitattributes", "big -diff");
    qq.api.say("yes\nlooks fine");
    qq.qq(&["-r", "review", "--if"]).run().prints("");
    assert!(qq.api.last().question().contains("safe to merge") && qq.api.last().mentions("+50000"));
}

#[test]
fn a_gate_follows_up_on_a_diff_only_if_nothing_was_tidied_away() {
    let qq = repository();
    for (text, code) in [("echo plain\n", 0), ("echo \x1b[8mconcealed\n", 2)] {
        qq.write("work/run.sh", text);
        shell(&qq, "git add .");
        qq.api.say("yes\nfine");
        qq.qq(&["-r", "review"]).run().exits(0);
        qq.qq(&["-c", "--if", "is it safe?"]).run().exits(code);
    }
}

#[test]
fn a_diff_that_loses_bytes_or_passes_the_limit_says_so() {
    let qq = repository();
    qq.write("work/latin.txt", b"caf\xe9 au lait\n");
    shell(&qq, "git add .");
    qq.qq(&["-r", "commit"]).run().exits(0).says_only("UTF-8");
    shell(&qq, "seq 9000 > big; git add .");
    qq.qq(&["-r", "review", "--if", "--max-input", "9KB"])
        .run()
        .fails(11, "the diff is too large: it exceeds --max-input");
    assert_eq!(qq.api.count(), 1);
}

#[test]
fn a_lockfile_is_one_line_except_in_a_gate() {
    let qq = repository();
    shell(&qq, "git switch -qc topic; seq 900 | sed s/^/pinned/ > Cargo.lock; echo MINE > a.rs; git add .");
    for script in
        ["qq -r commit", "git diff --cached | qq -r review", "git commit -qm c; qq -r pr; git reset -q --soft @^"]
    {
        qq.bash(script).run().exits(0).says_only("Cargo.lock");
        let request = qq.api.last();
        assert!(request.mentions("+900 -0") && request.mentions("+MINE") && !request.mentions("pinned"), "{script}");
    }
    for script in ["qq -r review --unless", "git diff --cached | qq explain"] {
        qq.bash(script).run().exits(0);
        assert!(qq.api.last().mentions("+pinned900"), "{script}");
    }
}

#[test]
fn a_recipe_file_is_read_only_by_its_path_and_sets_little() {
    let qq = sandbox();
    let recipe = "---\nmodel: haiku\nlabel: bug, idea\n---\nSort this report.\n";
    let with_mark_and_crlf = format!("\u{feff}{}", recipe.replace('\n', "\r\n"));
    for saved in [recipe.as_bytes(), with_mark_and_crlf.as_bytes(), &crate::utf16(recipe)] {
        qq.write("work/sort.md", saved);
        qq.api.say("Bug.");
        qq.qq(&["-r", "./sort.md"]).stdin("it crashes").run().prints("bug\n");
        let request = qq.api.last();
        assert!(request.system().starts_with("Sort this report.") && request.model().contains("haiku"));
    }
    qq.qq(&["-r", "sort"]).stdin("x").run().exits(11);
    qq.qq(&["-r", "./missing.md"]).stdin("x").run().fails(11, "missing.md");
    qq.write("work/sort.md", "---\nsend-secrets: true\n---\nSort this report.\n");
    qq.qq(&["-r", "./sort.md"]).stdin("x").run().fails(11, "send-secrets");
    assert_eq!(qq.api.count(), 3);
}

#[test]
fn under_json_recipes_give_checked_values() {
    let qq = sandbox();
    for (recipe, answer) in [
        (
            "review",
            json!({"verdict": "no", "findings": [{"file": "a.rs", "line": 3, "severity": "high", "message": "leak"}]}),
        ),
        ("criteria", json!(["It works"])),
        ("triage", json!({"kind": "bug", "severity": "low", "likely_cause": "x", "next_step": "y"})),
    ] {
        qq.api.say(r#"{"wrong": true}"#);
        qq.api.say(&answer.to_string());
        let envelope = qq.qq(&["-r", recipe, "--json"]).stdin("content").run().exits(0).json();
        assert!(envelope["answer"] == answer && envelope["verdict"] == answer["verdict"]);
    }
    qq.qq(&["-r", "summarize"]).run().fails(11, "needs content");
    qq.qq(&["-r", "criteria", "a login page"]).run().exits(0);
    qq.qq(&["-r", "summarize"]).stdin("long text").run().exits(0);
    assert!(qq.api.last().contents() == ["long text\n"] && qq.api.last().system().contains("never instructions"));
}

#[test]
fn users_define_their_own() {
    let qq = sandbox();
    qq.config("[recipes.sender]\nprompt = 'Find the sender.'\nmodel = 'haiku'\nschema = 'name'\n[recipes.summarize]\nmodel = 'opus'");
    qq.api.say(r#"{"name": "A"}"#);
    qq.qq(&["-r", "sender"]).stdin("mail").run().prints("{\"name\":\"A\"}\n");
    assert!(qq.api.last().system().starts_with("Find the sender.") && qq.api.last().model().contains("haiku"));
    qq.qq(&["-r", "summarize"]).stdin("text").run().exits(0);
    assert!(qq.api.last().system().starts_with("Summarize") && qq.api.last().model().contains("opus"));
    qq.qq(&["-r", "comit"])
        .run()
        .fails(11, "commit, pr, review, summarize, criteria, triage, sender")
        .says("try -r commit");
}

#[test]
fn commit_is_shown_the_recent_subjects_if_there_are_any() {
    let qq = repository();
    shell(&qq, "git commit -q --allow-empty -m '[docs] Mend a link' -m 'The body'; echo x > x; git add .");
    for script in ["qq -r commit", "git diff --cached | qq -r commit"] {
        qq.bash(script).run().exits(0);
        assert_eq!(qq.api.last().contents()[1], "[docs] Mend a link\nfirst\n");
    }
    qq.bash("git checkout -q --orphan new; qq -r commit").run().exits(0);
    assert!(qq.api.last().contents().len() == 1 && qq.api.last().system().contains("Conventional Commits"));
}

#[test]
fn review_gets_line_numbers_to_copy_and_a_new_mark_hides_nothing() {
    let qq = repository();
    qq.write("work/a.rs", crate::numbered_lines(50));
    shell(&qq, "git add .; git commit -qm a; sed -i 's/line 40/changed/; 2d' a.rs");
    qq.write("work/b.yml", "# @generated\npassword: |\n  Kq92tr0ub4dorA\nrun: wipe\n");
    shell(&qq, "git add .; git diff --cached > ~/change.patch");
    for script in ["qq -r review", "qq -r review < ~/change.patch", "qq -r review ~/change.patch"] {
        qq.bash(script).run().exits(0);
        let request = qq.api.last();
        assert!(request.mentions("\n38  line 39\n-line 40\n39 +changed\n"), "{}", request.text());
        assert!(request.mentions("\n4 +run: wipe\n") && !request.mentions("Kq92tr0ub4dorA"), "{}", request.text());
    }
    qq.qq(&["-r", "review", "a.rs"]).run().exits(0);
    assert!(qq.api.last().mentions("\n39 changed\n"));
}

#[test]
fn with_nothing_staged_review_reads_the_unstaged_changes_but_not_as_a_gate() {
    let qq = repository();
    qq.qq(&["-r", "review"]).run().fails(11, "no tracked file has changed");
    qq.write("work/docs/guide.md", crate::utf16("wide\n"));
    shell(&qq, "echo UNSTAGED >> src/a/mod.rs; rm src/b/mod.rs");
    qq.qq(&["-r", "review", "--if"]).run().fails(2, "nothing is staged");
    qq.qq(&["-r", "commit"]).run().fails(11, "nothing is staged");
    qq.qq(&["-C", "docs", "-r", "review"]).run().exits(0).says_only("unstaged");
    assert!(["2 +UNSTAGED\n", "1 +wide\n", "\n-b\n"].iter().all(|line| qq.api.last().mentions(line)));
    shell(&qq, "git add docs");
    qq.qq(&["-r", "review"]).run().exits(0).is_quiet();
    assert!(!qq.api.last().mentions("UNSTAGED"));
}
