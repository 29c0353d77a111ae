//! `--csv`, with `--field`, `--label` and `--against`.

use crate::{sandbox, utf16};
use qq_kit::{Reply, Sandbox, wait_until};
use serde_json::json;

const TICKETS: &str =
    "id,body,kind\n1,\"It crashes, \"\"again\"\"\nand again\",bug\n2,Charged twice,billing\n3,Hello,bug\n";

/// A model that spells its labels carelessly.
fn labelling() -> Sandbox {
    let qq = sandbox();
    let label = |row: &str| match row {
        _ if row.contains("crashes") => json!("Bug."),
        _ if row.contains("Charged") => json!("BILLING"),
        _ => json!("other"),
    };
    qq.api.model(move |request| Reply::records(request, label));
    qq
}

#[test]
fn a_table_gains_a_column_of_labels() {
    let qq = labelling();
    qq.qq(&["--csv", "--field", "BODY", "--label", "bug,billing,other", "q"]).stdin(TICKETS).run().is_quiet().prints(
        "id,body,kind,answer\n1,\"It crashes, \"\"again\"\"\nand again\",bug,bug\n2,Charged twice,billing,billing\n\
         3,Hello,bug,other\n",
    );
    let first = r#"["It crashes, \"again\"\nand again"]"#;
    assert!(qq.api.last().mentions(">\ncolumns [\"body\"]\n1 ["));
    assert_eq!(qq.api.last().records()[0], (1, first.into()));
    assert_eq!(qq.api.count(), 1);
}

#[test]
fn a_spreadsheets_table_is_asked_about_as_a_clean_one_and_saved_as_it_was() {
    let qq = sandbox();
    let filter = |table: &[u8]| qq.qq(&["--csv", "--if", "q"]).stdin(table).run().exits(0);
    filter(b"note,sum\n\"yes\nplease\",\"1,5\"\nno,2\n").stdout_is("note,sum\n\"yes\nplease\",\"1,5\"\n");
    let clean = qq.api.last().records();

    let passed = "\u{feff}Orders;\r\n;\r\nnote;sum\r\n\"yes\r\nplease\";1,5\r\n";
    filter(format!("{passed}no;2\r\n;\r\n").as_bytes()).stdout_is(passed).says_only("the header is row 3");
    assert_eq!(qq.api.last().records(), clean);

    let passed = "note\tsum\r\n\"yes\r\nplease\"\t1,5\r\n";
    assert_eq!(filter(&utf16(&format!("{passed}no\t2"))).bytes, utf16(passed));
    assert_eq!(qq.api.last().records(), clean);
}

#[test]
fn a_schema_adds_its_fields_under_free_names_and_starts_no_formula() {
    let qq = sandbox();
    qq.api.model(|request| Reply::records(request, |_| json!({"n": -3, "id": "=cmd()", "kind": "b"})));
    let run = qq.qq(&["--csv", "--schema", "id, n int, kind a|b", "q"]).stdin("id;text\r\n1;x\r\n\r\n2\r\n").run();
    run.prints("id;text;id_2;n;kind\r\n1;x;'=cmd();-3;b\r\n\r\n2;;'=cmd();-3;b\r\n");
}

#[test]
fn a_label_that_is_not_allowed_is_asked_again_and_never_printed() {
    let qq = sandbox();
    qq.api.script([Reply::text("1 bug\n2 refund request"), Reply::text("2 Billing")]);
    let label = || qq.qq(&["--csv", "--label", "bug,billing", "q"]).stdin("text\na\nb\n").run();
    label().prints("text,answer\na,bug\nb,billing\n");
    assert_eq!(qq.api.last().records().len(), 1);
    qq.api.model(|_| Reply::text("1 bug\n2 refund request"));
    label().exits(10).stdout_is("text,answer\na,bug\nb,\n").says_only("record 2 failed");
}

