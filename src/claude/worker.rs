//! The conversation with one worker: start, bind, ask, cancel and clear.

use super::process::{GRACE, Process};
use super::silence::{Finding, SILENCE, Silence};
use super::{Launch, OLDEST_VERSION, ReplyBuilder, account::Account, usage_limit::Standing};
use super::{cut_prompt, failure, inspect, key_file, lines, models, prices, renewal, reply_builder};
use crate::error::{Error, Kind, Result};
use crate::model::{Message, Price, Progress, Reply, Setup, Timing, Usage};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;
use std::time::Duration;
use tokio::time::{Instant, timeout};

const START_LIMIT: Duration = Duration::from_secs(60);
const CONTROL_LIMIT: Duration = Duration::from_secs(10);
const INTERRUPT_LIMIT: Duration = Duration::from_secs(2);
const INTERRUPT_PAUSE: Duration = Duration::from_millis(250);
/// Hardly any server closes an idle connection sooner.
const SURELY_OPEN: Duration = Duration::from_secs(5);
/// Where counting tokens fails, older releases send a billed request instead.
const COUNTS_FOR_FREE_SINCE: [u32; 3] = [2, 1, 358];

/// Why a question got no answer.
pub enum Failure {
    /// The API never saw the message, so another worker may take it.
    Unsent(Error),
    Final(Error),
}

/// Each step sets this before it waits, because the caller may abandon it at any `await`.
#[derive(PartialEq)]
enum State {
    Starting,
    /// It has been asked nothing since it started or was cleared.
    Clean,
    Answering,
    /// It holds a conversation, and is doing nothing.
    Answered,
    Unusable,
}

/// One Claude Code process, which answers one question at a time.
pub struct Worker {
    pub version: String,
    pub account: Account,
    process: Process,
    launch: Launch,
    started_with: Setup,
    state: State,
    /// Known once it is bound.
    model: Option<String>,
    price: Option<Price>,
    key_generation: u64,
    has_been_cleared: bool,
    standing: Standing,
    /// Claude Code's words, if it has replaced a model that the organisation does not allow.
    restriction: Option<String>,
    /// What the running or the last question used, once its `result` has come.
    used: Usage,
    /// When it last had to do with the API.
    last_contact: Option<Instant>,
}

impl Worker {
    pub fn spawn(launch: &Launch, setup: &Setup, folder: &Path) -> Result<Self> {
        Ok(Self {
            version: String::new(),
            account: Account::default(),
            process: Process::spawn(launch, setup, folder)?,
            launch: launch.clone(),
            started_with: setup.clone(),
            state: State::Starting,
            model: None,
            price: None,
            key_generation: key_file::generation(launch.key_file.as_ref()),
            has_been_cleared: false,
            standing: Standing::default(),
            restriction: None,
            used: Usage::default(),
            last_contact: None,
        })
    }

    pub fn pid(&self) -> u32 {
        self.process.pid
    }

    /// A reply that holds only the model that it asks for, with any alias resolved, and its price.
    pub fn model(&self) -> Option<Reply> {
        Some(Reply { model: self.model.clone()?, price: self.price, ..Reply::default() })
    }

    /// Waits until the worker is up, and checks its version before any text can be sent.
    pub async fn start(&mut self) -> Result<()> {
        let reply = self.control(lines::version_request(), START_LIMIT).await;
        self.state = State::Unusable;
        self.version = reply?["response"]["version"].as_str().unwrap_or("an unknown version").into();
        if self.is_older_than(OLDEST_VERSION) {
            return Err(failure::too_old(&self.version));
        }
        self.state = State::Clean;
        Ok(())
    }

    fn is_older_than(&self, version: [u32; 3]) -> bool {
        let numbers: Vec<u32> = self.version.split(['.', '-', '+', ' ']).map_while(|part| part.parse().ok()).collect();
        numbers[..] < version[..]
    }

