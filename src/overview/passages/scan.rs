//! The one pass over the documents, which notes all that the ranking needs.

use super::finder::{Count, Finder};
use super::layout::{Cutter, Layout};
use super::mark::TABLE;
use super::marker::Style;
use super::role::Role;
use super::words::words;
use crate::error::Result;
use crate::input::Document;
use crate::stop::Stop;
use crate::threads;
use crate::workspace::is_generated;

/// A term in a passage, or in the name of a section that starts there.
#[derive(Clone, Copy)]
pub struct Hit {
    pub passage: u32,
    pub count: Count,
}

/// What was found in one document. Hits are in the order of their passages.
pub struct Scan {
    pub layout: Layout,
    pub style: Style,
    pub role: Role,
    pub in_text: Vec<Hit>,
    pub in_names: Vec<Hit>,
    /// The sections that the question asks for by name: definitions, and headings.
    pub named: Vec<usize>,
    /// The sections of a diff that change generated files.
    pub generated: Vec<usize>,
}

/// `paths` has one for each document.
pub fn scan_all(documents: &[&Document], paths: &[&str], finder: &Finder, stop: &Stop) -> Result<Vec<Scan>> {
    let mut workers = vec![(); threads::available()];
    threads::map(documents.len(), &mut workers, |(), index| scan(documents[index], paths[index], finder, stop))
}

fn scan(document: &Document, path: &str, finder: &Finder, stop: &Stop) -> Result<Scan> {
    let style = Style::of(document);
    let mut cutter = Cutter::new(style);
    let (mut in_text, mut in_names, mut named) = (Vec::new(), Vec::new(), Vec::new());
    let hits = |passage: usize, text: &str| {
        finder.count(text).into_iter().map(move |count| Hit { passage: passage as u32, count })
    };
    let mut role = None;
    let mut generated = Vec::new();
    document.text.for_each_piece(|block| {
        role.get_or_insert_with(|| Role::of(path, style, block));
        let first = cutter.layout.passages.len();
        let names = cutter.take(block);
        let layout = &cutter.layout;
        let mut rest = block;
        for (index, passage) in layout.passages.iter().enumerate().skip(first) {
            let (text, after) = rest.split_at((passage.bytes.end - passage.bytes.start) as usize);
            in_text.extend(hits(index, text));
            rest = after;
        }
        for name in names {
            let (known, section) = (in_names.len(), &layout.sections[name.section]);
            in_names.extend(hits(layout.passage_at(section.label.bytes.start), name.text));
            let is_named = match &in_names[known..] {
                [] => false,
                _ if name.defines => finder.question.names(name.text),
                hits => style == Style::Prose && section.level != TABLE && covers_heading(hits, name.text, finder),
            };
            if is_named {
                named.push(name.section);
            }
            if style == Style::Diff && changed_path(name.text).is_some_and(|path| is_generated(path, "")) {
                generated.push(name.section);
            }
        }
        stop.check()
    })?;
    let mut layout = cutter.layout;
    layout.passages.shrink_to_fit();
    layout.sections.shrink_to_fit();
    Ok(Scan { layout, style, role: role.unwrap_or(Role::Main), in_text, in_names, named, generated })
}

/// Whether the question has a phrase of the heading, and most of its longer words.
fn covers_heading(hits: &[Hit], heading: &str, finder: &Finder) -> bool {
    let whole = hits.iter().filter(|hit| hit.count.times >= 1.0);
    let (terms, pairs): (Vec<&Hit>, Vec<&Hit>) =
        whole.partition(|hit| usize::from(hit.count.term) < finder.question.terms.len());
    !pairs.is_empty() && terms.len() * 2 > words(heading).filter(|word| word.len() > 3).count()
}

/// The path in a line such as `+++ b/go.sum`. After a tab, `diff -u` adds the time.
fn changed_path(heading: &str) -> Option<&str> {
    heading.strip_prefix("+++ ").or(heading.strip_prefix("--- "))?.split('\t').next()
}
