//! Wiring: each command joins the other modules, and holds little logic of its own.

mod ask;
mod attach;
mod deliver;
mod doctor;
mod each;
mod fleet;
mod follow_up;
mod gather;
mod history;
mod listing;
mod pool;
mod session;
mod split;
mod task;

use crate::cli::{self, Args, Names, Parsed, generated};
use crate::config::{ConfigFile, Settings};
use crate::environment::Environment;
use crate::error::{Context, Exit, Kind, Result};
use crate::output::{self, envelope::Envelope};
use crate::prompt::recipes;
use deliver::Delivery;
use session::Session;
use std::ffi::OsString;

/// Everything that a command may use, put together once.
pub struct App {
    pub env: &'static Environment,
    pub args: Args,
    pub file: ConfigFile,
    pub settings: Settings,
}

impl App {
    /// Colour goes down a pipe only when this very call asks for it, never because of a setting.
    fn colors_stdout(&self) -> bool {
        self.settings.color && (self.env.stdout_is_terminal || self.args.color.as_deref() == Some("always"))
    }

    fn renders(&self) -> bool {
        let on_terminal = self.env.stdout_is_terminal && !self.env.terminal_is_dumb();
        (on_terminal || self.colors_stdout()) && !(self.args.raw || self.args.json || self.args.code)
    }

    fn print_styled(&self, text: &str) -> Result<()> {
        output::print_styled(text, self.colors_stdout())
    }
}

pub fn run(argv: &[OsString], env: &'static Environment) -> Result<Exit> {
    let mut envelope = Envelope::default();
    let mut wants_json = argv.iter().any(|argument| argument == "--json");
    let outcome = cli::parse(argv).and_then(|parsed| match parsed {
        Parsed::Text(text) => {
            output::print_styled(&text, env.stdout_is_terminal && env.wants_color()).map(|()| Exit::Success)
        }
        Parsed::Args(args) => {
            wants_json = args.json;
            dispatch(*args, env, &mut envelope)
        }
    });
    if let Err(error) = &outcome
        && wants_json
    {
        envelope.fail(error);
        envelope.exchange.duration_ms = env.elapsed_ms();
        let _ = output::print(envelope.line());
    }
    outcome
}

fn dispatch(mut args: Args, env: &'static Environment, envelope: &mut Envelope) -> Result<Exit> {
    let generated = (args.completions.map(generated::completions))
        .or_else(|| args.init.map(|shell| generated::init(shell).into_bytes()))
        .or_else(|| args.man.then(generated::manual));
    if let Some(text) = generated {
        return output::print(text).map(|()| Exit::Success);
    }
    if let Some(folder) = &args.directory {
        std::env::set_current_dir(folder)
            .context(Kind::Usage, format_args!("cannot change to {}", folder.display()))?;
    }
    cli::refuse_stray_words(&args)?;
    let parent = follow_up::find_parent(&args, env)?;
    if let Some(parent) = &parent {
        follow_up::take_over_options(&mut args, parent, env)?;
    }
    let (file, settings) = match crate::config::load(&args, env) {
        // The doctor reports this itself, beside its other checks.
        Err(error) if args.doctor => {
            let file = ConfigFile::default();
            let settings = Settings::resolve(&args, env, &file).map_err(|_| error)?;
            (file, settings)
        }
        loaded => loaded?,
    };
    let app: &App = Box::leak(Box::new(App { env, args, file, settings }));

    match &app.args {
        Args { history: Some(words), .. } => listing::exchanges(app, words),
        Args { usage: true, .. } => listing::usage(app),
        Args { last: true, .. } | Args { show: Some(_), .. } => history::recall(app),
        Args { forget: Some(target), .. } => history::forget(app, target),
        Args { pool: Some(action), .. } => pool::run(app, *action),
        Args { doctor: true, .. } => doctor::run(app),
        Args { list: Some(names), .. } => list(app, *names),
        args => {
            let session = Session::start(app, envelope);
            let outcome = if args.each { each::run(session, envelope) } else { ask::run(session, envelope, parent) };
            session.conclude(envelope, outcome.as_ref().err());
            // Before the delivery, which may replace this process with a command.
            session.print_stats(envelope);
            let exit = outcome.and_then(|delivery: Delivery| delivery.make(session, envelope));
            session.client.close();
            exit
        }
    }
}

fn list(app: &App, names: Names) -> Result<Exit> {
    let lines: Vec<String> = match names {
        Names::Recipes => recipes::names(&app.file).into_iter().map(Into::into).collect(),
        Names::Profiles => app.file.names("profiles").into_iter().map(Into::into).collect(),
        Names::Ids => listing::ids(app)?,
        Names::Models => {
            let named = ["profiles", "recipes"].into_iter().flat_map(|section| {
                app.file.names(section).into_iter().filter_map(move |name| app.file.get(&[section, name, "model"]))
            });
            let all = crate::claude::MODEL_ALIASES.into_iter().chain([app.settings.model.as_str()]);
            let unique: std::collections::BTreeSet<&str> = all.chain(named.map(|entry| entry.value.as_str())).collect();
            unique.into_iter().map(Into::into).collect()
        }
    };
    output::print(lines.iter().map(|line| output::sanitize::reveal(line) + "\n").collect::<String>())
        .map(|()| Exit::Success)
}
