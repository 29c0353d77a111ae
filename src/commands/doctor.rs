//! `--doctor`. It starts Claude Code but sends no message, so it spends nothing.

use super::caller::Caller;
use super::pool;
use crate::config::{ConfigFile, Origin, Overrides, RecipeSettings, Settings};
use crate::daemon::{self, RuntimeFolder};
use crate::environment::Environment;
use crate::error::{Error, Exit, Kind, Result};
use crate::history::History;
use crate::input::unpack::{PROGRAMS, Program};
use crate::inquiry::form_of_recipe;
use crate::output::{self, DIM, paint, table};
use crate::prompt::recipes;
use crate::secrets::mask;
use crate::text::{clip, flatten, reveal, visible_width};
use anstyle::AnsiColor;
use serde_json::json;

/// What was looked at, and what was found.
type Check = (&'static str, Result<String>);

pub fn run(caller: &Caller) -> Result<Exit> {
    let env = caller.env;
    // A broken config is one of the findings, so the other checks go on without it.
    let without_file = || Settings::resolve(&caller.overrides, &RecipeSettings::default(), env, &ConfigFile::default());
    let settings = caller.settings().or_else(|error| without_file().map_err(|_| error))?;
    let mut checks = claude(&settings, env);
    checks.extend([("pool", Ok(pool_state(&settings, env))), ("history", history(env)), ("config", config(caller))]);
    checks.extend(PROGRAMS.map(|program| (program.name, Ok(whereabouts(program, env)))));
    if caller.presentation.json {
        output::print(as_json(&checks, &settings.origins))?;
    } else {
        let width = output::stdout_width(env);
        caller.print_styled(&format!("{}\n{}", findings(&checks, width), origins(&settings.origins, width)))?;
    }
    Ok(checks.iter().find_map(|(_, result)| result.as_ref().err()).map_or(Exit::Success, Error::exit))
}

/// The program with its version, and who is billed.
fn claude(settings: &Settings, env: &Environment) -> Vec<Check> {
    let probe = |launch| Ok((daemon::probe(env, &launch, &pool::plain_setup(settings))?, launch));
    let (probe, launch) = match settings.route.launch(env).and_then(probe) {
        Ok(found) => found,
        Err(error) => return vec![("claude", Err(error))],
    };
    let login = probe.billed.map(|billed| format!("requests are billed to {billed}")).ok_or_else(|| {
        let error = Error::new(Kind::NotLoggedIn, "not logged in");
        settings.route.advise_on_login(error.hint("run `claude auth login`, or set ANTHROPIC_API_KEY"))
    });
    vec![("claude", Ok(format!("{}, version {}", launch.program, probe.version))), ("login", login)]
}

/// One that is missing is no failure, since only some files need it.
fn whereabouts(program: &Program, env: &Environment) -> String {
    match env.find_program(program.name) {
        Some(path) => path.display().to_string(),
        None => format!("not found; to read {}, install {}", program.reads, program.package),
    }
}

fn pool_state(settings: &Settings, env: &Environment) -> String {
    match (RuntimeFolder::find(env), daemon::status(env)) {
        _ if settings.route.no_pool => "turned off: every question starts its own worker".into(),
        (None, _) => "no private folder for a socket: every question starts its own worker".into(),
        (Some(folder), Some(status)) => {
            format!("pid {}, workers: {}, in {}", status.pid, status.workers.len(), folder.0.display())
        }
        (Some(folder), None) => format!("not running; the next question starts it, in {}", folder.0.display()),
    }
}

fn history(env: &Environment) -> Result<String> {
    let Some(history) = History::open_existing(env)? else { return Ok("empty".into()) };
    history.check()?;
    Ok(format!("{} exchanges in {}", history.count()?, history.path.display()))
}

/// Recipes and profiles are otherwise checked only when they are used.
fn config(caller: &Caller) -> Result<String> {
    caller.settings()?;
    let file = ConfigFile::load(caller.env)?;
    for name in recipes::names(&file) {
        let recipe = recipes::find(name, &file)?;
        form_of_recipe(&recipe, false)?;
        Settings::resolve(&Overrides::default(), &recipe.settings, caller.env, &file)?;
    }
    for name in file.names("profiles") {
        let overrides = Overrides { profile: Some(name.into()), ..Overrides::default() };
        Settings::resolve(&overrides, &RecipeSettings::default(), caller.env, &file)?;
    }
    Ok(match (&file.path, &caller.env.config_folder) {
        (Some(path), _) => path.display().to_string(),
        (None, Some(folder)) => format!("none, which is fine; it would be {}", folder.join("config.toml").display()),
        (None, None) => "none".into(),
    })
}

fn safe(text: &str) -> String {
    reveal(&flatten(&mask(text)))
}

fn detail(result: &Result<String>) -> String {
    match result {
        Ok(text) => safe(text),
        Err(Error { message, hint: Some(hint), .. }) => safe(&format!("{message}; {hint}")),
        Err(error) => safe(&error.message),
    }
}

fn value_of(origin: &Origin) -> String {
    clip(&safe(&origin.found.value), 40)
}

fn as_json(checks: &[Check], origins: &[Origin]) -> String {
    let findings =
        checks.iter().map(|(name, result)| json!({"check": name, "ok": result.is_ok(), "detail": detail(result)}));
    let setting = |origin: &Origin| json!({"setting": origin.key, "value": value_of(origin), "source": safe(&origin.found.source)});
    findings.chain(origins.iter().map(setting)).map(|line| format!("{line}\n")).collect()
}

fn findings(checks: &[Check], width: usize) -> String {
    let mut text = String::new();
    for (name, result) in checks {
        let (color, mark) = if result.is_ok() { (AnsiColor::Green, "ok  ") } else { (AnsiColor::Red, "FAIL") };
        text += &table::labelled(&format!("{} {name:9} ", paint(color.on_default(), mark)), &detail(result), width);
    }
    text
}

/// Where a table is too wide, a source that is not the default gets a line of its own.
fn origins(origins: &[Origin], width: usize) -> String {
    let row = |origin: &Origin| vec![origin.key.into(), value_of(origin), safe(&origin.found.source)];
    let wide = table::render(&["setting", "value", "source"], &origins.iter().map(row).collect::<Vec<_>>());
    if wide.lines().all(|line| visible_width(line) <= width) {
        return wide;
    }
    let mut text = String::new();
    for origin in origins {
        text += &table::labelled(&format!("{:19} ", origin.key), &value_of(origin), width);
        if !origin.found.is_default() {
            text += &table::labelled(&paint(DIM, "  from "), &safe(&origin.found.source), width);
        }
    }
    text
}
