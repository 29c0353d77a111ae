//! Tables.

use super::*;

const ROWS: [&str; 2] = [r#"{"id":"1","body":"a, \"b\"\nc"}"#, r#"{"id":"2","body":"é語"}"#];

fn rows(input: impl AsRef<[u8]>) -> Vec<String> {
    subjects(&complete(Format::Csv), input).into_iter().filter(|subject| !subject.is_empty()).collect()
}

fn answer(input: &str, answer: &str) -> String {
    map(Format::Csv, input, Columns::Answer, answer)
}

#[test]
fn saved_forms_give_the_same_rows_even_to_a_filter() {
    let clean = "id,body\n1,\"a, \"\"b\"\"\nc\"\n2,é語\n";
    let with = |separator: &str| clean.replace(',', separator).replace(&format!("a{separator}"), "a,");
    let forms = [
        clean.to_string(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace("y\n", "y\r\r\n").replace("\"\n2", "\"\r\r\n2"),
        clean.trim_end().into(),
        with(";"),
        with("\t"),
        with(", "),
        format!("sep=|\n{}", with("|")),
        format!("\"sep=;\"\r\nTickets\n{}", with(";")),
        format!("Tickets\n{clean}"),
        format!("Tickets,\n,\n{clean},\n \n"),
        format!("\n\nOpen tickets, March\n\n{}", with(";")),
        format!("# Exported: Monday, May 3, 2027\n# Source: desk\n{clean}"),
        "\"id\",\"body \",\n\"1\",\"a, \"\"b\"\"\nc\",\n\n\"2\",\"é語\",,\n".into(),
    ];
    for form in forms {
        assert_eq!(rows(&form), ROWS, "{form:?}");
    }
    assert_eq!(rows(utf16(&with("\t").replace('\n', "\r\n"))), ROWS);
}

#[test]
fn the_header_is_found_below_details_and_group_names() {
    let row = r#"{"date":"1.5.27","text":"rent","sum":"-700,5","note":""}"#;
    let table = "date;text;sum;note\n1.5.27;rent;-700,5;\n";
    for above in ["Account;Savings\nOwner;Shop\n\n", "Account;4711;;\n;;;\n", "Details;;Values;\n", ";Report;;\n;;;\n"]
    {
        assert_eq!(rows(format!("{above}{table}")), [row], "{above:?}");
    }
    assert_eq!(rows("Sales,,\n,,\nitem,2027-01,2027-02\ntea,1,2\n"), [r#"{"item":"tea","2027-01":"1","2027-02":"2"}"#]);
}

#[test]
fn no_row_is_taken_for_the_header() {
    assert_eq!(rows(",name\nx,Ann\ny,Bo\n").len(), 2);
    assert_eq!(rows("a,b\nc,d,e\nf,g,h\n").len(), 2);
    assert_eq!(rows("a,b\n\nc,d,e\nf,g\n").len(), 2);
    assert_eq!(rows("#,name\nx,Ann,more\ny,Bo\n").len(), 2);
    assert_eq!(rows("#id,name\nx,Ann,more\ny,Bo\n").len(), 2);
    assert_eq!(rows("# first name; last name\nAnn; Li;\nBo; Wu;\n").len(), 2);
    assert_eq!(rows("text\none\ntwo\nwith a\ttab\n").len(), 3);
    assert_eq!(rows("id,tags\n1,a;b;c\n2,d;e;f\n").len(), 2);
    assert_eq!(rows("land,2020,2021\nPeru,1,2\n").len(), 1);
    assert_eq!(rows("0,1\n5,6\n").len(), 1);
    assert_eq!(rows("a,b\nx,y\rz,w\n"), ["!it holds rows that end in CR alone"]);
    assert_eq!(rows("text,\nsome,note\nmore,\nyet more,\n").len(), 3);
}

#[test]
fn one_column_is_not_split_at_its_commas() {
    assert_eq!(rows("name\nDoe, Jo\nRoe, Al\n"), [r#"{"name":"Doe, Jo"}"#, r#"{"name":"Roe, Al"}"#]);
    assert_refused(&layout(Format::Csv), "name\n\nDoe, Jo\nRoe, Al\n", "may be a title");
    assert_eq!(rows("text\nfine\nok,thanks\n").len(), 2);
    assert_eq!(answer("text\nwell, \"ok\"\n\"a\nb\"\n", "x"), "text,answer\n\"well, \"\"ok\"\"\",x\n\"a\nb\",x\n");
    assert_eq!(answer("price\n12,5\n3,25\n", "x"), "price;answer\n12,5;x\n3,25;x\n");
}

#[test]
fn what_is_ambiguous_is_named_and_a_field_settles_it() {
    let csv = layout(Format::Csv);
    assert_refused(&csv, "item;price, net\ntea;1,5\n", "commas and semicolons");
    assert_eq!(subjects(&with_fields(Format::Csv, &["item"]), "item;price, net\ntea;1,5\n"), [r#"{"item":"tea"}"#]);
    assert_refused(&csv, "tags\na,b\nc,d\n", "row 1 may be a title");
    assert_eq!(subjects(&with_fields(Format::Csv, &["tags"]), "tags\na,b\nc,d\n").len(), 2);
    assert_eq!(subjects(&with_fields(Format::Csv, &["b"]), "tags\na,b\nc,d\n"), [r#"{"b":"d"}"#]);
    assert_refused(&csv, "Sales\n1,a,b\n2,c,d\n3,e,f\n", "row 1 is a title");
    assert_refused(&csv, "1,Ann\n2,Bo\n", "no header");
    assert_refused(&csv, "id,\"name\n1,Ann\n", "a quote in row 1 is never closed");
    assert_refused(&csv, "{\"a\":1,\"b\":2}\n", "--jsonl");
    assert_refused(&csv, "```csv\na,b\n1,2\n```\n", "code fence");
    assert_refused(&with_fields(Format::Csv, &["bug"]), "id,kind\n1,bug\n2,x\n", "`bug`: the header has id, kind");
}

#[test]
fn repeated_empty_and_missing_names_hide_no_cell() {
    let table = "a,a,,a_2\n1,2,3,4,5\n6\n";
    let expected = [
        r#"{"a":"1","a_3":"2","column 3":"3","a_2":"4","column 5":"5"}"#,
        r#"{"a":"6","a_3":"","column 3":"","a_2":""}"#,
    ];
    assert_eq!(rows(table), expected);
    assert_eq!(
        subjects(&with_fields(Format::Csv, &["Column 3", "A"]), table)[0],
        r#"{"column 3":"3","a":"1","a_3":"2"}"#
    );
    assert_eq!(answer(table, "x"), "a,a,,a_2,answer\n1,2,3,4,x,5\n6,,,,x\n");
}

#[test]
fn the_expected_answer_is_kept_from_the_model() {
    let layout = Layout { against: Some("KIND".into()), ..layout(Format::Csv) };
    let records = read(&layout, "body,Kind\nslow, bug \nhello,\n");
    assert_eq!(describe(&records), [r#"{"body":"slow"}"#, r#"{"body":"hello"}"#]);
    assert_eq!(records.iter().map(|record| record.expected.as_deref()).collect::<Vec<_>>(), [Some("bug"), None]);
    assert_refused(&Layout { fields: vec!["kind".into()], ..layout }, "body,Kind\na,b\n", "nothing to ask");
}

#[test]
fn an_unclosed_quote_fails_its_row_and_spares_the_rest() {
    for rest in ["2,b\n3,c\n", "2,\"b\"\n3,c\n"] {
        let table = format!("id,body\n1,\"a\n{rest}");
        let expected =
            ["!it opens a quote that is never closed", r#"{"id":"2","body":"b"}"#, r#"{"id":"3","body":"c"}"#];
        assert_eq!(rows(&table), expected);
        assert!(answer(&table, "x").starts_with("id,body,answer\n1,\"a\",\n2,"));
    }
    assert_eq!(rows("id,body\n1,\"Hi\" is 5\" long\n"), [r#"{"id":"1","body":"\"Hi\" is 5\" long"}"#]);
}

#[test]
fn a_legacy_encoding_must_be_named_and_is_written_as_utf_8() {
    let table = b"id;text\r\n1;Caf\xe9\r\n";
    assert_refused(&layout(Format::Csv), table, "record 1 is not UTF-8; name its encoding, as in --encoding");
    let named = Layout { encoding: Some(encoding_rs::WINDOWS_1252), ..layout(Format::Csv) };
    assert_eq!(map_bytes(&named, table, Columns::Answer, "語"), "\u{feff}id;text;answer\r\n1;Café;語\r\n".as_bytes());
    // The second byte of this character is a bar.
    let japanese = Layout { encoding: Some(encoding_rs::SHIFT_JIS), ..layout(Format::Csv) };
    assert_eq!(subjects(&japanese, b"id|text\n1|\x83\x7c\n"), [r#"{"id":"1","text":"ポ"}"#]);
}

#[test]
fn a_drawn_table_is_written_as_it_was_drawn() {
    for (table, expected) in [
        (
            " id | note\n----+------\n  1 | a\n  2 | b   +\n    | c\n(2 rows)\n\n",
            " id | note | answer\n----+------+--------\n  1 | a    | x¦ y\n  2 | b   +| x¦ y\n    | c    |\n(2 rows)\n\n",
        ),
        (
            "+----+---+\n| id | n |\n+----+---+\n|  1 | a |\n+----+---+\n",
            "+----+---+--------+\n| id | n | answer |\n+----+---+--------+\n|  1 | a | x¦ y   |\n+----+---+--------+\n",
        ),
        ("| id | n |\n|---|---|\n| 1 | a |\n", "| id | n | answer |\n|---|---|--------|\n| 1 | a | x\\| y  |\n"),
        ("id|note\n1|late, cold\n(1 row)\n", "id|note|answer\n1|late, cold|\"x|\ny\"\n(1 row)\n"),
    ] {
        assert_eq!(answer(table, "x|\ny"), expected);
    }
}

#[test]
fn a_table_without_a_header_gets_none() {
    let layout = Layout { hints: crate::table::Hints { no_header: true, separator: None }, ..layout(Format::Csv) };
    assert_eq!(subjects(&layout, "a,b\nc,d\n")[0], r#"{"column 1":"a","column 2":"b"}"#);
    assert_eq!(map_bytes(&layout, "a,b\nc\n", Columns::Answer, "x"), b"a,b,x\nc,,x\n");
}

#[test]
fn a_row_that_cannot_be_sent_keeps_its_cells() {
    let large = "x".repeat(9000);
    let table = format!("a,b\n1,{large}\n2,\0\n3,c\n");
    assert_eq!(answer(&table, "y"), format!("a,b,answer\n1,{large},\n2,\0,y\n3,c,y\n"));
    assert_eq!(subjects(&with_fields(Format::Csv, &["a"]), &table), [r#"{"a":"1"}"#, r#"{"a":"2"}"#, r#"{"a":"3"}"#]);
}

#[test]
fn the_output_is_saved_as_the_input_was() {
    let table = "sep=;\r\nSales;\r\nitem;Answer\r\ntea;1,5\r\n\r\n;\r\nrum;2";
    let expected =
        "sep=;\r\nSales;\r\nitem;Answer;answer_2;n\r\ntea;1,5;\"a;b\";-0,25\r\n\r\n;;;\r\nrum;2;\"a;b\";-0,25\r\n";
    let written =
        map_bytes(&layout(Format::Csv), utf16(table), fields(&["answer", "n"]), r#"{"n":-0.25,"answer":"a;b"}"#);
    assert_eq!(written, utf16(expected));
    assert_eq!(answer("a,b", "x"), "a,b,answer\n");
    assert_eq!(answer("\n\n", "x"), "");
    assert_eq!(map(Format::Csv, "a\nb\n", Columns::Json, r#"["x", 1]"#), "a,answer\nb,\"[\"\"x\"\",1]\"\n");
}

#[test]
fn an_added_cell_starts_no_formula() {
    let cell = |text: &str| answer("a\nb\n", text).replace("a,answer\nb,", "");
    for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-inf", "＝1"] {
        assert_eq!(cell(formula), format!("'{formula}\n"));
    }
    assert_eq!(cell(" \n=1"), "\"' \n=1\"\n");
    assert_eq!(cell("\x1b[m=1"), "'=1\n");
    assert_eq!(["-5", "-1.5e3", "+2%"].map(cell), ["-5\n", "-1.5e3\n", "+2%\n"]);
    assert_eq!(map(Format::Csv, "a\n", fields(&["=x"]), ""), "a,'=x\n");
}

#[test]
fn a_live_table_is_read_once_it_has_a_row() {
    let mut reader = reader(layout(Format::Csv));
    let mut feed = |chunk: &str| after_pause(&mut reader, chunk);
    assert!(feed("Tickets\r\n").is_empty());
    assert!(feed("id,body\r\n").is_empty());
    assert_eq!(feed("1,a\r\n2,b\r"), [r#"{"id":"1","body":"a"}"#]);
    assert_eq!(feed("\n"), [r#"{"id":"2","body":"b"}"#]);
}
