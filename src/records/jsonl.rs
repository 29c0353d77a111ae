//! JSON Lines: reading a value from each line or item, and adding keys to it.

use super::array::{self, Items};
use super::layout::{self, Layout};
use super::members;
use super::record::{Record, Subject};
use super::units::Units;
use super::unread::{Cutter, Opened, Unread, View};
use crate::error::{Error, Result};
use crate::json;
use crate::table::Flow;
use crate::table::names::Taken;
use bytesize::ByteSize;
use serde::de::IgnoredAny;
use std::ops::Range;

/// Reads `Format::Jsonl`.
pub struct Values {
    layout: Layout,
    /// `None` unless the input is an array.
    items: Option<Items>,
    count: u64,
    has_seen_text: bool,
    /// The names from `--field` and `--against` that no record has had yet.
    unseen: Vec<String>,
}

impl Values {
    pub fn new(layout: Layout) -> Self {
        let unseen = layout.fields.iter().chain(&layout.against).cloned().collect();
        Self { layout, items: None, count: 0, has_seen_text: false, unseen }
    }

    /// The record for the value at `place`. What stands before it is taken too.
    fn take(&mut self, input: &mut Unread, place: Range<usize>) -> Record {
        self.count += 1;
        let written = trim(&input.text()[place.clone()]);
        if written.is_empty() {
            return input.take(place.end, |_| Subject::Blank);
        }
        self.has_seen_text = true;
        if let Err(error) = serde_json::from_str::<IgnoredAny>(written) {
            let why = format!("it is not JSON ({})", error.to_string().replace(" line 1", ""));
            return input.take(place.end, |_| Subject::Unreadable(why.clone()));
        }
        self.unseen.retain(|path| members::select(written, path).is_empty());
        // Of repeated keys, most parsers keep the last.
        let label = self.layout.against.as_ref().and_then(|path| members::select(written, path).pop());
        let expected =
            label.filter(|(_, label)| !is_empty(label)).map(|(_, label)| members::plain(label).trim().into());
        let item = self.items.is_some().then(|| json::on_one_line(written) + "\n");
        let start = place.start + input.text()[place.clone()].find(written).unwrap_or_default();
        let value = start..start + written.len();
        let record = input.take(place.end, |view| {
            self.chosen(members::respell(&hidden(view, value.clone()))).if_fit(view.had_bad_bytes, &self.layout)
        });
        Record { expected, bytes: item.map_or(record.bytes, String::into_bytes), ..record }
    }

    /// What `--field` and `--against` leave of a value.
    fn chosen(&self, mut value: String) -> Subject {
        let Layout { fields, against, .. } = &self.layout;
        if let Some(path) = against {
            value = members::without(&value, path);
        }
        if fields.is_empty() {
            return Subject::Json(value);
        }
        let chosen: Vec<members::Member> = fields.iter().flat_map(|path| members::select(&value, path)).collect();
        if chosen.is_empty() {
            Subject::Unreadable(format!("it has no key `{}`", fields.join("` or `")))
        } else if chosen.iter().all(|(_, value)| is_empty(value)) {
            Subject::Blank
        } else {
            Subject::Json(members::object(chosen.iter().map(|(key, value)| (key.as_str(), *value))))
        }
    }
}

