//! Listing, running side by side, progress, cancelling and the end.

use super::client::Agent;
use crate::{numbered_lines, sandbox};
use qq_kit::{Ending, Reply, wait_until};
use serde_json::{Value, json};

fn hang() -> Reply {
    Reply::text("late").ending(Ending::Hang)
}

#[test]
fn both_generations_of_the_protocol_list_and_call_the_tools() {
    let qq = sandbox();
    for mode in ["auto", "legacy"] {
        let mut agent = Agent::start(&qq, mode, &["-m", "haiku"]);
        let tools = agent.first(None, "tools");
        let names: Vec<&Value> = tools.as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
        assert_eq!(names, ["ask", "filter", "recall"]);
        agent.call("ask", json!({"question": "hello"})).is("re: hello");
        assert!(qq.api.last().model().contains("haiku"));
        let id = agent.begin("run", json!({}));
        assert!(agent.first(Some(id), "refusal").to_string().contains("unknown tool `run`"));
        agent.leave().exits(0).is_quiet();
    }
    qq.assert_stops();
}

#[test]
fn calls_run_side_by_side_and_one_can_be_cancelled() {
    let qq = sandbox();
    let mut agent = Agent::new(&qq);
    qq.api.script([hang(), hang()]);
    let kept = agent.begin("ask", json!({"question": "kept"}));
    let dropped = agent.begin("ask", json!({"question": "dropped"}));
    wait_until("both are asked", || qq.api.open() == 2);
    assert!(agent.first(Some(kept), "progress")["message"].as_str().unwrap().starts_with("waiting for"));
    agent.cancel(dropped);
    wait_until("its request is dropped", || qq.api.cancelled() == 1);
    agent.call("ask", json!({"question": "meanwhile"})).is("re: meanwhile");
    qq.api.release();
    agent.result(kept).is("late");
    assert_eq!(qq.api.cancelled(), 1);
}

#[test]
fn a_filter_counts_its_lines_and_stops_spending_when_cancelled() {
    let qq = sandbox();
    qq.write("work/log", numbered_lines(40));
    let mut agent = Agent::start(&qq, "legacy", &["--batch", "10", "--jobs", "1"]);
    qq.api.model(|request| match request.mentions("line 21") {
        true => hang(),
        false => Reply::toy(request),
    });
    let id = agent.begin("filter", json!({"question": "is it?", "file_path": "log"}));
    let steps = |agent: &Agent| agent.all(Some(id), "progress");
    wait_until("half is done", || steps(&agent).last().is_some_and(|step| step["done"] == 20.0));
    assert!(steps(&agent).iter().all(|step| step["total"] == 40.0));
    assert!(steps(&agent).is_sorted_by(|a, b| a["done"].as_f64() < b["done"].as_f64()));
    wait_until("the third batch is asked", || qq.api.count() == 3);
    agent.cancel(id);
    wait_until("its request is dropped", || qq.api.cancelled() == 1);
    agent.leave().exits(0);
    qq.assert_stops();
    assert_eq!(qq.api.count(), 3);
}

#[test]
fn the_end_of_stdin_cancels_what_runs_and_stdout_holds_only_the_protocol() {
    let client =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let call = json!({"name": "ask", "arguments": {"question": "is DB_PASSWORD=x9Kq2mZp7w set?"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ];
    for options in [&["--mcp"][..], &["--mcp", "--no-pool"]] {
        let qq = sandbox();
        qq.api.script([hang()]);
        let mut server = qq.qq(options).open_stdin().spawn();
        server.feed("not JSON\n");
        messages.iter().for_each(|message| server.feed(&format!("{message}\n")));
        wait_until("it is asked", || qq.api.open() == 1);
        let printed = server.finish().exits(0).is_quiet().json_lines();
        assert!(printed.iter().all(|message| message["jsonrpc"] == "2.0"));
        assert_eq!(printed.last().unwrap()["result"]["structuredContent"]["error_kind"], "interrupted");
        wait_until("the request is dropped", || qq.api.cancelled() == 1);
        qq.assert_stops();
    }
}

#[test]
fn a_server_without_a_client_or_with_a_bad_option_ends_at_once() {
    let qq = sandbox();
    qq.qq(&["--mcp"]).run().prints("").is_quiet();
    qq.qq(&["--mcp", "-p", "nowhere"]).run().fails(11, "nowhere");
    assert!(qq.processes().is_empty());
}

#[test]
fn half_a_surrogate_pair_gets_a_reply() {
    let qq = sandbox();
    let mut server = qq.qq(&["--mcp"]).open_stdin().spawn();
    let client = r#"{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}"#;
    let call = r#"{"name":"ask","arguments":{"question":"cut \ud83d"}}"#;
    for message in [
        format!(r#""id":1,"method":"initialize","params":{client}"#),
        r#""method":"notifications/initialized""#.into(),
        format!(r#""id":2,"method":"tools/call","params":{call}"#),
    ] {
        server.feed(&format!("{{\"jsonrpc\":\"2.0\",{message}}}\n"));
    }
    wait_until("it has replied", || server.stdout().contains("re: cut \u{fffd}"));
    server.finish().exits(0);
}
