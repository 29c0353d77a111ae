use super::rig::{PRICE, Rig};
use crate::engine::{Judgement, Product};
use crate::error::{Error, Exit, Kind};
use crate::model::Usage;

const ENV_FILE: &str = "DB_PASSWORD=hunter2hunter2\n";

#[test]
fn a_gate_opens_on_its_verdict_alone() {
    for (reply, exits) in [
        ("yes\nwhy", [Exit::Success, Exit::No]),
        ("No.\nwhy", [Exit::No, Exit::Success]),
        ("<think>yes</think>\nno\nwhy", [Exit::No, Exit::Success]),
        ("unknown\nwhy", [Exit::Undecided; 2]),
        ("Yes, but why", [Exit::Undecided; 2]),
    ] {
        for (gate, exit) in ["--if", "--unless"].into_iter().zip(exits) {
            let ran = Rig::saying(&[reply]).pipe("a\r\n", &[gate, "q"]);
            assert_eq!(ran.exit(), exit, "{gate} {reply}");
            let Ok(Product::Judgement(Judgement { bytes, reason, .. })) = &ran.outcome.product else { panic!() };
            assert!(bytes == b"a\r\n" && reason.ends_with("why"));
        }
    }
}

#[test]
fn a_gate_asks_nothing_about_input_that_is_empty_or_unreadable() {
    let rig = Rig::saying(&[]);
    assert_eq!(rig.pipe(" \n", &["--unless", "q"]).exit(), Exit::Undecided);
    assert_eq!(rig.ask(&["--unless", "-f", &rig.write("empty", ""), "q"]).exit(), Exit::Undecided);
    assert_eq!(rig.ask(&["--unless", "-r", "summarize"]).exit(), Exit::Undecided);
    let shift_jis = encoding_rs::SHIFT_JIS.encode("パスワードは秘密です\n").0;
    assert!(rig.pipe(shift_jis, &["--unless", "q"]).error().hint.as_ref().unwrap().contains("iconv"));
    assert!(rig.take_requests().is_empty());
}

#[test]
fn an_undecided_verdict_is_not_cached() {
    let rig = Rig::saying(&["unknown", "yes"]);
    let exits = [(); 3].map(|()| rig.pipe("a", &["--if", "--cache", "q"]).exit());
    assert_eq!((exits, rig.take_requests().len()), ([Exit::Undecided, Exit::Success, Exit::Success], 2));
}

#[test]
fn a_reply_without_the_code_is_neither_asked_for_again_nor_cached() {
    let rig = Rig::saying(&["I can't say.", "```\nls\n```"]);
    assert!(!rig.ask(&["--code", "--cache", "q"]).error().message.contains("tries"));
    assert_eq!(rig.take_requests().len(), 1);
    assert_eq!(rig.ask(&["--code", "--cache", "q"]).answer(), "ls");
}

#[test]
fn a_cached_run_finds_its_way_through_look_ups() {
    let rig = Rig::saying(&["@qq lines 1-2", "```\nls\n```"]);
    let input = super::rig::log(50_000);
    for requests in [2, 0] {
        assert_eq!(rig.pipe(&input, &["--code", "--cache", "q"]).answer(), "ls");
        assert_eq!(rig.take_requests().len(), requests);
    }
}

#[test]
fn the_cache_is_for_one_model_and_one_request() {
    let mut rig = Rig::saying(&["first", "second", "third"]);
    assert_eq!(rig.pipe("a", &["--cache", "q"]).answer(), "first");
    assert!(rig.pipe("a", &["--cache", "q"]).outcome.exchange.cached);
    assert_eq!(rig.pipe("b", &["--cache", "q"]).answer(), "second");
    rig.identity = "the alias has moved";
    assert_eq!(rig.pipe("a", &["--cache", "q"]).answer(), "third");
}

#[test]
fn a_wrong_label_is_asked_for_again_twice_at_most() {
    let rig = Rig::saying(&["refund request", "Billing."]);
    assert_eq!(rig.pipe("ticket", &["--label", "bug,billing", "q"]).answer(), "billing");
    assert!(rig.take_requests()[1].text.contains("not one of bug, billing"));
    assert!(rig.ask(&["--label", "bug,billing", "q"]).error().message.contains("3 tries"));
    assert_eq!(rig.take_requests().len(), 3);
}

#[test]
fn secrets_come_back_in_the_answer_and_in_its_stream_but_not_in_history() {
    let rig = Rig::saying(&["<think>hm</think>\npassword: [secret:password:1]!\nend"]);
    let ran = rig.pipe(ENV_FILE, &["--stream", "as YAML"]);
    assert!(!rig.take_requests()[0].text.contains("hunter2"));
    assert_eq!(ran.answer(), "password: hunter2hunter2!\nend");
    // The last word might yet become a placeholder, so it comes with the whole answer.
    assert_eq!(ran.seen.streamed.trim_start(), "password: hunter2hunter2!\n");
    assert_eq!(ran.outcome.exchange.answer, "password: [secret:password:1]!\nend");
    assert_eq!(ran.notes(), "replaced 1 secret; --send-secrets sends the real values");
}

