//! Reading a job's inputs by the one way in, and saying once what was lost on the way.

use crate::engine::job::Job;
use crate::engine::run::Run;
use crate::error::{self, Context, Error, Result};
use crate::history::Options;
use crate::input::{Document, Intake, Kind, Limit, Loaded, Loader, Store, Stream};
use crate::model::Block;
use crate::table::Hints;
use crate::workspace::files::Choice;
use encoding_rs::Encoding;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A diff is read this far, since its lockfiles may shrink to a line each.
pub const MAX_RAW_DIFF: usize = 64 << 20;

pub struct Reader<'a> {
    pub run: Run<'a>,
    store: Store,
    encoding: Option<&'static Encoding>,
    hints: Hints,
    pub losses: Arc<Losses>,
}

/// What any of a question's inputs has lost.
#[derive(Default)]
pub struct Losses {
    pub middle: AtomicBool,
    pub bad_bytes: AtomicBool,
}

impl<'a> Reader<'a> {
    pub fn new(run: Run<'a>) -> Self {
        let (encoding, hints) = (run.job.encoding, run.job.table_hints);
        Self { run, store: Store::default(), encoding, hints, losses: Arc::default() }
    }

    /// From now on files are read as this earlier turn said, unless a later one has said otherwise.
    pub fn take_over(&mut self, earlier: &Options) {
        self.encoding = self.encoding.or_else(|| Encoding::for_label(earlier.encoding.as_ref()?.as_bytes()));
        self.hints.separator = self.hints.separator.or(earlier.separator);
        self.hints.no_header |= earlier.no_header;
    }

    /// One for another thread.
    pub fn beside(&self) -> Self {
        Self { store: Store::default(), losses: self.losses.clone(), ..*self }
    }

    /// The open file, what it holds, and its name without secrets.
    pub fn read_choice(&mut self, file: &Choice) -> Result<(Stream, Loaded, String)> {
        let stream = open(self.run, file)?;
        let name = self.run.secrecy.hider().hide(&file.name);
        let intake = self.intake(self.limit(&stream.what));
        let loaded =
            Loader { intake: &intake, store: &mut self.store, name: Some(&name), kind: None }.load(&stream, None)?;
        let loaded = self.look_over(loaded, &stream.what)?;
        Ok((stream, loaded, name))
    }

    /// A diff may be piped or attached too.
    fn limit(&self, what: &str) -> Limit {
        match self.run.policy.limit(what) {
            Limit::Refuse(most, error) if shortens_diffs(self.run.job) => Limit::Refuse(most.max(MAX_RAW_DIFF), error),
            Limit::KeepEnds(size) if shortens_diffs(self.run.job) => Limit::KeepEnds(size.max(MAX_RAW_DIFF)),
            limit => limit,
        }
    }

    /// Into a store of its own, since the pool holds on to it.
    pub fn read_piped(&mut self, stream: &Stream) -> Result<Loaded> {
        let run = self.run;
        let mention_silence = || run.events.note("waiting for stdin to end; -n skips stdin");
        let on_silence: Option<&dyn Fn()> = if stream.is_content() { Some(&mention_silence) } else { None };
        let intake = self.intake(self.limit(&stream.what));
        let loaded = Loader { intake: &intake, store: &mut Store::default(), name: None, kind: None }
            .load(stream, on_silence)?;
        self.look_over(loaded, &stream.what)
    }

    /// The file that a record names, whole: its text, or else the image or PDF that it is. Also whether some of its
    /// bytes were not valid.
    pub fn read_record(mut self, path: &Path, room: usize) -> Result<(Block, bool)> {
        let stream = Stream::of_regular_file(path)?;
        let name = &stream.what;
        let too_large = Error::usage(format!("{name} exceeds --max-input"));
        let intake = self.intake(Limit::Refuse(room, too_large.clone()));
        let title = intake.hider.hide(name);
        let loaded =
            Loader { intake: &intake, store: &mut self.store, name: Some(&title), kind: None }.load(&stream, None)?;
        if loaded.is_mostly_unreadable {
            return Err(Error::usage(format!("most of {name} is not UTF-8; name its encoding with --encoding")));
        }
        let mut text = String::new();
        for document in &loaded.documents {
            if loaded.documents.len() > 1 {
                text += &format!("== {}\n", document.title());
            }
            text += &intake.hider.hide_known(&document.text.whole()?);
        }
        if text.len() > room {
            Err(too_large)
        } else {
            Ok((loaded.media.unwrap_or(Block::Text(text)), loaded.had_bad_bytes))
        }
    }

    /// For text that is decoded, but has its secrets still.
    pub fn read_text(&mut self, text: &str, name: Option<&str>, kind: Option<Kind>) -> Result<Loaded> {
        Loader { intake: &self.intake(Limit::Keep), store: &mut self.store, name, kind }.load_text(text)
    }

    fn intake(&self, limit: Limit) -> Intake<'a> {
        let Run { policy, secrecy, programs, .. } = self.run;
        let Self { encoding, hints, .. } = *self;
        Intake { reading: policy.reading, encoding, hints, limit, hider: secrecy.hider(), programs: programs.clone() }
    }

    fn look_over(&mut self, loaded: Loaded, what: &str) -> Result<Loaded> {
        if loaded.is_mostly_unreadable && !self.run.policy.is_lenient {
            let why = "most of it is not UTF-8, so the model could not read it";
            return Err(Error::usage(format!("cannot judge {what}: {why}"))
                .hint("name its --encoding, or convert it with iconv"));
        }
        if loaded.had_bad_bytes && !self.losses.bad_bytes.swap(true, Relaxed) {
            self.run.events.note(&bad_bytes_note(what));
        }
        if !loaded.hidden_sheets.is_empty() {
            self.run.events.note(&format!("left out the hidden sheets of {what}: {}", loaded.hidden_sheets.join(", ")));
        }
        if loaded.lacks_pdftotext {
            self.run.events.note(&format!("{what} goes as it is; with pdftotext, a long PDF would cost far less"));
        }
        self.losses.middle.fetch_or(loaded.is_truncated, Relaxed);
        Ok(loaded)
    }
}

pub fn open(run: Run, file: &Choice) -> Result<Stream> {
    let opened = run.job.reach.open(&file.location());
    Ok(Stream::new(opened.context(error::Kind::Usage, format_args!("cannot attach {}", file.name))?, &file.name))
}

pub fn shortens_diffs(job: &Job) -> bool {
    job.built_in().is_some_and(|recipe| recipe.diff.is_some()) && !job.form.is_gate() && job.records.is_none()
}

pub fn bad_bytes_note(what: &str) -> String {
    format!("some bytes of {what} are not UTF-8 and were replaced; name its encoding, as in --encoding windows-1252")
}

pub fn mention_if_pdf(run: Run, document: &Document) {
    if document.pdf.is_some() {
        run.events.note(&format!("reading the text of {}, without its pictures", document.title()));
    }
}
