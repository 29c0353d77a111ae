//! Every `sh` example in the README and the manual is run. Those of docs/scripts.md have tests of their own.

use crate::repository::{repository, shell};
use qq_kit::{Reply, Request, Sandbox, Terminal};
use regex::Regex;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Programs that the examples pipe into or from, and that need only exist.
const STUBS: [(&str, &str); 9] = [
    ("next", "cat"),
    ("merge", "true"),
    ("mail", "cat"),
    ("cargo", "echo 'error: no such crate'"),
    ("terraform", "echo 'Plan: 1 to add'"),
    // They would need a server.
    ("psql", r"printf ' id | note\n----+------\n  1 | late\n(1 row)\n'"),
    ("gh", r#"echo '[{"title":"crash","body":"at start"},{"title":"typo","body":"in help"}]'"#),
    // It would follow the file for ever.
    ("tail", r#"cat "$2""#),
    // It would need other hosts.
    ("parallel", r#"sh -c "${@: -1}""#),
];

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let top = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "ENGINEERING.md"].map(|name| root.join(name));
    top.into_iter().chain(docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"))).collect()
}

/// The lines that ask qq something. Lines about installing it have their own checks.
fn examples(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let calls_qq = Regex::new(r"(^|\| |')qq ").unwrap();
    blocks.flat_map(str::lines).filter(|line| calls_qq.is_match(line)).map(Into::into).collect()
}

fn workspace() -> Sandbox {
    let qq = repository();
    let table = "id,body,kind\n1,it crashes,bug\n2,charged twice,billing\n";
    let objects = "{\"user\":{\"comment\":\"nice\"}}\n{\"user\":{\"comment\":\"slow\"}}\n";
    for (names, content) in [
        ("mail.txt titles.txt names.txt report.txt change.patch config.toml src/main.rs", "one\ntwo\n"),
        ("app.log access.log build.log", "2027-01-01 started\n2027-01-02 failed\n"),
        ("tickets.csv all.csv checked.csv", table),
        ("tickets.jsonl events.jsonl", objects),
        (".env", "DB_PASSWORD=hunter2hunter2\n"),
        ("Makefile", "all test:\n\t@echo built\n"),
        ("recipes/sort.md", "---\nlabel: bug, idea\n---\nSort this report.\n"),
    ] {
        for name in names.split(' ') {
            qq.write(&format!("work/{name}"), content);
        }
    }
    shell(&qq, "git add .; git commit -qm files; git commit -q --allow-empty -m more");
    shell(&qq, "echo staged >> src/main.rs; git add .; echo unstaged >> config.toml");
    qq.write("work/scans/invoice.png", crate::input::PNG);
    for (name, body) in STUBS {
        qq.script(&format!("bin/{name}"), body);
    }
    qq.api.model(obliging);
    qq
}

/// Gives whatever form is asked for. Its verdict opens the examples' gates: each `--unless` is about secrets.
fn obliging(request: &Request) -> Reply {
    let text = request.text();
    let after = |words: &str| text.rsplit_once(words).and_then(|(_, rest)| rest.lines().next());
    let answer = if let Some(labels) = after("and nothing else: ") {
        labels.split(" | ").next().unwrap().into()
    } else if let Some(schema) = after("this JSON Schema:\n") {
        instance_of(&serde_json::from_str(schema).unwrap())
    } else if request.system().contains("unknown") {
        if request.question().contains("secrets") { "no" } else { "yes" }.into()
    } else {
        Value::from("true")
    };
    match answer {
        _ if request.wanted_ids().is_some() => Reply::toy(request),
        _ if request.is_batch() => Reply::records(request, |_| answer.clone()),
        Value::String(text) => Reply::text(text),
        json => Reply::text(json.to_string()),
    }
}

fn instance_of(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("object") => {
            let fields = schema["properties"].as_object().unwrap();
            fields.iter().map(|(name, field)| (name.clone(), instance_of(field))).collect()
        }
        Some("string") => json!("text"),
        Some("boolean") => json!(true),
        Some("array") => json!([]),
        _ => schema["enum"].get(0).cloned().unwrap_or(json!(1)),
    }
}

#[test]
fn every_example_succeeds() {
    let mut count = 0;
    for page in pages().into_iter().filter(|page| !page.ends_with("install.md") && !examples(page).is_empty()) {
        let qq = workspace();
        for example in examples(&page) {
            let script = format!("set -o pipefail; {example}");
            if example.starts_with("qq -i ") {
                let mut terminal = Terminal::start(&qq, 80, 24, &script);
                terminal.wait_for("[y/N]");
                terminal.press("y\n");
                assert_eq!(terminal.finish(), 0, "{example}");
            } else {
                let outcome = qq.bash(&script).run();
                assert_eq!(outcome.code, Some(0), "{example}\n{}", outcome.stderr);
            }
            count += 1;
        }
        assert!(qq.api.count() > 0, "{} asked nothing", page.display());
    }
    assert!(count >= 30, "only {count} examples were found");
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor_of = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || *c == '-').collect()
    };
    for page in pages() {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            assert!(target.exists(), "{} links to {}", page.display(), &found[0]);
            if let Some(anchor) = found.get(2) {
                let text = std::fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|line| anchor_of(line) == anchor.as_str()), "{}: {}", page.display(), &found[0]);
            }
        }
    }
}
