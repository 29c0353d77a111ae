//! The values under a heading of an ini or TOML file, such as `[passwords]`.

use super::claim::Claim;
use super::construct::Construct;
use super::lines::{Margin, indentation, split_line};
use super::name::Name;
use super::values;
use crate::secrets::context::{is_at_line_end, offset, skip_blanks};
use crate::secrets::finding::Finding;

/// Reads the lines below a heading, until one is no setting.
#[derive(Clone)]
pub struct Section {
    claim: Claim,
    margin: Margin,
    is_in_string: bool,
}

impl Section {
    /// If the name is a heading. Also gives the text from the next line on.
    pub fn under<'a>(name: &Name<'a>, is_in_string: impl FnOnce() -> bool) -> Option<(Self, &'a str)> {
        let lead = name.lead.strip_suffix('[')?;
        let rest = name
            .rest
            .strip_prefix(']')
            .filter(|rest| is_at_line_end(rest) && !lead.ends_with(char::is_alphanumeric))?;
        let section =
            Self { claim: Claim::of(name.spelling)?, margin: Margin::before(lead).0, is_in_string: is_in_string() };
        let below = split_line(rest, section.is_in_string).1?;
        Some((section, below))
    }
}

impl Construct for Section {
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize> {
        let (whole, below) = split_line(&text[at..], self.is_in_string);
        let line = if whole.is_empty() { whole } else { self.margin.strip(whole)? };
        let setting = &line[indentation(line).len()..];
        if !setting.is_empty() && !setting.starts_with(['#', ';']) {
            let (key, value) = setting.split_once('=').filter(|(key, _)| !key.trim().contains(' '))?;
            let start = at + whole.len() - skip_blanks(value).len();
            let bare = start..start + value.trim().len();
            let place = values::quoted(text, start, self.is_in_string).map_or(bare, |(place, _)| place);
            found.extend(Claim::under(Some(&self.claim), key.trim()).and_then(|claim| claim.find(text, place)));
        }
        below.map(|below| offset(text, below))
    }
}
