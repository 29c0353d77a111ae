//! Reading one setting's text, the same way from an option, a variable or the config file.

use encoding_rs::Encoding;
use jiff::{Span, SpanRelativeTo, Timestamp, civil::DateTime, tz::TimeZone};
use std::time::Duration;

/// A setting's value, or what was expected in its place.
pub type Parsed<T> = Result<T, String>;

/// Keeps sums and multiples of sizes from overflowing.
pub const MAX_SIZE: u64 = usize::MAX as u64 >> 8;
const MAX_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MIN_RETENTION: Duration = Duration::from_secs(60 * 60);

pub fn text(value: &str) -> Parsed<String> {
    Ok(value.into())
}

/// It becomes an argument of Claude Code, so it must not look like an option.
pub fn model(value: &str) -> Parsed<String> {
    let value = value.trim();
    if value.is_empty() || value.starts_with('-') || value.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Err("expected a model's name, such as sonnet".into());
    }
    Ok(value.into())
}

pub fn switch(value: &str) -> Parsed<bool> {
    match value.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err("expected true or false".into()),
    }
}

pub fn one_of<T: Copy>(choices: &[(&str, T)]) -> impl Fn(&str) -> Parsed<T> {
    move |value| match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value.trim())) {
        Some((_, choice)) => Ok(*choice),
        None => {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            Err(format!("expected one of {}", names.join(", ")))
        }
    }
}

pub fn count(most: usize) -> impl Fn(&str) -> Parsed<usize> {
    move |value| match value.trim().parse() {
        Ok(count) if (1..=most).contains(&count) => Ok(count),
        _ => Err(format!("expected a number from 1 to {most}")),
    }
}

pub fn size(value: &str) -> Parsed<usize> {
    match value.trim().parse::<bytesize::ByteSize>() {
        Ok(size) if size.as_u64() > 0 => Ok(size.as_u64().min(MAX_SIZE) as usize),
        _ => Err("expected a size such as 500KiB or 4MB".into()),
    }
}

/// The web's names, which also cover `latin-1` and `utf_8` once the dashes are gone.
pub fn encoding(value: &str) -> Parsed<&'static Encoding> {
    let named = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    named(value)
        .or_else(|| named(&value.replace(['-', '_'], "")))
        .ok_or_else(|| "expected an encoding such as windows-1252, utf-16le or shift_jis".into())
}

pub fn separator(value: &str) -> Parsed<u8> {
    match value.as_bytes() {
        b"tab" | b"TAB" | br"\t" => Ok(b'\t'),
        [byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("expected one ASCII sign other than a double quote, or the word tab".into()),
    }
}

pub fn dollars(value: &str) -> Parsed<f64> {
    match value.trim().trim_start_matches('$').parse::<f64>() {
        Ok(sum) if sum.is_finite() && sum >= 0.0 => Ok(sum),
        _ => Err("expected US dollars, such as 5 or 0.25".into()),
    }
}

/// A bare number counts seconds.
pub fn duration(value: &str) -> Parsed<Duration> {
    let value = value.trim();
    let spelled = if is_bare_number(value) { format!("{value}s") } else { value.into() };
    let signed = spelled.parse::<Span>().and_then(|span| {
        // Months and years have a length only from a given day on.
        span.to_duration(SpanRelativeTo::days_are_24_hours())
            .or_else(|_| span.to_duration(jiff::ZonedDateTime::now().date()))
    });
    match signed.map(Duration::try_from) {
        Ok(Ok(duration)) if !duration.is_zero() => Ok(duration),
        _ => Err("expected a duration such as 30s, 5m or 7d".into()),
    }
}

pub fn timeout(value: &str) -> Parsed<Duration> {
    let limit = duration(value)?;
    if limit > MAX_TIMEOUT { Err("the most is 30m".into()) } else { Ok(limit) }
}

/// `retention = 90` means days to one reader and seconds to another, and the wrong one erases history.
pub fn retention(value: &str) -> Parsed<Duration> {
    match duration(value) {
        Ok(kept) if kept >= MIN_RETENTION && !is_bare_number(value) => Ok(kept),
        _ => Err("expected at least an hour, with its unit, such as 90d or 6mo".into()),
    }
}

/// A time, a local date or a span before now, in Unix milliseconds.
pub fn moment(value: &str) -> Parsed<i64> {
    if let Ok(time) = value.parse::<Timestamp>() {
        return Ok(time.as_millisecond());
    }
    if let Ok(local) = value.parse::<DateTime>().and_then(|time| time.to_zoned_datetime(TimeZone::system())) {
        return Ok(local.timestamp().as_millisecond());
    }
    let span = duration(value).map_err(|_| "expected a span such as 7d or a date such as 2027-01-31")?;
    Ok(Timestamp::now().as_millisecond() - span.as_millis() as i64)
}

fn is_bare_number(value: &str) -> bool {
    value.trim().parse::<f64>().is_ok()
}
