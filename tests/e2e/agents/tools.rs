//! What `ask`, `filter` and `recall` give.

use super::client::Agent;
use crate::repository::{repository, shell};
use crate::{numbered_lines, sandbox, utf16};
use qq_kit::Reply;
use serde_json::json;

#[test]
fn an_answer_is_bare_text_beside_its_envelope() {
    let qq = repository();
    qq.write("work/app.env", "DB_PASSWORD=x9Kq2mZp7w\n");
    let mut agent = Agent::new(&qq);
    let result = agent.ask_about("src/config/loader.rs").is("re: what?");
    assert_eq!(qq.api.last().contents(), ["loader v1\n"]);
    let envelope = &result.envelope;
    assert!(envelope["answer"] == "re: what?" && envelope["git_branch"] == "main" && envelope["duration_ms"].is_u64());
    assert_eq!(envelope["files"][0]["path_resolution_source"], "as_given");
    qq.qq(&["--show", &result.id().to_string()]).run().prints("re: what?\n");

    let result = agent.ask_about("app.env").is("re: what?");
    assert!(!qq.api.last().mentions("x9Kq2mZp7w"));
    assert!(result.envelope["notes"][0].as_str().unwrap().starts_with("replaced 1 secret"));

    let result = agent.ask_about("loader.rs").succeeds().says("\n\nhint: there is no such path");
    assert!(result.file().ends_with("src/config/loader.rs") && result.envelope["files"][0]["used_fallback"] == true);
}

#[test]
fn a_large_log_is_digested_and_a_follow_up_can_look_things_up() {
    let qq = sandbox();
    let line = |number| format!("2027-01-02T10:00:00Z INFO served request {number} in 3 ms\n");
    let log: String = (1..=60_000).map(line).collect();
    qq.write("work/app.log", log + "2027-01-02T10:00:01Z ERROR the disk is full\n");
    let mut agent = Agent::new(&qq);
    assert_eq!(agent.ask_about("app.log").succeeds().envelope["digested"], true);
    assert!(qq.api.last().mentions("the disk is full") && qq.api.last().size < 64 << 10);
    qq.api.script([Reply::text("@qq lines 31337-31337"), Reply::text("found")]);
    agent.follow_up(true).is("found");
    assert!(qq.api.last().mentions("request 31337 in"));
}

#[test]
fn a_failure_is_a_tool_error() {
    let qq = repository();
    let mut agent = Agent::new(&qq);
    for (arguments, words) in [
        (json!({}), "no question"),
        (json!({"question": " "}), "no question"),
        (json!({"question": 1}), "bad arguments"),
        (json!({"question": "q", "path": "docs"}), "unknown field `path`"),
        (json!({"question": "q", "file_path": "a/../".repeat(1000)}), "the path is longer"),
        (json!({"question": "q", "follow_up": "yes"}), "follow_up is true, false or the id"),
        (json!({"question": "q", "follow_up": true}), "no question was answered"),
        (json!({"question": "q", "follow_up": 7}), "no answer 7"),
        (json!({"question": "q", "path_feedback": {"status": "mismatch"}}), "suggested_file_path"),
        (json!({"question": "q", "recipe": "triage"}), "allowed are commit, criteria, pr, review, summarize"),
        (json!({"question": "", "recipe": "review"}), "nothing is staged"),
    ] {
        let result = agent.call("ask", arguments).fails(words);
        assert!(result.envelope["error_kind"] == "usage" && result.envelope["git_branch"] == "main");
    }
    let near = "no such file\n\nhint: files with a similar name: src/config/loader.rs";
    agent.ask_about("./src/laoder.rs").fails(near);
    agent.filter("src/laoder.rs").fails(near);
    agent.filter("src").fails("not a regular file");
    agent.filter("").fails("the path is empty");
    agent.recall(" ").fails("the query is empty");
    assert_eq!(qq.api.count(), 0);
    qq.api.script([Reply::rejection("no credit")]);
    agent.ask_about("docs").fails("no credit");
}

