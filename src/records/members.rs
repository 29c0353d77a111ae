//! The members of a JSON object, as text. Parsing them into values would round numbers and drop repeated keys.

use crate::json::{on_one_line, string, string_end};
use crate::table::names;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// A key, and its value's JSON.
pub type Member<'a> = (String, &'a str);

struct MembersVisitor;

impl<'a> Visitor<'a> for MembersVisitor {
    type Value = Vec<Member<'a>>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'a>>(self, mut map: Map) -> Result<Self::Value, Map::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            members.push((plain(key.get()), value.get()));
        }
        Ok(members)
    }
}

/// `None` if this is no object.
pub fn of(json: &str) -> Option<Vec<Member<'_>>> {
    serde_json::Deserializer::from_str(json).deserialize_map(MembersVisitor).ok()
}

/// A string's text, or any other value's JSON.
pub fn plain(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| json.to_string())
}

pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let members: Vec<String> = members.into_iter().map(|(key, value)| format!("{}:{value}", string(key))).collect();
    format!("{{{}}}", members.join(","))
}

/// Valid JSON on one line, with one spelling for each string: a model reads `é` better than `\u00e9`.
pub fn respell(json: &str) -> String {
    on_one_line(&without_needless_escapes(json))
}

/// A string with half of a surrogate pair is no text, and stays as it is.
fn without_needless_escapes(json: &str) -> String {
    let mut edited = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let end = start + string_length(&rest[start..]);
        let written = &rest[start..end];
        edited.push_str(&rest[..start]);
        if written.contains('\\')
            && let Ok(text) = serde_json::from_str::<String>(written)
        {
            edited.push_str(&string(&text));
        } else {
            edited.push_str(written);
        }
        rest = &rest[end..];
    }
    edited + rest
}

/// Of the string that `json` starts with, with its quotes.
pub fn string_length(json: &str) -> usize {
    string_end(json.as_bytes(), 0).unwrap_or(json.len())
}

/// The members that a path leads to or through, and what is left of the path. A key may itself hold dots.
fn step<'a>(members: &[Member], path: &'a str) -> Option<(Vec<usize>, Option<&'a str>)> {
    let ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
    for end in ends.rev() {
        let positions = names::positions(members.iter().map(|(key, _)| key.as_str()), &path[..end]);
        if !positions.is_empty() {
            return Some((positions, path.get(end + 1..)));
        }
    }
    None
}

/// Every value at a path such as `a.b`, under the path as the object spells it.
pub fn select<'a>(json: &'a str, path: &str) -> Vec<Member<'a>> {
    let members = of(json).unwrap_or_default();
    let Some((positions, rest)) = step(&members, path) else { return Vec::new() };
    let mut selected = Vec::new();
    for (key, value) in positions.into_iter().map(|position| &members[position]) {
        match rest {
            None => selected.push((key.clone(), *value)),
            Some(rest) => {
                let nested = select(value, rest).into_iter();
                selected.extend(nested.map(|(inner, value)| (format!("{key}.{inner}"), value)));
            }
        }
    }
    selected
}

/// The JSON without what `select` finds.
pub fn without(json: &str, path: &str) -> String {
    let members = of(json).unwrap_or_default();
    let Some((positions, rest)) = step(&members, path) else { return json.to_string() };
    let mut kept = Vec::new();
    for (position, (key, value)) in members.iter().enumerate() {
        if positions.binary_search(&position).is_err() {
            kept.push((key, value.to_string()));
        } else if let Some(rest) = rest {
            kept.push((key, without(value, rest)));
        }
    }
    object(kept.iter().map(|(key, value)| (key.as_str(), value.as_str())))
}
