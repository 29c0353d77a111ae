//! What labelling a table sends, and what damaged input costs.

use crate::inputs::titles;
use crate::measure::*;
use crate::sandbox;
use qq_kit::Reply;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const ROWS: usize = 1000;

/// The same cell for the same place, and no pattern that a tokenizer could use.
fn number(row: usize, column: usize, below: u64) -> u64 {
    let hash = blake3::hash(format!("{row} {column}").as_bytes());
    u64::from_le_bytes(hash.as_bytes()[..8].try_into().unwrap()) % below
}

/// An id, a title, and then dates, sums and words in turn.
fn table(width: usize) -> String {
    let mut table: String =
        (2..width).fold("id,title".into(), |names, column| format!("{names},customer_field_{column}"));
    for (row, title) in titles(ROWS).iter().enumerate() {
        table += &format!("\n{row},{title}");
        for column in 2..width {
            let number = |below| number(row, column, below);
            table += &match column % 3 {
                0 => format!(",2026-{:02}-{:02}", 1 + number(12), 1 + number(28)),
                1 => format!(",{}.{:02}", number(900), number(97)),
                _ => format!(",{}", ["open", "waiting on customer", "closed", "Germany"][number(4) as usize]),
            };
        }
    }
    table + "\n"
}

pub fn tokens() {
    let tokenizer = tiktoken_rs::o200k_base_singleton();
    for width in [2, 8, 30] {
        let qq = sandbox();
        let sums = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
        let counted = sums.clone();
        qq.api.model(move |request| {
            counted[0].fetch_add(tokenizer.encode_ordinary(&request.contents().concat()).len(), Relaxed);
            counted[1].fetch_add(
                tokenizer.encode_ordinary(&format!("{}{}", request.system(), request.text())).len(),
                Relaxed,
            );
            Reply::records(request, |_| "a".into())
        });
        let table = table(width);
        qq.qq(&["--csv", "--label", "a,b", "what kind?"]).stdin(&table).run().exits(0);
        let own = tokenizer.encode_ordinary(&table).len() as f64;
        let [rows, all] = sums.each_ref().map(|sum| sum.load(Relaxed) as f64 / own);
        println!("{width:2} columns: the rows are {rows:.2}x the table's tokens, and {all:.2}x with all prompts");
    }
}

pub fn damaged() {
    let qq = sandbox();
    qq.write("work/unclosed", format!("id,body\n1,\"open\n{}", "12,ab\n".repeat(1_000_000)));
    qq.write("work/blank", format!("[1]\n{}", "\n".repeat(3_000_000)));
    for (name, command, expected) in [
        ("a quote above a million rows", "--csv q < unclosed", "records: 1000001"),
        ("three million blank lines", "--jsonl q < blank", "records: 1\n"),
    ] {
        let run = run_timed(qq.bash(&format!("{NOTING_PEAK} qq --dry-run {command}")), None);
        assert!(run.stdout.contains(expected), "{}{}", run.stdout, run.stderr);
        println!("{name:<30} {:5.2} s, the client's peak {:.1} MB", run.ms / 1000.0, peak_megabytes(&qq));
    }
}
