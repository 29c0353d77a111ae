//! The words of a web page, or of a notebook or a mail that is mostly base64.

use crate::input::{Document, Kind};

/// The document as a person would read it. `None` if that is how it is already.
pub fn of(document: &Document) -> Option<Document> {
    let text = document.visible_text.clone()?;
    Some(Document::new(Some(format!("{}, as text", document.title())), Kind::Prose, text))
}
