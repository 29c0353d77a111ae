//! JSON as text. Parsing and printing it again would round long numbers.

use serde::de::IgnoredAny;
use serde_json::Value;
use std::fmt::Write;

/// The JSON value that `text` starts with.
pub fn leading(text: &str) -> Option<&str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(&text[..values.byte_offset()])
}

/// Just after the closing quote of the string at `start`.
#[inline]
pub fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    bytes.get(start).filter(|byte| **byte == b'"')?;
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Where the value at `start` seems to end, if it can't be read.
pub fn broken_end(bytes: &[u8], start: usize) -> usize {
    let (mut at, mut depth) = (start, 0);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => at = string_end(bytes, at).unwrap_or(bytes.len()) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' | b',' if depth == 0 => return at + 1,
            b'}' | b']' if depth == 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

pub fn is_valid(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub fn string(text: &str) -> String {
    serde_json::to_string(text).expect("text is always valid as JSON")
}

/// Without white space between its parts, and with the control characters escaped that JSON allows raw.
pub fn on_one_line(json: &str) -> String {
    let bytes = json.as_bytes();
    let mut line = String::with_capacity(json.len());
    let (mut in_string, mut is_escaped) = (false, false);
    let mut copied = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' if !in_string => {
                if copied < at {
                    line.push_str(&json[copied..at]);
                }
                copied = at + 1;
            }
            b'"' if !is_escaped => in_string = !in_string,
            // DEL, and the first byte of the C1 controls.
            0x7f | 0xc2 => {
                if let Some(control) = json[at..].chars().next().filter(|character| character.is_control()) {
                    let _ = write!(line, "{}\\u{:04x}", &json[copied..at], control as u32);
                    copied = at + control.len_utf8();
                }
            }
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    line + &json[copied..]
}

/// One object on one line, without its empty fields.
pub fn line(fields: Value) -> String {
    on_one_line(&without_empty(fields).to_string()) + "\n"
}

/// The same, ending with `answer`. `fields` must hold something that is not empty.
pub fn line_with_answer(fields: Value, answer: &str, answer_is_json: bool) -> String {
    if answer.is_empty() {
        return line(fields);
    }
    // Masking may have broken stored JSON.
    let value = if answer_is_json && is_valid(answer) { on_one_line(answer) } else { on_one_line(&string(answer)) };
    let object = line(fields);
    let open_object = object.strip_suffix("}\n").expect("it is an object");
    format!("{open_object},\"answer\":{value}}}\n")
}

pub fn without_empty(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| match value {
            Value::Null => false,
            Value::Bool(set) => *set,
            Value::Number(number) => number.as_f64() != Some(0.0),
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => !fields.is_empty(),
        });
    }
    object
}
