//! Who called, and how they want things shown.

use crate::cli::Presentation;
use crate::config::{Overrides, Settings};
use crate::environment::Environment;
use crate::error::Result;
use crate::output::{self, markdown::Renderer};

/// What every command has to go by.
pub struct Caller<'a> {
    pub env: &'a Environment,
    pub overrides: Overrides,
    pub presentation: Presentation,
}

impl Caller<'_> {
    pub fn settings(&self) -> Result<Settings> {
        Settings::load(&self.overrides, self.env)
    }

    /// `setting` is whether colour is wanted at all.
    pub fn colors(&self, setting: bool) -> bool {
        setting && (self.env.stdout_is_terminal || self.presentation.color_in_pipe)
    }

    pub fn renders(&self) -> bool {
        let on_terminal = self.env.stdout_is_terminal && !self.env.terminal_is_dumb();
        let Presentation { json, raw, color_in_pipe } = self.presentation;
        (on_terminal || color_in_pipe) && !raw && !json
    }

    /// `color` is the setting.
    pub fn renderer(&self, color: bool) -> Renderer {
        let (width, height) = output::size_of(rustix::stdio::stdout());
        Renderer::new(width, self.env.stdout_is_terminal.then_some(height), self.colors(color))
    }

    /// For qq's own listings. A broken config is no reason to withhold them.
    pub fn print_styled(&self, text: &str) -> Result<()> {
        let setting = self.settings().map_or(self.env.wants_color(), |settings| settings.color);
        output::print_styled(text, self.colors(setting))
    }
}
