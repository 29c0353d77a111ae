//! What the pool holds of an exchange for its follow-ups. None of it is written to a named file.

use crate::engine::Run;
use crate::engine::gather::GateView;
use crate::engine::large::Fitted;
use crate::fingerprint::stamp_from;
use crate::history::Exchange;
use crate::input::Body;
use crate::model::{Block, Content, Coverage, Held};
use crate::secrets::{self, Vault};
use crate::workspace::files::Choice;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;

/// What a follow-up needs of an exchange, and history must not keep.
#[derive(Serialize, Deserialize)]
pub struct Memory {
    pub vault: Option<Vault>,
    /// After a digest or a split, all that was sent. Otherwise only what came through pipes, since files are read afresh.
    pub contents: Vec<Content>,
    gate_view: GateView,
    /// With these, the turn can be sent again byte for byte.
    pub closing: String,
    /// The names of the pieces that the model did not see whole. `None` is what was piped.
    pub unseen: Vec<Option<String>>,
    /// `original` may be the user's own file, which can change.
    stamp: Option<String>,
    /// What was piped, if the model did not see it whole.
    #[serde(skip)]
    pub original: Option<File>,
}

impl Memory {
    pub fn keep(run: Run, fitted: Fitted, files: &[Choice], gate_view: GateView, closing: String) {
        let vault = run.secrecy.vault();
        let Fitted { mut contents, unseen: pieces, .. } = fitted;
        if pieces.is_empty() {
            let is_pipe = |name: &String| files.iter().any(|file| file.name == *name && file.content_hash.is_none());
            contents.retain(|content| content.name.as_ref().is_none_or(is_pipe));
        }
        if run.settings.incognito || (vault.is_none() && contents.is_empty()) {
            return;
        }
        let unseen = pieces.iter().map(|piece| piece.name.clone()).collect();
        let file = pieces.into_iter().find(|piece| piece.name.is_none()).and_then(|piece| as_file(piece.body));
        let memory =
            Self { vault, contents, gate_view, closing, unseen, stamp: stamp_of(file.as_ref()), original: None };
        let text = serde_json::to_string(&memory).expect("it holds only text");
        run.gateway.hold(Held { text, file });
    }

    pub fn recall(run: Run, exchange: &Exchange) -> Option<Self> {
        let has_secrets = secrets::has_placeholder(&exchange.question) || secrets::has_placeholder(&exchange.answer);
        if !(exchange.piped || has_secrets || !exchange.files.is_empty() || exchange.coverage != Coverage::Whole) {
            return None;
        }
        let held = run.gateway.held(&exchange.nonce)?;
        let mut memory: Self = serde_json::from_str(&held.text).ok()?;
        if stamp_of(held.file.as_ref()) == memory.stamp {
            memory.original = held.file;
        }
        Some(memory)
    }

    pub fn piped(&self) -> Option<&Block> {
        self.whole(None)
    }

    /// What came from stdin or, with a name, from a pipe such as `<(…)`.
    pub fn whole(&self, name: Option<&str>) -> Option<&Block> {
        if !self.unseen.is_empty() {
            return None;
        }
        self.contents.iter().find(|content| content.name.as_deref() == name).map(|content| &content.body)
    }

    pub fn piped_for_gate(&self) -> Option<Block> {
        match &self.gate_view {
            GateView::Same => self.piped().cloned(),
            GateView::Complete(text) => Some(Block::Text(text.clone())),
            GateView::Nothing => None,
        }
    }
}

fn as_file(body: Body) -> Option<File> {
    match body {
        Body::OnDisk(file) => Some(file),
        in_memory => {
            let source = in_memory.source()?;
            let mut bytes = vec![0; source.size() as usize];
            source.read_at(&mut bytes, 0).ok()?;
            let mut file = tempfile::tempfile().ok()?;
            file.write_all(&bytes).ok()?;
            Some(file)
        }
    }
}

fn stamp_of(file: Option<&File>) -> Option<String> {
    file.map(|file| stamp_from(file.metadata()))
}
