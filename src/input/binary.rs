//! The one test for binary data. It goes by the opening, so a file's size makes no difference.

use crate::text::split_bom;
use encoding_rs::UTF_8;
use std::fmt::Display;

/// How many bytes are judged.
pub const OPENING: usize = 8 << 10;
/// Readers of PDFs look this far for the header.
const PDF_HEADER_WITHIN: usize = 1024;
/// Text may hold one stray control character in this many, as when a log quotes a packet.
const CHARACTERS_PER_ODD_ONE: usize = 50;

/// Why bytes are no text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    /// A kind of file that is known by its first bytes.
    Known(infer::Type),
    Utf16WithoutMark,
    /// As `find -print0` writes.
    NulSeparated,
    Unknown,
}

impl Display for Binary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Known(kind) => write!(f, "it is binary data ({})", kind.extension()),
            Self::Utf16WithoutMark => f.write_str("it looks like UTF-16 without a byte-order mark"),
            Self::NulSeparated => f.write_str("it is binary data, or separated by NUL bytes"),
            Self::Unknown => f.write_str("it is binary data, full of NUL bytes or control characters"),
        }
    }
}

/// `Ok` for text. A crash or `copytruncate` leaves runs of NULs in a log, so NULs alone prove nothing.
/// An opening of nothing else is `Unknown`; a caller that can read on drops the leading NULs first.
pub fn check(opening: &[u8]) -> Result<(), Binary> {
    let opening = &opening[..opening.len().min(OPENING)];
    if let Some(pdf) = pdf_start(opening).and_then(|start| infer::get(&opening[start..])) {
        return Err(Binary::Known(pdf));
    }
    let (encoding, unmarked) = split_bom(opening);
    let (text, _) = encoding.decode_without_bom_handling(unmarked);
    let has_nul = text.contains('\0');
    // Without a NUL or a mark, bytes that are not valid are more likely text in another encoding.
    let counts_bad_bytes = has_nul || encoding != UTF_8;
    // With no early exit, the compiler checks many bytes at once.
    if !counts_bad_bytes && !text.bytes().fold(false, |any, byte| any | is_odd_control(byte)) {
        return Ok(());
    }
    let mut odd = text.bytes().filter(|byte| is_odd_control(*byte)).count();
    if counts_bad_bytes {
        odd += text.matches(char::REPLACEMENT_CHARACTER).count();
    }
    let others = text.chars().filter(|character| *character != '\0').count();
    let is_noisy = odd > 2 && odd * CHARACTERS_PER_ODD_ONE > others;
    let line_ends = text.matches('\n').count();
    let nul_runs = text.split(|character| character != '\0').filter(|run| !run.is_empty()).count();
    let has_more_nuls_than_lines = has_nul && (nul_runs > line_ends + 1 || line_ends == 0);

    // Text may start with "GIF89a" too, so the kind alone proves nothing. "BM" and "MZ" hardly do even with a NUL.
    let has_long_magic = !opening.starts_with(b"BM") && !opening.starts_with(b"MZ");
    match infer::get(opening).filter(|kind| kind.matcher_type() != infer::MatcherType::Text) {
        Some(kind) if is_noisy || has_more_nuls_than_lines || (has_nul && (has_long_magic || odd > 0)) => {
            Err(Binary::Known(kind))
        }
        _ if has_nul && is_every_other_byte_nul(unmarked) && encoding == UTF_8 => Err(Binary::Utf16WithoutMark),
        _ if is_noisy => Err(Binary::Unknown),
        _ if has_more_nuls_than_lines && text.contains("\0\0") => Err(Binary::Unknown),
        _ if has_more_nuls_than_lines => Err(Binary::NulSeparated),
        _ => Ok(()),
    }
}

/// Where a PDF's header is. Some servers and editors put a byte-order mark or blank lines before it.
pub fn pdf_start(opening: &[u8]) -> Option<usize> {
    let rest = opening.strip_prefix("\u{feff}".as_bytes()).unwrap_or(opening).trim_ascii_start();
    let start = opening.len() - rest.len();
    (rest.starts_with(b"%PDF-") && start < PDF_HEADER_WITHIN).then_some(start)
}

/// Not one that text for a terminal holds.
fn is_odd_control(byte: u8) -> bool {
    (byte != 0) & (byte < 0x20) & !(0x07..=0x0d).contains(&byte) & (byte != 0x1b)
}

/// In most pairs of bytes, as in UTF-16 of Latin letters.
fn is_every_other_byte_nul(bytes: &[u8]) -> bool {
    let pairs = bytes.as_chunks::<2>().0;
    let with_nul_at = |side: usize| pairs.iter().filter(|pair| pair[side] == 0 && pair[1 - side] != 0).count();
    pairs.len() > 3 && with_nul_at(0).max(with_nul_at(1)) * 5 > pairs.len() * 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_may_hold_nuls_and_start_like_a_binary_file() {
        let truncated = [&[0; 5000][..], b"10:00:00 started\n"].concat();
        for text in [&b""[..], b"one\0two\nthree\n", &truncated, b"GIF is a format", b"BM\0\nx\n", b"caf\xe9\n"] {
            assert_eq!(check(text), Ok(()), "{text:?}");
        }
    }

    #[test]
    fn binary_data_is_named() {
        let why = |bytes: &[u8]| check(bytes).unwrap_err().to_string();
        assert!(why(b"\xef\xbb\xbf\r\n%PDF-1.4\n").contains("pdf"));
        assert!(why(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("png"));
        assert!(why(b"h\0e\0l\0l\0o\0\n\0").contains("UTF-16"));
        assert_eq!(check(b"./a\0./b\0"), Err(Binary::NulSeparated));
        assert_eq!(check(&[0; 100]), Err(Binary::Unknown));
    }
}
