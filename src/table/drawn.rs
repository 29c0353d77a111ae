//! Tables that are drawn with bars and rules, as psql, mysql, sqlite3 and Markdown do.

use super::row::{Cell, Flow, Quoting, Row, RowKind};
use super::split::Splitter;
use std::ops::Range;

const STROKES: &str = "-=─═";
const JOINTS: &str = "+|┌┬┐├┼┤└┴┘╞╪╡";
/// So many lines of one cell are looked through for the edge that ends its row.
const MAX_CELL_LINES: usize = 200;

/// How a table is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drawing {
    pub bar: char,
    /// A bar stands before the first cell and after the last.
    pub has_edges: bool,
    /// Then `\|` is a bar in a cell, and no cell has several lines.
    pub is_markdown: bool,
}

impl Drawing {
    /// The drawing and its width, if these two lines are a header and the rule below it.
    pub(super) fn of(header: &str, rule: &str) -> Option<(Self, usize)> {
        if !is_rule(rule) || is_rule(header) {
            return None;
        }
        let bar = if header.contains('│') { '│' } else { '|' };
        let has_edges = header.trim_start().starts_with(bar);
        let drawing = Self { bar, has_edges, is_markdown: rule.contains('|') && !rule.contains('+') };
        let width = rule.trim().split(|mark| JOINTS.contains(mark)).filter(|part| !part.is_empty()).count();
        let mut cells = Vec::new();
        drawing.cut(header, 0..header.len(), false, &mut cells);
        // Of one column without edges, only psql's padding tells the header from an underlined title.
        let is_drawn = width > 1 || has_edges || (header.starts_with(' ') && !rule.starts_with([' ', '=']));
        (is_drawn && cells.len() == width).then_some((drawing, width))
    }

    pub(super) fn read_row(
        self,
        lines: Splitter,
        width: usize,
        text: &str,
        start: usize,
        flow: Flow,
        row: &mut Row,
    ) -> Option<RowKind> {
        row.restart(start);
        row.end(text.as_bytes(), lines.line_end(text.as_bytes(), start), flow)?;
        let line = &text[start..row.line_end];
        let has_bars = if self.has_edges { line.trim_start().starts_with(self.bar) } else { line.contains(self.bar) };
        let is_remark = if width > 1 || self.has_edges { !has_bars } else { is_row_count(line) };
        // `| - | - |` is a row.
        if is_remark || (is_rule(line) && (line.contains("---") || !line.contains(self.bar))) {
            row.cells.push(Cell { span: start..row.line_end, is_quoted: false, quoting: Quoting::None });
            return Some(RowKind::Decoration);
        }
        if self.has_edges && !self.is_markdown {
            self.reach_edge(lines, text, flow, row)?;
        }
        self.cut_to_width(text, start..row.line_end, width, &mut row.cells);
        if row.cells.len() > width && !self.is_markdown {
            return Some(RowKind::Unreadable("a bar in one of its cells leaves them in doubt"));
        }
        if !self.has_edges && !self.is_markdown {
            self.read_continuations(lines, text, flow, row)?;
        }
        Some(RowKind::Cells)
    }

    /// mysql prints a cell's line ends as they are, so a row goes on until a line ends with the edge.
    fn reach_edge(self, lines: Splitter, text: &str, flow: Flow, row: &mut Row) -> Option<()> {
        let first_end = row.line_end;
        for _ in 0..MAX_CELL_LINES {
            if text[row.span.start..row.line_end].trim_end().ends_with(self.bar) {
                return Some(());
            }
            row.end(text.as_bytes(), lines.line_end(text.as_bytes(), row.span.end), flow)?;
        }
        row.end(text.as_bytes(), first_end, flow)
    }

    /// psql puts `+` in place of a cell's last space where the cell goes on in the next line.
    fn read_continuations(self, lines: Splitter, text: &str, flow: Flow, row: &mut Row) -> Option<()> {
        let goes_on = |cell: &Cell| text[cell.span.clone()].ends_with('+');
        if !row.cells.iter().any(goes_on) {
            return Some(());
        }
        let width = row.cells.len();
        let mut above = row.cells.clone();
        while above.iter().any(goes_on) {
            let (start, end) = (row.span.end, lines.line_end(text.as_bytes(), row.span.end));
            if end == text.len() && flow != Flow::Ended {
                return None;
            }
            let mut below = Vec::new();
            self.cut_to_width(text, start..end, width, &mut below);
            // The last column has no padding, so there `C++` looks the same until the next line is seen.
            let follows = |(above, below): (&Cell, &Cell)| goes_on(above) || below.inner(text).is_empty();
            let is_alone = width == 1 && !text[above[0].span.clone()].ends_with(" +");
            if start == end || is_alone || below.len() != width || !above.iter().zip(&below).all(follows) {
                break;
            }
            row.end(text.as_bytes(), end, flow)?;
            row.continued.extend(below.iter().cloned().enumerate().filter(|(column, _)| goes_on(&above[*column])));
            above = below;
        }
        row.continued.sort_by_key(|(column, _)| *column);
        for at in 0..row.continued.len() {
            let column = row.continued[at].0;
            let is_first = at == 0 || row.continued[at - 1].0 != column;
            let marked = if is_first { &mut row.cells[column] } else { &mut row.continued[at - 1].1 };
            marked.span.end -= "+".len();
        }
        Some(())
    }

    /// Databases don't escape a bar in a cell, but they pad their own.
    fn cut_to_width(self, text: &str, line: Range<usize>, width: usize, cells: &mut Vec<Cell>) {
        self.cut(text, line.clone(), false, cells);
        if cells.len() > width && !self.is_markdown {
            cells.clear();
            self.cut(text, line, true, cells);
        }
    }

    fn cut(self, text: &str, line: Range<usize>, needs_padding: bool, cells: &mut Vec<Cell>) {
        let quoting = if self.is_markdown { Quoting::Backslash } else { Quoting::None };
        let written = &text[line.clone()];
        let mut start = line.start;
        let mut is_outside = self.has_edges && written.trim_start().starts_with(self.bar);
        for (at, bar) in written.match_indices(self.bar) {
            let (before, after) = (&written[..at], &written[at + bar.len()..]);
            let is_padded = before.ends_with([' ', '+']) && (after.is_empty() || after.starts_with(' '));
            if !is_outside && ((self.is_markdown && before.ends_with('\\')) || (needs_padding && !is_padded)) {
                continue;
            }
            if !std::mem::take(&mut is_outside) {
                cells.push(Cell { span: start..line.start + at, is_quoted: false, quoting });
            }
            start = line.start + at + bar.len();
        }
        if !self.has_edges || cells.is_empty() || !text[start..line.end].trim().is_empty() {
            cells.push(Cell { span: start..line.end, is_quoted: false, quoting });
        }
    }
}

/// Such as `----+----` or `|:--|--:|`.
pub fn is_rule(line: &str) -> bool {
    let is_drawn = |mark: char| STROKES.contains(mark) || JOINTS.contains(mark) || ": ".contains(mark);
    line.chars().all(is_drawn) && line.contains(|mark| STROKES.contains(mark))
}

/// psql's `(3 rows)`, in any language.
pub fn is_row_count(line: &str) -> bool {
    let inner = line.strip_prefix('(').and_then(|rest| rest.trim_end().strip_suffix(')'));
    let Some((count, noun)) = inner.and_then(|inner| inner.split_once(' ')) else { return false };
    count.parse::<u64>().is_ok() && noun.chars().all(char::is_alphabetic)
}
