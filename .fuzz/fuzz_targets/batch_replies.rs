//! Every answer is JSON from the reply, for an id that was asked.
#![no_main]

libfuzzer_sys::fuzz_target!(|reply: &str| {
    for (id, answer) in qq::prompt::batch::read_answers(reply, &[1, 2, 4]) {
        assert!([1, 2, 4].contains(&id) && reply.contains(answer));
        serde_json::from_str::<&serde_json::value::RawValue>(answer).unwrap();
    }
});
