//! A query is a stranger's text: what it can't do, and how it is stopped.

use super::{BY_REGION, SUMS, results, sales, will_query, with_sales};
use crate::agents::client::Agent;
use qq_kit::{Reply, processes, wait_until};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const COUNTING: &str = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)";
/// It never ends, and its sort soon needs a file.
const SPILLING: &str = "SELECT a.customer, b.id, c.id FROM t a, t b, t c ORDER BY random()";

/// The files in that folder that any process holds open, by their entries in /proc.
fn open_files(pids: impl IntoIterator<Item = u32>, folder: &Path) -> Vec<PathBuf> {
    let entries =
        pids.into_iter().flat_map(|pid| std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten());
    entries
        .map(|entry| entry.path())
        .filter(|path| path.read_link().is_ok_and(|file| file.starts_with(folder)))
        .collect()
}

#[test]
fn a_query_cannot_write_or_reach_a_file() {
    let qq = with_sales();
    qq.qq(&["an earlier question"]).run().exits(0);
    let attach = format!("ATTACH '{}' AS history", qq.database().display());
    let refused = [
        &attach,
        "ATTACH 'new.db' AS new",
        "VACUUM INTO 'copy.db'",
        "PRAGMA temp_store_directory = '.'",
        "DELETE FROM t",
        "CREATE TABLE x AS SELECT * FROM t",
        "SELECT load_extension('./x')",
        "SELECT writefile('x', 'y')",
        "SELECT * FROM history.exchanges",
    ];
    let queries = [&refused[..], &["SELECT 1; DROP TABLE t", BY_REGION]].concat();
    let told = results(&qq, "qq 'which?' sales.csv", &queries);
    assert_eq!(
        told.lines().filter(|line| line.starts_with("Refused") || line.starts_with("Error")).count(),
        refused.len(),
        "{told}"
    );
    assert!(told.contains(SUMS), "{told}");
    assert_eq!(std::fs::read_dir(&qq.folder).unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(qq.path("work/sales.csv")).unwrap(), sales());
}

#[test]
fn a_query_that_takes_too_much_memory_is_stopped() {
    let qq = with_sales();
    let many_values = format!("SELECT {}", ["zeroblob(30000000) || ''"; 100].join(", "));
    let long_text = format!("{COUNTING} SELECT group_concat(hex(zeroblob(1000))) FROM (SELECT n FROM c LIMIT 99000)");
    let queries = ["SELECT length(zeroblob(2000000000) || '')", &many_values, &long_text, BY_REGION];
    // The pool is started first, so that the cap on memory, which is in KiB, holds only for the client.
    qq.qq(&["hello"]).run().exits(0);
    let told = results(&qq, "ulimit -d 600000; qq 'which?' sales.csv", &queries);
    assert_eq!((told.matches("too big").count(), told.matches("passed 256 MiB").count()), (2, 1), "{told}");
    assert!(told.contains(SUMS), "{told}");
    assert!(qq.qq(&["--last"]).run().exits(0).stdout.contains("done"), "the history, which shares SQLite, still works");
}

#[test]
fn an_endless_query_is_stopped() {
    let qq = with_sales();
    let queries = [
        &format!("{COUNTING} SELECT max(n) FROM c"),
        "SELECT sum(a.id * b.id * c.id % 2) FROM t a, t b, t c",
        BY_REGION,
    ];
    let told = results(&qq, "qq 'which?' sales.csv", &queries);
    assert!(told.matches("passed 10 s").count() == 2 && told.contains(SUMS), "{told}");
}

#[test]
fn a_spill_is_private_and_nameless_and_ctrl_c_ends_it() {
    let qq = with_sales();
    let folder = qq.write("spills/kept", "").parent().unwrap().to_path_buf();
    will_query(&qq, &[SPILLING], "done");
    let running = qq.qq(&["which?", "sales.csv"]).env("SQLITE_TMPDIR", &folder).spawn();
    let is_nameless = |file: &PathBuf| {
        file.metadata().is_ok_and(|file| file.len() > 0 && (file.nlink(), file.mode() & 0o777) == (0, 0o600))
    };
    wait_until("the sort spills", || open_files([running.pid()], &folder).iter().any(is_nameless));
    running.signal(libc::SIGINT);
    assert_eq!((running.finish().signal, qq.api.count()), (Some(libc::SIGINT), 1));
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn an_agent_can_cancel_a_query() {
    let mut qq = with_sales();
    let folder = qq.write("spills/kept", "").parent().unwrap().to_path_buf();
    qq.set("SQLITE_TMPDIR", &folder);
    let mut agent = Agent::new(&qq);
    // Left alone, these would outlast the wait below.
    qq.api.script([Reply::text(format!("@qq sql {SPILLING};\n").repeat(8))]);
    let call = agent.begin("ask", serde_json::json!({"question": "which?", "file_path": "sales.csv"}));
    let servers = || qq.processes().into_iter().filter(|pid| processes::command_line(*pid).contains("--mcp"));
    wait_until("the sort spills", || !open_files(servers(), &folder).is_empty());
    agent.cancel(call);
    wait_until("the query has ended", || open_files(servers(), &folder).is_empty());

    will_query(&qq, &[BY_REGION], "north");
    agent.ask_about("sales.csv").succeeds().says("north");
    assert_eq!(qq.api.count(), 3);
}
