//! Collecting a question's content: stdin, attached files, or a recipe's diff.

pub mod attach;
pub mod limit;

use super::follow_up::Conversation;
use super::outcome::Facts;
use super::{Input, Job, Piped, Run};
use crate::error::{Error, Kind, Result};
use crate::input::{self, Body, Loaded, Stream};
use crate::model::{Block, Coverage};
use crate::text::{Reading, counted};
use crate::workspace::diff::{self, Diff};
use limit::Limit;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};

/// A gate shows this much of the readable bytes of an image or PDF. It does not pass on one that has more.
const MAX_SHOWN_BYTES: usize = 32 << 10;

/// One thing that was piped or attached.
pub struct Piece {
    /// `None` for what was piped.
    pub name: Option<String>,
    pub body: Body,
    /// It is a command's output, whatever it looks like.
    pub is_log: bool,
}

pub fn text_size(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.body.text_size()).sum()
}

/// A question's content, read but not yet fitted to a request.
#[derive(Default)]
pub struct Gathered {
    /// What was piped comes first, and the files last, in order.
    pub pieces: Vec<Piece>,
    /// What a gate passes on.
    pub piped_bytes: Vec<u8>,
    pub gate_view: GateView,
}

/// What a gate that follows up may be shown of what was piped to a plain question.
#[derive(Default, Serialize, Deserialize)]
pub enum GateView {
    /// What the question's model got.
    #[default]
    Same,
    /// Something was tidied away, and this has it.
    Complete(String),
    /// Something was left out or is unreadable.
    Nothing,
}

impl GateView {
    fn of(body: &Body, run: Run) -> Self {
        let Body::InMemory { block: Block::Text(tidy), bytes } = body else { return Self::Same };
        if tidy.as_bytes() == bytes || run.job.form.is_gate() {
            return Self::Same;
        }
        if bytes.is_empty() || tidy.len() > run.settings.max_input {
            return Self::Nothing;
        }
        let complete = input::decode_whole(bytes, Reading::Complete);
        if complete.is_mostly_unreadable { Self::Nothing } else { Self::Complete(complete.text) }
    }
}

/// Reads sources within the job's limit, and says once what was lost on the way.
pub struct Loader<'a> {
    run: Run<'a>,
    pub limit: Limit,
    has_truncated: Cell<bool>,
    has_mentioned_bad_bytes: Cell<bool>,
    /// The names of the binary files in attached folders.
    skipped: RefCell<Vec<String>>,
}

impl<'a> Loader<'a> {
    pub fn new(run: Run<'a>) -> Self {
        let limit = Limit::of(run.job);
        Self {
            run,
            limit,
            has_truncated: Cell::new(false),
            has_mentioned_bad_bytes: Cell::new(false),
            skipped: RefCell::default(),
        }
    }

    pub fn read(&self, stream: &Stream, on_silence: Option<&dyn Fn()>) -> Result<Body> {
        let what = &stream.what;
        let Loaded { body, is_truncated, had_bad_bytes, is_mostly_unreadable } =
            input::load(stream, &self.limit.intake(what), on_silence)?;
        if is_mostly_unreadable && self.run.job.form.is_gate() {
            let error =
                Error::usage(format!("cannot judge {what}: most of it is not UTF-8, so the model could not read it"));
            return Err(error.hint("convert it with iconv -f ENCODING -t UTF-8"));
        }
        if had_bad_bytes && !self.has_mentioned_bad_bytes.replace(true) {
            self.run.events.note(&bad_bytes_note(what));
        }
        self.has_truncated.set(self.has_truncated.get() || is_truncated);
        Ok(body)
    }
}

pub fn bad_bytes_note(what: &str) -> String {
    format!("some bytes of {what} are not UTF-8 and were replaced; convert it with iconv -f ENCODING -t UTF-8")
}

pub fn gather(run: Run, input: Input, conversation: &Conversation, facts: &mut Facts) -> Result<Gathered> {
    let job = run.job;
    if input.piped.is_none() && job.full_question().is_none() {
        return Err(no_input(!input.paths.is_empty()));
    }
    // A follow-up's content came with its first turn.
    let has_files = !input.paths.is_empty() || input.chosen.is_some();
    let has_no_content = input.piped.is_none() && !has_files && job.parent.is_none();
    let diff = if has_no_content { job.built_in().and_then(|recipe| recipe.diff) } else { None };
    if input.piped.is_some() || diff.is_some() || has_files {
        run.gateway.expect();
    }
    let loader = Loader::new(run);
    facts.files = if has_files { attach::find(&loader, &input.paths)? } else { conversation.files_to_reuse(run)? };
    facts.files.extend(input.chosen);
    let expects_content = matches!(input.piped, Some(Piped::Stream(_) | Piped::StreamToPassOn(_))) || diff.is_some();
    let mut gathered = match (input.piped, diff) {
        (Some(piped), _) => read_piped(&loader, piped)?,
        (None, Some(diff)) => read_diff(&loader, diff)?,
        (None, None) => Gathered::default(),
    };
    let came_up_empty = expects_content && gathered.pieces.is_empty();
    gathered.pieces.extend(attach::read(&loader, &mut facts.files)?);
    check_presence(run, &gathered.pieces, came_up_empty, diff)?;
    loader.limit.check(text_size(&gathered.pieces))?;

    if job.full_question().is_none() {
        facts.question = take_question(&loader, &mut gathered.pieces)?;
    }
    if let Some(Piece { name: None, body, .. }) = gathered.pieces.first() {
        facts.was_piped = true;
        facts.kept_input = if run.settings.keep_input { body.text().map(Into::into) } else { None };
    }
    if loader.has_truncated.get() {
        facts.coverage = Coverage::Truncated;
        run.events.note(&loader.limit.truncation_note());
    } else if came_up_empty {
        run.events.note("stdin was empty; asking without it. To pipe error messages too, add 2>&1");
    }
    Ok(gathered)
}

