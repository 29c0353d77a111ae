//! Telling the `data` of a Kubernetes Secret from any other, in YAML and in JSON.

use super::lines::{Margin, indentation, opens_item, split_line};
use crate::secrets::context::{after_line_end, ahead, behind, offset, skip_blanks, starts_word};

/// How far below its `kind` a Secret's data may start. Its metadata lies between.
const MAX_METADATA: usize = 16 << 10;
/// The most that Kubernetes allows, less what a scan needs to look past it.
const MAX_DATA: usize = 1000 << 10;

/// Where the name starts, and the text after its colon, if `data` or `stringData` ends at this byte.
pub fn data_field(text: &str, end: usize) -> Option<(usize, &str)> {
    let name = ["stringData", "data"].into_iter().find(|name| text[..end].ends_with(name))?;
    let start = end - name.len();
    starts_word(text, start).then_some((start, after_colon(&text[end..])?))
}

fn after_colon(after_name: &str) -> Option<&str> {
    Some(skip_blanks(skip_blanks(after_name.trim_start_matches(['\\', '"'])).strip_prefix(':')?))
}

/// Whether it is `Secret`, if the text starts with the field `kind`.
pub fn kind_at(text: &str) -> Option<bool> {
    let kind = after_colon(text.trim_start_matches(['\\', '"']).strip_prefix("kind")?)?;
    let rest = kind.trim_start_matches(['\\', '"', '\'']).strip_prefix("Secret");
    Some(rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric)))
}

/// Whether the data that `value` starts belongs to a Secret. kubectl names the kind after it, and people before it.
pub fn is_secret(text: &str, lead: &str, value: &str, is_in_string: bool, last_secret: Option<usize>) -> bool {
    let data = &value[..value.floor_char_boundary(MAX_DATA)];
    let kind_below = match data.strip_prefix('{') {
        Some(members) => kind_after_object(members),
        None => kind_after_lines(lead, data, is_in_string),
    };
    let start = offset(text, value);
    let between = last_secret.filter(|kind| start - kind < MAX_METADATA).map(|kind| behind(text, start, start - kind));
    kind_below.unwrap_or_else(|| between.is_some_and(is_same_object))
}

/// A Secret's data is flat, and base64 has no braces.
fn kind_after_object(members: &str) -> Option<bool> {
    let end = memchr::memchr2(b'{', b'}', members.as_bytes())?;
    let after = ahead(members[end..].strip_prefix("},")?, 0);
    let kind = after.find("kind").filter(|kind| !after[..*kind].contains(['{', '}']))?;
    kind_at(&after[kind..])
}

fn kind_after_lines(lead: &str, value: &str, is_in_string: bool) -> Option<bool> {
    let (margin, column) = Margin::before(lead);
    let mut below = after_line_end(value);
    loop {
        let line;
        (line, below) = split_line(margin.strip(below?)?, is_in_string);
        let (indent, content) = line.split_at(indentation(line).len());
        // Each `data` gets its own turn, and a turn must not read them all.
        if content.ends_with("data:") || indent.ends_with("---") {
            return None;
        }
        if indent.len() <= column && !content.is_empty() && !content.starts_with("immutable:") {
            return kind_at(content).filter(|_| indent.len() == column && !(opens_item(indent) && column > 1));
        }
    }
}

/// `between` starts at a Secret's kind. What it belongs to may be named in it too, but further in.
fn is_same_object(between: &str) -> bool {
    let mut depth = 0_isize;
    let has_left = between.bytes().any(|byte| {
        depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        depth < 0
    });
    let between = between.replace("\\n", "\n");
    let last_line = between.rsplit('\n').next().unwrap_or_default();
    let column = indentation(last_line).len();
    let starts_another = |line: &str| {
        let (indent, content) = line.split_at(indentation(line).len());
        indent.ends_with("---") || indent.len() <= column && kind_at(content).is_some()
    };
    !has_left && !between.lines().skip(1).any(starts_another)
}
