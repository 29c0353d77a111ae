//! Numbered lines, as `grep` and `lines` give them back.

use crate::input::Text;
use std::io;
use std::ops::Range;

/// What stands where a part of a line was left out.
const CUT: &str = "[…]";

/// The part `shown` of the line at `line`, with a mark for each end that is missing.
pub fn numbered(text: &Text, number: u64, line: Range<u64>, shown: Range<u64>) -> io::Result<String> {
    let shown = shown.start.max(line.start)..shown.end.min(line.end);
    let mark = |is_cut: bool| if is_cut { CUT } else { "" };
    let [before, after] = [shown.start > line.start, shown.end < line.end].map(mark);
    Ok(format!("{number}: {before}{}{after}\n", text.string(shown)?))
}
