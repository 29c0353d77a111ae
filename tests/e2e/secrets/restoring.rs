//! An answer gets each value back exactly, or fails.

use super::{ENV, PASSWORD, PLACEHOLDER, assert_never_sent};
use crate::agents::client::Agent;
use crate::sandbox;
use qq_kit::{Reply, Terminal};
use serde_json::json;
use std::time::Duration;

#[test]
fn a_command_gets_the_whole_value_as_text() {
    let qq = sandbox();
    qq.write("home/app.env", "DB_PASSWORD='Tr0ub$dor&3horse'\n");
    for quote in ["", "'", "\""] {
        qq.api.say(&format!("printf %s {quote}{PLACEHOLDER}{quote}"));
        qq.bash("qq -x 'print it' < ~/app.env | sh").run().prints("Tr0ub$dor&3horse");
    }
    assert_never_sent(&qq, "dor&");
    assert_never_sent(&qq, "3horse");
}

#[test]
fn an_altered_placeholder_is_restored_and_an_invented_one_fails() {
    let qq = sandbox();
    for altered in [r"\[secret:password:1\]", "%5Bsecret%3Apassword%3A1%5D"] {
        qq.api.say(&format!("use {altered}"));
        qq.qq(&["which?"]).stdin(ENV).run().prints(&format!("use {PASSWORD}\n"));
    }
    qq.api.model(|_| Reply::trickle("use [secret:password:2] now", 3, Duration::from_millis(5)));
    qq.qq(&["which?"]).stdin(ENV).run().fails(10, "[secret:password:2]");
    let streamed = qq.qq(&["--stream", "which?"]).stdin(ENV).run().exits(10);
    assert!(!streamed.stdout.contains('['), "{}", streamed.stdout);
    // With no secret in the input, it can only be an example.
    qq.qq(&["what does a placeholder look like?"]).run().prints("use [secret:password:2] now\n");
}

#[test]
fn a_record_gets_no_secret_of_another() {
    let qq = sandbox();
    let records = format!("password={PASSWORD}\nwhat is {PLACEHOLDER}?\n");
    qq.api.model(|request| Reply::records(request, |text| text.into()));
    qq.qq(&["--each", "q"]).stdin(&records).run().prints(&records);

    qq.api.model(|request| Reply::records(request, |_| PLACEHOLDER.into()));
    let guessed = qq.qq(&["--each", "q"]).stdin(format!("password={PASSWORD}\nother\n")).run().exits(10);
    assert_eq!(guessed.stdout.matches(PASSWORD).count(), 1, "{}", guessed.stdout);
    assert_never_sent(&qq, PASSWORD);
}

#[test]
fn json_gets_the_exact_value_whether_or_not_a_schema_asks_for_it() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text(json!({"value": PLACEHOLDER}).to_string()));
    let wanted = json!({"value": r#"Xk9"mQ\2vLp7"#});
    for input in
        [r#"PASSWORD='Xk9"mQ\2vLp7'"#, r#"{"password": "Xk9\"mQ\\2vLp7"}"#, "id,password\n1,\"Xk9\"\"mQ\\2vLp7\"\n"]
    {
        assert_eq!(qq.qq(&["--schema", "value", "q"]).stdin(input).run().json(), wanted, "{input}");
        assert_eq!(qq.qq(&["as JSON"]).stdin(input).run().json(), wanted, "{input}");
    }
    assert_never_sent(&qq, "Xk9");
}

#[test]
fn rendering_leaves_a_value_alone() {
    let qq = sandbox();
    qq.api.say(&format!("It is {PLACEHOLDER} **now**\n\n| a | b |\n|---|---|\n| [secret:password:2] | c |"));
    let file = qq.write("app.env", "A_PASSWORD='*Xk9mQ2vLp7*'\nB_PASSWORD='`Xk9|mQ2`'\n");
    let mut terminal = Terminal::start(&qq, 80, 24, &format!("qq why < {}", file.display()));
    assert_eq!(terminal.finish(), 0);
    let shown = terminal.text();
    assert!(shown.contains("It is *Xk9mQ2vLp7* now") && shown.contains("`Xk9|mQ2` │ c"), "{shown}");
}

#[test]
fn an_agent_gets_placeholders() {
    let qq = sandbox();
    qq.write("work/settings.ini", ENV);
    qq.api.say(&format!("it is {PLACEHOLDER}"));
    let result = Agent::new(&qq).ask_about("settings.ini").is(&format!("it is {PLACEHOLDER}"));
    assert!(!result.envelope.to_string().contains(PASSWORD));
    assert_never_sent(&qq, PASSWORD);
}
