//! `qq --mcp` and the skill file, through clients that are not ours.

mod claude_code;
pub mod client;
mod confinement;
mod protocol;
mod tools;
