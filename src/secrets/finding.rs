//! The place of a secret in a text, and replacing such places.

use super::quoting::Written;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

/// The kind of a placeholder that was in the input. It is only text, but must not be taken for one of ours.
const PLACEHOLDER: &str = "placeholder";

/// A secret, or one piece of it, in a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub range: Range<usize>,
    pub(super) kind: &'static str,
    /// It is a further piece of the secret before it, such as the second line of a key.
    pub(super) continues: bool,
    /// `None` until the scan has looked at the quotes around it.
    pub(super) written: Option<Written>,
}

impl Finding {
    pub(super) fn new(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, kind, continues: false, written: None }
    }

    pub(super) fn placeholder(range: Range<usize>) -> Self {
        Self::new(range, PLACEHOLDER)
    }

    pub(super) fn is_placeholder(&self) -> bool {
        self.kind == PLACEHOLDER
    }

    pub(super) fn at(&self, range: Range<usize>) -> Self {
        Self { range, ..*self }
    }

    /// The same secret in several pieces.
    pub(super) fn split(&self, pieces: impl IntoIterator<Item = Range<usize>>) -> impl Iterator<Item = Self> {
        pieces
            .into_iter()
            .enumerate()
            .map(|(index, range)| Self { continues: self.continues || index > 0, ..self.at(range) })
    }
}

/// Sorts by place, and leaves of each only what lies after `start` and after those before it.
pub fn put_in_order(findings: &mut Vec<Finding>, mut start: usize) {
    findings.sort_by_key(|finding| {
        (finding.range.start, Reverse(finding.range.end), finding.kind, finding.continues, finding.written)
    });
    findings.retain_mut(|finding| {
        finding.continues |= finding.range.start < start;
        finding.range.start = finding.range.start.max(start);
        start = start.max(finding.range.end);
        !finding.range.is_empty()
    });
}

/// The text with each range replaced. The ranges are in order.
pub fn splice<R: AsRef<str>>(text: &str, replacements: impl Iterator<Item = (Range<usize>, R)>) -> Cow<'_, str> {
    let mut replacements = replacements.peekable();
    if replacements.peek().is_none() {
        return Cow::Borrowed(text);
    }
    let mut spliced = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in replacements {
        spliced.push_str(&text[copied..range.start]);
        spliced.push_str(replacement.as_ref());
        copied = range.end;
    }
    spliced.push_str(&text[copied..]);
    Cow::Owned(spliced)
}
