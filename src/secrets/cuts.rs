//! Where to cut a text whose secrets are not hidden yet.
//!
//! Half a token is not recognised, and neither is a value without its name.

use super::Scanner;
use super::context::{WINDOW, behind};
use std::ops::Range;

/// How far a secret can reach from a cut.
const REACH: usize = 16 << 10;

/// At most `end`, and such that `text[..end]` holds no part of a secret without the rest.
pub fn end_outside_secrets(text: &str, end: usize) -> usize {
    let cut_through = secrets_near(text, end).filter(|secret| secret.contains(&end));
    cut_through.map(|secret| secret.start).min().unwrap_or(end)
}

/// At least `start`, and such that `text[start..]` holds no secret without what gives it away.
pub fn start_outside_secrets(text: &str, start: usize) -> usize {
    let close_by = secrets_near(text, start).filter(|secret| secret.start < start + WINDOW);
    close_by.map(|secret| secret.end).fold(start, usize::max)
}

fn secrets_near(text: &str, at: usize) -> impl Iterator<Item = Range<usize>> {
    let start = at - behind(text, at, REACH).len();
    let near = &text[start..text.floor_char_boundary(at + REACH)];
    let findings = Scanner::new().scan_whole(near).findings;
    findings.into_iter().map(move |found| start + found.range.start..start + found.range.end)
}
