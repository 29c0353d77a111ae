//! Secrets stay on the machine in every mode.

mod kinds;
mod modes;
mod restoring;

use crate::sandbox;
use qq_kit::{Reply, Request, Sandbox, Terminal};
use serde_json::json;
use std::time::Duration;

const PASSWORD: &str = "Fake0Pass1Word2";
const ENV: &str = "HOST=db\nDB_PASSWORD=Fake0Pass1Word2\n";
const PLACEHOLDER: &str = "[secret:password:1]";

#[track_caller]
fn assert_never_sent(qq: &Sandbox, secret: &str) {
    let requests = qq.api.requests();
    assert!(requests.iter().any(|request| request.mentions("[secret:")), "no placeholder was sent");
    assert!(!requests.iter().any(|request| request.mentions(secret)), "{secret} was sent");
}

#[track_caller]
fn assert_never_stored(qq: &Sandbox) {
    qq.bash(&format!("test -s ~/.local/share/qq/history.db && grep -rl {PASSWORD} ~/.local"))
        .run()
        .exits(1)
        .stdout_is("");
}

fn repeat_content(request: &Request) -> Reply {
    Reply::text(request.contents().concat())
}

fn long_log(middle: &str) -> String {
    let lines = |range: std::ops::Range<usize>| -> String {
        range.map(|number| format!("2027-01-02T03:04:05Z INFO request {number} took {} ms\n", number % 97)).collect()
    };
    format!("{}{middle}{}", lines(0..2000), lines(2000..4000))
}

#[test]
fn an_answer_gets_back_what_the_model_never_saw() {
    let qq = sandbox();
    qq.api.model(repeat_content);
    qq.qq(&["as it is"]).stdin(ENV).run().prints(ENV).says_only("--send-secrets").says("1 secret");
    assert_eq!(qq.api.last().contents(), [ENV.replace(PASSWORD, PLACEHOLDER)]);
    let file = qq.write("app.env", ENV);
    let envelope = qq.qq(&["--json", "-f", file.to_str().unwrap(), "as it is"]).run().json();
    assert_eq!(envelope["answer"], ENV.trim_end());
    qq.qq(&["as it is"]).stdin(crate::utf16(&ENV.replace('\n', "\r\n"))).run().prints(ENV);
    assert_never_sent(&qq, PASSWORD);
    assert_never_stored(&qq);
    assert!(qq.qq(&["--last"]).run().stdout.contains(PLACEHOLDER));
}

#[test]
fn a_table_that_is_too_large_keeps_its_column_hidden() {
    let qq = sandbox();
    let row =
        |number| format!("{number},user{number},{},swordfish{number}\n", if number == 777 { "ERROR" } else { "ok" });
    let table = format!("id,name,state,password\n{}", (0..5000).map(row).collect::<String>());
    qq.api.script([Reply::text("@qq lines 100-104"), Reply::text("nobody")]);
    for overflow in ["digest", "truncate", "split"] {
        qq.qq(&["--max-input", "20000", "--overflow", overflow, "who is user778?"]).stdin(&table).run().exits(0);
    }
    assert!(qq.api.requests()[1].mentions("100,user100,ok,[secret:password:101]"));
    assert_never_sent(&qq, "fish");
}

#[test]
fn the_question_and_the_system_prompt_are_covered() {
    let qq = sandbox();
    let question = format!("is postgres://bob:{PASSWORD}@db right?");
    qq.qq(&[&question]).run().prints(&format!("re: {question}\n"));
    qq.qq(&[]).stdin(&question).run().prints(&format!("re: {question}\n"));
    qq.qq(&["--system", ENV, "q"]).run().exits(0);
    assert_never_sent(&qq, PASSWORD);
    assert_never_stored(&qq);
}

#[test]
fn a_placeholder_that_streams_in_pieces_is_never_shown() {
    let qq = sandbox();
    qq.api.script([Reply::trickle(&format!("use {PLACEHOLDER} at [db"), 3, Duration::from_millis(20))]);
    let file = qq.write("app.env", ENV);
    let mut terminal = Terminal::start(&qq, 80, 24, &format!("qq why < {}", file.display()));
    assert_eq!(terminal.finish(), 0);
    assert!(terminal.text().contains(&format!("use {PASSWORD} at [db")), "{}", terminal.text());
    assert!(!terminal.written().contains("[sec"));
}

#[test]
fn a_gate_echoes_the_original_and_its_reason_keeps_the_placeholder() {
    let qq = sandbox();
    qq.api.say(&format!("yes\nit holds {PLACEHOLDER}"));
    let closed = qq.qq(&["--unless", "any secrets?"]).stdin(ENV).run().exits(1).stdout_is("").says(PLACEHOLDER);
    assert!(!closed.stderr.contains(PASSWORD));
    qq.api.say("yes\nit is");
    qq.qq(&["--if", "settings?"]).stdin(ENV).run().prints(ENV);
    assert_never_sent(&qq, PASSWORD);
}

