//! Profiles of tables and JSON, and the queries with which the model gets exact answers.

mod limits;
mod workbooks;

use crate::agents::client::Agent;
use crate::sandbox;
use qq_kit::{Reply, Sandbox};
use serde_json::json;

const BY_REGION: &str = "SELECT region, sum(amount) FROM t GROUP BY 1";
/// North has the even ids up to 4,000 and south the odd ones, each with an amount of its id and a quarter.
const SUMS: &str = "\"north\",4002500\n\"south\",4000500";

/// About 100 KB.
fn sales() -> String {
    let row = |id: usize| format!("{id},{},{id}.25,customer {}\n", ["north", "south"][id % 2], id % 50);
    format!("id,region,amount,customer\n{}", (1..=4000).map(row).collect::<String>())
}

fn with_sales() -> Sandbox {
    let qq = sandbox();
    qq.write("work/sales.csv", sales());
    qq
}

/// The model asks for these queries in one round, and then says `answer`.
fn will_query(qq: &Sandbox, queries: &[&str], answer: &str) {
    let look_ups: String = queries.iter().map(|query| format!("@qq sql {query};\n")).collect();
    qq.api.script([Reply::text(look_ups), Reply::text(answer)]);
}

#[track_caller]
fn assert_told(qq: &Sandbox, expected: &str) {
    let results = qq.api.last().contents().concat();
    assert!(results.contains(expected), "{expected} is missing from {results}");
}

/// What the model is told, when the script runs qq.
#[track_caller]
fn results(qq: &Sandbox, script: &str, queries: &[&str]) -> String {
    will_query(qq, queries, "done");
    qq.bash(script).run().prints("done\n");
    qq.api.last().contents().concat()
}

#[test]
fn a_large_table_takes_two_small_requests() {
    let qq = with_sales();
    will_query(&qq, &[BY_REGION], "north");
    let envelope = qq.qq(&["--json", "which region sold most?", "sales.csv"]).run().exits(0).says(BY_REGION).json();
    assert_eq!((&envelope["answer"], &envelope["coverage"]), (&json!("north"), &json!("profile")));
    assert!(envelope["look_ups"].to_string().contains(BY_REGION));
    assert_told(&qq, SUMS);
    let requests = qq.api.requests();
    let profile = requests[0].contents().concat();
    assert!(
        profile.contains("4000 rows") && profile.contains("amount real; 1.25 to 4000.25; mean 2000.75"),
        "{profile}"
    );
    assert!(requests.len() == 2 && requests[1].text().len() < 4000, "{}", requests[1].text());

    assert!(qq.qq(&["--dry-run", "which region sold most?", "sales.csv"]).run().exits(0).stdout.contains(&profile));
    assert_eq!(qq.api.count(), 2);
}

#[test]
fn a_table_gives_the_same_numbers_however_it_was_saved() {
    let qq = sandbox();
    let german = sales().replace(',', ";").replace(".25", ",25 €").replace('\n', "\r\n");
    let markdown: String = sales().lines().map(|line| format!("| {} |\n", line.replace(',', " | "))).collect();
    for (bytes, options) in [
        (format!("\u{feff}Sales 2026\r\n\r\n{german}Total;;8.003.000,00 €;\r\n").into_bytes(), ""),
        (encoding_rs::WINDOWS_1252.encode(&german).0.into(), "--encoding windows-1252"),
        (crate::utf16(&sales().replace(',', "\t")), ""),
        (markdown.replacen('\n', "\n|---|---|---|---|\n", 1).into(), ""),
        (sales().replace(',', "^").into(), "--separator ^"),
    ] {
        qq.write("work/export", bytes);
        let told = results(&qq, &format!("cat export | qq {options} sums"), &[BY_REGION]);
        assert!(told.contains(SUMS), "{options}: {told}");
    }
    qq.write("work/export", sales().split_once('\n').unwrap().1);
    let told =
        results(&qq, "qq --no-header sums < export", &["SELECT \"column 2\", sum(\"column 3\") FROM t GROUP BY 1"]);
    assert!(told.contains(SUMS), "{told}");
}

