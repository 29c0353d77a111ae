//! How a record becomes a query, and a batch a request.

use super::batcher::{Batcher, Grammar};
use super::numberer::{Numbered, Numberer};
use super::schedule::{Batch, Cache, Capacity, Fate, Item, Query, Schedule};
use super::tournament::Tournament;
use crate::backend::Role;
use crate::engine::budget::{Load, Output};
use crate::engine::gateway::Prompt;
use crate::engine::gather;
use crate::engine::job::RecordOptions;
use crate::engine::run::Run;
use crate::error::Result;
use crate::json;
use crate::model::{Block, Content};
use crate::prompt::Form;
use crate::prompt::batch::{self, AnswerKind};
use crate::prompt::message::{self, MIN_CACHEABLE, Turn};
use crate::records::{Layout, Reader, Subject};
use crate::secrets;
use blake3::Hash;
use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// Answers can be as long as their records, and a long reply is slow and often cut.
const MAX_BYTES_FOR_LONG_ANSWERS: usize = 32 << 10;
/// Shorter ones would only add requests, but beyond this a model loses track of single records.
const MAX_BYTES_FOR_SHORT_ANSWERS: usize = 64 << 10;

/// For one record. A long text is about 800 words, and before a word a model may think or explain.
const TEXT: Output = Output { likely: 20, long: 1100 };
const WORD: Output = Output { likely: 3, long: 100 };
const RANK: Output = Output { likely: 2, long: 100 };

/// What all requests of a run share.
pub struct Requests<'a> {
    pub run: Run<'a>,
    pub options: &'a RecordOptions,
    /// The question and the attached files. Large ones keep one nonce for the run, so that the prompt cache can hold them.
    opening: Turn,
    /// Its `max_size` is what attached files leave of `--max-input`.
    pub layout: Layout,
    /// Stands for everything but the record that decides its answer.
    salt: Hash,
    /// Of a request with no records.
    overhead: Load,
    /// The placeholders in the question and the attached files, which any record's answer may use.
    shared_placeholders: String,
    /// The line that names a table's columns, from its first row on.
    columns: OnceLock<Arc<str>>,
}

impl<'a> Requests<'a> {
    pub fn new(run: Run<'a>, options: &'a RecordOptions, question: &str, context: Vec<Content>) -> Result<Self> {
        let room = run.settings.max_input.saturating_sub(crate::model::text_size(&context));
        let mut opening = run.job.turn(question);
        context.into_iter().for_each(|content| opening.attach(content));
        run.secrecy.guard(opening.texts_mut());
        let mut system = run.secrecy.hider().hide(&run.job.setup().system);
        let shared = opening.texts_mut().into_iter().chain([&mut system]).filter(|text| secrets::has_placeholder(text));
        let shared_placeholders = shared.map(|text| text.as_str()).collect();
        let (salt, columns) = (blake3::hash(b""), OnceLock::new());
        let layout = Layout {
            format: options.format.clone(),
            fields: options.fields.clone(),
            against: options.against.clone(),
            reading: run.job.form.reading(),
            max_size: room,
            encoding: run.job.encoding,
            hints: run.job.table_hints,
        };
        let mut requests =
            Self { run, options, opening, layout, salt, overhead: Load::default(), shared_placeholders, columns };
        let mut empty = requests.prompt(&Batch::new(Vec::new(), 0), false);
        requests.overhead = empty.load();
        if run.job.cache {
            if let Form::Ranking(count) = run.job.form {
                empty.turns.push(Turn { question: count.to_string(), ..Turn::default() });
            }
            requests.salt = run.gateway.cache_key(empty)?;
        }
        Ok(requests)
    }

    pub fn numberer(&self) -> Numberer {
        Numberer::new(Reader::new(self.layout.clone(), self.run.secrecy.hider().clone()))
    }

    pub fn schedule<'s>(&'s self, cache: Cache<'s>) -> Box<dyn Schedule + 's> {
        let settings = self.run.settings;
        let capacity = |most: usize| Capacity { records: settings.batch, bytes: self.layout.max_size.min(most) };
        let (kind, most) = match &self.run.job.form {
            Form::Ranking(count) => return Box::new(Tournament::new(*count, capacity(usize::MAX), cache)),
            Form::Verdict { .. } | Form::Label(_) => (AnswerKind::Word, MAX_BYTES_FOR_SHORT_ANSWERS),
            Form::Json(_) => (AnswerKind::Json, MAX_BYTES_FOR_LONG_ANSWERS),
            _ => (AnswerKind::Text, MAX_BYTES_FOR_LONG_ANSWERS),
        };
        let read = |written: &str, query: &Query| self.read_answer(written, query);
        // A sample's requests should be like those of the whole run.
        let jobs = if self.options.sample.is_some() { 1 } else { settings.jobs };
        Box::new(Batcher::new(capacity(most), jobs, Grammar { kind, read: Box::new(read) }, cache))
    }

    /// The answer with its placeholders, unless it has one that is not this record's to have.
    fn read_answer(&self, written: &str, query: &Query) -> std::result::Result<String, String> {
        let Run { job, secrecy, .. } = self.run;
        let answer = job.form.read_for_record(written, &|json| secrecy.restore_for_check(json))?;
        self.restore(&answer, &query.json).map(|_| answer).map_err(|error| error.message)
    }

