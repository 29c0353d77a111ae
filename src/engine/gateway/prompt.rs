//! A request before it is composed, and how large it will be.

use crate::backend::{Request, Role};
use crate::engine::budget::{self, Load, Output};
use crate::model::Setup;
use crate::prompt::message::{self, Turn};

/// For a question, or the notes on one part.
const ANSWER: Output = Output { likely: 300, long: 4000 };

/// A request whose turns have been scanned for secrets. Its system prompt has not.
#[derive(Clone)]
pub struct Prompt {
    pub setup: Setup,
    /// The last one is answered.
    pub turns: Vec<Turn>,
    pub role: Role,
    /// A later request may start with this many of the turns.
    pub shared_turns: usize,
    /// For `--max-cost`.
    pub output: Output,
}

impl Prompt {
    pub fn new(setup: Setup, turns: Vec<Turn>, role: Role) -> Self {
        Self { setup, turns, role, shared_turns: 0, output: ANSWER }
    }

    pub fn load(&self) -> Load {
        self.load_of(&self.request())
    }

    pub(super) fn load_of(&self, request: &Request) -> Load {
        let mut load = Load::request(self.output);
        load += Load::of_text(&request.setup.system);
        for (index, block) in request.message.blocks.iter().map(Load::of_block).enumerate() {
            load += block;
            if index < request.message.shared_blocks {
                load += budget::cache_write(block);
            }
        }
        load
    }

    pub(super) fn request(&self) -> Request {
        let message = message::compose(&self.turns, self.shared_turns);
        Request { setup: self.setup.clone(), message, role: self.role, is_metered: false }
    }
}
