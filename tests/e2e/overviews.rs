//! Which overview an input gets, and that it is read once, as it was.

use crate::large_input::{CAUSE, log};
use crate::sandbox;
use qq_kit::{Reply, Sandbox};

fn rows(head: &str, row: &str, count: usize) -> String {
    head.to_string() + &(0..count).map(|number| row.replace('#', &number.to_string())).collect::<String>()
}

fn prose(sentences: usize) -> String {
    rows("", "It was late on day #, and nobody in the house had thought to light a lamp.\n", sentences)
}

fn table(count: usize) -> String {
    rows("id,region,amount\n", "#,north,12.5\n", count)
}

#[track_caller]
fn coverage(qq: &Sandbox, arguments: &[&str], input: &str) -> String {
    let envelope = qq.qq(&[&["--json"], arguments].concat()).stdin(input).run().exits(0).json();
    envelope["coverage"].as_str().unwrap().into()
}

#[test]
fn each_kind_gets_its_overview_past_its_size() {
    let qq = sandbox();
    let page = format!("<!DOCTYPE html><html><script>{}</script><body><p>Hello</p></body></html>", "f();".repeat(9000));
    let notebook = format!("{{\n \"source\": \"plot()\",\n \"png\": \"{}\"\n}}", "iVBORw0KGgoAAAANSUhEUg".repeat(2000));
    for (input, wanted) in [
        (&log()[..(64 << 10) - 1], "whole"),
        (&log()[..64 << 10], "digest"),
        (&table(2000), "whole"),
        (&table(3000), "profile"),
        (&page, "text"),
        (&notebook, "text"),
        (&prose(2500), "whole"),
        (&prose(3000), "passages"),
    ] {
        assert_eq!(coverage(&qq, &["what is it?"], input), wanted, "{}", &input[..60]);
        assert!(wanted == "whole" || qq.api.last().text().len() < (35 << 10).min(input.len() / 2));
    }
}

#[test]
fn what_only_looks_like_a_log_is_not_digested() {
    let qq = sandbox();
    for (head, row, wanted) in [
        ("id,opened,body\n", "#,2026-01-01 10:00:00,\"It crashed.\nERROR: no disk\nPlease help\"\n", "profile"),
        ("", "{\"id\":#,\"time\":\"2026-01-01T10:00:00Z\",\"body\":\"It crashed\"}\n", "profile"),
        (
            " id |         at          | state\n----+---------------------+------\n",
            " # | 2026-01-01 10:00:00 | open\n",
            "profile",
        ),
        ("id,at,state\r", "#,2026-01-01 10:00:00,open\r", "profile"),
        ("", "[00:12:34] Ann: I think that we should ship it on day #.\n", "passages"),
        ("", "#\n00:12:34,000 --> 00:12:36,000\nRun!\n\n", "passages"),
    ] {
        assert_eq!(coverage(&qq, &["what is it?"], &rows(head, row, 8000)), wanted, "{row}");
    }
    let array = rows("[", "{\"id\":#,\"time\":\"2026-01-01T10:00:00Z\"},", 8000) + "{\"id\":0}]";
    assert_eq!(coverage(&qq, &["what is it?"], &array), "profile");
}

#[test]
fn a_recipe_and_a_small_model_get_whole_whatever_fits() {
    let qq = sandbox();
    for arguments in
        [&["-r", "summarize"][..], &["-m", "llama3", "what is it?"], &["--overflow", "split", "what is it?"]]
    {
        for (input, wanted) in [(&log()[..150_000], "whole"), (&table(9000), "whole"), (&prose(3000), "notes")] {
            assert_eq!(coverage(&qq, arguments, input), wanted, "{arguments:?}");
        }
    }
    assert_eq!(coverage(&qq, &["--overflow", "digest", "what is it?"], &table(3000)), "digest");
}

