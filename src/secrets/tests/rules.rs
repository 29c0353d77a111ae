use super::examples::{self, FAKE, expand};
use super::{assert_marked, hider, marked, unmarked};
use crate::secrets::rules::commands;
use crate::secrets::rules::formats::{Body, FORMATS, JWT};
use crate::secrets::{Scanner, mask};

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
        let examples =
            examples::all().filter(|text| !(has_prefix && (text.contains("\\\n") || text.contains("\n---\n"))));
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
        "- name:\u{a0} DB_PASSWORD\n \n# old\n  value:\u{a0}«swordfish»",
        r#"{"password": " «swordfish» "}"#,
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
        "Password:\n\n  «Kq92tr0ub4dorA»",
        "id,name\n1,bob\nid,password\n2,«swordfish»",
        "Open,Öffnen\nPassword,Kennwort\nPaste,Einfügen",
        "apt\topenssl\t3.0.17-1\napt\tpasswd\t1:4.13+dfsg1-1+deb12u1\napt\tpatch\t2.7.6-7",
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
        let user = option.after_user.map(|mark| format!("bob{mark}")).unwrap_or_default();
        assert_marked([format!("{} -v{}{user}«swordfish» x", option.program, option.flag)]);
    }
}

#[test]
fn so_is_one_that_a_database_draws_or_dumps() {
    let examples = [
        " id | password\n----+-----------\n  1 | «swordfish»\n  2 | «123456»\n(2 rows)\n\n id | name\n----+------\n  1 | robert",
        " password\n-----------\n «swordfish»\n(1 row)",
        "-[ RECORD 1 ]-------\nname     | robert\npassword | «swordfish»\n-[ RECORD 2 ]--\npassword | «correct horse»",
        "+----+-----------+\n| id | password  |\n+----+-----------+\n|  1 | «swordfish» |\n+----+-----------+\n1 row in set",
        "*** 1. row ***\n    name: robert\npassword: «swordfish»",
        "| User | **Password** |\n|---|---|\n| robert | `«swordfish»` |\n| ann | «opensesame» |\n\n| a | b |\n|--|--|\n| c | other |",
        "+| User | Password |\n+|---|---|\n+| robert | «swordfish» |",
        "┌────┬──────────┐\n│ id │ password │\n├────┼──────────┤\n│ 1  │ «hunter2»  │\n└────┴──────────┘",
        "/prod/db\tSecureString\t«swordfish»\t1",
        "Export,,\nid,name,password\n1,bob,«swordfish»\n2,ann,«opensesame»\n3,eve,«letmein»\n",
        "id|password\n1|«swordfish»",
        "COPY public.users (id, \"password\", name) FROM stdin;\n1\t«swordfish»\trobert\n2\t\\N\tann\n\\.\n3\tother\tline",
        "INSERT INTO users (id, name, password) VALUES (1, 'o''neil, jr', '«it''s mine»'),\n(2, now(), crypt('«swordfish»', salt('blowfish')));",
        "CREATE TABLE `users` (\n  `id` decimal(9,2),\n  `password` text\n);\nINSERT INTO `users` VALUES (1,'«sword\\'fish»'),(2,NULL);",
        "run(\"INSERT INTO users (name, password) VALUES (?, ?)\", 'robert', 'other')",
    ];
    assert_marked(examples.map(String::from));
}

#[test]
fn a_secret_in_a_table_ends_with_its_cell() {
    let table = "id:note:api key\n1:\"password=«ab:cd123»\":«swordfish»\n2:password=«hunter22»:«opensesame»\n";
    let hider = hider();
    let hidden = hider.replace(&hider.scanner().in_table(b':').scan_whole(&unmarked(table))).into_owned();
    assert_eq!(marked(&hider, hidden), table);
}

#[test]
fn a_key_is_found_in_any_frame_and_among_other_lines() {
    let key = expand("-----BEGIN RSA PRIVATE KEY-----\n«LINE»\n«LINE0»\n«QQ==»\n-----END RSA PRIVATE KEY-----\nafter");
    let frames = [("2027-01-01T10:00:00Z ^[[31m", "␍"), ("{\"log\":\"", "\\n\",\"stream\":\"stdout\"}")];
    assert_marked(frames.map(|(before, after)| key.lines().map(|line| format!("{before}{line}{after}\n")).collect()));
    let others = "GET /health 200\n".repeat(100);
    assert_marked([expand(&format!("-----BEGIN PRIVATE KEY-----\n{others}«LINE»\n«QQ==»\n{others}"))]);
}

#[test]
fn of_wrapped_base64_the_lines_with_a_secret_are_hidden() {
    let file = format!("{}DB_PASSWORD=swordfish\n{}", "# a comment\n".repeat(9), "# a comment\n".repeat(9));
    let encoded = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, file);
    let lines: Vec<_> = encoded.as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap()).collect();
    assert_marked([lines.join("\n").replace(lines[2], &format!("«{}»", lines[2]))]);
}

#[test]
fn a_construct_may_be_of_any_length_and_come_a_row_at_a_time() {
    for (heading, row) in examples::LONG {
        let hider = hider();
        let mut scanner = Scanner::with_reach(512, 512);
        scanner.push(heading);
        for number in 0..200 {
            let mut settled = scanner.push(&row.replace('#', &number.to_string()));
            settled.append(scanner.flush());
            assert!(!hider.replace(&settled).contains("Kq92"), "row {number} of {heading}");
        }
    }
}

#[test]
fn a_secret_may_be_longer_than_the_look_ahead() {
    let text = format!("PASSWORD={} and so on", FAKE.repeat(100));
    assert_eq!(
        hider().replace(&Scanner::with_reach(512, 512).scan_whole(&text)),
        "PASSWORD=[secret:password:1] and so on"
    );
}
