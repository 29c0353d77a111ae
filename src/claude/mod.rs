//! The one place that knows Claude Code's flags, variables and JSON.

mod failure;
mod inspect;
mod key_file;
mod launch;
mod locate;
mod process;
mod turn;
mod variables;
mod worker;

pub use inspect::resident_bytes;
pub use launch::{Launch, is_sealed};
pub use process::parse_event;
pub use turn::Turn;
pub use worker::{Account, Failure, Worker};

use serde::{Deserialize, Serialize};

/// The first release that delivers a `client_composed` message as written.
pub const OLDEST_VERSION: [u32; 3] = [2, 1, 248];
pub const MODEL_ALIASES: [&str; 3] = ["sonnet", "opus", "haiku"];

/// What a worker is bound to for life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub system: String,
    pub model: String,
    pub effort: String,
}

impl Setup {
    /// Whether a worker that was started for `other`, and not yet bound, can take this setup.
    /// Claude Code tests a model name that it does not know with a billed request, so only aliases switch.
    pub fn reachable_from(&self, other: &Setup) -> bool {
        self.model == other.model || MODEL_ALIASES.contains(&self.model.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    Media { media_type: String, base64: String },
}

impl Block {
    pub fn text(&self) -> Option<&str> {
        match self {
            Block::Text(text) => Some(text),
            Block::Media { .. } => None,
        }
    }

    pub fn size(&self) -> usize {
        let (Block::Text(data) | Block::Media { base64: data, .. }) = self;
        data.len()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    pub blocks: Vec<Block>,
    /// A follow-up may start with these same blocks, so the prompt cache should keep them.
    pub cacheable: bool,
}

impl Message {
    pub fn text_size(&self) -> usize {
        self.blocks.iter().filter_map(Block::text).map(str::len).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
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
}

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

/// A complete answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub model: String,
    pub usage: Usage,
    /// The worker was up before the question came.
    pub warm: bool,
}
