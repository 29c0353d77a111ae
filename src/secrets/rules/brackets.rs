//! The values in a list or an object under a secret's name, at any depth: JSON, and what is written like it.

use super::claim::Claim;
use super::construct::Construct;
use super::lines::{Margin, split_line};
use super::names::is_one_of;
use super::values;
use crate::secrets::context::{after_line_end, ahead, offset, run, skip_blanks, starts_with_quote};
use crate::secrets::finding::Finding;

/// Brackets that are never closed must not fill the memory.
const MAX_DEPTH: usize = 64;

/// Reads from an opening bracket to the one that closes it, or to something that is code.
#[derive(Clone)]
pub struct Brackets {
    /// The claim on what is in each open bracket.
    open: Vec<Option<Claim>>,
    /// The claim on the next value.
    next: Option<Claim>,
    margin: Margin,
    is_in_string: bool,
    /// In YAML a word needs no quotes. In code it is a variable.
    takes_words: bool,
}

impl Brackets {
    pub fn new(claim: Claim, margin: Margin, is_in_string: bool) -> Self {
        Self { open: Vec::new(), next: Some(claim), margin, is_in_string, takes_words: false }
    }

    /// For the value of a YAML key, which starts `text`. Code goes on after its bracket.
    pub fn maybe_yaml(self, text: &str) -> Self {
        let line = split_line(ahead(text, 0), self.is_in_string).0;
        Self { takes_words: !line.contains(';') && !line.ends_with([',', ')', '[', '{']), ..self }
    }

    fn end_value(&mut self) {
        self.next = self.open.last().cloned().flatten();
    }

    fn read_scalar<'a>(&mut self, text: &'a str, rest: &'a str, found: &mut Vec<Finding>) -> Option<&'a str> {
        let start = offset(text, rest);
        let is_quoted = starts_with_quote(rest);
        let (place, end) = match is_quoted {
            true => values::quoted(text, start, self.is_in_string)?,
            false => {
                let is_in_word = |byte: u8| byte.is_ascii_graphic() && !b",:[]{}\"\\".contains(&byte);
                let end = start + run(rest, |byte| is_in_word(byte) && (byte != b'=' || self.takes_words));
                (start..end, end)
            }
        };
        let (scalar, after) = (&text[place.clone()], skip_blanks(&text[end..]));
        if let Some(value) = ["=>", ":", "="].iter().find_map(|operator| after.strip_prefix(operator)) {
            self.next = Claim::under(self.open.last()?.as_ref(), scalar);
            return Some(value);
        }
        // These are the rules for a form's field.
        if is_one_of(scalar, "required nullable") && self.open.len() == 1 && text[..start].ends_with(['[', ' ', '\t']) {
            self.open[0] = None;
        } else if is_quoted || self.takes_words && !values::is_code(scalar) {
            found.extend(self.next.as_ref().and_then(|claim| claim.find(text, place)));
        } else if !self.takes_words && scalar.parse::<f64>().is_err() && !is_one_of(scalar, "true false null none") {
            return None;
        }
        self.end_value();
        Some(after)
    }
}

impl Construct for Brackets {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let rest = skip_blanks(&text[at..]);
        let after = if let Some(line) = after_line_end(rest) {
            let line = self.margin.strip(line).unwrap_or(line);
            line.strip_prefix(['+', '-']).unwrap_or(line)
        } else if rest.starts_with("# ") || rest.starts_with("//") {
            &rest[split_line(rest, self.is_in_string).0.len()..]
        } else if let Some(after) = rest.strip_prefix(['[', '{']).filter(|_| self.open.len() < MAX_DEPTH) {
            self.open.push(self.next.clone());
            after
        } else if let Some(after) = rest.strip_prefix([']', '}']) {
            self.open.pop();
            self.end_value();
            self.open.last().map(|_| after)?
        } else if let Some(after) = rest.strip_prefix(',') {
            after
        } else {
            self.read_scalar(text, rest, found)?
        };
        Some(offset(text, after))
    }
}
