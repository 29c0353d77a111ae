//! What qq itself takes for each feature: into a pipe, on a terminal and through MCP, on a small and a large input.

use crate::agent::Agent;
use crate::inputs::{self, lines};
use crate::measure::*;
use crate::sandbox;
use qq_kit::{Reply, Request, Sandbox, Terminal};
use serde_json::Value;
use std::time::{Duration, Instant};

const PARAGRAPH: &str =
    "Set the **token** with `--key`, see https://example.com.\n\n```sh\ncurl -L \"$url\" # follow\n```\n";
/// It is last in the answer, and in the input's last record.
const END: &str = "finished";

/// A name, a script, what that prints, and the same as a tool's name and arguments.
type Feature = (&'static str, &'static str, &'static str, Option<(&'static str, &'static str)>);

const FEATURES: [Feature; 26] = [
    ("question", "qq q", END, Some(("ask", r#"{"question": "q"}"#))),
    ("piped", "cat log | qq q", END, None),
    ("-f", "qq -f log q", END, Some(("ask", r#"{"question": "q", "file_path": "log"}"#))),
    ("-c", "qq --from 1 more", END, None),
    ("digest", "qq -f long.log q", END, Some(("ask", r#"{"question": "q", "file_path": "long.log"}"#))),
    ("passages", "qq -f book q", END, Some(("ask", r#"{"question": "q", "file_path": "book"}"#))),
    ("profile, sql", "qq -f sales.csv q", END, Some(("ask", r#"{"question": "q", "file_path": "sales.csv"}"#))),
    ("a page", "qq -f page.html q", END, Some(("ask", r#"{"question": "q", "file_path": "page.html"}"#))),
    ("a .gz", "qq -f log.gz q", END, Some(("ask", r#"{"question": "q", "file_path": "log.gz"}"#))),
    ("a .docx", "qq -f a.docx q", END, Some(("ask", r#"{"question": "q", "file_path": "a.docx"}"#))),
    ("split", "qq --overflow split -f book q", END, None),
    ("-f FOLDER", "qq -f src q", END, Some(("ask", r#"{"question": "q", "file_path": "src"}"#))),
    ("--run", "qq --run 'cat log' q 2>/dev/null", END, None),
    ("gate", "qq --unless q < log", "FAILED", None),
    ("--json", "qq --json q < log", END, None),
    ("--code", "qq --code q < log", "curl", None),
    ("--schema", "qq --schema 'lines int' q < log", "lines", None),
    ("--cache, a hit", "qq --cache q < log", END, None),
    ("--no-pool", "qq --no-pool q < log", END, None),
    ("-r commit", "qq -r commit", END, Some(("ask", r#"{"question": "q", "recipe": "commit"}"#))),
    ("filter", "qq --each --if q < titles", END, Some(("filter", r#"{"question": "q", "file_path": "titles"}"#))),
    ("--csv", "qq --csv q < table", "FINISHED", None),
    ("--jsonl", "qq --jsonl q < objects", "FINISHED", None),
    ("--files", "ls src/* | qq --files --if q", "src/last", None),
    ("--top", "qq --top 3 q < titles", END, None),
    ("--history", "qq --history remembered", "remembered", Some(("recall", r#"{"query": "remembered"}"#))),
];

pub fn all() {
    let sandboxes = [prepared(1_000, 2), prepared(150_000, 200)];
    let mut agents = sandboxes.each_ref().map(Agent::start);
    println!("{:<16}{:^30}{:^30}", "ms", "1 KB in, 0.2 KB out", "150 KB in, 20 KB out");
    println!("{:<16}{}", "", format!("{:>10}{:>10}{:>10}", "pipe", "terminal", "MCP").repeat(2));
    for (name, script, expected, call) in FEATURES {
        print!("{name:<16}");
        for (qq, agent) in sandboxes.iter().zip(&mut agents) {
            print_median(qq, || time(qq.bash(script), None, expected));
            print_median(qq, || on_terminal(qq, script, expected));
            match call {
                Some((tool, arguments)) => {
                    let arguments: Value = serde_json::from_str(arguments).unwrap();
                    print_median(qq, || time_call(agent, tool, &arguments, expected));
                }
                None => print!("{:10}", ""),
            }
        }
        println!();
    }
}

/// A warm call beside the command line, with no shell in between.
pub fn mcp() {
    let qq = sandbox();
    let mut agent = Agent::start(&qq);
    let arguments = serde_json::json!({"question": QUESTION});
    let call = contender("a call of ask", || time_call(&mut agent, "ask", &arguments, ANSWER));
    race(ROUNDS, vec![asking("qq", &qq, &[QUESTION], ANSWER), call]);
}

fn print_median(qq: &Sandbox, mut run: impl FnMut() -> f64) {
    let mut samples = Vec::new();
    for _ in 0..5 {
        qq.settle();
        samples.push(run());
    }
    print!("{:10.1}", percentile(&mut samples, 50));
}

/// From sending the call to having read its result.
fn time_call(agent: &mut Agent, tool: &str, arguments: &Value, expected: &str) -> f64 {
    let start = Instant::now();
    let text = agent.call(tool, arguments).unwrap();
    let elapsed = since(start);
    assert!(text.contains(expected), "{tool} {arguments}: {text:.400}");
    elapsed
}

fn on_terminal(qq: &Sandbox, script: &str, expected: &str) -> f64 {
    let start = Instant::now();
    let mut terminal = Terminal::start(qq, 100, 40, script);
    let code = terminal.finish();
    let elapsed = since(start);
    assert!(code == 0 && terminal.written().contains(expected), "{script}: {}", terminal.text());
    elapsed
}

/// Each input has about `size` bytes, except those that must be too large for one request.
fn prepared(size: usize, paragraphs: usize) -> Sandbox {
    let qq = sandbox();
    qq.write("work/log", inputs::build_log(size));
    qq.write("work/long.log", inputs::build_log(250_000 + size * 20));
    qq.write("work/book", inputs::prose(250_000 + size * 5));
    let mut titles = inputs::titles(size / 70);
    // The stand-in's verdict is yes for this one alone, and it ranks the longest first.
    let last = format!("yes, {} {END}", "very ".repeat(30));
    for (index, part) in titles.chunks(10).enumerate() {
        qq.write(&format!("work/src/file{index}"), lines(part));
    }
    qq.write("work/src/last", &last);
    titles.push(last);
    qq.write("work/titles", lines(&titles));
    qq.write("work/table", "title,state\n".to_string() + &lines(titles.iter().map(|title| format!("{title:?},open"))));
    qq.write("work/objects", lines(titles.iter().map(|title| format!(r#"{{"title":{title:?}}}"#))));
    let sale = |number: usize| format!("{number},region {},{}.5", number % 7, number % 1000);
    qq.write("work/sales.csv", "order,region,amount\n".to_string() + &lines((0..2500 + size / 2).map(sale)));
    let paragraph =
        |title: &String| format!("<div class=\"post-body wide\"><p><a href=\"/post?id=1\">{title}</a></p></div>");
    let page = lines(inputs::titles(400 + size / 30).iter().map(paragraph));
    qq.write("work/page.html", format!("<!DOCTYPE html><html><body>{page}</body></html>"));
    qq.write("work/a.md", inputs::prose(size));
    qq.bash("gzip -k log && pandoc a.md -o a.docx").run().exits(0);
    qq.bash("git init -q && git add log").run().exits(0);

    let answer = PARAGRAPH.repeat(paragraphs) + END;
    qq.api.model(move |request| reply(request, &answer));
    qq.qq(&["-f", "log", "to be remembered"]).run().exits(0);
    qq
}

fn reply(request: &Request, answer: &str) -> Reply {
    if request.is_batch() || request.system().contains("You are a gate") {
        Reply::toy(request)
    } else if request.text().contains("sales.csv") && !request.text().contains("The results:") {
        Reply::text("@qq sql SELECT region, sum(amount) FROM t GROUP BY 1")
    } else if request.text().contains("this JSON Schema") {
        Reply::text(r#"{"lines": 3}"#)
    } else {
        Reply::trickle(answer, 60, Duration::ZERO)
    }
}
