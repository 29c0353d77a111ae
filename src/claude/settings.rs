//! Claude Code's settings files. A worker loads none of the user's: their language, output style and
//! permissions would change what the model is told. qq passes on only what it takes to connect.

use super::variables;
use crate::environment::Variables;
use crate::error::{Context, Kind, Result};
use crate::text;
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};

/// They name commands, which may read any variable.
const HELPERS: [&str; 7] = [
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "customHeadersHelper",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
];
const FOR_CONNECTING: [&str; 3] = ["forceLoginMethod", "forceLoginOrgUUID", "modelOverrides"];
/// Any Claude Code process may delete old transcripts, so a worker must know how long the user keeps them.
const RETENTION: [&str; 2] = ["cleanupPeriodDays", "desktopSessionCleanupPeriodDays"];

const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };
const MDM_FOLDER: &str = "/Library/Managed Preferences";
const MDM_FILE: &str = "com.anthropic.claudecode.plist";

/// The part of the user's `settings.json` that a worker may have.
#[derive(Default)]
pub struct UserSettings {
    pub keys: Map<String, Value>,
    pub variables: Variables,
}

impl UserSettings {
    /// A file that does not parse is an error, because it may name the endpoint that the input is meant for.
    pub fn read(config_folder: &Path) -> Result<Self> {
        let path = config_folder.join("settings.json");
        let bytes = std::fs::read(&path).unwrap_or_default();
        let (encoding, bytes) = text::split_bom(&bytes);
        let (json, _) = encoding.decode_without_bom_handling(bytes);
        if json.trim().is_empty() {
            return Ok(Self::default());
        }
        let what = format_args!("cannot read Claude Code's settings in {}", path.display());
        Ok(Self::select(serde_json::from_str(&json).context(Kind::ClaudeStart, what)?))
    }

    fn select(mut keys: Map<String, Value>) -> Self {
        let mut variables = Variables::new();
        if let Some(Value::Object(table)) = keys.remove("env") {
            for (name, value) in table {
                if variables::may_come_from_settings(&name) {
                    variables.insert(name, value.as_str().map_or_else(|| value.to_string(), String::from));
                }
            }
        }
        keys.retain(|key, _| HELPERS.iter().chain(&FOR_CONNECTING).chain(&RETENTION).any(|kept| kept == key));
        keys.sort_keys();
        Self { keys, variables }
    }

    pub fn runs_helpers(&self) -> bool {
        HELPERS.iter().any(|key| self.keys.contains_key(*key))
    }

    /// The providers' names for models, as JSON.
    pub fn model_overrides(&self) -> String {
        self.keys.get("modelOverrides").map(Value::to_string).unwrap_or_default()
    }
}

/// An organisation's settings, which Claude Code loads whatever qq says. qq only notices when they change.
pub struct ManagedSettings {
    /// Those from files, from device management and from the server, one after another.
    pub content: String,
}

impl ManagedSettings {
    pub fn read(config_folder: &Path, user: Option<&str>) -> Self {
        let managed = Path::new(MANAGED_FOLDER);
        let drop_ins = std::fs::read_dir(managed.join("managed-settings.d")).into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = drop_ins.map(|entry| entry.path()).collect();
        files.sort();
        files.push(managed.join("managed-settings.json"));
        files.push(config_folder.join("remote-settings.json"));
        if cfg!(target_os = "macos") {
            files.push(Path::new(MDM_FOLDER).join(MDM_FILE));
            files.extend(user.map(|user| Path::new(MDM_FOLDER).join(user).join(MDM_FILE)));
        }
        let bytes: Vec<u8> = files.iter().filter_map(|file| std::fs::read(file).ok()).flatten().collect();
        Self { content: String::from_utf8_lossy(&bytes).into() }
    }

    /// A search of the text, since it may be a binary property list.
    pub fn runs_helpers(&self) -> bool {
        let mut words = self.content.split(|mark: char| !mark.is_ascii_uppercase() && mark != '_');
        HELPERS.iter().chain(&["policyHelper"]).any(|sign| self.content.contains(sign))
            || words.any(|word| word.find("CLAUDE_").is_some_and(|at| variables::selects_cloud_provider(&word[at..])))
    }
}
