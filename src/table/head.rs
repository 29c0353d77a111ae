//! The top of a table: its dialect, its header, and whatever stands above that.

use super::dialect::{Dialect, ends_rows_in_cr};
use super::doubt::Doubt;
use super::drawn::Drawing;
use super::line::{Line, read_lines};
use super::row::{Flow, Quoting, Row, RowKind};
use super::sample::Sample;
use super::separator::{self, SEPARATORS};
use super::{first_row, names};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// So many lines may stand above a drawn table's rule: a prompt and a query, or a heading and a sentence.
const MAX_LINES_ABOVE_RULE: usize = 20;

/// What the user has said of a table that qq cannot tell by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    pub separator: Option<u8>,
    pub no_header: bool,
}

/// All that is known of a table before its first row. Where it is in doubt, this is the best guess.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub dialect: Dialect,
    /// As they are written, so they may be empty or repeat. Without a header they are `column 1` and so on.
    pub names: Vec<String>,
    /// With its line end. A drawn table's rule follows it.
    pub header: Option<Range<usize>>,
    /// Where the rows start.
    pub body: usize,
    /// How many rows stand above the table, if any of them is a title, a comment or a detail of the export.
    pub titles: usize,
    pub has_decimal_commas: bool,
    pub doubt: Option<Doubt>,
}

impl Head {
    /// `wanted` are columns that the user named. `None` if the opening has no whole row that is not blank.
    pub fn find(opening: &str, flow: Flow, hints: Hints, wanted: &[&str]) -> Option<Self> {
        Self::with_sample(opening, flow, hints, wanted).map(|(head, _)| head)
    }

    /// The table whose header is the text's first line. `None` if nothing splits that.
    pub fn at_first_line(text: &str, flow: Flow) -> Option<Self> {
        let unsplit = unsplit(text);
        let sample = drawn(text, unsplit, flow, 1).or_else(|| {
            let first_line = text.lines().next()?.as_bytes();
            let present = SEPARATORS.into_iter().filter(|separator| first_line.contains(separator));
            let samples = present.filter_map(|separator| Sample::take(text, 0, split_at(separator, unsplit), flow));
            samples.filter(|sample| sample.header().width() > 1).max_by_key(Sample::fit)
        })?;
        Some(Self::new(text, &sample, true))
    }

    /// For each column, a name that is not empty and that no other has.
    pub fn keys(&self) -> Vec<String> {
        names::distinct(&self.names)
    }

    pub(super) fn with_sample(opening: &str, flow: Flow, hints: Hints, wanted: &[&str]) -> Option<(Self, Sample)> {
        let unsplit = unsplit(opening);
        let wanted = if hints.no_header { &[] } else { wanted };
        if matches!(hints.separator, None | Some(b'|'))
            && let Some(sample) = drawn(opening, unsplit, flow, MAX_LINES_ABOVE_RULE)
        {
            let above = &opening[..sample.header().row.span.start];
            let titles = if above.contains(char::is_alphanumeric) { above.lines().count() } else { 0 };
            return Some((Self { titles, ..Self::new(opening, &sample, !hints.no_header) }, sample));
        }

        let first_line = read_lines(opening, 0, unsplit, flow, 1).pop()?;
        let declared = declared_separator(&first_line.row.text(opening, 0));
        let (start, rows_above) =
            if declared.is_some() { (first_line.row.span.end, first_line.number) } else { (0, 0) };
        let take = |dialect| {
            let mut sample = Sample::take(opening, start, dialect, flow)?;
            if hints.no_header {
                sample.find_first_row()
            } else {
                sample.find_header(wanted)
            }
            Some(sample)
        };
        let (sample, doubt) = match hints.separator.or(declared) {
            Some(separator) => (take(split_at(separator, unsplit))?, None),
            None => separator::choose(
                |separator| take(separator.map_or(unsplit, |separator| split_at(separator, unsplit))),
                wanted,
            )?,
        };
        let header_doubt = if hints.no_header { None } else { header_doubt(&sample, rows_above, wanted) };
        let has_header = !hints.no_header && !matches!(header_doubt, Some(Doubt::NoHeader { .. }));
        let titles = if sample.header > 0 { rows_above + sample.header().number - 1 } else { 0 };
        Some((Self { titles, doubt: doubt.or(header_doubt), ..Self::new(opening, &sample, has_header) }, sample))
    }

