//! A scripted backend, and a way to run jobs against it with a scratch history.

use crate::backend::{Backend, OnProgress, Request};
use crate::cli::{self, Command, Handover};
use crate::engine::{self, Event, Events, Input, Outcome, Piped, Product, Summary};
use crate::environment::{Environment, Variables};
use crate::error::{Error, Exit, Result};
use crate::input::Stream;
use crate::model::{Held, Price, Progress, Reply, Setup, Usage};
use std::collections::{HashMap, VecDeque};
use std::os::unix::fs::FileExt;
use std::sync::Mutex;

/// What every reply costs, in US dollars.
pub const PRICE: f64 = 0.01;

type Model = Box<dyn Fn(&Asked) -> Result<String> + Send + Sync>;

pub struct Rig {
    folder: tempfile::TempDir,
    model: Model,
    /// These come before the model's.
    replies: Mutex<VecDeque<String>>,
    asked: Mutex<Vec<Asked>>,
    held: Mutex<HashMap<String, Held>>,
    pub identity: &'static str,
}

/// A request as the backend got it.
#[derive(Clone)]
pub struct Asked {
    pub request: Request,
    pub text: String,
}

impl Asked {
    /// The ids and the JSON of a batch, with strings unquoted.
    pub fn records(&self) -> Vec<(u32, String)> {
        let data = self.text.rsplit("\n<content-").next().unwrap_or_default();
        let record = |line: &str| {
            let (id, json) = line.split_once(' ')?;
            Some((id.parse().ok()?, serde_json::from_str(json).unwrap_or(json.to_string())))
        };
        data.lines().filter_map(record).collect()
    }

    /// A reply with one line for each record.
    pub fn answer_each(&self, answer: impl Fn(&str) -> String) -> Result<String> {
        Ok(self.records().iter().map(|(id, text)| format!("{id} {}\n", answer(text))).collect())
    }
}

impl Rig {
    pub fn new(model: impl Fn(&Asked) -> Result<String> + Send + Sync + 'static) -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            model: Box::new(model),
            replies: Mutex::default(),
            asked: Mutex::default(),
            held: Mutex::default(),
            identity: "one model",
        }
    }

    /// Gives these replies in turn, and then `done`.
    pub fn saying(replies: &[&str]) -> Self {
        let rig = Self::new(|_| Ok("done".into()));
        rig.say(replies);
        rig
    }

    pub fn say(&self, replies: &[&str]) {
        self.replies.lock().unwrap().extend(replies.iter().map(|reply| reply.to_string()));
    }

    pub fn write(&self, name: &str, content: &str) -> String {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path.to_str().unwrap().into()
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    /// As when the pool exits.
    pub fn drop_held(&self) {
        self.held.lock().unwrap().clear();
    }

    pub fn ask(&self, arguments: &[&str]) -> Ran {
        self.run(arguments, None)
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &[&str]) -> Ran {
        let file = tempfile::tempfile().unwrap();
        file.write_all_at(input.as_ref(), 0).unwrap();
        self.run(arguments, Some(Piped::StreamToPassOn(Stream::new(file, "stdin"))))
    }

    fn run(&self, arguments: &[&str], piped: Option<Piped>) -> Ran {
        let env = Environment {
            variables: Variables::new(),
            home: None,
            config_folder: None,
            data_folder: Some(self.folder.path().into()),
            stdout_is_terminal: false,
            stderr_is_terminal: false,
            started: std::time::Instant::now(),
        };
        let argv: Vec<_> = ["qq"].iter().chain(arguments).map(Into::into).collect();
        let invocation = cli::parse(&argv).unwrap();
        let Command::Ask(mut inquiry, asking) = invocation.command else { panic!("{arguments:?} asks nothing") };
        inquiry.is_watched = asking.handover == Handover::Streamed;
        let mut job = inquiry.resolve(invocation.overrides, &env).unwrap();
        job.head = "[head]".into();
        let seen = Mutex::new(Seen::default());
        let outcome = engine::run(&job, Input { piped, paths: asking.files, chosen: None }, self, &seen, &env);
        Ran { outcome, seen: seen.into_inner().unwrap() }
    }
}

