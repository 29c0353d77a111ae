//! Settings, resolved as option, variable, profile, config file, default.

mod file;
pub mod values;

pub use file::{ConfigFile, nearest};

use crate::cli::{Args, EFFORTS};
use crate::environment::{Environment, Variables};
use crate::error::{Error, Kind, Result};
use crate::pool::MAX_JOBS;
use std::time::Duration;
use values::Parsed;

#[derive(Clone, Copy, PartialEq)]
pub enum Overflow {
    Split,
    Truncate,
    Error,
}

pub struct Profile {
    pub name: String,
    pub variables: Variables,
}

/// A setting as `--doctor` shows it.
pub struct Origin {
    pub key: &'static str,
    pub value: String,
    pub source: String,
}

pub struct Settings {
    pub profile: Option<Profile>,
    pub model: String,
    pub effort: &'static str,
    pub system: Option<String>,
    pub timeout: Duration,
    pub max_input: usize,
    pub max_total: usize,
    pub overflow: Overflow,
    pub jobs: usize,
    pub batch: usize,
    pub color: bool,
    pub incognito: bool,
    pub no_pool: bool,
    pub keep_input: bool,
    pub retention: Option<Duration>,
    pub pool_idle: Duration,
    pub pool_workers: usize,
    pub origins: Vec<Origin>,
}

pub fn load(args: &Args, env: &Environment) -> Result<(ConfigFile, Settings)> {
    let file = ConfigFile::load(env)?;
    Settings::resolve(args, env, &file).map(|settings| (file, settings))
}

impl Settings {
    pub fn resolve(args: &Args, env: &Environment, file: &ConfigFile) -> Result<Self> {
        let mut layers = Layers { env, file, profile: None, origins: Vec::new() };
        let profiles = file.names("profiles");
        layers.profile = layers.optional("profile", args.profile.as_deref(), |name| match profiles[..] {
            _ if profiles.contains(&name) => Ok(name.to_string()),
            [] => Err("config.toml has no profiles".into()),
            _ => Err(format!("the profiles are {}", profiles.join(", "))),
        })?;
        let profile = layers.profile.clone().map(|name| Profile {
            variables: file
                .values_in(&["profiles", &name, "env"])
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
            name,
        });

        let flag = |given: bool| given.then_some("true");
        let in_profile = |key: &[&str]| layers.in_file(&[&["profiles", layers.profile.as_deref()?], key].concat());
        let model = (given("model", args.model.as_deref()).or_else(|| layers.in_variable("QQ_MODEL")))
            .or_else(|| in_profile(&["model"]).or_else(|| in_profile(&["env", "ANTHROPIC_MODEL"])))
            .or_else(|| layers.in_file(&["recipes", args.recipe.as_deref()?, "model"]))
            .or_else(|| layers.in_file(&["model"]).or_else(|| layers.in_variable("ANTHROPIC_MODEL")));
        let max_total = layers.required("max-total", args.max_total.as_deref(), "4MiB", values::size)?;
        let usual_input = if args.is_gate() && !args.each { max_total.to_string() } else { "200KiB".into() };
        let overflows = [("split", Overflow::Split), ("truncate", Overflow::Truncate), ("error", Overflow::Error)];
        let colors = [("auto", None), ("always", Some(true)), ("never", Some(false))];
        let color = layers.required("color", args.color.as_deref(), "auto", values::one_of(&colors))?;
        Ok(Self {
            profile,
            model: layers.read("model", model.unwrap_or(default("sonnet")), values::model)?,
            effort: layers.required(
                "effort",
                args.effort.as_deref(),
                "low",
                values::one_of(&EFFORTS.map(|level| (level, level))),
            )?,
            system: layers.optional("system", args.system.as_deref(), values::text)?,
            timeout: layers.required("timeout", args.timeout.as_deref(), "15m", values::timeout)?,
            max_input: layers.required("max-input", args.max_input.as_deref(), &usual_input, values::size)?,
            max_total,
            overflow: layers.required("overflow", args.overflow.as_deref(), "split", values::one_of(&overflows))?,
            jobs: layers.required("jobs", args.jobs.as_deref(), "5", values::count(MAX_JOBS))?,
            batch: layers.required("batch", args.batch.as_deref(), "25", values::count(1000))?,
            color: color.unwrap_or(env.wants_color()),
            incognito: layers.required("incognito", flag(args.incognito), "false", values::switch)?,
            no_pool: layers.required("no-pool", flag(args.no_pool), "false", values::switch)?,
            keep_input: layers.required("history.keep-input", None, "false", values::switch)?,
            retention: layers.optional("history.retention", None, values::retention)?,
            pool_idle: layers.required("pool.idle", None, "30m", values::duration)?,
            pool_workers: layers.required("pool.workers", None, "5", values::count(MAX_JOBS))?,
            origins: layers.origins,
        })
    }

