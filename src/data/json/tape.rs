//! One JSON value as a flat list of its parts, which point into its text.
//!
//! serde_json would round long numbers, give up on deep nesting, and refuse the `NaN` that Python writes.

use crate::data::number::Number;
use crate::data::value::Value;
use crate::json::{self, string_end};
use std::borrow::Cow;
use std::ops::Range;

/// A secret that stood without quotes has left its placeholder without them.
const BARE_PLACEHOLDER: &[u8] = b"[secret:";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Object,
    Array,
    String,
    /// A number, `true`, `false` or `null`.
    Bare,
}

/// Its offsets are short, since a record may have millions of parts.
struct Part {
    shape: Shape,
    /// With its quotes. Empty in an array.
    key: Range<u32>,
    span: Range<u32>,
    /// The first part that is not inside this one.
    next: u32,
}

/// Can be used again, so that reading a record allocates nothing.
#[derive(Default)]
pub struct Tape {
    parts: Vec<Part>,
    open: Vec<usize>,
}

/// One value on a tape.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    parts: &'a [Part],
    index: usize,
    text: &'a str,
}

impl Tape {
    /// Reads the value that starts at `at`, with a key before it if `is_member`. Also gives where it ends.
    pub fn read<'a>(&'a mut self, text: &'a str, mut at: usize, mut is_member: bool) -> Option<(Node<'a>, usize)> {
        let bytes = text.as_bytes();
        self.parts.clear();
        self.open.clear();
        loop {
            let mut key = 0..0;
            if is_member {
                key = at as u32..string_end(bytes, at)? as u32;
                let colon = skip_space(bytes, key.end as usize);
                at = skip_space(bytes, colon + 1);
                bytes.get(colon).filter(|byte| **byte == b':')?;
            }
            let (shape, end) = match bytes.get(at)? {
                b'{' => (Shape::Object, at + 1),
                b'[' if !bytes[at..].starts_with(BARE_PLACEHOLDER) => (Shape::Array, at + 1),
                b'"' => (Shape::String, string_end(bytes, at)?),
                _ => (Shape::Bare, bare_end(text, at)?),
            };
            let mut needs_comma = !matches!(shape, Shape::Object | Shape::Array);
            if !needs_comma {
                self.open.push(self.parts.len());
            }
            self.parts.push(Part { shape, key, span: at as u32..end as u32, next: self.parts.len() as u32 + 1 });
            at = end;
            loop {
                let Some(&open) = self.open.last() else {
                    return Some((Node { parts: &self.parts, index: 0, text }, at));
                };
                at = skip_space(bytes, at);
                is_member = self.parts[open].shape == Shape::Object;
                match (bytes.get(at)?, is_member) {
                    (b'}', true) | (b']', false) => {
                        (self.parts[open].span.end, self.parts[open].next) = (at as u32 + 1, self.parts.len() as u32);
                        self.open.pop();
                        needs_comma = true;
                    }
                    (b',', _) if needs_comma => needs_comma = false,
                    _ if needs_comma => return None,
                    _ => break,
                }
                at += 1;
            }
        }
    }
}

#[inline]
pub fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|byte| *byte <= b' ') {
        at += 1;
    }
    at
}

fn bare_end(text: &str, start: usize) -> Option<usize> {
    let rest = &text.as_bytes()[start..];
    if rest[0] == b'[' {
        return Some(start + memchr::memchr(b']', rest)? + 1);
    }
    let length =
        rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.')).count();
    let word = &text[start..start + length];
    let is_plain_number = length > 0 && word.bytes().all(|byte| byte.is_ascii_digit());
    (is_plain_number || matches!(word, "true" | "false" | "null") || word.parse::<f64>().is_ok())
        .then_some(start + length)
}

/// The text of a string that is written with its quotes. One with a broken escape stays as it is.
#[inline]
pub fn unquote(written: &str) -> Cow<'_, str> {
    let inner = &written[1..written.len() - 1];
    if !inner.as_bytes().contains(&b'\\') {
        return inner.into();
    }
    serde_json::from_str::<String>(written).map_or(inner.into(), Cow::Owned)
}

impl<'a> Node<'a> {
    pub fn shape(self) -> Shape {
        self.parts[self.index].shape
    }

    fn at(self, span: &Range<u32>) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn written(self) -> &'a str {
        self.at(&self.parts[self.index].span)
    }

    /// Only a member of an object has one.
    pub fn key(self) -> Option<Cow<'a, str>> {
        let key = &self.parts[self.index].key;
        (!key.is_empty()).then(|| unquote(self.at(key)))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside =
            move |index: usize| (index < self.parts[self.index].next as usize).then_some(Self { index, ..self });
        std::iter::successors(inside(self.index + 1), move |child| inside(self.parts[child.index].next as usize))
    }

    pub fn value(self) -> Value<'a> {
        match self.shape() {
            Shape::Object | Shape::Array => Value::Json(json::on_one_line(self.written()).into()),
            Shape::String => Value::Text(unquote(self.written())),
            Shape::Bare => bare_value(self.written()),
        }
    }
}

/// A number that can't be held exactly stays text.
pub fn bare_value(word: &str) -> Value<'_> {
    let number = match word {
        "null" | "NaN" => return Value::Null,
        "true" | "false" => return Value::Boolean(word == "true"),
        _ if word.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
            word.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::Real)
        }
        _ => word.parse().ok().map(Number::Integer),
    };
    number.map_or(Value::Text(word.into()), Value::from)
}
