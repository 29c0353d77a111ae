//! The lines that have been chosen, what they cost, and how they are printed.

use super::layout::{Span, pieces};
use super::marker::Style;
use super::scan::Scan;
use crate::error::Result;
use crate::input::Document;
use crate::text::counted;
use std::collections::BTreeMap;

/// Stands for lines that are left out.
const GAP: &str = "--\n";
/// Stands for the rest of a line.
const CUT: &str = "…";
/// How many of the headings or definitions around a passage are shown above it.
const LABELS: usize = 2;

/// A line, or a piece of a long one, as it is shown.
pub struct Piece {
    pub span: Span,
    /// Without its line end.
    pub text: String,
    ends_line: bool,
}

impl Piece {
    fn is_blank_line(&self) -> bool {
        !self.span.starts_mid_line && self.ends_line && self.text.trim_ascii().is_empty()
    }

    /// The most that it adds to the output.
    pub fn cost(&self) -> usize {
        let number_and_line_end = self.span.line.ilog10() as usize + 3;
        let cuts = usize::from(self.span.starts_mid_line) + usize::from(!self.ends_line);
        if self.is_blank_line() { 0 } else { number_and_line_end + self.text.len() + cuts * CUT.len() }
    }
}

/// The pieces of a span, without the spaces that only lay out JSON.
pub fn read(document: &Document, scan: &Scan, span: &Span) -> Result<Vec<Piece>> {
    let text = document.text.string(span.bytes.clone())?;
    let piece = |(span, text): (Span, &str)| {
        let ends_line = text.ends_with('\n') || span.bytes.end == document.text.size();
        let mut text = text.strip_suffix('\n').unwrap_or(text);
        if scan.style == Style::Json && !span.starts_mid_line {
            text = text.trim_ascii_start();
        }
        Piece { span, text: text.into(), ends_line }
    };
    Ok(pieces(&text, span).map(piece).collect())
}

/// Pieces of documents, which never print as more than the budget.
pub struct Excerpt<'a> {
    pub documents: &'a [&'a Document],
    pub scans: &'a [Scan],
    pub room: usize,
    /// Each document in the order in which it was first added to, with its pieces by their offsets.
    chosen: Vec<(usize, BTreeMap<u64, Piece>)>,
}

impl<'a> Excerpt<'a> {
    pub fn new(documents: &'a [&'a Document], scans: &'a [Scan], budget: usize) -> Self {
        Self { documents, scans, room: budget, chosen: Vec::new() }
    }

    pub fn read(&self, document: usize, span: &Span) -> Result<Vec<Piece>> {
        read(self.documents[document], &self.scans[document], span)
    }

    pub fn shows(&self, document: usize) -> bool {
        self.chosen.iter().any(|(shown, _)| *shown == document)
    }

    /// Adds neighbouring pieces under their page and their headings, if all of that costs no more than `limit`.
    pub fn add(&mut self, document: usize, mut new: Vec<Piece>, limit: usize) -> Result<bool> {
        let Some(first) = new.iter().find(|piece| !piece.is_blank_line()) else { return Ok(true) };
        let (layout, offset) = (&self.scans[document].layout, first.span.bytes.start);
        let sections = layout.sections_around(offset).take(LABELS).map(|section| &section.label);
        for label in sections.chain(layout.page_at(offset).map(|(_, mark)| mark)) {
            new.extend(self.read(document, label)?);
        }
        let place = self.chosen.iter().position(|(shown, _)| *shown == document);
        let old = place.map(|place| &self.chosen[place].1);
        let mut new: BTreeMap<u64, Piece> = new.into_iter().map(|piece| (piece.span.bytes.start, piece)).collect();
        new.retain(|start, _| old.is_none_or(|old| !old.contains_key(start)));
        let follows = |pieces: &BTreeMap<u64, Piece>, start: u64| {
            pieces.range(..start).next_back().is_some_and(|(_, before)| before.span.bytes.end == start)
        };
        let gaps = new.keys().filter(|&&start| !follows(&new, start) && !old.is_some_and(|old| follows(old, start)));
        let for_title = if old.is_none() { self.title(document).len() + GAP.len() } else { 0 };
        let cost = for_title + gaps.count() * GAP.len() + new.values().map(Piece::cost).sum::<usize>();
        if cost > limit.min(self.room) {
            return Ok(false);
        }
        self.room -= cost;
        match place {
            Some(place) => self.chosen[place].1.extend(new),
            None => self.chosen.push((document, new)),
        }
        Ok(true)
    }

    fn title(&self, document: usize) -> String {
        title(self.documents[document], &self.scans[document])
    }

    pub fn print(&self) -> String {
        let mut output = String::new();
        for (document, pieces) in &self.chosen {
            output += &self.title(*document);
            let pieces: Vec<&Piece> = pieces.values().collect();
            let mut end = 0;
            for line in pieces.chunk_by(|one, next| !one.ends_line && one.span.bytes.end == next.span.bytes.start) {
                let (first, last) = (line[0], line[line.len() - 1]);
                if first.span.bytes.start != end && !output.ends_with(&format!("\n{GAP}")) {
                    output += GAP;
                }
                end = last.span.bytes.end;
                if !first.is_blank_line() {
                    let text: String = line.iter().map(|piece| piece.text.as_str()).collect();
                    let cut_if = |is_cut: bool| if is_cut { CUT } else { "" };
                    let (before, after) = (cut_if(first.span.starts_mid_line), cut_if(!last.ends_line));
                    output += &format!("{}:{before}{text}{after}\n", first.span.line);
                }
            }
            if end != self.documents[*document].text.size() {
                output += GAP;
            }
        }
        output
    }
}

/// The line above a document's lines. A file's name may hold a line end.
pub fn title(document: &Document, scan: &Scan) -> String {
    let pages = scan.layout.pages.last().map_or(String::new(), |(last, _)| format!(", {}", counted(*last, "page")));
    format!("== {} ({}{pages})\n", document.title().replace('\n', "␊"), counted(scan.layout.lines, "line"))
}
