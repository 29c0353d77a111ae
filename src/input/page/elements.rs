//! What each HTML element does to the text.

use super::table::{Span, Table};
use super::writer::Writer;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Tag, TagKind};

/// Deeper lists are not indented further.
const MAX_INDENT: usize = 6;

/// The text so far, and the open elements that matter to it.
#[derive(Default)]
pub struct Page {
    pub has_scripts: bool,
    has_title: bool,
    writer: Writer,
    /// Inside a script or the like, which only its own end tag can end.
    is_in_unseen: bool,
    open_templates: usize,
    /// For each open list, its next number if it has numbers.
    lists: Vec<Option<i64>>,
    tables: Vec<Table>,
}

impl Page {
    pub fn characters(&mut self, text: &str) {
        if !self.is_in_unseen && self.open_templates == 0 {
            self.writer.write(text);
        }
    }

    /// Says how to read what follows the tag, if that is not markup.
    pub fn tag(&mut self, tag: &Tag) -> Option<RawKind> {
        let opens = tag.kind == TagKind::StartTag;
        let name = &*tag.name;
        let raw = raw_kind(name).filter(|_| opens && !tag.self_closing);
        // Later titles are the tooltips of pictures.
        let is_seen = matches!(name, "textarea" | "xmp") || (name == "title" && !self.has_title);
        self.is_in_unseen = raw.is_some() && !is_seen;
        self.has_scripts |= name == "script";
        if name == "template" {
            // One with a shadow root is shown where it stands.
            let is_unseen = self.open_templates > 0 || attribute(tag, "shadowrootmode").is_none();
            self.open_templates = if opens {
                self.open_templates + usize::from(is_unseen)
            } else {
                self.open_templates.saturating_sub(1)
            };
        } else if self.open_templates == 0 && !self.is_in_unseen {
            if opens { self.open(name, tag) } else { self.close(name) }
        }
        raw
    }

    fn open(&mut self, name: &str, tag: &Tag) {
        match name {
            "title" => self.writer.start_line("Title: "),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                let level = usize::from(name.as_bytes()[1] - b'0');
                self.writer.start_line(&format!("{} ", "#".repeat(level)));
            }
            "ul" | "menu" => self.lists.push(None),
            "ol" => self.lists.push(Some(number(tag, "start").unwrap_or(1))),
            "li" => self.open_item(tag),
            "pre" | "xmp" => self.writer.open_code(),
            "table" => {
                self.close_code();
                self.mark_layout();
                self.tables.push(Table::default());
            }
            "tr" | "td" | "th" if !self.tables.is_empty() => self.open_table_part(name, tag),
            "br" => self.writer.break_line(),
            "sup" => self.writer.raise(),
            "del" | "s" | "strike" => self.writer.write("~~"),
            // In a table, a picture such as a tick is often the cell's value.
            "img" if !self.tables.is_empty() => {
                self.writer.write_apart(attribute(tag, "alt").unwrap_or_default());
            }
            "a" | "button" | "label" | "option" => self.writer.open_control(),
            _ => {}
        }
        if is_block(name) {
            self.writer.end_line();
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "title" if self.has_title => {}
            "title" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "li" => {
                self.has_title |= name == "title";
                self.writer.start_line("");
            }
            "ul" | "menu" | "ol" => drop(self.lists.pop()),
            "pre" | "xmp" => self.close_code(),
            "table" => self.close_table(),
            "del" | "s" | "strike" => self.writer.write("~~"),
            "a" | "button" | "label" | "option" => self.writer.close_control(),
            _ => {}
        }
        if is_block(name) {
            self.writer.end_line();
        }
    }

    fn open_item(&mut self, tag: &Tag) {
        let indent = "  ".repeat(self.lists.len().saturating_sub(1).min(MAX_INDENT));
        let marker = match self.lists.last_mut() {
            Some(Some(next)) => {
                let own = number(tag, "value").unwrap_or(*next);
                *next = own.saturating_add(1);
                format!("{indent}{own}. ")
            }
            _ => format!("{indent}- "),
        };
        self.writer.start_line(&marker);
    }

    fn open_table_part(&mut self, name: &str, tag: &Tag) {
        self.close_code();
        let at = self.writer.position();
        let Some(table) = self.tables.last_mut() else { return };
        if name == "tr" {
            table.start_row();
        } else {
            let span = Span::new(number(tag, "colspan"), number(tag, "rowspan"));
            table.start_cell(at, span, name == "th");
        }
    }

    fn close_code(&mut self) {
        if self.writer.close_code() > 1 {
            self.mark_layout();
        }
    }

    /// The open table holds what can't stand in one cell of a Markdown table.
    fn mark_layout(&mut self) {
        if let Some(table) = self.tables.last_mut() {
            table.is_layout = true;
        }
    }

    fn close_table(&mut self) {
        self.close_code();
        if let Some(table) = self.tables.pop() {
            table.draw(self.writer.text_mut());
        }
    }

    pub fn finish(mut self) -> String {
        self.close_code();
        // Only the innermost table can hold data.
        self.close_table();
        std::mem::take(self.writer.text_mut())
    }
}

fn raw_kind(name: &str) -> Option<RawKind> {
    match name {
        "script" => Some(RawKind::ScriptData),
        "style" | "iframe" | "noembed" | "xmp" => Some(RawKind::Rawtext),
        "title" | "textarea" => Some(RawKind::Rcdata),
        _ => None,
    }
}

/// Whether a browser gives the element lines of its own.
#[rustfmt::skip]
fn is_block(name: &str) -> bool {
    matches!(name,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details" | "dialog"
        | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "header" | "hr" | "legend"
        | "main" | "menu" | "nav" | "noscript" | "ol" | "p" | "section" | "select" | "summary" | "table" | "td" | "text"
        | "textarea" | "th" | "tr" | "ul")
}

fn attribute<'a>(tag: &'a Tag, name: &str) -> Option<&'a str> {
    tag.attrs.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
}

fn number(tag: &Tag, name: &str) -> Option<i64> {
    attribute(tag, name)?.trim().parse().ok()
}
