//! One job's use of history, where a failure never costs the answer.

use super::{Events, Job};
use crate::environment::Environment;
use crate::error::Result;
use crate::history::{self, Exchange, History};
use crate::prompt::message;
use crate::workspace::Place;
use blake3::Hash;
use std::sync::{Mutex, MutexGuard, Once, OnceLock};

/// Opens the history and reads git only when they are first needed.
pub struct Journal<'a> {
    /// The exchange's own nonce, under which its content and cached answers are kept.
    pub nonce: String,
    job: &'a Job,
    events: &'a dyn Events,
    env: &'a Environment,
    asked_at: i64,
    place: OnceLock<Place>,
    history: OnceLock<Mutex<Result<Option<History>>>>,
    id: OnceLock<i64>,
    preparation: Once,
    warning: Once,
}

impl<'a> Journal<'a> {
    pub fn new(job: &'a Job, events: &'a dyn Events, env: &'a Environment) -> Self {
        Self {
            nonce: message::nonce(),
            job,
            events,
            env,
            asked_at: history::now(),
            place: OnceLock::new(),
            history: OnceLock::new(),
            id: OnceLock::new(),
            preparation: Once::new(),
            warning: Once::new(),
        }
    }

    pub fn place(&self) -> &Place {
        self.place.get_or_init(|| Place::here(self.env))
    }

    /// Reads git and tidies the history, once. It is best done while the model is being waited for.
    pub fn prepare(&self) {
        self.preparation.call_once(|| {
            self.place();
            if !self.job.settings.incognito
                && let Ok(Some(history)) = &*self.history()
            {
                history.tidy(self.job.settings.retention);
            }
        });
    }

    /// All of the exchange that does not depend on how the job goes.
    pub fn blank_exchange(&self) -> Exchange {
        let job = self.job;
        Exchange {
            asked_at: self.asked_at,
            mode: job.mode(),
            model: job.settings.model.clone(),
            duration_ms: self.env.elapsed_ms(),
            place: self.place().clone(),
            terminal: history::this_terminal(),
            profile: job.settings.profile_name().map(Into::into),
            options: job.options.clone(),
            parent_id: job.parent.as_ref().and_then(|parent| parent.id),
            nonce: self.nonce.clone(),
            head: job.head.clone(),
            ..Exchange::default()
        }
    }

    /// Adds the exchange or brings it up to date, and gives its id. One that was forgotten meanwhile stays so.
    pub fn save(&self, exchange: &Exchange) -> Option<i64> {
        if self.job.settings.incognito {
            return None;
        }
        // A job that is answered from the cache never waits for the model.
        self.prepare();
        if let Some(id) = self.id.get() {
            self.with_history(|history| history.update(&Exchange { id: Some(*id), ..exchange.clone() }));
            return Some(*id);
        }
        let id = self.with_history(|history| history.record(exchange))?;
        Some(*self.id.get_or_init(|| id))
    }

    pub fn conversation(&self, id: i64) -> Option<Vec<Exchange>> {
        self.with_history(|history| history.conversation(id))
    }

    pub fn cached(&self, key: &Hash) -> Option<String> {
        let retention = self.job.settings.retention;
        if self.job.cache { self.with_history(|history| history.cached(key, retention))? } else { None }
    }

    pub fn cache(&self, answers: &[(Hash, String)]) {
        if self.job.cache && !self.job.settings.incognito && !answers.is_empty() {
            self.with_history(|history| history.cache(&self.nonce, answers));
        }
    }

    /// A failure is one warning, however often it happens.
    fn with_history<T>(&self, work: impl FnOnce(&History) -> Result<T>) -> Option<T> {
        let result = match &*self.history() {
            Ok(history) => work(history.as_ref()?),
            Err(error) => Err(error.clone()),
        };
        if let Err(error) = &result {
            self.warning.call_once(|| self.events.note(&format!("warning: {error}")));
        }
        result.ok()
    }

    fn history(&self) -> MutexGuard<'_, Result<Option<History>>> {
        let open = || match self.job.settings.incognito {
            true => History::open_existing(self.env),
            false => History::open(self.env).map(Some),
        };
        self.history.get_or_init(|| Mutex::new(open())).lock().expect("no holder panics")
    }
}