    /// Opens the connection to the API ahead of a question. The reply is not waited for, and holds no question up.
    pub async fn connect(&mut self) {
        let is_open = self.last_contact.is_some_and(|contact| contact.elapsed() < SURELY_OPEN);
        if is_open || !self.launch.allows_early_connection() || self.is_older_than(COUNTS_FOR_FREE_SINCE) {
            return;
        }
        self.last_contact = Some(Instant::now());
        self.process.send(lines::control(lines::context_usage_request())).await;
    }

    /// Sets the system prompt, which works only once. Later calls do nothing.
    pub async fn bind(&mut self, setup: &Setup) -> Result<()> {
        if self.model.is_some() {
            return Ok(());
        }
        self.state = State::Unusable;
        let reply = self.command(json!({"subtype": "initialize", "systemPrompt": [setup.system]})).await?;
        self.account = Account::deserialize(&reply["account"]).unwrap_or_default();
        if setup.model != self.started_with.model {
            self.set_model(&setup.model).await?;
        }
        if setup.effort != self.started_with.effort {
            self.command(json!({"subtype": "apply_flag_settings", "settings": {"effortLevel": setup.effort}})).await?;
        }
        let settings = self.command(json!({"subtype": "get_settings"})).await?;
        // `--model` gives way to an organisation's list in silence, while `set_model` fails.
        let has_list = ["availableModels", "deniedModels"].iter().any(|key| settings["effective"][key].is_array());
        if has_list && models::is_alias(&setup.model) {
            self.set_model(&setup.model).await?;
        }
        if settings["applied"]["effort"].is_null() {
            self.limit_thinking(&setup.effort).await?;
        }
        let model = settings["applied"]["model"].as_str().unwrap_or(&setup.model);
        self.price = prices::listed(&reply["models"], model, &setup.model);
        self.model = Some(model.into());
        self.state = State::Clean;
        Ok(())
    }

    async fn set_model(&mut self, alias: &str) -> Result<()> {
        let reply = self.control(json!({"subtype": "set_model", "model": alias}), CONTROL_LIMIT).await?;
        accepted(reply).map(drop).map_err(|why| failure::switched_model(&why))
    }

    /// For the older models, which know no effort. A profile may set the budget itself.
    async fn limit_thinking(&mut self, effort: &str) -> Result<()> {
        if let Some(budget) = models::thinking_budget(effort)
            && !self.launch.variables.contains_key("MAX_THINKING_TOKENS")
        {
            self.command(json!({"subtype": "set_max_thinking_tokens", "max_thinking_tokens": budget})).await?;
        }
        Ok(())
    }

    /// Whether the user may have logged in again in a way that `Launch::identity` does not show.
    pub fn has_outdated_key(&self) -> bool {
        self.account.is_from_key_file() && self.key_generation != key_file::generation(self.launch.key_file.as_ref())
    }

    /// Dropping the future abandons the question; `reset` then cancels it at the API.
    pub async fn ask(
        &mut self,
        message: &Message,
        mut report: impl FnMut(Progress),
    ) -> std::result::Result<Reply, Failure> {
        self.send_question(message).await.map_err(Failure::Unsent)?;
        let mut builder = ReplyBuilder::new(message, self.model.as_deref().unwrap_or_default());
        let asked = Instant::now();
        let mut first_text = None;
        let mut report = |progress: Progress| {
            if matches!(progress, Progress::Text(_)) {
                first_text.get_or_insert_with(Instant::now);
            }
            report(progress);
        };
        let text = match self.follow(&mut builder, &mut report).await {
            Ok(text) => text,
            Err(Failure::Final(error)) => return Err(Failure::Final(self.wind_up(error).await)),
            Err(unsent) => return Err(unsent),
        };
        if let Err(error) = cut_prompt::check(message, builder.model(), builder.tokens_read()) {
            return Err(Failure::Final(self.wind_up(error).await));
        }
        if let Some(notice) = self.standing.notice(self.zone()) {
            report(Progress::Notice(notice));
        }
        let first_text = first_text.unwrap_or_else(Instant::now);
        let timing = Timing { wait: first_text - asked, writing: first_text.elapsed() };
        Ok(Reply { text, model: builder.model().into(), usage: self.used, timing, ..Reply::default() })
    }

