use crate::input::{Kind, document_of};

/// `%` in the row stands for its number.
#[track_caller]
fn assert_kind(kind: Kind, head: &str, row: &str) {
    let rows: String = (0..4000).map(|number| row.replace('%', &number.to_string())).collect();
    assert_eq!(document_of(format!("{head}{rows}").as_bytes()).unwrap().kind, kind, "{row}");
}

#[test]
fn logs_and_the_output_of_commands_are_logs() {
    for row in [
        "2026-01-01 10:00:00,123 INFO request % took 5 ms\n",
        "2026-01-01 10:00:00 the worker has finished its batch and is waiting\n",
        "2026-01-01 10:00:00 Error: the server has closed the connection\n",
        "10:00:00 INFO the worker has finished its batch and is waiting\n",
        "Jun  9 06:06:20 host sshd[%]: Failed password for root from the usual place\n",
        "build\tRun tests\t2026-01-01T10:00:00.0000000Z step %\n",
        "10.0.0.1 - - [01/Jan/2026:10:00:00 +0000] \"GET /% HTTP/1.1\" 200 5\n",
        "   Compiling crate% v1.0.0\n",
        "the worker has finished its batch and is waiting for more work\n",
        "/usr/share/doc/package%/README\n",
    ] {
        assert_kind(Kind::Log, "", row);
    }
    assert_kind(
        Kind::JsonLog,
        "",
        "{\"level\":\"INFO\",\"time\":\"2026-01-01T10:00:00Z\",\"message\":\"request %\"}\n",
    );
}

#[test]
fn what_people_wrote_or_said_is_no_log() {
    for row in [
        "Chapter %. It was late, and the error of his ways had not yet dawned on him.\n\n",
        "## Part %\n\nThe goods are delivered as agreed, and the buyer pays for them within a month of that.\n\n",
        "今天天气很好，我们一起去公园散步。\n",
        "[00:01:23] Ann: I think that we should ship it on Monday.\n",
        "00:01:23 so we went back and looked at it again\n",
        "Ann Lee  00:01:23\nI think that we should ship it on Monday, if the tests pass.\n\n",
        "[12/03/2026, 10:00:00] Ann: are you coming to the party tonight\n",
        "1/2/26, 10:00 - Ann: are you coming tonight\n",
        "%\n00:01:23,000 --> 00:01:25,000\nRun!\n\n",
    ] {
        assert_kind(Kind::Prose, "", row);
    }
    assert_kind(Kind::Source, "", "fn f%() {\n    panic!(\"exit code 1\");\n}\n");
    assert_kind(Kind::Source, "", "INSERT INTO t VALUES (%, '2026-01-01 10:00:00');\n");
    let genes = format!(">gene\n{}\n", "ACGT".repeat(20)).repeat(900);
    assert_ne!(document_of(genes.as_bytes()).unwrap().kind, Kind::Encoded);
    assert_kind(Kind::Diff, "", "diff --git a/% b/%\n@@ -1 +1 @@\n-10:00:00 INFO old\n+10:00:00 INFO new\n");
}

#[test]
fn data_with_times_in_it_is_no_log() {
    assert_kind(Kind::Table, "id,when,text\n", "%,2026-01-01 10:00:00,\"ERROR a, b\nmore\nand more\n\"\n");
    assert_kind(Kind::Table, "id,when,text\r", "%,2026-01-01 10:00:00,fine\r");
    assert_kind(Kind::Table, " id | when\n----+-----\n", "  % | 2026-01-01 10:00:00\n");
    assert_kind(Kind::Table, "", "%\tname\t0.5\n");
    assert_kind(Kind::Json, "[", "{\"id\":%,\"time\":\"10:00:00\"},");
    assert_kind(Kind::Json, "// saved\n[\n", " {\n  \"id\": %,\n  \"x\": NaN\n },\n");
    assert_kind(Kind::JsonLines, "", "{\"id\":%,\"time\":\"2026-01-01T10:00:00Z\",\"severity\":\"high\"}\n");
    assert_kind(Kind::Encoded, "Subject: scan\n\n", &format!("{}\n", "QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVo%".repeat(2)));
}
