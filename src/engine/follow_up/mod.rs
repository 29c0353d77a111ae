//! `-c` and `--from`: taking up an earlier conversation.

mod conversation;
mod memory;
mod replay;

pub use conversation::{Conversation, advise_on_recall};
pub use memory::Memory;
pub use replay::{Replay, replay};
