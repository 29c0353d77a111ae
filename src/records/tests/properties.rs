//! What holds for any input.

use super::*;
use proptest::prelude::*;

fn any_format() -> impl Strategy<Value = Format> {
    let formats = [Format::Lines { nul: false }, Format::Lines { nul: true }, Format::Files { nul: false }];
    prop::sample::select([&formats[..], &[Format::Csv, Format::Csv, Format::Jsonl, start("^a")]].concat())
}

/// Text that is dense in the marks of every format. In UTF-16, `Ċ` and `∀` each hold such a mark as one byte.
fn marks() -> impl Strategy<Value = String> {
    "(a|b|1|,|;|\t|\"| |\n|\n|\r\n|\r|Ċ|∀|\\{\"a\":1\\}\n|\\[2\\]\n|x,y\n){0,250}"
}

fn save(text: &str, form: u8) -> Vec<u8> {
    match form {
        0 => text.into(),
        1 => format!("\u{feff}{text}").into(),
        2 => utf16(text),
        _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// The cells of each row, as another parser reads them.
fn parse(mut input: &[u8], separator: u8) -> Vec<Vec<String>> {
    let mut parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let mut rows = Vec::new();
    let mut row = Vec::new();
    let mut cell = [0; 1024];
    loop {
        let (result, taken, length) = parser.read_field(input, &mut cell);
        input = &input[taken..];
        let csv_core::ReadFieldResult::Field { record_end } = result else { return rows };
        row.push(String::from_utf8(cell[..length].to_vec()).unwrap());
        if record_end {
            rows.push(std::mem::take(&mut row));
        }
    }
}

fn quote_where_needed(cell: &str, separator: char) -> String {
    let is_plain = !cell.contains([separator, '"', '\n']) && cell.trim() == cell;
    if is_plain { cell.into() } else { format!("\"{}\"", cell.replace('"', "\"\"")) }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn chunks_never_matter(format in any_format(), text in marks(), nul in "\0?", form in 0..4u8, size in 1..9usize) {
        let layout = Layout { max_size: 30, ..complete(format) };
        let input = save(&text.replacen('b', &nul, 2), form);
        let records = |size| read_in_chunks(&layout, &input, size).map(|(records, _)| records);
        prop_assert_eq!(records(size), records(usize::MAX));
    }

    #[test]
    fn a_filter_that_passes_everything_gives_the_input(format in any_format(), text in marks(), form in 0..4u8) {
        let terminator = if matches!(format, Format::Lines { nul: true }) { '\0' } else { '\n' };
        let input = save(&format!("{text}z{terminator}"), form);
        let layout = Layout { max_size: 1 << 20, ..complete(format) };
        let Ok((records, shape)) = read_in_chunks(&layout, &input, 64) else { return Ok(()) };
        let mut writer = Writer::new(shape, Columns::Answer);
        let passed: Vec<u8> = records.iter().flat_map(|record| writer.passed(record)).collect();
        prop_assert!(records.is_empty() || passed == input || text.trim_start().starts_with('['), "{:?}", String::from_utf8_lossy(&passed));
    }

    #[test]
    fn a_table_is_read_as_it_was_written_and_its_output_parses_back(
        rows in prop::collection::vec(prop::array::uniform3("[ab1,;\t\"\n é]{0,6}"), 0..70),
        separator in prop::sample::select(&[',', ';', '\t'][..]),
        line_end in "\r?\n",
        answer in "[ab,;\"\n é]{1,6}",
    ) {
        // Lines that are full of tabs are taken for rows, even inside quotes.
        let is_ambiguous = |row: &[String; 3]| separator == '\t' && row.concat().contains('\t') && row.concat().contains('\n');
        let rows: Vec<_> = rows.into_iter().filter(|row| !is_ambiguous(row)).collect();
        let names = ["x", "y", "z"].map(String::from);
        let line = |row: &[String; 3]| row.each_ref().map(|cell| quote_where_needed(cell, separator)).join(&separator.to_string());
        let table: String = [&names].into_iter().chain(&rows).map(|row| line(row) + &line_end).collect();
        let mut sent = Vec::new();
        let mut written = vec![[&names[..], &["answer".into()]].concat()];
        for row @ [x, y, z] in &rows {
            let is_blank = row.concat().trim().is_empty();
            sent.push(if is_blank { String::new() } else { serde_json::json!({"x": x, "y": y, "z": z}).to_string() });
            written.push([&row[..], &[if is_blank { String::new() } else { answer.clone() }]].concat());
        }
        prop_assert_eq!(subjects(&layout(Format::Csv), &table), sent);
        prop_assert_eq!(parse(map(Format::Csv, &table, Columns::Answer, &answer).as_bytes(), separator as u8), written);
    }

    #[test]
    fn an_object_keeps_its_keys_and_gains_the_answer(
        members in prop::collection::vec(("answer|a|\\PC{0,3}", any::<String>()), 0..4),
        answer in any::<String>(),
    ) {
        let mut object: serde_json::Map<_, _> = members.into_iter().map(|(key, text)| (key, text.into())).collect();
        let line = serde_json::to_string(&object).unwrap();
        prop_assert_eq!(&serde_json::from_str::<serde_json::Map<_, _>>(&subjects(&layout(Format::Jsonl), &line)[0]).unwrap(), &object);
        let key = if object.contains_key("answer") { "answer_2" } else { "answer" };
        object.insert(key.into(), answer.clone().into());
        let written: serde_json::Map<_, _> = serde_json::from_str(&map(Format::Jsonl, &line, Columns::Answer, &answer)).unwrap();
        prop_assert_eq!(Vec::from_iter(written), Vec::from_iter(object));
    }
}
