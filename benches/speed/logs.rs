//! Large logs: real ones at a real model's pace, and very large ones through a pipe.

use crate::inputs::{self, CAUSE};
use crate::jobs::{EXPLANATION, print_beside};
use crate::measure::*;
use crate::pace::Paced;
use crate::{peers, sandbox};
use qq_kit::Reply;
use std::path::{Path, PathBuf};

/// The usual `--max-input`.
const MAX_INPUT: u64 = 200 << 10;
/// aichat gets those that are about as large as the made-up log of the section `jobs`.
const COMPARED: std::ops::Range<u64> = 800_000..1_150_000;

const MB: usize = 1_000_000;

/// A name, and what makes the log. Each holds `CAUSE`.
type Kind = (&'static str, fn() -> String);

const PIPED: [Kind; 4] = [
    ("a 20 MB build log", || inputs::build_log(20 * MB)),
    ("a 200 MB build log", || inputs::build_log(200 * MB)),
    ("200 MB, every line different", || inputs::noise(200 * MB)),
    ("one line of 50 MB", || format!("{}\n{CAUSE}\n", "10:00:00 no line ends here ".repeat(50 * MB / 27))),
];

pub fn pipe() {
    let qq = sandbox();
    qq.api.model(|request| Reply::text(if request.text().contains(CAUSE) { EXPLANATION } else { "I cannot tell." }));
    warm_up(&qq);
    let script = format!("cat log | {NOTING_PEAK} qq why");
    for (name, make) in PIPED {
        qq.write("work/log", make());
        let digest = contender(name, || time(qq.bash(&script), None, EXPLANATION));
        let gzip = contender("  through gzip -1", || time(qq.bash("cat log | gzip -1 > /dev/null"), None, ""));
        race(3, vec![digest, gzip]);
        println!("  the client's peak: {:.1} MB", peak_megabytes(&qq));
    }
    let refused = time(qq.bash("yes | qq explain 2>&1; test $? = 11"), None, "too large");
    println!("yes | qq explain is refused after {refused:.0} ms");
}

/// LogDx-CI's logs, which `scripts/fetch-logs` gets. `cargo bench --bench digest` scores what is sent of them.
pub fn real() {
    let fetched = Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/logs");
    let root = std::env::var_os("QQ_LOGS").map_or(fetched, PathBuf::from).join("LogDx/cases");
    assert!(root.is_dir(), "{} is missing: run scripts/fetch-logs", root.display());
    let paced = Paced::new(|_| EXPLANATION.into());
    let has_aichat = peers::AICHAT.put_on_path(&paced.qq);
    warm_up(&paced.qq);
    let logs = large_logs(&root);
    let mut tokens_in = 0;
    let mut seconds = 0.0;
    for (size, log) in &logs {
        std::fs::copy(log, paced.qq.path("work/log")).unwrap();
        let of_qq = paced.measure("cat log | qq why did this fail", EXPLANATION);
        println!("{:<26} qq     {of_qq}", format!("{} KB", size / 1000));
        if has_aichat && COMPARED.contains(size) {
            print_beside(&of_qq, &paced.measure("cat log | aichat why did this fail", EXPLANATION));
        }
        tokens_in += of_qq.work.tokens_in;
        seconds += of_qq.seconds();
    }
    let count = logs.len();
    println!("the mean of {count} logs: {:.2} s, {} tokens in", seconds / count as f64, tokens_in / count);
}

/// With their sizes, the smallest first.
fn large_logs(root: &Path) -> Vec<(u64, PathBuf)> {
    let mut logs = Vec::new();
    for entry in ignore::WalkBuilder::new(root).standard_filters(false).build().flatten() {
        let size = entry.metadata().unwrap().len();
        if entry.file_name() == "raw.log" && size > MAX_INPUT {
            logs.push((size, entry.into_path()));
        }
    }
    logs.sort();
    logs
}
