//! Tables as programs write them.

use super::sample::MAX_SAMPLE_ROWS;
use super::*;
use proptest::prelude::*;

fn head(text: &str) -> Head {
    Head::find(text, Flow::Ended, Hints::default(), &[]).unwrap()
}

/// Each row with `/` between its cells, fed in blocks of `size` characters.
fn read(dialect: Dialect, body: &str, size: usize) -> Vec<String> {
    let mut rows = Vec::new();
    let mut visit = |text: &str, row: &Row| {
        let cells: Vec<_> = (0..row.cells.len()).map(|column| row.text(text, column)).collect();
        match row.kind {
            RowKind::Cells => rows.push(cells.join("/")),
            RowKind::Unreadable(_) => rows.push("!".into()),
            RowKind::Blank | RowKind::Decoration => {}
        }
        Ok::<(), ()>(())
    };
    let mut stream = Stream::new(dialect);
    for block in body.chars().collect::<Vec<_>>().chunks(size) {
        stream.feed(&String::from_iter(block), Flow::Open, &mut visit).unwrap();
    }
    stream.feed("", Flow::Ended, &mut visit).unwrap();
    rows
}

/// The names, and then the rows.
fn rows(text: &str) -> Vec<String> {
    let head = head(text);
    assert_eq!(head.doubt, None, "{text:?}");
    let rows = read(head.dialect, &text[head.body..], usize::MAX);
    assert_eq!(rows, read(head.dialect, &text[head.body..], 1), "{text:?}");
    [vec![head.names.join("/")], rows].concat()
}

#[test]
fn separated_and_drawn_forms_give_the_same_cells() {
    for form in [
        "id,note\n1,\"late, cold\"\n2,ok\n",
        "id;note\r1;late, cold\r2;ok",
        "id\tnote\r\n1\tlate, cold\r\n2\tok\r\n",
        "id|note\n1|late, cold\n2|ok\n(2 rows)\n",
        "id,note\n1,late\\, cold\n2,ok\n",
        "'id','note'\n1,'late, cold'\n2,'ok'\n",
        "db=> select a, b\n id |    note\n----+------------\n  1 | late, cold\n  2 | ok\n(2 rows)\n\nTime: 1,5 ms\n",
        "+----+------+\n| id | note |\n+----+------+\n|  1 | late, cold |\n|  2 | ok |\n+----+------+\n2 rows in set\n",
        "┌────┬────┐\n│ id │ note │\n├────┼────┤\n│ 1 │ late, cold │\n│ 2 │ ok │\n└────┴────┘\n",
        "# Notes\n\n| id | note |\n|-:|:-|\n| 1 | late, cold |\n|2|ok\n",
        "id | note\n--- | ---\n1 | late, cold\n2 | ok\n",
    ] {
        assert_eq!(rows(form), ["id/note", "1/late, cold", "2/ok"], "{form:?}");
    }
}

#[test]
fn drawn_cells_may_hold_bars_and_line_ends() {
    let psql = " a | b\n---+---\n x+| 1+\n y | 2+\n   | 3\n p|q | C++\n r | s | t\n(3 rows)\n";
    assert_eq!(rows(psql), ["a/b", "x\ny/1\n2\n3", "p|q/C++", "!"]);
    assert_eq!(rows("+---+---+\n| a | b |\n+---+---+\n| x\ny | 1 |\n+---+---+\n"), ["a/b", "x\ny/1"]);
    assert_eq!(rows("| a | b |\n|---|---|\n| x \\| y | 1 |\n| - | - |\n"), ["a/b", "x | y/1", "-/-"]);
    assert_eq!(rows(" name\n------\n Doe, Jo\n(1 row)\n"), ["name", "Doe, Jo"]);
    assert_eq!(rows("id,body\n1,\"see\n| a | b |\n|---|---|\n\"\n").len(), 2);
}

