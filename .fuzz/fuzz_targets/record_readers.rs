//! Chunks make no difference to any format, an object's subject is JSON, and a filter changes no byte.
#![no_main]

use qq::records::{Columns, Format, Layout, Reader, Record, Shape, Subject, Writer};
use qq::secrets::{Hider, Purpose};
use qq::text::Reading;

fn read(layout: &Layout, input: &[u8], size: usize) -> Option<(Vec<Record>, Shape)> {
    let mut reader = Reader::new(layout.clone(), Hider::new(Purpose::Question).into());
    let mut records = Vec::new();
    for chunk in input.chunks(size).chain([&[][..]]) {
        reader.push(chunk);
        while let Some(record) = reader.next_record().ok()? {
            records.push(record);
        }
    }
    Some((records, reader.shape().clone()))
}

fn layout(choice: u8) -> Layout {
    let format = match choice % 8 {
        0 => Format::Lines { nul: choice > 127 },
        1 => Format::Files { nul: choice > 127 },
        2 => Format::Start(regex::Regex::new("^a").unwrap()),
        3 | 4 => Format::Jsonl,
        _ => Format::Csv,
    };
    let fields = if choice & 8 == 0 { Vec::new() } else { vec!["a.b".to_string()] };
    let against = if choice & 16 == 0 { None } else { Some("id".to_string()) };
    Layout {
        format,
        fields,
        against,
        reading: Reading::Complete,
        max_size: 1 << 16,
        encoding: None,
        hints: Default::default(),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [choice, size, input @ ..] = bytes else { return };
    let layout = layout(*choice);
    let whole = read(&layout, input, usize::MAX);
    let pieces = read(&layout, input, usize::from(*size) + 1);
    assert_eq!(whole.as_ref().map(|read| &read.0), pieces.as_ref().map(|read| &read.0));
    let Some((records, shape)) = whole else { return };

    let mut filter = Writer::new(shape.clone(), Columns::Answer);
    let mut map = Writer::new(shape, Columns::Answer);
    let mut passed = Vec::new();
    for record in &records {
        if let Subject::Json(json) = &record.subject {
            serde_json::from_str::<&serde_json::value::RawValue>(json).unwrap();
            assert!(!json.contains(char::is_control));
        }
        map.answered(record, Some("=\"x\",\n"));
        passed.extend(filter.passed(record));
    }
    // An array is written as lines, and leading NULs are dropped. Otherwise only a missing terminator may be added.
    let is_rewritten = (matches!(layout.format, Format::Jsonl) && input.contains(&b'[')) || input.starts_with(b"\0\0");
    assert!(records.is_empty() || is_rewritten || (passed.starts_with(input) && passed.len() <= input.len() + 6));
});
