//! Checking an answer against a JSON Schema.

use super::{fence, shorthand};
use crate::error::{Context, Error, Kind, Result};
use serde_json::Value;
use std::fmt::Write;
use std::io::Read;
use std::path::Path;

const MAX_FILE: u64 = 1 << 20;

pub struct Schema {
    text: String,
    validator: jsonschema::Validator,
}

impl Schema {
    /// `spec` is JSON, the shorthand, or the path of a file that holds either.
    pub fn load(spec: &str) -> Result<Self> {
        let path = Path::new(spec);
        let looks_like_path = spec.contains(['/', '.']) && !spec.contains([',', ':', '{']);
        if !looks_like_path && (!path.exists() || path.is_dir()) {
            return Self::parse(spec);
        }
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes));
        if read.context(Kind::Usage, format_args!("cannot read the schema {spec}"))? as u64 > MAX_FILE {
            return Err(Error::usage(format!("bad schema: {spec} is larger than 1 MiB")));
        }
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let schema: Value = if text.trim_start().starts_with('{') {
            serde_json::from_str(text).context(Kind::Usage, "bad schema")?
        } else {
            shorthand::expand(text).context(Kind::Usage, "bad schema")?
        };
        // Built without a resolver, so a reference to a URL or a file is an error and fetches nothing.
        let validator = jsonschema::options().should_validate_formats(true).build(&schema);
        let validator = validator
            .map_err(|problem| Error::usage(format!("bad schema: at #{}: {problem}", problem.instance_path())))?;
        Ok(Self { text: schema.to_string(), validator })
    }

    pub fn instruction(&self, subject: &str) -> String {
        format!("{subject} is JSON alone, valid against this JSON Schema:\n{}", self.text)
    }

    /// The reply's JSON on one line, or what is wrong with it. Fences and prose around it are ignored.
    pub fn check(&self, reply: &str) -> std::result::Result<String, String> {
        let block = fence::first_block(reply).map(|(code, _)| code).unwrap_or_default();
        let whole =
            [reply, &block].into_iter().find_map(|text| Some((text, serde_json::from_str::<Value>(text).ok()?)));
        let (text, value) = whole.or_else(|| longest_json(reply)).ok_or("the reply holds no complete JSON")?;
        let problems: Vec<String> = (self.validator.iter_errors(&value).take(5))
            .map(|problem| match problem.instance_path().as_str() {
                "" => problem.masked().to_string(),
                path => format!("{path}: {}", problem.masked()),
            })
            .collect();
        if problems.is_empty() { Ok(on_one_line(text)) } else { Err(problems.join("; ")) }
    }
}

/// A part of a broken value is no candidate, nor is an aside such as `[1]` beside the real answer.
fn longest_json(reply: &str) -> Option<(&str, Value)> {
    let (mut rest, mut longest, mut longest_size) = (reply, None, 0);
    while let Some(start) = rest.find(['{', '[']) {
        rest = &rest[start..];
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let value = values.next()?.ok();
        let size = if value.is_some() { values.byte_offset() } else { bracketed_size(rest) };
        if size > longest_size && (value.is_some() || rest[..size].contains('"')) {
            (longest, longest_size) = (value.map(|value| (&rest[..size], value)), size);
        }
        rest = &rest[size..];
    }
    longest
}

fn bracketed_size(text: &str) -> usize {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(matches!(byte, b'{' | b'[')) - i32::from(matches!(byte, b'}' | b']'));
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}

/// Works on the text, because printing the parsed value would round long numbers.
pub fn on_one_line(json: &str) -> String {
    let (mut line, mut in_string, mut escaped) = (String::with_capacity(json.len()), false, false);
    for character in json.chars() {
        match character {
            ' ' | '\n' | '\r' | '\t' if !in_string => {}
            '\x7f'..='\u{9f}' => drop(write!(line, "\\u{:04x}", character as u32)),
            _ => line.push(character),
        }
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_json_is_found_and_kept_exact() {
        let schema = Schema::parse("name, n float").unwrap();
        let json = "{ \"name\": \"a \\\" }\",\n \"n\": 12345678901234567890123.10 }";
        for reply in [json.into(), format!("```json\n{json}\n```"), format!("See [1] and {{this}}: {json}. Done [sic]")]
        {
            assert_eq!(schema.check(&reply).unwrap(), r#"{"name":"a \" }","n":12345678901234567890123.10}"#);
        }
    }

    #[test]
    fn a_piece_of_broken_json_is_not_an_answer() {
        let schema = Schema::parse(r#"{"type":"array"}"#).unwrap();
        assert!(schema.check(r#"[["a"], ["b"], oops"#).is_err());
        assert!(schema.check(r#"See [1]: ["a", "b" "c"]"#).is_err());
    }
}
