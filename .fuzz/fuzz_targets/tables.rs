//! Any text, read as a table or as JSON, has a profile within its budget and as many rows for SQL as that says.
#![no_main]

use qq::data::Tables;
use qq::input::{Document, Kind};
use qq::lookup::sql::Session;
use qq::overview::profile;
use qq::stop::Stop;

libfuzzer_sys::fuzz_target!(|input: (u16, &str)| {
    let (budget, stop) = (1024 + usize::from(input.0), &Stop::never());
    for kind in [Kind::Table, Kind::Json, Kind::JsonLines] {
        let documents = [Document::new(None, kind, input.1.to_string().into())];
        let tables = Tables::of(&documents, stop).unwrap();
        assert!(profile::write(&tables, 0, budget, stop).unwrap().len() <= budget);
        let Some(table) = tables.all().first() else { continue };
        let told = Session::new(&tables).run("SELECT * FROM t", budget, stop).unwrap();
        assert!(told.starts_with(&format!("{} row", table.survey(stop).unwrap().rows)), "{told}");
    }
});