#[test]
fn quoting_is_settled_row_by_row() {
    for (separator, odd, cells) in [
        (",", "1,\"a 27\\\" screen, dim\",2\n", &["1/a 27\" screen, dim/2"][..]),
        (",", "1,\"27\\\", dim\",\"C:\\\\\"\n", &["1/27\", dim/C:\\"]),
        (",", "1,\"said \"hi, you\" twice\",2\n", &["1/said \"hi, you\" twice/2"]),
        (",", "1,\"C:\\dir\\\",2\n", &["1/C:\\dir\\/2"]),
        (",", "1,\"a \"\"b\"\", c\"\n", &["1/a \"b\", c"]),
        (",", "1,\"a, 48\"\",\"b, c\"\n", &["1/a, 48\"/b, c"]),
        (",", "1,\"a,\"b, c\"\n", &["!"]),
        (",", "1,a\rb,2\n", &["1/a\rb/2"]),
        (",", "1,\"open,2\n3,\"b\",4\n", &["!", "3/b/4"]),
        ("\t", "1\t\"Best ever\t2\n3\tok\t4\n5\t27\"\t6\n", &["1/\"Best ever/2", "3/ok/4", "5/27\"/6"]),
        ("\t", "1\t\"Best\t27\"\n", &["1/\"Best/27\""]),
        ("\t", "1\t2\t\"two\nlines\"\n", &["1/2/two\nlines"]),
    ] {
        for plain_rows in [0, 2 * MAX_SAMPLE_ROWS] {
            let above = format!("id,text,n\n{}", "7,x,8\n".repeat(plain_rows)).replace(',', separator);
            assert_eq!(rows(&format!("{above}{odd}"))[1 + plain_rows..], *cells, "{odd:?}");
        }
    }
}

#[test]
fn a_first_row_like_the_rest_is_no_header() {
    for data in
        ["T-1,28.83\nT-2,31\n", "Ann,1984\nBo,1991\n", "Ann,a@b.c\nBo,d@e.f\n", "a,bug\nb,idea\nc,bug\n", "5\n6\n"]
    {
        assert_eq!((head(data).doubt, head(data).body), (Some(Doubt::NoHeader { row: 1 }), 0), "{data:?}");
    }
    let sentences = "My order never arrived at all.\nThe app crashes when I open it\nIt was fine, thank you\n";
    assert_eq!(head(&sentences.replace(',', "")).doubt, Some(Doubt::NoHeader { row: 1 }));
    assert_eq!(head(&format!("What did you think of it?\n{}", sentences.replace(',', ""))).doubt, None);
    assert_eq!(head("Ann,#N/A,7\nBo,1,2\nCy,3,4\n").doubt, Some(Doubt::NoHeader { row: 1 }));
    for headed in
        ["land,2020,2021\nPeru,1,2\n", "0,1\n5,6\n", "item,2027-01\ntea,1\n", "at,1,2,3,4\nx,5,9,2,2\n", "a,b\nc,d\n"]
    {
        assert_eq!(head(headed).doubt, None, "{headed:?}");
    }
}

#[test]
fn hints_settle_what_is_in_doubt() {
    let find = |text, separator, no_header| Head::find(text, Flow::Ended, Hints { separator, no_header }, &[]).unwrap();
    let both = "item;price, net\ntea;1,5\n";
    assert_eq!(head(both).doubt, Some(Doubt::Separators(b',', b';')));
    assert_eq!(find(both, Some(b';'), false).names, ["item", "price, net"]);
    let colons = "id:name\n1:Ann\n2:Bo\n";
    assert_eq!(head(colons).doubt, Some(Doubt::RareSeparator(b':')));
    assert_eq!(find(colons, Some(b':'), false).doubt, None);
    assert_eq!(head("a#b#c, d\ne#f#g, h\ni#j#k, l\n").doubt, Some(Doubt::Separators(b',', b'#')));
    assert_eq!(head("3\n1.5,2.5\n2.5,3.1\n4.0,1.0\n").doubt, Some(Doubt::TitleAlone { row: 1 }));
    assert_eq!(head("SERIAL\nann;10.0.0.1\nbo;10.0.0.2\n").doubt, Some(Doubt::TitleAlone { row: 1 }));
    let titled = "New Dataset,Sample 22 by the analyst on Saturday\ncm,T\n4000.0,98.7\n3999.0,98.8\n";
    assert_eq!(head(titled).doubt, Some(Doubt::TitleOrHeader { row: 1 }));
    assert_eq!(Head::find(titled, Flow::Ended, Hints::default(), &["cm"]).unwrap().names, ["cm", "T"]);
    assert_eq!(rows(&titled.replace("Saturday", "Saturday, 11 May"))[0], "cm/T");
    let serialised = "1#\"s:\"\"a\"\";i:1;i:2\"\n".repeat(3);
    assert_eq!(head(&serialised).doubt, Some(Doubt::Separators(b';', b'#')));
    assert_eq!(head("id,\t\tname\n1,\t\tAnn\n").names, ["id", "name"]);
    assert!(head("a\tb\n1,5\t2,5\n").has_decimal_commas && !head("a\tb\n1,2\t0.5\n3\t0.25\n").has_decimal_commas);
    assert_eq!(find("a,b\nc,d\n", None, true).names, ["column 1", "column 2"]);
}

