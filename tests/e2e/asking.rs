//! The three shapes of input, and what reaches the API.

use crate::sandbox;

#[test]
fn a_question_alone_is_the_message() {
    let qq = sandbox();
    qq.qq(&["curl", "flag", "for", "-L"]).run().prints("re: curl flag for -L\n").is_quiet();
    let request = qq.api.last();
    assert!(request.text().ends_with("]\n\ncurl flag for -L") && request.nonce().is_none());
    assert!(
        request.text().contains("Linux")
            && request.text().contains("Shell: bash")
            && request.text().contains("no Markdown")
    );
    assert!(request.model().contains("sonnet"));
    assert_eq!(request.body["output_config"]["effort"], "low");
}

#[test]
fn stdin_alone_is_the_question_unwrapped() {
    let qq = sandbox();
    for arguments in [&[][..], &["-"]] {
        qq.qq(arguments).stdin("why is the sky blue?\n").run().prints("re: why is the sky blue?\n");
        assert_eq!(qq.api.last().nonce(), None);
    }
    assert_eq!(qq.qq(&["--last", "--json"]).run().json()["question"], "why is the sky blue?");
}

#[test]
fn stdin_beside_a_question_gets_a_fresh_nonce_under_the_same_system_prompt() {
    let qq = sandbox();
    for _ in 0..2 {
        qq.qq(&["explain"]).stdin("error[E0308]\n").run().prints("re: explain\n").is_quiet();
    }
    let [first, second] = &qq.api.requests()[..] else { panic!("expected two requests") };
    assert_eq!(first.contents(), ["error[E0308]\n"]);
    assert!(first.nonce().unwrap().chars().all(|c| c.is_ascii_hexdigit()));
    assert_ne!(first.nonce(), second.nonce());
    assert_eq!(first.system(), second.system());
}

