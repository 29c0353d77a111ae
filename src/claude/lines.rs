//! The JSON lines that go to a worker, and reading those that come back.

use crate::model::{Block, Message};
use regex::bytes::{Captures, Regex};
use serde_json::{Value, json};
use std::sync::LazyLock;

pub fn control(request: Value) -> Value {
    let id = format!("{:016x}", rand::random::<u64>());
    json!({"type": "control_request", "request_id": id, "request": request})
}

/// The cheapest request that Claude Code answers, at any time.
pub fn version_request() -> Value {
    json!({"subtype": "get_binary_version"})
}

/// It has the API count the system prompt's tokens, which is free, and leaves the connection open.
pub fn context_usage_request() -> Value {
    json!({"subtype": "get_context_usage", "detail": "full"})
}

pub fn clear() -> Value {
    json!({"type": "user", "message": {"role": "user", "content": "/clear"}})
}

/// The prompt cache keeps the first `cached_blocks` blocks.
/// `client_composed` stops `@path` and `/command` in the text from being acted on.
pub fn question(message: &Message, cached_blocks: usize) -> Value {
    let mut content: Vec<Value> = message.blocks.iter().map(content_block).collect();
    if let Some(last_cached) = content.iter_mut().take(cached_blocks).next_back() {
        last_cached["cache_control"] = json!({"type": "ephemeral"});
    }
    let mut line = json!({"type": "user", "message": {"role": "user"}, "client_composed": true});
    // Inside the macro, the content would be copied.
    line["message"]["content"] = content.into();
    line
}

fn content_block(block: &Block) -> Value {
    match block {
        Block::Text(text) => json!({"type": "text", "text": text}),
        Block::Media { media_type, base64 } => json!({
            "type": if media_type.starts_with("image/") { "image" } else { "document" },
            "source": {"type": "base64", "media_type": media_type, "data": base64},
        }),
    }
}

/// JavaScript can emit half a surrogate pair, which serde refuses. Dropping such a line would
/// drop answer text or a result, so the half becomes U+FFFD.
pub fn parse_event(line: &[u8]) -> serde_json::Result<Value> {
    // The group matches what is sound, an escaped backslash or a whole pair, so that it is stepped over.
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..").expect("it is valid"));
    serde_json::from_slice(line).or_else(|_| serde_json::from_slice(&ESCAPES.replace_all(line, mend_escape)))
}

fn mend_escape(found: &Captures) -> Vec<u8> {
    match found.get(1) {
        Some(sound) => sound.as_bytes().to_vec(),
        None => br"\ufffd".to_vec(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_event() {
        let event = parse_event(br#"{"result":"a\ud83d b\ud83d\ude00 \\ud83d"}"#).unwrap();
        assert_eq!(event["result"], "a\u{fffd} b😀 \\ud83d");
    }

    #[test]
    fn the_one_cache_mark_is_on_the_last_cached_block() {
        let message = Message { blocks: vec![Block::Text("x".into()); 3], shared_blocks: 0 };
        for (cached_blocks, marked) in [(0, vec![]), (1, vec![0]), (3, vec![2]), (9, vec![2])] {
            let content = &question(&message, cached_blocks)["message"]["content"];
            let found: Vec<usize> = (0..3).filter(|at| content[at].get("cache_control").is_some()).collect();
            assert_eq!(found, marked);
        }
    }
}
