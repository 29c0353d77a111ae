//! Secrets are found in the stream, before it is cut.

use super::*;
use proptest::prelude::*;

const PASSWORD: &str = "Kq92tr0ub4dorA";

#[test]
fn what_names_a_secret_may_be_in_another_record_or_column() {
    let yaml = format!("- name: DB_PASSWORD\r\n  value: {PASSWORD}\r\n");
    let table = format!("user,password\rann,{PASSWORD}\r");
    let object = format!("[{{\"name\": \"DB_PASSWORD\",\n\"value\": \"{PASSWORD}\"}}]");
    for (layout, input) in [
        (layout(Format::Lines { nul: false }), &yaml),
        (complete(Format::Lines { nul: false }), &yaml),
        (layout(Format::Lines { nul: true }), &yaml.replace("\r\n", "\0")),
        (layout(start(":")), &yaml),
        (layout(Format::Csv), &table),
        (with_fields(Format::Jsonl, &["value"]), &object),
    ] {
        for saved in [input.clone().into_bytes(), utf16(input)] {
            let last = read(&layout, saved).pop().unwrap();
            let sent = last.subject.text();
            assert!(!sent.contains(PASSWORD) && sent.contains("[secret:"), "{:?}: {sent}", layout.format);
            assert!(last.original.unwrap().text().contains(PASSWORD));
        }
    }
}

#[test]
fn json_stays_json_around_a_secret() {
    let line = r#"{"note":"a \"b\" password=Xk9mQ2vLp7 c","password":8472910365,"n":1.10}"#;
    let sent = subjects(&with_fields(Format::Jsonl, &["note", "password", "n"]), line).remove(0);
    assert!(crate::json::is_valid(&sent) && sent.ends_with(r#""n":1.10}"#) && !sent.contains("Xk9mQ2vLp7"), "{sent}");
}

#[test]
fn a_live_stream_is_hidden_forwards() {
    let mut reader = reader(layout(Format::Lines { nul: false }));
    assert_eq!(after_pause(&mut reader, "- name: DB_PASSWORD\n  val"), ["- name: DB_PASSWORD"]);
    assert_eq!(after_pause(&mut reader, &format!("ue: {PASSWORD}\n")), ["  value: [secret:password:1]"]);
}

/// Ways to name a secret, which `§` stands for, and lines that name none.
const PIECES: [&str; 9] = [
    "- name: DB_PASSWORD\n  value: §\n",
    "password: |\n  §\n",
    "passwords:\n  - §\n",
    "\nuser,password\nann,§\n\n",
    "{\"token\": \"§\"}\n",
    "\x1b[1mpassword\x1b[m=§\n",
    "tried § twice\n",
    "an ordinary line\n",
    "\n",
];

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 48, ..crate::seeded() })]

    #[test]
    fn what_a_whole_send_hides_is_in_no_record(
        pieces in prop::collection::vec((prop::sample::select(&PIECES[..]), 0..3usize), 1..8),
        format in prop::sample::select(vec![Format::Lines { nul: false }, start(""), Format::Jsonl]),
        line_end in "\r?\n",
        size in 1..40usize,
    ) {
        let secrets = [PASSWORD, "Vx81plover7zq", "Zt55heron3wqp"];
        let body: String = pieces.iter().map(|(piece, secret)| piece.replace('§', secrets[*secret])).collect();
        let text = format!("0\n{body}").replace('\n', &line_end);
        let whole = Hider::new(Purpose::Question).hide(&crate::text::show_controls(&text, Reading::Tidy));

        let hider = Arc::new(Hider::new(Purpose::Question));
        let mut reader = Reader::new(layout(format), hider.clone());
        text.as_bytes().chunks(size).chain([&[][..]]).for_each(|chunk| reader.push(chunk));
        let sent = hider.hide_known(&describe(&ready(&mut reader).unwrap()).join("\n")).into_owned();
        for secret in secrets {
            prop_assert!(whole.contains(secret) || !sent.contains(secret), "{}", sent);
        }
    }
}
