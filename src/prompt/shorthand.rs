//! The short form of a schema: `name, age int, tags str[], note str?: anything unusual`.

use serde_json::{Map, Value, json};

pub fn expand(shorthand: &str) -> Result<Value, String> {
    // On several lines, each line is a field, so a description may hold commas.
    let separator = if shorthand.trim().contains('\n') { '\n' } else { ',' };
    let mut properties = Map::new();
    for field in
        shorthand.split(separator).map(|field| field.trim().trim_end_matches(',')).filter(|field| !field.is_empty())
    {
        let (declaration, description) = field.split_once(':').unwrap_or((field, ""));
        let (name, mut schema) = match declaration.split_whitespace().collect::<Vec<_>>()[..] {
            // `age: int` is how most languages spell it.
            [name] if of_type(description.trim()).is_ok() => (name, of_type(description.trim())?),
            [name] => (name, described(of_type("str")?, description)),
            [name, kind] => (name, described(of_type(kind)?, description)),
            _ => return Err(format!("`{field}` should be a name and at most one type")),
        };
        if !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c) || !c.is_ascii()) {
            return Err(format!("`{name}` is not a field name"));
        }
        if properties.insert(name.into(), schema.take()).is_some() {
            return Err(format!("`{name}` is there twice"));
        }
    }
    if properties.is_empty() {
        return Err("it has no fields".into());
    }
    let required: Vec<&String> = properties.keys().collect();
    Ok(json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}))
}

fn described(mut schema: Value, description: &str) -> Value {
    if !description.trim().is_empty() {
        schema["description"] = description.trim().into();
    }
    schema
}

fn of_type(kind: &str) -> Result<Value, String> {
    let required = kind.strip_suffix('?').unwrap_or(kind);
    let item = required.strip_suffix("[]").unwrap_or(required);
    let name = match item.to_lowercase().as_str() {
        "str" | "string" => "string",
        "int" | "integer" => "integer",
        "float" | "number" => "number",
        "bool" | "boolean" => "boolean",
        _ => {
            return Err(format!(
                "`{kind}` is not a type: use str, int, float or bool, with [] for a list and ? to allow null"
            ));
        }
    };
    let mut schema =
        if item == required { json!({"type": name}) } else { json!({"type": "array", "items": {"type": name}}) };
    if required != kind {
        schema["type"] = json!([schema["type"], "null"]);
    }
    Ok(schema)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_have_types_lists_nulls_and_descriptions() {
        let expected = json!({
            "name": {"type": "string", "description": "in full"},
            "age": {"type": ["integer", "null"]},
            "tags": {"type": "array", "items": {"type": "string"}},
        });
        for shorthand in ["name: in full, age int?, tags str[],", "name: in full\r\n\r\nage: int?,\r\ntags string[]"] {
            assert_eq!(expand(shorthand).unwrap()["properties"], expected);
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (shorthand, named) in
            [("age itn", "itn"), ("a, a", "twice"), (" , ", "no fields"), ("a b c", "a b c"), ("[1]", "[1]")]
        {
            assert!(expand(shorthand).unwrap_err().contains(named), "{shorthand}");
        }
    }
}
