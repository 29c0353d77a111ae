//! What the engine is given.

use crate::config::Settings;
use crate::error::Error;
use crate::history::{Exchange, Mode, Options};
use crate::input::Stream;
use crate::model::Setup;
use crate::prompt::message::Turn;
use crate::prompt::recipes::{BuiltIn, Recipe};
use crate::prompt::{Form, system};
use crate::records::Format;
use crate::secrets::Machine;
use crate::workspace::{Reach, files::Choice};
use std::path::PathBuf;

/// What to ask, and how.
pub struct Job {
    pub settings: Settings,
    /// `None` if stdin is the question, or a recipe says it all.
    pub question: Option<String>,
    /// What the front end adds to the question, such as the command that failed.
    pub circumstances: Option<String>,
    pub recipe: Option<Recipe>,
    /// Why the recipe of the conversation that this follows up on cannot be used any more.
    pub lost_recipe: Option<Error>,
    pub form: Form,
    /// `None` for a single question.
    pub records: Option<RecordOptions>,
    /// The exchange that this one follows up on.
    pub parent: Option<Exchange>,
    /// What a follow-up on this one will take over.
    pub options: Options,
    /// The first line of every message.
    pub head: String,
    pub reach: Reach,
    /// What a shell could run, open or expand here, which a gate must see.
    pub machine: Machine,
    /// `None` for UTF-8, or whatever a byte-order mark names.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub table_hints: crate::table::Hints,
    pub cache: bool,
    /// Report the answer's text while it arrives. Only a single prose answer can be.
    pub stream: bool,
}

/// How to read the input as records, and which of them to ask about.
pub struct RecordOptions {
    pub format: Format,
    pub fields: Vec<String>,
    pub against: Option<String>,
    pub sample: Option<usize>,
}

/// What to ask about. Nothing has been read yet.
#[derive(Default)]
pub struct Input {
    pub piped: Option<Piped>,
    /// Files, folders and patterns to attach.
    pub paths: Vec<PathBuf>,
    /// A file that needs no search. A question attaches it, and a run over records reads those from it.
    pub chosen: Option<Choice>,
}

/// The content that comes beside the question.
pub enum Piped {
    /// stdin, or what stands in for it.
    Stream(Stream),
    /// The same, for a gate that will pass its bytes on.
    StreamToPassOn(Stream),
    /// What a command printed. It is known to be a log, and may be empty.
    Output(Stream),
}

impl Piped {
    pub fn into_stream(self) -> Stream {
        match self {
            Self::Stream(stream) | Self::StreamToPassOn(stream) | Self::Output(stream) => stream,
        }
    }
}

impl Job {
    /// In words or as a recipe.
    pub fn has_question(&self) -> bool {
        self.question.is_some() || self.recipe.is_some()
    }

    pub(super) fn mode(&self) -> Mode {
        match &self.records {
            Some(_) => Mode::Each,
            None if self.form.is_gate() => Mode::Gate,
            None => Mode::Ask,
        }
    }

    pub(super) fn built_in(&self) -> Option<&'static BuiltIn> {
        self.recipe.as_ref()?.built_in
    }

    /// The question as the model and history get it. `None` if stdin is the question.
    pub(super) fn full_question(&self) -> Option<String> {
        let mut question = match &self.recipe {
            None => self.question.clone()?,
            Some(recipe) => {
                let for_gate =
                    if self.form.is_gate() { self.built_in().and_then(|own| own.gate_question) } else { None };
                let asked = self.question.as_deref().or(for_gate).unwrap_or_default();
                format!("[recipe: {}] {asked}", recipe.name).trim_end().into()
            }
        };
        if let Some(circumstances) = &self.circumstances {
            question = format!("{question}\n\n{circumstances}");
        }
        Some(question)
    }

    pub(super) fn setup(&self) -> Setup {
        let style = self.settings.system.as_deref();
        let recipe = self.recipe.as_ref().map(|recipe| recipe.prompt.as_str());
        self.settings.setup(match &self.records {
            Some(_) => system::for_records(style, recipe, &self.form),
            None => system::for_question(style, recipe, &self.form),
        })
    }

    /// A turn with a fresh nonce, and no content yet.
    pub(super) fn turn(&self, question: &str) -> Turn {
        Turn { head: self.head.clone(), question: question.into(), ..Turn::fresh() }
    }
}
