//! Lines from all over a text, to judge it by.

use crate::input::Text;
use std::io;

/// About 100 KB in all: enough that a log's quoted source or a report's appendix does not decide.
const PLACES: u64 = 24;
const BYTES_AT_A_PLACE: u64 = 4 << 10;
/// Mail and PEM wrap base64 at 76 and 64 characters, and hardly any word or hash is this long.
const SHORTEST_BASE64: usize = 60;

/// Lines that are not blank. The first is the text's first, and the last its last.
pub struct Sample {
    pub lines: Vec<String>,
    /// They are all that the text has.
    pub is_whole: bool,
}

impl Sample {
    pub fn take(text: &Text) -> io::Result<Self> {
        Self::take_of(text, BYTES_AT_A_PLACE)
    }

    /// Enough to tell base64, which is all that is asked about each large file of a repository.
    pub fn take_small(text: &Text) -> io::Result<Self> {
        Self::take_of(text, BYTES_AT_A_PLACE / 16)
    }

    fn take_of(text: &Text, bytes_at_a_place: u64) -> io::Result<Self> {
        let is_whole = text.size() <= PLACES * bytes_at_a_place;
        let (places, length) = if is_whole { (1, text.size()) } else { (PLACES, bytes_at_a_place) };
        let mut lines = Vec::new();
        for place in 0..places {
            let start = (text.size() - length) * place / (PLACES - 1);
            let part = text.string(start..start + length)?;
            let mut found: Vec<&str> = part.lines().collect();
            // Lines at the edges are cut. Where lines are very long there is nothing else.
            if found.len() > 2 {
                found.truncate(found.len() - usize::from(place + 1 < places));
                found.drain(..usize::from(place > 0));
            }
            lines.extend(found.into_iter().map(last_drawn).filter(|line| !line.is_empty()).map(String::from));
        }
        Ok(Self { lines, is_whole })
    }

    /// From 0 to 1.
    pub fn share(&self, is_counted: impl Fn(&str) -> bool) -> f32 {
        self.lines.iter().filter(|line| is_counted(line)).count() as f32 / self.lines.len().max(1) as f32
    }

    /// The same, where a line counts for its length.
    pub fn share_of_bytes(&self, counted_bytes: impl Fn(&str) -> usize) -> f32 {
        let all: usize = self.lines.iter().map(String::len).sum();
        self.lines.iter().map(|line| counted_bytes(line)).sum::<usize>() as f32 / all.max(1) as f32
    }

    pub fn is_mostly_base64(&self) -> bool {
        let in_line = |line: &str| {
            line.as_bytes().split(|byte| !is_base64(*byte)).filter(|run| is_encoded(run)).map(<[u8]>::len).sum()
        };
        self.share_of_bytes(in_line) > 0.5
    }
}

/// What a progress bar left on its line.
fn last_drawn(line: &str) -> &str {
    line.trim_end_matches(['␍', ' ']).rsplit('␍').next().unwrap_or_default()
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Paths, hashes and genes have base64's characters too, but in one case. Base64 has four in ten of each.
pub fn is_encoded(run: &[u8]) -> bool {
    let has_many = |is_of_case: fn(&u8) -> bool, one_in: usize| {
        run.iter().filter(|byte| is_of_case(byte)).count() * one_in > run.len()
    };
    // Runs of zero bytes are spelled with capitals alone.
    run.len() >= SHORTEST_BASE64 && has_many(u8::is_ascii_uppercase, 5) && has_many(u8::is_ascii_lowercase, 20)
}
