//! A password at the end of a sentence about it: `A temporary password is generated for root@localhost: …`.

use super::lines::split_line;
use super::name::Name;
use super::names::{Evidence, PASSWORD, is_one_of};
use super::stand_ins::is_stand_in;
use super::values;
use crate::secrets::context::{ahead, is_at_line_end, is_space_or_control, offset};
use crate::secrets::finding::Finding;

/// What leads from the sentence to the value.
const LEAD_INS: [&str; 3] = [": ", " is ", " to "];

pub fn find(text: &str, name: &Name, is_in_string: impl FnOnce() -> bool) -> Option<Finding> {
    let next_word = name.rest.strip_prefix(' ')?.split([' ', ':']).next()?;
    if !is_one_of(name.spelling, "password passphrase") || !is_one_of(next_word, "is for of was has to set") {
        return None;
    }
    let is_in_string = is_in_string();
    let line = split_line(ahead(name.rest, 0), is_in_string).0;
    if line.ends_with(':')
        && let Some(below) = name.word_below(&name.rest[line.len()..])
    {
        let word = split_line(ahead(below, 0), is_in_string).0;
        let is_secret = (values::is_random(word) || values::is_made_up(word)) && is_literal(word);
        return is_secret.then(|| Finding::new(offset(text, below)..offset(text, below) + word.len(), PASSWORD.kind));
    }
    let is_new = ["generat", "temporary", "initial"].iter().any(|word| line.contains(word) || name.lead.contains(word));
    let mut starts = LEAD_INS.iter().flat_map(|lead_in| line.match_indices(lead_in).map(|(at, _)| at + lead_in.len()));
    starts.find_map(|start| {
        let word = line[start..].split(is_space_or_control).next()?;
        let after = &name.rest[start + word.len()..];
        // A program that makes one up uses any symbol, even last.
        let is_announced = is_new && line[..start].ends_with(": ") && (is_at_line_end(after) || after.starts_with('"'));
        let value =
            if is_announced { word } else { word.trim_end_matches(['.', ',']).trim_matches(['"', '\'', '`', '\\']) };
        let is_plain = is_literal(value);
        let is_secret = values::is_made_up(value) && (is_announced || is_plain)
            || is_announced && is_plain && values::evidence(value) >= Evidence::Mixed;
        let start = offset(text, name.rest) + start + word.find(value)?;
        is_secret.then(|| Finding::new(start..start + value.len(), PASSWORD.kind))
    })
}

fn is_literal(value: &str) -> bool {
    !is_stand_in(value) && !values::is_location(value) && !values::is_code(value)
}
