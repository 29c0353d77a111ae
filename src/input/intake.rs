//! What reading an input depends on, and what comes of it.

use super::Document;
use super::unpack::Programs;
use crate::error::Error;
use crate::model::Block;
use crate::secrets::Hider;
use crate::table::Hints;
use crate::text::Reading;
use encoding_rs::Encoding;

/// Colour codes and UTF-16 make the bytes longer than their text.
pub const BYTES_PER_TEXT_BYTE: usize = 4;

/// How to read an input.
#[derive(Clone)]
pub struct Intake<'a> {
    /// Under `Complete` nothing is unpacked or converted, since the bytes themselves are to be judged.
    pub reading: Reading,
    pub encoding: Option<&'static Encoding>,
    pub hints: Hints,
    pub limit: Limit,
    pub hider: &'a Hider,
    pub programs: Programs<'a>,
}

/// What happens to an input with more than some bytes of text.
#[derive(Clone)]
pub enum Limit {
    /// It is kept, up to the limits for a pipe and a file.
    Keep,
    Refuse(usize, Error),
    KeepEnds(usize),
}

/// An input as it was read, secrets and all. It is for passing on, never for sending.
#[derive(Default)]
pub struct Original(Vec<u8>);

impl Original {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}

/// An input that has been read, and what was lost on the way.
#[derive(Default)]
pub struct Loaded {
    /// A workbook gives several, and an image none.
    pub documents: Vec<Document>,
    /// An image, or a PDF that goes as it is.
    pub media: Option<Block>,
    /// Under `Reading::Complete` always, and otherwise for plain text of up to a megabyte.
    pub original: Option<Original>,
    pub hidden_sheets: Vec<String>,
    pub is_truncated: bool,
    pub had_bad_bytes: bool,
    pub is_mostly_unreadable: bool,
    /// It is a long PDF, and goes as it is for want of `pdftotext`.
    pub lacks_pdftotext: bool,
}
