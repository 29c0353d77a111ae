//! What a logger or a CI system puts before each line: times, job names and tags.

use super::shape;
use crate::text::end_of_time;

/// A prefix ends within this many bytes.
const LONGEST: usize = 240;

/// How many bytes at the start of the line are a prefix, with the one space after it.
pub fn length(text: &str) -> usize {
    let head = &text[..text.floor_char_boundary(LONGEST)];
    let mut at = job_and_step(head);
    let mut end = 0;
    let mut is_sure = false;
    loop {
        let rest = head[at..].trim_start_matches(' ');
        let is_indented = head.len() - at - rest.len() > 1;
        let Some(tag) = tag_at(rest, is_sure) else { break };
        if is_sure && is_indented {
            break;
        }
        // A number or a month starts many lines. It is a prefix only if something surer follows.
        let is_marked = has_time(tag) || tag.ends_with([']', '|']) || tag.starts_with('#');
        is_sure |= is_marked;
        at = (head.len() - rest.len() + tag.len() + 1).min(head.len());
        if is_marked || (is_sure && !is_number(tag)) || (head.starts_with('#') && tag.contains('.')) {
            end = at;
        }
    }
    end
}

/// `gh run view --log` writes the job and the step before the time, with tabs.
fn job_and_step(head: &str) -> usize {
    let mut tabs = memchr::memchr_iter(b'\t', head.as_bytes());
    match tabs.nth(1) {
        Some(tab) if head[tab + 1..].split(' ').next().is_some_and(has_time) => tab + 1,
        _ => 0,
    }
}

/// The tag that `rest` starts with. A space or the end follows it.
fn tag_at(rest: &str, follows_tag: bool) -> Option<&str> {
    let word = rest.split(' ').next().unwrap_or_default();
    if word.starts_with('[') {
        let tag = &rest[..=rest.find(']')?];
        let is_level = tag[1..tag.len() - 1].trim().bytes().all(|byte| byte.is_ascii_alphabetic()) && tag.len() < 10;
        let stands_alone = matches!(rest.as_bytes().get(tag.len()), None | Some(b' '));
        return if stands_alone && !is_level { Some(tag) } else { None };
    }
    let is_build_step = word.strip_prefix('#').is_some_and(is_number);
    let is_stream = follows_tag && matches!(word, "stdout" | "stderr" | "F");
    if is_number(word) || shape::is_date_name(word.as_bytes()) || is_build_step || is_stream {
        return Some(word);
    }
    // Docker Compose: `web-1  | text`.
    let after = rest[word.len()..].trim_start_matches(' ');
    if word.starts_with(|c: char| c.is_ascii_alphabetic()) && (after == "|" || after.starts_with("| ")) {
        return Some(&rest[..=rest.len() - after.len()]);
    }
    None
}

/// Digits, with the marks that dates and times have.
fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.bytes().all(|byte| byte.is_ascii_digit() || b"TZ:.,/+-".contains(&byte))
}

/// Whether the text holds a time of day, with seconds.
pub fn has_time(text: &str) -> bool {
    end_of_time(text).is_some()
}

/// Whether two prefixes are equal but for fractions of a second.
pub fn are_alike(one: &str, other: &str) -> bool {
    around_fraction(one) == around_fraction(other)
}

fn around_fraction(prefix: &str) -> [&str; 2] {
    let (before, after) = prefix.split_at(end_of_time(prefix).unwrap_or(prefix.len()));
    match after.strip_prefix(['.', ',']) {
        Some(fraction) => [before, fraction.trim_start_matches(|c: char| c.is_ascii_digit())],
        None => [before, after],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prefixes_of_common_loggers_are_found() {
        for (prefix, body) in [
            ("2026-04-01T10:00:00.1234567Z ", "  3 tests failed"),
            ("2026-04-01T10:00:00.1234567Z ", "3 tests failed"),
            ("build (linux)\tRun tests\t2026-04-01T10:00:00.1234567Z ", "[ERROR] no"),
            ("[2026-04-01T10:00:00.123Z] [Step 2/5] ", "\tat Main.run"),
            ("Jun  9 06:06:20 ", "host sshd[1]: hello"),
            ("2026-04-01T10:00:00Z stderr F ", "panic"),
            ("web-1   | ", "  File \"a.py\""),
            ("#12 3.456 ", "gcc -c a.c"),
            ("", "12 tests failed at 10:00:00"),
            ("", "[INFO] Building"),
            ("", "  12 | let x = é;"),
        ] {
            assert_eq!(length(&format!("{prefix}{body}")), prefix.len(), "{prefix}{body}");
        }
    }

    #[test]
    fn only_fractions_of_a_second_may_differ() {
        assert!(are_alike("[a] 10:00:00.123Z ", "[a] 10:00:00.9Z "));
        assert!(!are_alike("[a] 10:00:00.123Z ", "[a] 10:00:01.123Z "));
        assert!(!are_alike("10:00:00.1 [job 1] ", "10:00:00.1 [job 2] "));
    }
}
