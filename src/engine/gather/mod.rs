//! Collecting a question's content: stdin, attached files, or a recipe's diff.

pub mod attach;
mod diff;
mod folder;
mod gate;
mod reader;

pub use diff::background;
pub use gate::GateView;
pub use reader::{Reader, bad_bytes_note, mention_if_pdf, open};

use super::facts::Facts;
use super::job::{Input, Job, Piped};
use super::piece::{self, Origin, Piece};
use super::run::Run;
use crate::error::{Error, Kind, Result};
use crate::history::Options;
use crate::input::{self, Original};
use crate::model::{Content, Coverage};
use crate::prompt::notices;
use crate::secrets::Target;
use crate::workspace::diff::Diff;
use crate::workspace::files::Choice;
use attach::Attached;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

/// A question's content, read but not yet fitted to a request.
#[derive(Default)]
pub struct Gathered {
    /// What was piped comes first, and the files last, in order.
    pub pieces: Vec<Piece>,
    /// What qq has to add about them.
    pub asides: Vec<Content>,
    /// What a gate passes on.
    pub passed_on: Original,
    pub gate_view: GateView,
    pub has_bad_bytes: bool,
}

/// `earlier_files` are those of the conversation, which count unless the job names its own.
pub fn gather(
    run: Run,
    input: Input,
    earlier_files: impl FnOnce() -> Result<(Vec<Choice>, Vec<Options>)>,
    facts: &mut Facts,
) -> Result<Gathered> {
    let job = run.job;
    let has_files = !input.paths.is_empty() || input.chosen.is_some();
    if input.piped.is_none() && !has_files && !job.has_question() {
        return Err(no_question(false));
    }
    // A follow-up's content came with its first turn.
    let has_no_content = input.piped.is_none() && !has_files && job.parent.is_none();
    let mut diff = if has_no_content { job.built_in().and_then(|recipe| recipe.diff) } else { None };
    if input.piped.is_some() || diff.is_some() || has_files {
        run.gateway.expect();
    }
    let (earlier_files, their_options) = if has_files { Default::default() } else { earlier_files()? };
    let mut attached =
        if has_files { Attached::find(run, &input.paths)? } else { Attached::again(run, earlier_files)? };
    input.chosen.into_iter().for_each(|file| attached.add(file));
    let skipped = attached.mention_skipped(run);

    let mut reader = Reader::new(run);
    let expects_content = matches!(input.piped, Some(Piped::Stream(_) | Piped::StreamToPassOn(_))) || diff.is_some();
    let mut gathered = match (input.piped, diff) {
        (Some(piped), _) => read_piped(&mut reader, piped)?,
        (None, Some(wanted)) => {
            let diff::Changes { pieces, gate_view, diff: tried } = diff::read(&mut reader, wanted)?;
            diff = Some(tried);
            Gathered { pieces, gate_view, ..Gathered::default() }
        }
        (None, None) => Gathered::default(),
    };
    gathered.pieces.retain(|piece| !piece.is_blank());
    let came_up_empty = expects_content && gathered.pieces.is_empty();
    if diff::shorten(run, &mut gathered.pieces)? {
        gathered.gate_view = GateView::Nothing;
    }
    their_options.iter().for_each(|options| reader.take_over(options));
    gathered.pieces.extend(attached.read(&mut reader, &mut facts.files)?);
    gathered.asides.extend(skipped);
    check_presence(run, &gathered.pieces, came_up_empty, diff)?;
    run.policy.check(piece::text_size(&gathered.pieces))?;
    input::hide_known(gathered.pieces.iter_mut().filter_map(Piece::document_mut), run.secrecy.hider())?;
    diff::number_lines(run, &mut gathered.pieces)?;

    if !job.has_question() {
        facts.hidden_question = take_question(run, &mut gathered.pieces)?;
        facts.question = run.secrecy.restore_unchecked(&facts.hidden_question, Target::Text);
    }
    note_piped(run, &gathered.pieces, facts)?;
    gathered.has_bad_bytes = reader.losses.bad_bytes.load(Relaxed);
    if reader.losses.middle.load(Relaxed) {
        facts.coverage = Coverage::Truncated;
        run.events.note(&run.policy.truncation_note());
    } else if came_up_empty && job.has_question() {
        run.events.note("stdin was empty; asking without it. To pipe error messages too, add 2>&1");
    }
    Ok(gathered)
}