#[test]
fn json_logs_and_small_tables_can_be_queried_and_joined() {
    let qq = with_sales();
    let pod = |id: usize| json!({"name": format!("pod-{id}"), "status": {"containers": [{"restarts": id % 97}, {"restarts": id / 500}]}});
    qq.write(
        "work/pods.json",
        format!("{:#}", json!({"kind": "List", "items": (0..600).map(pod).collect::<Vec<_>>()})),
    );
    let query = "SELECT name, sum(value->>'restarts') FROM t, json_each(status, '$.containers')\nGROUP BY 1 ORDER BY 2 DESC LIMIT 1";
    assert!(results(&qq, "cat pods.json | qq restarts", &[query]).contains("\"pod-581\",97"));

    let failure = |at: usize| {
        format!("Jan  2 10:00:00 host sshd[{at}]: Failed password for root from 10.0.0.{} port 22\n", at % 3)
    };
    qq.write("work/auth.log", (0..3001).map(failure).collect::<String>());
    let query = "SELECT regexp_extract(text, 'from (\\S+)', 1), count(*) FROM lines GROUP BY 1";
    assert!(results(&qq, "qq 'who failed most?' auth.log", &[query]).contains("\"10.0.0.0\",1001"));

    let event = |at: usize| {
        format!("{}\n", json!({"time": "2027-01-02T10:00:00Z", "level": "info", "msg": "served", "ms": at}))
    };
    qq.write("work/app.jsonl", (0..3000).map(event).collect::<String>());
    assert!(results(&qq, "qq 'how slow?' app.jsonl", &["SELECT median(ms) FROM t"]).contains("\n1499.5"));

    qq.write("work/customers.csv", "name,city\ncustomer 1,Oslo\nnobody,Rome\n");
    let query = "SELECT city FROM t LEFT JOIN t2 ON name = customer WHERE id IS NULL";
    assert!(
        results(&qq, "qq 'who has no order?' customers.csv sales.csv", &[query]).contains("1 row\n\"city\"\n\"Rome\"")
    );
}

#[test]
fn a_follow_up_can_query_again() {
    let qq = with_sales();
    for script in ["qq 'what is this?' sales.csv", "cat sales.csv | qq 'what is this?'"] {
        qq.bash(script).run().exits(0);
        assert!(results(&qq, "qq -c 'and by region?'", &[BY_REGION]).contains(SUMS), "{script}");
    }
}

#[test]
fn schemas_the_cache_commands_and_agents_get_queries_too() {
    let qq = with_sales();
    will_query(&qq, &[BY_REGION], r#"{"region": "north"}"#);
    assert_eq!(qq.qq(&["--schema", "region", "which?", "sales.csv"]).run().exits(0).json(), json!({"region": "north"}));
    assert_told(&qq, SUMS);

    let query = "SELECT count(*) FROM lines WHERE text LIKE '%,north,%'";
    assert!(results(&qq, "qq --run 'cat sales.csv' 'how many?'", &[query]).contains("\n2000"));

    will_query(&qq, &[BY_REGION], "north");
    Agent::new(&qq).ask_about("sales.csv").succeeds().says("north");
    assert_told(&qq, SUMS);

    results(&qq, "qq --cache 'which?' sales.csv", &[BY_REGION]);
    let requests = qq.api.count();
    qq.qq(&["--cache", "which?", "sales.csv"]).run().prints("done\n");
    assert_eq!(qq.api.count(), requests);
    // The profile stays the same, and only the query can tell.
    qq.write("work/sales.csv", sales().replace("\n100,north", "\n100,south").replace("\n201,south", "\n201,north"));
    qq.api.model(|request| {
        Reply::text(if request.text().contains("4002601") { "changed".into() } else { format!("@qq sql {BY_REGION}") })
    });
    qq.qq(&["--cache", "which?", "sales.csv"]).run().prints("changed\n");
}

#[test]
fn a_query_cannot_spell_out_a_password() {
    let qq = sandbox();
    let password = |id: usize| format!("Zq{id}xKw!{}", id * 7919);
    let csv: String = (0..3000).map(|id| format!("user{id},{},{id}\n", password(id))).collect();
    qq.write("work/users.csv", format!("name,password,logins\n{csv}"));
    let records: Vec<_> =
        (0..3000).map(|id| json!({"name": format!("user{id}"), "password": password(id), "logins": id})).collect();
    qq.write("work/users.json", json!(records).to_string());
    for file in ["users.csv", "users.json"] {
        let queries = [
            "SELECT DISTINCT substr(password, 1, 8), hex(substr(password, 1, 2)) FROM t",
            "SELECT 'found', count(*) FROM lines WHERE text LIKE '%xKw%'",
            "SELECT count(*), sum(logins) FROM t",
        ];
        let told = results(&qq, &format!("qq 'who is there?' {file}"), &queries);
        for expected in ["1 row\n", "\"[secret:\",\"5B73\"", "\"found\",0", "3000,4498500"] {
            assert!(told.contains(expected), "{file}: {told}");
        }
        assert!(!qq.api.last().mentions("Zq"));
    }
}

#[test]
fn a_follow_up_keeps_what_was_said_of_a_table_for_that_table_alone() {
    let qq = with_sales();
    qq.write(
        "work/names.csv",
        (0..40).map(|id| format!("{},{}\n", "a".repeat(id + 1), "b".repeat(id + 1))).collect::<String>(),
    );
    let count = |script: &str, table: &str| results(&qq, script, &[&format!("SELECT 'n=' || count(*) FROM {table}")]);
    assert!(count("qq --no-header 'how many?' names.csv", "t").contains("n=40"));
    assert!(count("qq -c 'are you sure?'", "t").contains("n=40"));
    assert!(count("qq -c 'and here?' < sales.csv", "t2").contains("n=4000"));
    assert!(count("qq -c 'and here?' sales.csv", "t2").contains("n=4000"));
    assert!(count("qq -c 'are you sure?'", "t2").contains("n=4000"));
}
