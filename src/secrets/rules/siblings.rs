//! Finding a field `value` that a field beside it marks as secret: `name: DB_PASSWORD`, `"sensitive": true`.

use super::lines::{Margin, indentation, opens_item, split_line};
use super::names::{self, Evidence, Meaning, is_one_of};
use super::ties::Tie;
use super::values;
use crate::secrets::context::{behind, lead, offset, skip_blanks, starts_word, strip_prefix_in_any_case};
use std::ops::Range;

/// How far apart two fields of one object are looked for.
const MAX_DISTANCE: usize = 512;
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
        let label = before.trim_end_matches([' ', '"', '\'', '\\']).strip_suffix([':', '=', '>'])?;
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
    pub fn values<'a>(&'a self, text: &'a str, is_in_string: bool) -> impl Iterator<Item = (Tie, usize)> {
        let start = self.place.start - behind(text, self.place.start, MAX_DISTANCE).len();
        let near = &text.as_bytes()[start..text.len().min(self.place.end + MAX_DISTANCE)];
        // In the columns that AWS prints, a value follows its type.
        let next_column = text[self.place.end..].starts_with('\t').then_some((Tie::Setting, self.place.end + 1));
        next_column.filter(|_| self.is_certain).into_iter().chain(memchr::memchr2_iter(b'v', b'V', near).filter_map(
            move |at| {
                let name = start + at;
                let rest = strip_prefix_in_any_case(&text[name..], "value")?;
                let is_name = starts_word(text, name) || text[..name].ends_with("Parameter");
                let (tie, value) = match skip_blanks(rest.trim_start_matches(QUOTES)).strip_prefix([':', '=']) {
                    Some(value) => (Tie::Setting, skip_blanks(value)),
                    None if text[..name].ends_with("--") => (Tie::Setting, rest.strip_prefix(' ')?),
                    None => (Tie::Element, rest.strip_prefix('>').filter(|_| text[..name].ends_with('<'))?),
                };
                let (name, value) =
                    (name - if starts_word(text, name) { 0 } else { "Parameter".len().min(name) }, offset(text, value));
                let (first, between) = match name < self.place.start {
                    true => (
                        name,
                        values::quoted(text, value, is_in_string).map_or(value, |(_, end)| end)..self.place.start,
                    ),
                    false => (self.place.start, self.place.end..name),
                };
                (is_name && are_siblings(lead(text, first), text.get(between)?, is_in_string)).then_some((tie, value))
            },
        ))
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
        let Some(indent) = margin.strip(line).map(indentation) else { return false };
        let is_item = indent.len() == column && opens_item(indent) && indent.ends_with("- ");
        if indent.len() < column || is_item || below.is_none() && indent.len() > column + 1 {
            return false;
        }
    }
    true
}