#[test]
fn a_gate_and_a_filter_see_the_commands_around_a_secret() {
    let qq = sandbox();
    let folder = qq.script("programs/wipe-all2", "true").parent().unwrap().to_owned();
    let script = format!(
        "PASSWORD={PASSWORD};wipe-all2\nTOKEN=$(rm -rf ~)\npassword: |\n  wipe-all2 -f\nDB_PASSWORD='Tr0ub$dor&3horse'\n"
    );
    qq.write("home/script", script);
    for arguments in ["--if", "--each --if"] {
        qq.bash(&format!("PATH=$PATH:{} qq {arguments} 'safe?' < ~/script", folder.display())).run().exits(1);
        assert!(qq.api.last().mentions(&format!("PASSWORD={PLACEHOLDER};wipe-all2")));
        assert!(qq.api.last().mentions("$(rm -rf ~)") && qq.api.last().mentions("  wipe-all2 -f"));
    }
    assert_never_sent(&qq, "3horse");
    assert_never_sent(&qq, "$dor");
    assert_never_sent(&qq, PASSWORD);
}

#[test]
fn a_map_restores_and_a_filter_echoes() {
    let qq = sandbox();
    let lines = format!("yes password={PASSWORD}\nno password=Other0Fake1\nyes password='a\"b\\c9d'\n");
    let passing = format!("yes password={PASSWORD}\nyes password='a\"b\\c9d'\n");
    qq.qq(&["--each", "--if", "q"]).stdin(&lines).run().prints(&passing);
    qq.api.model(|request| Reply::records(request, |text| text.into()));
    qq.qq(&["--each", "q"]).stdin(&lines).run().prints(&lines).says_only("3 secrets");
    assert_never_sent(&qq, PASSWORD);
    assert_never_stored(&qq);
}

#[test]
fn a_key_is_hidden_when_each_of_its_lines_is_a_record() {
    let qq = sandbox();
    let line = "Fake0Key1".repeat(7);
    let key = format!("-----BEGIN PRIVATE KEY-----\n{line}A\n{line}B\n-----END PRIVATE KEY-----\n");
    qq.api.model(|request| Reply::records(request, |text| text.into()));
    qq.qq(&["--each", "--batch", "1", "q"]).stdin(&key).run().prints(&key);
    assert_never_sent(&qq, &line);
}

#[test]
fn a_column_or_a_key_names_its_secret() {
    let qq = sandbox();
    qq.api.model(|request| Reply::records(request, |_| PLACEHOLDER.into()));
    let table = "user,password\nbob,\"marlin,\"\"fish\"\n";
    let printed = "user,password,answer\nbob,\"marlin,\"\"fish\",\"marlin,\"\"fish\"\n";
    qq.qq(&["--csv", "q"]).stdin(table).run().prints(printed);
    let object = json!({"db": {"password": "marlin\"fish"}});
    for fields in [&[][..], &["--field", "db.password"]] {
        let mapped = qq.qq(&[&["--jsonl", "q"], fields].concat()).stdin(format!("{object}\n")).run().json();
        assert_eq!(mapped["answer"], "marlin\"fish");
    }
    assert_never_sent(&qq, "marlin");
}

#[test]
fn the_parts_of_a_split_and_a_truncated_input_hold_none() {
    let qq = sandbox();
    let line = "Fake0Key1".repeat(7);
    let key = format!("-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n", format!("{line}A\n").repeat(200));
    qq.api.model(|_| Reply::text(format!("it is {PLACEHOLDER}")));
    for overflow in ["split", "truncate"] {
        let run = qq
            .qq(&["--max-input", "4096", "--overflow", overflow, "q"])
            .stdin(format!("{ENV}{key}{}", crate::numbered_lines(900)));
        run.run().prints(&format!("it is {PASSWORD}\n"));
    }
    assert_never_sent(&qq, PASSWORD);
    assert_never_sent(&qq, "Fake0Key1");
}

#[test]
fn a_digest_and_its_look_ups_hold_none() {
    let qq = sandbox();
    let log = long_log(&format!("ERROR login failed with password={PASSWORD}\n"));
    let look_ups = "@qq lines 1999-2003\n@qq grep login";
    qq.api.script([Reply::text(look_ups), Reply::text(format!("{PLACEHOLDER} is wrong"))]);
    let arguments = ["--max-input", "65536", "--overflow", "digest", "why?"];
    qq.qq(&arguments).stdin(log).run().prints(&format!("{PASSWORD} is wrong\n"));
    assert_eq!(qq.api.count(), 2);
    assert_never_sent(&qq, PASSWORD);
    assert_never_stored(&qq);
}

