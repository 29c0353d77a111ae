//! Rebuilding the earlier turns with their content, so that the message starts as it did before.

use super::conversation::{Conversation, Earlier};
use super::memory::Sent;
use crate::engine::gather::{GateView, Reader};
use crate::engine::large::{Seen, Shown};
use crate::engine::piece::{self, Body, Origin, Piece};
use crate::engine::run::Run;
use crate::error::Result;
use crate::history::Exchange;
use crate::input::{self, Document, Kind};
use crate::model::Coverage;
use crate::overview::MAX_OVERVIEWS;
use crate::prompt::message::Turn;
use crate::prompt::notices;
use crate::workspace::files::Choice;

/// The conversation up to the new question.
#[derive(Default)]
pub struct Replay {
    pub turns: Vec<Turn>,
    pub last_answer: Option<String>,
    /// The pieces that no earlier turn holds.
    pub new_pieces: Vec<Piece>,
    /// The documents that earlier turns do hold, in some form.
    pub shown: Vec<Shown>,
    pub coverage: Coverage,
    /// Some turn has told the model of look-ups.
    pub has_look_ups: bool,
    /// What was piped in some turn cannot be sent again.
    pub lacks_piped: bool,
}

/// `files` are those among the `pieces`, as they are now.
pub fn replay(run: Run, conversation: Conversation, pieces: Vec<Piece>, files: &[Choice]) -> Result<Replay> {
    let mut replay = Replay { new_pieces: pieces, ..Replay::default() };
    // Its first turns were forgotten, or are too long ago.
    let lacks_start = conversation.earlier.first().is_some_and(|first| first.exchange.parent_id.is_some());
    let mut to_rebuild = Vec::new();
    for (index, mut earlier) in conversation.earlier.into_iter().enumerate() {
        let exchange = &earlier.exchange;
        replay.turns.push(Turn {
            nonce: exchange.nonce.clone(),
            head: exchange.head.clone(),
            question: exchange.question.clone(),
            previous_answer: replay.last_answer.replace(exchange.full_answer()),
            ..Turn::default()
        });
        replay.has_look_ups |= !is_in_full(exchange);
        let piped = piped_pieces(run, &earlier)?;
        let needs_hiding = earlier.needs_hiding(run);
        let sent = earlier.memory.as_mut().and_then(|memory| memory.sent.take());
        let places_of = |sent: &Sent| -> Option<Vec<usize>> {
            let carried = attached(&earlier.exchange).filter(|then| sent.files.contains(&then.path));
            carried.map(|then| place_if_unchanged(then, files)).collect()
        };
        match (sent.as_ref().and_then(places_of), sent) {
            (Some(places), Some(sent)) if run.policy.is_lenient && !needs_hiding => {
                replay.restore_as_sent(run, sent, piped, &places);
                replay.coverage = replay.coverage.max(earlier.exchange.coverage);
            }
            _ => to_rebuild.push((index, earlier.exchange, piped)),
        }
    }

    let max_input = run.settings.max_input;
    let new_size = piece::text_size(&replay.new_pieces);
    let mut room = max_input.saturating_sub(if new_size > max_input { MAX_OVERVIEWS } else { new_size });
    // Newest first, so that the oldest content is what does not fit.
    for (index, exchange, piped) in to_rebuild.iter_mut().rev() {
        replay.restore_piped(run, *index, exchange, piped.take(), &mut room)?;
    }
    for (index, exchange, _) in &to_rebuild {
        replay.restore_files(*index, exchange, files, exchange.coverage == Coverage::Whole && new_size <= max_input)?;
    }
    if replay.lacks_piped {
        let what = "what was piped earlier is no longer available";
        run.events.note(&format!("{what}, and the model is told so; pipe it again if it matters"));
    }
    replay.lacks_piped |= lacks_start;
    Ok(replay)
}

impl Replay {
    /// For the last of the turns so far. `places` are those of its files among the new question's.
    fn restore_as_sent(&mut self, run: Run, sent: Sent, piped: Option<Vec<Piece>>, places: &[usize]) {
        let files = self.take_pieces(|origin| matches!(origin, Origin::File(place) if places.contains(&place)));
        let turn = self.turns.last_mut().expect("it was just added");
        turn.contents = sent.contents;
        turn.closing = sent.closing;
        if piped.is_none() {
            turn.close_with(notices::ORIGINAL_IS_GONE);
            let what = "only an excerpt is left of what was piped earlier";
            run.events.note(&format!("{what}, and the model is told so; pipe it again if it matters"));
        }
        for document in piped.iter().flatten().chain(&files).filter_map(Piece::document) {
            let seen = sent.seen.get(document.title()).copied().unwrap_or_default();
            self.shown.push(Shown { document: document.clone(), seen });
        }
        self.has_look_ups = true;
    }

