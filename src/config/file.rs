//! Reading config.toml into a flat list of values that remember their line.

use super::setting_text::SettingText;
use crate::environment::{Environment, Variables};
use crate::error::{Context, Error, Kind, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};
use toml::de::{DeTable, DeValue};

/// The keys that may stand at the top and in a profile.
const PREFERENCES: &str =
    "model effort system timeout max-input max-total max-cost overflow jobs batch color incognito no-pool send-secrets";

/// The keys that a table may hold, those ending in a dot being tables. `None` allows any name.
fn keys_of(table: &[String]) -> Option<String> {
    match table.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => Some(format!("{PREFERENCES} profile history. pool. recipes. profiles.")),
        ["history"] | ["profiles", _, "history"] => Some("keep-input retention".into()),
        ["pool"] => Some("idle workers".into()),
        ["recipes", _] => Some("prompt model effort schema label".into()),
        ["profiles", _] => Some(format!("{PREFERENCES} history. env.")),
        _ => None,
    }
}

struct Entry {
    value: String,
    line: usize,
}

/// config.toml, with every key checked.
#[derive(Default)]
pub struct ConfigFile {
    /// `None` if there is no file.
    pub path: Option<PathBuf>,
    entries: BTreeMap<Vec<String>, Entry>,
    tables: BTreeSet<Vec<String>>,
}

impl ConfigFile {
    pub fn load(env: &Environment) -> Result<Self> {
        let path = match (env.get("QQ_CONFIG"), &env.config_folder) {
            (Some(named), _) => PathBuf::from(named),
            (None, Some(folder)) if !is_absent(&folder.join("config.toml")) => folder.join("config.toml"),
            (None, _) => return Ok(Self::default()),
        };
        let bytes = std::fs::read(&path).context(Kind::Usage, format_args!("cannot read {}", path.display()))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let mut file = Self { path: Some(path), ..Self::default() };
        let root = DeTable::parse(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            file.error(line_at(&text, offset), error.message())
        })?;
        file.take_table(&[], root.get_ref(), &text)?;
        Ok(file)
    }

    pub fn find(&self, key: &[&str]) -> Option<SettingText> {
        let (_, entry) = self.entries.iter().find(|(path, _)| path.iter().eq(key))?;
        Some(SettingText { value: entry.value.clone(), source: self.place(entry.line) })
    }

    /// The names of the tables in `[recipes]` or `[profiles]`.
    pub fn names(&self, section: &str) -> Vec<&str> {
        self.tables.iter().filter(|path| path.len() == 2 && path[0] == section).map(|path| path[1].as_str()).collect()
    }

    pub fn values_in(&self, table: &[&str]) -> Variables {
        let mut values = Variables::new();
        for (path, entry) in &self.entries {
            if let Some((key, parent)) = path.split_last()
                && parent.iter().eq(table)
            {
                values.insert(key.clone(), entry.value.clone());
            }
        }
        values
    }

    fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.clone().unwrap_or_default().display())
    }

    fn error(&self, line: usize, why: &str) -> Error {
        Error::usage(format!("bad config: {}: {}", self.place(line), why.trim()))
    }

    fn take_table(&mut self, parent: &[String], table: &DeTable, text: &str) -> Result<()> {
        for (key, value) in table {
            let line = line_at(text, key.span().start);
            let written: &str = key.get_ref();
            let key = Key::check(parent, written).map_err(|why| self.error(line, &why))?;
            let path = [parent, &[key.name]].concat();
            match value.get_ref() {
                DeValue::Table(inner) if key.is_table => {
                    self.take_table(&path, inner, text)?;
                    self.tables.insert(path);
                }
                _ if key.is_table => return Err(self.error(line, &format!("`{written}` must be a table"))),
                value => {
                    let value = as_text(written, value).map_err(|why| self.error(line, &why))?;
                    self.entries.insert(path, Entry { value, line });
                }
            }
        }
        Ok(())
    }
}

/// A dangling link is no absent file: ignoring it could drop a profile or incognito.
fn is_absent(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}

/// A key that may stand where it does, in its usual spelling.
struct Key {
    name: String,
    is_table: bool,
}

impl Key {
    fn check(table: &[String], written: &str) -> std::result::Result<Self, String> {
        let Some(allowed) = keys_of(table) else {
            return Ok(Self { name: written.into(), is_table: table.len() == 1 });
        };
        let name = written.replace('_', "-").replace("colour", "color");
        if let Some(known) = allowed.split(' ').find(|known| known.trim_end_matches('.') == name) {
            return Ok(Self { name, is_table: known.ends_with('.') });
        }
        let is_in_recipe = table.first().is_some_and(|section| section == "recipes");
        let is_preference = PREFERENCES.split(' ').any(|preference| preference == name);
        Err(if is_in_recipe && name == "system" {
            "a recipe has no `system`; its `prompt` is its system prompt".into()
        } else if is_in_recipe && is_preference {
            format!("a recipe cannot set `{written}`; its keys are {}", allowed.replace(' ', ", "))
        } else if is_preference {
            format!("unknown key `{written}` in this table; it belongs above the first one")
        } else {
            let names = allowed.split(' ').map(|known| known.trim_end_matches('.'));
            format!("unknown key `{written}`; the nearest is `{}`", nearest(&name, names))
        })
    }
}

fn as_text(key: &str, value: &DeValue) -> std::result::Result<String, String> {
    match value {
        DeValue::String(text) => Ok(text.replace("\r\n", "\n")),
        DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str().into()),
        DeValue::Float(number) => Ok(number.as_str().into()),
        DeValue::Boolean(switch) => Ok(switch.to_string()),
        DeValue::Table(_) if key == "profile" => Err("unknown table `profile`; the nearest is `profiles`".into()),
        _ => Err(format!("`{key}` must be text, a decimal number, true or false")),
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

pub fn nearest<'a>(typo: &str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    let likeness = |candidate: &&str| strsim::jaro_winkler(&typo.to_lowercase(), candidate);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
