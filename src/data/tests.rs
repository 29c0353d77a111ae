use super::value::Value;
use super::*;
use proptest::prelude::*;
use serde_json::json;

pub fn tables(documents: &[(Kind, &str)]) -> Tables {
    let document = |(at, (kind, text)): (usize, &(Kind, &str))| {
        Document::new(Some(format!("file{at}")), *kind, text.to_string().into())
    };
    let documents: Vec<Document> = documents.iter().enumerate().map(document).collect();
    Tables::of(&documents, &Stop::never()).unwrap()
}

/// The survey, and every row as a query gets it.
fn read(table: &Table) -> (Arc<Survey>, Vec<Vec<Value<'static>>>) {
    let survey = table.survey(&Stop::never()).unwrap();
    let (width, mut rows) = (survey.columns.len(), Vec::new());
    let mut take = |batch: Batch| {
        rows.extend(
            (0..batch.rows).map(|row| (0..width).map(|at| batch.get(row * width + at).clipped(usize::MAX)).collect()),
        );
        Ok(())
    };
    let mut out = Batcher::new(&mut take);
    table.scan(&survey, &(0..width).collect::<Vec<_>>(), &mut out).and_then(|()| out.flush()).unwrap();
    assert_eq!(survey.rows, rows.len() as u64);
    (survey, rows)
}

fn first(kind: Kind, text: &str) -> (Arc<Survey>, Vec<Vec<Value<'static>>>) {
    read(&tables(&[(kind, text)]).all()[0])
}

fn shown(rows: &[Vec<Value>]) -> String {
    rows.iter().map(|row| row.iter().map(Value::to_string).collect::<Vec<_>>().join(",")).collect::<Vec<_>>().join(" ")
}

/// The type, the values and the warning of a column with these cells.
fn column(separator: char, cells: &[&str]) -> (String, String, String) {
    let rows: String = cells.iter().map(|cell| format!("name{separator}\"{cell}\"\n")).collect();
    let (survey, mut rows) = first(Kind::Table, &format!("who{separator}what\n{rows}"));
    rows.iter_mut().for_each(|row| drop(row.remove(0)));
    (survey.columns[1].kind.name(), shown(&rows), survey.columns[1].warning.clone().unwrap_or_default())
}

