//! The one place that every request passes. It takes a last look for secrets, looks in the cache, checks the budget
//! and counts.

mod prompt;

pub use prompt::Prompt;

use super::budget::{Budget, Load, hundredths_of_tokens};
use super::events::Events;
use super::job::Job;
use super::journal::Journal;
use super::secrecy::Secrecy;
use crate::backend::{Backend, OnProgress, Request, Role};
use crate::error::{Error, Kind, Result};
use crate::fingerprint::hash_parts;
use crate::model::{Block, Held, Progress, Reply, Setup, Usage};
use crate::prompt::message::Turn;
use crate::prompt::thinking;
use crate::text;
use blake3::Hash;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};
use std::thread;

/// A long run would repeat them without end.
const MAX_RETRY_REMARKS: usize = 6;

/// A request that has no secrets left in it, and has its share of the budget.
pub struct Cleared {
    request: Request,
    load: Load,
}

/// What a job has asked and used.
#[derive(Clone, Default)]
pub struct Tally {
    pub usage: Usage,
    pub requests: u64,
    pub cache_hits: u64,
    /// The one that answered.
    pub model: Option<String>,
    /// A request had to wait for a worker to start.
    pub went_cold: bool,
}

impl Tally {
    pub fn has_asked(&self) -> bool {
        self.requests + self.cache_hits > 0
    }
}

/// The engine's only way to the backend and to the cache.
pub struct Gateway<'a> {
    backend: &'a dyn Backend,
    job: &'a Job,
    events: &'a dyn Events,
    secrecy: &'a Secrecy,
    journal: &'a Journal<'a>,
    identity: OnceLock<Result<String>>,
    is_claude: OnceLock<bool>,
    /// Set once the budget has the model's price.
    priced: OnceLock<Result<()>>,
    accounts: Mutex<Accounts>,
    /// A request has ended.
    settled: Condvar,
}

struct Accounts {
    budget: Budget,
    tally: Tally,
    retries: usize,
    notices: Vec<String>,
}

impl<'a> Gateway<'a> {
    pub fn new(
        job: &'a Job,
        backend: &'a dyn Backend,
        events: &'a dyn Events,
        secrecy: &'a Secrecy,
        journal: &'a Journal<'a>,
    ) -> Self {
        let budget = Budget::new(&job.settings);
        let accounts = Mutex::new(Accounts { budget, tally: Tally::default(), retries: 0, notices: Vec::new() });
        Self {
            backend,
            job,
            events,
            secrecy,
            journal,
            identity: OnceLock::new(),
            is_claude: OnceLock::new(),
            priced: OnceLock::new(),
            accounts,
            settled: Condvar::new(),
        }
    }

    /// Has a worker get ready while the input is still being read.
    pub fn expect(&self) {
        self.backend.expect(&self.hidden_setup());
    }

    fn hidden_setup(&self) -> Setup {
        let setup = self.job.setup();
        Setup { system: self.secrecy.hider().hide(&setup.system), ..setup }
    }

    /// The reply's text. Under `--cache` it may be a stored one, and a new one is stored if it is `worth_keeping`.
    pub fn ask(&self, prompt: Prompt, worth_keeping: impl Fn(&str) -> bool, on_progress: OnProgress) -> Result<String> {
        if !self.job.cache {
            return Ok(self.send(prompt, on_progress)?.text);
        }
        let key = self.cache_key(prompt.clone())?;
        if let Some(reply) = self.cached(&key) {
            return Ok(reply);
        }
        let reply = self.send(prompt, on_progress)?.text;
        if worth_keeping(&reply) {
            self.store(&[(key, reply.clone())]);
        }
        Ok(reply)
    }

    fn send(&self, prompt: Prompt, on_progress: OnProgress) -> Result<Reply> {
        let cleared = self.clear(prompt)?;
        let result = self.transmit(&cleared, on_progress);
        self.settle(&cleared, &result);
        result
    }

