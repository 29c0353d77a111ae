//! Reading a tool's arguments as agents write them.

use crate::error::{Context, Error, Kind, Result};
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::PathBuf;

const MAX_PATH: usize = 4096;

/// Some models fill in every argument, and leave those empty that they don't need. Such a one counts as absent.
pub fn read<T: DeserializeOwned>(mut arguments: JsonObject) -> Result<T> {
    arguments.retain(|name, value| !is_empty(if name == "path_feedback" { feedback_path(value) } else { value }));
    serde_json::from_value(arguments.into()).context(Kind::Usage, "bad arguments")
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
    if path.len() > MAX_PATH {
        return Err(Error::usage(format!("bad arguments: the path is longer than {MAX_PATH} bytes")));
    }
    Ok(path.into())
}
