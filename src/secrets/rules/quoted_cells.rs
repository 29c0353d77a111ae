//! A cell of a CSV file may hold JSON or settings. Its quotes are doubled, so it is read again as it was written.

use crate::secrets::finding::Finding;
use crate::secrets::quoting::Written;
use crate::table::SEPARATORS;
use memchr::{memchr, memmem, memrchr};
use std::ops::Range;

/// Looks at the cells whose first doubled quote is in this range, and returns where to go on.
pub fn find(text: &str, range: Range<usize>, scan: fn(&str) -> Vec<Finding>, found: &mut Vec<Finding>) -> usize {
    let bytes = text.as_bytes();
    let doubled = memmem::Finder::new("\"\"");
    let mut at = range.start;
    while let Some(skipped) = bytes.get(at..bytes.len().min(range.end + 1)).and_then(|rest| doubled.find(rest)) {
        let pair = at + skipped;
        at = pair + 2;
        let open = if starts_cell(bytes, pair) { Some(pair) } else { memrchr(b'"', &bytes[..pair]) };
        let Some(open) = open.filter(|open| starts_cell(bytes, *open)) else { continue };
        let Some(close) = closing_quote(bytes, open) else { break };
        at = at.max(close + 1);
        if close > open + 1 {
            find_inside(text, open + 1..close, scan, found);
        }
    }
    at.max(range.end)
}

fn starts_cell(bytes: &[u8], at: usize) -> bool {
    bytes[..at].last().is_none_or(|before| *before == b'\n' || SEPARATORS.contains(before))
}

fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

fn find_inside(text: &str, cell: Range<usize>, scan: fn(&str) -> Vec<Finding>, found: &mut Vec<Finding>) {
    let plain = text[cell.clone()].replace("\"\"", "\"");
    // The scan of the whole text has found the placeholders.
    let mut inside = scan(&plain).into_iter().filter(|found| !found.is_placeholder()).peekable();
    if inside.peek().is_some() {
        let quotes: Vec<usize> = memchr::memchr_iter(b'"', plain.as_bytes()).collect();
        let original = |at: usize| cell.start + at + quotes.partition_point(|quote| *quote < at);
        let moved = |found: Finding| found.at(original(found.range.start)..original(found.range.end));
        found.extend(inside.map(|found| Finding { written: Some(Written::InCell), ..moved(found) }));
    }
}

#[cfg(test)]
mod tests {
    use crate::secrets::{Hider, Purpose};

    #[test]
    fn a_value_between_doubled_quotes_is_hidden_and_the_cell_stays_whole() {
        for cell in [
            r#""host=db DB_PASSWORD=""§"" port=1""#,
            r#""{""user"": """", ""password"": ""§""}""#,
            r#""""token"": ""§""""#,
        ] {
            let table = format!("id,none,config\n1,\"\",{cell}\n2,,x\n");
            let hidden = Hider::new(Purpose::Question).hide(&table.replace('§', "Vx81plover7zq"));
            let placeholder = &hidden[hidden.find("[secret:").expect(cell)..=hidden.find(']').unwrap()];
            assert_eq!(hidden, table.replace('§', placeholder));
        }
    }
}
