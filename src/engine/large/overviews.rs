//! Writing a question's digests, profiles and passages, in the room that they share.

use crate::data::Tables;
use crate::engine::run::Run;
use crate::error::Result;
use crate::input::Document;
use crate::model::{Block, Content, text_size};
use crate::overview::plan::View;
use crate::overview::{MAX_OVERVIEWS, MAX_PASSAGES, digest, passages, profile};
use crate::text::{counted, within};
use bytesize::ByteSize;

/// A profile in less room than this could not even name a table's columns.
const SMALLEST_PROFILE: usize = 1 << 10;

/// A new document, and how the model is to get it.
pub struct Viewed<'a> {
    /// Its place among the tables' documents.
    pub index: usize,
    pub document: &'a Document,
    pub as_text: Option<Document>,
    /// The PDF itself, where that is sent in place of its text.
    pub as_pdf: Option<&'a Block>,
    pub view: View,
}

impl Viewed<'_> {
    /// Without markup or base64.
    pub fn readable(&self) -> &Document {
        self.as_text.as_ref().unwrap_or(self.document)
    }
}

fn room(run: Run) -> usize {
    MAX_OVERVIEWS.min(run.settings.one_request())
}

/// Also tells the user what is sent. `sent_in_full` is how many bytes go beside the overviews.
pub fn write(
    run: Run,
    viewed: &[Viewed],
    tables: &Tables,
    question: &str,
    sent_in_full: usize,
) -> Result<Vec<Content>> {
    let with_view = |view: View| viewed.iter().filter(|one| one.view == view).collect::<Vec<_>>();
    let [records, writing, logs] = [View::Profile, View::Passages, View::Digest].map(with_view);
    let stop = run.stop();
    let mut contents = Vec::new();
    let mut named = Vec::new();
    // Each kind gets an even share of what the kinds before it have left. A digest can use the most, so it is last.
    let mut kinds_left = [&records, &writing, &logs].iter().filter(|group| !group.is_empty()).count();
    let mut share = |contents: &[Content]| {
        kinds_left -= 1;
        room(run).saturating_sub(text_size(contents)) / (kinds_left + 1)
    };
    let content = |group: &[&Viewed], text: String| {
        let name = if let [only] = group { only.readable().name.clone() } else { None };
        Content::text(name, text)
    };

    if !records.is_empty() {
        contents = profiles(run, &records, tables, share(&contents))?;
        named.push(if records.len() == 1 { "a profile".into() } else { counted(records.len(), "profile") });
    }
    if !writing.is_empty() {
        let documents: Vec<&Document> = writing.iter().map(|one| one.readable()).collect();
        let text = passages::write(&documents, question, share(&contents).min(MAX_PASSAGES), &stop)?;
        contents.push(content(&writing, text));
        named.push("passages".into());
    }
    let mut lines = String::new();
    if !logs.is_empty() {
        let documents: Vec<&Document> = logs.iter().map(|one| one.document).collect();
        let digest = digest::write(&documents, question, share(&contents), &stop)?;
        if named.is_empty() {
            lines = format!(", {} of {} lines", digest.shown_lines, digest.total_lines);
        }
        contents.push(content(&logs, digest.text));
        named.push("a digest".into());
    }

    if !named.is_empty() {
        let all = [records, writing, logs].concat();
        let [sent, size] =
            [text_size(&contents), all.iter().map(|one| one.document.size()).sum()].map(|size| ByteSize(size as u64));
        let files = if all.len() > 1 { format!(" in {} files", all.len()) } else { String::new() };
        let beside = if sent_in_full > 0 {
            format!(", and {} more whole", ByteSize(sent_in_full as u64))
        } else {
            String::new()
        };
        run.events.note(&format!("sending {}: {sent} of {size}{files}{lines}{beside}", named.join(" and ")));
    }
    Ok(contents)
}

/// As many as have room. The other tables are named, and SQL still reaches them.
fn profiles(run: Run, records: &[&Viewed], tables: &Tables, budget: usize) -> Result<Vec<Content>> {
    let stop = run.stop();
    let all_fit = records.len() == 1 || records.len() * SMALLEST_PROFILE <= budget;
    let for_profiles = if all_fit { budget } else { budget / 2 };
    let (profiled, others) = records.split_at(records.len().min(for_profiles / SMALLEST_PROFILE).max(1));
    let mut contents = Vec::new();
    for (done, one) in profiled.iter().enumerate() {
        let share = for_profiles.saturating_sub(text_size(&contents)) / (profiled.len() - done);
        let text = profile::write(tables, one.index, share, &stop)?;
        contents.push(Content::text(one.document.name.clone(), text));
    }
    if !others.is_empty() {
        let mut text = format!(
            "[{} have no room for a profile. As many as fit are named here.]\n",
            counted(others.len(), "more file")
        );
        let room = budget.saturating_sub(text_size(&contents));
        for one in others {
            let names: Vec<&str> = tables.in_document(one.index).iter().map(|table| table.name.as_str()).collect();
            let line = format!("{}: {}\n", one.document.title(), names.join(", "));
            if text.len() + line.len() > room {
                break;
            }
            text += &line;
        }
        contents.push(Content::piped(within(text, room)));
    }
    Ok(contents)
}
