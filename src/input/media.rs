//! Images and PDFs, which go to the model as they are.

use super::binary;
use crate::claude::{MAX_IMAGE_BYTES, MAX_PDF_BYTES};
use crate::error::{Error, Result};
use crate::model::Block;
use base64::Engine;
use bytesize::ByteSize;

pub const PDF: &str = "application/pdf";
const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// The most that the model takes, if it takes this type at all.
pub fn size_limit(media_type: &str) -> Option<usize> {
    match media_type {
        PDF => Some(MAX_PDF_BYTES),
        name if IMAGES.contains(&name) => Some(MAX_IMAGE_BYTES),
        _ => None,
    }
}

pub fn block(media_type: &str, bytes: &[u8], what: &str) -> Result<Block> {
    let limit = size_limit(media_type).unwrap_or_default();
    if bytes.len() > limit {
        let limit = ByteSize(limit as u64).display().si();
        return Err(Error::usage(format!("{what} is too large: the limit for this kind of image or PDF is {limit}")));
    }
    // Claude Code takes a PDF only if the header comes first.
    let bytes = &bytes[binary::pdf_start(bytes).unwrap_or(0)..];
    Ok(Block::Media { media_type: media_type.into(), base64: base64::engine::general_purpose::STANDARD.encode(bytes) })
}

/// Binary data as a shell reads it: NULs vanish, and only ASCII can spell a command.
pub fn as_a_shell_reads(bytes: &[u8]) -> String {
    let mut text = String::new();
    for byte in bytes.iter().filter(|byte| **byte != 0) {
        if byte.is_ascii_graphic() || b" \t\n".contains(byte) {
            text.push(*byte as char);
        } else if !text.ends_with('·') {
            text.push('·');
        }
    }
    text
}
