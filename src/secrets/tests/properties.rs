//! What holds for any text.

use super::{examples, hider, restore};
use crate::secrets::{Hider, Machine, Purpose, Restorer, Scanner, Settled, Target, settled_length};
use proptest::prelude::*;
use proptest::sample::select;
use std::sync::LazyLock;

/// More than any example needs, but so little that a test's text is scanned in many rounds.
const REACH: usize = 1024;

/// Examples, whole or cut short, run together with the characters that rules care about.
fn any_text() -> impl Strategy<Value = String> {
    let cut = |(text, length): (String, usize)| text.chars().take(length).collect::<String>();
    let piece = prop_oneof![
        select(examples::texts()),
        (select(examples::texts()), 0..60_usize).prop_map(cut),
        r#"[ \n"'\\=:;&|$`()<>\[\]{}@/é␍a1]{0,3}"#,
        r"\[secret:(password|token):[1-3]\]",
    ];
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

/// Examples on lines of their own, among constructs that are longer than the reach.
fn long_text() -> impl Strategy<Value = String> {
    let long = |(heading, row): (&str, &str)| {
        heading.to_string() + &(0..200).map(|number| row.replace('#', &number.to_string())).collect::<String>()
    };
    let piece = prop_oneof![60 => select(examples::texts()), 1 => select(examples::LONG).prop_map(long)];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.join("\n"))
}

fn shell_syntax(text: &str) -> String {
    text.chars().filter(|next| next.is_whitespace() || "\"'`\\$;&|<>(){}*?!#~␍".contains(*next)).collect()
}

/// Its copies share one list of programs.
static MACHINE: LazyLock<Machine> = LazyLock::new(Machine::default);

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn restoring_undoes_hiding(text in any_text()) {
        let hider = hider();
        let hidden = hider.hide(&text);
        prop_assert_eq!(restore(&hider, Target::Original, &hidden).unwrap(), text.as_str());
        prop_assert_eq!(hidden.lines().count(), text.lines().count());
        prop_assert_eq!(hider.hide_known(&hidden), hidden.as_str());
    }

    #[test]
    fn a_gate_sees_all_shell_syntax(text in any_text()) {
        let hidden = Hider::new(Purpose::Gate(MACHINE.clone())).hide(&text);
        prop_assert_eq!(shell_syntax(&hidden), shell_syntax(&text));
    }

    #[test]
    fn hidden_json_is_json_of_the_same_shape(texts in prop::collection::vec(any_text(), 1..4)) {
        let hidden = hider().hide(&serde_json::to_string(&texts).unwrap());
        prop_assert_eq!(serde_json::from_str::<Vec<String>>(&hidden).unwrap().len(), texts.len());
    }

    #[test]
    fn a_scan_in_pieces_finds_what_a_scan_of_the_whole_does(text in long_text(), step in 1..3000_usize) {
        let mut scanner = Scanner::with_reach(REACH, REACH);
        let mut settled = Settled::default();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.ceil_char_boundary(step));
            settled.append(scanner.push(piece));
            rest = after;
        }
        settled.append(scanner.flush());
        let whole = Scanner::with_reach(text.len() + 1, text.len()).scan_whole(&text);
        prop_assert_eq!(&settled.text, &text);
        prop_assert_eq!(settled.findings, whole.findings);
    }

    #[test]
    fn a_stream_is_restored_wherever_it_is_cut(text in any_text(), step in 1..30_usize) {
        let hider = hider();
        let answer = hider.hide(&text).replace("]\n", "] 語語語語語語語語語語語語語語語語語語語語語語語語語語語[secret: password: 1]\n");
        let Ok(whole) = restore(&hider, Target::Text, &answer) else { return Ok(()) };
        let restorer = Restorer { vault: &hider.vault(), target: Target::Text, was_sent: &|_| true, on_value: &|_| {} };
        let (mut waiting, mut shown) = (String::new(), String::new());
        for piece in answer.chars().collect::<Vec<_>>().chunks(step) {
            waiting.extend(piece);
            let settled: String = waiting.drain(..settled_length(&waiting)).collect();
            restorer.extend(&mut shown, &settled).unwrap();
        }
        restorer.extend(&mut shown, &waiting).unwrap();
        prop_assert_eq!(shown, whole);
    }
}