#[test]
fn any_number_of_files_share_the_room_and_each_is_judged_by_itself() {
    let qq = sandbox();
    for number in 1..=40 {
        let text = log()[..70_000].to_string() + if number == 33 { "\nFATAL: only here\n" } else { "\n" };
        qq.write(&format!("work/data/app-{number}.log"), text);
        qq.write(&format!("work/data/sales-{number}.csv"), table(3000));
    }
    qq.write("work/main.c", "int main(void) { return 7; }\n");
    qq.write("work/report.md", prose(3000));
    let outcome = qq.qq(&["--json", "what failed?", "data", "main.c", "report.md"]).run().exits(0).says_only("sending");
    assert_eq!(outcome.json()["coverage"], "digest");
    let request = qq.api.last();
    assert!(request.contents().concat().len() <= (32 << 10) + 30);
    for part in ["== data/app-33.log", "FATAL: only here", "3000 rows", "sales-9.csv: t", "return 7;", "light a lamp"] {
        assert!(request.mentions(part), "{part}");
    }
}

#[test]
fn a_follow_up_searches_a_large_folder_as_it_is_now() {
    let qq = sandbox();
    for number in 0..30 {
        qq.write(&format!("work/src/part{number}.rs"), rows("", "fn step_#() { work(); }\n", 500));
    }
    qq.write("work/src/fixture.csv", table(3000));
    let envelope = qq.qq(&["--json", "where is step_7?", "src"]).run().exits(0).json();
    assert!(envelope["coverage"] == "passages" && envelope["files"].as_array().unwrap().len() == 1);
    let first = qq.api.last().text();

    qq.api.script([Reply::text("@qq grep step_499\\b")]);
    qq.qq(&["-c", "and 499?"]).run().exits(0).is_quiet();
    assert!(qq.api.last().text().starts_with(&first) && qq.api.last().mentions("30 lines match"));
    qq.write("work/src/new.rs", "fn brand_new() {}\n");
    qq.qq(&["-c", "where is brand_new?"]).run().exits(0).says_only("passages");
    assert!(qq.api.last().mentions("fn brand_new() {}"));
}

#[test]
fn a_generated_manual_leaves_a_folder_source_and_saved_pages_are_searched_as_their_text() {
    let qq = sandbox();
    for number in 0..8 {
        let body = rows("", "<p class=\"wide\">It was late on day #, and nobody had lit a lamp.</p>\n", 900);
        qq.write(&format!("work/repo/site/{number}.html"), format!("<!DOCTYPE html><html><body>{body}</body></html>"));
    }
    qq.api.script([Reply::text("@qq lines 1-2 repo/site/3.html, as text")]);
    qq.qq(&["who lit the lamp?", "repo"]).run().exits(0).says_only("passages");
    assert!(qq.api.last().mentions("Lines 1-2.\n1: It was late on day 0") && !qq.api.last().mentions("wide"));

    qq.write("work/repo/main.rs", "fn light_lamp() {}\n");
    qq.write("work/repo/fixture.csv", table(3000));
    qq.qq(&["where is light_lamp?", "repo"]).run().exits(0).says_only("sending passages:");
}

#[test]
fn counting_is_offered_where_there_is_much_to_count() {
    let qq = sandbox();
    let lines = |count| rows("", "10:00:00 INFO request #\n", count);
    for (input, sql, grep) in
        [(table(20), false, false), (table(21), true, false), (lines(200), false, false), (lines(201), true, true)]
    {
        qq.qq(&["how many?"]).stdin(input).run().exits(0).is_quiet();
        let offers = ["sql", "grep", "read-all"].map(|verb| qq.api.last().mentions(&format!("\n@qq {verb}")));
        assert_eq!(offers, [sql, grep, false]);
    }
    qq.qq(&["--unless", "any error?"]).stdin(table(100)).run();
    assert!(!qq.api.last().mentions("@qq"));
}

