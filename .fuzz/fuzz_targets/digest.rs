//! Any bytes are refused or give a digest that is within its budget, in order and free of control codes.
#![no_main]

use qq::overview::digest;
use qq::stop::Stop;

libfuzzer_sys::fuzz_target!(|input: (u16, &str, Vec<u8>)| {
    let (budget, question, log) = input;
    let Ok(document) = qq::input::document_of(&log) else { return };
    let digest = digest::write(&[&document], question, budget.into(), &Stop::never()).unwrap();
    assert!(digest.text.len() <= budget.into());
    assert!(!digest.text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    assert_eq!(digest.total_lines, document.text.count_lines().unwrap());
    let numbers: Vec<u64> =
        digest.text.lines().filter_map(|line| line.split([':', '>']).next()?.parse().ok()).collect();
    assert_eq!(numbers.len() as u64, digest.shown_lines);
    assert!(numbers.is_sorted_by(|earlier, later| earlier < later));
});