#[test]
fn a_follow_up_takes_the_last_file_that_worked_on_this_branch() {
    let qq = repository();
    let mut agent = Agent::new(&qq);
    let correct = |path: &str| {
        let feedback = json!({"status": "mismatch", "suggested_file_path": path, "reason": "wrong module"});
        json!({"question": "this one", "file_path": "src/a/mod.rs", "path_feedback": feedback})
    };
    agent.filter("docs/guide.md").succeeds();
    assert!(agent.follow_up(true).is("re: and?").file().ends_with("guide.md"));

    let first = agent.ask_about("src/a/mod.rs").succeeds();
    agent.call("ask", correct("src/c/missing.rs")).fails("no such file");
    qq.api.script([Reply::rejection("no credit")]);
    agent.call("ask", correct("src/b/mod.rs")).fails("no credit");
    let result = agent.follow_up(true).is("re: and?");
    assert!(result.file().ends_with("a/mod.rs") && result.envelope["parent_id"] == first.id());

    agent.call("ask", correct("src/b/mod.rs")).succeeds();
    assert!(agent.call("ask", json!({"question": "no file"})).envelope["files"].is_null());
    let result = agent.follow_up(true).succeeds();
    assert!(
        result.file().ends_with("b/mod.rs") && result.envelope["files"][0]["path_resolution_source"] == "follow_up"
    );
    assert_eq!(qq.api.last().contents().last().unwrap(), "b\n");
    agent.call("ask", json!({"question": "no file"})).succeeds();
    shell(&qq, "rm src/b/mod.rs");
    assert!(agent.follow_up(true).succeeds().envelope["files"].is_null());

    qq.write("work/src/a/mod.rs", "changed\n");
    let result = agent.follow_up(first.id()).says("re: and?\n\nwarning: the earlier answer may be stale");
    assert!(result.envelope["stale_warning"].is_string() && qq.api.last().mentions("changed"));
    shell(&qq, "git switch -qc other");
    agent.follow_up(true).fails("no question was answered on this branch");
}

#[test]
fn a_recipe_reads_the_staged_changes_and_its_follow_up_still_has_them() {
    let qq = repository();
    let mut agent = Agent::new(&qq);
    agent.ask_about("docs/guide.md").succeeds();
    shell(&qq, "echo staged-line > new.txt; git add .");
    agent.call("ask", json!({"question": "", "recipe": "review"})).is("re: [recipe: review]");
    assert!(agent.follow_up(true).succeeds().envelope["files"].is_null());
    assert!(qq.api.last().mentions("+staged-line"));
}

#[test]
fn a_filter_gives_numbered_lines_and_names_those_without_a_verdict() {
    let qq = sandbox();
    let mut agent = Agent::start(&qq, "auto", &["--batch", "2", "--jobs", "1"]);
    let text = "yes, one\n\nother\nyes: 語\n";
    for saved in [text.as_bytes(), text.replace('\n', "\r\n").as_bytes(), &utf16(text), text.trim_end().as_bytes()] {
        qq.write("work/lines", saved);
        let result = agent.filter("lines").is("1:yes, one\n4:yes: 語");
        assert!(result.envelope["answer"] == result.text && result.envelope["passed"] == 2);
        assert!(result.file().ends_with("work/lines"));
    }
    qq.write("work/empty", "");
    agent.filter("empty").is("no line passes");
    qq.write("work/unsure", "unknown a\nunknown b\nyes\nunknown c\n");
    agent.filter("unsure").is("undecided, 3 lines: 1-2, 4\n3:yes");

    qq.write("work/stray", "other\nyes\0line\n");
    agent.filter("stray").is("2:yes␀line");
    qq.write("work/broken", "yes\nunanswered\n");
    qq.api.model(|request| match request.mentions("unanswered") {
        true => Reply::text("something else"),
        false => Reply::toy(request),
    });
    let result = agent.filter("broken").says("failed, 1 line: 2\n1:yes");
    assert!(result.is_error && result.envelope["failed"] == 1);

    qq.write("work/long", "yes 1\nother 2\nyes 3\nyes 4\n");
    qq.api.model(|request| match request.mentions("yes 3") {
        true => Reply::error(401, "authentication_error", "bad key"),
        false => Reply::toy(request),
    });
    assert!(agent.filter("long").says("not judged: line 3 and all after it\n1:yes 1").is_error);
}

