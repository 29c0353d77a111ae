use super::{examples, hider, restore};
use crate::secrets::{Hider, Restorer, Target, Vault, mask};

const FIRST: &str = "[secret:password:1]";

fn holding(input: &str) -> Hider {
    let hider = hider();
    assert!(hider.hide(input).contains(FIRST), "{input}");
    hider
}

#[test]
fn equal_values_share_a_placeholder_even_without_their_name() {
    let first = hider();
    let text = "tried hunter2x\nA_PASSWORD=hunter2x\nB_PASSWORD=postgres\nimage: postgres, xhunter2x";
    let hidden = format!("tried {FIRST}\nA_PASSWORD={FIRST}\nB_PASSWORD=[secret:password:2]\n");
    assert_eq!(first.hide(text), format!("{hidden}image: postgres, xhunter2x"));
    let held: Vault = serde_json::from_str(&serde_json::to_string(&*first.vault()).unwrap()).unwrap();
    let second = hider();
    second.inherit(held);
    assert_eq!(second.hide("is hunter2x weak?"), format!("is {FIRST} weak?"));
    assert_eq!((second.vault().count(), second.known()), (2, 1));
}

#[test]
fn a_placeholder_in_the_input_is_only_text() {
    let early = hider();
    let text = format!("PASSWORD=hunter2 # was {FIRST}");
    assert_eq!(early.hide(&text), format!("PASSWORD=[secret:password:2] # was {FIRST}"));
    assert_eq!(restore(&early, Target::Text, &early.hide(&text)).unwrap(), text);
    assert_eq!(mask(&text), format!("PASSWORD=[masked] # was {FIRST}"));

    let late = holding("PASSWORD=hunter2");
    for spelling in [FIRST, r"\[secret:password:1\]", "secret:password:1"] {
        let hidden = late.hide(spelling);
        assert_ne!(hidden, spelling);
        for target in [Target::Text, Target::Public] {
            assert_eq!(restore(&late, target, &hidden).unwrap(), spelling);
        }
    }
    assert_eq!(late.vault().count(), 1);
}

#[test]
fn an_altered_placeholder_is_restored_where_that_is_certain() {
    let hider = holding("PASSWORD='p@ss w0rd'");
    for altered in [
        r"\[secret:password:1\]",
        r"\\[secret:password:1\\]",
        "[SECRET:PASSWORD:1]",
        "[secret: password: 1]",
        "&#91;secret:password:1&#93;",
        "secret:password:1",
    ] {
        assert_eq!(restore(&hider, Target::Text, &format!("a {altered} b")).unwrap(), "a p@ss w0rd b");
    }
    for altered in ["%5Bsecret%3Apassword%3A1%5D", "%5bsecret:password:1%5d"] {
        assert_eq!(restore(&hider, Target::Text, &format!("x://a:{altered}@b")).unwrap(), "x://a:p%40ss%20w0rd@b");
    }
    for text in ["[secret:KIND:N]", "arn:aws:secretsmanager:secret:prod:1", "a secret: password"] {
        assert_eq!(restore(&hider, Target::Text, text).unwrap(), text);
    }
}

#[test]
fn any_other_is_a_failure() {
    let hider = holding("PASSWORD=hunter2");
    hider.adopt("[secret:password:7]");
    for wrong in [
        "[secret:password:2]",
        "[secret:password:7]",
        "[secret:token:1]",
        "[secret:password]",
        "<secret:password:1>",
        "[secret:password:1",
        "W3NlY3JldDpwYXNzd29yZDoxXQ==",
    ] {
        assert!(restore(&hider, Target::Text, wrong).is_err(), "{wrong}");
        assert_eq!(restore(&hider, Target::Public, wrong).unwrap(), wrong);
    }
    let unsent = Restorer { vault: &hider.vault(), target: Target::Text, was_sent: &|_| false, on_value: &|_| {} };
    assert!(unsent.restore(FIRST).is_err());
}

