//! Where a question is asked: the git place, the files in it and its diffs.

mod denial;
pub mod diff;
pub mod files;
mod git;
mod place;
mod reach;
mod refs;
pub mod stale;
#[cfg(test)]
mod test_folder;

pub use denial::Denial;
pub use diff::is_generated;
pub use place::{Place, Risk};
pub use reach::Reach;

/// The most text that may be read, and the option that says so.
#[derive(Clone, Copy)]
pub struct Cap {
    pub bytes: usize,
    pub option: &'static str,
}

impl std::fmt::Display for Cap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.option, bytesize::ByteSize(self.bytes as u64))
    }
}
