//! The documents that a conversation has given the model, and how much of each.

use crate::input::Document;
use crate::overview;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Shown {
    pub document: Document,
    pub seen: Seen,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Seen {
    Whole,
    #[default]
    InPart,
    /// Only parts of the text of a page, with the line numbers of that text.
    TextInPart,
}

impl Shown {
    pub fn is_whole(&self) -> bool {
        self.seen == Seen::Whole
    }

    /// The text that the model has parts of, if that is not the document's own.
    pub fn partly_seen_text(&self) -> Option<Document> {
        if self.seen == Seen::TextInPart { overview::text::of(&self.document) } else { None }
    }
}
