//! JSON Lines.

use super::*;

#[test]
fn numbers_key_order_and_repeated_keys_are_kept() {
    let line = r#" { "z": 1.10, "a": [12345678901234567890123, 1E400], "z": "caf\u00e9 \/ \u001b\ud83d" } "#;
    let sent = r#"{"z":1.10,"a":[12345678901234567890123,1E400],"z":"caf\u00e9 \/ \u001b\ud83d"}"#;
    assert_eq!(subjects(&complete(Format::Jsonl), line), [sent]);
    assert_eq!(subjects(&layout(Format::Jsonl), "\"caf\\u00e9\x7f\"\r\n\u{feff}2"), ["\"café\\u007f\"", "2"]);
    let written = map(Format::Jsonl, &format!("{line}\r\n"), Columns::Answer, "x\n");
    assert_eq!(written, line.replace(" } ", " ,\"answer\":\"x\\n\"} \r\n"));
}

#[test]
fn every_line_keeps_its_place_and_its_keys() {
    let input = "{\"n\":0,\"n_2\":0}\n\n{}\n[1]\n{broken\n";
    let expected = r#"{"n":0,"n_2":0,"n_3":1.50,"m":null}

{"n":1.50,"m":null}
{"value":[1],"n":1.50,"m":null}
{broken
"#;
    assert_eq!(map(Format::Jsonl, input, fields(&["n", "m"]), r#"{"n": 1.50}"#), expected);
    assert_eq!(subjects(&layout(Format::Jsonl), input)[4], "!it is not JSON (key must be a string at column 2)");
    let written = map_bytes(&layout(Format::Jsonl), utf16("{\"a\":\"語\"}\r\n"), Columns::Json, "[1, 2]");
    assert_eq!(written, utf16("{\"a\":\"語\",\"answer\":[1,2]}\r\n"));
}

#[test]
fn fields_may_be_nested_dotted_repeated_or_in_another_case() {
    let input = r#"{"id":1,"User":{"name":"a","age":2}}
{"user.name":"b","user.name":"c"}
{"user":{"name":null}}
{"user":7}"#;
    let expected = [r#"{"User.name":"a"}"#, r#"{"user.name":"b","user.name":"c"}"#, "", "!it has no key `user.name`"];
    assert_eq!(subjects(&with_fields(Format::Jsonl, &["user.name"]), input), expected);
    assert_refused(&with_fields(Format::Jsonl, &["id", "nmae"]), input, "the key `nmae`");
}

#[test]
fn the_expected_answer_is_kept_from_the_model_even_inside_a_chosen_field() {
    let layout = Layout { against: Some("meta.kind".into()), ..with_fields(Format::Jsonl, &["meta"]) };
    let input =
        "{\"meta\":{\"kind\":\"x\",\"n\":1.0,\"kind\":\"bug\"}}\n{\"meta\":{\"kind\":true,\"n\":2}}\n{\"meta\":3}";
    let records = read(&layout, input);
    assert_eq!(describe(&records), [r#"{"meta":{"n":1.0}}"#, r#"{"meta":{"n":2}}"#, r#"{"meta":3}"#]);
    let expected: Vec<_> = records.iter().map(|record| record.expected.as_deref()).collect();
    assert_eq!(expected, [Some("bug"), Some("true"), None]);
    assert_refused(&Layout { fields: vec!["Meta.kind".into()], ..layout }, input, "nothing to ask");
}

#[test]
fn an_array_gives_its_items_and_is_written_as_lines() {
    for array in
        ["[\r\n  {\"a\": 1},\r\n  {\"a\": 2}\r\n]\r\n", "[{\"a\":1},\n{\"a\":2}]", "\n[{\"a\":1}][{\"a\":2}]\n\n"]
    {
        let expected = "{\"a\":1,\"answer\":\"x\"}\n{\"a\":2,\"answer\":\"x\"}\n";
        assert_eq!(map(Format::Jsonl, array, Columns::Answer, "x"), expected);
        assert_eq!(map_bytes(&layout(Format::Jsonl), utf16(array), Columns::Answer, "x"), expected.as_bytes());
    }
    let layout = layout(Format::Jsonl);
    assert_eq!(subjects(&layout, "[1, \"a\", [2]]"), ["1", "\"a\"", "[2]"]);
    assert!(subjects(&layout, "[]\n").is_empty());
    assert_refused(&layout, "[{\"a\":1},\n{\"a\":2}", "cut off");
    assert_refused(&layout, "[{\"a\":1},\n{a:2}]", "item 2 is not JSON");
    let long_line = format!("[{}0]", format!("\"{}\",", "é,".repeat(200)).repeat(4000));
    assert_eq!(read(&layout, long_line).len(), 4001);
}

#[test]
fn what_is_no_array_is_read_line_by_line() {
    let layout = layout(Format::Jsonl);
    assert_refused(&layout, "{\n  \"a\": 1\n}\n", "spans several lines");
    assert_eq!(subjects(&layout, "[{\"a\":1}]\n\n[2]\n"), ["[{\"a\":1}]", "", "[2]"]);
    assert_eq!(subjects(&layout, "[INFO] starting\n{\"a\":1}\n")[1], "{\"a\":1}");
}
