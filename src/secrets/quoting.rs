//! The escapes that a secret had in the input, and those that it needs where an answer puts it.

use super::context::{Quotes, is_inert};
use crate::json;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// `&amp;` comes last, since it is undone last and done first.
const ENTITIES: [(&str, &str); 6] =
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&#39;", "'"), ("&amp;", "&")];

/// How a value is escaped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Written {
    #[default]
    Plainly,
    /// Without escapes too, but after a colon, where YAML may need quotes around a value from elsewhere.
    AfterKey,
    /// With backslashes, as in JSON, or between the double quotes of YAML, a shell or most languages.
    InString,
    /// In JSON that is itself in a string.
    InInnerString,
    /// With doubled quotes, as in CSV.
    InCell,
    /// With doubled apostrophes, as in YAML and SQL, or with a backslash before them.
    InApostrophes,
    /// With entities, as in XML.
    InMarkup,
    /// As a number in JSON, which stays JSON only if the placeholder has quotes.
    AsNumber,
}

impl Written {
    /// How the value after `before` is escaped, going by the quotes around it.
    pub fn after(before: &str, is_in_string: bool) -> Self {
        match before.as_bytes() {
            [.., b'\\', b'"'] if is_in_string => Self::InInnerString,
            _ if is_in_markup(before) => Self::InMarkup,
            _ if is_in_string => Self::InString,
            [.., b'\''] => Self::InApostrophes,
            [.., b':', b' '] => Self::AfterKey,
            _ => Self::Plainly,
        }
    }

    /// The value itself.
    pub fn unescape(self, spelling: &str) -> Cow<'_, str> {
        match self {
            Self::Plainly | Self::AfterKey | Self::AsNumber => spelling.into(),
            Self::InString => without_backslashes(spelling).into(),
            Self::InInnerString => without_backslashes(&without_backslashes(spelling)).into(),
            Self::InCell => spelling.replace("\"\"", "\"").into(),
            Self::InApostrophes => spelling.replace("'\\''", "'").replace("''", "'").replace("\\'", "'").into(),
            Self::InMarkup => {
                ENTITIES.iter().fold(spelling.into(), |text, (entity, mark)| text.replace(entity, mark).into())
            }
        }
    }

    pub fn escape(self, value: &str) -> String {
        match self {
            Self::Plainly | Self::AfterKey | Self::AsNumber => value.into(),
            Self::InString => {
                let quoted = json::string(value);
                quoted[1..quoted.len() - 1].into()
            }
            Self::InInnerString => Self::InString.escape(&Self::InString.escape(value)),
            Self::InCell => value.replace('"', "\"\""),
            Self::InApostrophes => value.replace('\'', "''"),
            Self::InMarkup => value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;"),
        }
    }
}

/// In an element, or in an attribute of a tag that is still open.
fn is_in_markup(before: &str) -> bool {
    let line = super::context::lead(before, before.len());
    let Some((_, tag)) = line.rsplit_once('<') else { return false };
    let is_attribute = tag.ends_with("=\"") && !tag.contains('>');
    tag.starts_with(char::is_alphabetic) && (is_attribute || tag.find('>') == Some(tag.len() - 1))
}

/// JSON's escapes, and what a shell adds to them. Any other backslash stands for itself.
fn without_backslashes(spelling: &str) -> String {
    if let Some(value) = from_json(spelling) {
        return value;
    }
    let unescape = |part: &str| {
        ["\"", "$", "`"].iter().fold(part.to_string(), |part, mark| part.replace(&format!("\\{mark}"), mark))
    };
    spelling.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\")
}

fn from_json(spelling: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{spelling}\"")).ok()
}

/// The value as it must be spelled in a JSON string. It keeps its own escapes, if they are JSON's.
pub fn for_json(before: &str, spelling: &str, written: Written) -> String {
    let needed = if before.ends_with("\\\"") { Written::InInnerString } else { Written::InString };
    if written == needed && from_json(spelling).is_some() {
        spelling.into()
    } else {
        needed.escape(&written.unescape(spelling))
    }
}

