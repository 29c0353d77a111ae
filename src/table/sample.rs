//! A table's first rows as one separator would cut them, and which of them is the header.

use super::dialect::Dialect;
use super::line::{Line, is_sentence, is_value, read_lines};
use super::row::{Flow, Quoting, RowKind};
use std::cmp::Reverse;

/// How many rows are looked at to tell how a table is written.
pub const MAX_SAMPLE_ROWS: usize = 200;
/// So many lines of titles, comments and export details may stand above a header.
const MAX_TITLES: usize = 50;

/// The first rows under one separator. It has at least one line.
pub struct Sample {
    pub dialect: Dialect,
    pub lines: Vec<Line>,
    /// Which of `lines` is the header, or the first row of a table that has none.
    pub header: usize,
    /// The header is only a guess, since the first line could be one too.
    pub is_doubtful: bool,
}

impl Sample {
    /// Reads from `start` on, and settles the dialect's width and quoting. The first line is taken for the header.
    pub fn take(text: &str, start: usize, mut dialect: Dialect, flow: Flow) -> Option<Self> {
        let read = |dialect| read_lines(text, start, dialect, flow, MAX_SAMPLE_ROWS);
        if dialect.drawing.is_none() {
            dialect.width = commonest_width(&read(dialect))?;
        }
        let mut lines = read(dialect);
        if let Some(quoting) = other_quoting(&lines).filter(|_| dialect.drawing.is_none()) {
            dialect.quoting = quoting;
            dialect.width = commonest_width(&read(dialect))?;
            lines = read(dialect);
        }
        (!lines.is_empty()).then_some(Self { dialect, lines, header: 0, is_doubtful: false })
    }

    /// `wanted` are the columns that the user named.
    pub fn find_header(&mut self, wanted: &[&str]) {
        self.skip_titles();
        if !wanted.is_empty() {
            self.follow_names(wanted);
        }
    }

    /// Without a header, only a lone cell or a comment above a wider table is a title.
    pub fn find_first_row(&mut self) {
        let is_title = |line: &&Line| line.is_comment() || (line.width() == 1 && self.dialect.width > 2);
        self.header = self.lines.iter().take_while(is_title).count() % self.lines.len();
    }

    pub fn header(&self) -> &Line {
        &self.lines[self.header]
    }

    pub fn body(&self) -> &[Line] {
        &self.lines[self.header + 1..]
    }

    /// The header is the first line, unless a later one looks like it and all above that look like titles.
    fn skip_titles(&mut self) {
        if self.may_start_with_title() {
            self.is_doubtful = self.lines[0].width() == self.lines[2].width();
            self.header = usize::from(!self.is_doubtful);
        }
        let Some(header) = (1..self.lines.len().min(MAX_TITLES)).find(|at| self.is_below_titles(*at)) else { return };
        let line = &self.lines[header];
        let above = &self.lines[header - 1];
        let is_padded = above.width() > 2 || (above.width() == 2 && line.follows_gap);
        let is_clear = above.is_comment() || is_padded || self.heads_values(header);
        let mut is_doubtful = false;
        // Otherwise this may be one column, of which some cells hold a separator.
        if !is_clear {
            let is_prose = line.is_spaced && !line.follows_gap;
            let is_outnumbered = header > 1 && header >= self.lines.len() - header;
            if is_prose || is_outnumbered {
                return;
            }
            let could_be_name = !line.follows_gap && !above.texts[0].contains(' ') && line.width() < 4;
            is_doubtful = line.is_spaced || (could_be_name && self.dialect.separator != Some(b'\t'));
        }
        self.is_doubtful = is_doubtful;
        self.header = header;
    }

    /// A sentence above a row of names above rows of figures: a title with a comma, or a header above its units.
    fn may_start_with_title(&self) -> bool {
        let [first, second, third, ..] = &self.lines[..] else { return false };
        let are_names = second.could_be_header() && second.filled >= third.filled;
        are_names && first.texts.iter().any(|text| is_sentence(text)) && third.texts.iter().all(|text| is_value(text))
    }

    fn is_below_titles(&self, at: usize) -> bool {
        let line = &self.lines[at];
        let below: Vec<&Line> = self.lines[at + 1..].iter().filter(|row| !row.is_comment()).collect();
        let splitting = below.iter().filter(|row| row.width() > 1).count();
        let filling = below.iter().filter(|row| row.filled > 1).count();
        let mostly_splits = splitting * 4 >= below.len() * 3 && filling * 2 >= below.len();
        // In a block of details, such as `Account,Savings`, a line is narrower than the table below.
        let wider = below.iter().filter(|row| row.filled > line.filled).count();
        let spans_table = wider * 2 <= below.len();
        let is_title = |title: &Line| self.is_title_above(title, at);
        line.could_be_header() && mostly_splits && spans_table && self.lines[..at].iter().all(is_title)
    }

    fn is_title_above(&self, title: &Line, at: usize) -> bool {
        let header = &self.lines[at];
        let names = header.filled;
        let table = &self.lines[at..];
        let is_even = table.len() > at && table.iter().all(|row| row.width() == header.width());
        match title.filled {
            _ if title.is_comment() => true,
            // `,name` is the header of a saved index and one column.
            1 => !title.texts[0].is_empty() || names > 2 || header.follows_gap,
            _ if header.has_values() => false,
            filled if header.follows_gap && self.heads_values(at) => filled < names,
            _ if header.follows_gap => is_even && title.width() < names,
            filled => filled * 2 <= names && self.heads_values(at),
        }
    }

