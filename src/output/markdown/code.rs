//! Fenced code: no margin and no wrapping, so that it can be copied, in the terminal's own colours.

use super::screen::Screen;
use crate::output::{ACCENT, paint};
use crate::prompt::fence::Fence;
use anstyle::{Ansi256Color, AnsiColor, Color, Style};
use std::sync::LazyLock;
use syntect::easy::HighlightLines;
use syntect::highlighting::Theme;
use syntect::parsing::SyntaxSet;
use two_face::theme::EmbeddedThemeName;
use unicode_width::UnicodeWidthStr;

/// Grammars are slow on long input, so only this much of an answer is highlighted.
pub const HIGHLIGHT_BUDGET: usize = 64 << 10;
const MAX_HIGHLIGHTED_LINE: usize = 1000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static THEME: LazyLock<Theme> = LazyLock::new(|| two_face::theme::extra().get(EmbeddedThemeName::Ansi).clone());

/// A fenced block that has not been closed yet.
pub struct CodeBlock {
    fence: Fence,
    color: bool,
    needs_grammar: bool,
    /// Loaded at the first whole line, so that text is on screen before any grammar is read.
    highlighter: Option<HighlightLines<'static>>,
    /// How much of the unfinished line has been written.
    written: usize,
}

// SAFETY: the highlighter's only raw pointers are Oniguruma's match buffers, which it owns alone.
// They are plain heap memory, tied to no thread.
unsafe impl Send for CodeBlock {}

impl CodeBlock {
    pub fn new(fence: Fence, color: bool) -> Self {
        Self { color, needs_grammar: color && !fence.language.is_empty(), fence, highlighter: None, written: 0 }
    }

    pub fn show(&mut self, line: &str, screen: &mut Screen) {
        if screen.repaints() && (self.written > 0 || !self.fence.may_be_closed_by(line)) {
            let code = self.fence.code(line);
            screen.write(&code[self.written..]);
            self.written = code.len();
        }
    }

    pub fn step_aside(&mut self, screen: &mut Screen) {
        if std::mem::take(&mut self.written) > 0 {
            screen.write("\n");
        }
    }

    /// Returns whether the block goes on.
    pub fn end_line(&mut self, line: &str, width: usize, budget: &mut usize, screen: &mut Screen) -> bool {
        if self.fence.is_closed_by(line) {
            return false;
        }
        let code = self.fence.code(line);
        let written = std::mem::take(&mut self.written);
        *budget = budget.saturating_sub(code.len());
        let highlighted = if *budget > 0 && code.len() <= MAX_HIGHLIGHTED_LINE { self.highlight(code) } else { None };
        let is_on_one_row = || code[..written].replace('\t', "        ").width() <= width;
        match highlighted {
            Some(highlighted) if written == 0 => screen.write(&highlighted),
            Some(highlighted) if is_on_one_row() => screen.write(&format!("\r{highlighted}")),
            _ => screen.write(&code[written..]),
        }
        screen.write("\n");
        true
    }

    fn highlight(&mut self, code: &str) -> Option<String> {
        if std::mem::take(&mut self.needs_grammar) {
            let language = match self.fence.language.as_str() {
                "shell" | "console" => "sh",
                other => other,
            };
            self.highlighter =
                SYNTAXES.find_syntax_by_token(language).map(|syntax| HighlightLines::new(syntax, &THEME));
        }
        let line = format!("{code}\n");
        let Some(highlighter) = &mut self.highlighter else { return self.color.then(|| paint(ACCENT, code)) };
        let spans = highlighter.highlight_line(&line, &SYNTAXES).ok()?;
        Some(
            spans
                .iter()
                .map(|(style, text)| paint(palette_style(style.foreground), text.trim_end_matches('\n')))
                .collect(),
        )
    }
}

/// The theme gives a palette index in `r` when `a` is 0, and otherwise means the default colour.
fn palette_style(color: syntect::highlighting::Color) -> Style {
    let basic = Ansi256Color(color.r).into_ansi().filter(|basic| color.a == 0 && *basic != AnsiColor::Black);
    Style::new().fg_color(basic.map(Color::Ansi))
}