#[test]
fn results_are_bounded_and_say_when_they_were_cut() {
    let qq = sandbox();
    let mut agent = Agent::start(&qq, "auto", &["--batch", "1000"]);
    qq.api.say(&"語".repeat(30_000));
    let long = agent.call("ask", json!({"question": "lengthy ".repeat(10_000)})).succeeds().says("`qq --show 1`");
    let recalled = agent.recall("lengthy").says("the answer was cut");
    qq.write("work/all", format!("yes {}\n{}", "x".repeat(5000), numbered_lines(2999).replace("line", "yes")));
    let filtered = agent.filter("all").succeeds().says("x… [cut: ").says("hint: the result was cut; also passing");
    assert!(filtered.text.ends_with("-3000") && filtered.envelope["passed"] == 3000);
    for result in [long, recalled, filtered] {
        assert!(result.text.len() < 26 << 10 && result.envelope.to_string().len() < 30 << 10);
        assert_eq!(result.envelope["cut"], true);
    }
    shell(&qq, "mkdir many; for name in $(seq 50); do echo $name > many/$name; done");
    let envelope = agent.ask_about("many").succeeds().envelope;
    assert!(envelope["files"].as_array().unwrap().len() == 20 && envelope["more_files"] == 30);
}

#[test]
fn recall_hints_only_at_a_single_hit_from_this_workspace() {
    let qq = repository();
    let mut agent = Agent::new(&qq);
    assert_eq!(agent.recall("cache").is("no stored answer matches").envelope["results"], json!([]));
    qq.qq(&["the cache elsewhere"]).in_folder(qq.path("home")).run().exits(0);
    qq.api.script([Reply::rejection("no credit")]);
    qq.qq(&["the cache failed"]).run().exits(10);
    qq.qq(&["why show the cache", "-f", "docs/guide.md"]).run().exits(0);

    let found = "[id 3] why show the cache\nre: why show the cache";
    let result = agent
        .recall("show cache")
        .is(&format!("{found}\n\nhint: to go on from this answer, call ask with follow_up: 3"));
    assert!(result.envelope["hint"].is_string() && result.envelope["results"][0]["id"] == 3);
    assert!(agent.recall("Why cache").is(found).envelope["hint"].is_null());
    qq.write("work/docs/guide.md", "changed");
    agent.recall("why").says("warning: the earlier answer may be stale: docs/guide.md has changed");

    for number in 1..=5 {
        agent.call("ask", json!({"question": format!("cache {number}")})).succeeds();
    }
    let envelope = agent.recall("cache").says("more match").envelope;
    assert!(envelope["results"].as_array().unwrap().len() == 5 && envelope["hint"].is_null());
}

#[test]
fn an_optional_argument_that_is_empty_counts_as_absent() {
    let qq = repository();
    let mut agent = Agent::start(&qq, "auto", &["-C", "~/../work/docs"]);
    for feedback in [json!(""), json!({}), json!({"status": "mismatch", "suggested_file_path": "", "reason": ""})] {
        let mut arguments = json!({"question": "q", "recipe": "", "follow_up": "", "path_feedback": feedback});
        for (path, contents) in [("", &[][..]), ("guide.md", &["guide\n"])] {
            arguments["file_path"] = path.into();
            agent.call("ask", arguments.clone()).is("re: q");
            assert_eq!(qq.api.last().contents(), contents);
        }
    }
}

#[test]
fn results_keep_their_placeholders() {
    let qq = sandbox();
    qq.write("work/app.env", "DB_PASSWORD=x9Kq2mZp7w # yes\n");
    let mut agent = Agent::new(&qq);
    qq.api.say("it is [secret:password:1]");
    let answer = agent.ask_about("app.env").is("it is [secret:password:1]");
    let lines = agent.filter("app.env").is("1:DB_PASSWORD=[secret:password:1] # yes");
    assert!([answer, lines].iter().all(|result| !result.envelope.to_string().contains("x9Kq2mZp7w")));
}