#[test]
fn a_header_is_read_where_it_is_said_to_be() {
    let names = |text| Head::at_first_line(text, Flow::Ended).map(|head| (head.names.join("/"), head.body));
    assert_eq!(names("user;password"), Some(("user/password".into(), 13)));
    assert_eq!(names("| a | b |\n+---+---+\n| 1 | 2 |\n"), Some(("a/b".into(), 20)));
    assert_eq!(names("password\n1,2\n"), None);
}

#[test]
fn tables_are_told_from_logs_prose_and_source() {
    let judge = |top: &str, row: &str| {
        let rows: String = (0..300).map(|number| row.replace('#', &number.to_string())).collect();
        is_table(&format!("{top}{rows}"), Flow::Open)
    };
    for (top, row) in [
        ("id,when,text\n", "#,2026-01-01 10:00:00,\"ERROR a, b\nmore\"\n"),
        ("Exported on Monday\n", "2026-01-01 10:00:00,#,0.5,ok\n"),
        ("", "#\tname\t0.5\n"),
        ("time;level\r", "10:00:00;INFO\r"),
        (" id | at\n----+----\n", " # | 2026-01-01 10:00:00\n"),
    ] {
        assert!(judge(top, row), "{row}");
    }
    for (top, row) in [
        ("", "2026-01-01 10:00:00,123 request # took 5 ms\n"),
        ("", "2026-01-01 10:00:00 | INFO | request #\n"),
        ("", "build\tRun tests\t2026-01-01T10:00:00.0000000Z step #\n"),
        ("", "Chapter #. It was late, and the error of his ways had not yet dawned on him.\n\n"),
        ("", "INSERT INTO t VALUES (#, 'a');\n"),
        ("", "call(a,#);\n"),
        ("", "{\"id\":#,\"title\":\"a\"}\n"),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n\n", "Paragraph # goes on about it.\n"),
    ] {
        assert!(!judge(top, row), "{row}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_a_spreadsheet_writes_is_read_back(cells in prop::collection::vec(["[a\\\\é,\"\n ]{0,5}x", "[a\\\\,\"\n]{0,5}"], 1..6)) {
        let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
        let body: String = cells.iter().map(|[one, other]| format!("{},{}\r\n", quoted(one), quoted(other))).collect();
        let expected: Vec<String> = cells.iter().map(|row| row.join("/")).collect();
        prop_assert_eq!(read(head("one,other\n").dialect, &body, 3), expected);
    }

    #[test]
    fn blocks_make_no_difference(
        top in prop::sample::select(&["a,b\n", "a\tb\r", "a|b\n", " a | b\n---+---\n", "| a |\n+---+\n", "| a |\n|---|\n"][..]),
        body in "[aé,\t|+\"\\\\ \r\n-]{0,40}",
        size in 1..5usize,
    ) {
        let dialect = head(top).dialect;
        prop_assert_eq!(read(dialect, &body, size), read(dialect, &body, usize::MAX));
        is_table(&body, Flow::Ended);
    }
}
