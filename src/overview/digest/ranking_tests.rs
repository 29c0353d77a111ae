//! Logs in which the last 32 KiB, or a search for "error", would miss the point.

use super::tests::digest_of;

/// `count` copies of `row`, in which `#` is the row's number and `%` a word that no other row has.
fn rows(count: usize, row: &str) -> String {
    let word =
        |number: usize| number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect::<String>();
    (0..count).map(|number| row.replace('#', &number.to_string()).replace('%', &word(number)) + "\n").collect()
}

#[track_caller]
fn assert_holds(digest: &str, lines: &str) {
    for line in lines.lines() {
        assert!(digest.contains(line.trim_end()), "{line} is missing from\n{digest}");
    }
}

const CAUSE: &str = "src/pay.c:41:9: error: 'rate' undeclared\n   41 |   total *= rate;\n      |            ^~~~\n";

#[test]
fn a_failure_in_the_middle_outranks_what_drowns_it() {
    for noise in [
        "Removing /tmp/cache/%.o",
        "test handles_error_when_%_failed ... ok",
        "  ✓ reports an error: % failed (# ms)",
        "tests/test_errors.py::test_% PASSED",
        "src/%.c:#:1: warning: unused variable '%'\n  # | int %;\n    |     ^",
        "ERROR could not remove container %: not found",
        "Downloading % 10%\rDownloading % 55%\rDownloading % done",
    ] {
        let log = [&rows(2000, noise), CAUSE, &rows(3000, noise)].concat();
        assert_holds(&digest_of(&log, "why?"), CAUSE);
    }
}

#[test]
fn a_failure_far_from_the_end_of_a_huge_log_is_found() {
    let log = [&rows(3000, "copy %"), "linking pay\n", CAUSE, &rows(45_000, "rm %")].concat();
    assert_holds(&digest_of(&log, "why?"), &format!("3001: linking pay\n{CAUSE}"));
}

#[test]
fn traces_and_diffs_are_kept_whole() {
    let trace = format!("java.lang.IllegalStateException: closed\n{}", rows(200, "\tat shop.Step#.run(Step#.java:#)"));
    let diff = format!("AssertionError: carts differ\n{}", rows(50, "    {\n-     \"%\": 1,\n+     \"%\": 2,\n    },"));
    for block in [trace, diff] {
        let log = [rows(3000, "INFO starting %"), block.clone(), rows(3000, "INFO stopping %")].concat();
        let numbered: String = block.lines().zip(3001..).map(|(line, number)| format!("{number}: {line}\n")).collect();
        assert_holds(&digest_of(&log, "why?"), &numbered);
    }
}

#[test]
fn the_last_words_of_a_failed_command_need_no_keyword() {
    let end = "$ ./check-licences\nThe notice in vendor/left-pad is out of date.\nThe command exited with 3.\n";
    let log = [&rows(3000, "fetch %"), end, &rows(3000, "cache %")].concat();
    assert_holds(&digest_of(&log, "why?"), end);
}

#[test]
fn in_a_service_log_the_rare_line_and_the_counts_are_the_news() {
    let routine = rows(
        2500,
        "Jan  5 10:00:00 web sshd[#]: Failed password for root from 10.0.#.1\n\
        10.0.#.1 - - [05/Jan/2026:10:00:00 +0000] \"GET /item/# HTTP/1.1\" 200 #",
    );
    let rare = "Jan  5 10:00:00 web sshd[7]: Accepted password for root from 10.0.7.1\n\
        10.0.7.1 - - [05/Jan/2026:10:00:00 +0000] \"GET /item/7 HTTP/1.1\" 302 7\n";
    let digest = digest_of(&[&routine, rare, &routine].concat(), "anything odd?");
    assert_holds(&digest, "Accepted password\n\" 302 7");
    assert_eq!(digest.matches(" [×5000]\n").count(), 2, "{digest}");
    assert!(digest.len() < 3000, "{digest}");
}

#[test]
fn a_line_that_is_repeated_stands_once_with_its_count() {
    let log = [&rows(4000, "ERROR: connection refused\nretrying"), "giving up\n"].concat();
    let digest = digest_of(&log, "why was the connection refused?");
    assert_eq!(digest.matches("connection refused").count(), 1, "{digest}");
    assert_holds(&digest, "connection refused [×4000]\n8001: giving up");
}

#[test]
fn unusual_words_of_the_question_find_their_lines() {
    let log = rows(60_000, "shipped order-#");
    assert_holds(&digest_of(&log, "When was Order-4711 shipped?"), "4712: shipped order-4711");
}

#[test]
fn an_error_that_a_progress_bar_wrote_over_is_kept() {
    let log = rows(50, "step #") + "10 of 90\rerror: checksum differs\r20 of 90\r90 of 90\r\n";
    assert_holds(&digest_of(&log, ""), "51: error: checksum differs␍90 of 90");
}

#[test]
fn prefixes_and_colours_change_nothing_but_themselves() {
    let log = [&rows(2000, "fetch %"), CAUSE, &rows(2000, "cache %")].concat();
    let dressed: String =
        log.lines().map(|line| format!("lint errors\tRun\t2026-01-01T10:00:00.1Z ^[[1m{line}\x1b[0m\r\n")).collect();
    let digest = digest_of(&dressed, "why?");
    assert_holds(&digest, &format!("2001> {CAUSE}"));
    assert_eq!(digest.matches("lint errors").count(), 1);
}

#[test]
fn a_wordy_question_leaves_room_for_the_failure() {
    let chatter = rows(1500, "% % % package\n% % % version\n% % % source");
    let digest = digest_of(&[&chatter, CAUSE, &chatter].concat(), "Which package, version or source is at fault?");
    assert_holds(&digest, CAUSE);
}
