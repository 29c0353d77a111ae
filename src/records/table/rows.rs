//! Finding a table's head, refusing one that is in doubt, and cutting the rows below it.

use super::columns::Selection;
use crate::error::{Error, Result};
use crate::records::layout::Layout;
use crate::records::record::{Record, Subject};
use crate::records::top::Top;
use crate::records::unread::{Cutter, Opened, Unread};
use crate::table::{Dialect, Flow, Head, Row, RowKind};
use bytesize::ByteSize;
use std::sync::Arc;

/// So much text is looked at to tell how a table is written, and twice as much while that holds no row.
const WINDOW: usize = 1 << 20;
/// A live table that never pauses is judged by so many lines.
const LIVE_LINES: usize = 50;

/// Reads `Format::Csv`.
pub struct Rows {
    layout: Layout,
    cr_ends_rows: bool,
    window: usize,
    head: Option<Head>,
    /// `None` until the text above the rows has been scanned.
    body: Option<(Arc<Top>, Selection)>,
    row: Row,
    count: u64,
}

impl Rows {
    pub fn new(layout: Layout, cr_ends_rows: bool) -> Self {
        Self { layout, cr_ends_rows, window: WINDOW, head: None, body: None, row: Row::default(), count: 0 }
    }

    /// Until a row is in sight, a title might pass for the header.
    fn find_head(&self, opening: &str, flow: Flow) -> Option<Head> {
        let wanted: Vec<&str> = self.layout.fields.iter().chain(&self.layout.against).map(String::as_str).collect();
        let head = Head::find(opening, flow, self.layout.hints, &wanted)?;
        let mut row = Row { span: 0..head.body, ..Row::default() };
        while head.dialect.read_row(opening, row.span.end, flow, &mut row) {
            if row.kind != RowKind::Blank {
                return Some(head);
            }
        }
        (flow == Flow::Ended).then_some(head)
    }

    fn take_top(&self, head: &Head, input: &mut Unread) -> Result<(Arc<Top>, Selection)> {
        let header = head.header.clone().unwrap_or(head.body..head.body);
        let titles = input.take(header.start, |_| Subject::Blank);
        let names = Selection::take_header(head, input, header.len());
        let rule_text = input.text()[..head.body - header.end].trim_end().to_string();
        let rule = input.take(head.body - header.end, |_| Subject::Blank).bytes;
        if titles.had_bad_bytes || names.had_bad_bytes {
            return Err(self.bad_bytes("its header or a line above it"));
        }
        let selection = Selection::new(head, &names, &self.layout)?;
        let head = Head { dialect: Dialect { cr_ends_rows: self.cr_ends_rows, ..head.dialect }, ..head.clone() };
        Ok((Arc::new(Top { head, titles: titles.bytes, header: names.bytes, rule, rule_text }), selection))
    }

    /// A table that was written back with them would be in two encodings.
    fn bad_bytes(&self, place: &str) -> Error {
        let name = self.layout.encoding.map_or("UTF-8", |encoding| encoding.name());
        unreadable(&format!("{place} is not {name}")).hint("name its encoding, as in --encoding windows-1252")
    }

    fn endless(&self) -> Error {
        let most = ByteSize(self.layout.max_kept() as u64);
        unreadable(&format!("record {} runs past {most}, or has a quote that is never closed", self.count + 1))
    }
}

impl Cutter for Rows {
    fn open(&mut self, opening: &str, flow: Flow, is_live: bool) -> Result<Option<Opened>> {
        refuse_other_formats(opening.lines().next().unwrap_or_default())?;
        while self.head.is_none() && opening.len() > self.window {
            self.head = self.find_head(&opening[..opening.floor_char_boundary(self.window)], Flow::Open);
            if self.head.is_none() && self.window > self.layout.max_kept() {
                return Err(self.endless());
            }
            self.window *= 2;
        }
        if self.head.is_none() && (flow != Flow::Open || (is_live && opening.lines().nth(LIVE_LINES).is_some())) {
            self.head = self.find_head(opening, flow);
        }
        let Some(head) = &self.head else { return Ok(None) };
        if let Some(doubt) = head.doubt {
            return Err(Error { hint: doubt.hint(), ..unreadable(&doubt.to_string()) });
        }
        Ok(Some(head.dialect.separator.map_or(Opened::Lines, |separator| Opened::Table { separator })))
    }

    fn next(&mut self, input: &mut Unread, flow: Flow) -> Result<Option<Record>> {
        let Some(head) = &self.head else { return Ok(None) };
        if self.body.is_none() && head.body <= input.text().len() {
            self.body = Some(self.take_top(head, input)?);
        }
        let Some((_, selection)) = &self.body else { return Ok(None) };
        if !head.dialect.read_row(input.text(), 0, flow, &mut self.row) {
            return if input.text().len() > 2 * self.layout.max_kept() { Err(self.endless()) } else { Ok(None) };
        }
        let record = selection.take(&self.row, input, &self.layout);
        self.count += u64::from(record.is_counted());
        if record.had_bad_bytes { Err(self.bad_bytes(&format!("record {}", self.count))) } else { Ok(Some(record)) }
    }

    fn top(&self) -> Option<Arc<Top>> {
        self.body.as_ref().map(|(top, _)| top.clone())
    }
}

fn unreadable(why: &str) -> Error {
    Error::usage(format!("cannot read the table: {why}"))
}

fn refuse_other_formats(first_line: &str) -> Result<()> {
    if first_line.starts_with("```") {
        return Err(unreadable("it is inside a Markdown code fence"));
    }
    if ["{\"", "[{"].iter().any(|start| first_line.starts_with(start)) || ["{", "["].contains(&first_line) {
        return Err(unreadable("it is JSON").hint("--jsonl reads JSON Lines and arrays"));
    }
    Ok(())
}
