//! Learning, capping and lowering what a run over records costs.

use crate::{numbered_lines, sandbox};
use qq_kit::{Reply, Request, Sandbox};

fn last_cost(qq: &Sandbox) -> f64 {
    qq.qq(&["--history", "--json"]).run().json_lines()[0]["usage"]["cost_usd"].as_f64().unwrap()
}

fn has_cache_mark(request: &Request) -> bool {
    request.body.to_string().contains("cache_control")
}

#[test]
fn a_dry_run_shows_the_first_request_and_the_totals_of_the_real_run() {
    let qq = sandbox();
    qq.qq(&["--each", "--cache", "q"]).stdin(numbered_lines(5)).run().exits(0);
    let dry = qq.qq(&["--each", "--cache", "--max-total", "1KB", "--dry-run", "q"]).stdin(numbered_lines(505)).run();
    let shown = dry.exits(0).stdout;
    assert_eq!(shown.matches("--- user ---").count(), 1);
    assert!(shown.contains("\n6 \"line 6\"\n") && shown.contains("records: 505\ncached: 5\nrequests: 10\n"), "{shown}");
    assert_eq!(qq.api.count(), 1);
    qq.qq(&["--each", "--cache", "q"]).stdin(numbered_lines(505)).run().exits(0);
    assert_eq!(qq.api.count(), 11);
}

#[test]
fn a_sample_is_in_input_order_and_only_it_counts_against_max_total() {
    let qq = sandbox();
    qq.api.model(|request| Reply::records(request, |_| "x".into()));
    let table: String = (1..=5000).map(|number| format!("{number},text\n")).collect();
    let run = qq.qq(&["--csv", "--sample", "20", "--max-total", "5KB", "q"]).stdin(format!("id,body\n{table}")).run();
    let printed = run.exits(0).says_only("all 5000 records would cost about $").stdout;
    let rows = printed.strip_prefix("id,body,answer\n").unwrap().lines();
    let ids: Vec<usize> = rows.map(|row| row.strip_suffix(",text,x").unwrap().parse().unwrap()).collect();
    assert!(ids.len() == 20 && ids.is_sorted_by(|a, b| a < b) && ids[19] > 500, "{ids:?}");
}

#[test]
fn a_samples_estimate_is_near_the_real_cost() {
    let sampled = sandbox();
    let arguments = ["--each", "--unless", "q", "--sample", "100"];
    let note = sampled.qq(&arguments).stdin(numbered_lines(1000)).run().exits(0).stderr;
    let estimate: f64 = note.split('$').nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let whole = sandbox();
    whole.qq(&arguments[..3]).stdin(numbered_lines(1000)).run().exits(0);
    let real = last_cost(&whole);
    assert!((estimate / real - 1.0).abs() < 0.15, "{estimate} for {real}");
}

#[test]
fn max_cost_stops_after_the_finished_records_and_the_cache_resumes() {
    let qq = sandbox();
    let answers = numbered_lines(1000).to_uppercase();
    let capped = qq.qq(&["--each", "--cache", "--max-cost", "0.05", "q"]).stdin(numbered_lines(1000)).run();
    let printed = capped.exits(10).says_only("--max-cost").stdout;
    assert!(!printed.is_empty() && answers.starts_with(&printed), "{printed}");
    assert!((0.03..=0.05).contains(&last_cost(&qq)), "{}", last_cost(&qq));
    qq.qq(&["--each", "--cache", "q"]).stdin(numbered_lines(1000)).run().prints(&answers);
    assert_eq!(qq.api.requests().iter().map(|request| request.records().len()).sum::<usize>(), 1000);
}

#[test]
fn context_is_the_same_marked_start_of_every_request() {
    let qq = sandbox();
    qq.write("work/guide.txt", "A rule of the house.\n".repeat(1000));
    let run = qq.qq(&["--each", "-f", "guide.txt", "-j", "2", "--batch", "2", "q"]).stdin(numbered_lines(12)).run();
    run.prints(&numbered_lines(12).to_uppercase());
    // The cache matches from the start of a request, so this includes what Claude Code puts in front.
    let up_to_context = |request: &Request| {
        let blocks = request.body["messages"][0]["content"].as_array().unwrap();
        let context = blocks.iter().position(|block| block.to_string().contains("A rule of the house")).unwrap();
        let mark = blocks.iter().position(|block| block.get("cache_control").is_some()).unwrap();
        assert!(mark >= context && !blocks[mark].to_string().contains("line "), "the records are not cached");
        assert_eq!(blocks.iter().filter(|block| block.get("cache_control").is_some()).count(), 1);
        format!("{} {:?}", request.body["system"], &blocks[..=mark])
    };
    let starts: Vec<String> = qq.api.requests().iter().map(up_to_context).collect();
    assert_eq!(starts.len(), 6);
    for start in &starts {
        assert_eq!(start.replace("A rule of the house.\\n", ""), starts[0].replace("A rule of the house.\\n", ""));
    }
}