    /// The first of a request's three steps, for a caller that takes them on different threads.
    /// Clearing requests in their order means that a limit never refuses one and pays for a later one.
    /// It waits for as long as `must_wait` says so.
    pub fn clear(&self, prompt: Prompt) -> Result<Cleared> {
        let prompt = self.without_secrets(prompt);
        let request = Request { is_metered: self.job.settings.max_cost.is_some(), ..prompt.request() };
        let load = prompt.load_of(&request);
        self.learn_price_for_limit()?;
        let must_wait = |accounts: &mut Accounts| accounts.budget.must_wait(load);
        let mut accounts = self.settled.wait_while(self.accounts(), must_wait).expect("no holder panics");
        accounts.budget.reserve(load)?;
        accounts.tally.requests += 1;
        Ok(Cleared { request, load })
    }

    /// The reply's text has no control codes, no reasoning, and no blank lines around it.
    pub fn transmit(&self, cleared: &Cleared, on_progress: OnProgress) -> Result<Reply> {
        let request = &cleared.request;
        let mut hundredths_written = 0;
        let reply = thread::scope(|scope| {
            self.backend.ask(request.clone(), &mut |progress| {
                if progress == Progress::Accepted {
                    self.prepare_journal(request.role, scope);
                }
                if let (true, Progress::Text(text)) = (request.is_metered, &progress) {
                    hundredths_written += hundredths_of_tokens(text);
                    self.accounts().budget.check_answer(cleared.load, hundredths_written / 100)?;
                }
                self.mention(&progress, request.role);
                on_progress(progress)
            })
        })?;
        let text = answer_in(&reply.text, request).map_err(|error| Error { billed: reply.usage, ..error })?;
        Ok(Reply { text, ..reply })
    }

