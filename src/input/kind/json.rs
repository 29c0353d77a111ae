//! One JSON value, JSON Lines, or a log in JSON Lines.

use super::sample::Sample;
use crate::input::Kind;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

/// A program that logs JSON prints the odd line of plain text too, such as a panic.
const SHARE_OF_OBJECTS: f32 = 0.9;
/// Keys that only loggers use: zap and pino, journald, Logstash, Docker, and Go's test runner.
const LOGGERS_KEYS: [&str; 5] = ["msg", "MESSAGE", "@timestamp", "log", "Action"];
const LEVEL_KEYS: [&str; 7] = ["level", "lvl", "severity", "levelname", "loglevel", "log_level", "log.level"];
/// A ticket has a severity too, but calls it high or critical.
const LEVELS: [&str; 7] = ["trace", "debug", "info", "notice", "warn", "error", "fatal"];

/// `None` if the text is not JSON.
pub fn kind(opening: &str, sample: &Sample) -> Option<Kind> {
    let is_object = |line: &str| line.starts_with('{') && line.ends_with('}');
    let first_is_whole = opening.lines().next().is_some_and(|line| is_object(line) && crate::json::is_valid(line));
    let has_lines = sample.lines.len() > 1 && sample.share(is_object) >= SHARE_OF_OBJECTS;
    if has_lines || (first_is_whole && opening.trim_end().contains("\n{")) {
        let is_log = sample.share(is_logged) * 2.0 > sample.share(is_object);
        return Some(if is_log { Kind::JsonLog } else { Kind::JsonLines });
    }
    // As lenient as the reader of records: about a comment or a fence, Python's NaN, more values, and a cut.
    let is_above = |line: &&str| line.trim().is_empty() || line.starts_with("//") || line.starts_with("```");
    let above: usize = opening.split_inclusive('\n').take_while(is_above).map(str::len).sum();
    let text = opening[above..].trim_start().replace("NaN", "0").replace("Infinity", "0").replace("\n```", "\n");
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<IgnoredAny>();
    let is_json = text.starts_with(['{', '[']) && values.find_map(Result::err).is_none_or(|error| error.is_eof());
    is_json.then_some(Kind::Json)
}

fn is_logged(line: &str) -> bool {
    let Ok(fields) = serde_json::from_str::<Map<String, Value>>(line) else { return false };
    let is_level = |value: &Value| match value {
        Value::String(word) => LEVELS.iter().any(|level| word.to_lowercase().starts_with(level)),
        _ => false,
    };
    let gives_level = |(key, value): (&String, &Value)| LEVEL_KEYS.contains(&&*key.to_lowercase()) && is_level(value);
    LOGGERS_KEYS.iter().any(|key| fields.contains_key(*key)) || fields.iter().any(gives_level)
}