    /// Whether this line has no number or date, and the one below it has.
    fn heads_values(&self, at: usize) -> bool {
        let next_has_values = self.lines.get(at + 1).is_some_and(|next| next.width() > 1 && next.has_values());
        next_has_values && !self.lines[at].has_values()
    }

    /// Whether a lone title was left as the header of what is plainly a wider table.
    pub fn has_title_for_header(&self) -> bool {
        let Some(last) = self.body().last() else { return false };
        // `12,5` may be one number, but `1.2,5.3` is two.
        let is_two_numbers =
            |line: &Line| line.texts.iter().all(|text| is_value(text)) && line.texts[line.width() - 1].contains('.');
        let is_split = |line: &Line| line.filled > 2 || (line.filled == 2 && is_two_numbers(line));
        let is_wide = |line: &&Line| line.width() == last.width() && is_split(line) && !line.is_spaced;
        // Text seldom has one semicolon or tab in every line.
        let is_alike = |line: &Line| line.width() == last.width() && line.filled > 1 && !line.is_spaced;
        let all_split =
            self.dialect.separator != Some(b',') && self.body().len() > 1 && self.body().iter().all(is_alike);
        let wide = self.body().iter().filter(is_wide).count();
        let header = self.header();
        header.filled == 1 && !header.texts[0].is_empty() && (all_split || (wide > 2 && wide * 2 > self.body().len()))
    }

    /// The header is where the user's names are, unless that is among the rows of the table.
    fn follow_names(&mut self, wanted: &[&str]) {
        if self.header().has_names(wanted) {
            self.is_doubtful = false;
            return;
        }
        let mut most_above = 0;
        for (at, line) in self.lines.iter().enumerate() {
            let filled = line.filled;
            if (filled > most_above || (at == 1 && self.is_doubtful)) && line.has_names(wanted) {
                self.header = at;
                self.is_doubtful = false;
                return;
            }
            most_above = most_above.max(filled);
        }
    }

    /// `1,234` proves nothing, as that comma may separate thousands.
    pub fn has_decimal_commas(&self) -> bool {
        let count = |mark: char| {
            let is_decimal = |text: &&String| {
                let Some((whole, fraction)) = text.split_once(mark) else { return false };
                is_value(text) && !whole.is_empty() && fraction.len() != 3 && fraction.parse::<u64>().is_ok()
            };
            self.body().iter().flat_map(|line| &line.texts).filter(is_decimal).count()
        };
        self.dialect.separator != Some(b',') && count(',') > count('.')
    }

    /// How many in a hundred of the rows are as wide as the header.
    pub fn even_percent(&self) -> usize {
        let is_even = |line: &&Line| line.width() == self.header().width() && line.row.kind == RowKind::Cells;
        (self.body().iter().filter(is_even).count() * 100).checked_div(self.body().len()).unwrap_or(100)
    }

    /// How well the separator explains the sample. The fields of the result count in their order.
    pub fn fit(&self) -> impl Ord + use<> {
        let header = self.header();
        let splitting = self.body().iter().filter(|line| line.width() > 1).count();
        let next_splits = self.body().first().is_none_or(|line| line.width() > 1);
        Fit {
            is_cut_cleanly: header.is_cut_cleanly,
            splits_body: next_splits && splitting * 2 >= self.body().len(),
            early_header: Reverse(header.row.span.start),
            even_percent: self.even_percent(),
            is_tab: self.dialect.separator == Some(b'\t'),
            width: header.width(),
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_cut_cleanly: bool,
    splits_body: bool,
    early_header: Reverse<usize>,
    even_percent: usize,
    /// Text holds commas, semicolons and bars, but seldom a tab.
    is_tab: bool,
    width: usize,
}

/// Of equally common ones, the first.
fn commonest_width(lines: &[Line]) -> Option<usize> {
    let count = |width: &usize| lines.iter().filter(|line| line.width() == *width).count();
    lines.iter().rev().map(Line::width).max_by_key(count)
}

/// The way of quoting that these lines show, if it is not that of spreadsheets.
fn other_quoting(lines: &[Line]) -> Option<Quoting> {
    let has_quoted_cell = |line: &Line| line.row.cells.iter().any(|cell| cell.is_quoted);
    if lines.iter().any(|line| has_quoted_cell(line) && line.row.cells[0].quoting == Quoting::Backslash) {
        return Some(Quoting::Backslash);
    }
    let count =
        |holds: fn(&String) -> bool| lines.iter().flat_map(|line| &line.texts).filter(|text| holds(text)).count();
    let opened = count(|text| text.starts_with('\''));
    let closed = count(|text| text.ends_with('\''));
    // A spreadsheet's `'007` opens and never closes, and a quotation is one cell among many.
    let is_single = opened * 2 >= lines.len() && opened.abs_diff(closed) * 10 <= opened;
    (is_single && !lines.iter().any(has_quoted_cell)).then_some(Quoting::Single)
}
