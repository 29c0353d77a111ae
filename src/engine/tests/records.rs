use super::rig::{Asked, PRICE, Rig, lines};
use crate::error::{Error, Exit, Kind, Result};
use proptest::prelude::*;
use rand::prelude::*;
use std::collections::HashSet;
use std::sync::Mutex;

fn upper_case(asked: &Asked) -> Result<String> {
    asked.answer_each(str::to_uppercase)
}

fn batch_sizes(rig: &Rig) -> Vec<usize> {
    let mut sizes: Vec<usize> = rig.take_requests().iter().map(|asked| asked.records().len()).collect();
    sizes.sort_unstable();
    sizes
}

#[test]
fn an_input_is_spread_evenly_over_the_jobs() {
    let rig = Rig::new(upper_case);
    for (count, sizes) in
        [(19, vec![19]), (30, vec![10; 3]), (100, vec![20; 5]), (300, vec![30; 10]), (500, vec![50; 10])]
    {
        assert_eq!(
            rig.pipe(lines(count), &["--each", "q"]).seen.results.concat(),
            lines(count).to_uppercase().replace('\n', "")
        );
        assert_eq!(batch_sizes(&rig), sizes);
    }
}

#[test]
fn a_batch_is_bounded_in_bytes() {
    let rig = Rig::new(|asked| asked.answer_each(|_| "yes".into()));
    let input: String = (0..8).map(|number| format!("{number}{}\n", "x".repeat(15_000))).collect();
    rig.pipe(&input, &["--each", "q"]);
    assert_eq!(batch_sizes(&rig), [2; 4]);
    rig.pipe(&input, &["--each", "--if", "q"]);
    assert_eq!(batch_sizes(&rig), [4; 2]);
}

#[test]
fn ids_stay_short_and_distinct_past_the_window() {
    let rig = Rig::new(upper_case);
    let input: String =
        (0..40_000).map(|number| if number % 500 == 0 { format!("{number}\n") } else { "same\n".into() }).collect();
    assert_eq!(rig.pipe(&input, &["--each", "q"]).seen.results, input.to_uppercase().lines().collect::<Vec<_>>());
    let ids: Vec<u32> = rig.take_requests().iter().flat_map(Asked::records).map(|(id, _)| id).collect();
    assert!(ids.len() == 81 && ids.iter().all(|id| (1..=1000).contains(id)));
}

#[test]
fn a_filter_exits_as_grep_does() {
    let rig = Rig::new(|asked| asked.answer_each(str::to_string));
    for (input, gate, passed, exit) in [
        ("yes\nno\n\nYes.\n", "--if", &[1, 4][..], Exit::Success),
        ("yes\nno\n\n", "--unless", &[2], Exit::Success),
        ("no\n\n", "--if", &[], Exit::No),
        ("", "--if", &[], Exit::No),
        ("no\nunknown\nno idea\n", "--unless", &[1], Exit::Undecided),
        (&format!("no\nunknown\n{}\n", "x".repeat(1 << 20)), "--unless", &[1], Exit::Failed),
    ] {
        let ran = rig.pipe(input, &["--each", gate, "q"]);
        assert_eq!((&ran.seen.passed[..], ran.exit()), (passed, exit), "{input}");
    }
}

#[test]
fn records_that_decode_alike_are_asked_apart() {
    let rig = Rig::new(upper_case);
    let ran = rig.pipe(b"long enough \xe4\nlong enough \xe5\nlong enough \xe4\n", &["--each", "q"]);
    assert!(batch_sizes(&rig) == [2] && ran.seen.notes.len() == 1 && ran.notes().contains("--encoding"));
}

#[test]
fn a_troublesome_record_fails_alone_after_three_tries() {
    let rig =
        Rig::new(|asked| if asked.text.contains("poison") { Ok("I will not.".into()) } else { upper_case(asked) });
    let ran = rig.pipe(format!("poison\n{}", lines(14)), &["--each", "q"]);
    assert!(ran.seen.results[0] == "failed" && ran.seen.results[1..].iter().all(|answer| answer.starts_with("LINE")));
    assert_eq!(batch_sizes(&rig), [1, 1, 1, 3, 3, 3, 3, 3, 15]);
}

#[test]
fn a_model_that_cannot_keep_the_format_is_stopped_early() {
    let rig = Rig::new(|_| Ok("Here is an essay.".into()));
    let ran = rig.pipe(lines(2000), &["--each", "-j", "1", "q"]);
    assert!(ran.error().message.contains("an essay") && ran.seen.results.is_empty());
    assert_eq!(rig.take_requests().len(), 4);
    rig.pipe(lines(2000), &["--each", "q"]);
    assert!(rig.take_requests().len() <= 8, "after the first wave, repeats go one at a time");
    assert!(rig.pipe(lines(50), &["--each", "-j", "1", "q"]).error().message.contains("stopped early"));
    assert_eq!(rig.pipe(lines(3), &["--each", "q"]).seen.results, ["failed"; 3]);
}

#[test]
fn a_failed_request_fails_its_batch_and_three_in_a_row_the_run() {
    let failing = |lines: &'static [&str]| {
        Rig::new(move |asked| match lines.iter().any(|line| asked.records()[0].1 == *line) {
            true => Err(Error::new(Kind::Timeout, "slow")),
            false => upper_case(asked),
        })
    };
    let arguments = ["--each", "--batch", "1", "-j", "1", "q"];
    let ran = failing(&["line 1", "line 2", "line 4", "line 5"]).pipe(lines(6), &arguments);
    assert_eq!(ran.seen.results, ["failed", "failed", "LINE 3", "failed", "failed", "LINE 6"]);
    let ran = failing(&["line 2", "line 3", "line 4"]).pipe(lines(6), &arguments);
    assert!(ran.error().kind == Kind::Timeout && ran.outcome.exchange.answer == "3 records, 2 failed");
}