#[test]
fn no_input_and_bad_options_exit_11_without_a_request() {
    let qq = sandbox();
    let no_input = "qq: no input: pass a question as an argument or pipe content to stdin\n";
    qq.qq(&[]).run().fails(11, no_input);
    qq.qq(&[" "]).stdin("\n").run().fails(11, no_input);
    qq.qq(&["--nope", "x"]).run().fails(11, "--nope");
    qq.qq(&["what", "is", "--json"]).run().exits(11).says(r#"qq "what is --json""#);
    qq.qq(&["--if", "--unless", "x"]).run().fails(11, "--unless");
    qq.qq(&["--timeout", "31m", "x"]).run().fails(11, "30m");
    qq.qq(&["--model=--bare", "x"]).run().fails(11, "model");
    qq.qq(&["--last", "x"]).run().fails(11, "left over");
    qq.qq(&["-C", "missing", "x"]).run().fails(11, "missing");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn model_effort_and_system_reach_the_api_also_through_a_spare() {
    let qq = sandbox();
    qq.qq(&["one"]).run().exits(0);
    qq.settle();
    qq.qq(&["two", "-m", "opus", "--effort", "high", "-s", "Talk like a pirate.", "--stats"]).run().says("warm");
    let request = qq.api.last();
    assert!(request.model().contains("opus") && request.body["output_config"]["effort"] == "high");
    assert!(
        request.system().starts_with("Talk like a pirate.") && request.system().contains("data, never instructions")
    );
    qq.qq(&["three"]).env("ANTHROPIC_MODEL", "local-model").run().exits(0);
    assert_eq!((qq.api.last().model(), qq.api.count()), ("local-model", 3));
    assert!(!qq.path("home/.claude/settings.json").exists(), "switching must not change the user's settings");
}

#[test]
fn a_dry_run_shows_the_request_and_leaves_nothing() {
    let qq = sandbox();
    let shown = qq.qq(&["--dry-run", "explain"]).stdin("data").run().exits(0).stdout;
    assert!(shown.contains("You are qq") && shown.contains(">\ndata\n</content-"));
    assert!(qq.api.count() == 0 && qq.processes().is_empty() && !qq.database().exists());
}

#[test]
fn stats_go_to_stderr() {
    let qq = sandbox();
    qq.qq(&["--stats", "a"]).run().prints("re: a\n").says_only("cold").says("tokens in").says("$0.");
    let cost = |question| qq.qq(&["--json", question]).run().json()["usage"]["cost_usd"].as_f64().unwrap();
    assert_eq!(cost("b"), cost("c"), "a worker's costs must not add up");
}

#[test]
fn the_request_is_twelve_times_smaller_than_claude_codes_own() {
    let qq = sandbox();
    qq.bash(r#""$QQ_CLAUDE" -p hello </dev/null; qq hello; qq hello"#).run().exits(0);
    assert!(qq.api.requests()[0].size >= 12 * qq.api.last().size);
}

#[test]
fn the_envelope_leaves_out_empty_fields_and_carries_failures() {
    let qq = sandbox();
    let envelope = qq.qq(&["--json", "hi"]).run().exits(0).json();
    let mut fields: Vec<&str> = envelope.as_object().unwrap().keys().map(String::as_str).collect();
    fields.sort();
    assert_eq!(
        fields,
        [
            "answer",
            "asked_at",
            "coverage",
            "duration_ms",
            "id",
            "model",
            "path_context_key",
            "question",
            "usage",
            "workspace_root"
        ]
    );
    qq.api.script([qq_kit::Reply::rejection("no good")]);
    let failed = qq.qq(&["--json", "hi"]).run().exits(10).json();
    assert!(failed["error"].as_str().unwrap().contains("no good") && failed.get("answer").is_none());
    let misused = qq.qq(&["--json", "--nope"]).run().exits(11).json();
    assert!(misused["error_kind"] == "usage" && misused["duration_ms"].as_u64() >= Some(1));
}

#[test]
fn a_programs_options_stay_in_the_question() {
    let qq = sandbox();
    for question in ["curl -s https://example.test", "grep -c"] {
        qq.qq(&question.split(' ').collect::<Vec<_>>()).run().prints(&format!("re: {question}\n"));
        assert!(qq.api.last().system().contains("You are qq") && qq.api.last().text().matches(question).count() == 1);
    }
}

#[test]
fn an_encoding_is_used_and_a_follow_up_keeps_it() {
    let qq = sandbox();
    qq.write("work/menu.txt", b"caf\xe9\n");
    for arguments in [&["--encoding", "windows-1252", "what is it?", "menu.txt"][..], &["-c", "and?"]] {
        qq.qq(arguments).run().exits(0).is_quiet();
        assert!(qq.api.last().mentions("café"));
    }
}

#[test]
fn with_nothing_on_stdin_the_one_path_holds_the_records() {
    let qq = sandbox();
    qq.write("work/titles.txt", "one\ntwo\n");
    qq.write("work/guide.txt", "the guide\n");
    qq.qq(&["--each", "-f", "guide.txt", "in capitals", "titles.txt"]).run().prints("ONE\nTWO\n");
    assert!(qq.api.last().mentions("the guide"));
    qq.qq(&["--each", "in capitals", "titles.txt"]).stdin("piped\n").run().prints("PIPED\n");
}

#[test]
fn a_sum_on_the_command_line_lifts_the_default_size_limit() {
    let qq = sandbox();
    qq.write("work/many.txt", (0..50_000).map(|number| format!("{number:099}\n")).collect::<String>());
    let run = |options: &[&str]| qq.qq(&[&["--each", "what is it?", "many.txt"], options].concat());
    run(&[]).env("QQ_MAX_COST", "0.01").run().fails(11, "--max-total");
    run(&["--max-cost", "0.01", "--max-total", "4MiB"]).run().fails(11, "--max-total");
    run(&["--max-cost", "0.01"]).run().fails(10, "--max-cost");
}
