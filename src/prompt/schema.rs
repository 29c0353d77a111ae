//! Checking an answer against a JSON Schema.

use super::labels::Labels;
use super::{fence, shorthand};
use crate::error::{Context, Error, Kind, Result};
use crate::{input, json};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::path::Path;

const MAX_PROBLEMS: usize = 5;

/// Puts secrets back into JSON, so that the schema judges what will be printed.
pub type RestoreJson<'a> = &'a dyn Fn(&str) -> String;

/// What `--schema` names, ready to check with.
pub struct Schema {
    value: Value,
    validator: jsonschema::Validator,
    /// The shorthand's fields of the type `a|b|c`.
    labelled: Vec<(String, Labels)>,
}

impl Schema {
    /// `spec` is JSON, the shorthand, or the path of a file that holds either.
    pub fn load(spec: &str) -> Result<Self> {
        let path = Path::new(spec);
        let looks_like_path = spec.contains(['/', '.']) && !spec.contains([',', ':', '{', '|']);
        if looks_like_path || (path.exists() && !path.is_dir()) {
            Self::parse(&input::read_definition(path, "schema")?)
        } else {
            Self::parse(spec)
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (value, labelled) = if text.trim_start().starts_with('{') {
            (serde_json::from_str(text).context(Kind::Usage, "bad schema")?, Vec::new())
        } else {
            shorthand::expand(text).context(Kind::Usage, "bad schema")?
        };
        // Built without a resolver, so a reference to a URL or a file is an error and fetches nothing.
        let built = jsonschema::options().should_validate_formats(true).build(&value);
        let validator =
            built.map_err(|problem| Error::usage(format!("bad schema: at #{}: {problem}", problem.instance_path())))?;
        Ok(Self { value, validator, labelled })
    }

    pub fn text(&self) -> String {
        self.value.to_string()
    }

    /// The names of an object's fields, in order. `None` if the schema describes something else.
    pub fn fields(&self) -> Option<Vec<String>> {
        let properties = self.value.get("properties")?.as_object()?;
        Some(properties.keys().cloned().collect())
    }

    /// The reply's JSON on one line, or what is wrong with it. Fences and prose around it are ignored.
    pub fn check(&self, reply: &str, restore: RestoreJson) -> std::result::Result<String, String> {
        let found = find_json(reply).ok_or("the reply holds no complete JSON")?;
        let answer = self.check_value(found, restore)?;
        if json::is_valid(reply) {
            return Ok(answer);
        }
        // To print one of several would pass a part for the whole.
        let values = bracketed(reply).filter(|text| json::is_valid(text));
        let mut valid = values.filter_map(|value| self.check_value(value.into(), restore).ok());
        if valid.any(|other| other != answer) { Err("the reply holds several JSON values".into()) } else { Ok(answer) }
    }

    fn check_value(&self, found: String, restore: RestoreJson) -> std::result::Result<String, String> {
        let answer = json::on_one_line(&self.with_labels_respelled(&found).unwrap_or(found));
        let value: Value = serde_json::from_str(&restore(&answer)).map_err(|error| error.to_string())?;
        let mut problems = Vec::new();
        for problem in self.validator.iter_errors(&value).take(MAX_PROBLEMS) {
            problems.push(match problem.instance_path().as_str() {
                "" => problem.masked().to_string(),
                path => format!("{path}: {}", problem.masked()),
            });
        }
        if problems.is_empty() { Ok(answer) } else { Err(problems.join("; ")) }
    }

    /// The object with `Bug.` turned into `bug`. Other values stay as the text that they were.
    fn with_labels_respelled(&self, object: &str) -> Option<String> {
        if self.labelled.is_empty() {
            return None;
        }
        let mut given: BTreeMap<String, &RawValue> = serde_json::from_str(object).ok()?;
        let mut members = Vec::new();
        for name in self.fields()? {
            let written = given.remove(&name)?.get();
            let value = match self.labelled.iter().find(|(field, _)| *field == name) {
                Some((_, labels)) => respelled(serde_json::from_str(written).ok()?, labels).to_string(),
                None => written.into(),
            };
            members.push(format!("{}:{value}", json::string(&name)));
        }
        if given.is_empty() { Some(format!("{{{}}}", members.join(","))) } else { None }
    }
}

fn respelled(value: Value, labels: &Labels) -> Value {
    match value {
        Value::String(text) => labels.find(&text).unwrap_or(&text).into(),
        Value::Number(number) => labels.find(&number.to_string()).map_or(number.into(), Value::from),
        Value::Array(items) => items.into_iter().map(|item| respelled(item, labels)).collect(),
        other => other,
    }
}

/// The whole reply, else its first block, else the longest value in it.
fn find_json(reply: &str) -> Option<String> {
    if json::is_valid(reply) {
        return Some(reply.into());
    }
    match fence::first_block(reply) {
        Ok(block) if json::is_valid(&block.code) => Some(block.code),
        _ => longest_json(reply).map(Into::into),
    }
}

/// A part of a broken value is no candidate, nor is an aside such as `[1]` beside the real answer.
fn longest_json(reply: &str) -> Option<&str> {
    let meant_as_json = bracketed(reply).filter(|text| json::is_valid(text) || text.contains('"'));
    meant_as_json.max_by_key(|text| text.len()).filter(|longest| json::is_valid(longest))
}

/// The outermost stretches in brackets or braces, whether they are JSON or not.
fn bracketed(reply: &str) -> impl Iterator<Item = &str> {
    let mut rest = reply;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(['{', '['])?..];
        let size = json::leading(rest).map_or_else(|| json::broken_end(rest.as_bytes(), 0), str::len);
        let (found, after) = rest.split_at(size);
        rest = after;
        Some(found)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(schema: &str, reply: &str) -> std::result::Result<String, String> {
        Schema::parse(schema).unwrap().check(reply, &|json| json.into())
    }