#[test]
fn only_secrets_whose_placeholders_were_sent_are_counted() {
    let rig = Rig::saying(&[]);
    let script = "<script>const password = 'hunter2hunter2';</script>";
    let page = |end: &str| format!("<!doctype html><html>{script}<body><p>{}<p>{end}</html>", super::rig::prose(1000));
    assert!(!rig.pipe(page(""), &["q"]).notes().contains("replaced"));
    assert!(rig.pipe(page("API_KEY=abc123def456"), &["q"]).notes().contains("replaced 1 secret;"));
}

#[test]
fn a_secret_is_hidden_wherever_it_stands_before_what_gives_it_away() {
    let rig = Rig::new(|asked| {
        asked.answer_each(|_| "a".into()).map(|lines| if lines.is_empty() { "done".into() } else { lines })
    });
    let used = "login with hunter2hunter2 failed\n";
    rig.pipe(used, &["-f", &rig.write("env", ENV_FILE), "is hunter2hunter2 wrong?"]);
    rig.pipe(format!("{used}{}{ENV_FILE}", super::rig::lines(300)), &["--each", "q"]);
    rig.pipe(format!("{used}{ENV_FILE}"), &["--each", "--dry-run", "q"]);
    assert!(rig.take_requests().iter().all(|asked| !asked.text.contains("hunter2")));

    let body: String = (10..50).map(|line| format!("{}\n", format!("Zm9v{line}Qm").repeat(8))).collect();
    let key = format!("-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n");
    rig.pipe(key, &["--sample", "5", "--if", "q"]);
    assert!(rig.take_requests().iter().all(|asked| !asked.text.contains("Zm9v")));
}

#[test]
fn a_gate_and_a_filter_see_a_byte_order_mark_that_they_pass_on() {
    let rig = Rig::saying(&["yes", "1 no\n2 yes"]);
    let script = "\u{feff}# a comment; touch x\n# another\n";
    rig.pipe(script, &["--if", "q"]);
    rig.pipe(script, &["--each", "--if", "q"]);
    assert!(rig.take_requests().iter().all(|asked| asked.text.contains("u{feff}# a comment")));
}

#[test]
fn a_gate_over_a_folder_is_told_what_was_left_out() {
    let rig = Rig::saying(&[]);
    rig.write("odd.sh", "rm x\0");
    let folder = rig.write("plain.sh", "ls").replace("plain.sh", "*.sh");
    rig.ask(&["--if", "-f", &folder, "q"]);
    assert!(rig.take_requests()[0].text.contains("odd.sh"));
}

#[test]
fn a_schema_checks_the_real_value_of_a_secret() {
    let rig = Rig::saying(&[r#"{"key":"[secret:password:1]"}"#]);
    let schema = r#"{"properties":{"key":{"pattern":"^[a-z0-9]+$"}}}"#;
    assert_eq!(rig.pipe(ENV_FILE, &["--schema", schema, "q"]).answer(), r#"{"key":"hunter2hunter2"}"#);
}

#[test]
fn reasoning_alone_is_no_answer() {
    for reply in ["<think>and never stop", "<think>a</think>\n"] {
        let ran = Rig::saying(&[reply]).ask(&["--stream", "q"]);
        assert!(ran.error().kind == Kind::Incomplete && ran.seen.streamed.trim().is_empty());
    }
}

#[test]
fn reasoning_may_lack_its_opening_tag_unless_the_input_has_the_closing_one() {
    let reply = "They want a fix.\n</think>\n\nfix: a";
    assert_eq!(Rig::saying(&[reply]).pipe("+a", &["-r", "commit"]).answer(), "fix: a");
    assert_eq!(Rig::saying(&[reply]).pipe(reply, &["repeat it"]).answer(), reply);
}

#[test]
fn a_billed_failure_keeps_its_cost() {
    let billed = Usage { cost_usd: PRICE, ..Usage::default() };
    let ran = Rig::new(move |_| Err(Error { billed, ..Error::new(Kind::Incomplete, "refused") })).ask(&["q"]);
    assert!(ran.outcome.exchange.id.is_some() && ran.outcome.exchange.usage == billed);
}

#[test]
fn max_cost_stops_a_single_question_and_its_repeats() {
    let rig = Rig::saying(&[]);
    assert_eq!(rig.ask(&["--max-cost", "0.001", "q"]).error().kind, Kind::OverBudget);
    assert!(rig.take_requests().is_empty());
    assert_eq!(rig.ask(&["--max-cost", "0.025", "--schema", "a", "q"]).error().kind, Kind::OverBudget);
    assert_eq!(rig.take_requests().len(), 2);
}

#[test]
fn only_a_request_that_can_be_followed_up_is_marked_for_the_prompt_cache() {
    let rig = Rig::saying(&[]);
    for (option, shared_blocks) in [("--stats", 1), ("--incognito", 0), ("--if", 0), ("--each", 0)] {
        rig.pipe("word ".repeat(2000), &[option, "q"]);
        assert_eq!(rig.take_requests()[0].request.message.shared_blocks, shared_blocks, "{option}");
    }
}
