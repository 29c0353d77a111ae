//! When batches leave, and what the window holds. Whole runs are tested in `engine::tests`.

use super::*;
use crate::records::Record;

/// It accepts any answer but `bad`.
fn batcher(records: usize, jobs: usize) -> Batcher<'static> {
    let read = |written: &str, _: &Query| if written == "bad" { Err("it is bad".into()) } else { Ok(written.into()) };
    let grammar = Grammar { kind: AnswerKind::Word, read: Box::new(read) };
    Batcher::new(Capacity { records, bytes: 10_000 }, jobs, grammar, Box::new(|_| None))
}

/// Different records with these numbers, each of this size on the wire.
fn add(batcher: &mut Batcher, numbers: std::ops::RangeInclusive<u64>, size: usize) {
    for number in numbers {
        let record = Record::default();
        let key = blake3::hash(&number.to_le_bytes());
        let query = Query { json: "x".repeat(size), columns: None, media: None, key, fate: Default::default() };
        batcher.add(Item { numbered: Numbered { number, record, sent: String::new() }, query: Ok(query) });
    }
}

fn sizes(batcher: &mut Batcher, supply: Supply) -> Vec<usize> {
    std::iter::from_fn(|| batcher.next_batch(supply)).map(|batch| batch.slots.len()).collect()
}

fn reply(batcher: &mut Batcher, answer: &str) -> Result<()> {
    let batch = batcher.next_batch(Supply::Stalled).unwrap();
    let text: String = batch.ids().iter().map(|id| format!("{id} {answer}\n")).collect();
    batcher.settle(batch, Ok(&text)).map(drop)
}

#[test]
fn a_part_batch_waits_while_records_flow() {
    let mut batcher = batcher(3, 1);
    add(&mut batcher, 1..=3, 1);
    assert!(sizes(&mut batcher, Supply::Flowing) == [3] && !batcher.has_unsent());
    add(&mut batcher, 4..=5, 1);
    assert!(sizes(&mut batcher, Supply::Flowing).is_empty() && batcher.has_unsent());
    assert_eq!(sizes(&mut batcher, Supply::Stalled), [2]);
    add(&mut batcher, 6..=8, 4000);
    assert_eq!(sizes(&mut batcher, Supply::Flowing), [2], "it is whole when no more would fit");
}

#[test]
fn only_the_end_of_the_input_is_spread() {
    for (count, supply, expected) in [
        (60, Supply::Stalled, &[50, 10][..]),
        (60, Supply::Ended, &[20, 20, 20]),
        (25, Supply::Ended, &[13, 12]),
        (160, Supply::Ended, &[27, 27, 27, 27, 27, 25]),
    ] {
        let mut batcher = batcher(50, 3);
        add(&mut batcher, 1..=count, 1);
        assert_eq!(sizes(&mut batcher, supply), expected);
    }
}

#[test]
fn the_window_is_full_by_count_or_by_size_and_empties_again() {
    for (fitting, size) in [(WINDOW_RECORDS, 1), (16, WINDOW_BYTES / 16), (MIN_WINDOW_RECORDS, WINDOW_BYTES)] {
        let last = fitting as u64;
        let mut batcher = batcher(1, 1);
        add(&mut batcher, 1..=last - 1, size);
        assert!(!batcher.is_full());
        add(&mut batcher, last..=last, size);
        assert!(batcher.is_full() && batcher.pop_finished().is_none());
        let batch = batcher.next_batch(Supply::Flowing).unwrap();
        batcher.assume_answered(batch);
        assert!(batcher.pop_finished().is_some() && !batcher.is_full());
        add(&mut batcher, last + 1..=last + 1, size);
        assert!(batcher.is_full());
    }
}

#[test]
fn what_is_remembered_stays_within_the_window() {
    let size = WINDOW_BYTES / 4;
    let mut batcher = batcher(1000, 1);
    add(&mut batcher, 1..=8, size);
    sizes(&mut batcher, Supply::Stalled);
    add(&mut batcher, 4..=4, size);
    assert!(batcher.has_unsent());
}

#[test]
fn a_twin_is_asked_again_only_if_the_first_failed_or_is_long_gone() {
    for (others, size, is_asked) in [
        (WINDOW_RECORDS - 1, 1, false),
        (WINDOW_RECORDS, 1, true),
        (3, WINDOW_BYTES / 4, false),
        (4, WINDOW_BYTES / 4, true),
    ] {
        let mut batcher = batcher(1000, 1);
        add(&mut batcher, 1..=others as u64 + 1, size);
        sizes(&mut batcher, Supply::Stalled);
        add(&mut batcher, 2..=2, size);
        assert!(!batcher.has_unsent());
        add(&mut batcher, 1..=1, size);
        assert_eq!(batcher.has_unsent(), is_asked);
    }
    let mut batcher = batcher(1, 1);
    add(&mut batcher, 1..=1, 1);
    let batch = batcher.next_batch(Supply::Stalled).unwrap();
    assert!(batcher.give_up_on(batch, "slow"));
    assert_eq!(batcher.pop_finished().unwrap().1, Fate::Failed("slow".into()));
    add(&mut batcher, 1..=1, 1);
    assert!(batcher.has_unsent());
}

#[test]
fn a_record_is_tried_three_times_and_at_last_alone() {
    let mut batcher = batcher(10, 1);
    add(&mut batcher, 1..=11, 1);
    let first = batcher.next_batch(Supply::Stalled).unwrap();
    reply(&mut batcher, "good").unwrap();
    batcher.settle(first, Err("it was cut")).unwrap();
    for size in [[2; 5], [1; 5], [1; 5]].concat() {
        assert!(batcher.again[0].slots.len() == size && !batcher.is_in_doubt());
        assert!(batcher.again[0].slots[0].problem.is_some());
        reply(&mut batcher, "bad").unwrap();
    }
    assert!(batcher.next_batch(Supply::Ended).is_none());
    assert_eq!(batcher.pop_finished().unwrap().1, Fate::Failed("it is bad".into()));
}

#[test]
fn first_tries_never_stop_a_run() {
    let mut batcher = batcher(10, 1);
    add(&mut batcher, 1..=50, 1);
    let first_wave: Vec<Batch> = std::iter::from_fn(|| batcher.next_batch(Supply::Flowing)).collect();
    assert!(first_wave.into_iter().all(|batch| batcher.settle(batch, Ok("An essay.")).is_ok()));
}

#[test]
fn three_fruitless_repeats_stop_a_run_unless_little_is_left() {
    for (batch_size, count, stops) in [(1, 6, false), (1, 7, true), (10, 10, true), (5, 5, false)] {
        let mut batcher = batcher(batch_size, 1);
        add(&mut batcher, 1..=count, 1);
        assert!(!batcher.is_in_doubt());
        reply(&mut batcher, "bad").unwrap();
        assert!(batcher.is_in_doubt());
        while batcher.fruitless_repeats < 2 || batcher.again.is_empty() {
            reply(&mut batcher, "bad").unwrap();
        }
        assert_eq!(reply(&mut batcher, "bad").is_err(), stops, "{count} in batches of {batch_size}");
    }
}