    #[test]
    fn the_json_is_found_and_kept_exact() {
        let json = "{ \"name\": \"a \\\" }\",\n \"n\": 12345678901234567890123.10 }";
        for reply in [json.into(), format!("```json\n{json}\n```"), format!("See [1] and {{this}}: {json}. Done [sic]")]
        {
            assert_eq!(check("name, n float", &reply).unwrap(), r#"{"name":"a \" }","n":12345678901234567890123.10}"#);
        }
    }

    #[test]
    fn a_piece_of_broken_json_is_not_an_answer() {
        assert!(check(r#"{"type":"array"}"#, r#"[["a"], ["b"], oops"#).is_err());
        assert!(check(r#"{"type":"array"}"#, r#"See [1]: ["a", "b" "c"]"#).is_err());
    }

    #[test]
    fn one_of_several_values_is_not_an_answer() {
        for between in ["\n", ", ", "\n```\nor\n```json\n"] {
            let reply = format!("```json\n{{\"name\":\"Ann\"}}{between}{{\"name\":\"Robert\"}}\n```");
            assert!(check("name", &reply).unwrap_err().contains("several"), "{reply}");
        }
        assert!(check("name", r#"It is {"name":"Ann"}. Again: {"name": "Ann"}"#).is_ok());
    }

    #[test]
    fn labels_are_printed_as_spelled_in_the_schema() {
        let schema = "kind bug|Billing, n float, tags a|b[], stars 1|2";
        let answer = check(schema, r#"{"kind":"billing.","n":1.50,"tags":["B"],"stars":2}"#);
        assert_eq!(answer.unwrap(), r#"{"kind":"Billing","n":1.50,"tags":["b"],"stars":"2"}"#);
        assert!(check("kind bug|billing", r#"{"kind":"refund"}"#).unwrap_err().contains("/kind"));
        assert!(check("kind bug|billing", r#"{"kind":"bug","more":1}"#).is_err());
    }
}