    async fn send_question(&mut self, message: &Message) -> Result<()> {
        let cached_blocks = if self.launch.allows_cache_marks() { message.shared_blocks } else { 0 };
        // Clearing leaves notes ahead of the next message, and the cache needs the same start every time.
        if cached_blocks > 0 && !self.has_been_cleared {
            self.clear().await?;
        }
        self.state = State::Unusable;
        self.used = Usage::default();
        if timeout(SILENCE, self.process.send(lines::question(message, cached_blocks))).await.is_err() {
            return Err(self.end_frozen("it does not read its input"));
        }
        self.state = State::Answering;
        Ok(())
    }

    /// Feeds events to the builder until that has the whole text, or something has gone wrong.
    async fn follow(
        &mut self,
        builder: &mut ReplyBuilder,
        report: &mut impl FnMut(Progress),
    ) -> std::result::Result<String, Failure> {
        let mut silence = Silence::default();
        loop {
            let Ok(event) = timeout(SILENCE, self.event()).await else {
                self.look_into(&mut silence, report).await?;
                continue;
            };
            let Some(event) = event else {
                let is_unsent = silence.is_question_unread(self.process.has_unread_input());
                let error = self.death(Kind::Crashed).await;
                return Err(if is_unsent { Failure::Unsent(error) } else { Failure::Final(error) });
            };
            silence.hear(event["type"].as_str().unwrap_or_default());
            if let Some(words) = &self.restriction {
                return Err(Failure::Final(failure::switched_model(words)));
            }
            if let Some(outcome) = builder.take(&event, report) {
                return outcome.map_err(Failure::Final);
            }
        }
    }

    async fn look_into(
        &mut self,
        silence: &mut Silence,
        report: &mut impl FnMut(Progress),
    ) -> std::result::Result<(), Failure> {
        match silence.look(self.process.has_unread_input()) {
            Finding::NeverRead => return Err(Failure::Unsent(self.end_frozen("it does not read its input"))),
            Finding::Frozen => return Err(Failure::Final(self.end_frozen("it stopped in the middle of the answer"))),
            _ if inspect::is_stuck_connecting(self.pid()) => {
                let error = Error::new(Kind::Unreachable, "cannot reach the API: its host does not reply");
                return Err(Failure::Final(error));
            }
            Finding::Stalled(so_far) => {
                report(Progress::Notice(format!("the API has sent nothing for {} s; still waiting", so_far.as_secs())));
            }
            Finding::Slow => {}
        }
        self.process.send(lines::control(lines::version_request())).await;
        Ok(())
    }

    /// Stops a question that has failed, and adds what only the worker knows: the bill and the usage limit.
    async fn wind_up(&mut self, mut error: Error) -> Error {
        self.interrupt().await;
        error.billed = self.used;
        if self.standing.is_reached() && [Kind::RateLimited, Kind::UsageLimit].contains(&error.kind) {
            error.kind = Kind::UsageLimit;
            if !error.message.contains("reset") {
                error.message += &self.standing.reset(self.zone()).unwrap_or_default();
            }
        }
        error
    }

    /// Cancels a running question and forgets the conversation. After an error, retire the worker.
    pub async fn reset(&mut self) -> Result<()> {
        self.interrupt().await;
        match self.state {
            State::Clean => Ok(()),
            State::Answered => self.clear().await,
            _ => Err(not_cleared()),
        }
    }

    async fn clear(&mut self) -> Result<()> {
        self.state = State::Unusable;
        if self.account.is_from_key_file() {
            key_file::expect_own_write(self.launch.key_file.clone().into());
        }
        let is_confirmed = async {
            self.process.send(lines::clear()).await;
            let first = self.next_of(&["conversation_reset", "result"]).await;
            first.is_some_and(|event| event["type"] != "result") && self.next_of(&["result"]).await.is_some()
        };
        if timeout(CONTROL_LIMIT, is_confirmed).await != Ok(true) {
            return Err(not_cleared());
        }
        self.state = State::Clean;
        self.has_been_cleared = true;
        Ok(())
    }

