//! Making a question's content fit one request: whole, truncated, as overviews or as notes on its parts.

use super::overviews::{self, Viewed};
use super::split::{self, Goal};
use crate::config::Overflow;
use crate::data::Tables;
use crate::engine::piece::{self, Piece};
use crate::engine::run::Run;
use crate::error::Result;
use crate::input::{self, Document, page};
use crate::lookup::{self, LookUp, Scope};
use crate::model::{Block, Content, Coverage};
use crate::overview::plan::{self, Candidate, Policy, SMALLEST_OTHER, View};
use crate::overview::{self, profile};
use crate::prompt::notices;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

/// A model can count this many rows of a table by eye, and this many lines of a log.
const ROWS_BY_EYE: u64 = 20;
const LINES_BY_EYE: u64 = 200;
/// For the names and types of one document's columns, beside the document or its digest.
const COLUMNS_BYTES: usize = 2 << 10;
/// Past this many tables that are sent whole, the model finds their columns in the text.
const MAX_WITH_COLUMNS: usize = 16;

/// A document that the model has been given in some form.
#[derive(Clone)]
pub struct Shown {
    pub document: Document,
    pub seen: Seen,
}

/// How much of a document the model has.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Seen {
    Whole,
    #[default]
    InPart,
    /// Only parts of the text of a page, with the line numbers of that text.
    TextInPart,
}

impl Shown {
    pub fn is_whole(&self) -> bool {
        self.seen == Seen::Whole
    }

    /// The text that the model has parts of, if that is not the document's own.
    pub fn partly_seen_text(&self) -> Result<Option<Document>> {
        if self.seen == Seen::TextInPart { overview::text::of(&self.document) } else { Ok(None) }
    }
}

/// What is sent in place of the input.
#[derive(Default)]
pub struct Fitted {
    pub contents: Vec<Content>,
    /// What the model should know of them.
    pub notices: Vec<&'static str>,
    pub coverage: Coverage,
    /// The documents of the whole conversation.
    pub shown: Vec<Shown>,
    /// The look-ups that the model is told of, and what they read.
    pub offered: Vec<&'static LookUp>,
    pub scope: Option<Scope>,
}

/// `earlier` are the documents that earlier turns hold.
pub fn fit(run: Run, pieces: &[Piece], earlier: Vec<Shown>, goal: &Goal) -> Result<Fitted> {
    let new: Vec<(&Piece, &Document)> = pieces.iter().filter_map(|piece| Some((piece, piece.document()?))).collect();
    if !run.policy.is_lenient || (new.is_empty() && earlier.is_empty()) {
        return Ok(Fitted { contents: pieces.iter().map(Piece::whole).collect::<Result<_>>()?, ..Fitted::default() });
    }
    if run.policy.overflow == Overflow::Truncate && piece::text_size(pieces) > run.settings.one_request() {
        return truncated(run, pieces);
    }

    let stop = run.stop();
    let mut documents: Vec<Document> = earlier.iter().map(|shown| shown.document.clone()).collect();
    documents.extend(new.iter().map(|(_, document)| (*document).clone()));
    let tables = Tables::of(&documents, run.job.table_hints, &stop)?;
    let viewed = choose_views(run, &new, earlier.len(), &tables)?;

    let mut fitted = Fitted { shown: earlier, ..Fitted::default() };
    let mut views = viewed.iter();
    for piece in pieces {
        match piece.document().and_then(|_| views.next()) {
            Some(viewed) => fitted.add_in_full(run, viewed)?,
            None => fitted.contents.push(piece.whole()?),
        }
    }
    let sent_in_full = crate::model::text_size(&fitted.contents);
    fitted.contents.extend(overviews::write(run, &viewed, &tables, &goal.question, sent_in_full)?);
    let to_read: Vec<Document> =
        viewed.iter().filter(|one| one.view == View::Notes).map(|one| one.readable().clone()).collect();
    if !to_read.is_empty() {
        fitted.contents.push(Content::piped(split::notes(run, &to_read, goal)?));
    }

    fitted.offer_look_ups(run, &viewed, &tables)?;
    for shown in &fitted.shown {
        documents.extend(shown.partly_seen_text()?);
    }
    fitted.scope = Some(Scope::new(documents, &tables));
    Ok(fitted)
}

fn truncated(run: Run, pieces: &[Piece]) -> Result<Fitted> {
    let mut contents: Vec<Content> = pieces.iter().map(Piece::whole).collect::<Result<_>>()?;
    let texts = contents.iter_mut().filter_map(|content| content.body.text_mut());
    input::truncate_all(texts.collect(), run.settings.one_request());
    run.events.note(&run.policy.truncation_note());
    Ok(Fitted { contents, coverage: Coverage::Truncated, ..Fitted::default() })
}

