//! Reading one setting's text, the same way from an option, a variable or the config file.

use jiff::{Span, SpanRelativeTo};
use std::time::Duration;

pub type Parsed<T> = Result<T, String>;

pub fn text(value: &str) -> Parsed<String> {
    Ok(value.into())
}

/// It becomes an argument of Claude Code, so it must not look like an option.
pub fn model(value: &str) -> Parsed<String> {
    let value = value.trim();
    let plain =
        !value.is_empty() && !value.starts_with('-') && !value.contains(|c: char| c.is_whitespace() || c.is_control());
    plain.then(|| value.into()).ok_or("expected a model's name, such as sonnet".into())
}

pub fn switch(value: &str) -> Parsed<bool> {
    match value.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err("expected true or false".into()),
    }
}

pub fn one_of<T: Copy>(choices: &[(&str, T)]) -> impl Fn(&str) -> Parsed<T> {
    move |value| {
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value.trim()));
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        chosen.map(|(_, choice)| *choice).ok_or_else(|| format!("expected one of {}", names()))
    }
}

pub fn count(most: usize) -> impl Fn(&str) -> Parsed<usize> {
    move |value| {
        value
            .trim()
            .parse()
            .ok()
            .filter(|count| (1..=most).contains(count))
            .ok_or(format!("expected a number from 1 to {most}"))
    }
}

pub fn size(value: &str) -> Parsed<usize> {
    let bytes = value.trim().parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64()).filter(|bytes| *bytes > 0);
    // The cap keeps sums of sizes from overflowing.
    bytes.map(|bytes| bytes.min(usize::MAX as u64 >> 8) as usize).ok_or("expected a size such as 500KiB or 4MB".into())
}

/// A bare number counts seconds.
pub fn duration(value: &str) -> Parsed<Duration> {
    let value = value.trim();
    let spelled = if value.parse::<f64>().is_ok() { format!("{value}s") } else { value.into() };
    let exact = spelled.parse::<Span>().and_then(|span| {
        span.to_duration(SpanRelativeTo::days_are_24_hours())
            .or_else(|_| span.to_duration(jiff::ZonedDateTime::now().date()))
    });
    let positive = exact.ok().and_then(|exact| Duration::try_from(exact).ok()).filter(|exact| !exact.is_zero());
    positive.ok_or("expected a duration such as 30s, 5m or 7d".into())
}

pub fn timeout(value: &str) -> Parsed<Duration> {
    Some(duration(value)?).filter(|limit| *limit <= Duration::from_secs(30 * 60)).ok_or("the most is 30m".into())
}

/// `retention = 90` means days to one reader and seconds to another, and the wrong one erases history.
pub fn retention(value: &str) -> Parsed<Duration> {
    let long_enough =
        duration(value).ok().filter(|kept| value.trim().parse::<f64>().is_err() && kept.as_secs() >= 3600);
    long_enough.ok_or("expected at least an hour, with its unit, such as 90d or 6mo".into())
}
