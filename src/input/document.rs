//! What the way in gives: a text with a name and a kind.

use super::Text;
use crate::model::Block;
use crate::table::Hints;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What a text is, which decides its overview. It is a guess, and a cheap one: every look-up works on every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A log, or a command's output.
    Log,
    Table,
    /// One JSON value.
    Json,
    JsonLines,
    /// JSON Lines that a logger wrote.
    JsonLog,
    /// The source of a web page.
    Page,
    /// Mostly base64, as a notebook or a mail may be.
    Encoded,
    Diff,
    Source,
    Prose,
}

impl Kind {
    pub fn is_log(self) -> bool {
        matches!(self, Self::Log | Self::JsonLog)
    }
}

/// One text of a question. Its secrets are placeholders already, so any part of it may be sent.
#[derive(Clone)]
pub struct Document {
    /// `None` for what was piped.
    pub name: Option<String>,
    pub kind: Kind,
    pub text: Text,
    /// What is known of how it is written, if it is a table.
    pub hints: Hints,
    /// The numbers of the lines that were printed in red, in order. The text has lost its colours.
    pub red_lines: Arc<[u32]>,
    /// What a reader would see of a large web page, or of text that is mostly base64.
    pub visible_text: Option<Text>,
    /// `Some` if the text was taken from a PDF, and so lacks its pictures.
    pub pdf: Option<Pdf>,
}

/// The PDF that a text was taken from.
#[derive(Clone)]
pub struct Pdf {
    /// `None` if the API would not take it, or if its text holds a secret.
    pub sendable: Option<Arc<Block>>,
}

impl Document {
    pub fn new(name: Option<String>, kind: Kind, text: Text) -> Self {
        Self { name, kind, text, hints: Hints::default(), red_lines: Arc::new([]), visible_text: None, pdf: None }
    }

    /// What the model is told that it is called.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("piped input")
    }

    pub fn size(&self) -> usize {
        self.text.size() as usize
    }
}

/// The first PDF that can be sent itself, and its place. The API's limits are for a request, so only one is sure to pass.
pub fn pdf_to_send<'a>(documents: impl Iterator<Item = &'a Document>) -> Option<(usize, &'a Block)> {
    documents.enumerate().find_map(|(place, document)| Some((place, document.pdf.as_ref()?.sendable.as_deref()?)))
}
