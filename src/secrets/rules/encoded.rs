//! Base64 that decodes to a text with a secret in it.

use crate::secrets::context::{after_line_end, offset, run, skip_blanks};
use crate::secrets::finding::Finding;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use std::ops::Range;

pub const KIND: &str = "encoded";

/// It takes this much to hold `password=hunter22`.
const MIN_LENGTH: usize = 23;
/// If so many characters decode to text, the rest is worth decoding. No word or hash does.
const SAMPLE: usize = 12;
/// Ruby, PEM and MIME break their lines at these widths.
const LINE_WIDTHS: [usize; 3] = [60, 64, 76];
/// Longer blocks are decoded in parts.
const MAX_LINES: usize = 1024;

const IS_BASE64: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'+' | b'/');
        byte += 1;
    }
    table
};

pub fn is_base64(byte: u8) -> bool {
    IS_BASE64[usize::from(byte)]
}

/// What it decodes to, if that starts as a text does.
pub fn decode(base64: &str) -> Option<String> {
    let mut sample = [0; SAMPLE];
    let base64 = base64.trim_end_matches('=');
    let length = BASE64_STANDARD_NO_PAD.decode_slice(base64.get(..SAMPLE).unwrap_or(base64), &mut sample).ok()?;
    if !sample[..length].iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) {
        return None;
    }
    let whole_groups = &base64.as_bytes()[..base64.len() / 4 * 4];
    let bytes = BASE64_STANDARD_NO_PAD.decode(base64).or_else(|_| BASE64_STANDARD_NO_PAD.decode(whole_groups)).ok()?;
    Some(bytes.into_iter().map(|byte| if byte.is_ascii() { char::from(byte) } else { '?' }).collect())
}

/// `user:password`, as Docker and npm keep it.
pub fn is_login(base64: &str) -> bool {
    let is_login =
        |login: String| login.find(':').is_some_and(|colon| colon > 0) && login.bytes().all(|byte| byte >= b' ');
    base64.len() >= 8 && base64.len().is_multiple_of(4) && decode(base64).is_some_and(is_login)
}

/// Reads the base64 that starts from `at` to `until`, and returns how far it has come.
pub fn find(
    text: &str,
    mut at: usize,
    until: usize,
    scan: fn(&str) -> Vec<Finding>,
    found: &mut Vec<Finding>,
) -> usize {
    let bytes = text.as_bytes();
    // Going back from where a run would have to reach, most bytes are never looked at.
    while let Some(window) = bytes.get(at..at + MIN_LENGTH).filter(|_| at < until) {
        if let Some(gap) = window.iter().rposition(|byte| !is_base64(*byte)) {
            at += gap + 1;
            continue;
        }
        // The `n` of a line end in JSON, or a diff's mark.
        let start = at + usize::from(text[..at].ends_with('\\') || bytes[at] == b'+');
        let first = line_at(text, start);
        at = first.end;
        if decode(&text[start..start + SAMPLE]).is_some() {
            at = read_block(text, first, scan, found);
        }
    }
    at
}

fn line_at(text: &str, start: usize) -> Range<usize> {
    let end = start + run(&text[start..], is_base64);
    start..end + run(&text[end..], |byte| byte == b'=')
}

/// Hides each line that has a part of a secret, and returns the end of the last line.
fn read_block(text: &str, first: Range<usize>, scan: fn(&str) -> Vec<Finding>, found: &mut Vec<Finding>) -> usize {
    let width = first.len();
    let mut end = first.end;
    let mut lines = vec![first];
    while LINE_WIDTHS.contains(&width)
        && lines.len() < MAX_LINES
        && lines.last().is_some_and(|last| last.len() == width && !text[last.clone()].ends_with('='))
        && let Some(below) = after_line_end(&text[end..])
        && let line = line_at(text, offset(text, skip_blanks(below.strip_prefix(['+', '-']).unwrap_or(below))))
        && (1..=width).contains(&line.len())
    {
        end = line.end;
        lines.push(line);
    }
    let joined: String = lines.iter().map(|line| &text[line.clone()]).collect();
    let secrets = decode(&joined).map_or(Vec::new(), |decoded| scan(&decoded));
    let mut holds_secret = vec![false; lines.len()];
    for secret in secrets.iter().filter(|secret| !secret.is_placeholder() && !secret.range.is_empty()) {
        let line_of = |byte: usize| (byte / 3 * 4 / width).min(lines.len() - 1);
        holds_secret[line_of(secret.range.start)..=line_of(secret.range.end - 1)].fill(true);
    }
    let hidden = lines.into_iter().zip(holds_secret).filter_map(|(line, holds_secret)| holds_secret.then_some(line));
    found.extend(Finding::new(0..0, KIND).split(hidden));
    end
}
