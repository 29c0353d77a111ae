//! What each line is to its document: a heading, a definition, a row of a table or plain text.

use super::definitions::{carries_on, definition, leads_in};
use super::question::is_in;
use crate::input::{Document, Kind};

/// Headings that are only guessed from their look lie below Markdown's six levels.
const GUESSED: u16 = 7;
/// A table lies below every heading.
pub const TABLE: u16 = 1000;
const LONGEST_GUESSED_HEADING: usize = 80;
/// A table that is drawn with spaces goes on over this many lines that are no rows, such as "Current assets:".
const LINES_BETWEEN_ROWS: usize = 2;
const NUMBERED_HEADINGS: &str = "annex appendix article chapter exhibit item note part schedule section";

/// What a line does to the sections around it. Sections of a higher level lie inside those of a lower one.
#[derive(Debug, PartialEq)]
pub enum Mark<'a> {
    Blank,
    /// Starts a section. `defines` is false unless `name` is that of something which a program defines here.
    Opens {
        level: u16,
        name: &'a str,
        defines: bool,
    },
    /// Ends the sections of this level and above.
    Closes(u16),
    /// A comment, which stays with what follows it.
    LeadsIn,
    Page(u32),
    Plain,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Code,
    /// JSON and YAML.
    Keys,
    Diff,
    Rows,
    Prose,
    Flat,
}

impl Style {
    pub fn of(document: &Document) -> Self {
        let extension = document.title().rsplit_once('.').map_or("", |(_, extension)| extension);
        match document.kind {
            _ if is_in("md markdown mdx rst adoc", extension) => Self::Prose,
            _ if is_in("json yml yaml", extension) => Self::Keys,
            Kind::Json => Self::Keys,
            Kind::Source => Self::Code,
            Kind::Diff => Self::Diff,
            Kind::Table => Self::Rows,
            Kind::Prose => Self::Prose,
            Kind::Log | Kind::JsonLines | Kind::JsonLog | Kind::Page | Kind::Encoded => Self::Flat,
        }
    }
}

/// Marks a document's lines, which it must be given in order.
pub struct Marker {
    style: Style,
    has_started: bool,
    is_in_fence: bool,
    has_marked_headings: bool,
    follows_text: bool,
    /// `Some` inside a table.
    lines_since_row: Option<usize>,
}

impl Marker {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            has_started: false,
            is_in_fence: false,
            has_marked_headings: false,
            follows_text: false,
            lines_since_row: None,
        }
    }

    /// `following` is the text after the line.
    pub fn mark<'a>(&mut self, line: &'a str, following: &str) -> Mark<'a> {
        let indent = (line.len() - line.trim_ascii_start().len()).min(usize::from(TABLE) - 1) as u16;
        let text = line.trim_ascii();
        let mark = match self.style {
            _ if text.is_empty() => Mark::Blank,
            Style::Code => code(text, indent),
            Style::Keys => key(text, indent),
            Style::Diff if line.starts_with("diff ") => opens(0, text),
            Style::Diff if line.starts_with("+++ ") => opens(1, text),
            Style::Diff if line.starts_with("@@ ") => opens(2, text),
            Style::Rows if !self.has_started => opens(0, text),
            Style::Prose => self.prose(text, following),
            Style::Diff | Style::Rows | Style::Flat => Mark::Plain,
        };
        self.has_started = true;
        self.follows_text = !matches!(mark, Mark::Blank | Mark::Page(_));
        mark
    }

    fn prose<'a>(&mut self, text: &'a str, following: &str) -> Mark<'a> {
        if let Some(page) = text.strip_prefix("[page ").and_then(|rest| rest.strip_suffix(']')?.parse().ok()) {
            (self.is_in_fence, self.lines_since_row) = (false, None);
            return Mark::Page(page);
        }
        self.is_in_fence ^= text.starts_with("```");
        if self.is_in_fence {
            return Mark::Plain;
        }
        if let Some(level) = marked_heading(text, following) {
            (self.has_marked_headings, self.lines_since_row) = (true, None);
            return opens(level, text);
        }
        if is_row(text) {
            let lines_allowed = if text.starts_with('|') { LINES_BETWEEN_ROWS } else { 0 };
            return if self.lines_since_row.replace(lines_allowed).is_none() {
                opens(TABLE, text)
            } else {
                Mark::Plain
            };
        }
        self.lines_since_row = self.lines_since_row.map(|lines| lines + 1).filter(|lines| *lines <= LINES_BETWEEN_ROWS);
        if self.lines_since_row.is_some() {
            return Mark::Plain;
        }
        let may_be_heading = !self.has_marked_headings && !self.follows_text;
        may_be_heading.then(|| guessed_heading(text)).flatten().map_or(Mark::Closes(TABLE), |level| opens(level, text))
    }
}

