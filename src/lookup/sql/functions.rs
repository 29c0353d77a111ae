//! The functions of one row that qq adds to SQLite. Its maths functions need a build flag that `cargo install` lacks.

use crate::data::number::{self, Mark, Number};
use regex::bytes::Regex;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};
use std::borrow::Cow;
use std::cell::RefCell;
use std::f64::consts::PI;

pub const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

type Unary = (&'static str, fn(f64) -> f64);
type Binary = (&'static str, fn(f64, f64) -> f64);

const OF_ONE: [Unary; 20] = [
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log", f64::log10),
    ("log10", f64::log10),
    ("log2", f64::log2),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];
/// These leave an integer as it is.
const ROUNDING: [Unary; 4] =
    [("ceil", f64::ceil), ("ceiling", f64::ceil), ("floor", f64::floor), ("trunc", f64::trunc)];
const OF_TWO: [Binary; 5] = [
    ("atan2", f64::atan2),
    ("log", |base, x| x.log(base)),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

pub fn register(connection: &Connection) -> Result<()> {
    // As in SQLite, what has no value, such as `ln(0)`, is NULL.
    let defined = |result: Option<f64>| Ok(result.filter(|result| result.is_finite()));
    for (name, function) in OF_ONE {
        connection.create_scalar_function(name, 1, FLAGS, move |call| defined(real(call, 0).map(function)))?;
    }
    for (name, function) in OF_TWO {
        let both = move |call: &Context| Some(function(real(call, 0)?, real(call, 1)?));
        connection.create_scalar_function(name, 2, FLAGS, move |call| defined(both(call)))?;
    }
    for (name, function) in ROUNDING {
        connection.create_scalar_function(name, 1, FLAGS, move |call| match call.get_raw(0) {
            ValueRef::Integer(value) => Ok(Value::Integer(value)),
            _ => Ok(real(call, 0).map(function).into()),
        })?;
    }
    connection.create_scalar_function("pi", 0, FLAGS, |_| Ok(PI))?;
    for arguments in [1, 2] {
        connection.create_scalar_function("number", arguments, FLAGS, written_number)?;
    }
    connection.create_scalar_function("split", 2, FLAGS, split)?;

    let patterns = Patterns::default();
    connection.create_scalar_function("regexp", 2, FLAGS, move |call| {
        patterns.apply(call, 0, 1, |regex, text| Ok(Some(regex.is_match(text))))
    })?;
    for arguments in [2, 3] {
        let patterns = Patterns::default();
        connection.create_scalar_function("regexp_extract", arguments, FLAGS, move |call| {
            patterns.apply(call, 1, 0, |regex, text| extract(regex, text, call))
        })?;
    }
    Ok(())
}

pub fn failure(message: impl ToString) -> Error {
    Error::UserFunctionError(message.to_string().into())
}

/// `None` for NULL, and for text that is not just a number.
pub fn real(call: &Context, argument: usize) -> Option<f64> {
    match call.get_raw(argument) {
        ValueRef::Integer(value) => Some(value as f64),
        ValueRef::Real(value) => Some(value),
        other => other.as_str().ok()?.trim().parse().ok().filter(|value: &f64| value.is_finite()),
    }
}

fn text<'a>(call: &'a Context, argument: usize) -> Option<Cow<'a, [u8]>> {
    match call.get_raw(argument) {
        ValueRef::Null => None,
        ValueRef::Integer(value) => Some(value.to_string().into_bytes().into()),
        ValueRef::Real(value) => Some(format!("{value:?}").into_bytes().into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes.into()),
    }
}

/// `number(text)` and `number(text, ',')` read a cell as a column of numbers would.
fn written_number(call: &mut Context) -> Result<Value> {
    let has_comma = call.len() > 1 && text(call, 1).as_deref() == Some(b",");
    let number = match call.get_raw(0) {
        ValueRef::Integer(value) => Some(Number::Integer(value)),
        ValueRef::Real(value) => Some(Number::Real(value)),
        other => other.as_str().ok().and_then(|cell| {
            let read = number::read(cell.trim())
                .and_then(|readings| readings.under(if has_comma { Mark::Comma } else { Mark::Point }));
            // In a column `007` stays text, but here a number was asked for.
            read.or_else(|| cell.trim().parse().ok().map(Number::Integer))
        }),
    };
    Ok(match number {
        Some(Number::Integer(value)) => value.into(),
        other => other.map(Number::as_f64).into(),
    })
}

/// A JSON array of the trimmed parts that are not empty, for `json_each`.
fn split(call: &mut Context) -> Result<Option<String>> {
    let (Some(list), Some(separator)) = (text(call, 0), text(call, 1)) else { return Ok(None) };
    let (list, separator) = (String::from_utf8_lossy(&list), String::from_utf8_lossy(&separator));
    let mut array = String::from("[");
    for part in list.split(&*separator).map(str::trim).filter(|part| !part.is_empty()) {
        array.extend([if array.len() > 1 { "," } else { "" }, &crate::json::string(part)]);
    }
    Ok(Some(array + "]"))
}

/// Without a group's number, it is the first group if there is one.
fn extract(regex: &Regex, text: &[u8], call: &Context) -> Result<Option<String>> {
    let groups = regex.captures_len();
    let group = if call.len() > 2 { call.get::<u32>(2)? as usize } else { usize::from(groups > 1) };
    if group >= groups {
        return Err(failure(format!("the pattern has no group {group}")));
    }
    let found =
        if group == 0 { regex.find(text) } else { regex.captures(text).and_then(|captures| captures.get(group)) };
    Ok(found.map(|found| String::from_utf8_lossy(found.as_bytes()).into_owned()))
}

/// The last patterns, compiled. SQLite's own place for them would hold any number, in memory that it does not count.
#[derive(Default)]
struct Patterns(RefCell<Vec<Regex>>);

impl Patterns {
    const KEPT: usize = 16;
    const COMPILED_BYTES: usize = 4 << 20;

    /// NULL if either argument is.
    fn apply<T>(
        &self,
        call: &Context,
        pattern: usize,
        subject: usize,
        apply: impl FnOnce(&Regex, &[u8]) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (Some(pattern), Some(subject)) = (text(call, pattern), text(call, subject)) else { return Ok(None) };
        let mut kept = self.0.borrow_mut();
        if let Some(regex) = kept.iter().find(|regex| regex.as_str().as_bytes() == &*pattern) {
            return apply(regex, &subject);
        }
        if pattern.len() > Self::COMPILED_BYTES / 64 {
            return Err(failure("the pattern is too long"));
        }
        let regex = regex::bytes::RegexBuilder::new(&String::from_utf8_lossy(&pattern))
            .size_limit(Self::COMPILED_BYTES)
            .build();
        kept.truncate(Self::KEPT - 1);
        kept.insert(0, regex.map_err(failure)?);
        apply(&kept[0], &subject)
    }
}
