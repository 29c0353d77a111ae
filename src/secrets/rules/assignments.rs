//! Finding the value that is given to the name of a secret.

use super::commands;
use super::literal::Literal;
use super::name::Name;
use super::names::{self, Evidence, Meaning};
use super::ties::Tie;
use super::values::{self, Closer, Value};
use crate::secrets::context::{
    Quotes, ahead, behind, is_at_line_end, lead, offset, run, skip_blanks, starts_with_quote, starts_word,
};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use std::ops::Range;

const MAX_NAME: usize = 64;
/// A PIN has at least this many digits.
const MIN_NUMBER: usize = 4;
/// How far above a line the heading of its ini section is looked for.
const MAX_SECTION: usize = 512;

fn is_in_name(character: char) -> bool {
    names::is_letter(character) || matches!(character, '0'..='9' | '_' | '-' | '.')
}

/// Where the name that holds this byte ends.
pub fn name_end(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(is_in_name).len()
}

/// The name that ends at this byte, if anything could be tied to it.
pub fn read_name(text: &str, end: usize) -> Option<Name<'_>> {
    let rest = &text[end..];
    let marks = ['=', ':', ' ', '\t', '"', '\'', '\\', '>', '(', '\n', '␍', '\r', '&', '*', ',', '|', '<'];
    if !rest.starts_with(marks)
        && !rest.strip_prefix(']').is_some_and(|after| after.starts_with(" => ") || is_at_line_end(after))
    {
        return None;
    }
    let start = name_start(text, end);
    let name = Name { spelling: &text[start..end], lead: lead(text, start), rest };
    // A URL's user is no name.
    (!name.lead.ends_with("://")).then_some(name)
}

/// The secrets in the value that starts at this byte.
pub fn find(text: &str, name: &Name, tie: Tie, at: usize, quotes: &mut Quotes) -> Vec<Finding> {
    if name.ends_with("authorization") {
        // In a sentence, a word follows `Authorization token`.
        let is_secret =
            |found: &Finding| tie != Tie::Adjacent || values::evidence(&text[found.range.clone()]) >= Evidence::Mixed;
        return commands::find_authorization(text, at).filter(is_secret).into_iter().collect();
    }
    if name.ends_with("cookie") {
        return commands::find_cookies(text, at);
    }
    if tie == Tie::Adjacent && !could_be_made_up(ahead(text, at)) {
        return Vec::new();
    }
    let Some(meaning) = name.meaning() else { return Vec::new() };
    let is_in_string = quotes.is_open_at(text, at);
    if name.rest.trim_start_matches('\\').starts_with("\":")
        && let Some(length) = json_word_length(&text[at..])
    {
        let is_number = length >= MIN_NUMBER && text[at..at + length].bytes().all(|byte| byte.is_ascii_digit());
        let written = Some(if is_in_string { Written::InString } else { Written::AsNumber });
        let is_secret = is_number && name.ends_with("password") && names::is_plain_password(name.spelling);
        return is_secret
            .then_some(Finding { written, ..Finding::new(at..at + length, meaning.kind) })
            .into_iter()
            .collect();
    }
    let starts = [Some(at), after_arrow(text, at, is_in_string)].into_iter().flatten();
    starts.filter_map(|at| find_value(text, name, meaning, tie, at, is_in_string)).collect()
}

