//! The words that every module shares: messages, replies, usage and verdicts.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// What a worker is bound to for life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub system: String,
    pub model: String,
    pub effort: String,
}

/// One piece of a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    /// An image or a PDF.
    Media {
        media_type: String,
        base64: String,
    },
}

impl Block {
    pub fn text(&self) -> Option<&str> {
        match self {
            Block::Text(text) => Some(text),
            Block::Media { .. } => None,
        }
    }

    pub fn text_mut(&mut self) -> Option<&mut String> {
        if let Block::Text(text) = self { Some(text) } else { None }
    }

    pub fn size(&self) -> usize {
        match self {
            Block::Text(text) => text.len(),
            Block::Media { base64, .. } => base64.len(),
        }
    }
}

/// What the model is sent in one request, beside the system prompt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    pub blocks: Vec<Block>,
    /// A later request may start with this many of the blocks, so the prompt cache should keep them.
    /// Writing to that cache costs extra, so this is 0 when no request will.
    pub shared_blocks: usize,
}

impl Message {
    pub fn text_size(&self) -> usize {
        self.blocks.iter().filter_map(Block::text).map(str::len).sum()
    }
}

/// Something that was piped or attached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    /// `None` for what was piped.
    pub name: Option<String>,
    pub body: Block,
}

impl Content {
    pub fn piped(text: String) -> Self {
        Self::text(None, text)
    }

    pub fn text(name: Option<String>, text: String) -> Self {
        Self { name, body: Block::Text(text) }
    }

    pub fn text_size(&self) -> usize {
        self.body.text().map_or(0, str::len)
    }
}

pub fn text_size(contents: &[Content]) -> usize {
    contents.iter().map(Content::text_size).sum()
}

/// News about a request that is still running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// The pool has the request, so the caller has nothing more to do until the model replies.
    Accepted,
    Queued,
    /// More of the answer.
    Text(String),
    /// Only this many bytes of the answer so far still stand.
    Rewind(usize),
    Retry {
        cause: String,
        status: Option<u64>,
        attempt: u64,
        delay_ms: u64,
    },
    /// One line for the user, such as that a usage limit is near. A run shows each text once.
    Notice(String),
}

/// Tokens, and what they cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub cache_creation_input_tokens: u64,
    pub cost_usd: f64,
}

impl Usage {
    pub fn all_input_tokens(&self) -> u64 {
        self.input_tokens + self.cache_read_input_tokens + self.cache_creation_input_tokens
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
        self.cache_read_input_tokens += more.cache_read_input_tokens;
        self.cache_creation_input_tokens += more.cache_creation_input_tokens;
        self.cost_usd = ((self.cost_usd + more.cost_usd) * 1e9).round() / 1e9;
    }
}

/// What a model's input costs. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Price {
    /// In US dollars.
    pub per_token: f64,
    /// A prompt of more than so many tokens costs so many times as much.
    pub surcharge: Option<(usize, f64)>,
    /// It is only the most that it could be.
    pub is_assumed: bool,
}

/// A complete answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub model: String,
    pub usage: Usage,
    /// The worker was up before the question came.
    pub warm: bool,
    pub timing: Timing,
    /// Only where the model was asked for, and Claude Code lists its price.
    pub price: Option<Price>,
}

/// How long the model took, without the wait for a worker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// Until its first text.
    pub wait: Duration,
    /// From there to the end.
    pub writing: Duration,
}

/// A gate's or a filter's answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Yes,
    No,
    Unknown,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        }
    }
}

/// How the model came to know an input, from the most complete to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    #[default]
    Whole,
    /// By its words, without its markup or its pictures.
    Text,
    /// By notes on its parts.
    Split,
    /// By what qq has worked out about a table's columns.
    Profile,
    /// By an outline, and the passages that match the question.
    Passages,
    /// By the lines that qq chose.
    Digested,
    /// By its start and its end.
    Truncated,
}

impl Coverage {
    /// As the envelope has it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Text => "text",
            Self::Split => "notes",
            Self::Profile => "profile",
            Self::Passages => "passages",
            Self::Digested => "digest",
            Self::Truncated => "truncated",
        }
    }
}

/// What the pool holds for the follow-ups of one exchange. It looks into neither part.
pub struct Held {
    pub text: String,
    /// An input that is too large for memory.
    pub file: Option<std::fs::File>,
}
