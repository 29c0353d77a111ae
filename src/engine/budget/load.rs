//! How large a request is, in bytes and in the tokens that it will likely be billed for.

use crate::input::unpack::pdf;
use crate::model::Block;
use base64::Engine;

/// What Claude Code adds to every request.
pub const TOKENS_PER_REQUEST: usize = 750;
/// Words run at about four bytes a token. Digits and punctuation bring a log to two.
const TOKENS_PER_100_LETTERS: usize = 25;
const TOKENS_PER_100_FIGURES: usize = 75;
const TOKENS_PER_100_OTHER_BYTES: usize = 40;
/// The API scales a larger image down.
const MOST_TOKENS_FOR_AN_IMAGE: usize = 4784;
/// The API's documentation gives 1,500 to 3,000.
const TOKENS_PER_PAGE: usize = 3000;
/// For a PDF whose pages cannot be counted, as when it is encrypted. Pages of plain text are this small.
const BYTES_PER_PAGE: usize = 8 << 10;

/// The size of one or more requests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub requests: u64,
    /// Of text.
    pub bytes: usize,
    pub input_tokens: usize,
    pub output: Output,
}

/// Guesses at the tokens of a reply.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Output {
    pub likely: usize,
    /// If the model answers at length.
    pub long: usize,
}

impl Output {
    pub fn times(self, count: usize) -> Self {
        Self { likely: self.likely * count, long: self.long * count }
    }
}

impl Load {
    /// One request with nothing in it yet.
    pub fn request(output: Output) -> Self {
        Self { requests: 1, bytes: 0, input_tokens: TOKENS_PER_REQUEST, output }
    }

    pub fn of_text(text: &str) -> Self {
        Self { bytes: text.len(), input_tokens: hundredths_of_tokens(text) / 100, ..Self::default() }
    }

    /// The least that so much text comes to.
    pub fn of_size(bytes: usize) -> Self {
        Self { bytes, input_tokens: bytes / 100 * TOKENS_PER_100_LETTERS, ..Self::default() }
    }

    pub fn of_block(block: &Block) -> Self {
        let input_tokens = match block {
            Block::Text(text) => return Self::of_text(text),
            // A file of fewer bytes than that is an icon.
            Block::Media { media_type, base64 } if media_type.starts_with("image/") => {
                base64.len().min(MOST_TOKENS_FOR_AN_IMAGE)
            }
            Block::Media { base64, .. } => {
                let document = base64::engine::general_purpose::STANDARD.decode(base64).unwrap_or_default();
                TOKENS_PER_PAGE
                    * pdf::count_pages(&document)
                        .filter(|pages| *pages > 0)
                        .unwrap_or(document.len().div_ceil(BYTES_PER_PAGE))
            }
        };
        Self { input_tokens, ..Self::default() }
    }
}

/// A piece of a streaming answer may be shorter than a token.
pub fn hundredths_of_tokens(text: &str) -> usize {
    let of_byte = |byte: u8| match byte {
        _ if byte.is_ascii_alphabetic() || byte == b' ' => TOKENS_PER_100_LETTERS,
        _ if byte.is_ascii() => TOKENS_PER_100_FIGURES,
        _ => TOKENS_PER_100_OTHER_BYTES,
    };
    text.bytes().map(of_byte).sum()
}

impl std::ops::AddAssign for Load {
    fn add_assign(&mut self, more: Self) {
        self.requests += more.requests;
        self.bytes += more.bytes;
        self.input_tokens += more.input_tokens;
        self.output.likely += more.output.likely;
        self.output.long += more.output.long;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_has_about_twice_the_tokens_of_prose() {
        let bytes_per_token =
            |line: &str| 100.0 * line.len() as f64 / Load::of_text(&line.repeat(100)).input_tokens as f64;
        assert!((1.7..2.3).contains(&bytes_per_token("2027-01-02T10:00:00.123Z INFO GET /api/v1/items/42 200 13ms\n")));
        assert!((3.3..4.1).contains(&bytes_per_token("It was late, and the error had not yet dawned on him.\n")));
    }
}