/// The length of the number, `true`, `false` or `null` that is a JSON member's whole value.
fn json_word_length(value: &str) -> Option<usize> {
    let length = run(value, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    let is_json = value[..length].parse::<f64>().is_ok() || matches!(&value[..length], "true" | "false" | "null");
    (is_json && (skip_blanks(&value[length..]).starts_with([',', '}']) || is_at_line_end(&value[length..])))
        .then_some(length)
}

/// The new value in a plan's `"old" -> "new"`, whose old one starts at this byte.
fn after_arrow(text: &str, at: usize, is_in_string: bool) -> Option<usize> {
    let end = values::quoted(ahead(text, at), 0, is_in_string).map(|(_, end)| end);
    let old_end = end.or_else(|| {
        ["null", "(sensitive value)"].iter().find(|old| text[at..].starts_with(**old)).map(|old| old.len())
    })?;
    [" -> ", " => "].iter().find_map(|arrow| text[at + old_end..].strip_prefix(arrow)).map(|new| offset(text, new))
}

fn name_start(text: &str, end: usize) -> usize {
    let window = behind(text, end, MAX_NAME);
    let start = end - window.len() + window.trim_end_matches(is_in_name).len();
    let start = start + grep_margin_length(&text[start..end], start == 0 || text[..start].ends_with('\n'));
    // The tail of `\n` or `%20` is no part of the name.
    let is_after_code = |at: &usize| text.as_bytes()[at - 1].is_ascii_alphabetic() && starts_word(text, *at);
    (start + 1..end.min(start + 8)).find(is_after_code).unwrap_or(start)
}

/// grep puts `13-` or `a.csv-13-` before a line of context, which would read as the start of a name.
fn grep_margin_length(word: &str, starts_line: bool) -> usize {
    let number = match word.split_once('-') {
        Some((file, rest)) if file.contains('.') => rest,
        Some(_) if starts_line => word,
        _ => return 0,
    };
    let digits = run(number, |byte| byte.is_ascii_digit());
    number[digits..].strip_prefix('-').filter(|_| digits > 0).map_or(0, |name| word.len() - name.len())
}

pub fn find_value(
    text: &str,
    name: &Name,
    meaning: Meaning,
    tie: Tie,
    at: usize,
    is_in_string: bool,
) -> Option<Finding> {
    if text[at..].strip_prefix(['[', '{']).is_some_and(starts_with_quote) {
        return None;
    }
    let mut value = read_value(text, name, tie, at, is_in_string)?;
    // Elsewhere, a space after a quote shows that the quote closes a string: `"password: " + name`.
    if name.rest.starts_with("\":") && !value.is_bare() {
        let padded = &text[value.range.clone()];
        let start = value.range.end - padded.trim_start().len();
        value.range = start..start + padded.trim().len();
    }
    let starts_line = name.starts_line() || name.is_label();
    if meaning.kind == "password" && (name.rest.starts_with(": ") && starts_line || tie == Tie::Field) {
        value.range.end = value.range.end.max(at + values::passphrase_length(ahead(text, at)));
    }
    let is_alone = starts_line && ends_line(&text[value.range.end..]);
    if value.is_bare() {
        let is_whole_line = is_alone && (tie == Tie::Setting || text[..value.range.end].ends_with('.'));
        value.range = without_punctuation(text, value.range, is_whole_line);
    }
    let after = &text[value.range.end..];
    let before = behind(text, at, MAX_SECTION);
    let literal = Literal { before, text: &text[value.range.clone()], after, is_bare: value.is_bare(), is_alone, tie };
    literal.is_secret(name, meaning).then(|| Finding::new(value.complete(text), meaning.kind))
}

fn read_value(text: &str, name: &Name, tie: Tie, at: usize, is_in_string: bool) -> Option<Value> {
    let is_variable = name.starts_variable_line() && !is_in_string && !starts_with_quote(&text[at..]);
    match tie {
        Tie::Element if text[..at].ends_with("[CDATA[") => {
            Value::new(text, at, Closer::Mark { quote: "]]>", is_in_string })
        }
        Tie::Element => Value::new(text, at, Closer::Mark { quote: "</", is_in_string }),
        Tie::Field if name.spelling == "pass" && name.lead.ends_with('\'') => {
            Value::new(text, at, Closer::Mark { quote: "'", is_in_string })
        }
        Tie::Field if lead(text, at).rfind("${") > lead(text, at).rfind('}') => {
            Value::new(text, at, Closer::Mark { quote: "}", is_in_string })
        }
        Tie::Setting if is_variable => Value::new(text, at, Closer::Blank),
        _ => values::read(text, at, is_in_string),
    }
}

/// A cheap test, since most words after a name are prose.
fn could_be_made_up(value: &str) -> bool {
    let word = &value[..run(value, |byte| byte.is_ascii_alphanumeric() || b"+/-!#$%&*".contains(&byte))];
    word.len() >= 8 && word.contains(char::is_numeric)
}

fn ends_line(rest: &str) -> bool {
    is_at_line_end(rest) || rest == "\"" || rest.starts_with(' ') && skip_blanks(rest).starts_with("# ")
}

/// Drops what closes the sentence, call or list around a value.
fn without_punctuation(text: &str, range: Range<usize>, is_whole_line: bool) -> Range<usize> {
    let mut value = &text[range.clone()];
    while let Some(last) = value.chars().next_back() {
        let is_outside = match last {
            ';' => true,
            _ if is_whole_line => false,
            ',' | '.' | ':' => !value.ends_with("..."),
            ')' => !value.contains('('),
            ']' => !value.contains('['),
            '}' => !value.contains('{'),
            '>' => !value.contains('<'),
            _ => false,
        };
        if !is_outside {
            break;
        }
        value = &value[..value.len() - 1];
    }
    range.start..range.start + value.len()
}
