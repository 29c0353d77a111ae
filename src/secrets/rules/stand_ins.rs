//! What is written in place of a secret.

use super::names::{Evidence, is_in_capitals, is_one_of};
use super::values::{evidence, is_jumbled, is_random};
use crate::secrets::context::run;
use crate::secrets::placeholder;

const NOT_VALUES: &str = "true false yes no on off none null nil undefined nan empty unset required optional default \
    auto inherit string string! str bytes text bool boolean int integer number any object unknown never void redacted hidden \
    masked filtered removed omitted sensitive todo tbd n/a enabled disabled include omit same-origin read write";

/// A variable, a template, a blank to fill in, or something masked already.
pub fn is_stand_in(value: &str) -> bool {
    // The search for each mark is slow, and most values have none.
    let has_marks = !value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_enclosed = !is_random(value)
        && [('<', '>'), ('{', '}'), ('[', ']'), ('(', ')'), ('%', '%'), ('@', '@')]
            .iter()
            .any(|(open, close)| value.strip_prefix(*open).is_some_and(|rest| rest.ends_with(*close)));

    let is_blanked = has_marks && ["***", "...", "…", "•••"].iter().any(|blank| value.contains(blank))
        || value.chars().all(|next| !next.is_alphanumeric() || matches!(next, 'x' | 'X'));
    let lower = value.to_ascii_lowercase();
    let is_instruction = ["your", "my_api", "insert", "replace", "enter "].iter().any(|start| lower.starts_with(start))
        && !value.bytes().any(|byte| byte.is_ascii_digit());
    // A shell's completions have `--token=[what it is for]`.
    let opens_help = value.strip_prefix('[').is_some_and(|word| word.chars().all(char::is_lowercase));
    is_enclosed
        || opens_help
        || has_marks && (is_template(value) || is_pattern(value))
        || is_blanked
        || is_instruction
        || is_variable(value) && !is_jumbled(value)
        || value.starts_with('`') && evidence(value) == Evidence::Plain
        || is_one_of(value, NOT_VALUES)
        || placeholder::has_placeholder(value)
}

/// A template that something will fill in, or a secret that is hidden already.
pub fn is_reference(value: &str) -> bool {
    is_template(value) || placeholder::has_placeholder(value) || value == "[masked]"
}

fn is_template(value: &str) -> bool {
    let fields = [("${", '}'), ("$(", ')'), ("{{", '}'), ("#{", '}'), ("%{", '}'), ("%(", ')'), ("<%", '>')];
    let has_field = |(open, close): (&str, char)| {
        value.split_once(open).is_some_and(|(before, after)| before.is_empty() || after.contains(close))
    };
    fields.into_iter().any(has_field) || ["&lt;", "&#x3C;", "%s", "{}"].iter().any(|start| value.starts_with(start))
}

/// A regular expression, or a version.
fn is_pattern(value: &str) -> bool {
    let is_release = matches!(value.as_bytes(), [b'0'..=b'9', b'.', b'0'..=b'9', b'.' | b'-', b'0'..=b'9', ..]);
    let is_version = is_release
        || value.contains('.') && value.chars().all(|next| next.is_ascii_digit() || ".^~<>=* ".contains(next));
    is_version
        || [".*?", "(?P<", "[a-z", "[A-Z", "[0-9", "a-zA-Z", "\\w*", "\\w+", "\\d+", "\\S+"]
            .iter()
            .any(|part| value.contains(part))
}

/// `$NAME`, but not `$ecr3t!`.
fn is_variable(value: &str) -> bool {
    let Some(name) = value.trim_start_matches('\\').strip_prefix('$') else {
        return false;
    };
    let (name, rest) = name.split_at(run(name, |byte| byte.is_ascii_alphanumeric() || byte == b'_'));
    if !rest.is_empty() && !rest.starts_with(['-', '[', '{', '/', ':', '.', ';', ')', '`', '|', ' ', '\\']) {
        return false;
    }
    let has_inner_digit = name.trim_end_matches(|next: char| next.is_ascii_digit()).contains(char::is_numeric);
    !has_inner_digit || is_in_capitals(name) && !is_random(name)
}
