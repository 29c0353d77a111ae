//! The last steps of the way in: hiding the secrets of decoded text, keeping it, and telling its kind.

use super::truncate::Ends;
use super::{Document, Intake, Kind, Limit, Store, kind};
use crate::error::Result;
use crate::secrets::{Scanner, Settled};
use crate::table::{Flow, Head};

/// Makes one document from text that comes in pieces.
pub struct Writer<'a> {
    intake: &'a Intake<'a>,
    store: &'a mut Store,
    name: Option<String>,
    kind: Option<Kind>,
    scanner: Scanner,
    ends: Option<Ends>,
    size: usize,
    has_secret: bool,
}

/// A document, and what happened to its text.
pub struct Written {
    pub document: Document,
    pub is_truncated: bool,
    pub has_secret: bool,
}

impl<'a> Writer<'a> {
    /// With no `kind`, the text will tell it.
    pub fn new(
        intake: &'a Intake,
        store: &'a mut Store,
        name: Option<String>,
        kind: Option<Kind>,
        opening: &str,
    ) -> Self {
        let mut scanner = intake.hider.scanner();
        if kind == Some(Kind::Table)
            && let Some(head) = Head::find(opening, Flow::Quiet, intake.hints, &[])
            && let Some(separator) = head.dialect.separator
        {
            scanner = scanner.in_table(separator);
        }
        let ends = if let Limit::KeepEnds(size) = intake.limit { Some(Ends::new(size)) } else { None };
        Self { intake, store, name, kind, scanner, ends, size: 0, has_secret: false }
    }

    pub fn push(&mut self, piece: &str) -> Result<()> {
        self.intake.programs.stop.check()?;
        self.size += piece.len();
        if let Limit::Refuse(most, error) = &self.intake.limit
            && self.size > *most
        {
            return Err(error.clone());
        }
        let settled = self.scanner.push(piece);
        self.keep(&settled)
    }

    pub fn finish(mut self) -> Result<Written> {
        let settled = self.scanner.flush();
        self.keep(&settled)?;
        let text = match &mut self.ends {
            Some(ends) => ends.finish(|text| self.intake.hider.hide_known(text).into_owned()).into(),
            None => self.store.finish()?,
        };
        let kind = self.kind.map_or_else(|| kind::by_samples(self.name.as_deref(), &text), Ok)?;
        let is_truncated = self.ends.is_some_and(|ends| ends.has_dropped);
        let document = Document { hints: self.intake.hints, ..Document::new(self.name, kind, text) };
        Ok(Written { document, is_truncated, has_secret: self.has_secret })
    }

    fn keep(&mut self, settled: &Settled) -> Result<()> {
        self.has_secret |= !settled.findings.is_empty();
        let hidden = self.intake.hider.replace(settled);
        match &mut self.ends {
            Some(ends) => ends.push(&hidden),
            None => self.store.push(&hidden)?,
        }
        Ok(())
    }
}
