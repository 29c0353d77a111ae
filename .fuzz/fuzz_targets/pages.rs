//! Any markup gives whole lines that are free of control codes.
#![no_main]

use qq::input::page;

libfuzzer_sys::fuzz_target!(|html: &str| {
    let text = page::text(html);
    assert!(text.is_empty() || text.ends_with('\n'));
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
});
