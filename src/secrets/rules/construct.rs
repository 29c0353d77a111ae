//! What may go on for any number of lines, such as a table or a key, and so is read a step at a time.

use crate::secrets::finding::Finding;

/// A construct whose heading has been read. It holds no place in the text, whose start may be forgotten.
pub trait Construct {
    /// Reads the row, line or item at this byte, and returns where the next starts. `None` if it is over.
    fn read_on(&mut self, text: &str, at: usize, found: &mut Vec<Finding>) -> Option<usize>;
}

/// The construct of one kind that is open, if any.
#[derive(Clone)]
pub struct Slot<C> {
    pub open: Option<C>,
    /// How far it has been read, or where the last one ended.
    pub at: usize,
}

impl<C> Default for Slot<C> {
    fn default() -> Self {
        Self { open: None, at: 0 }
    }
}

impl<C: Construct> Slot<C> {
    pub fn start(&mut self, construct: C, at: usize) {
        *self = Self { open: Some(construct), at };
    }

    /// Reads all that starts before `until`.
    pub fn catch_up(&mut self, text: &str, until: usize, found: &mut Vec<Finding>) {
        while let Some(construct) = self.open.as_mut().filter(|_| self.at < until) {
            match construct.read_on(text, self.at, found).filter(|next| *next > self.at) {
                Some(next) => self.at = next,
                None => self.open = None,
            }
        }
    }
}