/// The attached files of a run over records, which go whole into every request.
pub fn context(run: Run, paths: &[PathBuf], facts: &mut Facts) -> Result<Vec<Content>> {
    let attached = Attached::find(run, paths)?;
    let skipped = attached.mention_skipped(run);
    let pieces = attached.read(&mut Reader::new(run), &mut facts.files)?;
    pieces.iter().filter_map(Piece::document).for_each(|document| mention_if_pdf(run, document));
    pieces.iter().map(Piece::whole).chain(skipped.map(Ok)).collect()
}

fn read_piped(reader: &mut Reader, piped: Piped) -> Result<Gathered> {
    let run = reader.run;
    let is_output = matches!(piped, Piped::Output(_));
    let is_passed_on = matches!(piped, Piped::StreamToPassOn(_));
    let stream = piped.into_stream();
    let mut loaded = reader.read_piped(&stream)?;
    // A command that prints source or sentences is still best read for its errors and its end.
    for document in loaded.documents.iter_mut().filter(|_| is_output) {
        if matches!(document.kind, input::Kind::Source | input::Kind::Prose | input::Kind::Diff) {
            document.kind = input::Kind::Log;
        }
    }
    let mut gathered = Gathered::default();
    if run.policy.is_lenient {
        gathered.gate_view = GateView::of(run, &loaded)?;
    } else if is_passed_on {
        gathered.passed_on = loaded.original.take().expect("a complete reading keeps it");
        if loaded.media.is_some() {
            gathered.asides.push(gate::readable_bytes_of(run, gathered.passed_on.bytes())?);
        }
    }
    gathered.pieces = Piece::all_of(loaded, Origin::Stdin, None);
    Ok(gathered)
}

fn note_piped(run: Run, pieces: &[Piece], facts: &mut Facts) -> Result<()> {
    let Some(piped) = pieces.first().filter(|piece| piece.origin == Origin::Stdin) else { return Ok(()) };
    facts.was_piped = true;
    if let Some(document) = piped.document()
        && run.settings.keep_input
        && document.size() <= run.settings.max_input
    {
        facts.kept_input = Some(document.text.whole()?);
    }
    Ok(())
}

/// A gate or a recipe must not go on without the content that it is about.
fn check_presence(run: Run, pieces: &[Piece], came_up_empty: bool, diff: Option<Diff>) -> Result<()> {
    let why = match diff {
        Some(diff) => diff.why_empty(),
        None if came_up_empty => "stdin was empty",
        None if pieces.is_empty() => "nothing is piped or attached",
        None => "the attached files are empty",
    };
    let lacks_content = recipe_needs_content(run.job, came_up_empty) && pieces.iter().all(Piece::is_blank);
    if !run.policy.is_lenient && (came_up_empty || lacks_content) {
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

/// With no question among the arguments, stdin is the question. Logs that can't be one are to be explained.
fn take_question(run: Run, pieces: &mut Vec<Piece>) -> Result<String> {
    let is_log = |piece: &Piece| piece.document().is_some_and(|document| document.kind.is_log());
    let Some(first) = pieces.first().filter(|piece| piece.origin == Origin::Stdin) else {
        let are_logs = pieces.iter().filter(|piece| is_log(piece)).count() * 2 > pieces.len();
        return if are_logs { Ok(notices::EXPLAIN_LOG.into()) } else { Err(no_question(!pieces.is_empty())) };
    };
    match first.document() {
        // A workbook's sheets have names.
        Some(document) if document.name.is_none() && document.pdf.is_none() => {
            if document.size() <= run.settings.one_request() {
                let question = document.text.whole()?.trim_end().into();
                pieces.remove(0);
                Ok(question)
            } else if is_log(first) {
                Ok(notices::EXPLAIN_LOG.into())
            } else {
                let error = run.policy.exceeded_by("stdin");
                Err(error.hint("give a question as an argument, and the input can be larger"))
            }
        }
        _ => Ok("Describe this.".into()),
    }
}

fn no_question(has_files: bool) -> Error {
    match has_files {
        true => Error::usage("no question: pass one as an argument, to say what to do with the file"),
        false => Error::usage("no input: pass a question as an argument or pipe content to stdin"),
    }
}