impl Backend for Rig {
    fn ask(&self, request: Request, on_progress: OnProgress) -> Result<Reply> {
        let blocks: Vec<&str> = request.message.blocks.iter().map(|block| block.text().unwrap_or("[media]")).collect();
        let asked = Asked { text: blocks.join("\n"), request };
        self.asked.lock().unwrap().push(asked.clone());
        let scripted = self.replies.lock().unwrap().pop_front();
        let text = scripted.map_or_else(|| (self.model)(&asked), Ok)?;
        if asked.request.role == crate::backend::Role::LiveAnswer {
            for character in text.chars() {
                on_progress(Progress::Text(character.into()))?;
            }
        }
        Ok(Reply { text, usage: Usage { cost_usd: PRICE, ..Usage::default() }, ..Reply::default() })
    }

    fn identity(&self, _: &Setup) -> Result<String> {
        Ok(self.identity.into())
    }

    fn price(&self, _: &Setup) -> Result<Price> {
        Ok(Price { per_token: 3e-6, ..Price::default() })
    }

    fn hold(&self, key: &str, held: Held) {
        self.held.lock().unwrap().insert(key.into(), held);
    }

    fn held(&self, key: &str) -> Option<Held> {
        let all = self.held.lock().unwrap();
        let held = all.get(key)?;
        Some(Held { text: held.text.clone(), file: held.file.as_ref().map(|file| file.try_clone().unwrap()) })
    }
}

/// The events of one job.
#[derive(Default)]
pub struct Seen {
    pub notes: Vec<String>,
    pub streamed: String,
    /// For each record its answer, its verdict or `failed`.
    pub results: Vec<String>,
    /// The numbers of the records that passed, in order.
    pub passed: Vec<u64>,
}

impl Events for Mutex<Seen> {
    fn emit(&self, event: Event) -> Result<()> {
        let mut seen = self.lock().unwrap();
        match event {
            Event::Note(text) | Event::Remark(text) => seen.notes.push(text.into()),
            Event::Text(text) => seen.streamed.push_str(text),
            Event::Status(_) | Event::Restart => {}
            Event::Records { finished, .. } => {
                for one in finished {
                    let failure = one.error.as_ref().map(|_| "failed");
                    let result = one.answer.as_deref().or(one.verdict.map(|verdict| verdict.word())).or(failure);
                    seen.results.push(result.unwrap_or_default().into());
                    if one.passes {
                        seen.passed.push(one.number);
                    }
                }
            }
        }
        Ok(())
    }
}

pub struct Ran {
    pub outcome: Outcome,
    pub seen: Seen,
}

impl Ran {
    #[track_caller]
    pub fn answer(&self) -> &str {
        match self.outcome.product.as_ref().unwrap() {
            Product::Answer(answer) => &answer.text,
            _ => panic!("it is no answer"),
        }
    }

    #[track_caller]
    pub fn summary(&self) -> &Summary {
        match self.outcome.product.as_ref().unwrap() {
            Product::Records(summary) => summary,
            _ => panic!("it is no run over records"),
        }
    }

    #[track_caller]
    pub fn error(&self) -> &Error {
        self.outcome.product.as_ref().err().expect("it succeeded")
    }

    pub fn exit(&self) -> Exit {
        self.outcome.product.as_ref().map_or_else(Error::exit, Product::exit)
    }

    pub fn notes(&self) -> String {
        self.seen.notes.join("\n")
    }
}

pub fn lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

/// A build's log with one failure in the middle.
pub fn log(count: usize) -> String {
    let line = |number: usize| match number == count / 2 {
        true => "2027-01-01T10:00:00Z error: linker failed\n".into(),
        false => format!("2027-01-01T10:00:00Z INFO compiling unit {number}\n"),
    };
    (1..=count).map(line).collect()
}

pub fn prose(sentences: usize) -> String {
    (1..=sentences)
        .map(|number| format!("It was the day when she had seen that all of them were there, for time {number}.\n"))
        .collect()
}