    /// Resolves if the process ends while it has nothing to do. Safe to cancel.
    pub async fn ended(&mut self) {
        while self.event().await.is_some() {}
    }

    pub async fn retire(mut self) {
        self.interrupt().await;
        // A renewal begins during the start, and cannot be seen before that.
        if self.state == State::Starting {
            let _ = timeout(GRACE, self.next_of(&["control_response"])).await;
        }
        let config_folder = self.launch.config_folder.clone();
        tokio::select! {
            () = renewal::finished(config_folder.as_ref()) => {}
            () = self.ended() => {}
        }
        self.process.retire().await;
    }

    /// An interrupt that comes before the turn has begun does nothing, so it is repeated.
    async fn interrupt(&mut self) {
        let give_up = Instant::now() + INTERRUPT_LIMIT;
        while self.state == State::Answering {
            let attempt = async {
                self.process.send(lines::control(json!({"subtype": "interrupt"}))).await;
                self.next_of(&["result"]).await
            };
            match timeout(INTERRUPT_PAUSE, attempt).await {
                Ok(Some(_)) => {}
                Err(_) if Instant::now() < give_up => {}
                _ => self.state = State::Unusable,
            }
        }
    }

    async fn command(&mut self, request: Value) -> Result<Value> {
        let reply = self.control(request, CONTROL_LIMIT).await?;
        accepted(reply).map_err(|why| Error::new(Kind::ClaudeStart, format!("Claude Code refused qq's set-up: {why}")))
    }

    async fn control(&mut self, request: Value, limit: Duration) -> Result<Value> {
        let exchange = async {
            self.process.send(lines::control(request)).await;
            self.next_of(&["control_response", "result"]).await
        };
        match timeout(limit, exchange).await {
            Ok(Some(event)) if event["type"] == "result" => {
                Err(Error { kind: Kind::ClaudeStart, ..failure::of_result(&event, "") })
            }
            Ok(Some(mut event)) => Ok(event["response"].take()),
            Ok(None) => Err(self.death(Kind::ClaudeStart).await),
            Err(_) => {
                let seconds = limit.as_secs();
                Err(Error::new(Kind::ClaudeStart, format!("Claude Code did not start: no reply in {seconds} s")))
            }
        }
    }

    async fn next_of(&mut self, types: &[&str]) -> Option<Value> {
        loop {
            let event = self.event().await?;
            if types.iter().any(|wanted| event["type"] == *wanted) {
                return Some(event);
            }
        }
    }

    /// Every event passes here, since some matter beyond the step that happens to read them.
    async fn event(&mut self) -> Option<Value> {
        let event = self.process.event().await?;
        if event["type"] == "rate_limit_event" {
            self.standing = Standing::of_event(&event);
        } else if event["type"] == "result" && self.state == State::Answering {
            self.state = State::Answered;
            self.last_contact = Some(Instant::now());
            self.used = reply_builder::usage_of(&event, self.launch.is_local());
        } else if let Some(words) = models::restriction_in(&event) {
            self.restriction = Some(words.into());
        }
        Some(event)
    }

    async fn death(&mut self, kind: Kind) -> Error {
        self.state = State::Unusable;
        self.process.death(kind).await
    }

    /// If it woke later, it could send a question that has been asked again or given up.
    fn end_frozen(&mut self, why: &str) -> Error {
        self.state = State::Unusable;
        self.process.kill();
        failure::frozen(why)
    }

    fn zone(&self) -> Option<&str> {
        self.launch.variables.get("TZ").map(String::as_str)
    }
}

/// The body of a reply to a control request, or the reason why it was refused.
fn accepted(mut reply: Value) -> std::result::Result<Value, String> {
    if reply["subtype"] == "success" {
        Ok(reply["response"].take())
    } else {
        Err(reply["error"].as_str().unwrap_or("no reason given").into())
    }
}

fn not_cleared() -> Error {
    Error::new(Kind::Crashed, "Claude Code did not clear its conversation")
}
