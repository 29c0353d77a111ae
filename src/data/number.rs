//! Numbers as people write them: `1,234.50`, `1.234,50`, `$5`, `12 %` and `(7)`.

use super::value::{EXACT_DIGITS, Value};
use crate::table::MISSING;

/// Longer ones come first, where one starts or ends with another.
const UNITS: [&str; 38] = [
    "US$", "CA$", "AU$", "NZ$", "HK$", "R$", "A$", "C$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "₫", "₴", "₱",
    "zł", "Kč", "kr", "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "CNY", "INR", "BRL", "SEK", "NOK", "DKK", "PLN",
    "%",
];
/// Besides the point or comma. Swiss tables use the apostrophes, and French ones the spaces.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// No number that can be held exactly is written with more bytes.
const LONGEST: usize = 64;
/// With a plus and this many digits, it is a telephone number.
const TELEPHONE_DIGITS: usize = 8;

/// The mark before the fraction. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Integer(value) => Self::Integer(-value),
            Self::Real(value) => Self::Real(-value),
        }
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(value) => Self::Integer(value),
            Number::Real(value) => Self::Real(value),
        }
    }
}

/// What a cell means under either decimal mark. `1,234` has two readings, and only its column can tell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Readings {
    pub point: Option<Number>,
    pub comma: Option<Number>,
    /// A currency or `%`, or empty.
    pub unit: &'static str,
    /// It is written as a program would write it.
    pub is_plain: bool,
}

impl Readings {
    pub fn under(&self, mark: Mark) -> Option<Number> {
        if mark == Mark::Point { self.point } else { self.comma }
    }
}

#[inline]
pub fn is_missing(text: &str) -> bool {
    text.is_empty() || is_one_of(text, &MISSING)
}

/// In any letter case. `words` are in lower case.
#[inline(always)]
pub fn is_one_of<const COUNT: usize>(text: &str, words: &[&str; COUNT]) -> bool {
    let Some(first) = text.as_bytes().first().map(u8::to_ascii_lowercase) else { return false };
    words.iter().any(|word| word.len() == text.len() && word.as_bytes()[0] == first && word.eq_ignore_ascii_case(text))
}

/// `None` if it is no number under either mark.
#[inline]
pub fn read(text: &str) -> Option<Readings> {
    // A short cut for words. Of the units, only `kr` and `zł` start with a small letter, and none has one second.
    if matches!(text.as_bytes(), [b'a'..=b'j' | b'l'..=b'y', ..] | [b'A'..=b'Z', b'a'..=b'z', ..]) {
        return None;
    }
    read_plain(text.as_bytes()).or_else(|| read_any(text))
}

/// A short cut for nearly all cells: `-12` and `3.25`.
#[inline]
fn read_plain(bytes: &[u8]) -> Option<Readings> {
    const TENS: [f64; EXACT_DIGITS] = [1., 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (sign, digits) = bytes.strip_prefix(b"-").map_or((1, bytes), |digits| (-1, digits));
    if digits.is_empty() || digits.len() > EXACT_DIGITS {
        return None;
    }
    let mut value = 0;
    let mut whole = digits.len();
    for (at, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = value * 10 + i64::from(byte - b'0'),
            b'.' if whole == digits.len() && at > 0 && at + 1 < digits.len() => whole = at,
            _ => return None,
        }
    }
    if digits[0] == b'0' && whole > 1 {
        return None;
    }
    let integer = Some(Number::Integer(sign * value));
    let Some(decimals) = digits.len().checked_sub(whole + 1) else {
        return Some(Readings { point: integer, comma: integer, unit: "", is_plain: true });
    };
    // Both sides are exact, so the quotient is the nearest double.
    let point = Some(Number::Real((sign * value) as f64 / TENS[decimals]));
    let comma = integer.filter(|_| decimals == 3 && whole <= 3 && digits[0] != b'0');
    Some(Readings { point, comma, unit: "", is_plain: true })
}

fn read_any(text: &str) -> Option<Readings> {
    // Chinese and Japanese keyboards type digits and marks in a wide form, at a fixed distance from ASCII.
    let narrow = |wide: char| ('！'..='～').contains(&wide).then(|| char::from((wide as u32 - 0xfee0) as u8));
    if text.len() <= LONGEST && !text.is_ascii() && text.chars().any(|character| narrow(character).is_some()) {
        let text: String = text.chars().map(|character| narrow(character).unwrap_or(character)).collect();
        return read_any(&text).map(|readings| Readings { is_plain: false, ..readings });
    }
    let first = text.bytes().take(LONGEST).position(|byte| byte.is_ascii_digit()).filter(|_| text.len() <= LONGEST)?;
    let first = first - usize::from(text[..first].ends_with('.'));
    let end = text.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
    let end = end + usize::from(&text[end..] == "." && text[..end].bytes().all(|byte| byte.is_ascii_digit()));
    let (before, digits, after) = (&text[..first], &text[first..end], &text[end..]);
    let (is_negative, unit) = sign_and_unit(before, after)?;
    if before == "+" && digits.len() >= TELEPHONE_DIGITS && !digits.contains(['.', ',']) {
        return None;
    }
    let [point, comma] = [('.', ','), (',', '.')].map(|(decimal, group)| {
        unsigned(digits, decimal, group).map(|number| if is_negative { number.negated() } else { number })
    });
    let is_plain = text.parse::<f64>().is_ok();
    point.or(comma).map(|_| Readings { point, comma, unit, is_plain })
}

