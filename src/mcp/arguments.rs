//! Reading a tool's arguments as agents write them.

use crate::error::{Context, Error, Kind, Result};
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::PathBuf;

const MAX_PATH: usize = 4096;

pub fn read<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into()).context(Kind::Usage, "bad arguments")
}

/// For optional arguments. Some models fill in every one, and leave those empty that they don't need.
pub fn without_empty(mut arguments: JsonObject) -> JsonObject {
    arguments.retain(|name, value| !is_empty(if name == "path_feedback" { feedback_path(value) } else { value }));
    arguments
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => value.is_null(),
    }
}

fn feedback_path(feedback: &Value) -> &Value {
    feedback.get("suggested_file_path").unwrap_or(feedback)
}

pub fn checked_path(path: String) -> Result<PathBuf> {
    match path.len() {
        0 => Err(Error::usage("bad arguments: the path is empty")),
        1..=MAX_PATH => Ok(path.into()),
        _ => Err(Error::usage(format!("bad arguments: the path is longer than {MAX_PATH} bytes"))),
    }
}
