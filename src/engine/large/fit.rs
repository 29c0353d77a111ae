//! Making a question's content fit one request: whole, truncated, as overviews or as notes on its parts.

use super::offer;
use super::overviews::{self, Viewed};
use super::shown::{Seen, Shown};
use super::split::{self, Goal};
use crate::config::Overflow;
use crate::data::Tables;
use crate::engine::gather;
use crate::engine::piece::{self, Piece};
use crate::engine::run::Run;
use crate::error::Result;
use crate::input::{self, Document, page};
use crate::lookup::{LookUp, Scope};
use crate::model::{Content, Coverage};
use crate::overview;
use crate::overview::plan::{self, Candidate, Policy, View};
use crate::prompt::notices;
use bytesize::ByteSize;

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

/// `earlier` are the documents that earlier turns hold. `is_cut` says that some piece has lost its middle already.
pub fn fit(run: Run, pieces: &[Piece], is_cut: bool, earlier: Vec<Shown>, goal: &Goal) -> Result<Fitted> {
    let new: Vec<(&Piece, &Document)> = pieces.iter().filter_map(|piece| Some((piece, piece.document()?))).collect();
    if run.policy.overflow == Overflow::Truncate && piece::text_size(pieces) > run.settings.one_request() {
        return truncated(run, pieces, is_cut);
    }
    // A count of what is left of a text would pass for one of all of it.
    if !run.policy.is_lenient || is_cut || (new.is_empty() && earlier.is_empty()) {
        return Ok(Fitted { contents: pieces.iter().map(Piece::whole).collect::<Result<_>>()?, ..Fitted::default() });
    }

    let stop = run.stop();
    let mut documents: Vec<Document> = earlier.iter().map(|shown| shown.document.clone()).collect();
    documents.extend(new.iter().map(|(_, document)| (*document).clone()));
    let tables = Tables::of(&documents, &stop)?;
    let viewed = choose_views(run, &new, earlier.len(), &tables);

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

    let offer = offer::choose(run, &fitted.shown, &viewed, &tables)?;
    fitted.offered = offer.look_ups;
    fitted.contents.extend(offer.columns);
    for (shown, document) in fitted.shown.iter().zip(&mut documents) {
        if let Some(text) = shown.partly_seen_text() {
            *document = text;
        }
    }
    fitted.scope = Some(Scope::new(&tables, documents));
    Ok(fitted)
}

fn truncated(run: Run, pieces: &[Piece], is_mentioned: bool) -> Result<Fitted> {
    let mut contents: Vec<Content> = pieces.iter().map(Piece::whole).collect::<Result<_>>()?;
    let texts = contents.iter_mut().filter_map(|content| content.body.text_mut());
    input::truncate_all(texts.collect(), run.settings.one_request());
    if !is_mentioned {
        run.events.note(&run.policy.truncation_note());
    }
    Ok(Fitted { contents, coverage: Coverage::Truncated, ..Fitted::default() })
}

/// `first` is the place of the first of them among the tables' documents.
fn choose_views<'a>(run: Run, new: &[(&Piece, &'a Document)], first: usize, tables: &Tables) -> Vec<Viewed<'a>> {
    let mut viewed = Vec::new();
    let mut candidates = Vec::new();
    for (index, &(piece, document)) in (first..).zip(new) {
        let as_text = if piece.is_among_source { None } else { overview::text::of(document) };
        candidates.push(Candidate {
            kind: document.kind,
            size: document.size(),
            size_as_text: as_text.as_ref().map(Document::size),
            has_records: tables.is_mostly_records(index),
            is_among_source: piece.is_among_source,
        });
        viewed.push(Viewed { index, document, as_text, as_pdf: None, view: View::Whole });
    }
    let policy = Policy {
        overflow: run.policy.overflow,
        room: run.settings.one_request(),
        is_recipe: run.job.recipe.is_some(),
        is_small_model: !run.gateway.is_claude(),
    };
    for (one, view) in viewed.iter_mut().zip(plan::views(&candidates, policy)) {
        one.view = view;
    }
    // A summary that missed every chart would be a poor one.
    if run.job.built_in().and(run.job.recipe.as_ref()).is_some_and(|recipe| recipe.name == "summarize")
        && let Some((place, pdf)) = input::pdf_to_send(new.iter().map(|(_, document)| *document))
    {
        viewed[place] = Viewed { view: View::Whole, as_pdf: Some(pdf), as_text: None, ..viewed[place] };
    }
    viewed
}

impl Fitted {
    /// Adds the document if it is sent whole or as its text, and takes note of its view in any case.
    fn add_in_full(&mut self, run: Run, viewed: &Viewed) -> Result<()> {
        let Viewed { document, view, .. } = *viewed;
        if let Some(pdf) = viewed.as_pdf {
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
            gather::mention_if_pdf(run, document);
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
}