#[test]
fn a_value_is_the_same_from_any_form_to_any_other() {
    let forms = [
        ("PASSWORD=V", r#"X9"m'Q\2&v"#),
        ("password: 'V'", r#"X9"m''Q\2&v"#),
        (r#"password: "V""#, r#"X9\"m'Q\\2&v"#),
        (r#"{"password": "V"}"#, r#"X9\"m'Q\\2&v"#),
        (r#"{"body": "{\"password\":\"V\"}"}"#, r#"X9\\\"m'Q\\\\2&v"#),
        ("name,password\nbob,\"V\"", r#"X9""m'Q\2&v"#),
        ("<password>V</password>", r"X9&quot;m'Q\2&amp;v"),
    ];
    for (input, spelling) in forms {
        let hider = holding(&input.replace('V', spelling));
        for (answer, wanted) in forms {
            let restored = restore(&hider, Target::Text, &answer.replace('V', FIRST)).unwrap();
            assert_eq!(restored, answer.replace('V', wanted), "from {input}");
        }
        let json = restore(&hider, Target::Json, &format!("[\"{FIRST}\"]")).unwrap();
        assert_eq!(serde_json::from_str::<[String; 1]>(&json).unwrap(), [forms[0].1], "from {input}");
    }
}

#[test]
fn an_answer_that_repeats_the_input_is_the_input() {
    for text in examples::texts() {
        let hider = hider();
        assert_eq!(restore(&hider, Target::Text, &hider.hide(&text)).unwrap(), text);
    }
}

#[test]
fn a_value_in_a_command_stays_text() {
    let value = r#"Tr0ub$dor&3 'h"o`r\se!;(x)*"#;
    let hider = holding(&serde_json::json!({ "password": value }).to_string());
    for command in [
        "printf %s V",
        "printf %s 'V'",
        "printf %s \"V\"",
        "X=V; printf %s \"$X\" # it's V",
        "printf %s \"$(printf %s 'V')\"",
        "printf %s $'V'",
        "sh -c 'printf %s V'",
        "sh -c \"printf %s 'V'\"",
        "eval printf %s V",
        "printf %.0s%s ssh V",
        "cat <<END\nV\nEND",
        "cat <<'END' >/dev/null\nit's\nEND\ncat <<\"END\"\nV\nEND",
    ] {
        let restored = restore(&hider, Target::Command { shell: "/bin/bash" }, &command.replace('V', FIRST)).unwrap();
        let printed = std::process::Command::new("bash").args(["-c", &restored]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(printed).unwrap().trim_end(), value, "{restored}");
    }
    let in_fish = restore(&holding(r"PASSWORD=a\b'c9"), Target::Command { shell: "fish" }, FIRST);
    assert_eq!(in_fish.unwrap(), r"'a\\b\'c9'");
    assert!(restore(&hider, Target::Command { shell: "sh" }, &format!("echo `echo {FIRST}`")).is_err());
}

#[test]
fn a_value_is_known_again_with_other_escapes() {
    let hider = holding(r#"PASSWORD='Xk9"mQ\2vLp7'"#);
    let text = r#"{"tried":"a\nXk9\"mQ\\2vLp7"}"#;
    assert_eq!(hider.hide_known(text), r#"{"tried":"a\n[secret:password:2]"}"#);
    assert_eq!(restore(&hider, Target::Text, &hider.hide_known(text)).unwrap(), text);
    assert_eq!(hider.vault().count(), 1);
}

#[test]
fn json_with_a_number_for_a_password_stays_json() {
    let text = r#"{"password":8472910365,"n":1.10,"token":null,"a1":"b"}"#;
    let hider = holding(text);
    assert_eq!(hider.hide(text), text.replace("8472910365", &format!("\"{FIRST}\"")));
    assert_eq!(restore(&hider, Target::Text, &hider.hide(text)).unwrap(), text);
}

#[test]
fn of_very_many_secrets_a_follow_up_gets_those_that_were_sent() {
    let first = hider();
    first.hide(&(0..5).map(|number| format!("PASSWORD=a{number}{}\n", "b".repeat(900_000))).collect::<String>());
    let second = hider();
    second.inherit(first.vault().for_follow_up(|number| number == 2).unwrap());
    assert!(restore(&second, Target::Text, "[secret:password:2]").unwrap().starts_with("a1b"));
    assert!(restore(&second, Target::Text, FIRST).unwrap_err().message.contains("no longer known"));
    assert_eq!(second.hide("PASSWORD=hunter2"), "PASSWORD=[secret:password:6]");
}

#[test]
fn a_value_gets_the_quotes_that_its_placeholder_did_not_need() {
    let hider = holding("PASSWORD='*Xk9,mQ2 #7'");
    for (answer, wanted) in [
        ("password: V\n", "password: '*Xk9,mQ2 #7'\n"),
        ("export PASSWORD=V", "export PASSWORD='*Xk9,mQ2 #7'"),
        ("bob,V,admin", "bob,\"*Xk9,mQ2 #7\",admin"),
        ("Password: V", "Password: *Xk9,mQ2 #7"),
    ] {
        assert_eq!(restore(&hider, Target::Text, &answer.replace('V', FIRST)).unwrap(), wanted);
    }
}
