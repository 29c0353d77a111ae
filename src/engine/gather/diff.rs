//! The diff that a built-in recipe is about: reading it from git, and fitting it to the recipe.

use super::gate::GateView;
use super::reader::{MAX_RAW_DIFF, Reader, shortens_diffs};
use crate::engine::piece::{self, Origin, Piece};
use crate::engine::run::Run;
use crate::error::Result;
use crate::input::Kind;
use crate::text::counted;
use crate::workspace::Cap;
use crate::workspace::diff::{self, Diff, DiffText};

/// What was read from git.
pub struct Changes {
    /// With their secrets hidden.
    pub pieces: Vec<Piece>,
    pub gate_view: GateView,
    /// The last diff that was tried.
    pub diff: Diff,
}

pub fn read(reader: &mut Reader, mut diff: Diff) -> Result<Changes> {
    let run = reader.run;
    let mut read = text_of(run, diff)?;
    if let Some(other) = run.job.built_in().and_then(|recipe| recipe.other_diff)
        && read.text.is_empty()
        && !run.job.form.is_gate()
    {
        diff = other;
        read = text_of(run, diff)?;
        if !read.text.is_empty() {
            run.events.note("nothing is staged, so reading the unstaged changes; untracked files are left out");
        }
    }
    if read.had_bad_bytes {
        run.events.note("some bytes of the diff are not UTF-8 and were replaced");
    }
    let pieces = Piece::all_of(reader.read_text(&read.text, None, Some(Kind::Diff))?, Origin::Stdin, None);
    let is_whole = !read.may_be_tidied && read.text.len() <= run.settings.max_input;
    Ok(Changes { pieces, gate_view: if is_whole { GateView::Complete(read.text) } else { GateView::Nothing }, diff })
}

fn text_of(run: Run, diff: Diff) -> Result<DiffText> {
    diff.check_reach(run.journal.place(), &run.job.reach)?;
    let raw_cap = Cap { bytes: MAX_RAW_DIFF, option: "the most that qq reads of one" };
    let cap = if shortens_diffs(run.job) { raw_cap } else { run.policy.cap() };
    diff.read(run.journal.place(), run.policy.reading, cap)
}

/// Numbers the lines of diffs and of attached source. Only text whose secrets are hidden may be changed so, because
/// a number before each line would keep a secret of several lines from being recognised.
pub fn number_lines(run: Run, pieces: &mut [Piece]) -> Result<()> {
    let needs_numbers = shortens_diffs(run.job) && run.job.built_in().is_some_and(|recipe| recipe.needs_line_numbers);
    if !needs_numbers || piece::text_size(pieces) > MAX_RAW_DIFF {
        return Ok(());
    }
    for document in pieces.iter_mut().filter_map(Piece::document_mut) {
        let text = document.text.whole()?;
        let mut numbered = diff::number_lines(&text);
        if numbered == text && document.name.is_some() && matches!(document.kind, Kind::Source | Kind::Prose) {
            numbered = text.split_inclusive('\n').zip(1..).map(|(line, number)| format!("{number} {line}")).collect();
        }
        document.text = numbered.into();
    }
    Ok(())
}

/// What a recipe is told about the repository, under a heading.
pub fn background(run: Run) -> Option<(&'static str, String)> {
    let recipe = run.job.built_in()?;
    if recipe.diff == Some(Diff::Branch) {
        Some(("The branch:", run.journal.place().branch.clone()?))
    } else if recipe.follows_subjects {
        Some(("The repository's recent subjects:", diff::recent_subjects(run.journal.place(), &run.job.reach)?))
    } else {
        None
    }
}

/// A recipe that reads diffs has no use for the hunks of a lockfile. Says whether any were left out.
pub fn shorten(run: Run, pieces: &mut [Piece]) -> Result<bool> {
    if !shortens_diffs(run.job) || piece::text_size(pieces) > MAX_RAW_DIFF {
        return Ok(false);
    }
    let mut has_shortened = false;
    for document in pieces.iter_mut().filter_map(Piece::document_mut) {
        let (shortened, paths) = diff::shorten_generated(&document.text.whole()?);
        let named = match &paths[..] {
            [] => continue,
            [_] | [_, _] | [_, _, _] => paths.join(", "),
            [first, rest @ ..] => format!("{first} and {}", counted(rest.len(), "other generated file")),
        };
        run.events.note(&format!("sending only the counts for {named}"));
        document.text = shortened.into();
        has_shortened = true;
    }
    Ok(has_shortened)
}
