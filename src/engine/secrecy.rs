//! One job's secrets: whether they are hidden, and whether the answer gets them back.

use super::{Events, Job};
use crate::error::Result;
use crate::prompt::Form;
use crate::secrets::{self, Hider, Purpose, Restorer, Target, Vault};
use crate::text::counted;
use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};

/// The hider that all of a job's threads share, and the rules for restoring.
pub struct Secrecy {
    hider: Arc<Hider>,
    is_public: bool,
    is_json: bool,
    /// The shell, if the answer is a command.
    shell: Option<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The numbers of the placeholders that the model was given.
    sent: HashSet<u32>,
    /// The numbers up to this one are an earlier turn's.
    inherited: u32,
    is_mentioned: bool,
}

impl Secrecy {
    pub fn new(job: &Job) -> Self {
        let hider = match job.form {
            _ if job.settings.send_secrets => Hider::off(),
            Form::Verdict { .. } => Hider::new(Purpose::Gate(job.machine.clone())),
            _ => Hider::new(Purpose::Question),
        };
        if job.parent.is_some() && !job.settings.send_secrets {
            hider.inherit(Vault::of_unknown_past());
        }
        // A commit message or a review is meant for others, and an agent is another model.
        let is_public = job.form.is_gate() || job.built_in().is_some() || job.reach.folder().is_some();
        let shell = if let Form::Command { shell } = &job.form { Some(shell.clone()) } else { None };
        Self { hider: Arc::new(hider), is_public, is_json: job.form.is_json(), shell, state: Mutex::default() }
    }

    pub fn hider(&self) -> &Arc<Hider> {
        &self.hider
    }

    /// The last look at a request. A value may have become known since its texts were hidden.
    pub fn guard(&self, texts: Vec<&mut String>) {
        for text in texts {
            if let Cow::Owned(hidden) = self.hider.hide_known(text) {
                *text = hidden;
            }
            self.state().sent.extend(secrets::numbers_in(text));
        }
    }

    /// The answer as the user gets it. It fails if a placeholder in it should have had a value, and has none.
    pub fn answer(&self, reply: &str, events: &dyn Events) -> Result<String> {
        let mut answer = String::new();
        self.extend_answer(&mut answer, reply, events).map(|()| answer)
    }

    /// As `answer`, for a reply that comes in pieces.
    pub fn extend_answer(&self, answer: &mut String, piece: &str, events: &dyn Events) -> Result<()> {
        let was_sent = &|number| self.state().sent.contains(&number);
        let on_value = &|value: &str| events.keep_verbatim(value);
        Restorer { vault: &self.hider.vault(), target: self.target(), was_sent, on_value }.extend(answer, piece)
    }

    /// The answer about a record, which may hold only the secrets of these texts.
    pub fn answer_for_record(&self, answer: &str, sent: &[&str]) -> Result<String> {
        let was_sent = &|number| sent.iter().any(|text| secrets::mentions(text, number));
        Restorer { vault: &self.hider.vault(), target: self.target(), was_sent, on_value: &|_| {} }.restore(answer)
    }

    fn target(&self) -> Target<'_> {
        match &self.shell {
            _ if self.is_public => Target::Public,
            Some(shell) => Target::Command { shell },
            None if self.is_json => Target::Json,
            None => Target::Text,
        }
    }

    /// For text that is not printed as an answer. It stays as it is if a placeholder can't be restored.
    pub fn restore_unchecked(&self, text: &str, target: Target) -> String {
        let restorer = Restorer { vault: &self.hider.vault(), target, was_sent: &|_| true, on_value: &|_| {} };
        restorer.restore(text).unwrap_or_else(|_| text.into())
    }

    /// A placeholder is no valid URL or key, so a schema checks the real values.
    pub fn restore_for_check(&self, json: &str) -> String {
        self.restore_unchecked(json, Target::Json)
    }

    /// How much of a streaming reply can be restored now.
    pub fn settled_length(&self, reply: &str) -> usize {
        if self.hider.vault().is_empty() { reply.len() } else { secrets::settled_length(reply) }
    }

    /// Whether a placeholder of this job or conversation is in the text.
    pub fn stands_in(&self, text: &str) -> bool {
        secrets::numbers_in(text).any(|number| self.hider.vault().has_secret(number))
    }

    /// Goes on from an earlier turn, so that its placeholders keep their meaning.
    pub fn inherit(&self, vault: Vault) {
        self.state().inherited = vault.last_number();
        self.hider.inherit(vault);
    }

    /// `None` if there is nothing in it.
    pub fn vault(&self) -> Option<Vault> {
        self.hider.vault().for_follow_up(|number| self.state().sent.contains(&number))
    }

    /// Says once how many were replaced in what was sent. `when` is added to that, as in " so far".
    pub fn mention(&self, events: &dyn Events, when: &str) {
        let vault = self.hider.vault();
        let mut state = self.state();
        if state.is_mentioned || state.sent.is_empty() {
            return;
        }
        let count = vault.count_sent(state.inherited, |number| state.sent.contains(&number));
        if count > 0 {
            state.is_mentioned = true;
            events
                .remark(&format!("replaced {}{when}; --send-secrets sends the real values", counted(count, "secret")));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}
