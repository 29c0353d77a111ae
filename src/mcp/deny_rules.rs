//! The `Read` deny rules in Claude Code's settings, which Claude Code itself does not apply to an MCP server.
//!
//! They follow <https://code.claude.com/docs/en/permissions>. The server is not told where the agent's session
//! started, so each rule counts from every folder where it may have.

use crate::environment::Environment;
use crate::error::{Context, Kind, Result};
use crate::workspace::{Denial, Place};
use serde::Deserialize;
use std::path::{Path, PathBuf};

const SETTINGS_FOLDER: &str = ".claude";

#[derive(Default, Deserialize)]
#[serde(default)]
struct SettingsFile {
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    deny: Vec<String>,
}

/// For a server in this folder. Settings that cannot be read are an error, since they may hold a rule.
pub fn read(folder: &Path, env: &Environment) -> Result<Vec<Denial>> {
    let home = env.home.clone().unwrap_or_default();
    let users_folder = env.get("CLAUDE_CONFIG_DIR").map_or(home.join(SETTINGS_FOLDER), PathBuf::from);
    let users_patterns = patterns_in(&users_folder.join("settings.json"))?;
    let place = Place::of(folder);
    let is_project = |above: &&Path| {
        let has_settings = *above != home && above.join(SETTINGS_FOLDER).is_dir();
        *above == folder || *above == Path::new(&place.root) || has_settings
    };
    let projects: Vec<&Path> = folder.ancestors().filter(is_project).collect();
    // A linked worktree shares the local settings of the main checkout.
    let main_checkout = place.main_checkout();
    let mut projects_patterns = Vec::new();
    for project in projects.iter().copied().chain(main_checkout.as_deref()) {
        for name in ["settings.json", "settings.local.json"] {
            projects_patterns.push(patterns_in(&project.join(SETTINGS_FOLDER).join(name))?);
        }
    }
    let mut denials = Vec::new();
    for current in projects {
        denials.extend(Anchors { home: &home, source: &users_folder, current }.denials(&users_patterns)?);
        for patterns in &projects_patterns {
            denials.extend(Anchors { home: &home, source: current, current }.denials(patterns)?);
        }
    }
    Ok(denials)
}

fn patterns_in(path: &Path) -> Result<Vec<String>> {
    let failed = format!("cannot read the deny rules in {}", path.display());
    let bytes = if path.exists() { std::fs::read(path).context(Kind::Usage, &failed)? } else { Vec::new() };
    let json = encoding_rs::UTF_8.decode(&bytes).0;
    if json.trim().is_empty() {
        return Ok(Vec::new());
    }
    let settings: SettingsFile = serde_json::from_str(&json).context(Kind::Usage, failed)?;
    Ok(settings.permissions.deny.iter().filter_map(|rule| pattern_of(rule)).map(Into::into).collect())
}

fn pattern_of(rule: &str) -> Option<&str> {
    match rule.trim().strip_prefix("Read")? {
        "" => Some("*"),
        rest => rest.strip_prefix('(')?.strip_suffix(')'),
    }
}

/// The folders that the patterns of one settings file start from.
struct Anchors<'a> {
    /// For `~/path`.
    home: &'a Path,
    /// For `/path`.
    source: &'a Path,
    /// For `path` and `./path`.
    current: &'a Path,
}

impl Anchors<'_> {
    fn denials(&self, patterns: &[String]) -> Result<Vec<Denial>> {
        let mut denials = Vec::new();
        // These stay together and in order, because one with `!` takes back part of those before it.
        let mut relative = Vec::new();
        for pattern in patterns {
            let anchors = [("//", Path::new("/")), ("~/", self.home), ("/", self.source)];
            match anchors.iter().find_map(|(mark, anchor)| Some(anchor.join(pattern.strip_prefix(mark)?))) {
                Some(whole) => denials.extend(spellings(&whole).map(|line| Denial::new("/".as_ref(), &[line]))),
                None => relative.push(relative_line(pattern)),
            }
        }
        if !relative.is_empty() {
            denials.push(Denial::new(self.current, &relative));
        }
        denials.into_iter().map(|denial| denial.context(Kind::Usage, "cannot use Claude Code's deny rules")).collect()
    }
}

fn relative_line(pattern: &str) -> String {
    let (negation, path) = pattern.split_at(usize::from(pattern.starts_with('!')));
    format!("{negation}{}", whole_folder(path.strip_prefix("./").unwrap_or(path)))
}

/// A rule for all that is in a folder bars the folder. With one name, as in `secrets/**`, it does so at any depth.
fn whole_folder(pattern: &str) -> &str {
    pattern.strip_suffix("/**").filter(|folder| !folder.is_empty()).unwrap_or(pattern.trim_end_matches('/'))
}

/// An absolute pattern as it is written, and by where the part of it that exists really is.
fn spellings(pattern: &Path) -> impl Iterator<Item = String> {
    let real = pattern.ancestors().find_map(|start| {
        let escaped = globset::escape(start.canonicalize().ok()?.to_str()?);
        Some(Path::new(&escaped).join(pattern.strip_prefix(start).ok()?))
    });
    [pattern.into()].into_iter().chain(real).map(|path: PathBuf| whole_folder(&path.to_string_lossy()).into())
}