#[test]
fn a_column_has_a_type_only_if_all_its_values_have() {
    for (separator, cells, kind, values) in [
        (',', &["1,234.50", "$5", "NA", "", "-", "n/a"][..], "real", "1234.5 5 null null null null"),
        (';', &["1.234,50", "1.000", "7"], "real", "1234.5 1000 7"),
        (',', &["1,234", "  12 "], "integer", "1234 12"),
        (',', &["12 %", "0", "3.5%"], "real", "12 0 3.5"),
        (',', &["007", "12"], "text", r#""007" "12""#),
        (',', &["NA", "EU", ""], "text", r#""NA" "EU" null"#),
        (',', &["192.168.100.200", "172.217.160.110"], "text", r#""192.168.100.200" "172.217.160.110""#),
        (',', &["9007199254740993", "1"], "integer", "9007199254740993 1"),
        (',', &["13/02/2020", "01/03/2020", "n/a"], "date", r#""2020-02-13" "2020-03-01" null"#),
    ] {
        assert_eq!(column(separator, cells), (kind.into(), values.into(), String::new()), "{cells:?}");
    }
}

#[test]
fn text_that_could_be_misread_is_pointed_out() {
    for (cells, warning) in [
        (&["1", "2", "about 3"][..], r#"2 numbers and 1 others, such as "about 3""#),
        (&["$5", "€6"], "several units"),
        (&["5%", "0.06"], "with and without %"),
        (&["1.5", "2,5"], "some with decimal points"),
        (&["9007199254740993", "1.5"], "too long"),
        (&["1", "2", "12345678901234567890"], "12345678901234567890"),
        (&["1,5", "2,5", "many"], "number(x, ',')"),
        (&["1,200 kg", "90 kg"], "numbers with units"),
        (&["01/02/2020", "03/04/2020"], "order or century"),
    ] {
        let (kind, _, said) = column(',', cells);
        assert!(kind == "text" && said.contains(warning), "{cells:?}: {kind} {said}");
    }
}

#[test]
fn an_ambiguous_column_follows_the_others_or_is_said_to_be_in_doubt() {
    let (survey, rows) = first(Kind::Table, "a;b\n1.500;2,5\n2.000;3\n");
    assert_eq!((shown(&rows).as_str(), &survey.notes[..]), ("1500,2.5 2000,3", &[][..]));
    assert_eq!(shown(&first(Kind::Table, "a;b\n1.500;2.5\n2.000;3\n").1), "1.5,2.5 2,3");
    assert!(first(Kind::Table, "a;b\n1.500;x\n2.000;y\n").0.notes[0].starts_with("in doubt"));
}

#[test]
fn titles_units_totals_and_footnotes_are_left_out_and_named() {
    let text = "Sales in 2020\n\nitem,count,price\n,-,EUR\na,1,1.10\nb,2,2.20\nc,4,3.30\n\nTotal,7,6.60\nSource: us\n";
    let (survey, rows) = first(Kind::Table, text);
    assert_eq!(shown(&rows), r#""a",1,1.1 "b",2,2.2 "c",4,3.3"#);
    assert_eq!(shown(&survey.ends), r#""a",1,1.1 "c",4,3.3"#);
    for said in ["Sales in 2020", "-, EUR", "Total, 7, 6.60", "Source: us"] {
        assert!(survey.notes.concat().contains(said), "{:?}", survey.notes);
    }
    for foot in [",7\n", "Total,7\nAverage,3.5\n", "\nAverage,3.5\n"] {
        assert_eq!(first(Kind::Table, &format!("item,count\na,3\nb,4\n{foot}")).0.rows, 2, "{foot}");
    }
    assert_eq!(shown(&first(Kind::Table, "id,name\n1,a\n2,b\nExported today,\n").1), r#"1,"a" 2,"b""#);
}

#[test]
fn subtotals_are_left_out_at_any_depth() {
    let sheet = "area,town,sales\nN,a,1.5\nN,b,2\nN Total,,3.5\nS,c,4\nS,Total,4\nTotal for Europe,,7.5\n\
        W,d,10\nW,e,20\n,Subtotal:,30\nGrand Total,,37.5\n";
    let (survey, rows) = first(Kind::Table, sheet);
    assert_eq!(shown(&rows), r#""N","a",1.5 "N","b",2 "S","c",4 "W","d",10 "W","e",20"#);
    assert_eq!(survey.notes, ["5 rows (line 4, 6, 7, …) left out: the totals of rows above"]);
    let by_sex = "year,sex,count\n2020,m,1\n2020,f,2\n2020,Total,3\n2021,m,4\n2021,f,5\n2021,Total,9\n";
    assert_eq!(first(Kind::Table, by_sex).0.rows, 6);
}

#[test]
fn a_last_row_that_only_resembles_a_total_stays() {
    for text in ["id,name\n0,a\n1,b\n2,c\n3,d\n", "name,flag\na,0\nb,1\nc,0\nd,1\n", "name,n\na,1\nb,2\nc,4\nd,\n"] {
        let (survey, _) = first(Kind::Table, text);
        assert_eq!((survey.rows, &survey.notes[..]), (4, &[][..]), "{text}");
    }
    let (survey, _) = first(Kind::Table, "firm,sales\nShell,5\nBP,4\nTotal,6\n");
    assert!(survey.rows == 3 && survey.notes[0].contains("(line 4) kept, though labelled as a total"), "{survey:?}");
}

#[test]
fn a_row_that_cannot_be_read_is_counted_and_named() {
    let good = "\"two\nlines\",1,1\n".repeat(20);
    let (survey, _) = first(Kind::Table, &format!("a,b,c\n{good}x,1,1,1\na,b,c\nx,1\n{good}x,2,2,2\n"));
    let notes = [
        "2 rows (line 42, 85) left out: more cells than the header",
        "1 row (line 43) left out: the header again",
        "1 row (line 44) kept with too few cells; the rest are null",
    ];
    assert_eq!((survey.rows, &survey.notes[..]), (41, &notes.map(String::from)[..]));

    for (kind, text) in
        [(Kind::JsonLines, "{\"a\":1}\n{\"a\":x}\n\n{\"a\":NaN}"), (Kind::Json, "[{\"a\":1},\n{\"a\":x},{\"a\":NaN}]")]
    {
        let (survey, rows) = first(kind, text);
        assert_eq!(shown(&rows), "1 null");
        assert!(survey.notes[0].starts_with("1 row (line 2) left out"), "{:?}", survey.notes);
    }
    let (survey, _) = first(Kind::Json, r#"{"items": [{"a": 1}, {"a": 2}, {"a""#);
    assert!(survey.rows == 2 && survey.notes.concat().contains("cut off"), "{survey:?}");
}

#[test]
fn records_are_found_however_the_json_holds_them() {
    let by_id: serde_json::Map<_, _> =
        (0..30).map(|id| (format!("u{id}"), json!({"key": id, "tags": [{"a": 1}]}))).collect();
    for (text, expected) in [
        (
            json!({"few": [{"a": 1}], "x": {"a b": [{"a": 1}, {"a": 2}]}, "tags": ["a"]}).to_string(),
            r#".x."a b" 2 a|.few 1 a"#,
        ),
        (json!({"users": by_id}).to_string(), ".users 30 key_2,key,tags"),
        ("[{\"a\":1}]\n[]\n[{\"A\":2},{\"a\":3}]".into(), ". 3 a,A_2"),
        ("{\"a\":[{}]}\n{\n\"a\":2}".into(), " 2 a"),
        (json!([{"runs": [{"all": vec![json!({"a": 1}); 3000]}]}]).to_string(), ".[0].runs[0].all 3000 a"),
        (json!([{"all": vec![json!({"a": 1}); 3000]}, {}]).to_string(), ". 2 all"),
        ("[[1,2],[3]]".into(), ". 2 column 1,column 2"),
        (r#"{"a": {"b": "[{\"}]\\"}}"#.into(), ""),
    ] {
        let describe = |table: &Arc<Table>| {
            let (survey, _) = read(table);
            let names: Vec<&str> = survey.columns.iter().map(|column| column.name.as_str()).collect();
            format!("{} {} {}", table.place.as_ref().unwrap().path, survey.rows, names.join(","))
        };
        assert_eq!(tables(&[(Kind::Json, &text)]).all().iter().map(describe).collect::<Vec<_>>().join("|"), expected);
    }
    let prose = json!({"text": "word ".repeat(100), "authors": [{"name": "a"}]}).to_string();
    let both = tables(&[(Kind::Json, &prose), (Kind::Prose, "a"), (Kind::Json, "[{\"a\": 1}]")]);
    assert_eq!([0, 1, 2].map(|document| both.is_mostly_records(document)), [false, false, true]);
}

#[test]
fn json_values_keep_their_types_and_digits() {
    let text =
        r#"{"a": 12345678901234567890, "b": "x", "c": { "d": [1.10, true] }, "pin": [secret:password:1], "b": 6}"#;
    assert_eq!(
        shown(&first(Kind::JsonLines, text).1),
        r#""12345678901234567890","x","{\"d\":[1.10,true]}","[secret:password:1]""#
    );
}

#[test]
fn json_strings_that_all_spell_numbers_or_dates_are_read_as_those() {
    let text = json!([
        {"price": "9.50", "day": "13.01.2020", "zip": "01234", "version": "3.10"},
        {"price": 10.25, "day": "02.02.2020", "zip": "98765", "version": "3.1"},
        {"price": "n/a"},
    ]);
    let (survey, rows) = first(Kind::Json, &text.to_string());
    assert_eq!(shown(&rows), r#"9.5,"2020-01-13","01234","3.10" 10.25,"2020-02-02","98765","3.1" null,null,null,null"#);
    assert_eq!(survey.columns[0].range, Some((Value::Real(9.5), Value::Real(10.25))));
}

/// Cents, as a spreadsheet in some country would show them.
fn written(cents: i64, (decimal, group, before, after): (&str, &str, &str, &str), in_brackets: bool) -> String {
    let digits: Vec<char> = (cents.abs() / 100).to_string().chars().collect();
    let whole = digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(group);
    let number = format!("{before}{whole}{decimal}{:02}{after}", cents.abs() % 100);
    match (cents < 0, in_brackets) {
        (false, _) => number,
        (true, true) => format!("({number})"),
        (true, false) => format!("-{number}"),
    }
}

fn any_json() -> impl Strategy<Value = serde_json::Value> {
    let text = "[a\"\\\\,\\]}é\n]{0,4}";
    let leaf = prop_oneof![
        Just(json!(null)),
        any::<bool>().prop_map(Into::into),
        any::<i64>().prop_map(Into::into),
        text.prop_map(Into::into)
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Into::into),
            prop::collection::vec((text, inner), 0..3).prop_map(serde_json::Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_figures_are_right_however_the_numbers_are_written(
        amounts in prop::collection::vec(prop::option::weighted(0.9, -999_999_999..999_999_999_i64), 3..40),
        style in prop::sample::select(vec![(".", "", "", ""), (".", ",", "$", ""), (",", ".", "", " €"), (",", "\u{a0}", "", ""), (".", "'", "CHF ", "")]),
        separator in "[,;\t]",
        missing in "|NA|n/a|-",
        in_brackets: bool,
        has_total: bool,
    ) {
        let present: Vec<i64> = amounts.iter().flatten().copied().collect();
        prop_assume!(present.len() > 1);
        let sum: i64 = present.iter().sum();
        let row = |label: &str, cents: Option<i64>| {
            format!("{label}{separator}\"{}\"\n", cents.map_or(missing.clone(), |cents| written(cents, style, in_brackets)))
        };
        let rows: String = amounts.iter().map(|cents| row("some item", *cents)).collect();
        let total = if has_total { row("Total", Some(sum)) } else { String::new() };
        let (survey, rows) = first(Kind::Table, &format!("item{separator}amount\n{rows}{total}"));

        let real = |cents: &i64| Value::Real(*cents as f64 / 100.0);
        let expected: Vec<Value> = amounts.iter().map(|cents| cents.as_ref().map(real).unwrap_or_default()).collect();
        prop_assert_eq!(rows.into_iter().map(|row| row[1].clone()).collect::<Vec<_>>(), expected);
        let column = &survey.columns[1];
        prop_assert_eq!(column.nulls as usize, amounts.len() - present.len());
        prop_assert_eq!(&column.range, &present.iter().min().map(real).zip(present.iter().max().map(real)));
        prop_assert!((column.mean.unwrap() - sum as f64 / 100.0 / present.len() as f64).abs() < 1e-6);
    }

    #[test]
    fn json_is_read_as_serde_reads_it(values in prop::collection::vec(any_json(), 1..6), layout in 0..3) {
        let records: Vec<_> = values.iter().map(|value| json!({"v": value})).collect();
        let (survey, rows) = match layout {
            0 => first(Kind::Json, &format!("{:#}", json!({"list": records}))),
            1 => first(Kind::Json, &json!(records).to_string()),
            _ => first(Kind::JsonLines, &records.iter().map(|record| format!("{record}\n")).collect::<String>()),
        };
        let expected = values.iter().map(|value| match value {
            serde_json::Value::Null => Value::Null,
            serde_json::Value::Bool(value) => Value::Integer(i64::from(*value)),
            serde_json::Value::Number(number) => Value::Integer(number.as_i64().unwrap()),
            serde_json::Value::String(text) => Value::Text(text.clone().into()),
            nested => Value::Text(nested.to_string().into()),
        });
        prop_assert_eq!(rows.concat(), expected.collect::<Vec<_>>());
        prop_assert_eq!(survey.columns[0].nulls as usize, values.iter().filter(|value| value.is_null()).count());
    }

    #[test]
    fn the_survey_and_the_scan_agree_on_any_text(text in r#"(a|Total|1|2\.5|é|,|;|"|\n|\n|\[|\]|\{"a":|\}| ){0,40}"#) {
        for table in tables(&[(Kind::Table, &text), (Kind::Json, &text), (Kind::JsonLines, &text)]).all() {
            let (survey, rows) = read(table);
            for (at, column) in survey.columns.iter().enumerate() {
                prop_assert_eq!(column.nulls as usize, rows.iter().filter(|row| row[at] == Value::Null).count());
            }
        }
    }
}

#[test]
fn a_table_of_many_blocks_loses_no_row() {
    let ids = 0..40_000;
    let csv: String = ids.clone().map(|id| format!("{id},\"é\nand some more words\",{}\n", id % 7)).collect();
    let lines: String =
        ids.clone().map(|id| format!("{{\"id\": {id}, \"text\": \"é\", \"day\": {}}}\n", id % 7)).collect();
    let array = format!("[{}]", lines.trim_end().replace('\n', ","));
    let all = tables(&[
        (Kind::Table, &format!("id,text,day\n{csv}")),
        (Kind::JsonLines, &lines),
        (Kind::Json, &lines),
        (Kind::Json, &array),
    ]);
    for table in all.all() {
        let (survey, rows) = read(table);
        assert!(rows.iter().map(|row| row[0].clone()).eq(ids.clone().map(Value::Integer)), "{}", table.name);
        assert_eq!((survey.columns[0].mean, survey.columns[2].counts.distinct), (Some(19_999.5), 7));
    }
}
