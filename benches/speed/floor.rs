//! A reused worker, driven directly: what a question costs with no qq at all.

use crate::measure::{ANSWER, Contender, QUESTION, contender, since};
use qq_kit::Sandbox;
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose --include-partial-messages \
    --safe-mode --strict-mcp-config --no-session-persistence --model sonnet --effort low";
/// Of the settings of qq's workers, the one that changes their speed.
const SETTINGS: &str = r#"{"enabledPlugins":{"cc-plugin-agents-md@builtin":false}}"#;

struct Worker(Child, BufReader<ChildStdout>);

impl Worker {
    fn start(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command(&sandbox.variables["QQ_CLAUDE"]);
        command.args(FLAGS.split_whitespace()).args(["--tools", "", "--system-prompt", "Be brief."]);
        command.args(["--settings", SETTINGS]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        Self(child, stdout)
    }

    fn result_of(&mut self, line: serde_json::Value) -> String {
        self.0.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
        (&mut self.1).lines().map(Result::unwrap).find(|line| line.contains(r#""type":"result""#)).unwrap()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// Like qq's workers, it is cleared after each question and replaced after 25. Neither is timed.
pub fn floor(sandbox: &Sandbox) -> Contender<'_> {
    let (mut worker, mut calls) = (Worker::start(sandbox), 0);
    contender("reused worker, driven directly", move || {
        let start = Instant::now();
        let result = worker.result_of(
            json!({"type": "user", "message": {"role": "user", "content": QUESTION}, "client_composed": true}),
        );
        let elapsed = since(start);
        assert!(result.contains(ANSWER));
        calls += 1;
        if calls % 25 == 0 {
            worker = Worker::start(sandbox);
        }
        worker.result_of(json!({"type": "user", "message": {"role": "user", "content": "/clear"}}));
        elapsed
    })
}
