//! Finding a setting in the first layer that has it, and remembering which that was.

use super::file::ConfigFile;
use super::setting_text::{RecipeSettings, SettingText};
use super::values::{self, Parsed};
use crate::environment::Environment;
use crate::error::{Error, Result};

/// A setting as `--doctor` shows it.
pub struct Origin {
    pub key: &'static str,
    pub found: SettingText,
}

/// The places where a setting may be, below the options.
pub struct Layers<'a> {
    env: &'a Environment,
    file: &'a ConfigFile,
    recipe: &'a RecipeSettings,
    profile: Option<String>,
    pub origins: Vec<Origin>,
}

impl<'a> Layers<'a> {
    pub fn new(env: &'a Environment, file: &'a ConfigFile, recipe: &'a RecipeSettings) -> Self {
        Self { env, file, recipe, profile: None, origins: Vec::new() }
    }

    /// Comes first, because the profile is a layer for all other settings.
    pub fn choose_profile(&mut self, option: Option<&str>) -> Result<Option<String>> {
        let profiles = self.file.names("profiles");
        self.profile = self.optional("profile", option, |name| match profiles[..] {
            _ if profiles.contains(&name) => Ok(name.to_string()),
            [] => Err("config.toml has no profiles".into()),
            _ => Err(format!("the profiles are {}", profiles.join(", "))),
        })?;
        Ok(self.profile.clone())
    }

    pub fn required<T>(
        &mut self,
        key: &'static str,
        option: Option<&str>,
        usual: &str,
        parse: impl Fn(&str) -> Parsed<T>,
    ) -> Result<T> {
        let found = self.find(key, option).unwrap_or_else(|| SettingText::by_default(usual));
        self.read(key, found, parse)
    }

    /// An empty value turns off what a lower layer sets.
    pub fn optional<T>(
        &mut self,
        key: &'static str,
        option: Option<&str>,
        parse: impl Fn(&str) -> Parsed<T>,
    ) -> Result<Option<T>> {
        match self.find(key, option) {
            Some(found) if !found.value.is_empty() => self.read(key, found, parse).map(Some),
            _ => self.read(key, SettingText::by_default("none"), |_| Ok(None)),
        }
    }

    pub fn switch(&mut self, key: &'static str, is_given: bool) -> Result<bool> {
        let option = if is_given { Some("true") } else { None };
        self.required(key, option, "false", values::switch)
    }

    fn read<T>(&mut self, key: &'static str, found: SettingText, parse: impl Fn(&str) -> Parsed<T>) -> Result<T> {
        let SettingText { value, source } = &found;
        let parsed = parse(value).map_err(|why| Error::usage(format!("bad {key} `{value}` from {source}: {why}")))?;
        self.origins.push(Origin { key, found });
        Ok(parsed)
    }

    fn find(&self, key: &str, option: Option<&str>) -> Option<SettingText> {
        if let Some(value) = option {
            return Some(SettingText { value: value.into(), source: format!("--{key}") });
        }
        let path: Vec<&str> = key.split('.').collect();
        let variable = format!("QQ_{}", key.to_uppercase().replace(['-', '.'], "_"));
        let above_recipe = self.in_variable(&variable).or_else(|| self.in_profile(&path));
        match key {
            "model" => above_recipe
                .or_else(|| self.in_profile(&["env", "ANTHROPIC_MODEL"]))
                .or_else(|| self.recipe.model.clone())
                .or_else(|| self.file.find(&path))
                .or_else(|| self.in_variable("ANTHROPIC_MODEL")),
            "effort" => above_recipe.or_else(|| self.recipe.effort.clone()).or_else(|| self.file.find(&path)),
            _ => above_recipe.or_else(|| self.file.find(&path)),
        }
    }

    fn in_variable(&self, name: &str) -> Option<SettingText> {
        self.env.get(name).map(|value| SettingText { value: value.into(), source: name.into() })
    }

    fn in_profile(&self, path: &[&str]) -> Option<SettingText> {
        self.file.find(&[&["profiles", self.profile.as_deref()?], path].concat())
    }
}
