//! The diff that a built-in recipe is about: reading it from git, and leaving out what the recipe has no use for.

use super::reader::{Reader, bad_bytes_note};
use crate::engine::job::Job;
use crate::engine::piece::{Origin, Piece};
use crate::engine::run::Run;
use crate::error::Result;
use crate::input::{Kind, Limit};
use crate::text::counted;
use crate::workspace::Cap;
use crate::workspace::diff::{self, Diff};

/// A diff is read this far, since its lockfiles may shrink to a line each.
const MAX_RAW_DIFF: usize = 64 << 20;

fn is_shortened(job: &Job) -> bool {
    job.built_in().is_some_and(|recipe| recipe.diff.is_some()) && !job.form.is_gate() && job.records.is_none()
}

/// For any input of the job, since a diff may be piped or attached too.
pub fn limit(run: Run, what: &str) -> Limit {
    match run.policy.limit(what) {
        Limit::Refuse(most, error) if is_shortened(run.job) => Limit::Refuse(most.max(MAX_RAW_DIFF), error),
        Limit::KeepEnds(size) if is_shortened(run.job) => Limit::KeepEnds(size.max(MAX_RAW_DIFF)),
        limit => limit,
    }
}

/// The diff with its secrets hidden, and also as it was.
pub fn read(reader: &mut Reader, diff: Diff) -> Result<(Vec<Piece>, String)> {
    let run = reader.run;
    diff.check_reach(run.journal.place(), &run.job.reach)?;
    let raw_cap = Cap { bytes: MAX_RAW_DIFF, option: "the most that qq reads of one" };
    let cap = if is_shortened(run.job) { raw_cap } else { run.policy.cap() };
    let text = diff.read(run.journal.place(), run.policy.reading, cap)?;
    if diff::had_bad_bytes(&text) {
        run.events.note(&bad_bytes_note("the diff"));
    }
    Ok((Piece::all_of(reader.read_text(&text, None, Some(Kind::Diff))?, Origin::Stdin, None), text))
}

/// A recipe that reads diffs has no use for the hunks of a lockfile. Says whether any were left out.
pub fn shorten(run: Run, pieces: &mut [Piece]) -> Result<bool> {
    let mut has_shortened = false;
    for document in pieces.iter_mut().filter_map(Piece::document_mut) {
        if !is_shortened(run.job) || document.size() > MAX_RAW_DIFF {
            continue;
        }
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
