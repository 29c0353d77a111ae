//! Where a question is asked: the git place, the files in it and its diffs.

pub mod diff;
pub mod files;
mod place;
pub mod stale;

pub use place::{Place, Risk};
