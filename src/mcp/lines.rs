//! Mending the client's messages where they are not valid text, which the SDK would drop without a reply.

use regex::{Captures, Regex};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

/// In JSON: a whole surrogate pair, half of one (the group), or any other escape.
/// JavaScript writes such a half when a string was cut in the middle of an emoji.
const ESCAPE: &str = r"(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.";

/// Copies line by line until either side closes.
pub async fn pass_on(from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin) {
    let mut lines = BufReader::new(from).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        if to.write_all((mended(&line) + "\n").as_bytes()).await.is_err() {
            return;
        }
    }
}

fn mended(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    if !line.contains("\\u") {
        return line.into();
    }
    let mend = |escape: &Captures| if escape.get(1).is_some() { "\u{fffd}".into() } else { escape[0].to_string() };
    Regex::new(ESCAPE).expect("the pattern is valid").replace_all(&line, mend).into()
}

#[cfg(test)]
mod tests {
    use super::mended;

    #[test]
    fn only_half_a_pair_is_replaced() {
        let read = |json: &[u8]| serde_json::from_str::<String>(&mended(json)).unwrap();
        assert_eq!(read(br#""\ud83d \uDE00 \ud83d\ud83d\ude00 \\ud83d \u00e9\n""#), "� � �😀 \\ud83d é\n");
        assert_eq!(read(b"\"caf\xe9\""), "caf�");
    }
}