/// `first` is the place of the first of them among the tables' documents.
fn choose_views<'a>(
    run: Run,
    new: &[(&Piece, &'a Document)],
    first: usize,
    tables: &Tables,
) -> Result<Vec<Viewed<'a>>> {
    let mut viewed = Vec::new();
    let mut candidates = Vec::new();
    for (index, &(piece, document)) in (first..).zip(new) {
        let may_be_text = document.size() >= SMALLEST_OTHER && !piece.is_among_source;
        let as_text = if may_be_text { overview::text::of(document)? } else { None };
        candidates.push(Candidate {
            kind: document.kind,
            size: document.size(),
            size_as_text: as_text.as_ref().map(Document::size),
            has_records: tables.is_mostly_records(index),
            is_among_source: piece.is_among_source,
        });
        viewed.push(Viewed { index, document, as_text, view: View::Whole });
    }
    let policy = Policy {
        overflow: run.policy.overflow,
        room: run.settings.one_request(),
        is_recipe: run.job.recipe.is_some(),
        is_small_model: !run.gateway.is_claude(),
    };
    for (one, view) in viewed.iter_mut().zip(plan::views(&candidates, policy)) {
        one.view = if pdf_to_summarize(run, one.document).is_some() { View::Whole } else { view };
    }
    Ok(viewed)
}

/// A summary that missed every chart would be a poor one.
fn pdf_to_summarize<'a>(run: Run, document: &'a Document) -> Option<&'a Block> {
    run.job.built_in().and(run.job.recipe.as_ref()).filter(|recipe| recipe.name == "summarize")?;
    document.pdf.as_ref()?.sendable.as_deref()
}

impl Fitted {
    /// Adds the document if it is sent whole or as its text, and takes note of its view in any case.
    fn add_in_full(&mut self, run: Run, viewed: &Viewed) -> Result<()> {
        let Viewed { document, view, .. } = *viewed;
        if let Some(pdf) = pdf_to_summarize(run, document) {
            self.contents.push(Content { name: document.name.clone(), body: pdf.clone() });
            self.shown.push(Shown { document: document.clone(), seen: Seen::Whole });
            return Ok(());
        }
        match view {
            View::Whole => self.contents.push(piece::whole(document)?),
            View::Text => self.add_as_text(run, document, piece::whole(viewed.readable())?),
            View::Digest | View::Profile | View::Passages | View::Notes => {}
        }
        if document.pdf.is_some() {
            self.coverage = self.coverage.max(Coverage::Text);
            self.notify(notices::PDF_AS_TEXT);
            run.events.note(&format!("reading the text of {}, without its pictures", document.title()));
        }
        self.coverage = self.coverage.max(view.coverage());
        let seen = match view {
            View::Whole if document.pdf.is_none() => Seen::Whole,
            View::Passages | View::Notes if viewed.as_text.is_some() => Seen::TextInPart,
            _ => Seen::InPart,
        };
        self.shown.push(Shown { document: document.clone(), seen });
        Ok(())
    }

    fn add_as_text(&mut self, run: Run, document: &Document, text: Content) {
        let is_empty =
            text.body.text().is_some_and(|text| text.trim_end().ends_with(page::DRAWN_BY_SCRIPTS.trim_end()));
        let [sent, all] = [text.text_size(), document.size()].map(|size| ByteSize(size as u64));
        let why = if is_empty { "; it has hardly any, as scripts seem to draw the page" } else { "" };
        run.events.note(&format!("sending the text of {}: {sent} of {all}{why}", document.title()));
        self.notify(notices::AS_TEXT);
        self.contents.push(text);
    }

    fn notify(&mut self, notice: &'static str) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// All of them after an overview. For what was sent whole, those that count, if there is much to count.
    fn offer_look_ups(&mut self, run: Run, viewed: &[Viewed], tables: &Tables) -> Result<()> {
        let stop = run.stop();
        let may_count = run.gateway.is_claude();
        let mut with_columns = Vec::new();
        let mut has_long_log = false;
        for &Viewed { index, document, view, .. } in viewed {
            let has_records = tables.is_mostly_records(index);
            match view {
                View::Whole if may_count && has_records && tables.rows(index, &stop)? > ROWS_BY_EYE => {
                    with_columns.push(index)
                }
                View::Digest if has_records => with_columns.push(index),
                _ => {}
            }
            has_long_log |= may_count
                && view == View::Whole
                && document.kind.is_log()
                && document.text.count_lines()? > LINES_BY_EYE;
        }
        let sql = if tables.all().is_empty() { &lookup::SQL_ON_LINES } else { &lookup::SQL };
        if self.shown.iter().any(|shown| !shown.is_whole()) {
            self.offered = lookup::ALL.map(|look_up| if look_up.verb == sql.verb { sql } else { look_up }).to_vec();
        } else if has_long_log {
            self.offered = vec![sql, &lookup::GREP];
        } else if !with_columns.is_empty() {
            self.offered = vec![sql];
        }
        if self.offered.is_empty() {
            return Ok(());
        }
        // A table that is too short to need SQL may still be joined to one that does.
        let short = viewed.iter().filter(|one| one.view == View::Whole && tables.is_mostly_records(one.index));
        with_columns.extend(short.map(|one| one.index));
        with_columns.sort_unstable();
        with_columns.dedup();
        let mut columns = String::new();
        for index in with_columns.into_iter().take(MAX_WITH_COLUMNS) {
            columns += profile::columns(tables, index, COLUMNS_BYTES, &stop)?.trim_end();
            columns.push('\n');
        }
        if !columns.trim().is_empty() {
            self.contents.push(Content { name: Some("the tables for SQL".into()), ..Content::piped(columns) });
        }
        Ok(())
    }
}