#[test]
fn read_all_gives_the_input_if_it_fits_and_else_parts_with_the_header() {
    let qq = sandbox();
    qq.api.script([Reply::text("@qq read-all")]);
    let envelope = qq.qq(&["--json", "as JSON"]).stdin(table(3000)).run().exits(0).json();
    assert_eq!(envelope["look_ups"], serde_json::json!(["@qq read-all"]));
    assert!(qq.api.count() == 2 && qq.api.last().mentions(&table(3000)));

    qq.api.script([Reply::text("@qq read-all")]);
    qq.qq(&["as JSON"]).stdin(table(80_000)).run().exits(0).says("for about $");
    let parts: Vec<String> =
        qq.api.requests().iter().filter(|one| one.mentions("This is part")).flat_map(|one| one.contents()).collect();
    assert!(parts.len() > 5 && parts.iter().all(|part| part.starts_with("id,region,amount\n")));
    assert_eq!(parts.concat().matches(",north,").count(), 80_000);
}

#[test]
fn a_log_with_no_question_is_explained() {
    let qq = sandbox();
    qq.write("work/app.log", "started\nfailed\n");
    qq.write("work/notes.md", "Hello\n");
    qq.qq(&["-f", "app.log"]).run().exits(0).is_quiet();
    qq.qq(&[]).stdin(log()).run().exits(0).says_only("digest");
    assert!(qq.api.requests().iter().all(|request| request.question().starts_with("Explain this log")));
    qq.qq(&["-f", "notes.md"]).run().fails(11, "no question");
}

#[test]
fn a_log_that_is_being_written_to_or_rotated_is_read_as_it_was() {
    let qq = sandbox();
    let path = qq.write("work/live.log", log().repeat(6));
    let script = "while :; do echo '10:00:00 INFO more'; sleep 0.002; done >> live.log & trap \"kill $!\" EXIT
        for try in 1 2 3; do qq -f live.log why || exit; done";
    qq.bash(script).run().exits(0);

    qq.api.model(move |request| match request.mentions("The results:") {
        true => Reply::text("done"),
        false => std::fs::write(&path, "").map(|()| Reply::text("@qq grep FATAL")).unwrap(),
    });
    qq.qq(&["-f", "live.log", "why?"]).run().prints("done\n");
    assert!(qq.api.last().mentions("6 lines match"));
}

#[test]
fn a_piped_log_outlasts_an_edit_of_the_file_beside_it() {
    let qq = sandbox();
    qq.write("work/main.c", "int before;\n");
    qq.qq(&["-f", "main.c", "why?"]).stdin(log()).run().exits(0);
    qq.write("work/main.c", "int after;\n");
    for question in ["and now?", "and again?"] {
        qq.api.script([Reply::text("@qq grep request 3456 ")]);
        let outcome = qq.qq(&["-c", question]).run().exits(0);
        assert!(!outcome.stderr.contains("no longer") && !qq.api.last().mentions("no longer"));
        assert!(["int after;", CAUSE, "1 line matches"].iter().all(|part| qq.api.last().mentions(part)));
    }
}

#[test]
fn nuls_in_a_log_are_ordinary_at_any_size() {
    let qq = sandbox();
    for size in [2000, 700_000, 880_000] {
        let log = log();
        let (start, rest) = log.split_at(1000);
        for input in
            [format!("{start}\0{}", &rest[..size]), format!("{}{start}{}", "\0".repeat(600_000), &rest[..size])]
        {
            qq.qq(&["why?"]).stdin(input).run().exits(0);
            assert!(qq.api.last().mentions("request 1 was served") && !qq.api.last().mentions("␀␀"));
        }
    }
}

#[test]
fn the_named_encoding_is_the_one_that_is_read() {
    let qq = sandbox();
    qq.qq(&["--encoding", "windows-1252", "what?"]).stdin(b"caf\xe9 \x80\n").run().exits(0).is_quiet();
    qq.qq(&["--encoding", "utf-16le", "what?"]).stdin(b"c\0a\0f\0\xe9\0 \0\xac\x20\n\0").run().exits(0).is_quiet();
    assert!(qq.api.requests().iter().all(|request| request.contents() == ["café €\n"]));
}

#[test]
fn a_file_that_an_early_turn_holds_is_still_there_after_a_digest() {
    let qq = sandbox();
    qq.write("work/small.py", "print('early')\n");
    qq.qq(&["what is this?", "small.py"]).run().exits(0);
    qq.qq(&["-c", "why?"]).stdin(log()).run().exits(0);
    qq.qq(&["-c", "and more?"]).run().exits(0);
    assert!(qq.api.last().mentions("print('early')") && qq.api.last().mentions(CAUSE));
}

