//! The terminal front end: each command builds a job or a query, and prints what comes of it.

mod ask;
mod caller;
mod deliver;
mod doctor;
mod dry_run;
mod export;
mod history;
mod listing;
mod pool;
mod presenter;
mod records;
mod shell;
mod usage;
mod why;

use crate::cli::{self, Command, Invocation, Names, Refusal};
use crate::config::ConfigFile;
use crate::engine::envelope::Envelope;
use crate::environment::Environment;
use crate::error::{Context, Exit, Kind, Result};
use crate::output;
use crate::prompt::recipes;
use crate::text::reveal;
use caller::Caller;
use std::collections::BTreeSet;
use std::ffi::OsString;

pub fn run(argv: &[OsString], env: &Environment) -> Result<Exit> {
    let (wants_json, result) = match cli::parse(argv) {
        Ok(invocation) => (invocation.presentation.json, dispatch(invocation, env)),
        Err(Refusal { error, wants_json }) => (wants_json, Err(error)),
    };
    if let Err(error) = &result
        && wants_json
    {
        let mut envelope = Envelope::of_error(error);
        envelope.exchange.duration_ms = env.elapsed_ms();
        let _ = output::print(envelope.line());
    }
    result
}

fn dispatch(invocation: Invocation, env: &Environment) -> Result<Exit> {
    let Invocation { command, folder, overrides, presentation } = invocation;
    if let Some(folder) = &folder {
        std::env::set_current_dir(folder)
            .context(Kind::Usage, format_args!("cannot change to {}", folder.display()))?;
    }
    let caller = Caller { env, overrides, presentation };
    match command {
        Command::Ask(inquiry, asking) => return ask::run(&caller, *inquiry, asking),
        Command::History { words, selection, limit } => return listing::run(&caller, &words, &selection, limit),
        Command::Doctor => return doctor::run(&caller),
        Command::Help(text) => output::print_styled(&text, env.stdout_is_terminal && env.wants_color())?,
        Command::Print(bytes) => output::print(bytes)?,
        Command::Usage(selection) => usage::run(&caller, &selection)?,
        Command::Recall { which, only_code } => history::recall(&caller, which, only_code)?,
        Command::Export(which) => export::run(&caller, which)?,
        Command::Forget(erasure) => history::forget(&caller, erasure)?,
        Command::Pool(action) => pool::run(&caller, action)?,
        Command::List(names) => list(&caller, names)?,
        Command::Mcp { cache } => crate::mcp::serve(env, caller.overrides, cache)?,
    }
    Ok(Exit::Success)
}

fn list(caller: &Caller, names: Names) -> Result<()> {
    let file = ConfigFile::load(caller.env)?;
    let lines: Vec<String> = match names {
        Names::Recipes => recipes::names(&file).into_iter().map(Into::into).collect(),
        Names::Profiles => file.names("profiles").into_iter().map(Into::into).collect(),
        Names::Ids => listing::ids(caller.env)?,
        Names::Models => models(caller, &file)?.into_iter().collect(),
    };
    output::print(lines.iter().map(|line| reveal(line) + "\n").collect::<String>())
}

fn models(caller: &Caller, file: &ConfigFile) -> Result<BTreeSet<String>> {
    let mut models = BTreeSet::from(crate::claude::MODEL_ALIASES.map(String::from));
    models.insert(caller.settings()?.model);
    for section in ["profiles", "recipes"] {
        for name in file.names(section) {
            models.extend(file.find(&[section, name, "model"]).map(|found| found.value));
        }
    }
    Ok(models)
}
