//! Collecting a question's content: stdin, attached files, or a recipe's diff.

use super::{session::Session, task::Task};
use crate::claude::Block;
use crate::config::Overflow;
use crate::error::{Context, Error, Kind, Result};
use crate::input::{self, Content, Limit, Stdin};
use crate::workspace::files::{self, Choice};
use crate::workspace::stale::digest_of;
use crate::{history, output};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

pub struct Gathered {
    pub question: String,
    /// What was piped comes first, then the files in order.
    pub contents: Vec<Content>,
    pub files: Vec<Choice>,
    /// What a gate passes on.
    pub stdin_bytes: Vec<u8>,
    pub truncated: bool,
}

pub fn limit(session: &Session, task: &Task) -> Limit {
    let settings = &session.app.settings;
    let single = task.opens_on.is_some() || task.question.is_none() || session.app.args.each;
    let truncates = settings.overflow == Overflow::Truncate && task.opens_on.is_none() && !session.app.args.each;
    if settings.max_total <= settings.max_input || (settings.overflow == Overflow::Split && !single) {
        Limit { text_bytes: settings.max_total, option: "--max-total", truncates }
    } else {
        Limit { text_bytes: settings.max_input, option: "--max-input", truncates }
    }
}

/// `reused` are the files of the question that this one follows up on.
pub fn gather(session: &'static Session, task: &Task, reused: Vec<Choice>) -> Result<Gathered> {
    let args = &session.app.args;
    let (limit, is_gate) = (limit(session, task), task.opens_on.is_some());
    let stdin = Stdin::open(args.names_stdin()).filter(|_| !args.no_stdin);
    let diff = task.recipe.and_then(|recipe| recipe.diff).filter(|_| stdin.is_none() && args.file.is_empty());
    let no_input = || Error::usage("no input: pass a question as an argument or pipe content to stdin");
    if stdin.is_none() && task.question.is_none() {
        return Err(no_input());
    }
    let search = FileSearch::start(session, is_gate)?;
    if stdin.is_some() || diff.is_some() || search.walk.is_some() {
        session.expect(&task.setup);
    }

    let (mut piped, mut stdin_bytes) = (None, Vec::new());
    if let Some(stdin) = stdin {
        let loaded = input::load(stdin, "stdin", task.reading(), limit).map_err(|error| advise(error, task))?;
        piped = Some(Content { name: None, body: loaded.body });
        stdin_bytes = if is_gate { loaded.bytes } else { Vec::new() };
    } else if let Some(diff) = diff {
        piped = Some(Content::piped(diff.read(session.place(), task.reading(), limit)?));
    }
    let mut files = search.finish()?;
    if files.is_empty() {
        files = reused;
    }

    let is_empty = piped.take_if(|piped| piped.is_blank()).is_some();
    let attached = read_files(&mut files, task, limit)?;
    let why_empty = match diff {
        Some(diff) => diff.why_empty(),
        None if is_empty => "stdin was empty",
        None if attached.is_empty() => "nothing is piped or attached",
        None => "the attached files are empty",
    };
    let has_nothing = piped.is_none() && attached.iter().all(Content::is_blank);
    let needs_content = task.recipe.is_some_and(|recipe| {
        recipe.diff.is_some() || (args.question().is_none() && (recipe.needs_content || is_empty))
    });
    if is_gate && (is_empty || (has_nothing && (needs_content || !files.is_empty()))) {
        let error = Error::new(Kind::Undecided, format!("the gate cannot decide: {why_empty}"));
        return Err(if is_empty && !has_nothing { error.hint("-n skips stdin") } else { error });
    } else if has_nothing && needs_content {
        return Err(Error::usage(format!("no input: this recipe needs content, but {why_empty}")));
    }

    let mut contents: Vec<Content> = piped.into_iter().chain(attached).collect();
    let truncated = limit.truncates && input::truncate_all(&mut contents, limit.text_bytes);
    if input::text_size(&contents) > limit.text_bytes && !truncated {
        return Err(advise(limit.exceeded_by("the input"), task));
    }
    let question = match (&task.question, contents.first()) {
        (Some(question), _) => question.clone(),
        (None, Some(Content { name: None, body: Block::Media { .. } })) => "Describe this.".into(),
        (None, Some(Content { name: None, .. })) => {
            contents.remove(0).body.text().unwrap_or_default().trim_end().into()
        }
        (None, _) => return Err(no_input()),
    };
    if truncated {
        output::note(&format!("the input exceeds {}, so only its start and end are sent", limit.option));
    } else if is_empty {
        output::note("stdin was empty; asking without it");
    }
    Ok(Gathered { question, contents, files, stdin_bytes, truncated })
}

fn advise(error: Error, task: &Task) -> Error {
    match (error.message.contains(" exceeds "), task.opens_on, &task.question) {
        (true, Some(_), _) => {
            error.hint("a gate judges its whole input in one request, so it is never split or truncated")
        }
        (true, None, None) => error.hint("give a question as an argument, and the input can be split"),
        _ => error,
    }
}

pub fn read_files(files: &mut [Choice], task: &Task, limit: Limit) -> Result<Vec<Content>> {
    let mut contents = Vec::new();
    for file in files {
        let path = Path::new(&file.path);
        file.digest = digest_of(path);
        let source = std::fs::File::open(path).context(Kind::Usage, format_args!("cannot attach {}", file.name))?;
        contents.push(Content {
            name: Some(file.name.clone()),
            body: input::load(source, &file.name, task.reading(), limit)?.body,
        });
        if !limit.truncates && input::text_size(&contents) > limit.text_bytes {
            return Err(limit.exceeded_by("the input"));
        }
    }
    Ok(contents)
}

/// The paths of `-f`. Those that do not exist as given are looked for in the background.
pub struct FileSearch {
    given: Vec<Option<Choice>>,
    walk: Option<JoinHandle<Result<Vec<Choice>>>>,
}

impl FileSearch {
    /// A gate takes no guess: judging the wrong file could open it.
    pub fn start(session: &'static Session, is_gate: bool) -> Result<Self> {
        let paths = &session.app.args.file;
        let is_there =
            |path: &PathBuf| !path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound);
        let given: Vec<_> = paths.iter().map(|path| is_there(path).then(|| Choice::as_given(path))).collect();
        let lost: Vec<PathBuf> =
            paths.iter().zip(&given).filter(|(_, found)| found.is_none()).map(|(path, _)| path.clone()).collect();
        if let Some(path) = lost.first().filter(|_| is_gate) {
            return Err(files::missing(path));
        }
        let walk = (!lost.is_empty())
            .then(|| std::thread::spawn(move || files::search(&lost, session.place(), history::now())));
        Ok(Self { given, walk })
    }

    pub fn finish(self) -> Result<Vec<Choice>> {
        let guessed =
            self.walk.map(|walk| walk.join().expect("the walk does not panic")).transpose()?.unwrap_or_default();
        for file in &guessed {
            output::note(&format!("using {}", file.name));
        }
        let mut guessed = guessed.into_iter();
        Ok(self.given.into_iter().filter_map(|found| found.or_else(|| guessed.next())).collect())
    }
}
