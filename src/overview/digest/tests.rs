//! The promises that hold for any input.

use super::*;
use crate::input::{document_of, text::split_lines};
use crate::overview::MAX_OVERVIEWS;
use proptest::prelude::*;

pub fn digest_of(log: &str, question: &str) -> String {
    digest(log.as_bytes(), question, MAX_OVERVIEWS).text
}

fn digest(log: &[u8], question: &str, budget: usize) -> Digest {
    write(&[&document_of(log).unwrap()], question, budget, &Stop::never()).unwrap()
}

/// A numbered line of a digest.
#[derive(Debug)]
struct Shown<'a> {
    number: usize,
    omits_prefix: bool,
    text: &'a str,
    count: Option<usize>,
    follows_gap: bool,
}

fn read_back(listing: &str) -> Vec<Shown<'_>> {
    let mut shown = Vec::new();
    let mut follows_gap = false;
    for line in listing.lines().skip(1) {
        if line == "…" {
            follows_gap = true;
            continue;
        }
        let (number, rest) = line.split_at(line.find([':', '>']).unwrap());
        let (text, count) = rest[2..].split_once(" [×").unwrap_or((&rest[2..], ""));
        let count = count.trim_end_matches(']').parse().ok();
        shown.push(Shown {
            number: number.parse().unwrap(),
            omits_prefix: rest.starts_with('>'),
            text,
            count,
            follows_gap,
        });
        follows_gap = false;
    }
    shown
}

/// Lines as a kind, a number in it and a second of the clock. Lines of one kind are the same but for numbers.
fn logs() -> impl Strategy<Value = Vec<(String, u32, u32)>> {
    let kind = prop_oneof!["(ERROR: lost|ok|  at frame|warning: slow|)", "item [g-k]{3}"];
    prop::collection::vec((kind, 0..3u32, 0..2u32), 0..300)
}

fn spell((kind, number, second): &(String, u32, u32)) -> String {
    if kind.is_empty() { String::new() } else { format!("2026-01-01T10:00:0{second}Z {kind} {number}") }
}

/// Bytes as logs really have them.
fn rough_bytes() -> impl Strategy<Value = Vec<u8>> {
    let pieces: [&[u8]; 20] = [
        b"\n",
        b"\n",
        b"\r",
        b"\r\n",
        b"\x1b[31m",
        b"\x1b[",
        b"\x1b]8;;u\x07",
        b"^[[0m",
        b"\0",
        b"\xff",
        b"\xc2\x9b",
        b"\xef\xbb\xbf",
        "語".as_bytes(),
        b"error: ",
        b"10:00:00 ",
        b"[",
        b"] ",
        b" | ",
        b"\t",
        b"word 12",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..200).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn lines_are_the_inputs_in_order_with_exact_counts(log in logs(), budget in 300..6000usize) {
        let lines: Vec<String> = log.iter().map(spell).collect();
        let input: String = lines.iter().map(|line| format!("\x1b[1m{line}\x1b[0m\r\n")).collect();
        let digest = digest(input.as_bytes(), "what about hij?", budget);
        let shown = read_back(&digest.text);
        prop_assert!(digest.text.len() <= budget);
        prop_assert_eq!((digest.total_lines, digest.shown_lines), (lines.len() as u64, shown.len() as u64));
        let mut last = 0;
        for line in shown {
            prop_assert!(line.number > last);
            let prefix = if line.omits_prefix { &lines[last - 1][..21] } else { "" };
            prop_assert_eq!(&format!("{prefix}{}", line.text), &lines[line.number - 1]);
            prop_assert_eq!(line.follows_gap, lines[last..line.number - 1].iter().any(|line| !line.is_empty()));
            let alike = log.iter().filter(|other| other.0 == log[line.number - 1].0).count();
            prop_assert!(line.count.is_none_or(|count| count == alike), "{line:?} is one of {alike}");
            last = line.number;
        }
    }

    #[test]
    fn any_bytes_give_clean_text_within_any_budget(bytes in rough_bytes(), budget in 0..900usize) {
        let Ok(document) = document_of(&bytes) else { return Ok(()) };
        let text = write(&[&document], "word?", budget, &Stop::never()).unwrap().text;
        prop_assert!(text.len() <= budget);
        prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{text:?}");
        for (_, raw) in split_lines(document.text.whole().unwrap().as_bytes()) {
            prop_assert_eq!(Some(plain::shape_of(raw, &mut Vec::new())), line::Line::new(1, raw).shape);
        }
    }
}

#[test]
fn a_line_too_long_to_hold_is_searched_to_its_end() {
    let filler = "ab ".repeat(100_000);
    let log = format!("first\nstart {filler} FATAL: disk full {filler} order-4711 {filler} end\nlast\n");
    let digest = digest_of(&log, "what became of order-4711?");
    for part in ["2: start ab", "order-4711", "FATAL: disk full", "ab  end\n3: last"] {
        assert!(digest.contains(part), "{part}");
    }
}

#[test]
fn each_of_several_logs_keeps_its_name_and_its_line_numbers() {
    let log = |name: &str, text: &str| Document { name: Some(name.into()), ..document_of(text.as_bytes()).unwrap() };
    let logs = [log("a", "one\ntwo"), log("empty", ""), log("b", "three\n")];
    let digest = write(&logs.each_ref(), "", MAX_OVERVIEWS, &Stop::never()).unwrap();
    assert!(digest.text.ends_with("]\n== a\n1: one\n2: two\n== b\n1: three\n"), "{}", digest.text);
}
