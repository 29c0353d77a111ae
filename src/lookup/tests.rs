//! `grep` and `lines`, against counting by hand.

use super::{MAX_ROUND, grep, lines};
use crate::input::{Document, Kind};
use crate::stop::Stop;
use proptest::prelude::*;

fn log(name: &str, text: &str) -> Document {
    Document::new(Some(name.into()), Kind::Log, text.to_string().into())
}

fn grep_in(text: &str, pattern: &str) -> String {
    grep::run(&[log("a", text)], pattern, MAX_ROUND, &Stop::never()).unwrap()
}

fn numbered(listing: &str) -> Vec<(usize, &str)> {
    let lines = listing.lines().skip(1).map(|line| line.split_once(": ").unwrap());
    lines.map(|(number, text)| (number.parse().unwrap(), text)).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn counts_are_exact_and_each_line_is_the_inputs(
        all in prop::collection::vec("(10:00:00 )?(ab|b|語| ){0,6}", 1..400),
        pattern in prop::sample::select(&["^ab", "b$", " b ", "語|b", "^[^0-9]"][..]),
        budget in 400..3000usize,
        first in 1..400usize,
    ) {
        let documents = [log("a", &(all.join("\n") + "\n"))];
        let regex = regex::Regex::new(pattern).unwrap();
        let matching: Vec<usize> = (1..=all.len()).filter(|number| regex.is_match(&all[number - 1])).collect();
        let matches: usize = all.iter().map(|line| regex.find_iter(line).count()).sum();
        let found = grep::run(&documents, pattern, budget, &Stop::never()).unwrap();
        prop_assert!(found.len() <= budget && found.starts_with(&format!("{} line", matching.len())), "{found}");
        prop_assert!(matches < 2 || found.contains(&format!(", {matches} times in all")), "{found}");
        let shown: Vec<usize> = numbered(&found).into_iter().map(|(number, _)| number).collect();
        prop_assert_eq!([shown.first(), shown.last()], [matching.first(), matching.last()]);
        prop_assert!(shown.is_sorted_by(|one, next| one < next) && shown.iter().all(|number| matching.contains(number)));

        let range = lines::run(&documents.each_ref(), &format!("{first}-{}", first + 5), MAX_ROUND).unwrap();
        prop_assert_eq!(numbered(&range).len(), all.iter().skip(first - 1).take(6).count());
        for (number, text) in numbered(&found).into_iter().chain(numbered(&range)) {
            prop_assert_eq!(text, &all[number - 1]);
        }
    }
}

#[test]
fn a_bad_look_up_gets_its_error() {
    assert!(grep_in("one", "(").contains("unclosed group"));
    assert!(grep_in("one", r"\w{999}{999}").contains("size limit"));
    let lines = |argument| lines::run(&[&log("a", "one\ntwo")], argument, MAX_ROUND).unwrap();
    assert!(lines("3-4").contains("only 2 lines") && lines("2-1").starts_with("Bad range"));
    assert!(lines("a-b").contains("1200-1260") && lines("1 b").contains("such as: a"));
    assert_eq!(lines("2-18446744073709551615"), "Lines 2-2, where the input ends.\n2: two\n");
}

#[test]
fn a_file_is_found_by_its_name_or_the_end_of_it() {
    let documents = [log("src/a.rs", "first"), log("tests/a.rs", "second"), log("src/my b.rs", "third")];
    let lines = |argument| lines::run(&documents.each_ref(), argument, MAX_ROUND).unwrap();
    for (argument, text) in [("1-1 ./src/a.rs", "first"), ("tests/a.rs:1", "second"), ("1 \"my b.rs\"", "third")] {
        assert!(lines(argument).ends_with(&format!("1: {text}\n")), "{argument}");
    }
    assert!(lines("1-1 a.rs").ends_with("such as: src/a.rs, tests/a.rs"));
}

#[test]
fn a_line_too_long_to_hold_has_each_match_counted_once() {
    let line = format!("start {}end", format!("{}id ", "ab ".repeat(333)).repeat(3000));
    let heading = |pattern| grep_in(&line, pattern).split(" in all").next().unwrap()[..].to_string();
    assert_eq!(heading("id"), "1 line matches, 3000 times");
    for once in ["^start", "end$", ".+"] {
        assert_eq!(heading(once), "1 line matches, once", "{once}");
    }
    for never in ["^ab", "^b", "ab ?$", "a$"] {
        assert!(heading(never).starts_with("0 lines match"), "{never}");
    }
}

#[test]
fn few_matches_in_source_come_with_their_neighbours() {
    let source: String = (1..=30).map(|number| format!("line {number}\n")).collect();
    let documents = [Document::new(None, Kind::Source, source.into())];
    let found = grep::run(&documents, "^line (5|8|29)$", MAX_ROUND, &Stop::never()).unwrap();
    assert!(found.contains("\n4- line 4\n5: line 5\n"), "{found}");
    let shown: Vec<usize> = numbered(&found.replace('-', ":")).into_iter().map(|(number, _)| number).collect();
    assert_eq!(shown, (3..=14).chain(27..=30).collect::<Vec<_>>());
}