#[test]
fn a_follow_up_keeps_each_placeholder_to_its_value() {
    let qq = sandbox();
    qq.api.say(&format!("it is {PLACEHOLDER}"));
    qq.qq(&["which?"]).stdin(ENV).run().exits(0);
    qq.api.say(&format!("{PLACEHOLDER}, not [secret:password:2]"));
    let question = format!("{PASSWORD} or PASSWORD=Other0Fake1");
    qq.qq(&["-c", &question]).run().prints(&format!("{PASSWORD}, not Other0Fake1\n"));
    assert_never_sent(&qq, PASSWORD);
    assert_never_stored(&qq);

    // The values go with the pool. Their placeholders must not come to mean other ones.
    qq.qq(&["--pool", "stop"]).run().exits(0);
    qq.api.say(&format!("{PLACEHOLDER}, not [secret:password:3]"));
    qq.qq(&["-c", "or PASSWORD=Third0Fake1"]).run().fails(10, "no longer known");
    qq.api.say("[secret:password:3]");
    qq.qq(&["-c", "or PASSWORD=Third0Fake1"]).run().prints("Third0Fake1\n");
}

#[test]
fn a_secret_that_went_with_the_pool_fails_a_follow_up() {
    let qq = sandbox();
    qq.api.say("fine");
    qq.qq(&["is it valid?"]).stdin(long_log(ENV)).run().exits(0);
    qq.qq(&["--pool", "stop"]).run().exits(0);
    qq.api.say(PLACEHOLDER);
    qq.qq(&["-c", "and the password?"]).run().exits(10).stdout_is("").says("no longer known");
}

#[test]
fn a_column_stays_hidden_behind_a_prefix_in_html_and_between_spaces() {
    let qq = sandbox();
    for table in [
        "db-1  |  id | password\ndb-1  | ----+---------\ndb-1  |   1 | swordfish\n",
        "<tr><th>user</th><th>password</th></tr><tr><td>bob</td><td>swordfish</td></tr>\n",
        "USER  PASSWORT\nbob   swordfish\n",
    ] {
        qq.qq(&["who?"]).stdin(table).run().exits(0).says("replaced 1 secret");
    }
    assert_never_sent(&qq, "swordfish");
}

#[test]
fn a_cached_answer_gets_the_values_of_the_run_that_asks() {
    let qq = sandbox();
    qq.api.model(repeat_content);
    for input in [ENV.to_string(), ENV.to_string(), ENV.replace(PASSWORD, "Other0Fake1")] {
        qq.qq(&["--cache", "as it is"]).stdin(&input).run().prints(&input);
    }
    assert_eq!(qq.api.count(), 1);
    assert_never_stored(&qq);
}

#[test]
fn a_commit_message_keeps_the_placeholder() {
    let qq = sandbox();
    qq.write("home/repo/app.env", ENV);
    qq.api.say(&format!("Set the password to {PLACEHOLDER}"));
    let committed = qq.bash("cd ~/repo && git init -q && git add . && qq -r commit").run();
    committed.prints(&format!("Set the password to {PLACEHOLDER}\n"));
    assert_never_sent(&qq, PASSWORD);
}

#[test]
fn a_command_and_its_output_are_covered() {
    let qq = sandbox();
    let command = format!("API_TOKEN=Other0Fake1 printf '{ENV}'; false");
    qq.qq(&["--run", &command]).run().exits(1);
    assert_never_sent(&qq, PASSWORD);
    assert_never_sent(&qq, "Other0Fake1");
    assert_never_stored(&qq);
}

#[test]
fn files_as_records_are_covered() {
    let qq = sandbox();
    let path = format!("{}\n", qq.write("app.env", format!("yes\n{ENV}")).display());
    qq.qq(&["--files", "--if", "q"]).stdin(&path).run().prints(&path);
    assert_never_sent(&qq, PASSWORD);
}

#[test]
fn a_dry_run_shows_what_would_be_sent() {
    let qq = sandbox();
    for arguments in [&["--dry-run", "q"][..], &["--dry-run", "--each", "q"]] {
        let shown = qq.qq(arguments).stdin(ENV).run().exits(0).stdout;
        assert!(shown.contains(PLACEHOLDER) && !shown.contains(PASSWORD), "{shown}");
    }
}

#[test]
fn the_option_and_its_setting_send_secrets_but_store_none() {
    let qq = sandbox();
    qq.api.model(repeat_content);
    qq.qq(&["--send-secrets", "--cache", "q"]).stdin(ENV).run().prints(ENV).is_quiet();
    qq.config("send-secrets = true\n[history]\nkeep-input = true");
    qq.qq(&["q"]).stdin(ENV).run().prints(ENV).is_quiet();
    assert!(qq.api.requests().iter().all(|request| request.mentions(PASSWORD)));
    assert_never_stored(&qq);
}
