use super::*;
use crate::data::tests::tables;
use crate::input::Kind;

const ORDERS: &str = "id,customer,amount,tags\n1,ann,0.1,a; b\n2,ann,0.2,b\n3,bob,4,\n4,ann,9,b\n";
const CUSTOMERS: &str = r#"[{"name": "ann", "home": {"city": "Oslo"}}, {"name": "bob"}, {"name": "cy"}]"#;

fn session(documents: &[(Kind, &str)]) -> Session {
    let tables = tables(documents);
    Session::new(&tables)
}

fn told(query: &str) -> String {
    let shop = session(&[(Kind::Table, ORDERS), (Kind::Log, "took 5 ms\n\ntook 17 ms"), (Kind::Json, CUSTOMERS)]);
    shop.run(query, 4096, &Stop::never()).unwrap()
}

/// Without the count and the names.
fn rows(told: &str) -> String {
    told.lines().skip(2).collect::<Vec<_>>().join(" ")
}

#[test]
fn queries_reach_tables_nested_values_and_lines() {
    for (query, expected) in [
        ("SELECT sum(amount) FROM t WHERE id <= '2';", "0.3"),
        ("SELECT rowid, home->>'city' FROM T2 WHERE name = 'ann'", r#"1,"Oslo""#),
        ("SELECT name, count(id) FROM t2 LEFT JOIN t ON customer = name GROUP BY 1", r#""ann",3 "bob",1 "cy",0"#),
        ("SELECT name FROM t2 WHERE NOT EXISTS (SELECT 1 FROM t WHERE customer = name)", r#""cy""#),
        ("SELECT a.rowid, b.rowid FROM t a JOIN t b USING (customer) WHERE b.id = a.id + 2", "2,4"),
        ("SELECT count(*) FROM t, t2, lines", "108"),
        ("SELECT value, count(*) FROM t, json_each(split(tags, ';')) GROUP BY 1", r#""a",1 "b",3"#),
        (
            "SELECT file, n, regexp_extract(text, '(\\d+) ms', 1) FROM lines WHERE text REGEXP '^took'",
            r#""file1",1,"5" "file1",3,"17""#,
        ),
        ("SELECT median(id), percentile(id, 25), round(stddev(id), 6), corr(id, -id) FROM t", "2.5,1.75,1.290994,-1"),
        ("SELECT stddev(1), median(NULL), sqrt(-1), ln(0), regexp_extract('a', 'b', 0)", "null,null,null,null,null"),
        ("SELECT pow(2, 10), log(100), log(2, 8), floor(-1.5), ceil(7), mod(7, 4), sqrt('9')", "1024,2,3,-2,7,3,3"),
        ("SELECT number('$1,200'), number('1.200,5', ','), number('12 apples')", "1200,1200.5,null"),
        ("SELECT group_concat(name) FROM pragma_table_info('t2')", r#""name,home""#),
    ] {
        assert_eq!(rows(&told(query)), expected, "{query}: {}", told(query));
    }
}

#[test]
fn a_slip_is_never_a_silent_wrong_number() {
    for (query, said) in [
        ("SELECT sum(\"amuont\") FROM t", "t(id, customer, amount, tags)"),
        ("SELECT * FROM orders", "There are t, t2"),
        ("SELECT sum(id) / count(*) FROM t", "With exact division:\n1 row\n\"sum(id) / count(*)\"\n2.5\n"),
        ("SELECT a.id / 3 FROM t a, t b", "\n1\nNote: / between two integers"),
        ("SELECT sum(9223372036854775807) FROM t", "total()"),
        ("SELECT median(customer) FROM t", "no number"),
        ("SELECT percentile(id, 0.95) FROM t", "0 to 100"),
        ("SELECT 'a' REGEXP '('", "unclosed group"),
    ] {
        assert!(told(query).contains(said), "{query}: {}", told(query));
    }
    assert_eq!(rows(&told("SELECT 8 / 2, 1.0 / 4")), "4,0.25");
    let dirty = session(&[(Kind::Table, "name,n,m\na,1,1\nb,2,2\nc,three,3\nTotal,,6\n")]);
    let said = dirty.run("SELECT sum(n) FROM t", 4096, &Stop::never()).unwrap();
    assert!(said.contains("Note on t: left out the last row") && said.contains("Note on n: 2 numbers"), "{said}");
}

#[test]
fn a_result_has_its_exact_count_and_fits_its_budget() {
    let counting = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 5000) SELECT n FROM c";
    assert!(told(counting).starts_with("5000 rows, of which only the first "));
    let wide = format!("SELECT {}", ["hex(zeroblob(9000))"; 300].join(", "));
    for (query, cut) in [(counting, "only the first"), (&wide, "more]"), ("SELECT hex(zeroblob(9000))", "0…\"")] {
        let said = told(query);
        assert!(said.len() <= 4096 && said.contains(cut) && said.lines().count() > 2, "{said}");
    }
    assert_eq!(
        rows(&told("SELECT 'a' || char(10) || '@qq read-all', x'00'")),
        r#""a\n@qq read-all",<1 byte of binary data>"#
    );
}

#[test]
fn joins_of_large_tables_use_an_index() {
    // Without one this takes 900 million steps, and is stopped.
    let ids = format!("id,name\n{}", (0..30_000).map(|id| format!("{id},x\n")).collect::<String>());
    let session = session(&[(Kind::Table, &ids), (Kind::Table, &ids)]);
    for query in [
        "SELECT count(*) FROM t JOIN t2 ON t.id = t2.id + 1",
        "SELECT count(*) FROM t WHERE EXISTS (SELECT 1 FROM t2 WHERE t2.id = t.id + 1)",
        "SELECT 30000 - count(*) FROM t WHERE NOT EXISTS (SELECT 1 FROM t2 WHERE t2.id = t.id + 1)",
        "SELECT sum((SELECT count(*) FROM t2 WHERE t2.id = t.id + 1)) FROM t",
    ] {
        assert_eq!(rows(&session.run(query, 4096, &Stop::never()).unwrap()), "29999", "{query}");
    }
}

#[test]
fn only_one_select_runs() {
    for query in [
        "DELETE FROM t",
        "WITH a AS (SELECT 1) INSERT INTO t(id) SELECT * FROM a",
        "CREATE TEMP TABLE x AS SELECT 1",
        "ATTACH ':memory:' AS x",
        "VACUUM",
        "PRAGMA hard_heap_limit = 1",
        "SELECT * FROM pragma_database_list",
        "BEGIN",
        "SELECT 1; SELECT 2",
        "SELECT load_extension('x')",
        "",
    ] {
        assert!(["Refused", "Error"].iter().any(|start| told(query).starts_with(start)), "{query}: {}", told(query));
    }
}

#[test]
fn a_stop_ends_an_endless_query() {
    let endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c";
    let stop = Stop::never().within(Duration::from_millis(50));
    assert_eq!(session(&[]).run(endless, 4096, &stop).unwrap_err().kind, crate::error::Kind::Timeout);
    assert_eq!(rows(&told("SELECT 1")), "1");
}
