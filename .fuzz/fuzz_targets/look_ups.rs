//! Whatever a model asks for, of whatever input, it gets text that is within the budget.
#![no_main]

use qq::data::Tables;
use qq::lookup::{ALL, Scope, read_calls};
use qq::stop::Stop;

libfuzzer_sys::fuzz_target!(|input: (u16, &str, Vec<u8>)| {
    let (budget, words, bytes) = input;
    let Ok(document) = qq::input::document_of(&bytes) else { return };
    let documents = vec![document];
    let stop = Stop::never();
    let tables = Tables::of(&documents, &stop).unwrap();
    assert!(qq::overview::profile::write(&tables, 0, 4096, &stop).unwrap().len() <= 4096);
    let scope = Scope::new(&tables, documents);
    let replies = ALL.iter().map(|look_up| format!("@qq {} {words}", look_up.verb));
    for reply in replies.chain([words.into(), "@qq sql SELECT * FROM t".into()]) {
        for call in read_calls(&reply).unwrap_or_default() {
            let result = scope.answer(&call, budget.into(), &stop).unwrap();
            assert!(result.is_none_or(|text| text.len() <= budget.into()));
        }
    }
});
