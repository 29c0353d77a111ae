//! What the pool holds of an exchange for its follow-ups. None of it is written to a named file.

use crate::engine::gather::{GateView, Gathered};
use crate::engine::large::{Fitted, Seen};
use crate::engine::piece::{Body, Origin, Piece};
use crate::engine::run::Run;
use crate::history::Exchange;
use crate::input::{Document, Kind, MAX_PIPED, Pdf, Text};
use crate::model::{Block, Content, Coverage, Held};
use crate::prompt::message::Turn;
use crate::secrets::{self, Vault};
use crate::table::Hints;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// What a follow-up needs of an exchange, and history must not keep.
#[derive(Serialize, Deserialize)]
pub struct Memory {
    pub vault: Option<Vault>,
    /// It was asked under `--send-secrets`, so its texts have theirs still.
    pub has_secrets: bool,
    /// `Some` if the model was offered look-ups. Any other turn can be built again from its content.
    pub sent: Option<Sent>,
    pub gate_view: GateView,
    /// Only what came through pipes, since files are read afresh.
    piped: Vec<HeldPiece>,
    /// Holds the large texts among those.
    #[serde(skip)]
    file: Option<Arc<File>>,
}

/// With this, a turn can be sent again byte for byte.
#[derive(Serialize, Deserialize)]
pub struct Sent {
    pub contents: Vec<(String, Block)>,
    pub closing: String,
    /// The paths of the files that it holds, or holds an overview of.
    pub files: BTreeSet<String>,
    /// By the documents' titles. Those with the default are left out, as a folder may have 100,000.
    pub seen: HashMap<String, Seen>,
}

#[derive(Serialize, Deserialize)]
enum HeldPiece {
    Media(Origin, Content),
    Text {
        origin: Origin,
        name: Option<String>,
        kind: Kind,
        hints: Hints,
        text: HeldText,
        visible: Option<HeldText>,
        is_of_pdf: bool,
    },
}

#[derive(Serialize, Deserialize)]
enum HeldText {
    Here(String),
    InFile(Range<u64>),
}

impl Memory {
    pub fn keep(run: Run, gathered: Gathered, fitted: &Fitted, turn: Turn, files: BTreeSet<String>) {
        let vault = run.secrecy.vault();
        let piped: Vec<&Piece> =
            gathered.pieces.iter().filter(|piece| !matches!(piece.origin, Origin::File(_))).collect();
        if run.settings.incognito || (vault.is_none() && piped.is_empty() && fitted.offered.is_empty()) {
            return;
        }
        let unusual = fitted.shown.iter().filter(|shown| shown.seen != Seen::default());
        let seen = unusual.map(|shown| (shown.document.title().into(), shown.seen)).collect();
        let sent = Sent { contents: turn.contents, closing: turn.closing, files, seen };
        let mut large = LargeTexts { texts: Vec::new(), size: 0, smallest: run.settings.max_input as u64 };
        let memory = Self {
            vault,
            has_secrets: run.settings.send_secrets,
            sent: Some(sent).filter(|_| !fitted.offered.is_empty()),
            gate_view: gathered.gate_view,
            piped: piped.into_iter().filter_map(|piece| large.hold(piece).ok()).collect(),
            file: None,
        };
        let text = serde_json::to_string(&memory).expect("it holds only text");
        run.gateway.hold(Held { text, file: large.into_file().ok().flatten() });
    }

    pub fn recall(run: Run, exchange: &Exchange) -> Option<Self> {
        let has_secrets = secrets::has_placeholder(&exchange.question) || secrets::has_placeholder(&exchange.answer);
        if !(exchange.piped || has_secrets || !exchange.files.is_empty() || exchange.coverage != Coverage::Whole) {
            return None;
        }
        let held = run.gateway.held(&exchange.nonce)?;
        Some(Self { file: held.file.map(Arc::new), ..serde_json::from_str(&held.text).ok()? })
    }

    /// `None` if some of it could not be held.
    pub fn piped(&self) -> Option<Vec<Piece>> {
        let text_of = |held: &HeldText| match held {
            HeldText::Here(text) => Some(Text::from(text.clone())),
            HeldText::InFile(range) => Some(Text::in_file(self.file.clone()?, range.clone())),
        };
        let piece_of = |held: &HeldPiece| match held {
            HeldPiece::Media(origin, content) => Some(Piece::new(*origin, Body::Media(content.clone()))),
            HeldPiece::Text { origin, name, kind, hints, text, visible, is_of_pdf } => {
                let mut document = Document::new(name.clone(), *kind, text_of(text)?);
                document.hints = *hints;
                document.visible_text = visible.as_ref().and_then(text_of);
                document.pdf = is_of_pdf.then_some(Pdf { sendable: None });
                Some(Piece::new(*origin, Body::Text(document)))
            }
        };
        self.piped.iter().map(piece_of).collect()
    }
}

/// The texts that go into one file, since the pool's memory is small.
struct LargeTexts {
    texts: Vec<Text>,
    size: u64,
    smallest: u64,
}

impl LargeTexts {
    fn hold(&mut self, piece: &Piece) -> io::Result<HeldPiece> {
        Ok(match &piece.body {
            Body::Media(content) => HeldPiece::Media(piece.origin, content.clone()),
            Body::Text(document) => HeldPiece::Text {
                origin: piece.origin,
                name: document.name.clone(),
                kind: document.kind,
                hints: document.hints,
                text: self.place(&document.text)?,
                visible: document.visible_text.as_ref().map(|text| self.place(text)).transpose()?,
                is_of_pdf: document.pdf.is_some(),
            },
        })
    }

    fn place(&mut self, text: &Text) -> io::Result<HeldText> {
        if text.size() <= self.smallest {
            return text.whole().map(HeldText::Here);
        }
        self.texts.push(text.clone());
        self.size += text.size();
        Ok(HeldText::InFile(self.size - text.size()..self.size))
    }

    fn into_file(self) -> io::Result<Option<File>> {
        match &self.texts[..] {
            // A file that was redirected to stdin can be larger than any pipe.
            _ if self.size == 0 || self.size > 2 * MAX_PIPED => Ok(None),
            [only] if let Some(file) = only.own_file() => file.try_clone().map(Some),
            texts => {
                let mut file = tempfile::tempfile()?;
                texts.iter().try_for_each(|text| io::copy(&mut text.reader(), &mut file).map(drop))?;
                Ok(Some(file))
            }
        }
    }
}
