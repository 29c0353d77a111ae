//! Screens as the shells draw them. tests/e2e/why.rs has the real ones.

use super::command_log::{CommandLog, Line, Origin};
use super::excerpt::{Screen, output};
use proptest::prelude::*;

/// `entered` is every line so far. An empty one is a prompt that was left empty.
fn log(entered: &[&str]) -> CommandLog {
    let mut lines = Vec::new();
    let mut blanks = 0;
    for text in entered {
        if text.is_empty() {
            blanks += 1;
            continue;
        }
        let origin = if text.contains("--why") { Origin::Asked } else { Origin::Typed };
        lines.push(Line { origin, status: 1, pipeline: Vec::new(), blanks, text: text.to_string() });
        blanks = 0;
    }
    CommandLog::new(lines).unwrap()
}

fn found(prompt: &str, entered: &[&str], text: &str) -> Option<String> {
    output(&Screen { text: text.into(), columns: 80, possible_gap: None }, &log(entered), prompt)
}

#[test]
fn output_that_imitates_the_command_is_doubt() {
    let screen = "$ ls\na\n$ make\none\n$ make\ntwo\n$ qq --why\n";
    assert_eq!(found("$ ", &["ls", "make", "qq --why"], screen), None);
    assert_eq!(found("$ ", &["make", "qq --why"], screen), None);
    assert_eq!(found("$ ", &["ls", "make", "make", "qq --why"], screen).unwrap(), "two\n");
}

#[test]
fn an_earlier_answer_that_quotes_the_command_is_passed_over() {
    let screen = "$ make\nfailed\n$ qq --why\nTry:\n$ make\nagain\n$ qq --why -x\n";
    assert_eq!(found("$ ", &["make", "qq --why", "qq --why -x"], screen).unwrap(), "failed\n");
}

#[test]
fn an_older_run_is_not_taken_for_one_that_was_erased() {
    let screen = "$ make\nold\n$ cat private\ntext\n$ qq --why\n";
    assert_eq!(found("$ ", &["make", "cat private", "make", "qq --why"], screen), None);
    assert_eq!(found("$ ", &["make", "cat private", "ls", "make", "qq --why"], screen), None);
}

#[test]
fn rows_that_a_cleared_terminal_discarded_are_doubt() {
    let text = "$ make\nthe start\n$ qq --why\n";
    let screen = Screen { text: text.into(), columns: 80, possible_gap: text.find("$ qq") };
    assert_eq!(output(&screen, &log(&["make", "qq --why"]), "$ "), None);
}

#[test]
fn the_screen_of_another_terminal_is_refused() {
    let screen = "me@host$ make\nold\nme@host$ qq --why\nanswer\nme@host$ vim\n";
    assert_eq!(found("me@host$ ", &["make", "qq --why"], screen), None);
}

#[test]
fn a_transient_prompt_has_no_upper_rows_to_drop() {
    let screen = "❯ make\nfirst\nlast\n❯ qq --why\n";
    assert_eq!(found("\n~/work on main\n❯ ", &["make", "qq --why"], screen).unwrap(), "first\nlast\n");
}

#[test]
fn a_list_of_completions_is_not_output() {
    let screen = "$ make\nfailed\n$ qq --w\n--why --what\n$ qq --why\n";
    assert_eq!(found("$ ", &["make", "qq --why"], screen).unwrap(), "failed\n");
}

#[test]
fn rows_that_a_hook_prints_are_dropped_and_a_repeated_last_line_is_not() {
    let entered = ["make", "make", "qq --why"];
    let screen = "in /a\n% make\nfailed\nin /a\n% make\nfailed\nin /a\n% qq --why\n";
    assert_eq!(found("% ", &entered, screen).unwrap(), "failed\n");
    assert_eq!(found("% ", &entered, &screen.replace("in /a\n", "")).unwrap(), "failed\n");
}

#[test]
fn history_expansion_and_here_documents_are_followed() {
    let screen = "$ make\ndenied\n$ sudo !!\nsudo make\nfailed\n$ qq --why\n";
    assert_eq!(found("$ ", &["make", "sudo make", "qq --why"], screen).unwrap(), "failed\n");
    let screen = "$ sh <<E\n> \n> oops\n> E\nnot found\n$ qq --why\n";
    assert_eq!(found("$ ", &["sh <<E\n\noops\nE\n", "qq --why"], screen).unwrap(), "not found\n");
}

const PROMPTS: [&str; 6] = ["$ ", "> ", "me@host:~$ ", "[12:00:N] % ", "\n~/work took Ns\n❯ ", "┌ me N\n│ main\n└ "];
const COMMANDS: [&str; 5] = ["make", "make test", "ls", "cat 'é 語'", "qq --why"];
const ROWS: [&str; 7] = ["", "run make", "not found: ls", "$ tsc", "> build", "    make", "me@host"];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_the_session_the_output_is_that_of_the_last_command(
        prompt in prop::sample::select(&PROMPTS[..]),
        right_side in prop::sample::select(&["", "        [1]"][..]),
        steps in prop::collection::vec((0..COMMANDS.len(), prop::collection::vec(0..ROWS.len(), 0..4), 0..2usize), 1..8),
    ) {
        let mut screen = String::new();
        let mut entered = Vec::new();
        let mut expected = None;
        let shown = |number: usize, typed: &str| format!("{}{typed}{right_side}\n", prompt.replace('N', &number.to_string()));
        for (number, (command, rows, blanks)) in steps.into_iter().enumerate() {
            let rows: String = rows.into_iter().map(|row| format!("{}\n", ROWS[row])).collect();
            let printed = format!("start {number}\n{rows}{} ends\n", "x".repeat(number + 1));
            screen += &(shown(number, COMMANDS[command]) + &printed + &shown(number, "").repeat(blanks));
            entered.push(COMMANDS[command]);
            entered.extend(vec![""; blanks]);
            if COMMANDS[command] != "qq --why" {
                expected = Some(printed);
            }
        }
        prop_assume!(expected.is_some());
        screen += &shown(99, "qq --why");
        entered.push("qq --why");
        prop_assert_eq!(found(&prompt.replace('N', "7"), &entered, &screen), expected, "{}", screen);
    }

    #[test]
    fn no_screen_makes_it_panic_or_invent_text(
        prompt in "[$é❯1 \n]{0,4}",
        command in "[a語!; ]{0,2}[a語]",
        text in "([$é❯1>a語!^; \n]|\n\\$ |qq --why\n){0,40}",
    ) {
        let screen = format!("{text}\n{prompt}qq --why\n");
        let output = found(&prompt, &["a", &command, "", "qq --why"], &screen);
        for row in output.unwrap_or_default().lines().filter(|row| !row.starts_with("[qq:")) {
            prop_assert!(screen.contains(row));
        }
    }
}
