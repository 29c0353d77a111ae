//! Marking each line by the rules of its kind of document.

use super::definitions::{carries_on, definition, leads_in};
use super::mark::{Mark, TABLE};
use super::prose::Prose;
use super::words::is_in;
use crate::input::{Document, Kind};

/// How a document shows its structure.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Code,
    Json,
    Yaml,
    Diff,
    Rows,
    Prose,
    Flat,
}

impl Style {
    pub fn of(document: &Document) -> Self {
        let extension = document.title().rsplit_once('.').map_or("", |(_, extension)| extension);
        match document.kind {
            _ if is_in("yml yaml", extension) => Self::Yaml,
            _ if extension == "json" => Self::Json,
            Kind::Json => Self::Json,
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
    prose: Prose,
}

impl Marker {
    pub fn new(style: Style) -> Self {
        Self { style, has_started: false, prose: Prose::default() }
    }

    /// `following` is the text after the line.
    pub fn mark<'a>(&mut self, line: &'a str, following: &str) -> Mark<'a> {
        let indent = (line.len() - line.trim_ascii_start().len()).min(usize::from(TABLE) - 1) as u16;
        let text = line.trim_ascii();
        let is_first = !std::mem::replace(&mut self.has_started, true);
        match self.style {
            Style::Prose => self.prose.mark(text, following),
            _ if text.is_empty() => Mark::Blank,
            Style::Code => code(text, indent),
            Style::Json | Style::Yaml => key(text, indent),
            Style::Diff if line.starts_with("diff ") => Mark::heading(0, text),
            // A file that was deleted has only its old name.
            Style::Diff if line.starts_with("--- ") && following.starts_with("+++ /dev/null") => Mark::heading(1, text),
            Style::Diff if line.starts_with("--- ") && following.starts_with("+++ ") => Mark::Closes(1),
            Style::Diff if line.starts_with("+++ ") && !line.starts_with("+++ /dev/null") => Mark::heading(1, text),
            Style::Diff if line.starts_with("@@ ") => Mark::heading(2, text),
            Style::Rows if is_first => Mark::heading(0, text),
            Style::Diff | Style::Rows | Style::Flat => Mark::Plain,
        }
    }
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