#[test]
fn a_follow_up_is_told_what_its_tables_are_called_now() {
    let qq = sandbox();
    qq.write("work/a.csv", table(30));
    qq.bash("qq 'how many?' a.csv <(echo 'city,people'; echo 'Oslo,7'; echo 'Bergen,3')").run().exits(0);
    qq.qq(&["-c", "and now?"]).run().exits(0);
    let names = qq.api.last().contents().pop().unwrap();
    assert!(names.contains("== a.csv\nTable t2"), "{names}");

    qq.qq(&["--pool", "stop"]).run().exits(0);
    qq.api.script([Reply::text("@qq sql SELECT sum(amount) FROM t")]);
    qq.qq(&["-c", "the sum?"]).run().exits(0);
    assert!(qq.api.last().mentions("== a.csv\nTable t:") || qq.api.last().mentions("Table t: 30 rows"));
    assert!(qq.api.last().contents().pop().unwrap().contains("375"));
}

#[test]
fn nothing_is_counted_in_what_was_truncated_and_a_refused_read_stays_refused() {
    let qq = sandbox();
    qq.qq(&["--overflow", "truncate", "how many?"]).stdin(table(30_000)).run().exits(0).says_only("start and end");
    qq.qq(&["-c", "exactly?"]).run().exits(0);
    assert!(qq.api.requests().iter().all(|request| request.mentions("left out") && !request.mentions("@qq")));

    qq.api.script([Reply::text("@qq read-all"), Reply::text("@qq read-all")]);
    qq.qq(&["--max-total", "300KB", "list them"]).stdin(log()).run().exits(0).says("would allow it");
    assert!(qq.api.last().contents().pop().unwrap().starts_with("Refused"));
}

#[test]
fn a_password_in_the_table_of_a_page_of_any_size_stays_here() {
    let qq = sandbox();
    for padding in [0, 9000] {
        let table = "<table><tr><th>user<th>password<tr><td>bob<td>Tr0ub4dor3x</table>";
        qq.api.script([Reply::text("@qq grep bob")]);
        let page = format!("<!DOCTYPE html><html><body>{table}{}</body></html>", "<br>\n".repeat(padding));
        qq.qq(&["who is there?"]).stdin(page).run().exits(0);
    }
    assert!(qq.api.requests().iter().all(|request| request.mentions("bob") && !request.mentions("Tr0ub")));
}

#[test]
fn a_file_with_no_sign_of_a_log_is_sent_whole_while_it_fits() {
    let qq = sandbox();
    for (name, row) in [("numbers.txt", "#.125\n"), ("de.po", "msgid \"at 10:00:00\"\n"), ("words", "apple pear #\n")] {
        qq.write(&format!("work/{name}"), rows("", row, 10_000));
        assert_eq!(qq.qq(&["--json", "-f", name, "translate"]).run().exits(0).json()["coverage"], "whole", "{name}");
    }
}

#[test]
fn thousands_of_files_are_all_read_and_stay_in_order() {
    let qq = sandbox();
    for number in 0..2100 {
        qq.write(&format!("work/src/{number:04}.py"), format!("value = {number}\n") + &"# a comment\n".repeat(9));
    }
    qq.write("work/src/2099.py", "value = 2099\nDB_PASSWORD = \"Kq92tr0ub4dorA\"\n");
    qq.write("work/src/0000.py", "value = 0\nlogin(\"Kq92tr0ub4dorA\")\n");
    let in_order = "SELECT count(*), sum(text = 'value = ' || place) FROM \
        (SELECT text, row_number() OVER () - 1 AS place FROM lines WHERE n = 1)";
    qq.api.script([Reply::text(format!("@qq grep login\n@qq sql {in_order}"))]);
    qq.qq(&["who logs in?", "src"]).run().exits(0);
    let results = qq.api.last().contents().pop().unwrap();
    assert!(results.contains("login(\"[secret:") && results.matches("2100").count() == 2, "{results}");
}
