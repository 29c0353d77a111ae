//! One thing that was piped or attached, once it has been read.

use crate::error::Result;
use crate::input::{Document, Loaded};
use crate::model::{Block, Content};
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Piece {
    pub origin: Origin,
    pub body: Body,
    /// It was found in a folder that is mostly source or prose.
    pub is_among_source: bool,
}

/// Where a piece came from, which decides how a follow-up gets it again.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// stdin, or what stands in for it, such as a recipe's diff.
    Stdin,
    /// A pipe that was attached as a file, such as `<(…)`.
    Pipe,
    /// The file or folder at this place among the exchange's files.
    File(usize),
}

#[derive(Clone)]
pub enum Body {
    Text(Document),
    /// An image or a PDF.
    Media(Content),
}

impl Piece {
    pub fn new(origin: Origin, body: Body) -> Self {
        Self { origin, body, is_among_source: false }
    }

    /// `name` is for an image or a PDF. A document has its own.
    pub fn all_of(loaded: Loaded, origin: Origin, name: Option<String>) -> Vec<Self> {
        let media = loaded.media.map(|body| Body::Media(Content { name, body }));
        loaded.documents.into_iter().map(Body::Text).chain(media).map(|body| Self::new(origin, body)).collect()
    }

    pub fn document(&self) -> Option<&Document> {
        if let Body::Text(document) = &self.body { Some(document) } else { None }
    }

    pub fn document_mut(&mut self) -> Option<&mut Document> {
        if let Body::Text(document) = &mut self.body { Some(document) } else { None }
    }

    /// 0 for an image or a PDF.
    pub fn text_size(&self) -> usize {
        self.document().map_or(0, Document::size)
    }

    pub fn is_blank(&self) -> bool {
        // The first piece with anything in it ends the reading.
        let go_on_if_blank = |piece: &str| piece.trim().is_empty().then_some(()).ok_or(std::io::Error::other("text"));
        self.document().is_some_and(|document| document.text.for_each_piece(go_on_if_blank).is_ok())
    }

    pub fn whole(&self) -> Result<Content> {
        match &self.body {
            Body::Text(document) => whole(document),
            Body::Media(content) => Ok(content.clone()),
        }
    }
}

pub fn whole(document: &Document) -> Result<Content> {
    Ok(Content { name: document.name.clone(), body: Block::Text(document.text.whole()?) })
}

pub fn text_size(pieces: &[Piece]) -> usize {
    pieces.iter().map(Piece::text_size).sum()
}
