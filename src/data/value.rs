//! One value of a table, as SQL and the profile see it.

use crate::json;
use std::borrow::Cow;
use std::fmt::{self, Display};

/// A double holds this many decimal digits. Any further ones are the noise of binary arithmetic.
pub const EXACT_DIGITS: usize = 15;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<'a> {
    #[default]
    Null,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    /// An array or an object, on one line.
    Json(Cow<'a, str>),
}

impl Value<'_> {
    /// A copy with at most `bytes` of its text.
    pub fn clipped(&self, bytes: usize) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Boolean(value) => Value::Boolean(*value),
            Self::Integer(value) => Value::Integer(*value),
            Self::Real(value) => Value::Real(*value),
            Self::Text(text) => Value::Text(clip(text, bytes).into_owned().into()),
            Self::Json(text) => Value::Json(clip(text, bytes).into_owned().into()),
        }
    }
}

/// As JSON, so that a number can be told from text, and no value can start a line of its own.
impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Real(value) => f.write_str(&rounded(*value, EXACT_DIGITS)),
            Self::Text(text) => f.write_str(&json::string(text)),
            Self::Json(text) => f.write_str(text),
        }
    }
}

/// To that many significant digits, with an exponent only where the zeros would be hard to count.
pub fn rounded(number: f64, digits: usize) -> String {
    if number.fract() == 0.0 && number.abs() < 1e16 {
        return (number as i64).to_string();
    }
    let number: f64 = format!("{number:.*e}", digits.max(1) - 1).parse().unwrap_or(number);
    if (1e-6..1e16).contains(&number.abs()) { number.to_string() } else { format!("{number:e}") }
}

/// The first `bytes` of the text, and an ellipsis if there is more.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]).into() }
}

/// A piece of the input, to be named in a note.
pub fn quoted(text: &str) -> String {
    json::string(&clip(text, 40))
}
