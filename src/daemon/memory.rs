//! Piped content that follow-ups may need. It is bounded, and never written anywhere.

use crate::claude::Block;
use std::collections::VecDeque;

const MAX_BYTES: usize = 2 << 20;
/// The newest entry may be larger than the rest together, so that a screenshot can be followed up on.
const MAX_ENTRY: usize = 8 << 20;
const MAX_ENTRIES: usize = 256;

/// Least recently used first.
#[derive(Default)]
pub struct Memory(VecDeque<(String, Block)>);

impl Memory {
    pub fn remember(&mut self, key: String, content: Block) {
        if content.size() > MAX_ENTRY {
            return;
        }
        self.0.push_back((key, content));
        let size =
            |entries: &VecDeque<(String, Block)>| entries.iter().map(|(_, content)| content.size()).sum::<usize>();
        while self.0.len() > MAX_ENTRIES || (self.0.len() > 1 && size(&self.0) > MAX_BYTES) {
            self.0.pop_front();
        }
    }

    pub fn recall(&mut self, key: &str) -> Option<Block> {
        let entry = self.0.remove(self.0.iter().position(|(kept, _)| kept == key)?)?;
        self.0.push_back(entry.clone());
        Some(entry.1)
    }

    pub fn forget(&mut self, key: Option<&str>) {
        self.0.retain(|(kept, _)| key.is_some_and(|key| kept != key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_content_goes_first() {
        let mut memory = Memory::default();
        let third = || Block::Text("x".repeat(MAX_BYTES / 3));
        for key in ["a", "b", "c"] {
            memory.remember(key.into(), third());
        }
        memory.recall("a");
        memory.remember("d".into(), third());
        assert_eq!(["a", "b", "c", "d"].map(|key| memory.recall(key).is_some()), [true, false, true, true]);
    }
}
