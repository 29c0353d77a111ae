//! What all formats share on the way in: the steps from bytes to records, and the order of errors.

use super::blocks::Blocks;
use super::jsonl::Values;
use super::layout::{Format, Layout};
use super::lines::Lines;
use super::opening::Opening;
use super::record::{Record, Subject};
use super::splitter::Splitter;
use super::table::Rows;
use super::units::Units;
use super::unread::{Cutter, Opened, Unread};
use super::writer::Shape;
use crate::error::{Error, Result};
use crate::secrets::{Hider, Scanner};
use crate::table::Flow;
use crate::text::{self, Reading};
use encoding_rs::UTF_8;
use std::sync::Arc;

/// Cuts a stream into records whose secrets are hidden. Where its chunks begin and end makes no difference.
pub struct Reader {
    layout: Layout,
    hider: Arc<Hider>,
    opening: Opening,
    /// Bytes that are in no line yet.
    pending: Vec<u8>,
    /// `None` until the opening has been judged.
    body: Option<Body>,
    shape: Shape,
    flow: Flow,
    /// Nothing has changed since the cutter last found no record.
    is_starved: bool,
    failure: Option<Error>,
}

struct Body {
    splitter: Splitter,
    input: Unread,
    cutter: Box<dyn Cutter>,
    /// `None` until the cutter has seen enough to say what the input is.
    scanner: Option<Scanner>,
}

impl Reader {
    pub fn new(layout: Layout, hider: Arc<Hider>) -> Self {
        let shape = Shape { format: layout.format.clone(), units: Units(UTF_8), bom: Vec::new(), top: None };
        let (opening, pending) = (Opening::default(), Vec::new());
        Self { layout, hider, opening, pending, body: None, shape, flow: Flow::Open, is_starved: true, failure: None }
    }

    /// An empty `chunk` is the end. Until then, records may be held back while the scanner looks ahead.
    pub fn push(&mut self, chunk: &[u8]) {
        self.pending.extend(chunk);
        self.advance(if chunk.is_empty() { Flow::Ended } else { Flow::Open }, false);
    }

    /// For a live stream: gives up the look-ahead, so that what has come can be answered.
    pub fn flush(&mut self) {
        self.advance(self.flow, true);
    }

    /// For when a live stream has been quiet for long: also ends a record that only the next one would end.
    pub fn pause(&mut self) {
        self.advance(Flow::Quiet, true);
    }

    /// Valid once a record has come or the input has ended.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// `None` until more is pushed. An error is about the whole input, and comes after the good records before it.
    pub fn next_record(&mut self) -> Result<Option<Record>> {
        if !self.is_starved {
            match self.cut() {
                Ok(Some(record)) => return Ok(Some(self.with_mark(record))),
                Ok(None) => {}
                Err(error) => self.failure = Some(error),
            }
            self.is_starved = true;
        }
        self.failure.clone().map_or(Ok(None), Err)
    }

    fn cut(&mut self) -> Result<Option<Record>> {
        let Some(body) = self.body.as_mut().filter(|body| body.scanner.is_some()) else { return Ok(None) };
        // A producer that stalls inside a line has not finished its record.
        let is_unfinished = self.failure.is_some() || (self.flow == Flow::Quiet && body.splitter.is_mid_line());
        let record = body.cutter.next(&mut body.input, if is_unfinished { Flow::Open } else { self.flow });
        self.shape.top = body.cutter.top();
        record
    }

    /// In a filter of lines, UTF-8's mark is a part of the first: the model sees it, and it passes only with that line.
    fn with_mark(&mut self, mut first: Record) -> Record {
        let Shape { format, units, bom, .. } = &mut self.shape;
        let is_plain_text = matches!(format, Format::Lines { .. } | Format::Start(_));
        if !bom.is_empty() && units.0 == UTF_8 && is_plain_text && self.layout.reading == Reading::Complete {
            first.bytes.splice(..0, std::mem::take(bom));
            if let Subject::Text(text) = &mut first.subject {
                text.insert_str(0, text::SHOWN_BOM);
            }
        }
        first
    }

    fn advance(&mut self, flow: Flow, is_live: bool) {
        if self.failure.is_none() {
            self.flow = flow;
            self.failure = self.split(is_live).err();
            let scanned = self.scan(is_live || self.failure.is_some());
            self.failure = scanned.err().or(self.failure.take());
            self.is_starved &= flow == Flow::Open;
        }
    }

    fn split(&mut self, is_live: bool) -> Result<()> {
        if self.body.is_none()
            && let Some(saved) = self.opening.judge(&mut self.pending, &self.layout, self.flow, is_live)?
        {
            let layout = self.layout.clone();
            self.body = Some(Body {
                splitter: Splitter::new(layout.clone(), saved.units, saved.cr_ends_rows),
                input: Unread::new(self.hider.clone(), saved.units),
                cutter: match &self.layout.format {
                    Format::Lines { .. } | Format::Files { .. } => Box::new(Lines(layout)),
                    Format::Csv => Box::new(Rows::new(layout, saved.cr_ends_rows)),
                    Format::Jsonl => Box::new(Values::new(layout)),
                    Format::Start(start) => Box::new(Blocks::new(start.clone(), layout)),
                },
                scanner: None,
            });
            (self.shape.units, self.shape.bom) = (saved.units, saved.bom);
        }
        let Some(Body { splitter, input, .. }) = &mut self.body else { return Ok(()) };
        let half_unit = if self.flow == Flow::Ended { 0 } else { self.pending.len() % splitter.units.width() };
        let ready: Vec<u8> = self.pending.drain(..self.pending.len() - half_unit).collect();
        splitter.split(&ready, self.flow, &mut |line| input.add(line))
    }

    fn scan(&mut self, is_live: bool) -> Result<()> {
        let Some(body) = &mut self.body else { return Ok(()) };
        if body.scanner.is_none()
            && let Some(opened) = body.cutter.open(&body.input.unscanned, self.flow, is_live)?
        {
            // A list of names is never sent. Each file is scanned when it is read.
            let is_list = matches!(self.layout.format, Format::Files { .. });
            let mut scanner = if is_list { Hider::off().scanner() } else { self.hider.scanner() };
            match opened {
                Opened::Lines => {}
                Opened::Array => (self.shape.units, self.shape.bom) = (Units(UTF_8), Vec::new()),
                Opened::Table { separator } => scanner = scanner.in_table(separator),
            }
            body.scanner = Some(scanner);
        }
        if let Some(scanner) = &mut body.scanner {
            self.is_starved &= !body.input.scan(scanner, is_live || self.flow == Flow::Ended);
        }
        Ok(())
    }
}