fn opens(level: u16, name: &str) -> Mark<'_> {
    Mark::Opens { level, name, defines: false }
}

fn code(text: &str, indent: u16) -> Mark<'_> {
    match definition(text, indent == 0) {
        Some(found) => Mark::Opens { level: indent, name: found.name, defines: found.is_first },
        None if leads_in(text) => Mark::LeadsIn,
        None if carries_on(text) => Mark::Plain,
        None => Mark::Closes(indent),
    }
}

/// A key whose value is on the lines below it.
fn key(text: &str, indent: u16) -> Mark<'_> {
    match text.trim_end_matches(['{', '[', ' ']).strip_suffix(':') {
        Some(name) => Mark::Opens { level: indent, name: name.trim_matches('"'), defines: true },
        None if text.starts_with(['}', ']', '-', '#']) => Mark::Plain,
        None => Mark::Closes(indent),
    }
}

/// `## Title`, `== Title`, or a title that is underlined.
fn marked_heading(text: &str, following: &str) -> Option<u16> {
    let signs = text.bytes().take_while(|sign| b"#=".contains(sign)).count();
    if (1..=6).contains(&signs) && text[signs..].starts_with(' ') {
        return Some(signs as u16);
    }
    let (level, sign) = (1..).zip(['=', '-', '~']).find(|(_, sign)| following.starts_with(*sign))?;
    let after = following.trim_start_matches(sign);
    let is_underlined = following.len() - after.len() >= text.chars().count() && after.starts_with('\n');
    (is_underlined && text.contains(char::is_alphabetic)).then_some(level)
}

/// A short line that is numbered, or whose words have capitals.
fn guessed_heading(text: &str) -> Option<u16> {
    if text.len() > LONGEST_GUESSED_HEADING
        || text.ends_with(['.', ',', ';', ':'])
        || text.contains("   ") && text.ends_with(|last: char| last.is_ascii_digit())
    {
        return None;
    }
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    let is_number = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && word.split('.').all(|part| part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let mut long_words = text.split(' ').filter(|word| word.len() > 3).peekable();
    if is_in(NUMBERED_HEADINGS, first) && rest.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()) {
        Some(GUESSED)
    } else if is_number(first) && rest.trim_start().starts_with(char::is_uppercase) {
        Some(GUESSED + first.trim_end_matches('.').split('.').count().min(3) as u16 - 1)
    } else if long_words.peek().is_some() && long_words.all(|word| word.starts_with(char::is_uppercase)) {
        Some(if text.contains(char::is_lowercase) { GUESSED + 4 } else { GUESSED + 3 })
    } else {
        None
    }
}

/// A row of a Markdown table, or figures in columns that are drawn with spaces.
fn is_row(text: &str) -> bool {
    let has_figures =
        || text.split("  ").filter(|cell| cell.len() < 20 && cell.contains(|c: char| c.is_ascii_digit())).count() >= 2;
    text.starts_with('|') || has_figures()
}
