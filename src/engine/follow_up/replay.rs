//! Rebuilding the earlier turns with their content, so that the message starts as it did before.

use super::{Conversation, Earlier};
use crate::digest::MAX_DIGEST;
use crate::engine::Run;
use crate::engine::gather::{self, Piece};
use crate::error::Result;
use crate::history::Exchange;
use crate::input::Body;
use crate::model::{Block, Content, Coverage};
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
    /// What the model saw only in part, and can still look things up in.
    pub unseen: Vec<Piece>,
    pub coverage: Coverage,
    /// What was piped in some turn cannot be sent again.
    pub lacks_piped: bool,
}

impl Conversation {
    /// `files` are those among the `pieces`, as they are now.
    pub fn replay(self, run: Run, pieces: Vec<Piece>, files: &[Choice]) -> Result<Replay> {
        let mut replay = Replay { new_pieces: pieces, ..Replay::default() };
        let mut earlier = self.earlier;
        for Earlier { exchange, .. } in &earlier {
            replay.turns.push(Turn {
                nonce: exchange.nonce.clone(),
                head: exchange.head.clone(),
                question: exchange.question.clone(),
                previous_answer: replay.last_answer.replace(exchange.full_answer()),
                ..Turn::default()
            });
        }
        let mut is_complete = vec![false; earlier.len()];
        // A gate never judges a digest or notes.
        if !run.job.form.is_gate() {
            for (index, earlier) in earlier.iter_mut().enumerate() {
                is_complete[index] = replay.restore_partial_view(run, index, earlier, files);
            }
        }
        let to_restore: Vec<(usize, &Earlier)> =
            earlier.iter().enumerate().filter(|(index, _)| !is_complete[*index]).collect();
        replay.restore_piped(run, &to_restore);
        let is_whole = gather::text_size(&replay.new_pieces) <= run.settings.max_input;
        for (index, earlier) in to_restore {
            replay.restore_pipes(run, index, earlier);
            replay.restore_files(index, &earlier.exchange, files, is_whole)?;
        }
        if replay.lacks_piped {
            let what = "what was piped earlier is no longer available";
            run.events.note(&format!("{what}, and the model is told so; pipe it again if it matters"));
        }
        Ok(replay)
    }
}

impl Replay {
    /// Puts back a digest or notes, unless a file that they are about has changed or is not attached any more.
    fn restore_partial_view(&mut self, run: Run, index: usize, earlier: &mut Earlier, files: &[Choice]) -> bool {
        let Earlier { exchange, memory: Some(memory) } = earlier else { return false };
        let names: Option<Vec<&str>> = exchange.files.iter().map(|then| name_if_unchanged(then, files)).collect();
        let Some(names) = names else { return false };
        if memory.unseen.is_empty() {
            return false;
        }
        for (name, then) in names.into_iter().zip(&exchange.files) {
            if let Some(piece) = self.take_piece(name)
                && memory.unseen.contains(&Some(then.name.clone()))
            {
                self.unseen.push(piece);
            }
        }
        let turn = &mut self.turns[index];
        for content in memory.contents.drain(..) {
            turn.attach(content);
        }
        turn.closing = std::mem::take(&mut memory.closing);
        match memory.original.take() {
            Some(file) => self.unseen.push(Piece { name: None, body: Body::OnDisk(file), is_log: false }),
            None if memory.unseen.contains(&None) => {
                turn.close_with(notices::ORIGINAL_IS_GONE);
                run.events.note("only an excerpt is left of what was piped earlier, and the model is told so; pipe it again if it matters");
            }
            None => {}
        }
        self.coverage = exchange.coverage;
        true
    }

    fn restore_piped(&mut self, run: Run, earlier: &[(usize, &Earlier)]) {
        let max_input = run.settings.max_input;
        let new_size = gather::text_size(&self.new_pieces);
        let mut room = max_input.saturating_sub(if new_size > max_input { MAX_DIGEST } else { new_size });
        // Newest first, so that the oldest content is what does not fit.
        for (index, earlier) in earlier.iter().rev().filter(|(_, earlier)| earlier.exchange.piped) {
            let turn = &mut self.turns[*index];
            match piped_content(earlier, run.job.form.is_gate()) {
                Some(content) if content.text_size() <= room => {
                    room -= content.text_size();
                    turn.attach(content);
                }
                _ => {
                    turn.close_with(notices::PIPED_IS_GONE);
                    self.lacks_piped = true;
                }
            }
        }
    }

    /// Those that were attached as files, such as `<(…)`. A gate gets none, since they were tidied.
    fn restore_pipes(&mut self, run: Run, index: usize, earlier: &Earlier) {
        for pipe in earlier.exchange.files.iter().filter(|file| file.content_hash.is_none()) {
            match earlier.memory.as_ref().and_then(|memory| memory.whole(Some(&pipe.name))) {
                Some(body) if !run.job.form.is_gate() => {
                    self.turns[index].attach(Content { name: Some(pipe.name.clone()), body: body.clone() });
                }
                _ => {
                    self.turns[index].close_with(notices::FILE_IS_GONE);
                    self.lacks_piped = true;
                }
            }
        }
    }

    /// An unchanged file goes where it first was, if the files can be sent whole.
    fn restore_files(&mut self, index: usize, exchange: &Exchange, files: &[Choice], is_whole: bool) -> Result<()> {
        let mut notices = Vec::new();
        for then in exchange.files.iter().filter(|file| file.content_hash.is_some()) {
            match name_if_unchanged(then, files) {
                None if files.iter().any(|now| now.path == then.path) => notices.push(notices::FILE_HAS_CHANGED),
                None => notices.push(notices::FILE_IS_GONE),
                Some(name) if is_whole => {
                    if let Some(piece) = self.take_piece(name) {
                        self.turns[index].attach(Content { name: piece.name, body: piece.body.to_block()? });
                    }
                }
                Some(_) => notices.push(notices::FILE_IS_BELOW),
            }
        }
        notices.sort_unstable();
        notices.dedup();
        for notice in notices {
            self.turns[index].close_with(notice);
        }
        Ok(())
    }

    /// `None` if an earlier turn has it already.
    fn take_piece(&mut self, name: &str) -> Option<Piece> {
        let position = self.new_pieces.iter().position(|piece| piece.name.as_deref() == Some(name))?;
        Some(self.new_pieces.remove(position))
    }
}

/// What a file of an earlier turn is called now.
fn name_if_unchanged<'a>(then: &Choice, files: &'a [Choice]) -> Option<&'a str> {
    let is_same =
        |now: &&Choice| now.content_hash.is_some() && now.path == then.path && now.content_hash == then.content_hash;
    files.iter().find(is_same).map(|now| now.name.as_str())
}

fn piped_content(earlier: &Earlier, is_for_gate: bool) -> Option<Content> {
    let Earlier { exchange, memory } = earlier;
    let body = if !is_for_gate {
        let held = memory.as_ref().and_then(|memory| memory.piped().cloned());
        held.or_else(|| exchange.input.clone().map(Block::Text))?
    } else if exchange.coverage == Coverage::Whole {
        memory.as_ref()?.piped_for_gate()?
    } else {
        return None;
    };
    Some(Content { name: None, body })
}
