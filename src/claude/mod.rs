//! The one place that knows Claude Code's flags, variables and JSON.

mod account;
mod cut_prompt;
mod failure;
mod inspect;
mod key_file;
mod launch;
mod lines;
mod locate;
mod models;
mod prices;
mod process;
mod renewal;
mod reply_builder;
mod settings;
mod silence;
mod usage_limit;
mod variables;
mod worker;

pub use inspect::resident_bytes;
pub use launch::{Launch, is_sealed};
pub use lines::parse_event;
pub use models::{MODEL_ALIASES, is_name_of_claude};
pub use prices::unlisted_price;
pub use reply_builder::ReplyBuilder;
pub use worker::{Failure, Worker};

/// The first release that delivers a `client_composed` message as written.
pub const OLDEST_VERSION: [u32; 3] = [2, 1, 248];
/// The API takes an image of 10 MB as base64, which is a third longer than the bytes.
/// Claude Code shrinks what it is given, so the lower limit of the cloud providers does not matter here.
pub const MAX_IMAGE_BYTES: usize = 10_000_000 / 4 * 3;
/// A whole request is at most 32 MB. This leaves 2 MB of it for the text.
pub const MAX_PDF_BYTES: usize = 30_000_000 / 4 * 3;