    pub fn profile_name(&self) -> Option<&str> {
        self.profile.as_ref().map(|profile| profile.name.as_str())
    }

    /// Logging in would not help a profile that is sealed off from the user's login.
    pub fn advise_on_login(&self, error: Error) -> Error {
        match &self.profile {
            Some(Profile { name, variables })
                if error.kind == Kind::NotLoggedIn && crate::claude::is_sealed(variables) =>
            {
                error.hint(format!("this profile uses only the credentials in [profiles.{name}.env]"))
            }
            _ => error,
        }
    }

    pub fn launch(&self, env: &Environment) -> Result<crate::claude::Launch> {
        crate::claude::Launch::resolve(
            env,
            self.profile.as_ref().map(|profile| (profile.name.as_str(), &profile.variables)),
        )
    }
}

struct Found {
    value: String,
    source: String,
}

fn given(key: &str, option: Option<&str>) -> Option<Found> {
    option.map(|value| Found { value: value.into(), source: format!("--{key}") })
}

fn default(value: &str) -> Found {
    Found { value: value.into(), source: "default".into() }
}

struct Layers<'a> {
    env: &'a Environment,
    file: &'a ConfigFile,
    profile: Option<String>,
    origins: Vec<Origin>,
}

impl Layers<'_> {
    fn required<T>(
        &mut self,
        key: &'static str,
        option: Option<&str>,
        usual: &str,
        parse: impl Fn(&str) -> Parsed<T>,
    ) -> Result<T> {
        let found = given(key, option).or_else(|| self.find(key)).unwrap_or_else(|| default(usual));
        self.read(key, found, parse)
    }

    fn optional<T>(
        &mut self,
        key: &'static str,
        option: Option<&str>,
        parse: impl Fn(&str) -> Parsed<T>,
    ) -> Result<Option<T>> {
        match given(key, option).or_else(|| self.find(key)).filter(|found| !found.value.is_empty()) {
            Some(found) => self.read(key, found, parse).map(Some),
            None => self.read(key, default("none"), |_| Ok(None)),
        }
    }

    fn read<T>(&mut self, key: &'static str, found: Found, parse: impl Fn(&str) -> Parsed<T>) -> Result<T> {
        let Found { value, source } = found;
        let parsed = parse(&value).map_err(|why| Error::usage(format!("bad {key} `{value}` from {source}: {why}")))?;
        self.origins.push(Origin { key, value, source });
        Ok(parsed)
    }

    fn find(&self, key: &str) -> Option<Found> {
        let path: Vec<&str> = key.split('.').collect();
        self.in_variable(&format!("QQ_{}", key.to_uppercase().replace(['-', '.'], "_")))
            .or_else(|| self.in_file(&[&["profiles", self.profile.as_deref()?], &path[..]].concat()))
            .or_else(|| self.in_file(&path))
    }

    fn in_variable(&self, name: &str) -> Option<Found> {
        self.env.get(name).map(|value| Found { value: value.into(), source: name.into() })
    }

    fn in_file(&self, key: &[&str]) -> Option<Found> {
        self.file.get(key).map(|entry| Found { value: entry.value.clone(), source: self.file.place(entry.line) })
    }
}
