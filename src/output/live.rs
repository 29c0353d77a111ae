//! Showing an answer while it arrives, once, even if the stream starts again.

use super::markdown::Renderer;
use super::{note, print, status};
use crate::error::{Error, Kind, Result};
use crate::prompt::fence;
use crate::text::strip;

/// Where the answer is shown.
#[derive(PartialEq)]
pub enum Surface {
    Terminal,
    /// `--stream`. What went down a pipe cannot be taken back.
    Pipe,
}

/// An answer that is being printed.
pub struct LiveAnswer {
    surface: Surface,
    /// `None` prints the text as it is.
    renderer: Option<Renderer>,
    received: String,
    shown: String,
    /// How much of the answer is known to match `shown`.
    agreed: usize,
}

impl LiveAnswer {
    pub fn new(surface: Surface, renderer: Option<Renderer>) -> Self {
        Self { surface, renderer, received: String::new(), shown: String::new(), agreed: 0 }
    }

    pub fn push(&mut self, text: &str) -> Result<()> {
        self.received.push_str(&strip(text));
        // Whether an answer is one fenced block is known only at its end.
        if self.drops_fences() && fence::may_open(&self.received) {
            return Ok(());
        }
        self.catch_up(false)
    }

    /// Wherever this text comes, none of it is markup.
    pub fn keep_verbatim(&mut self, text: &str) {
        if let Some(renderer) = &mut self.renderer {
            renderer.keep_verbatim(text);
        }
    }

    /// What comes next is compared with what was shown, and only the rest is added.
    pub fn restart(&mut self) {
        self.received.clear();
        self.agreed = 0;
    }

    /// Prints a line on stderr without tearing the answer.
    pub fn note(&mut self, text: &str) -> Result<()> {
        match (&self.surface, &mut self.renderer) {
            (Surface::Terminal, Some(renderer)) => print(renderer.step_aside())?,
            (Surface::Terminal, None) if !self.shown.is_empty() => print("\n")?,
            _ => {}
        }
        note(text);
        Ok(())
    }

    pub fn finish(mut self, answer: &str) -> Result<()> {
        self.received = if self.drops_fences() { fence::unfenced(answer) } else { answer.into() };
        self.agreed = 0;
        self.catch_up(true)?;
        self.end_line()
    }

    /// Leaves the cursor at the start of a line, for the error that follows.
    pub fn abandon(mut self) -> Result<()> {
        if self.surface == Surface::Pipe { Ok(()) } else { self.end_line() }
    }

    fn drops_fences(&self) -> bool {
        self.surface == Surface::Pipe && self.renderer.is_none()
    }

    fn catch_up(&mut self, is_final: bool) -> Result<()> {
        if self.contradicts_shown(is_final) {
            if self.surface == Surface::Pipe {
                let why = "it started again and differs from what was printed";
                return Err(Error::new(Kind::Incomplete, format!("the answer is incomplete: {why}")));
            }
            self.end_line()?;
            note("the answer above was cut off; it starts again below");
            self.shown.clear();
        }
        let answer = trimmed(&self.received);
        self.agreed = answer.len();
        let new = answer.get(self.shown.len()..).unwrap_or_default();
        if new.is_empty() {
            return Ok(());
        }
        status::hide();
        self.shown.push_str(new);
        match &mut self.renderer {
            Some(renderer) => print(renderer.push(new)),
            None => print(new),
        }
    }

    fn contradicts_shown(&self, is_final: bool) -> bool {
        let answer = trimmed(&self.received).as_bytes();
        let common = answer.len().min(self.shown.len());
        let unchecked = self.agreed.min(common)..common;
        answer[unchecked.clone()] != self.shown.as_bytes()[unchecked] || (is_final && common < self.shown.len())
    }

    fn end_line(&mut self) -> Result<()> {
        match &mut self.renderer {
            _ if self.shown.is_empty() => Ok(()),
            Some(renderer) => print(renderer.finish()),
            None => print("\n"),
        }
    }
}

/// Without the blank lines around it.
fn trimmed(answer: &str) -> &str {
    answer.trim_matches('\n')
}