impl Cutter for Values {
    fn open(&mut self, opening: &str, flow: Flow, _: bool) -> Result<Option<Opened>> {
        let Layout { fields, against, .. } = &self.layout;
        let is_withheld = |field: &String| against.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(field));
        if !fields.is_empty() && fields.iter().all(is_withheld) {
            return Err(layout::nothing_to_ask());
        }
        if opening.trim_start().starts_with("```") {
            return Err(Error::usage("cannot read the JSON: it is inside a Markdown code fence"));
        }
        if opening.trim_start().lines().next().map(str::trim) == Some("{") {
            let error = Error::usage("cannot read JSON Lines: the first value spans several lines");
            return Err(error.hint("jq -c . puts each value on a line, and jq .KEY picks an array"));
        }
        let Some(is_array) = array::opens(opening, flow) else { return Ok(None) };
        self.items = is_array.then(Items::default);
        Ok(Some(if is_array { Opened::Array } else { Opened::Lines }))
    }

    fn next(&mut self, input: &mut Unread, flow: Flow) -> Result<Option<Record>> {
        let place = match &mut self.items {
            Some(items) => items.next(input.text(), flow, self.count + 1)?,
            None => input.text().find('\n').map(|end| 0..end + 1),
        };
        if let (None, Some(items)) = (&place, &mut self.items) {
            input.take(items.forget_passed(), |_| Subject::Blank);
        }
        let most = self.layout.max_kept();
        if place.as_ref().map_or(input.text().len(), Range::len) > most {
            let what = format!("record {} exceeds {}", self.count + 1, ByteSize(most as u64));
            return Err(Error::usage(format!("cannot read the JSON: {what}")));
        }
        match (place, self.unseen.first()) {
            (Some(place), _) => Ok(Some(self.take(input, place))),
            (None, Some(name)) if flow == Flow::Ended && self.has_seen_text => {
                Err(Error::usage(format!("cannot find the key `{name}`: no record has it")))
            }
            (None, _) => Ok(None),
        }
    }
}

/// The valid JSON at `place` as the view shows it, and still valid: a secret number becomes a string.
fn hidden(view: &View, place: Range<usize>) -> String {
    let written = view.text();
    if view.part(place.clone()) == written[place.clone()] {
        return written[place].into();
    }
    let is_between_values = |mark: char| "{}[],:".contains(mark) || mark.is_ascii_whitespace();
    let mut json = String::new();
    let mut at = place.start;
    while at < place.end {
        let rest = &written[at..place.end];
        let quote = usize::from(rest.starts_with('"'));
        let length =
            if quote > 0 { members::string_length(rest) } else { rest.find(is_between_values).unwrap_or(rest.len()) };
        let shown = view.part(at + quote..at + length - quote);
        let token = &rest[..length.max(1)];
        let quoted = format!("\"{shown}\"");
        match shown {
            _ if shown == rest[quote..length - quote] => json += token,
            _ if json::is_valid(&quoted) => json += &quoted,
            // The secret began or ended inside an escape.
            _ => json += &json::string(&shown),
        }
        at += token.len();
    }
    json
}

/// Files that were joined with `cat` have a byte-order mark in the middle, and a truncated log has NULs.
fn trim(line: &str) -> &str {
    line.trim_start_matches(['\u{feff}', '\0']).trim_ascii()
}

fn is_empty(value: &str) -> bool {
    value == "null" || members::plain(value).trim().is_empty()
}

/// The line with more keys, each with its JSON. A line that is not JSON stays as it is.
pub fn with_keys(line: &[u8], units: Units, keys: &[String], values: &[String]) -> Vec<u8> {
    let (decoded, _) = units.decode(line);
    let text = trim(&decoded);
    if !json::is_valid(text) {
        return line.to_vec();
    }
    let (value, line_end) = line.split_at(units.trim_end(line, b" \t\x0c\r\n").len());
    let mut written = Vec::new();
    let members = match members::of(text) {
        Some(members) => {
            written.extend(units.strip_end(value, b'}'));
            members
        }
        // Only an object has room for a key, so any other value goes into one.
        None => {
            units.append(&mut written, "{\"value\":");
            units.append(&mut written, text);
            vec![("value".to_string(), text)]
        }
    };
    let mut taken = Taken::new(members.iter().map(|(key, _)| key.as_str()));
    let keys: Vec<String> = keys.iter().map(|key| taken.claim(key)).collect();
    let added = members::object(keys.iter().zip(values).map(|(key, value)| (key.as_str(), value.as_str())));
    units.append(&mut written, if members.is_empty() { "" } else { "," });
    units.append(&mut written, &added[1..]);
    written.extend(line_end);
    written
}
