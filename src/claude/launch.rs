//! How one caller's Claude Code is started, and the identity that keeps callers apart.

use super::{locate::locate, variables};
use crate::environment::{Environment, Variables, digest, stamp};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };
/// Settings under which Claude Code runs a helper or a cloud SDK, which may read any variable.
const RUNS_HELPERS: [&str; 4] = ["Helper", "AuthRefresh", "CredentialExport", "CLAUDE_CODE_USE_"];
const CLOUD_CREDENTIALS: [&str; 4] =
    [".aws/credentials", ".aws/config", ".aws/sso/cache", ".config/gcloud/application_default_credentials.json"];
const NAME_CREDENTIAL_FILES: [&str; 5] = [
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_CONFIG_FILE",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "CLAUDE_CODE_CLIENT_CERT",
    "NODE_EXTRA_CA_CERTS",
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Launch {
    pub program: String,
    pub variables: Variables,
    /// Covers the program, the variables, the settings and the credential files.
    pub identity: String,
    /// Covers what decides who answers, but not who pays: a new key keeps cached answers valid.
    pub endpoint: String,
    /// Where a Console login is kept.
    pub key_file: String,
}

impl Launch {
    /// `profile` is the selected profile's name and `env` table.
    pub fn resolve(env: &Environment, profile: Option<(&str, &Variables)>) -> Result<Self> {
        let program = locate(env)?;
        let own = profile.map(|(name, table)| profile_variables(env, name, table)).transpose()?.unwrap_or_default();
        let isolated = is_sealed(&own);
        let inherited = |name: &str| !(isolated && variables::is_of_a_provider(name));
        let lookup =
            |name: &str| own.get(name).map(String::as_str).or_else(|| env.get(name).filter(|_| inherited(name)));

        let home = lookup("HOME").map(PathBuf::from).or(env.home.clone()).unwrap_or_default();
        let chosen_folder = lookup("CLAUDE_CONFIG_DIR").map(PathBuf::from);
        let key_file = chosen_folder.as_ref().unwrap_or(&home).join(".claude.json").to_string_lossy().into();
        let folder = chosen_folder.unwrap_or_else(|| home.join(".claude"));
        let settings = std::fs::read_to_string(folder.join("settings.json")).unwrap_or_default();
        let managed = Path::new(MANAGED_FOLDER);

        let mut names = own.keys().chain(env.variables.keys().filter(|name| inherited(name)));
        let passes_all = names.any(|name| name.starts_with("CLAUDE_CODE_USE_"))
            || RUNS_HELPERS.iter().any(|key| settings.contains(key))
            || managed.exists()
            || is_wrapper(&program);
        let mut passed = Variables::from([("PATH".into(), SYSTEM_PATH.into())]);
        passed.extend(
            (env.variables.iter())
                .filter(|(name, _)| passes_all || variables::is_read_by_claude(name))
                .filter(|(name, _)| inherited(name) && !variables::is_incidental(name))
                .chain(&own)
                .map(|(name, value)| (name.clone(), value.clone())),
        );

        let console = lookup("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from).join("anthropic");
        let console = lookup("ANTHROPIC_CONFIG_DIR").map_or(console, PathBuf::from);
        let mut stamped = vec![program.clone(), folder.join(".credentials.json")];
        stamped.extend(["active_config", "credentials"].map(|name| console.join(name)));
        stamped.extend(NAME_CREDENTIAL_FILES.iter().filter_map(|name| passed.get(*name)).map(PathBuf::from));
        if cfg!(target_os = "macos") {
            stamped.push(home.join("Library/Keychains/login.keychain-db"));
        }
        if passes_all {
            stamped.extend(["managed-settings.json", "managed-settings.d"].map(|name| managed.join(name)));
            stamped.extend(CLOUD_CREDENTIALS.map(|path| home.join(path)));
        }

        let program = program.to_string_lossy().into_owned();
        let stamps: Vec<String> = stamped.iter().map(|path| stamp(path)).collect();
        let pairs = passed.iter().flat_map(|(name, value)| [name, value]);
        let identity = digest([&program, &settings].into_iter().chain(&stamps).chain(pairs)).to_hex().to_string();
        let routing =
            passed.iter().filter(|(name, _)| variables::chooses_endpoint(name)).flat_map(|(name, value)| [name, value]);
        let endpoint = digest(routing.chain([&settings])).to_hex().to_string();
        Ok(Self { program, variables: passed, identity, endpoint, key_file })
    }
}

/// Whether a profile's `env` names an endpoint or a credential.
pub fn is_sealed(table: &Variables) -> bool {
    table.keys().any(|name| variables::chooses_account(name))
}

/// A sealed profile gets a config folder of its own. Claude Code
/// then finds no login to send there, and no `env` setting that could redirect the profile.
fn profile_variables(env: &Environment, name: &str, table: &Variables) -> Result<Variables> {
    let mut own = table.clone();
    if is_sealed(table) {
        let data = env.data_folder.as_ref().ok_or_else(|| Error::usage("cannot use the profile: no home folder"))?;
        let folder = data.join("profiles").join(&digest([name]).to_hex()[..16]);
        let _ = crate::environment::create_private_folder(&folder);
        for variable in ["CLAUDE_CONFIG_DIR", "ANTHROPIC_CONFIG_DIR"] {
            own.entry(variable.into()).or_insert_with(|| folder.to_string_lossy().into());
        }
    }
    Ok(own)
}

/// A script or a version manager's shim, as against Claude Code's own large binary.
fn is_wrapper(program: &Path) -> bool {
    !program.canonicalize().is_ok_and(|real| {
        real.to_string_lossy().contains("claude") && real.metadata().is_ok_and(|file| file.len() > 32 << 20)
    })
}
