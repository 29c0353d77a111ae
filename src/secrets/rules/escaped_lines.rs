//! A JSON string may hold a command's whole output, tables and all. It is read again with real line ends.

use crate::secrets::context::{ahead, behind};
use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;

/// So far above a name may a table's top rule, or its definition, start.
const REACH: usize = 4 << 10;

/// Whether a line ends soon after this byte, if it is in a string.
pub fn follow(text: &str, at: usize) -> bool {
    let after = ahead(text, at);
    after.find("\\n").is_some_and(|end| !after[..end].contains('\n'))
}

/// Reads the string that this byte is in, and returns where it ends.
pub fn find(text: &str, at: usize, scan: fn(&str) -> Vec<Finding>, found: &mut Vec<Finding>) -> usize {
    let before = behind(text, at, REACH);
    let opening = before.rmatch_indices('"').find(|(quote, _)| !before[..*quote].ends_with('\\'));
    let start = at - before.len() + opening.map_or_else(|| before.find("\\n").unwrap_or(0), |(quote, _)| quote + 1);
    let copy = unescaped(&text[start..]);
    // The scan of the whole text has found the placeholders.
    let inside = scan(&copy).into_iter().filter(|found| !found.is_placeholder());
    let moved = |found: Finding| found.at(start + found.range.start..start + found.range.end);
    found.extend(inside.map(|found| Finding { written: Some(Written::InString), ..moved(found) }));
    at.max(start + copy.len())
}

/// The rest of a string, with line ends, tabs and quotes in place of their escapes. Every byte keeps its place.
fn unescaped(rest: &str) -> String {
    let mut copy = String::new();
    let mut is_quoted = false;
    while let Some(length) = rest[copy.len()..].find(['\\', '"', '\n']) {
        copy += &rest[copy.len()..copy.len() + length];
        copy += match rest.as_bytes()[copy.len()..] {
            [b'\\', b'r', b'\\', b'n', ..] => "  \r\n",
            [b'\\', b'n', ..] => "\r\n",
            [b'\\', b't', ..] => " \t",
            [b'\\', b'"', ..] => {
                is_quoted = !is_quoted;
                if is_quoted { " \"" } else { "\" " }
            }
            [b'\\', b'\\', ..] => " \\",
            [b'\\', ..] => "\\",
            _ => return copy,
        };
    }
    let length = copy.len();
    copy + &rest[length..]
}
