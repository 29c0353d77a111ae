//! Finding a field `value` that a field beside it marks as secret: `name: DB_PASSWORD`, `"sensitive": true`.

use super::lines::{Margin, indentation, opens_item, split_line};
use super::names::{self, Evidence, Meaning, is_one_of};
use super::ties::Tie;
use super::values;
use crate::secrets::context::{lead, offset, skip_blanks, starts_word, strip_prefix_in_any_case};
use std::ops::Range;

/// How far apart two fields of one object are looked for.
const MAX_DISTANCE: usize = 512;
/// So many on each side are tried. The nearest may be in a nested object, or a diff's old line.
const NEAREST: usize = 2;
const QUOTES: [char; 3] = ['"', '\'', '\\'];

/// A field that says that the value beside it is a secret.
pub struct Marker {
    /// From the start of its own name to the end of what it says.
    place: Range<usize>,
    pub meaning: Meaning,
    /// It says so outright, so even a long text or a whole object is one.
    pub is_certain: bool,
}

impl Marker {
    /// The field whose name or value is the word at this place.
    pub fn read(text: &str, word: Range<usize>) -> Option<Self> {
        let spelling = &text[word.clone()];
        let certain =
            |place| Self { place, meaning: Meaning { kind: "secret", needed: Evidence::Plain }, is_certain: true };
        if spelling == "sensitive" {
            let says = skip_blanks(text[word.end..].trim_start_matches(QUOTES)).strip_prefix([':', '='])?;
            return skip_blanks(says).starts_with("true").then(|| certain(word));
        }
        if spelling == "SecureString" && (text[..word.start].ends_with("--type ") || text[word.end..].starts_with('\t'))
        {
            return Some(certain(word));
        }
        // A parameter's name may be a path.
        let before =
            lead(text, word.start).trim_end_matches(|next: char| next.is_alphanumeric() || "/_-.".contains(next));
        let label = before.trim_end_matches([' ', '\u{a0}', '"', '\'', '\\']).strip_suffix([':', '=', '>'])?;
        let label = label.trim_end_matches([' ', '"', '\'', '\\']);
        let label_name = &label[label.trim_end_matches(char::is_alphabetic).len()..];
        let start = word.start - lead(text, word.start).len() + label.len() - label_name.len();
        if label_name.eq_ignore_ascii_case("type") {
            return is_one_of(spelling, "SecureString secret password").then(|| certain(start..word.end));
        }
        let is_name = ["name", "key", "Name", "Key"].iter().any(|ending| label_name.ends_with(ending));
        let meaning = if is_name { names::meaning(spelling) } else { None }?;
        Some(Self { place: start..word.end, meaning, is_certain: false })
    }

    /// Where each value beside it starts, and how it is tied to its name. A diff may have two.
    pub fn values(&self, text: &str, is_in_string: bool) -> Vec<(Tie, usize)> {
        let Range { start, end } = self.place;
        let bytes = text.as_bytes();
        let first = start.saturating_sub(MAX_DISTANCE);
        let above =
            memchr::memrchr2_iter(b'v', b'V', &bytes[first..start]).filter_map(|at| ValueField::at(text, first + at));
        let below = memchr::memchr2_iter(b'v', b'V', &bytes[end..text.len().min(end + MAX_DISTANCE)]);
        let below = below.filter_map(|at| ValueField::at(text, end + at));
        let is_sibling = |field: &ValueField| {
            let value_end = || values::quoted(text, field.value, is_in_string).map_or(field.value, |(_, end)| end);
            let (first, between) =
                if field.name < start { (field.name, value_end()..start) } else { (start, end..field.name) };
            text.get(between).is_some_and(|between| are_siblings(lead(text, first), between, is_in_string))
        };
        let fields = above.take(NEAREST).chain(below.take(NEAREST)).filter(is_sibling);
        // In the columns that AWS prints, a value follows its type.
        let next_column = (self.is_certain && text[end..].starts_with('\t')).then_some((Tie::Setting, end + 1));
        fields.map(|field| (field.tie, field.value)).chain(next_column).collect()
    }
}

/// Where a field that is called `value` starts, and where its value does.
struct ValueField {
    name: usize,
    tie: Tie,
    value: usize,
}

impl ValueField {
    fn at(text: &str, word: usize) -> Option<Self> {
        let rest = strip_prefix_in_any_case(&text[word..], "value")?;
        // CloudFormation has `ParameterKey` and `ParameterValue`.
        let before = text[..word].strip_suffix("Parameter").unwrap_or(&text[..word]);
        let (tie, value) = match skip_blanks(rest.trim_start_matches(QUOTES)).strip_prefix([':', '=']) {
            Some(value) => (Tie::Setting, skip_blanks(value)),
            None if before.ends_with("--") => (Tie::Setting, rest.strip_prefix(' ')?),
            None => (Tie::Element, rest.strip_prefix('>').filter(|_| before.ends_with('<'))?),
        };
        starts_word(text, before.len()).then_some(Self { name: before.len(), tie, value: offset(text, value) })
    }
}

/// Whether two fields are in one object. `lead` stands before the first one's name, and `between` ends at the second's.
fn are_siblings(lead: &str, between: &str, is_in_string: bool) -> bool {
    let mut depth = 0_isize;
    let has_left = between.bytes().any(|byte| {
        depth += isize::from(matches!(byte, b'{' | b'[')) - isize::from(matches!(byte, b'}' | b']'));
        depth < 0
    });
    if has_left || depth != 0 || between.contains("/>") || between.matches("</").count() > 1 {
        return false;
    }
    let is_yaml = !lead.ends_with(QUOTES) && !lead.ends_with('<') || is_in_string && lead.ends_with('"');
    let (margin, column) = Margin::before(lead);
    let mut below =
        between.split_once(if is_in_string { "\\n" } else { "\n" }).map(|(_, below)| below).filter(|_| is_yaml);
    while let Some(rest) = below {
        let line;
        (line, below) = split_line(rest, is_in_string);
        let Some(line) = margin.strip(line) else { return false };
        if below.is_some() && (line.trim().is_empty() || line.trim_start().starts_with('#')) {
            continue;
        }
        let indent = indentation(line);
        let is_item = indent.len() == column && opens_item(indent) && indent.ends_with("- ");
        if indent.len() < column || is_item || below.is_none() && indent.len() > column + 1 {
            return false;
        }
    }
    true
}
