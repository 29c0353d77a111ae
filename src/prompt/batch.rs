//! Records on their way to the model, and its answers on their way back.

use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::{HashMap, HashSet};

pub fn line(id: u64, text: &str) -> String {
    format!("{{\"id\":{id},\"text\":{}}}\n", serde_json::Value::from(text))
}

#[derive(Deserialize)]
struct Answer<'a> {
    id: u64,
    #[serde(borrow)]
    answer: &'a RawValue,
}

/// The JSON of each answer whose id was asked and came back exactly once.
pub fn read_answers<'a>(reply: &'a str, asked: &[u64]) -> HashMap<u64, &'a str> {
    let (mut answers, mut ids) = (HashMap::new(), Vec::new());
    let mut rest = reply;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let length = match values.next() {
            Some(Ok(object)) => {
                if let Ok(Answer { id, answer }) = serde_json::from_str(object.get()) {
                    answers.insert(id, answer.get());
                    ids.push(id);
                }
                values.byte_offset()
            }
            // The whole line goes, so that an object nested in a broken one is not taken for an answer.
            _ => rest.find('\n').unwrap_or(rest.len()),
        };
        rest = &rest[length..];
    }
    // A reply that numbers the records afresh would shift answers wherever its ids overlap the real ones.
    let count = asked.len() as u64;
    let asked: HashSet<&u64> = asked.iter().collect();
    if ids.iter().any(|id| *id <= count && !asked.contains(id)) {
        answers.retain(|id, _| *id > count);
    }
    let mut seen = HashSet::new();
    for unusable in ids.iter().filter(|id| !seen.insert(**id) || !asked.contains(id)) {
        answers.remove(unusable);
    }
    answers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fences_arrays_and_pretty_printing_are_tolerated() {
        let reply = "Here:\n```json\n[{\"id\":4,\"answer\":\"a\"},\n {\n \"answer\": {\"id\":9},\n \"id\": 5\n}]\n```";
        assert_eq!(read_answers(reply, &[4, 5]), HashMap::from([(4, "\"a\""), (5, "{\"id\":9}")]));
    }

    #[test]
    fn doubtful_ids_get_no_answer() {
        let reply = r#"{"id":1,"answer":1} {"id":1,"answer":2} {"id":"2","answer":3} {"id":9,"answer":4} {"id":4,"answer":5}
            {"id":3,"answer":{"id":5,"answer":6}"#;
        assert_eq!(read_answers(reply, &[1, 2, 3, 4, 5]), HashMap::from([(4, "5")]));
        assert!(read_answers(r#"{"id":0,"answer":"a"}{"id":1,"answer":"b"}"#, &[1, 2]).is_empty());
        assert!(read_answers(r#"{"id":2,"answer":"b"}{"id":1,"answer":"a"}"#, &[2, 3, 4]).is_empty());
    }
}