/// The value as it must be spelled between `before` and `after` in an answer of any form. An answer that repeats a line of the
/// input gets that line's own spelling.
pub fn for_text(before: &str, after: &str, spelling: &str, written: Written) -> String {
    if spelling.chars().all(char::is_alphanumeric) {
        return spelling.into();
    }
    let line = before.rsplit('\n').next().unwrap_or(before);
    let is_in_string = Quotes::default().is_open_at(line, line.len());
    let value = written.unescape(spelling);
    let is_shell = line.trim_start().starts_with("export ");
    match (Written::after(line, is_in_string), line.rsplit_once('"').map_or(line, |(lead, _)| lead)) {
        (Written::InString | Written::InInnerString, _) if is_json(before, line) => for_json(before, spelling, written),
        (Written::InString, lead)
            if lead.is_empty() || lead.ends_with([',', ';', '\t']) && !lead.contains(['(', '=']) =>
        {
            Written::InCell.escape(&value)
        }
        (Written::Plainly, _) if is_bare_cell(line, after) && value.contains([',', '"']) => {
            format!("\"{}\"", Written::InCell.escape(&value))
        }
        (needed, _) if needed == written => spelling.into(),
        (Written::AfterKey, _) if is_yaml_value(line, after) && is_yaml_syntax(&value) => {
            format!("'{}'", Written::InApostrophes.escape(&value))
        }
        (Written::Plainly, _) if is_shell && line.ends_with('=') && !value.chars().all(is_inert) => {
            format!("'{}'", value.replace('\'', "'\\''"))
        }
        (Written::InString, lead) if is_sentence(lead) => value.into(),
        (Written::InString, _) if is_shell => Written::InString.escape(&value).replace('$', "\\$").replace('`', "\\`"),
        (Written::InApostrophes, _) if is_shell => value.replace('\'', "'\\''"),
        (Written::InApostrophes, lead) if is_sentence(lead.trim_end_matches('\'')) => value.into(),
        (needed, _) => needed.escape(&value),
    }
}

/// The line has a member's name or opens a list, or it goes on with one.
fn is_json(before: &str, line: &str) -> bool {
    let earlier = before[..before.len() - line.len()].trim_end();
    let starts_with_string = line.trim_start().starts_with('"');
    let goes_on = earlier.is_empty() && line == "\"" || earlier.ends_with(['[', ':']) || line.starts_with([' ', '\t']);
    line.contains("\":") || line.trim_start().starts_with("[\"") || starts_with_string && goes_on
}

/// Quotes in a sentence only set a value apart. SQL has its words in capitals.
fn is_sentence(lead: &str) -> bool {
    let last_word = lead.strip_suffix(' ').and_then(|lead| lead.rsplit(' ').next());
    lead.starts_with(char::is_uppercase) && last_word.is_some_and(|word| word.chars().all(char::is_lowercase))
}

fn is_bare_cell(line: &str, after: &str) -> bool {
    let starts_cell = line.ends_with(',') || line.is_empty() && after.starts_with(',');
    starts_cell
        && (after.is_empty() || after.starts_with([',', '\n']))
        && !after.starts_with(", ")
        && !line.contains(['(', '='])
}

/// It has the line to itself behind a key. With a capital and small letters, that is more likely a label in prose.
fn is_yaml_value(line: &str, after: &str) -> bool {
    let key = line.trim_start_matches([' ', '-']).trim_end_matches([':', ' ']);
    let is_label = key.starts_with(char::is_uppercase) && key.contains(char::is_lowercase);
    !is_label && key.chars().all(is_inert) && (after.is_empty() || after.starts_with('\n'))
}

fn is_yaml_syntax(value: &str) -> bool {
    value.starts_with(|first| "*&!|>%@`#'\"[]{},".contains(first))
        || value.ends_with(':')
        || value.contains(": ")
        || value.contains(" #")
}
