use super::examples::{self, FAKE, expand};
use super::{assert_marked, hider};
use crate::secrets::formats::{Body, FORMATS, JWT};
use crate::secrets::{commands, mask};

#[test]
fn each_rule_hides_its_secret_and_nothing_else() {
    assert_marked(examples::all());
}

#[test]
fn what_stands_around_a_line_changes_nothing() {
    let frames = [
        ("+", ""),
        ("-", ""),
        ("  12: ", ""),
        ("2027-01-02T03:04:05.678Z ", ""),
        ("web_1 | ", ""),
        ("", "␍"),
        ("", "\r"),
    ];
    for (before, after) in frames {
        let frame = |example: String| example.lines().map(|line| format!("{before}{line}{after}\n")).collect();
        // These depend on what starts their next line.
        let has_prefix = before.len() > 1;
        let spans_lines = |text: &str| ["value: ", ">-", "\\\n"].iter().any(|part| text.contains(part));
        let examples = examples::all().filter(|text| !(has_prefix && spans_lines(text)));
        assert_marked(examples.map(frame));
    }
}

#[test]
fn a_json_encoded_text_is_read_as_the_text_is() {
    // Encoded, these have three layers of escapes.
    let examples = examples::all().filter(|example| !example.contains('\\'));
    assert_marked(examples.map(|example| format!("7 {}", serde_json::Value::from(example))));
}

#[test]
fn an_indented_word_is_a_value_only_in_an_ini_file() {
    let examples = ["[db]\n\tpassword = «swordfish»\n", "def login(other):\n\tpassword = other\n"];
    assert_marked(examples.map(String::from));
}

#[test]
fn a_list_is_read_over_many_lines() {
    let examples = [
        "{\n  \"api_keys\": [\n    \"«abc123def»\", // old\n    \"«swordfish»\"\n  ],\n  \"a\": \"other\"\n}",
        " \"apiKeys\": [\n-  \"«abc123def»\"\n+  \"«swordfish»\"\n ]",
        "passwords:\r\n- «swordfish» # old\r\n\r\n# new\r\n- '«correct horse»'\r\nhosts:\r\n- other\r\n",
        " api_keys:\n-  - «abc123def»\n+  - «swordfish»\n   - «opensesame»\n-other: thing",
        "- passwords:\n    - «swordfish»\n- other",
        r#"7 "api_keys:\n  - «swordfish»\n  - «opensesame»""#,
        "api_keys:\n  - name: first\n    password: «swordfish»",
    ];
    assert_marked(examples.map(expand));
}

#[test]
fn a_column_is_hidden_by_its_header() {
    let table = "name,email,password\nbob,b@example.com,«swordfish»\nann,,\n\neve,,«correct horse»\n";
    for delimiter in [",", ";", "\t"] {
        for (before, after) in [("", ""), ("+", ""), ("-", ""), (" ", ""), ("", "\r"), ("+", "␍")] {
            let lines = table.lines().map(|line| format!("{before}{}{after}\n", line.replace(',', delimiter)));
            assert_marked([lines.collect()]);
        }
    }
    let examples = [
        "\"Note\",\"API Key\",Price (EUR)\n\"a,\nb\",\"«abc,\"\"123»\",7\nshort,«abc123def»\nWho is it, and why?",
        "name,password\nbob,«swordfish»\n\n==> b.csv <==\npassword,name\n«letmein»,carol",
        "name,password\nbob,«swordfish»\napi_key\tuser\n«opensesame»\tcarol",
        "name,password\nbob,«swordfish»\nid,a,password\n1,x,«letmein»",
        "id,method,result\n17,password,failed\n18,publickey,accepted",
        "username,password.\n\n:rtype: (str,str)",
        "name, password\nbob, «swordfish»",
        "@@ -1,2 +1,2 @@\n password,name\n-«swordfish»,bob\n+«123456»,bob\n@@ -9,1 +9,2 @@ «hunter2»,ann\n+«letmein»,eve",
        "@@ -5,1 +5,2 @@ id,password\n 4,«swordfish»\ndiff --git a/b b/b\n+5,other",
        "-name,password\n-bob,«swordfish»\n+name,role,password\n+bob,admin,«swordfish»",
        "name,password_changed,token\nbob,2027-01-02,international trade",
        "login(\n    user, password,\n    first, second,\n)",
    ];
    assert_marked(examples.map(expand));
}

#[test]
fn every_format_is_named_by_its_kind() {
    for format in FORMATS {
        let filler = match format.body {
            Body::Capitals => "FAKE0",
            Body::Hex => "fa4e0",
            _ => "Fake0",
        };
        let body = match format.kind {
            JWT => format!("{FAKE}.{FAKE}.{FAKE}"),
            _ => filler.repeat(30)[..format.min_length].to_string(),
        };
        let kept = if format.body == Body::Path { format.prefix } else { "" };
        let text = format!("use {}{body}.", format.prefix);
        let wanted = format!("use {kept}[secret:{}:1].", format.kind);
        assert_eq!(hider().hide(&text), wanted);
        let too_short = format!("use {}{}.", format.prefix, &body[..8]);
        assert_eq!(mask(&too_short), too_short);
    }
}

#[test]
fn every_program_has_its_password_hidden() {
    for option in commands::OPTIONS {
        let user = if option.has_user { "bob:" } else { "" };
        assert_marked([format!("{} -v{}{user}«swordfish» x", option.program, option.flag)]);
    }
}

