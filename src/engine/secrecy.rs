//! One job's secrets: whether they are hidden, and whether the answer gets them back.

use super::{Events, Job};
use crate::prompt::Form;
use crate::records::Subject;
use crate::secrets::{self, Purpose, Vault};
use crate::text::counted;
use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard};

/// The vault that all of a job's threads share, and the rules for using it.
pub struct Secrecy {
    /// `None` under `--send-secrets`.
    purpose: Option<Purpose>,
    restores: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    vault: Vault,
    /// How many of its secrets the user was told of in an earlier turn.
    inherited: usize,
    is_mentioned: bool,
}

impl Secrecy {
    pub fn new(job: &Job) -> Self {
        let purpose = match job.form {
            _ if job.settings.send_secrets => None,
            // A value that goes back into a command must hold no shell syntax either.
            Form::Verdict { .. } | Form::Command { .. } => Some(Purpose::Gate),
            _ => Some(Purpose::Question),
        };
        // A commit message or a review is meant for others.
        let restores = !job.form.is_gate() && job.built_in().is_none();
        Self { purpose, restores, state: Mutex::default() }
    }

    /// A copy for text that is searched but not sent, whose findings are not the job's.
    pub fn scratch(&self) -> Self {
        let state = State { vault: self.state().vault.clone(), ..State::default() };
        Self { state: Mutex::new(state), ..*self }
    }

    pub fn hide(&self, text: &str) -> String {
        self.hidden(text).into_owned()
    }

    pub fn hide_in_place(&self, text: &mut String) {
        if let Cow::Owned(hidden) = self.hidden(text) {
            *text = hidden;
        }
    }

    /// A secret that one text gives away is hidden in the others too, whatever their order.
    pub fn hide_all(&self, mut texts: Vec<&mut String>) {
        // Those before this index were hidden before the last secret was known.
        let mut last_with_news = 0;
        for (index, text) in texts.iter_mut().enumerate() {
            let known = self.state().vault.count();
            self.hide_in_place(text);
            if self.state().vault.count() > known {
                last_with_news = index;
            }
        }
        for text in &mut texts[..last_with_news] {
            self.hide_in_place(text);
        }
    }

    fn hidden<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.purpose {
            Some(purpose) => self.state().vault.hide(text, purpose),
            None => Cow::Borrowed(text),
        }
    }

    /// The answer as the user gets it.
    pub fn restore(&self, answer: &str, is_json: bool) -> String {
        match is_json {
            _ if !self.restores => answer.into(),
            true => self.restore_for_check(answer),
            false => self.state().vault.restore(answer).into_owned(),
        }
    }

    /// The answer about a record, which may have been sent as a JSON value, with its secrets escaped.
    pub fn restore_for_record(&self, answer: &str, is_json: bool, subject: &Subject) -> String {
        if self.restores && !is_json && matches!(subject, Subject::Json(_)) {
            return self.state().vault.restore_from_json(answer).into_owned();
        }
        self.restore(answer, is_json)
    }

    /// A placeholder is no valid URL or key, so a schema checks the real values.
    pub fn restore_for_check(&self, json: &str) -> String {
        self.state().vault.restore_in_json(json).into_owned()
    }

    /// Whether a placeholder of this job or conversation is in the text.
    pub fn stands_in(&self, text: &str) -> bool {
        secrets::has_placeholder(text) && self.state().vault.restore(text) != text
    }

    /// Goes on from an earlier turn, so that its placeholders keep their meaning.
    pub fn inherit(&self, vault: Vault) {
        *self.state() = State { inherited: vault.count(), vault, is_mentioned: false };
    }

    /// `None` if there is nothing in it.
    pub fn vault(&self) -> Option<Vault> {
        let vault = &self.state().vault;
        if vault.count() > 0 { Some(vault.clone()) } else { None }
    }

    /// Says how many were replaced, once. `when` is added to that, as in " so far".
    pub fn mention(&self, events: &dyn Events, when: &str) {
        let mut state = self.state();
        let count = state.vault.count() - state.inherited;
        if count > 0 && !state.is_mentioned {
            state.is_mentioned = true;
            events
                .remark(&format!("replaced {}{when}; --send-secrets sends the real values", counted(count, "secret")));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}