#[test]
fn a_bad_row_keeps_its_place_and_a_bad_table_costs_nothing() {
    let qq = labelling();
    qq.qq(&["--csv", "--field", "text", "q"]).stdin(TICKETS).run().fails(11, "the header has id, body, kind");
    qq.qq(&["--csv", "q"]).stdin("a;b,c\n1;2,3\n").run().fails(11, "--separator");
    qq.qq(&["--csv", "q"]).stdin("a,b\n").run().prints("a,b,answer\n");
    qq.qq(&["--csv", "--if", "q"]).stdin("a,b\n").run().exits(1).stdout_is("");
    assert_eq!(qq.api.count(), 0);
    let run = qq.qq(&["--csv", "q"]).stdin("id,body\n1,\"open\n2,Charged\n").run().exits(10);
    run.stdout_is("id,body,answer\n1,\"open\",\n2,Charged,BILLING\n").says_only("record 1 failed: it opens a quote");
}

#[test]
fn against_keeps_its_column_from_the_model_and_reports_the_accuracy() {
    let qq = labelling();
    let run = qq.qq(&["--csv", "--label", "bug,billing,other", "--against", "Kind", "q"]).stdin(TICKETS).run();
    run.exits(0).says("66.7%: 2 of 3").says("1 × bug answered as other").says("record 3: bug answered as other");
    assert_eq!(qq.api.last().records()[1].1, r#"["2","Charged twice"]"#);
}

#[test]
fn a_run_that_stops_early_still_scores_the_finished_rows() {
    let qq = sandbox();
    qq.api.say("1 bug");
    qq.api.model(|_| Reply::error(404, "not_found_error", "model: gone"));
    let arguments = ["--csv", "--label", "bug,billing,other", "--against", "Kind", "--batch", "1", "-j", "1", "q"];
    qq.qq(&arguments).stdin(TICKETS).run().exits(10).says("100.0%: 1 of 1");
}

#[test]
fn the_cache_knows_a_row_by_what_was_sent() {
    let qq = labelling();
    let label = |table: &str| qq.qq(&["--csv", "--field", "body", "--cache", "--json", "q"]).stdin(table).run();
    label(TICKETS).exits(0);
    let lines = label("body;owner\r\nCharged twice;Ann\r\nNew;Bo\r\n").exits(0).json_lines();
    assert_eq!([&lines[0]["answer"], &lines[1]["answer"]], ["BILLING", "other"]);
    assert_eq!(qq.api.last().records(), [(2, r#"["New"]"#.into())]);
}

#[test]
fn secrets_in_cells_stay_here_and_come_back_as_they_were() {
    let qq = sandbox();
    let secrets = ["Kq4zebra71x", "Vx81plover7", r"Tr0ub\4dor9x"];
    let table = format!(
        "password,config\n{},\"host=db\nDB_PASSWORD=\"\"{}\"\"\nport=1\"\n{},none\n",
        secrets[0], secrets[1], secrets[2]
    );
    let cells = |row: &str| {
        let row: serde_json::Value = serde_json::from_str(row).unwrap();
        json!(format!("{} {}", row[0].as_str().unwrap(), row[1].as_str().unwrap()))
    };
    qq.api.model(move |request| Reply::records(request, cells));
    let lines = qq.qq(&["--csv", "--json", "q"]).stdin(table).run().exits(0).says("3 secrets").json_lines();
    assert!(!["zebra", "plover", "4dor"].iter().any(|part| qq.api.last().mentions(part)));
    assert_eq!(lines[0]["answer"], format!("{} host=db\nDB_PASSWORD=\"{}\"\nport=1", secrets[0], secrets[1]));
    assert_eq!(lines[1]["answer"], format!("{} none", secrets[2]));
}

#[test]
fn a_live_table_is_answered_as_it_comes() {
    let qq = labelling();
    let mut running = qq.qq(&["--csv", "q"]).open_stdin().spawn();
    running.feed("id,body\n1,Charged\n2,\"two\n");
    wait_until("the first row is answered", || running.stdout() == "id,body,answer\n1,Charged,BILLING\n");
    running.feed("lines\"\n");
    running.finish().prints("id,body,answer\n1,Charged,BILLING\n2,\"two\nlines\",other\n");
}

#[test]
fn every_dialect_sends_the_same_rows() {
    let qq = labelling();
    for table in [
        "id|note\n1|27\" screen, dim\n2|Charged\n",
        "id,note\n1,\"27\\\" screen, dim\"\n2,Charged\n",
        " id |      note\n----+-----------------\n  1 | 27\" screen, dim\n  2 | Charged\n(2 rows)\n\n",
        "| id | note |\n|---|---|\n| 1 | 27\" screen, dim |\n| 2 | Charged |\n",
    ] {
        let lines = qq.qq(&["--csv", "--json", "q"]).stdin(table).run().exits(0).json_lines();
        let sent = [(1, r#"["1","27\" screen, dim"]"#.into()), (2, r#"["2","Charged"]"#.into())];
        assert_eq!(qq.api.last().records(), sent, "{table}");
        assert_eq!((lines.len(), &lines[1]["text"]), (2, &json!(r#"{"id":"2","note":"Charged"}"#)));
    }
    let unquoted = "id\tnote\n1\t\"Best ever\n2\tCharged\n3\t27\"\n";
    let answered = "id\tnote\tanswer\n1\t\"Best ever\tother\n2\tCharged\tBILLING\n3\t27\"\tother\n";
    qq.qq(&["--csv", "q"]).stdin(unquoted).run().prints(answered);
}

#[test]
fn a_table_in_doubt_costs_nothing_and_its_option_settles_it() {
    let qq = labelling();
    let rows = "7,x\r\n".repeat(20_000);
    for (table, option, answered) in [
        (b"T-1,28.83\nT-2,31\n".to_vec(), &["--no-header"][..], "T-1,28.83,other\nT-2,31,other\n".into()),
        (b"a;b,c\n1;2,5\n".into(), &["--separator", ";"], "a;b,c;answer\n1;2,5;other\n".into()),
        (
            [b"id,name\r\n", rows.as_bytes(), b"8,Caf\xe9\r\n"].concat(),
            &["--encoding", "windows-1252"],
            format!("\u{feff}id,name,answer\r\n{}8,Café,other\r\n", rows.replace('x', "x,other")),
        ),
    ] {
        let requests = qq.api.count();
        qq.qq(&["--csv", "q"]).stdin(&table).run().fails(11, option[0]);
        assert_eq!(qq.api.count(), requests);
        qq.qq(&[&["--csv", "q"], option].concat()).stdin(&table).run().prints(&answered);
    }
    assert!(qq.api.last().mentions("Café"));
}

#[test]
fn a_filter_passes_original_bytes_and_no_top_without_a_row() {
    let qq = sandbox();
    let filter = |table: &[u8]| qq.qq(&["--csv", "--encoding", "latin1", "--if", "q"]).stdin(table).run();
    filter(b"Monthly report\nid,note\n1,no\n").exits(1).stdout_is("");
    assert_eq!(filter(b"id,note\n1,no\n2,yes caf\xe9\n").exits(0).bytes, b"id,note\n2,yes caf\xe9\n");
}

#[test]
fn records_come_from_a_named_file_even_if_it_is_packed() {
    let qq = labelling();
    qq.write("work/tickets.csv", "id,body\n1,Charged\n");
    qq.write("work/tickets.json", "[\n {\"body\": \"Charged\"}\n]\n");
    qq.qq(&["--jsonl", "q", "tickets.json"]).run().prints("{\"body\":\"Charged\",\"answer\":\"BILLING\"}\n");
    let pack = "tar czf all.tgz tickets.csv tickets.json && gzip tickets.csv";
    assert!(qq.command("sh").args(["-c", pack]).status().unwrap().success());
    qq.qq(&["--csv", "q", "tickets.csv.gz"]).run().prints("id,body,answer\n1,Charged,BILLING\n");
    qq.qq(&["--files", "q"]).stdin("tickets.csv.gz\n").run().prints("tickets.csv.gz\tBILLING\n");
    qq.qq(&["--csv", "q", "all.tgz"]).run().fails(11, "tar");
}
