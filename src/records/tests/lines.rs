//! Lines, paths and `--start`.

use super::*;

const LINES: Format = Format::Lines { nul: false };
const FILES: Format = Format::Files { nul: false };

#[test]
fn a_filter_shows_what_a_map_tidies_away() {
    let input = "\x1b[1ma\x1b[m\r\n\r\nb\rc\n";
    assert_eq!(subjects(&layout(LINES), input), ["a", "", "b␍c"]);
    assert_eq!(subjects(&complete(LINES), input), ["␛[1ma␛[m␍", "", "b␍c"]);
}

#[test]
fn a_bad_line_fails_alone() {
    let input = [b"a\0b\ncaf\xe9 noir\n\xcf\xf0\xe8\xe2\xe5\xf2\n", "x".repeat(5000).as_bytes(), b"\nlast"].concat();
    let records = read(&layout(LINES), input);
    let expected = [
        "a␀b",
        "caf\u{fffd} noir",
        "!it is not UTF-8; name its encoding with --encoding",
        "!it exceeds --max-input (1000 B)",
        "last",
    ];
    assert_eq!(describe(&records), expected);
    assert!(records[1].had_bad_bytes && !records[4].had_bad_bytes);
}

#[test]
fn the_nuls_of_a_truncated_log_are_ordinary() {
    let hole = "\0".repeat(100_000);
    assert_eq!(subjects(&layout(LINES), format!("{hole}a\nb{hole}c\n")), ["a", "b␀c"]);
    assert_eq!(subjects(&layout(Format::Jsonl), format!("{hole}1\n{hole}2\n")), ["1", "2"]);
    assert_eq!(subjects(&layout(start("^E")), format!("{hole}E a\n{hole}E b\n")), ["E a", "␀E b"]);
    assert_refused(&layout(LINES), hole, "binary data");
}

#[test]
fn input_that_has_no_lines_is_one_error() {
    let unmarked = &utf16("first line\r\nsecond line\r\n")[2..];
    for format in [LINES, FILES, Format::Csv, Format::Jsonl, start("a")] {
        let layout = layout(format);
        assert_refused(&layout, "./a\0./b\0", "-0");
        assert_refused(&layout, unmarked, "UTF-16");
        assert_refused(&layout, include_bytes!("../../../tests/fixtures/pixel.png"), "binary data (png)");
        assert_refused(&layout, "%PDF-1.4\n1 0 obj\n", "binary data (pdf)");
    }
    for format in [LINES, FILES, Format::Jsonl, start("a")] {
        assert_refused(&layout(format), "a\rb\r", "CR alone");
    }
    assert_refused(&layout(LINES), "a line\r".repeat(5000), "CR alone");
}

#[test]
fn the_records_before_a_fault_are_still_given_out() {
    let mut reader = reader(layout(Format::Jsonl));
    reader.push(format!("1\n\"{}", "x".repeat(17 << 20)).as_bytes());
    assert_eq!(reader.next_record().unwrap().unwrap().subject.text(), "1");
    assert!(reader.next_record().unwrap_err().message.contains("longer than 16.0 MiB"));
}

#[test]
fn answers_stand_one_to_a_line() {
    assert_eq!(map(LINES, "\u{feff}a\r\n\r\nb", Columns::Answer, "x\n\n y\x1b[2J"), "x y\n\nx y\n");
    assert_eq!(map(Format::Lines { nul: true }, "a\nb\0\0", Columns::Answer, "x\ny\0"), "x\ny\0\0");
    assert_eq!(map(LINES, "a\n\n", fields(&["n"]), "{\n \"n\": 1.0\n}"), "{\"n\":1.0}\nnull\n");
}

#[test]
fn paths_are_read_as_git_and_windows_list_them() {
    let list = "a b.rs\r\n\n\"caf\\303\\251\\t\\\".rs\"\n\"quoted\"\n";
    assert_eq!(subjects(&complete(FILES), list), ["a b.rs", "", "café\t\".rs", "\"quoted\""]);
    assert_eq!(subjects(&layout(FILES), utf16("é.rs\r\n")), ["é.rs"]);
    assert_eq!(map(FILES, "a.rs\r\n\nb.rs", Columns::Answer, "x\ny"), "a.rs\tx y\n\nb.rs\tx y\n");
    let nul = layout(Format::Files { nul: true });
    assert_eq!(map_bytes(&nul, b"a\n\xe9\0", Columns::Answer, "x"), b"a\n\xe9\tx\0");
}

#[test]
fn a_block_runs_to_the_next_match() {
    let log = "banner\n\x1b[31m10:00 boom\x1b[m\r\n  at a\r\n\r\n  at b\r\n\r\n10:01 fine";
    assert_eq!(subjects(&layout(start(r"^\d.*\w$")), log), ["banner", "10:00 boom\n  at a\n\n  at b", "10:01 fine"]);
    let long = format!("1\n{}2\n", " at a\n".repeat(1000));
    assert_eq!(subjects(&layout(start(r"^\d")), long), ["!it exceeds --max-input (1000 B)", "2"]);
    assert_refused(&layout(start("^x")), "a\nb\n", "no line of stdin matches --start");
}

#[test]
fn a_pause_ends_a_block_unless_it_falls_inside_a_line() {
    for (layout, late) in [(layout(start("^E")), " at b"), (complete(start("^E")), "+ at b")] {
        let mut reader = reader(layout);
        assert!(after_pause(&mut reader, "E one\n at").is_empty());
        assert_eq!(after_pause(&mut reader, " a\n"), ["E one\n at a"]);
        assert_eq!(after_pause(&mut reader, " at b\nE two\n"), [late, "E two"]);
        assert!(after_pause(&mut reader, "").is_empty());
    }
}
