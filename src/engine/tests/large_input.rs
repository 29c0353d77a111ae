use super::rig::{Rig, log, prose};
use crate::backend::Role;
use crate::error::{Error, Kind};
use crate::model::Coverage;

#[test]
fn a_log_is_digested_and_prose_is_split_for_a_recipe() {
    let rig = Rig::saying(&[]);
    let ran = rig.pipe(log(50_000), &["why?"]);
    let [request] = &rig.take_requests()[..] else { panic!("expected one request") };
    assert!(request.text.contains("linker failed") && request.text.len() < 34 << 10);
    assert!(ran.outcome.exchange.coverage == Coverage::Digested && ran.seen.notes.len() == 1);

    assert_eq!(rig.pipe(prose(5000), &["-r", "summarize"]).outcome.exchange.coverage, Coverage::Split);
    let roles: Vec<Role> = rig.take_requests().iter().map(|asked| asked.request.role).collect();
    assert_eq!(roles, [Role::Notes, Role::Notes, Role::Answer]);
}

#[test]
fn a_small_file_beside_a_large_log_is_sent_whole() {
    let rig = Rig::saying(&[]);
    rig.pipe(log(50_000), &["-f", &rig.write("notes", &prose(100)), "why?"]);
    let [request] = &rig.take_requests()[..] else { panic!("expected one request") };
    assert!(request.text.contains(&prose(100)) && request.text.contains("linker failed"));
}

#[test]
fn look_ups_are_carried_out_and_never_shown() {
    let rig = Rig::saying(&["Let me check.\n@qq grep unit 77$\n@qq lines 1234-1235\n@qq grep (", "It is the linker."]);
    let ran = rig.pipe(log(50_000), &["--stream", "why?"]);
    assert!(ran.answer() == "It is the linker." && !ran.seen.streamed.contains(['@', 'L']));
    let requests = rig.take_requests();
    let results = requests[1].text.strip_prefix(&requests[0].text).unwrap();
    assert!(["unit 77\n", "unit 1234", "unit 1235"].iter().all(|line| results.contains(line)), "{results}");
    assert!(!results.contains("unit 1236"));
}

#[test]
fn a_search_cannot_confirm_a_guess_at_a_secret() {
    let rig = Rig::saying(&["@qq grep hunter\n@qq grep PASSWORD=(h|\\[)\n@qq grep PASSWORD=(x|\\[)"]);
    rig.pipe(log(5000) + "DB_PASSWORD=hunter2hunter2\n" + &log(5000), &["why?"]);
    let results = rig.take_requests().pop().unwrap().text;
    assert!(results.contains("hunter\n0 lines match") && results.matches("1 line matches").count() == 2, "{results}");
}

#[test]
fn a_round_is_bounded_and_so_are_the_rounds() {
    let rig = Rig::new(|_| Ok("@qq grep unit\n".repeat(40)));
    assert_eq!(rig.pipe(log(50_000), &["why?"]).error().kind, Kind::Incomplete);
    let requests = rig.take_requests();
    assert!(requests.len() == 5 && requests[4].text.contains("no more look-ups"));
    let results = requests[1].text.rsplit_once("The results:").unwrap().1;
    assert!((8 << 10..(16 << 10) + 300).contains(&results.len()), "{}", results.len());
}

#[test]
fn a_reply_like_a_look_up_is_an_answer_when_the_input_was_whole() {
    assert_eq!(Rig::saying(&["@qq grep a"]).pipe("a", &["q"]).answer(), "@qq grep a");
}

#[test]
fn read_all_takes_notes_within_max_total() {
    let rig = Rig::saying(&["@qq read-all"]);
    rig.pipe(log(10_000), &["list them"]).answer();
    let requests = rig.take_requests();
    let read: usize = requests
        .iter()
        .filter(|asked| asked.request.role == Role::Notes)
        .map(|asked| asked.text.matches("compiling").count())
        .sum();
    assert!(read == 9999 && requests.last().unwrap().text.contains("Part 3 of 3"));

    rig.say(&["@qq read-all"]);
    let ran = rig.pipe(log(10_000), &["--max-total", "300KB", "list them"]);
    assert!(ran.answer() == "done" && ran.notes().contains("refused"));
    assert_eq!(rig.take_requests().len(), 2);
}

#[test]
fn the_parts_of_a_split_get_the_conversation_and_the_schema() {
    let rig = Rig::saying(&["the tokenizer"]);
    rig.ask(&["which module is slow?"]);
    rig.take_requests();
    rig.pipe(prose(5000), &["-c", "--overflow", "split", "--schema", "errors str[]", "find its errors"]);
    let part = &rig.take_requests()[0].text;
    assert!(
        ["which module is slow?", "the tokenizer", "find its errors", r#""errors""#]
            .iter()
            .all(|text| part.contains(text))
    );
}

#[test]
fn parts_that_are_cached_do_not_count_against_max_cost() {
    let rig = Rig::saying(&[]);
    let text = prose(5000);
    rig.pipe(&text, &["--overflow", "split", "--cache", "why?"]).answer();
    rig.take_requests();
    assert_eq!(rig.pipe(&text, &["--overflow", "split", "--cache", "--max-cost", "0.001", "why?"]).answer(), "done");
    assert_eq!(
        rig.pipe(&text, &["--overflow", "split", "--cache", "--max-cost", "0.001", "how?"]).error().kind,
        Kind::OverBudget
    );
    assert!(rig.take_requests().is_empty());
}

#[test]
fn a_failed_part_stops_the_spending() {
    let rig = Rig::new(|_| Err(Error::new(Kind::Api, "no")));
    let ran = rig.pipe(prose(500), &["--max-input", "1KB", "--overflow", "split", "-j", "2", "q"]);
    assert!(ran.error().message.contains("failed: no") && rig.take_requests().len() <= 2);
}

#[test]
fn a_split_that_cannot_finish_is_refused_before_any_request() {
    let rig = Rig::saying(&[]);
    assert!(
        rig.pipe(prose(5000), &["--overflow", "split", "--max-total", "300KB", "q"])
            .error()
            .message
            .contains("--max-total")
    );
    assert_eq!(
        rig.pipe(prose(5000), &["--overflow", "split", "--max-cost", "0.1", "q"]).error().kind,
        Kind::OverBudget
    );
    assert!(rig.take_requests().is_empty());
}
