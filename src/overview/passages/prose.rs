//! The pages, headings and tables of prose. Text from a PDF has no markup, so there they are told by their look.

use super::mark::{Mark, TABLE, WITHIN_PAGE};
use super::words::is_in;

/// The levels of headings that are guessed, which lie below Markdown's six. `2.1` is one below `2`.
const NUMBERED: u16 = 7;
const IN_CAPITALS: u16 = WITHIN_PAGE;
const CAPITALISED: u16 = WITHIN_PAGE + 1;
const LONGEST_GUESSED_HEADING: usize = 100;
const NUMBERED_PARTS: &str = "annex appendix article chapter item note part schedule section";
/// A table that is drawn with spaces goes on over this many lines that are no rows, such as "Current assets:".
const LINES_BETWEEN_ROWS: usize = 2;
/// Its header ends with the first line that has a figure, such as a year, or else after this many more lines.
const MORE_HEADER_LINES: usize = 4;
/// Anything longer between two gaps is a column of text, and no cell.
const LONGEST_CELL: usize = 24;

/// What the lines so far say about the next one.
#[derive(Default)]
pub struct Prose {
    is_paged: bool,
    is_in_fence: bool,
    has_marked_headings: bool,
    follows_text: bool,
    /// `Some` inside a table: how many more lines that are no rows it may have.
    table_patience: Option<usize>,
    header_lines_left: usize,
}

impl Prose {
    /// `text` is a line without the spaces around it.
    pub fn mark<'a>(&mut self, text: &'a str, following: &str) -> Mark<'a> {
        let follows_text = std::mem::replace(&mut self.follows_text, !text.is_empty());
        if text.is_empty() {
            return Mark::Blank;
        }
        if let Some(page) = text.strip_prefix("[page ").and_then(|rest| rest.strip_suffix(']')?.parse().ok()) {
            *self = Self { is_paged: true, ..Self::default() };
            return Mark::Page(page);
        }
        self.is_in_fence ^= text.starts_with("```");
        if self.is_in_fence {
            return Mark::Plain;
        }
        // On a PDF's page, `#` starts a comment in an example.
        let marked = marked_heading(text, following).filter(|_| !self.is_paged);
        self.has_marked_headings |= marked.is_some();
        if marked.is_none() && is_row(text) {
            return self.row(text);
        }
        let may_guess = !self.has_marked_headings && text.len() <= LONGEST_GUESSED_HEADING;
        // The less a line stands out, the more it must stand apart.
        let stands_apart = |level: &u16| match self.table_patience {
            Some(_) => !follows_text && *level <= IN_CAPITALS,
            None => !follows_text || *level == IN_CAPITALS,
        };
        if let Some(level) = marked.or_else(|| may_guess.then(|| guessed_heading(text))?.filter(stands_apart)) {
            self.table_patience = None;
            return Mark::heading(level, text);
        }
        self.table_patience = self.table_patience.and_then(|lines| lines.checked_sub(1));
        if self.table_patience.is_some() { Mark::Plain } else { Mark::Closes(TABLE) }
    }

    fn row<'a>(&mut self, text: &'a str) -> Mark<'a> {
        let is_markdown = text.starts_with('|');
        let is_first = self.table_patience.replace(if is_markdown { 0 } else { LINES_BETWEEN_ROWS }).is_none();
        let (mark, lines_left) = match self.header_lines_left {
            _ if is_first => (Mark::heading(TABLE, text), MORE_HEADER_LINES),
            0 => (Mark::Plain, 0),
            lines => (Mark::Header, lines - 1),
        };
        self.header_lines_left = if is_markdown || has_digit(text) { 0 } else { lines_left };
        mark
    }
}

/// `## Title`, `== Title`, or a title that is underlined.
fn marked_heading(text: &str, following: &str) -> Option<u16> {
    let signs = text.bytes().take_while(|sign| b"#=".contains(sign)).count();
    let goes_on_a_formula = text.starts_with("= ") && !text.ends_with('=');
    if (1..=6).contains(&signs) && text[signs..].starts_with(' ') && !goes_on_a_formula {
        return Some(signs as u16);
    }
    let (level, sign) = (1..).zip(['=', '-', '~']).find(|(_, sign)| following.starts_with(*sign))?;
    let after = following.trim_start_matches(sign);
    let is_underlined = following.len() - after.len() >= text.chars().count() && after.starts_with('\n');
    (is_underlined && text.contains(char::is_alphabetic)).then_some(level)
}

/// A line that is numbered or whose words have capitals, and that is neither a sentence nor in a list of contents.
fn guessed_heading(text: &str) -> Option<u16> {
    let ends_with_page =
        text.ends_with(|last: char| last.is_ascii_digit()) && (text.contains("  ") || text.contains(".."));
    if text.ends_with(['.', ',', ';', ':']) || ends_with_page {
        return None;
    }
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    let numbers = first.trim_end_matches('.').split('.');
    let mut long_words = text.split(' ').filter(|word| word.len() > 3).peekable();
    if is_in(NUMBERED_PARTS, first) && rest.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()) {
        Some(NUMBERED)
    } else if numbers.clone().all(|number| number.parse::<u8>().is_ok())
        && rest.trim_start().starts_with(char::is_uppercase)
    {
        Some(NUMBERED + numbers.count().min(3) as u16 - 1)
    } else if long_words.peek().is_some() && long_words.all(|word| word.starts_with(char::is_uppercase)) {
        Some(if text.contains(char::is_lowercase) { CAPITALISED } else { IN_CAPITALS })
    } else {
        None
    }
}

/// A row of a Markdown table, or cells with gaps between them: three of any kind, or two figures.
fn is_row(text: &str) -> bool {
    let cells = text.split("  ").filter(|cell| (1..=LONGEST_CELL).contains(&cell.len()));
    text.starts_with('|')
        || (text.contains("  ") && (cells.clone().count() >= 3 || cells.filter(|cell| has_digit(cell)).count() >= 2))
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}