    /// Uses the wait for the model. A slow history must not hold up text that someone is watching.
    fn prepare_journal<'scope>(&'scope self, role: Role, scope: &'scope thread::Scope<'scope, '_>) {
        if role == Role::LiveAnswer {
            // If no thread can be had, it is done before recording.
            let _ = thread::Builder::new().spawn_scoped(scope, || self.journal.prepare());
        } else {
            self.journal.prepare();
        }
    }

    /// What would be sent. No budget applies.
    pub fn preview(&self, prompt: Prompt) -> Request {
        self.without_secrets(prompt).request()
    }

    /// A hash of all that decides the answer. Nonces do not.
    pub fn cache_key(&self, prompt: Prompt) -> Result<Hash> {
        let mut prompt = self.without_secrets(prompt);
        let identity = self.identity.get_or_init(|| self.backend.identity(&prompt.setup)).clone()?;
        for turn in &mut prompt.turns {
            turn.nonce.clear();
        }
        let Request { setup, message, .. } = prompt.request();
        let blocks = message.blocks.iter().map(|block| match block {
            Block::Text(text) => text,
            Block::Media { base64, .. } => base64,
        });
        Ok(hash_parts([&identity, &setup.effort, &setup.system].into_iter().chain(blocks)))
    }

    /// A stored answer that is going to be used.
    pub fn cached(&self, key: &Hash) -> Option<String> {
        let answer = self.peek(key)?;
        self.accounts().tally.cache_hits += 1;
        Some(answer)
    }

    /// The same for planning, so it does not count as a hit.
    pub fn peek(&self, key: &Hash) -> Option<String> {
        self.journal.cached(key)
    }

    /// Whether `ask` would answer this without a request.
    pub fn is_cached(&self, prompt: &Prompt) -> Result<bool> {
        Ok(self.job.cache && self.peek(&self.cache_key(prompt.clone())?).is_some())
    }

    pub fn store(&self, answers: &[(Hash, String)]) {
        self.journal.cache(answers);
    }

    /// Keeps something of this exchange for its follow-ups, if the backend can.
    pub fn hold(&self, held: Held) {
        self.backend.hold(&self.journal.nonce, held);
    }

    /// What the exchange with this nonce left.
    pub fn held(&self, nonce: &str) -> Option<Held> {
        self.backend.held(nonce)
    }

    /// Makes every running and later request fail at once.
    pub fn cancel(&self) {
        self.backend.cancel();
    }

    /// Fails if this much more would pass `--max-total` or `--max-cost`.
    pub fn check(&self, more: Load) -> Result<()> {
        self.learn_price_for_limit()?;
        self.accounts().budget.check(more)
    }

    /// Fails if this much more would pass `--max-total`.
    pub fn check_size(&self, bytes: usize) -> Result<()> {
        self.accounts().budget.check_size(bytes)
    }

    /// Whether `--max-cost` has no room for this request until another has ended.
    pub fn must_wait(&self, load: Load) -> bool {
        self.accounts().budget.must_wait(load)
    }

    /// Such as `about $1.20`. `None` if it costs nothing, or if nobody can say.
    pub fn describe_cost(&self, load: Load) -> Option<String> {
        self.learn_price().ok()?;
        let budget = &self.accounts().budget;
        let dollars = budget.likely_cost(load);
        (dollars > 0.0).then(|| format!("{} ${dollars:.2}", if budget.is_price_assumed() { "up to" } else { "about" }))
    }

    /// Without a limit, no question waits for it.
    fn learn_price_for_limit(&self) -> Result<()> {
        if self.job.settings.max_cost.is_some() { self.learn_price() } else { Ok(()) }
    }

    fn learn_price(&self) -> Result<()> {
        let learn = || self.backend.price(&self.hidden_setup()).map(|price| self.accounts().budget.price = price);
        self.priced.get_or_init(learn).clone()
    }

    pub fn is_claude(&self) -> bool {
        *self.is_claude.get_or_init(|| self.backend.is_claude(&self.job.settings.model))
    }

    pub fn tally(&self) -> Tally {
        self.accounts().tally.clone()
    }

    /// Each text was scanned as it came in, but a value may have been found by its name only since then.
    fn without_secrets(&self, mut prompt: Prompt) -> Prompt {
        prompt.setup.system = self.secrecy.hider().hide(&prompt.setup.system);
        let mut texts = vec![&mut prompt.setup.system];
        texts.extend(prompt.turns.iter_mut().flat_map(Turn::texts_mut));
        self.secrecy.guard(texts);
        prompt
    }

    pub fn settle(&self, cleared: &Cleared, result: &Result<Reply>) {
        let usage = result.as_ref().map_or_else(|error| error.billed, |reply| reply.usage);
        let mut accounts = self.accounts();
        accounts.budget.settle(cleared.load, usage, result.is_ok());
        self.settled.notify_all();
        accounts.tally.usage += usage;
        if let Ok(reply) = result {
            accounts.tally.went_cold |= !reply.warm;
            accounts.tally.model = Some(reply.model.clone());
        }
    }

    fn mention(&self, progress: &Progress, role: Role) {
        let mut accounts = self.accounts();
        match progress {
            Progress::Queued if matches!(role, Role::Answer | Role::LiveAnswer) => {
                self.events.status("waiting for a free worker");
            }
            Progress::Retry { cause, status, attempt, delay_ms } if accounts.retries < MAX_RETRY_REMARKS => {
                accounts.retries += 1;
                let why = match status {
                    Some(status) => format!("the API answered {status} ({cause})"),
                    None => "the connection failed".into(),
                };
                self.events.remark(&format!("{why}; retry {attempt} in {:.1} s", *delay_ms as f64 / 1000.0));
            }
            Progress::Notice(notice) if !accounts.notices.contains(notice) => {
                accounts.notices.push(notice.clone());
                self.events.remark(notice);
            }
            _ => {}
        }
    }

    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        self.accounts.lock().expect("no holder panics")
    }
}

fn answer_in(reply: &str, request: &Request) -> Result<String> {
    let printable = text::strip(reply);
    let mut answer = thinking::answer_in(&printable).unwrap_or_default();
    let mut sent = request.message.blocks.iter().filter_map(Block::text);
    if thinking::has_closing_tag(answer) && !sent.any(thinking::has_closing_tag) {
        answer = thinking::after_lone_closing_tag(answer);
    }
    if answer.trim().is_empty() {
        let held = if printable.trim().is_empty() { "control codes" } else { "its reasoning" };
        return Err(Error::new(Kind::Incomplete, format!("no answer: the model's reply held only {held}")));
    }
    Ok(answer.trim_matches('\n').into())
}
