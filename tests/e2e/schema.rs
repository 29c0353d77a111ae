//! `--schema`.

use crate::{sandbox, utf16};
use qq_kit::Reply;
use serde_json::json;

#[test]
fn json_is_found_in_fences_or_prose_and_the_schema_travels_in_the_prompt() {
    let qq = sandbox();
    for reply in ["Sure:\n```json\n{\n \"name\": \"A\", \"age\": 3\n}\n```\nDone.", r#"It is {"name":"A","age":3}."#] {
        qq.api.say(reply);
        qq.qq(&["--schema", "name, age int", "q"]).run().prints("{\"name\":\"A\",\"age\":3}\n");
    }
    assert!(qq.api.last().mentions(r#""age":{"type":"integer"}"#));
    assert_eq!(qq.qq(&["--last", "--json"]).run().json()["answer"], json!({"name": "A", "age": 3}));
}

#[test]
fn a_wrong_answer_is_asked_for_again_with_its_errors_twice_at_most() {
    let qq = sandbox();
    qq.api.script([r#"{"age":"old"}"#, "no JSON", r#"{"age":3}"#].map(Reply::text));
    qq.qq(&["--schema", "age int", "q"]).stdin("mail").run().prints("{\"age\":3}\n");
    let second = qq.api.requests()[1].contents();
    assert!(
        second[0] == "mail\n"
            && second[1].contains("old")
            && second[2].contains("/age")
            && second[2].contains("integer")
    );
    qq.qq(&["--schema", "age int", "q"]).run().fails(10, "3 tries");
    assert_eq!(qq.api.count(), 6);
}

#[test]
fn a_schema_file_is_read_however_it_was_saved() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text("[1]"));
    let schema = "{\r\n\r\n \"type\": \"array\", \"title\": \"数\"\r\n}";
    for bytes in [schema.into(), format!("\u{feff}{schema}").into(), utf16(schema)] {
        qq.write("work/my schema.json", bytes);
        qq.qq(&["--schema", "my schema.json", "q"]).run().prints("[1]\n");
        assert!(qq.api.last().mentions(r#"{"type":"array","title":"数"}"#));
    }
}

#[test]
fn a_bad_schema_exits_11_and_fetches_nothing() {
    let (qq, remote) = (sandbox(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    remote.set_nonblocking(true).unwrap();
    let by_url = json!({"$ref": format!("http://{}/s.json", remote.local_addr().unwrap())}).to_string();
    let by_file = json!({"$ref": format!("file://{}", qq.write("s.json", "{}").display())}).to_string();
    for spec in ["age itn", "{broken", r#"{"type":"nope"}"#, "missing.json", "", &by_url, &by_file] {
        qq.qq(&["--schema", spec, "q"]).run().fails(11, "schema");
    }
    assert!(remote.accept().is_err() && qq.api.count() == 0);
}

#[test]
fn with_each_it_gives_json_lines() {
    let qq = sandbox();
    qq.api.model(|request| {
        let told = request.mentions("rejected");
        Reply::records(
            request,
            |text| if text == "bb" && !told { json!({"n": "two"}) } else { json!({"n": text.len()}) },
        )
    });
    qq.qq(&["--each", "--schema", "n int", "q"]).stdin("a\nbb\n").run().prints("{\"n\":1}\n{\"n\":2}\n");
    assert_eq!(qq.api.last().records(), [(2, "bb".into())]);
}