    fn new(text: &str, sample: &Sample, has_header: bool) -> Self {
        let first = sample.header();
        let widest = sample.lines[sample.header..].iter().map(Line::width).max().unwrap_or(1);
        let names = if has_header { first.texts.clone() } else { (0..widest).map(names::unnamed).collect() };
        let dialect =
            Dialect { width: if has_header { first.width() } else { sample.dialect.width }, ..sample.dialect };
        let mut body = if has_header { first.row.span.end } else { first.row.span.start };
        let mut rule = Row::default();
        if has_header && dialect.drawing.is_some() && dialect.read_row(text, body, Flow::Ended, &mut rule) {
            body = rule.span.end;
        }
        let header = has_header.then(|| first.row.span.clone());
        Self { dialect, names, header, body, titles: 0, has_decimal_commas: sample.has_decimal_commas(), doubt: None }
    }
}

/// The text as one column.
fn unsplit(text: &str) -> Dialect {
    let cr_ends_rows = ends_rows_in_cr(text);
    Dialect { separator: None, width: 1, quoting: Quoting::Doubled, cr_ends_rows, drawing: None }
}

/// Its width is not known yet.
fn split_at(separator: u8, unsplit: Dialect) -> Dialect {
    Dialect { separator: Some(separator), width: 0, ..unsplit }
}

/// The drawn table whose header is among the first `most` lines.
fn drawn(text: &str, unsplit: Dialect, flow: Flow, most: usize) -> Option<Sample> {
    let lines = read_lines(text, 0, Dialect { quoting: Quoting::None, ..unsplit }, flow, most + 1);
    let written = |line: &Line| &text[line.row.span.start..line.row.line_end];
    lines.windows(2).filter(|pair| !pair[1].follows_gap).find_map(|pair| {
        let (drawing, width) = Drawing::of(written(&pair[0]), written(&pair[1]))?;
        let start = pair[0].row.span.start;
        // Inside quotes, it is in a cell of another table.
        if text[..start].matches('"').count() % 2 == 1 {
            return None;
        }
        let dialect =
            Dialect { separator: Some(b'|'), width, quoting: Quoting::None, drawing: Some(drawing), ..unsplit };
        Sample::take(text, start, dialect, flow)
    })
}

/// Excel's `sep=;`, which another program may have padded to the table's width.
fn declared_separator(first_line: &str) -> Option<u8> {
    let (word, marks) = first_line.split_once('=')?;
    let separator = *marks.as_bytes().first()?;
    let is_mark = separator == b'\t' || (separator.is_ascii_punctuation() && separator != b'"');
    (word.eq_ignore_ascii_case("sep") && is_mark && marks.bytes().all(|byte| byte == separator)).then_some(separator)
}

/// `rows_above` are those above the sample.
fn header_doubt(sample: &Sample, rows_above: usize, wanted: &[&str]) -> Option<Doubt> {
    let header = sample.header();
    let row = rows_above + header.number;
    if header.row.kind != RowKind::Cells {
        Some(Doubt::UnclosedQuote { row })
    } else if sample.is_doubtful {
        Some(Doubt::TitleOrHeader { row: rows_above + sample.lines[0].number })
    } else if !wanted.is_empty() && header.has_names(wanted) {
        None
    } else if sample.has_title_for_header() {
        Some(Doubt::TitleAlone { row })
    } else {
        first_row::is_data(header, sample.body()).then_some(Doubt::NoHeader { row })
    }
}
