//! The values that YAML indents under a secret's name, at any depth: items, fields and blocks of text.

use super::claim::Claim;
use super::construct::Construct;
use super::lines::{Margin, indentation, opens_item, split_line};
use super::values;
use crate::secrets::context::{ahead, offset, skip_blanks, starts_with_quote};
use crate::secrets::finding::Finding;

/// Reads the lines below a key, until one is indented no further.
#[derive(Clone)]
pub struct Indented {
    /// Outermost first.
    keys: Vec<Key>,
    margin: Margin,
    is_in_string: bool,
}

/// A key whose value is on the lines below it.
#[derive(Clone)]
struct Key {
    column: usize,
    claim: Option<Claim>,
    /// It has `|` or `>`, so those lines are text.
    is_text: bool,
}

impl Key {
    /// `None` if its line has the value.
    fn new(column: usize, claim: Option<Claim>, value: &str) -> Option<Self> {
        let value = without_comment(value);
        let is_text = value.starts_with(['|', '>']) && value[1..].trim_matches(['-', '+']).len() <= 1;
        let claim = if is_text { claim.as_ref().map(Claim::for_text) } else { claim };
        (is_text || value.is_empty()).then_some(Self { column, claim, is_text })
    }
}

fn without_comment(value: &str) -> &str {
    if value.starts_with('#') { "" } else { value.split(" #").next().unwrap_or(value).trim_end() }
}

impl Indented {
    /// For the key with this `lead`, and `rest` after its colon. Also gives the text from the next line on.
    pub fn below<'a>(claim: Claim, lead: &str, rest: &'a str, is_in_string: bool) -> Option<(Self, &'a str)> {
        let (margin, column) = Margin::before(lead);
        // The line may be a whole document of JSON.
        let window = ahead(rest, 0);
        let (value, below) = split_line(window, is_in_string);
        let key = Key::new(column, Some(claim), value)?;
        Some((Self { keys: vec![key], margin, is_in_string }, &rest[offset(window, below?)..]))
    }

    /// `None` if the line is no YAML, as when Python's `token:` heads a paragraph.
    fn read_line(
        &mut self,
        text: &str,
        start: usize,
        indent: &str,
        content: &str,
        found: &mut Vec<Finding>,
    ) -> Option<()> {
        if content.starts_with('#') && self.keys.last().is_some_and(|key| !key.is_text || key.column >= indent.len()) {
            return Some(());
        }
        self.keys.retain(|key| key.column < indent.len());
        let outer = self.keys.last()?;
        let is_total = outer.claim.as_ref().is_some_and(Claim::is_on_everything);
        if outer.is_text {
            // The first and the last line of a key say what it is.
            let claim = outer.claim.as_ref().filter(|_| !indent.ends_with("---"));
            found.extend(claim.and_then(|claim| claim.find(text, start..start + content.len())));
            return Some(());
        }
        let (claim, value) = match split_key(content) {
            Some((key, value)) => (Claim::under(outer.claim.as_ref(), key), value),
            None if opens_item(indent) || is_total => (outer.claim.clone(), content),
            None => return outer.claim.is_none().then_some(()),
        };
        let start = start + content.len() - value.len();
        if let Some(key) = Key::new(indent.len(), claim.clone(), value) {
            self.keys.push(key);
        } else if starts_with_quote(value) {
            let place = values::quoted(text, start, self.is_in_string).map(|(place, _)| place);
            found.extend(claim.zip(place).and_then(|(claim, place)| claim.find(text, place)));
        } else if is_total || !value.ends_with([',', ';']) && !values::is_code(value) || values::is_made_up(value) {
            found.extend(claim.and_then(|claim| claim.find(text, start..start + without_comment(value).len())));
        }
        Some(())
    }
}

fn split_key(content: &str) -> Option<(&str, &str)> {
    let (key, value) = content.split_once(": ").or_else(|| Some((content.strip_suffix(':')?, "")))?;
    (!key.contains(' ')).then(|| (key.trim_matches(['"', '\'', '\\']), skip_blanks(value)))
}

impl Construct for Indented {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let (whole, below) = split_line(&text[at..], self.is_in_string);
        let line = if whole.is_empty() { whole } else { self.margin.strip(whole)? };
        let (indent, content) = line.split_at(indentation(line).len());
        if !content.is_empty() {
            self.read_line(text, at + whole.len() - content.len(), indent, content.trim_end(), found)?;
        } else if indent.trim_start_matches([' ', '+']).starts_with("---") {
            return None;
        }
        below.map(|below| offset(text, below))
    }
}