fn no_input(has_files: bool) -> Error {
    match has_files {
        true => Error::usage("no question: pass one as an argument, to say what to do with the file"),
        false => Error::usage("no input: pass a question as an argument or pipe content to stdin"),
    }
}

fn read_piped(loader: &Loader, piped: Piped) -> Result<Gathered> {
    let is_log = matches!(piped, Piped::Output(_));
    let is_passed_on = matches!(piped, Piped::StreamToPassOn(_));
    let stream = piped.into_stream();
    let mention_silence = || loader.run.events.note("waiting for stdin to end; -n skips stdin");
    let on_silence: Option<&dyn Fn()> = if stream.is_content() { Some(&mention_silence) } else { None };
    let mut body = shorten_diff(loader.run, loader.read(&stream, on_silence)?);
    let mut gathered = Gathered { gate_view: GateView::of(&body, loader.run), ..Gathered::default() };
    let mut readable_bytes = None;
    if is_passed_on && let Body::InMemory { block, bytes } = &mut body {
        if block.text().is_none() {
            readable_bytes = Some(readable_bytes_of(bytes)?);
        }
        gathered.piped_bytes = std::mem::take(bytes);
    }
    if !body.is_blank() {
        gathered.pieces.push(Piece { name: None, body, is_log });
    }
    gathered.pieces.extend(readable_bytes);
    Ok(gathered)
}

/// A valid image can carry a script, and the next command may be a shell.
fn readable_bytes_of(media: &[u8]) -> Result<Piece> {
    let text = input::as_a_shell_reads(media);
    if text.len() > MAX_SHOWN_BYTES {
        let error =
            Error::usage("cannot pass this image or PDF on: its bytes may hold text that the model would not see");
        return Err(error.hint("judge it with -q, and use the file itself afterwards"));
    }
    let name = Some("the bytes of the above, as a shell would read them".into());
    Ok(Piece { name, body: Body::of_text(text), is_log: false })
}

fn read_diff(loader: &Loader, diff: Diff) -> Result<Gathered> {
    let run = loader.run;
    diff.check_reach(run.journal.place(), &run.job.reach)?;
    let text = diff.read(run.journal.place(), run.job.form.reading(), loader.limit.diff_cap())?;
    if diff::had_bad_bytes(&text) {
        run.events.note(&bad_bytes_note("the diff"));
    }
    let size = text.len();
    let body = shorten_diff(run, Body::of_text(text));
    let gate_view = if body.text_size() == size { GateView::Same } else { GateView::Nothing };
    let pieces = if body.is_blank() { Vec::new() } else { vec![Piece { name: None, body, is_log: false }] };
    Ok(Gathered { pieces, gate_view, ..Gathered::default() })
}

/// A recipe that reads diffs has no use for the hunks of a lockfile.
pub(super) fn shorten_diff(run: Run, body: Body) -> Body {
    if !limit::shortens_diffs(run.job) {
        return body;
    }
    let Some(text) = body.text() else { return body };
    let (shortened, paths) = diff::shorten_generated(text);
    let named = match &paths[..] {
        [] => return body,
        [_] | [_, _] | [_, _, _] => paths.join(", "),
        [first, rest @ ..] => format!("{first} and {}", counted(rest.len(), "other generated file")),
    };
    run.events.note(&format!("sending only the counts for {named}"));
    Body::of_text(shortened)
}

/// A gate or a recipe must not go on without the content that it is about.
fn check_presence(run: Run, pieces: &[Piece], came_up_empty: bool, diff: Option<Diff>) -> Result<()> {
    let job = run.job;
    let why = match diff {
        Some(diff) => diff.why_empty(),
        None if came_up_empty => "stdin was empty",
        None if pieces.is_empty() => "nothing is piped or attached",
        None => "the attached files are empty",
    };
    let lacks_content = recipe_needs_content(job, came_up_empty) && pieces.iter().all(|piece| piece.body.is_blank());
    if job.form.is_gate() && (came_up_empty || lacks_content) {
        let error = Error::new(Kind::Undecided, format!("the gate cannot decide: {why}"));
        return Err(if came_up_empty && !pieces.is_empty() { error.hint("-n skips stdin") } else { error });
    }
    if lacks_content {
        return Err(Error::usage(format!("no input: this recipe needs content, but {why}")));
    }
    Ok(())
}

fn recipe_needs_content(job: &Job, came_up_empty: bool) -> bool {
    // An earlier turn or a command's text is content too.
    if job.recipe.is_none() || job.parent.is_some() || job.circumstances.is_some() {
        return false;
    }
    match job.built_in() {
        Some(recipe) => recipe.diff.is_some() || job.question.is_none(),
        // The user's own recipe may be a whole question.
        None => job.question.is_none() && came_up_empty,
    }
}

/// With no question among the arguments, stdin is the question.
fn take_question(loader: &Loader, pieces: &mut Vec<Piece>) -> Result<String> {
    let Some(Piece { name: None, body, .. }) = pieces.first() else { return Err(no_input(!pieces.is_empty())) };
    let Some(text) = body.text() else { return Ok("Describe this.".into()) };
    let mut question = text.trim_end().to_string();
    let most = loader.run.settings.max_input;
    if question.len() > most {
        // Only `--overflow truncate` lets it get this far.
        question = input::truncate(&question, most);
        loader.has_truncated.set(true);
    }
    pieces.remove(0);
    Ok(question)
}
