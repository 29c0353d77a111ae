//! Settings, resolved as option, variable, profile, recipe, config file, default.

mod file;
mod layers;
mod setting_text;
pub mod values;

pub use file::{ConfigFile, nearest};
pub use layers::Origin;
pub use setting_text::{RecipeSettings, SettingText};

use crate::backend::{Profile, Route};
use crate::environment::Environment;
use crate::error::Result;
use crate::model::Setup;
use crate::pool::MAX_JOBS;
use layers::Layers;
use std::time::Duration;

pub const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];
pub const MAX_BATCH: usize = 1000;

/// What happens to input past `--max-input`.
#[derive(Clone, Copy, PartialEq)]
pub enum Overflow {
    Auto,
    Digest,
    Split,
    Truncate,
    Error,
}

pub const OVERFLOWS: [(&str, Overflow); 5] = [
    ("auto", Overflow::Auto),
    ("digest", Overflow::Digest),
    ("split", Overflow::Split),
    ("truncate", Overflow::Truncate),
    ("error", Overflow::Error),
];
pub const COLORS: [(&str, Option<bool>); 3] = [("auto", None), ("always", Some(true)), ("never", Some(false))];

/// The settings that one call names itself. They stay text, so that every layer is read by the same parser.
#[derive(Clone, Default)]
pub struct Overrides {
    pub profile: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub system: Option<String>,
    pub timeout: Option<String>,
    pub max_input: Option<String>,
    pub max_total: Option<String>,
    pub max_cost: Option<String>,
    pub overflow: Option<String>,
    pub jobs: Option<String>,
    pub batch: Option<String>,
    pub color: Option<String>,
    pub incognito: bool,
    pub no_pool: bool,
    pub send_secrets: bool,
}

/// Every setting, with its final value.
pub struct Settings {
    pub route: Route,
    pub model: String,
    pub effort: &'static str,
    pub system: Option<String>,
    pub max_input: usize,
    pub max_total: usize,
    pub max_cost: Option<f64>,
    pub overflow: Overflow,
    pub jobs: usize,
    pub batch: usize,
    pub color: bool,
    pub incognito: bool,
    pub send_secrets: bool,
    pub keep_input: bool,
    pub retention: Option<Duration>,
    pub origins: Vec<Origin>,
}

impl Settings {
    pub fn load(given: &Overrides, env: &Environment) -> Result<Self> {
        Self::resolve(given, &RecipeSettings::default(), env, &ConfigFile::load(env)?)
    }

    pub fn resolve(given: &Overrides, recipe: &RecipeSettings, env: &Environment, file: &ConfigFile) -> Result<Self> {
        let mut layers = Layers::new(env, file, recipe);
        let profile = layers.choose_profile(given.profile.as_deref())?.map(|name| read_profile(name, file));
        let efforts = EFFORTS.map(|level| (level, level));
        Ok(Self {
            model: layers.required("model", given.model.as_deref(), "sonnet", values::model)?,
            effort: layers.required("effort", given.effort.as_deref(), "low", values::one_of(&efforts))?,
            system: layers.optional("system", given.system.as_deref(), values::text)?,
            max_input: layers.required("max-input", given.max_input.as_deref(), "200KiB", values::size)?,
            max_total: layers.required("max-total", given.max_total.as_deref(), "4MiB", values::size)?,
            max_cost: layers.optional("max-cost", given.max_cost.as_deref(), values::dollars)?,
            overflow: layers.required("overflow", given.overflow.as_deref(), "auto", values::one_of(&OVERFLOWS))?,
            jobs: layers.required("jobs", given.jobs.as_deref(), "5", values::count(MAX_JOBS))?,
            batch: layers.required("batch", given.batch.as_deref(), "50", values::count(MAX_BATCH))?,
            color: layers
                .required("color", given.color.as_deref(), "auto", values::one_of(&COLORS))?
                .unwrap_or(env.wants_color()),
            send_secrets: layers.switch("send-secrets", given.send_secrets)?,
            incognito: layers.switch("incognito", given.incognito)?,
            keep_input: layers.switch("history.keep-input", false)?,
            retention: layers.optional("history.retention", None, values::retention)?,
            route: Route {
                profile,
                timeout: layers.required("timeout", given.timeout.as_deref(), "15m", values::timeout)?,
                no_pool: layers.switch("no-pool", given.no_pool)?,
                pool_idle: layers.required("pool.idle", None, "30m", values::duration)?,
                pool_workers: layers.required("pool.workers", None, "5", values::count(MAX_JOBS))?,
            },
            origins: layers.origins,
        })
    }

    pub fn is_default(&self, key: &str) -> bool {
        self.origins.iter().any(|origin| origin.key == key && origin.found.is_default())
    }

    /// The most content that one request may hold.
    pub fn one_request(&self) -> usize {
        self.max_input.min(self.max_total)
    }

    pub fn profile_name(&self) -> Option<&str> {
        self.route.profile.as_ref().map(|profile| profile.name.as_str())
    }

    pub fn setup(&self, system: String) -> Setup {
        Setup { system, model: self.model.clone(), effort: self.effort.into() }
    }
}

fn read_profile(name: String, file: &ConfigFile) -> Profile {
    let variables = file.values_in(&["profiles", &name, "env"]);
    Profile { name, variables }
}