#[test]
fn max_cost_stops_after_the_finished_records() {
    let rig = Rig::new(upper_case);
    let ran = rig.pipe(lines(1000), &["--each", "--max-cost", "0.075", "q"]);
    assert_eq!((ran.error().kind, rig.take_requests().len()), (Kind::OverBudget, 7));
    assert!(ran.outcome.exchange.usage.cost_usd <= 0.075 && ran.seen.results.len() == 350);
}

#[test]
fn a_cached_run_asks_only_for_what_is_new_or_was_undecided() {
    let rig = Rig::new(|asked| asked.answer_each(str::to_string));
    rig.pipe("yes\nunknown\nno\n", &["--each", "--if", "--cache", "q"]);
    rig.take_requests();
    assert_eq!(rig.pipe("Yes\nno\nunknown\nyes\n", &["--each", "--if", "--cache", "q"]).seen.passed, [1, 4]);
    assert_eq!(rig.take_requests()[0].records(), [(1, "Yes".into()), (3, "unknown".into())]);
}

#[test]
fn attached_context_starts_every_request_alike() {
    let rig = Rig::new(upper_case);
    rig.pipe(lines(100), &["--each", "-f", &rig.write("rules", &"rule ".repeat(2000)), "q"]);
    let requests = rig.take_requests();
    let first = &requests[0].request.message.blocks[0];
    assert!(requests.len() == 5 && first.text().unwrap().contains("rule rule"));
    assert!(
        requests
            .iter()
            .all(|asked| asked.request.message.shared_blocks == 1 && asked.request.message.blocks[0] == *first)
    );
}

#[test]
fn a_sample_is_in_input_order_and_foretells_the_whole() {
    let rig = Rig::new(upper_case);
    let input: String = (100_000..105_000).map(|number| format!("{number}\n")).collect();
    let ran = rig.pipe(input, &["--sample", "200", "--max-total", "10KB", "q"]);
    let results = &ran.seen.results;
    assert!(
        results.len() == 200
            && results.is_sorted()
            && results[0].as_str() < "101000"
            && results[199].as_str() > "104000"
    );
    let estimate = ran.summary().estimate.as_ref().unwrap();
    assert!(estimate.totals.requests() == 100 && (estimate.cost_usd / (100.0 * PRICE) - 1.0).abs() < 0.01);
}

#[test]
fn titles_above_a_header_are_mentioned_once() {
    let ran = Rig::new(upper_case).pipe("Tickets in May\n\nid,text\n1,a\n2,b\n", &["--csv", "--batch", "1", "q"]);
    assert_eq!(ran.notes(), "the header is row 3; what stands above it is not sent");
}

#[test]
fn against_keeps_its_column_from_the_model_and_scores() {
    let rig = Rig::new(|asked| asked.answer_each(|_| "Bug".into()));
    let table = "text,kind\na,BUG\nb,billing\nc,\nd,billing\ne,other\n";
    let ran = rig.pipe(table, &["--csv", "--label", "bug,billing", "--against", "kind", "q"]);
    assert!(rig.take_requests()[0].records().iter().all(|(_, json)| !json.contains("kind")));
    let score = ran.outcome.score.as_ref().unwrap();
    assert_eq!((score.agreeing, score.compared, score.unchecked, score.examples[0].0), (1, 4, 1, 2));
    let (commonest, count) = score.commonest_confusions()[0];
    assert_eq!((commonest.expected.as_str(), commonest.answered.as_str(), count), ("billing", "bug", 2));
}

/// A model that answers each record with its own text, and then mangles the reply.
fn unreliable_reply(asked: &Asked, fault_rate: f64, random: &mut StdRng) -> String {
    let mut lines = Vec::new();
    for (id, text) in asked.records() {
        let right = format!("{id} {}", crate::json::string(&text));
        match if random.random_bool(fault_rate) { random.random_range(1..6) } else { 0 } {
            1 => {}
            2 => lines.extend([right, format!("{id} wrong")]),
            3 => lines.push(format!("{} wrong", id + 2000)),
            4 => lines.push(format!("{id}x wrong")),
            5 => lines.extend(["```".into(), right]),
            _ => lines.push(right),
        }
    }
    lines.shuffle(random);
    format!("Here:\n{}", lines.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn each_record_gets_its_own_answer_or_a_failure(
        texts in prop::collection::vec(r#"[a-c1"{}語]{0,4}"#, 0..80),
        batch_size in 1..30usize,
        fault_rate in prop_oneof![Just(0.0), 0.0..0.7],
        seed: u64,
    ) {
        let random = Mutex::new(StdRng::seed_from_u64(seed));
        let rig = Rig::new(move |asked| Ok(unreliable_reply(asked, fault_rate, &mut random.lock().unwrap())));
        let input: String = texts.iter().map(|text| format!("{text}\n")).collect();
        let ran = rig.pipe(input, &["--each", "--incognito", "-j", "1", "--batch", &batch_size.to_string(), "q"]);
        prop_assert!(ran.seen.results.len() == texts.len() || ran.error().message.contains("stopped early"));
        for (result, text) in ran.seen.results.iter().zip(&texts) {
            prop_assert!(result == text || (result == "failed" && fault_rate > 0.0), "{result} for {text}");
        }
        let sizes = batch_sizes(&rig);
        let distinct = texts.iter().filter(|text| !text.is_empty()).collect::<HashSet<_>>().len();
        prop_assert!(sizes.iter().all(|size| *size <= batch_size));
        let tries = if fault_rate == 0.0 { 1 } else { 3 };
        prop_assert!(sizes.iter().sum::<usize>() <= distinct * tries);
    }
}
