//! Any text of any kind gives passages that are within their budget.
#![no_main]

use qq::input::{Document, Kind};
use qq::overview::passages;
use qq::stop::Stop;

const KINDS: [Kind; 5] = [Kind::Source, Kind::Prose, Kind::Json, Kind::Diff, Kind::Table];

libfuzzer_sys::fuzz_target!(|input: (u16, &str, Vec<(u8, Option<String>, String)>)| {
    let (budget, question, files) = input;
    let document =
        |(kind, name, text): (u8, _, String)| Document::new(name, KINDS[usize::from(kind) % KINDS.len()], text.into());
    let documents: Vec<Document> = files.into_iter().map(document).collect();
    let overview = passages::write(&Vec::from_iter(&documents), question, budget.into(), &Stop::never()).unwrap();
    assert!(overview.len() <= budget.into());
});
