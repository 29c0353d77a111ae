//! Questions about tables and JSON: a profile and one query, beside aichat, sqlite3, DuckDB and jq.

use crate::jobs::print_beside;
use crate::measure::*;
use crate::pace::Paced;
use crate::{peers, sandbox};
use qq_kit::{Reply, Request, Sandbox};
use rand::prelude::*;
use serde_json::json;
use std::fmt::Write;

const MB: usize = 1_000_000;
const BY_REGION: &str = "SELECT region, sum(price) FROM t GROUP BY region";
const BY_PHASE: &str = "SELECT status->>'phase', count(*) FROM t GROUP BY 1";
const ANSWER: &str = "The north sold most, though all five regions are within one percent of each other.";

fn sales(size: usize) -> String {
    let mut random = StdRng::seed_from_u64(1);
    let mut text = String::from("id,date,region,product,customer,quantity,price,status\n");
    for id in 1.. {
        let [month, day, product, customer, quantity, cents] =
            [12, 28, 400, 200_000, 20, 99_999].map(|most| random.random_range(1..=most));
        let region = ["north", "south", "east", "west", "central"].choose(&mut random).unwrap();
        let status = ["paid", "open", "refunded"].choose(&mut random).unwrap();
        let _ =
            write!(text, "{id},2026-{month:02}-{day:02},{region},product {product},customer{customer}@example.org,");
        let _ = writeln!(text, "{quantity},{}.{:02},{status}", cents / 100, cents % 100);
        if text.len() >= size {
            break;
        }
    }
    text
}

/// One on each line, with no spaces: the most values that a size can hold.
fn pods(size: usize) -> String {
    let mut random = StdRng::seed_from_u64(1);
    let mut text = String::new();
    while text.len() < size {
        let [id, app, node, restarts] = [u32::MAX, 40, 12, 5].map(|most| random.random_range(0..most));
        let limits = json!({"memory": "256Mi", "cpu": "500m"});
        let pod = json!({
            "kind": "Pod",
            "metadata": {"name": format!("app{app}-{id:x}"), "labels": {"app": format!("app{app}")}, "created": "2026-05-01T10:00:00Z"},
            "spec": {"node": format!("node-{node}"), "containers": [{"image": format!("app{app}:1.{node}"), "limits": limits}]},
            "status": {"phase": if node == 0 { "Pending" } else { "Running" }, "containers": [{"ready": node > 0, "restarts": restarts}]},
        });
        let _ = writeln!(text, "{pod}");
    }
    text
}

/// Asks for the query, and answers once it has that many rows. A tool that offers no query is answered at once.
fn model(query: &'static str, rows: &'static str) -> impl Fn(&Request) -> String + Send + Sync {
    move |request| match request.text() {
        text if text.contains(rows) || !text.contains("@qq sql") => ANSWER.into(),
        _ => format!("@qq sql {query};"),
    }
}

fn instant(query: &'static str, rows: &'static str) -> Sandbox {
    let (qq, model) = (sandbox(), model(query, rows));
    warm_up(&qq);
    qq.api.model(move |request| Reply::text(model(request)));
    qq
}

fn asking_about<'a>(name: &str, qq: &'a Sandbox, file: &str) -> Contender<'a> {
    let script = format!("{NOTING_PEAK} qq 'which is first?' {file}");
    contender(name, move || time(qq.bash(&script), None, ANSWER))
}

fn beside<'a>(name: &str, qq: &'a Sandbox, script: String) -> Option<Contender<'a>> {
    let program = name.split_whitespace().next()?;
    let is_installed = qq.bash(&format!("command -v {program}")).run().code == Some(0);
    if !is_installed {
        std::os::unix::fs::symlink(peers::find(program)?, qq.path("bin").join(program)).unwrap();
    }
    Some(contender(name, move || time(qq.bash(&script), None, "")))
}

/// A table of 1.3 MB, at a real model's pace.
pub fn paced() {
    let paced = Paced::new(model(BY_REGION, "\n5 rows\n"));
    let has_aichat = peers::AICHAT.put_on_path(&paced.qq);
    warm_up(&paced.qq);
    paced.qq.write("work/sales.csv", sales(1_300_000));
    let of_qq = paced.measure("cat sales.csv | qq 'which region sold most?'", ANSWER);
    println!("{:<26} qq     {of_qq}", "a 1.3 MB table");
    if has_aichat {
        print_beside(&of_qq, &paced.measure("cat sales.csv | aichat 'which region sold most?'", ANSWER));
    }
}

pub fn csv() {
    let qq = instant(BY_REGION, "\n5 rows\n");
    for size in [20, 200] {
        qq.write("work/sales.csv", sales(size * MB));
        let sqlite = format!("sqlite3 :memory: '.import --csv sales.csv t' '{BY_REGION}'");
        let duckdb = format!("duckdb -c \"CREATE VIEW t AS FROM 'sales.csv'; SUMMARIZE t; {BY_REGION}\"");
        let of_qq = asking_about(&format!("a {size} MB table"), &qq, "sales.csv");
        let others = [beside("  sqlite3 .import", &qq, sqlite), beside("  duckdb SUMMARIZE", &qq, duckdb)];
        race(3, [of_qq].into_iter().chain(others.into_iter().flatten()).collect());
        println!("  the client's peak: {:.1} MB", peak_megabytes(&qq));
    }
}

pub fn json() {
    let qq = instant(BY_PHASE, "\n2 rows\n");
    let lines = pods(50 * MB);
    qq.write("work/pods.json", format!("{{\"items\":[{}]}}", lines.trim_end().replace('\n', ",")));
    qq.write("work/pods.jsonl", lines);
    for (name, file) in [("50 MB of JSON", "pods.json"), ("50 MB of JSON Lines", "pods.jsonl")] {
        let jq = beside("  jq empty", &qq, format!("jq empty {file}"));
        race(3, [asking_about(name, &qq, file)].into_iter().chain(jq).collect());
        println!("  the client's peak: {:.1} MB", peak_megabytes(&qq));
    }
}
