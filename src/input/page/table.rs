//! Drawing a table of data in Markdown. A table that only lays out the page stays as the lines of its cells.

/// Spans are followed in this many columns, so that a few tags can't make a vast table.
const SPANNED_COLUMNS: usize = 32;
/// A cell that spans rows is repeated in each, if it is no longer than this.
const LONGEST_REPEATED: usize = 40;
/// In a table without header cells, a longer cell is a part of the page.
const LONGEST_VALUE: usize = 1000;

/// How many columns and rows a cell covers.
#[derive(Clone, Copy)]
pub struct Span {
    columns: u16,
    rows: u16,
}

impl Span {
    pub fn new(columns: Option<i64>, rows: Option<i64>) -> Self {
        let count = |given: Option<i64>| given.and_then(|count| u16::try_from(count).ok()).unwrap_or(1).max(1);
        Self { columns: count(columns), rows: count(rows) }
    }
}

struct Cell {
    /// Where its text starts in the page's text. It ends where the next cell starts.
    start: usize,
    span: Span,
    starts_row: bool,
}

/// Where the cells are in the text that has been written.
#[derive(Default)]
pub struct Table {
    pub is_layout: bool,
    has_header: bool,
    is_in_row: bool,
    cells: Vec<Cell>,
}

impl Table {
    pub fn start_row(&mut self) {
        self.is_in_row = false;
    }

    pub fn start_cell(&mut self, start: usize, span: Span, is_header: bool) {
        self.cells.push(Cell { start, span, starts_row: !self.is_in_row });
        self.is_in_row = true;
        self.has_header |= is_header;
    }

    /// Rewrites the end of `text`, which holds the cells.
    pub fn draw(self, text: &mut String) {
        if self.is_layout || self.cells.iter().all(|cell| cell.starts_row) {
            return;
        }
        let ends = self.cells.iter().skip(1).map(|cell| cell.start).chain([text.len()]);
        let mut cells = self.cells.iter().zip(ends).map(|(cell, end)| (cell, &text[cell.start..end])).peekable();
        if !self.has_header && cells.clone().any(|(_, value)| value.len() > LONGEST_VALUE) {
            return;
        }
        let mut grid = Grid::default();
        while let Some((cell, value)) = cells.next() {
            grid.add(value, cell.span);
            if cells.peek().is_none_or(|(next, _)| next.starts_row) {
                grid.end_row();
            }
        }
        text.truncate(self.cells[0].start);
        text.extend([&grid.drawn, "\n"]);
    }
}

#[derive(Default)]
struct Grid {
    drawn: String,
    has_rule: bool,
    row: Vec<String>,
    /// For each column, a value from a row above and how many more rows it covers.
    hanging: [(String, u16); SPANNED_COLUMNS],
}

impl Grid {
    fn add(&mut self, lines: &str, span: Span) {
        self.fill_from_above();
        let words = lines.lines().filter(|line| !line.starts_with("```")).collect::<Vec<_>>().join(" ");
        let mut value = words.replace('|', "\\|");
        for _ in 0..span.columns {
            if let Some(hanging) = self.hanging.get_mut(self.row.len()) {
                let repeated = if value.len() <= LONGEST_REPEATED { &value } else { "(as above)" };
                *hanging = (repeated.into(), span.rows - 1);
            }
            self.row.push(std::mem::take(&mut value));
            if self.row.len() >= SPANNED_COLUMNS {
                break;
            }
        }
    }

    fn fill_from_above(&mut self) {
        while let Some((value, rows @ 1..)) = self.hanging.get_mut(self.row.len()) {
            *rows -= 1;
            self.row.push(value.clone());
        }
    }

    fn end_row(&mut self) {
        self.fill_from_above();
        let row = std::mem::take(&mut self.row);
        match row.iter().filter(|value| !value.is_empty()).count() {
            0 => {}
            // A title across the table must not be taken for the names of its columns.
            1 if !self.has_rule && row[1..].iter().all(String::is_empty) => self.drawn.extend([&row[0], "\n"]),
            _ => {
                self.drawn.extend(["| ", &row.join(" | "), " |\n"]);
                if !std::mem::replace(&mut self.has_rule, true) {
                    self.drawn.extend([&"|---".repeat(row.len()), "|\n"]);
                }
            }
        }
    }
}
