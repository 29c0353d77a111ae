//! Reading config.toml into a flat list of values that remember their line.

use crate::environment::Environment;
use crate::error::{Context, Error, Kind, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::PathBuf;
use toml::de::{DeTable, DeValue};

const PREFERENCES: &str = "model effort system timeout max-input max-total overflow jobs batch color incognito no-pool";

/// The keys that a table may hold, those ending in a dot being tables. `None` allows any name.
fn keys_of(table: &[String]) -> Option<String> {
    match table.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => Some(format!("{PREFERENCES} profile history. pool. recipes. profiles.")),
        ["history"] | ["profiles", _, "history"] => Some("keep-input retention".into()),
        ["pool"] => Some("idle workers".into()),
        ["recipes", _] => Some("prompt model schema".into()),
        ["profiles", _] => Some(format!("{PREFERENCES} history. env.")),
        _ => None,
    }
}

pub struct Entry {
    pub value: String,
    pub line: usize,
}

#[derive(Default)]
pub struct ConfigFile {
    /// `None` if there is no file.
    pub path: Option<PathBuf>,
    entries: BTreeMap<Vec<String>, Entry>,
    tables: BTreeSet<Vec<String>>,
}

impl ConfigFile {
    pub fn load(env: &Environment) -> Result<Self> {
        let usual = || env.config_folder.as_ref().map(|folder| folder.join("config.toml"));
        let named = env.get("QQ_CONFIG").map(PathBuf::from);
        // A dangling link is no absent file: ignoring it could drop a profile or incognito.
        let is_absent = |path: &PathBuf| {
            path.symlink_metadata().is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
        };
        let Some(path) = named.or_else(|| usual().filter(|path| !is_absent(path))) else { return Ok(Self::default()) };
        let bytes = std::fs::read(&path).context(Kind::Usage, format_args!("cannot read {}", path.display()))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let mut file = Self { path: Some(path), ..Self::default() };
        let root = DeTable::parse(&text)
            .map_err(|error| file.error(line_at(&text, error.span().map_or(0, |span| span.start)), error.message()))?;
        file.take_table(&[], root.get_ref(), &text)?;
        Ok(file)
    }

    pub fn get(&self, key: &[&str]) -> Option<&Entry> {
        self.entries.iter().find(|(path, _)| path.iter().eq(key)).map(|(_, entry)| entry)
    }

    /// The names of the tables in `[recipes]` or `[profiles]`.
    pub fn names(&self, section: &str) -> Vec<&str> {
        self.tables.iter().filter(|path| path.len() == 2 && path[0] == section).map(|path| path[1].as_str()).collect()
    }

    pub fn values_in(&self, table: &[&str]) -> impl Iterator<Item = (&String, &String)> {
        (self.entries.iter())
            .filter_map(|(path, entry)| Some((path.split_last()?, entry)))
            .filter(move |((_, parent), _)| parent.iter().eq(table))
            .map(|((key, _), entry)| (key, &entry.value))
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.clone().unwrap_or_default().display())
    }

    fn error(&self, line: usize, why: &str) -> Error {
        Error::usage(format!("bad config: {}: {}", self.place(line), why.trim()))
    }

    fn take_table(&mut self, parent: &[String], table: &DeTable, text: &str) -> Result<()> {
        let allowed = keys_of(parent);
        for (key, value) in table {
            let line = line_at(text, key.span().start);
            let written: &str = key.get_ref();
            let (name, is_table) = match &allowed {
                None => (written.to_string(), parent.len() == 1),
                Some(allowed) => {
                    let name = written.replace('_', "-").replace("colour", "color");
                    let Some(known) = allowed.split(' ').find(|known| known.trim_end_matches('.') == name) else {
                        if PREFERENCES.split(' ').any(|preference| preference == name) {
                            return Err(self.error(
                                line,
                                &format!("unknown key `{written}` in this table; it belongs above the first one"),
                            ));
                        }
                        let nearest = nearest(&name, allowed.split(' ').map(|known| known.trim_end_matches('.')));
                        return Err(self.error(line, &format!("unknown key `{written}`; the nearest is `{nearest}`")));
                    };
                    (name, known.ends_with('.'))
                }
            };
            let path = [parent, &[name]].concat();
            let value = match (value.get_ref(), is_table) {
                (DeValue::Table(inner), true) => {
                    self.take_table(&path, inner, text)?;
                    self.tables.insert(path);
                    continue;
                }
                (_, true) => return Err(self.error(line, &format!("`{written}` must be a table"))),
                (DeValue::Table(_), false) if written == "profile" => {
                    return Err(self.error(line, "unknown table `profile`; the nearest is `profiles`"));
                }
                (DeValue::String(text), _) => text.replace("\r\n", "\n"),
                (DeValue::Integer(number), _) if number.radix() == 10 => number.as_str().into(),
                (DeValue::Float(number), _) => number.as_str().into(),
                (DeValue::Boolean(switch), _) => switch.to_string(),
                _ => {
                    return Err(self.error(line, &format!("`{written}` must be text, a decimal number, true or false")));
                }
            };
            self.entries.insert(path, Entry { value, line });
        }
        Ok(())
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

pub fn nearest<'a>(typo: &str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    let likeness = |candidate: &&str| strsim::jaro_winkler(&typo.to_lowercase(), candidate);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