    /// What was sent whole goes where it first was. Anything larger gets a new overview, for the new question.
    fn restore_piped(
        &mut self,
        run: Run,
        index: usize,
        exchange: &Exchange,
        piped: Option<Vec<Piece>>,
        room: &mut usize,
    ) -> Result<()> {
        let turn = &mut self.turns[index];
        match piped {
            Some(pieces) if pieces.is_empty() => {}
            Some(pieces) if is_in_full(exchange) && piece::text_size(&pieces) <= *room => {
                *room -= piece::text_size(&pieces);
                match exchange.coverage {
                    // It has lost its middle, so nothing may be counted in it.
                    Coverage::Truncated => {
                        pieces.iter().try_for_each(|piece| piece.whole().map(|whole| turn.attach(whole)))?
                    }
                    _ => self.attach(index, &pieces)?,
                }
                self.coverage = self.coverage.max(exchange.coverage);
            }
            Some(pieces)
                if exchange.coverage != Coverage::Truncated
                    && run.policy.is_lenient
                    && run.policy.check(piece::text_size(&pieces)).is_ok() =>
            {
                turn.close_with(notices::PIPED_IS_BELOW);
                self.new_pieces.splice(..0, pieces);
            }
            _ => {
                turn.close_with(if exchange.piped { notices::PIPED_IS_GONE } else { notices::FILE_IS_GONE });
                self.lacks_piped = true;
            }
        }
        Ok(())
    }

    /// An unchanged file goes where it first was, if the files can be sent whole.
    fn restore_files(&mut self, index: usize, exchange: &Exchange, files: &[Choice], is_whole: bool) -> Result<()> {
        let mut notices = Vec::new();
        for then in attached(exchange) {
            match place_if_unchanged(then, files) {
                None if files.iter().any(|now| now.path == then.path) => notices.push(notices::FILE_HAS_CHANGED),
                None => notices.push(notices::FILE_IS_GONE),
                Some(place) if is_whole => {
                    let pieces = self.take_pieces(|origin| origin == Origin::File(place));
                    self.attach(index, &pieces)?;
                }
                Some(_) => notices.push(notices::FILE_IS_BELOW),
            }
        }
        notices.sort_unstable();
        notices.dedup();
        notices.into_iter().for_each(|notice| self.turns[index].close_with(notice));
        Ok(())
    }

    fn attach(&mut self, index: usize, pieces: &[Piece]) -> Result<()> {
        for piece in pieces {
            self.turns[index].attach(piece.whole()?);
            if piece.document().is_some_and(|document| document.pdf.is_some()) {
                self.coverage = self.coverage.max(Coverage::Text);
            }
            self.shown.extend(piece.document().map(|document| Shown { document: document.clone(), seen: Seen::Whole }));
        }
        Ok(())
    }

    /// None, if an earlier turn has them already.
    fn take_pieces(&mut self, is_wanted: impl Fn(Origin) -> bool) -> Vec<Piece> {
        self.new_pieces.extract_if(.., |piece| is_wanted(piece.origin)).collect()
    }
}

/// Whether all that was read of its input was sent.
fn is_in_full(exchange: &Exchange) -> bool {
    matches!(exchange.coverage, Coverage::Whole | Coverage::Truncated)
}

/// Those of its files that can be read again, which a pipe cannot.
fn attached(exchange: &Exchange) -> impl Iterator<Item = &Choice> {
    exchange.files.iter().filter(|file| file.content_hash.is_some())
}

fn place_if_unchanged(then: &Choice, files: &[Choice]) -> Option<usize> {
    files.iter().position(|now| now.path == then.path && now.content_hash == then.content_hash)
}

/// What came through stdin or `<(…)` in that turn. `None` if it is gone, or is not fit for a gate that asks now.
fn piped_pieces(run: Run, earlier: &Earlier) -> Result<Option<Vec<Piece>>> {
    let Earlier { exchange, memory } = earlier;
    let had_other_pipes = attached(exchange).count() < exchange.files.len();
    if !exchange.piped && !had_other_pipes {
        return Ok(Some(Vec::new()));
    }
    let held = memory.as_ref().and_then(|memory| memory.piped());
    let mut reader = Reader::new(run);
    let mut pieces = match (memory.as_ref().map(|memory| &memory.gate_view), held) {
        (_, held) if run.policy.is_lenient => {
            let kept = exchange.input.clone().map(|text| Document::new(None, Kind::Prose, text.into()));
            let Some(pieces) = held.or(kept.map(|kept| vec![Piece::new(Origin::Stdin, Body::Text(kept))])) else {
                return Ok(None);
            };
            pieces
        }
        // Those were tidied, and a gate must see all.
        _ if had_other_pipes || exchange.coverage == Coverage::Truncated => return Ok(None),
        (Some(GateView::Complete(text)), _) => {
            return Ok(Some(Piece::all_of(reader.read_text(text, None, None)?, Origin::Stdin, None)));
        }
        (Some(GateView::Same), Some(held)) => held,
        _ => return Ok(None),
    };
    if earlier.needs_hiding(run) {
        for document in pieces.iter_mut().filter_map(Piece::document_mut) {
            let hidden = reader.read_text(&document.text.whole()?, document.name.as_deref(), Some(document.kind))?;
            let hidden = hidden.documents.into_iter().next().expect("a text gives one document");
            *document = Document { hints: document.hints, ..hidden };
        }
    }
    input::hide_known(pieces.iter_mut().filter_map(Piece::document_mut), run.secrecy.hider())?;
    Ok(Some(pieces))
}
