//! The tools as an agent sees them: names, descriptions and arguments.

use super::arguments::{read, without_empty};
use super::call::ToolCall;
use super::report::ToolReport;
use super::{ask, filter, recall};
use crate::engine::envelope::Envelope;
use crate::error::{Error, Result};
use rmcp::model::{JsonObject, Tool, ToolAnnotations, object};
use serde_json::{Value, json};

pub const INSTRUCTIONS: &str = "qq has another model read a file and gives you only the answer, so use it for logs, \
    tables, documents and folders that are too large for your context. It reads only inside the folder that it was \
    started in. A secret comes back as a placeholder such as [secret:password:1]; never write one into a file. \
    Where a message says -f, that is file_path. Any other option that it names is the user's to give to qq --mcp.";

/// One of the tools.
#[derive(Clone, Copy)]
pub enum Name {
    Ask,
    Filter,
    Recall,
}

impl Name {
    pub fn parse(name: &str) -> Result<Self> {
        match name {
            "ask" => Ok(Self::Ask),
            "filter" => Ok(Self::Filter),
            "recall" => Ok(Self::Recall),
            _ => Err(Error::usage(format!("unknown tool `{name:.100}`: the tools are ask, filter, recall"))),
        }
    }

    pub fn run(self, call: &ToolCall, arguments: JsonObject) -> ToolReport {
        let report = match self {
            Self::Ask => read(without_empty(arguments)).and_then(|arguments| ask::run(call, arguments)),
            Self::Filter => read(arguments).and_then(|arguments| filter::run(call, arguments)),
            Self::Recall => read(arguments).and_then(|arguments| recall::run(call, arguments)),
        };
        report.unwrap_or_else(|error| call.report_here(Envelope::of_error(&error)))
    }
}

pub fn definitions() -> Vec<Tool> {
    vec![define_ask(), define_filter(), define_recall()]
}

fn define_ask() -> Tool {
    let description = "Ask about a file, a folder or a pattern of any size without reading it yourself: logs, tables \
        (CSV, xlsx), JSON, source, web pages, documents (PDF, docx) and packed files (gz, zst). Counts and sums come \
        from SQL, so they are exact. Ask a specific question, and for line numbers if you want to read on from there.";
    let properties = json!({
        "question": text("What you want to know. It may be empty if there is a recipe."),
        "file_path": text("A file, a folder or a pattern such as src/**/*.rs."),
        "recipe": {
            "type": "string",
            "enum": ask::RECIPES,
            "description": "A standard prompt. Without file_path, commit and review read the staged changes, and \
                pr reads the branch.",
        },
        "follow_up": {
            "anyOf": [{"type": "boolean"}, {"type": "integer"}],
            "description": "true goes on from the last question, with the last file that worked. An id goes on \
                from that answer, with its files.",
        },
        "path_feedback": {
            "type": "object",
            "description": "Says that the last answer was about the wrong file, and which one to read instead.",
            "properties": {
                "status": {"type": "string", "enum": ["mismatch"]},
                "suggested_file_path": {"type": "string"},
                "reason": {"type": "string"},
            },
            "required": ["status", "suggested_file_path"],
        },
    });
    tool("ask", description, properties, &["question"])
}

fn define_filter() -> Tool {
    let description = "Like grep, by meaning: a model judges each line of a file alone, and you get the lines for \
        which the answer is yes, with their numbers. Every line costs tokens, so use grep where a pattern will do, \
        and ask for a long log.";
    let properties = json!({
        "question": text("A yes-or-no question about one line."),
        "file_path": text("One text file."),
    });
    tool("filter", description, properties, &["question", "file_path"])
}

fn define_recall() -> Tool {
    let description = "Search the answers that qq has already given in this workspace. It asks no model.";
    let properties = json!({"query": text("A few words, all of which must occur in the question or the answer.")});
    tool("recall", description, properties, &["query"])
}

fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

fn tool(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> Tool {
    let schema =
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    Tool::new(name, description, object(schema)).with_annotations(ToolAnnotations::new().read_only(true))
}