    /// The answer with the real values of the record that was `sent`, and of what all records share.
    pub fn restore(&self, answer: &str, sent: &str) -> Result<String> {
        let columns = self.columns.get().map_or("", |columns| columns);
        self.run.secrecy.answer_for_record(answer, &[sent, columns, &self.shared_placeholders])
    }

    pub fn item(&self, mut numbered: Numbered) -> Item {
        // A value may have been named since the record was read. It is looked for before the text is encoded.
        numbered.record.hide_more(|text| match self.run.secrecy.hider().hide_known(text) {
            Cow::Owned(hidden) => Some(hidden),
            Cow::Borrowed(_) => None,
        });
        let mut columns = None;
        let (json, media) = match &numbered.record.subject {
            Subject::Blank | Subject::Decoration | Subject::Late(_) => {
                return Item { numbered, query: Err(Fate::Blank) };
            }
            Subject::Unreadable(why) => return Item { query: Err(Fate::Failed(why.clone())), numbered },
            Subject::Text(text) => (json::string(text), None),
            Subject::Json(json) => (json.clone(), None),
            Subject::Row { names, cells } => {
                columns = Some(self.columns.get_or_init(|| batch::columns(names).into()).clone());
                (batch::cells(cells), None)
            }
            Subject::Path(path) => match self.read_file(path, &mut numbered.record.had_bad_bytes) {
                Ok(read) => read,
                Err(error) => return Item { numbered, query: Err(Fate::Failed(error.message)) },
            },
        };
        if secrets::has_placeholder(&json) {
            numbered.sent.clone_from(&json);
        }
        let mut key = blake3::Hasher::new_keyed(self.salt.as_bytes());
        key.update(columns.as_deref().unwrap_or_default().as_bytes());
        key.update(json.as_bytes());
        if let Some(Block::Media { base64, .. }) = &media {
            key.update(base64.as_bytes());
        }
        // Different bad bytes decode alike.
        if numbered.record.had_bad_bytes {
            key.update(&numbered.record.bytes);
        }
        Item { numbered, query: Ok(Query { json, columns, media, key: key.finalize(), fate: OnceLock::new() }) }
    }

    fn read_file(&self, path: &Path, had_bad_bytes: &mut bool) -> Result<(String, Option<Block>)> {
        let (body, has_bad_bytes) = gather::Reader::new(self.run).read_record(path, self.layout.max_size)?;
        *had_bad_bytes |= has_bad_bytes;
        let path = json::string(&self.run.secrecy.hider().hide(&path.to_string_lossy()));
        match body {
            Block::Text(text) => Ok((format!(r#"{{"path":{path},"text":{}}}"#, json::string(&text)), None)),
            media => Ok((format!(r#"{{"path":{path},"content":"the image or PDF above"}}"#), Some(media))),
        }
    }

    pub fn has_context(&self) -> bool {
        !self.opening.contents.is_empty()
    }

    /// Whether the attached files are large enough for the prompt cache.
    pub fn shares_context(&self) -> bool {
        self.opening.contents.iter().map(|(_, body)| body.size()).sum::<usize>() >= MIN_CACHEABLE
    }

    /// `more_follow` says whether a later request can use the attached files from the prompt cache.
    pub fn prompt(&self, batch: &Batch, more_follow: bool) -> Prompt {
        let mut turns = Vec::new();
        let mut turn = match self.shares_context() {
            true => {
                turns.push(self.opening.clone());
                Turn::fresh()
            }
            false => Turn { nonce: message::nonce(), ..self.opening.clone() },
        };
        if let Some(problems) = self.problems(batch) {
            turn.add_data("Your last reply was rejected because:", problems);
        }
        for media in batch.slots.iter().filter_map(|slot| slot.query.media.clone()) {
            turn.attach(Content { name: None, body: media });
        }
        let lines: String = batch.slots.iter().map(|slot| batch::line(slot.id, &slot.query.json)).collect();
        turn.attach(Content::piped(format!("{}{lines}", batch.columns())));
        if let Some(instruction) = self.run.job.form.batch_instruction(batch.slots.len()) {
            turn.close_with(&instruction);
        }
        let shared_turns = if more_follow { turns.len() } else { 0 };
        turns.push(turn);
        Prompt { shared_turns, output: self.output(batch), ..Prompt::new(self.run.job.setup(), turns, Role::Records) }
    }

    /// Nearly what the prompt would say, without building it.
    pub fn load(&self, batch: &Batch) -> Load {
        let mut load = Load { output: self.output(batch), ..self.overhead };
        load += Load::of_text(batch.columns());
        for slot in &batch.slots {
            load += Load::of_text(&batch::line(slot.id, &slot.query.json));
            load += slot.query.media.as_ref().map(Load::of_block).unwrap_or_default();
        }
        load
    }

    fn output(&self, batch: &Batch) -> Output {
        let records = batch.slots.len();
        match &self.run.job.form {
            Form::Ranking(count) => RANK.times(records.min(*count)),
            Form::Verdict { .. } | Form::Label(_) => WORD.times(records),
            _ => TEXT.times(records),
        }
    }

    fn problems(&self, batch: &Batch) -> Option<String> {
        let mut problems = String::new();
        for slot in &batch.slots {
            match (&slot.problem, &self.run.job.form) {
                (Some(problem), Form::Ranking(_)) => problems += problem,
                (Some(problem), Form::Json(_) | Form::Label(_)) => problems += &format!("id {}: {problem}\n", slot.id),
                _ => {}
            }
        }
        if problems.is_empty() { None } else { Some(problems) }
    }
}