#[test]
fn a_request_that_nothing_can_follow_pays_for_no_cache_write() {
    let qq = sandbox();
    qq.write("work/guide.txt", "A rule of the house.\n".repeat(1000));
    qq.qq(&["--each", "q"]).stdin(numbered_lines(100)).run().exits(0);
    qq.qq(&["--each", "-f", "guide.txt", "q"]).stdin("one\n").run().prints("ONE\n");
    assert!(!qq.api.requests().iter().any(has_cache_mark));
}

#[test]
fn a_sample_is_the_same_whatever_is_asked() {
    let qq = sandbox();
    let sampled = |arguments: &[&str]| {
        qq.qq(&[&["--each", "--sample", "20"], arguments].concat()).stdin(numbered_lines(3000)).run();
        qq.api.last().records()
    };
    let first = sampled(&["what kind?"]);
    assert!(first.len() == 20 && first == sampled(&["--if", "is it a bug?"]));
}

#[test]
fn answers_that_grow_long_find_only_one_request_in_flight() {
    let qq = sandbox();
    qq.api.model(|request| {
        let is_first = request.records()[0].0 == 1;
        Reply::records(request, |_| if is_first { "ok".into() } else { "word ".repeat(800).trim().into() })
    });
    qq.qq(&["--each", "--max-cost", "0.05", "q"]).stdin(numbered_lines(1000)).run().exits(10).says("--max-cost");
    assert_eq!(qq.api.count(), 2);
}

#[test]
fn an_answer_is_cut_off_where_it_passes_max_cost() {
    let qq = sandbox();
    // At Sonnet's price, 5 cents pay for a tenth of it.
    qq.api.model(|_| Reply::trickle(&"word ".repeat(40_000), 500, std::time::Duration::from_millis(5)));
    for mode in [&["q"][..], &["--each", "q"], &["--if", "q"]] {
        let arguments = [&["--max-cost", "0.05"], mode].concat();
        qq.qq(&arguments).stdin(numbered_lines(50)).run().fails(10, "the answer grew past --max-cost");
    }
    assert_eq!(qq.api.count(), 3);
}

#[test]
fn notes_that_grow_long_stop_a_split_after_one_part() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text("word ".repeat(8000)));
    let arguments = ["--overflow", "split", "--max-input", "4KB", "--max-cost", "0.06", "q"];
    qq.qq(&arguments).stdin("A plain sentence of prose.\n".repeat(600)).run().exits(10).says("--max-cost");
    assert_eq!(qq.api.count(), 1);
}

#[test]
fn the_first_request_is_priced_as_claude_code_lists_its_model() {
    let qq = sandbox();
    let ask = |model: &str, most: &str| qq.qq(&["-m", model, "--max-cost", most, "hello"]).run();
    ask("sonnet", "0.002").fails(10, "--max-cost");
    ask("claude-newest-9", "0.02").fails(10, "the dearest model");
    assert_eq!(qq.api.count(), 0);
    ask("sonnet", "0.02").exits(0);
    ask("haiku", "0.005").exits(0);
}

#[test]
fn pages_and_pictures_count_against_max_cost() {
    let qq = sandbox();
    qq.write("work/scan.pdf", format!("%PDF-1.4\n{}%%EOF\n", "<</Type /Page>>\n".repeat(15)));
    qq.write("work/photo.png", [&include_bytes!("../fixtures/pixel.png")[..], &[7; 20_000]].concat());
    for file in ["scan.pdf", "photo.png"] {
        qq.qq(&["--max-cost", "0.01", "-f", file, "what is it?"]).run().fails(10, "--max-cost");
        qq.qq(&["--max-cost", "0.01", "--files", "what is it?"]).stdin(file).run().fails(10, "--max-cost");
    }
    assert_eq!(qq.api.count(), 0);
}
