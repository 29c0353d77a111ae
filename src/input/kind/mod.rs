//! Telling what a text is. Every guess about that is made here.

mod json;
mod log;
mod names;
mod sample;
#[cfg(test)]
mod tests;

pub use sample::{is_base64, is_encoded};

use super::{Kind, Text, page};
use crate::table::{self, Flow, Hints};
use sample::Sample;
use std::io;

/// How much of a text's start tells whether it is a table, a page or JSON.
const OPENING: usize = 64 << 10;
/// Below this size base64 is sent as it is, so nothing looks for it.
const SMALLEST_ENCODED: u64 = 32 << 10;

/// Lines that are neither logged nor written are a command's output, if they were piped. In a file they are more
/// likely a list that someone wants read, unless there are more than a request usually holds.
const LARGEST_UNEXPLAINED: u64 = 200 << 10;

/// The kinds that must be known before the text is read: a table's cells are scanned for secrets one by one, and
/// a page is read twice.
pub fn by_opening(name: Option<&str>, opening: &str, is_whole: bool, hints: Hints) -> Option<Kind> {
    let is_cut = !is_whole || opening.len() > OPENING;
    let opening = &opening[..opening.floor_char_boundary(OPENING)];
    match name.and_then(names::kind) {
        Some(Kind::Table) if !opening.starts_with(['{', '[']) => Some(Kind::Table),
        Some(Kind::Source | Kind::Prose | Kind::Diff) => None,
        _ if page::is_page(opening) => Some(Kind::Page),
        // The hints may be for another file of the same question.
        None if hints != Hints::default() && fits(opening, hints) => Some(Kind::Table),
        _ => table::is_table(opening, if is_cut { Flow::Open } else { Flow::Ended }).then_some(Kind::Table),
    }
}

/// Whether most lines are split as the user has said.
fn fits(opening: &str, hints: Hints) -> bool {
    let Some(head) = table::Head::find(opening, Flow::Quiet, hints, &[]) else { return false };
    let Some(separator) = head.dialect.separator else { return false };
    let lines = opening.lines().filter(|line| !line.is_empty());
    let split = lines.clone().filter(|line| line.as_bytes().contains(&separator)).count();
    !opening.starts_with(['{', '[']) && split * 2 > lines.count()
}

/// Any other kind. It reads at most about 200 KB, spread over the text.
pub fn by_samples(name: Option<&str>, text: &Text) -> io::Result<Kind> {
    let named = name.and_then(names::kind).filter(|kind| *kind != Kind::Table);
    if let Some(kind @ (Kind::Source | Kind::Prose | Kind::Diff)) = named {
        let is_encoded = text.size() >= SMALLEST_ENCODED && Sample::take_small(text)?.is_mostly_base64();
        return Ok(if is_encoded { Kind::Encoded } else { kind });
    }
    let sample = Sample::take(text)?;
    if text.size() >= SMALLEST_ENCODED && sample.is_mostly_base64() {
        return Ok(Kind::Encoded);
    }
    if named.is_none_or(Kind::is_log)
        && let Some(kind) = json::kind(&text.string(0..OPENING as u64)?, &sample)
    {
        return Ok(kind);
    }
    Ok(match named {
        Some(kind) => kind,
        None if sample.lines.is_empty() => Kind::Prose,
        None if is_diff(&sample) => Kind::Diff,
        None => log::log_or_writing(&sample, name.is_none() || text.size() > LARGEST_UNEXPLAINED),
    })
}

fn is_diff(sample: &Sample) -> bool {
    /// The rest are headers that a tool adds, such as `new file mode`.
    const SHARE_IN_HUNKS: f32 = 0.75;
    let starts_hunk = |line: &String| line.starts_with("@@ -") || line.starts_with("diff -");
    let is_in_diff = |line: &str| ["+", "-", " ", "@@", "diff ", "index "].iter().any(|start| line.starts_with(start));
    let is_git_log = sample.lines[0].strip_prefix("commit ").is_some_and(|hash| hash.len() >= 40);
    is_git_log || (sample.lines.iter().any(starts_hunk) && sample.share(is_in_diff) > SHARE_IN_HUNKS)
}
