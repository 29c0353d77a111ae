//! Dates as people write them. As text, only ISO dates sort rightly and work in SQLite's functions.

use std::borrow::Cow;
use std::fmt::Write;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// `September 30, 2020 11:59:59.123456 PM` and a little more.
const LONGEST: usize = 40;

/// How to read `03/04/2020`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// A date, perhaps with a time and a zone.
pub fn is_iso(text: &str) -> bool {
    let [y1, y2, y3, y4, b'-', m1 @ b'0'..=b'1', m2, b'-', d1 @ b'0'..=b'3', d2, ref time @ ..] = *text.as_bytes()
    else {
        return false;
    };
    let is_time = |byte: &u8| matches!(byte, b'0'..=b'9' | b':' | b'.' | b'+' | b'-' | b'Z');
    [y1, y2, y3, y4, m2, d2].iter().all(u8::is_ascii_digit)
        && (m1, m2) <= (b'1', b'2')
        && (d1, d2) <= (b'3', b'1')
        && matches!(time, [] | [b'T' | b' ', _, _, b':', ..])
        && time.iter().skip(1).all(is_time)
}

/// `None` if it is no date in that order, or if its year has no century.
pub fn to_iso(text: &str, order: Order) -> Option<Cow<'_, str>> {
    if is_iso(text) {
        return Some(text.into());
    }
    let ([first, second, third], time) = parts(text)?;
    let (year, month, day) = match order {
        _ if first.len() == 4 && month_named(first).is_none() => (first, second, third),
        _ if month_named(first).is_some() => (third, first, second),
        _ if month_named(second).is_some() => (third, second, first),
        // No country that writes dots puts the month first.
        Order::MonthFirst if text[first.len()..].starts_with('.') => return None,
        Order::MonthFirst => (third, first, second),
        Order::DayFirst => (third, second, first),
    };
    let month = month_named(month).or_else(|| month.parse().ok())?;
    let year = year.parse().ok().filter(|year| (1000..=2999).contains(year))?;
    let mut iso = jiff::civil::Date::new(year, month, day.parse().ok()?).ok()?.to_string();
    if !time.is_empty() {
        push_time(&mut iso, time)?;
    }
    Some(iso.into())
}

/// Whether it has the form of a date, such as `3/4/20` or `4-Mar-20`, though it may not say which.
pub fn looks_like(text: &str) -> bool {
    let is_part = |part: &&str| month_named(part).is_some() || (part.len() <= 4 && part.parse::<u16>().is_ok());
    parts(text).is_some_and(|(parts, time)| {
        // `1.2.20` is more often a version, and `10-4-20` a code.
        let is_marked = text.contains('/') || parts.iter().any(|part| part.len() > 2 && month_named(part).is_some());
        parts.iter().all(is_part) && (is_marked || parts[2].len() == 4) && (time.is_empty() || time.contains(':'))
    })
}

/// The three parts of the date, and whatever follows.
fn parts(text: &str) -> Option<([&str; 3], &str)> {
    const BETWEEN: [char; 5] = ['/', '.', '-', ' ', ','];
    let mut rest = Some(text).filter(|text| text.len() <= LONGEST)?;
    let parts = [(); 3].map(|()| {
        let (part, after) = rest.split_at(rest.find(BETWEEN).unwrap_or(rest.len()));
        rest = after.trim_start_matches(BETWEEN);
        part
    });
    parts.iter().all(|part| !part.is_empty()).then_some((parts, rest))
}

fn month_named(word: &str) -> Option<i8> {
    let is_it =
        |month: &&str| word.len() >= 3 && month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    MONTHS.iter().position(is_it).map(|index| index as i8 + 1)
}

fn push_time(iso: &mut String, time: &str) -> Option<()> {
    let (clock, half) = time.split_at(time.find(|character: char| character.is_alphabetic()).unwrap_or(time.len()));
    let (clock, fraction) = clock.trim_end().split_at(clock.find('.').unwrap_or(clock.trim_end().len()));
    let mut fields = clock.split(':').map(|field| field.parse::<u8>().ok());
    let (hour, minute, second) = (fields.next()??, fields.next()??, fields.next().unwrap_or(Some(0))?);
    let hour = match half.to_ascii_lowercase().as_str() {
        "" => hour,
        "am" if hour <= 12 => hour % 12,
        "pm" if hour <= 12 => hour % 12 + 12,
        _ => return None,
    };
    let is_valid =
        hour < 24 && minute < 60 && second < 60 && fraction.bytes().skip(1).all(|byte| byte.is_ascii_digit());
    write!(iso, " {hour:02}:{minute:02}:{second:02}{fraction}").ok().filter(|()| is_valid && fields.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both(text: &str) -> [String; 2] {
        [Order::DayFirst, Order::MonthFirst].map(|order| to_iso(text, order).unwrap_or_default().into_owned())
    }

    #[test]
    fn a_date_is_read_in_each_order_that_fits() {
        assert_eq!(both("3/4/2020"), ["2020-04-03", "2020-03-04"]);
        assert_eq!(both("12/31/2020 12:05 AM"), ["", "2020-12-31 00:05:00"]);
        assert_eq!(both("03.04.2020 17:05:09.25"), ["2020-04-03 17:05:09.25", ""]);
        for text in ["2020/4/3", "3-Apr-2020", "April 3, 2020", "3 april 2020", "2020-04-03"] {
            assert_eq!(both(text), ["2020-04-03"; 2], "{text}");
        }
        for text in ["3/4/20", "30/2/2020", "1.2.3", "2020-13-01", "3/4/2020 noon", "2020-04-03 was fine", "é"] {
            assert_eq!(both(text), [""; 2], "{text}");
        }
        assert_eq!(["3/4/20", "4-Mar-20", "1.2.20", "a/b/c"].map(looks_like), [true, true, false, false]);
    }
}