/// From what stands before and after the digits: at most one sign and one unit, in any order.
fn sign_and_unit(before: &str, after: &str) -> Option<(bool, &'static str)> {
    let (mut sign, mut unit) = (None, None);
    let is_bracketed = before.contains('(');
    for (mut rest, bracket) in [(before, '('), (after, ')')] {
        if rest.matches(bracket).count() != usize::from(is_bracketed) {
            return None;
        }
        while let Some(next) = rest.chars().next() {
            let mut length = next.len_utf8();
            if matches!(next, '-' | '−') || (next == '+' && bracket == '(') {
                if sign.replace(next).is_some() || is_bracketed {
                    return None;
                }
            } else if next != bracket && !next.is_whitespace() {
                let found = UNITS.into_iter().find(|unit| unit.starts_with(next) && rest.starts_with(unit))?;
                if unit.replace(found).is_some() {
                    return None;
                }
                length = found.len();
            }
            rest = &rest[length..];
        }
    }
    // `INR-1042` is an id.
    let is_id = before.starts_with(char::is_alphabetic) && before.ends_with('-') && !before.contains([' ', '$']);
    (!is_id).then_some((is_bracketed || sign.is_some_and(|sign| sign != '+'), unit.unwrap_or_default()))
}

fn unsigned(text: &str, decimal: char, group: char) -> Option<Number> {
    let (text, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = text.split_once(decimal).map_or((text, None), |(whole, rest)| (whole, Some(rest)));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
    if has_leading_zero || !fraction.is_none_or(is_digits) || !(is_digits(whole) || is_grouped(whole, group)) {
        return None;
    }
    let mut plain = String::with_capacity(LONGEST);
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    if fraction.is_none() && exponent.is_empty() {
        return plain.parse().ok().map(Number::Integer);
    }
    if plain.len() > EXACT_DIGITS {
        return None;
    }
    plain.extend([".", fraction.unwrap_or_default(), exponent]);
    plain.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::Real)
}

/// In threes, or as in India, where only the last group has three digits.
fn is_grouped(whole: &str, group: char) -> bool {
    let Some(mark) = whole.chars().find(|character| !character.is_ascii_digit()) else { return false };
    let lengths = || whole.split(mark).map(str::len);
    let middle = || lengths().skip(1).take(lengths().count() - 2);
    let first = lengths().next().unwrap_or_default();
    (mark == group || GROUP_MARKS.contains(&mark))
        && whole.chars().all(|character| character == mark || character.is_ascii_digit())
        && (1..=3).contains(&first)
        && lengths().next_back() == Some(3)
        && (middle().all(|length| length == 3) || (mark == ',' && first < 3 && middle().all(|length| length == 2)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn both(text: &str) -> [Option<f64>; 2] {
        [Mark::Point, Mark::Comma].map(|mark| Some(read(text)?.under(mark)?.as_f64()))
    }

    #[test]
    fn written_numbers_have_their_value() {
        for (text, value) in [
            ("1,234.50", 1234.5),
            ("$5", 5.0),
            ("12 %", 12.0),
            ("-$1,000.25", -1000.25),
            ("$ (7.5)", -7.5),
            ("−3", -3.0),
            ("42-", -42.0),
            ("+4", 4.0),
            ("１２.５", 12.5),
            (".5", 0.5),
            ("5.", 5.0),
            ("1.5E-3", 0.0015),
            ("CHF 1'234.50", 1234.5),
            ("12,34,567", 1234567.0),
            ("0.30000000000000004", 0.30000000000000004),
        ] {
            assert_eq!(both(text)[0], Some(value), "{text}");
        }
        assert_eq!(both("1.234,50 €"), [None, Some(1234.5)]);
        assert_eq!(both("1\u{202f}234,5"), [None, Some(1234.5)]);
        assert_eq!(both("1,234"), [Some(1234.0), Some(1.234)]);
        assert_eq!(both("0,234"), [None, Some(0.234)]);
        assert_eq!(read("9223372036854775807").unwrap().point, Some(Number::Integer(i64::MAX)));
    }

    #[test]
    fn codes_and_inexact_numbers_are_text() {
        let texts = "007|-01|1.2.3|1,2,3|2020-01-02|12:30|1e999|5 kg|$5%|--5|(5|5)|(-5)|1 2|+4930123456|INR-12|5+|e5|5e\
                     |9223372036854775808|12345678901234567.89";
        for text in texts.split('|') {
            assert_eq!(read(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_short_cut_changes_nothing(text in "(-|kr|zł|Kč|EUR|Ab|x)?[0-9]{0,9}\\.?[0-9]{0,7}") {
            prop_assert_eq!(read(&text), read_any(&text));
        }

        #[test]
        fn any_text_is_read_without_a_panic(text in "[-−+(). ,'’$€%0-9eEUSD]{0,9}") {
            prop_assert!(both(&text).into_iter().flatten().all(f64::is_finite));
        }
    }
}
