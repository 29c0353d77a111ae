//! Handing an outcome over: printing it, passing a gate's input on, or running a command.

use super::caller::Caller;
use super::presenter::{Presenter, Shown};
use super::shell;
use crate::cli::{Asking, Handover};
use crate::engine::envelope::Envelope;
use crate::engine::{Answer, Job, Judgement, Outcome, Product};
use crate::error::{Error, Exit, Kind, Result};
use crate::model::Verdict;
use crate::output;
use crate::output::terminal::{Terminal, declined, size_warning};
use crate::prompt::{Form, fence};
use crate::text::reveal;

/// An outcome, with all that decides what becomes of it.
pub struct Delivery<'a> {
    pub caller: &'a Caller<'a>,
    pub asking: &'a Asking,
    pub job: &'a Job,
    pub outcome: &'a Outcome,
}

impl Delivery<'_> {
    /// All that needs nobody's approval.
    pub fn print(&self, presenter: Presenter) -> Result<()> {
        match (&self.outcome.product, presenter.into_shown()) {
            (Ok(Product::Records(summary)), Shown::Records(printer)) => printer.finish(summary),
            (Ok(Product::Answer(answer)), Shown::Answer(live)) => live.finish(&answer.text),
            (Err(error), _) if error.kind == Kind::StdoutClosed => Ok(()),
            (Err(_), Shown::Answer(live)) => live.abandon(),
            _ if self.caller.presentation.json => output::print(Envelope::of(self.outcome).line()),
            (Ok(Product::Judgement(judgement)), _) => self.print_judgement(judgement),
            (Ok(Product::Answer(answer)), _) if !self.needs_approval() => self.print_answer(answer),
            _ => Ok(()),
        }
    }

    /// What is left after that. It may replace this process with a command.
    pub fn act_on(&self, product: &Product) -> Result<Exit> {
        match (product, self.asking.then()) {
            (Product::Judgement(Judgement { is_open: true, bytes, .. }), Some(command)) => {
                return shell::run_with_input(command, bytes);
            }
            (Product::Answer(answer), _) if self.offers_command() => {
                return shell::offer(self.caller, self.asking, self.job, &answer.text);
            }
            (Product::Answer(answer), _) if self.needs_approval() => {
                confirm(&fence::unfenced(&answer.text))?;
                self.print_answer(answer)?;
            }
            _ => {}
        }
        Ok(product.exit())
    }

    fn offers_command(&self) -> bool {
        matches!(self.job.form, Form::Command { .. })
            && self.caller.env.stdout_is_terminal
            && !self.caller.presentation.json
    }

    fn needs_approval(&self) -> bool {
        self.offers_command() || (self.asking.handover == Handover::Approved && !self.caller.env.stdout_is_terminal)
    }

    fn print_answer(&self, answer: &Answer) -> Result<()> {
        // Rendering would take the signs in a restored secret for markup.
        let has_secrets = self.caller.renders() && answer.text != self.outcome.exchange.answer;
        let is_verbatim = has_secrets || !matches!(self.job.form, Form::Prose);
        print_text(self.caller, self.job.settings.color, &answer.text, is_verbatim)
    }

    fn print_judgement(&self, judgement: &Judgement) -> Result<()> {
        if self.asking.is_quiet() {
            return Ok(());
        }
        let state = if judgement.verdict == Verdict::Unknown { "undecided" } else { judgement.verdict.word() };
        output::note(format!("{state}: {}", judgement.reason).trim_end_matches([':', ' ']));
        if judgement.is_open && self.asking.then().is_none() { output::print(&judgement.bytes) } else { Ok(()) }
    }
}

/// Prose is rendered on a terminal, and loses a lone fence in a pipe.
pub fn print_text(caller: &Caller, color: bool, text: &str, is_verbatim: bool) -> Result<()> {
    if caller.renders() && !is_verbatim {
        let mut renderer = caller.renderer(color);
        return output::print(renderer.push(&format!("{text}\n")) + &renderer.finish());
    }
    let text = if is_verbatim || caller.env.stdout_is_terminal { text.into() } else { fence::unfenced(text) };
    output::print(format!("{}\n", text.trim_end_matches('\n')))
}

/// Fails before anything is spent if `-i` would have nobody to ask.
pub fn check_terminal() -> Result<Terminal> {
    Terminal::open().ok_or_else(|| Error::usage("cannot ask for approval: there is no terminal"))
}

fn confirm(text: &str) -> Result<()> {
    let mut terminal = check_terminal()?;
    terminal.say(&format!("{}\n", reveal(text)))?;
    if terminal.confirm(&format!("{}Send it down the pipe?", size_warning(text)))? { Ok(()) } else { Err(declined()) }
}
