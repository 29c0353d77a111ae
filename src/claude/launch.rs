//! How one caller's Claude Code is started, and the identity that keeps callers apart.

use super::settings::{ManagedSettings, UserSettings};
use super::{locate::locate, models, variables};
use crate::environment::{Environment, Variables, create_private_folder};
use crate::error::{Error, Result};
use crate::fingerprint::{hash_parts, stamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
const CLOUD_CREDENTIALS: [&str; 4] =
    [".aws/credentials", ".aws/config", ".aws/sso/cache", ".config/gcloud/application_default_credentials.json"];
const NAME_CREDENTIAL_FILES: [&str; 5] = [
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_CONFIG_FILE",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "CLAUDE_CODE_CLIENT_CERT",
    "NODE_EXTRA_CA_CERTS",
];

/// All that it takes to start a worker for one caller, in a process that knows nothing else of that caller.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Launch {
    pub program: String,
    pub variables: Variables,
    /// What the worker gets of the user's Claude Code settings.
    pub settings: Map<String, Value>,
    /// Covers the program, the variables, the settings and the credential files.
    pub identity: String,
    /// Covers what decides who answers, but not who pays: a new key keeps cached answers valid.
    pub endpoint: String,
    pub config_folder: String,
    /// Where a Console login is kept.
    pub key_file: String,
}

impl Launch {
    /// `profile` is the selected profile's name and `env` table.
    pub fn resolve(env: &Environment, profile: Option<(&str, &Variables)>) -> Result<Self> {
        let sources = Sources::read(env, profile)?;
        let variables = sources.variables();
        Ok(Self {
            program: sources.program.to_string_lossy().into(),
            identity: sources.identity(&variables),
            endpoint: sources.endpoint(&variables),
            config_folder: sources.places.config_folder.to_string_lossy().into(),
            key_file: sources.places.key_file.to_string_lossy().into(),
            settings: sources.user.keys,
            variables,
        })
    }

    /// Some gateways refuse a request with a cache mark, and their users turn caching off.
    pub(super) fn allows_cache_marks(&self) -> bool {
        let is_on = |value: &str| !["", "0", "false"].contains(&value);
        !self.variables.iter().any(|(name, value)| name.starts_with("DISABLE_PROMPT_CACHING") && is_on(value))
    }

    /// Without TLS there is little to win, and a cloud provider may count tokens by a request that is billed.
    pub(super) fn allows_early_connection(&self) -> bool {
        let uses_tls = self.variables.get("ANTHROPIC_BASE_URL").is_none_or(|url| url.starts_with("https://"));
        uses_tls && !self.uses_cloud_provider()
    }

    fn uses_cloud_provider(&self) -> bool {
        self.variables.keys().any(|name| variables::selects_cloud_provider(name))
    }

    /// A variable may give an alias another meaning. A cloud provider serves only Claude, under names of its own.
    pub fn is_claude(&self, model: &str) -> bool {
        let variable =
            models::family_of_alias(model).map(|family| format!("ANTHROPIC_DEFAULT_{}_MODEL", family.to_uppercase()));
        let meaning = variable.and_then(|name| self.variables.get(&name)).filter(|meaning| !meaning.is_empty());
        self.uses_cloud_provider() || models::is_name_of_claude(meaning.map_or(model, String::as_str))
    }

    /// Whether the endpoint is on this machine or its private network.
    pub(super) fn is_local(&self) -> bool {
        self.variables.get("ANTHROPIC_BASE_URL").is_some_and(|url| is_local_host(host_of(url)))
    }
}

/// Whether a profile's `env` names an endpoint or a credential.
pub fn is_sealed(table: &Variables) -> bool {
    table.keys().any(|name| variables::chooses_account(name))
}

/// What a launch is made from.
struct Sources<'a> {
    program: PathBuf,
    caller: Caller<'a>,
    places: Places,
    user: UserSettings,
    managed: ManagedSettings,
}

impl<'a> Sources<'a> {
    fn read(env: &'a Environment, profile: Option<(&str, &Variables)>) -> Result<Self> {
        let program = locate(env)?;
        let caller = Caller::new(env, profile)?;
        let places = Places::of(&caller);
        let user = UserSettings::read(&places.config_folder)?;
        let managed = ManagedSettings::read(&places.config_folder, caller.get("USER"));
        Ok(Self { program, caller, places, user, managed })
    }

    /// The settings beat the shell, as they do in Claude Code itself, and the profile beats both.
    fn variables(&self) -> Variables {
        let passes_all = self.runs_other_code();
        let mut passed = Variables::from([("PATH".into(), SYSTEM_PATH.into())]);
        for (name, value) in self.caller.inherited().chain(&self.user.variables) {
            if (passes_all || variables::is_read_by_claude(name)) && !variables::is_withheld(name) {
                passed.insert(name.clone(), value.clone());
            }
        }
        passed.extend(self.caller.profile.clone());
        passed
    }

    /// A wrapper, a helper or a cloud provider's SDK may read any variable.
    fn runs_other_code(&self) -> bool {
        let mut all = self.caller.inherited().chain(&self.user.variables).chain(&self.caller.profile);
        let uses_cloud = all.any(|(name, _)| variables::selects_cloud_provider(name));
        uses_cloud || self.user.runs_helpers() || self.managed.runs_helpers() || is_wrapper(&self.program)
    }

    fn identity(&self, passed: &Variables) -> String {
        // A running worker follows this file by itself. Its stamp would strand the pool at each renewal of the login.
        let has_login = self.places.config_folder.join(".credentials.json").exists();
        let mut parts = vec![
            self.program.to_string_lossy().into_owned(),
            stamp(&self.program),
            has_login.to_string(),
            Value::from(self.user.keys.clone()).to_string(),
            self.managed.content.clone(),
        ];
        parts.extend(self.credential_files(passed).iter().map(|file| stamp(file)));
        parts.extend(passed.iter().map(|(name, value)| format!("{name}={value}")));
        hash_parts(parts).to_hex().to_string()
    }

    fn credential_files(&self, passed: &Variables) -> Vec<PathBuf> {
        let Places { home, console_folder, .. } = &self.places;
        let mut files = vec![console_folder.join("active_config"), console_folder.join("credentials")];
        files.extend(NAME_CREDENTIAL_FILES.iter().filter_map(|name| passed.get(*name)).map(PathBuf::from));
        if cfg!(target_os = "macos") {
            files.push(home.join("Library/Keychains/login.keychain-db"));
        }
        if self.runs_other_code() {
            files.extend(CLOUD_CREDENTIALS.map(|path| home.join(path)));
        }
        files
    }

    fn endpoint(&self, passed: &Variables) -> String {
        let mut parts = vec![self.user.model_overrides(), self.managed.content.clone()];
        let routing = passed.iter().filter(|(name, _)| variables::chooses_endpoint(name));
        parts.extend(routing.map(|(name, value)| format!("{name}={value}")));
        hash_parts(parts).to_hex().to_string()
    }
}

/// The caller's variables, under those of the profile.
struct Caller<'a> {
    env: &'a Environment,
    profile: Variables,
    /// The shell's endpoints and credentials must not mix with the profile's.
    is_sealed: bool,
}

impl<'a> Caller<'a> {
    fn new(env: &'a Environment, profile: Option<(&str, &Variables)>) -> Result<Self> {
        let Some((name, table)) = profile else {
            return Ok(Self { env, profile: Variables::new(), is_sealed: false });
        };
        let mut caller = Self { env, profile: table.clone(), is_sealed: is_sealed(table) };
        if caller.is_sealed {
            caller.use_own_config_folder(name)?;
        }
        Ok(caller)
    }

    /// There, Claude Code finds no login to send to the profile's endpoint, and qq no setting that could redirect it.
    fn use_own_config_folder(&mut self, profile_name: &str) -> Result<()> {
        let Some(data) = &self.env.data_folder else {
            return Err(Error::usage("cannot use the profile: no home folder"));
        };
        let folder = data.join("profiles").join(&hash_parts([profile_name]).to_hex()[..16]);
        let _ = create_private_folder(&folder);
        for variable in ["CLAUDE_CONFIG_DIR", "ANTHROPIC_CONFIG_DIR"] {
            self.profile.entry(variable.into()).or_insert_with(|| folder.to_string_lossy().into());
        }
        Ok(())
    }

    fn inherits(&self, name: &str) -> bool {
        !(self.is_sealed && variables::is_of_a_provider(name))
    }

    fn inherited(&self) -> impl Iterator<Item = (&String, &String)> {
        self.env.variables.iter().filter(|(name, _)| self.inherits(name))
    }

    fn get(&self, name: &str) -> Option<&str> {
        match self.profile.get(name) {
            Some(value) => Some(value),
            None if self.inherits(name) => self.env.get(name),
            None => None,
        }
    }
}

/// Where Claude Code will look for its files.
struct Places {
    home: PathBuf,
    config_folder: PathBuf,
    key_file: PathBuf,
    /// The profiles of Anthropic's other tools.
    console_folder: PathBuf,
}

impl Places {
    fn of(caller: &Caller) -> Self {
        let path_in = |variable: &str| caller.get(variable).map(PathBuf::from);
        let home = path_in("HOME").or(caller.env.home.clone()).unwrap_or_default();
        let user_config = path_in("XDG_CONFIG_HOME").unwrap_or(home.join(".config"));
        Self {
            config_folder: path_in("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")),
            key_file: path_in("CLAUDE_CONFIG_DIR").unwrap_or(home.clone()).join(".claude.json"),
            console_folder: path_in("ANTHROPIC_CONFIG_DIR").unwrap_or(user_config.join("anthropic")),
            home,
        }
    }
}

/// A script or a version manager's shim, as against Claude Code's own large binary.
fn is_wrapper(program: &Path) -> bool {
    let Ok(real) = program.canonicalize() else { return true };
    let is_large = real.metadata().is_ok_and(|file| file.len() > 32 << 20);
    !(is_large && real.to_string_lossy().contains("claude"))
}

fn host_of(url: &str) -> &str {
    let authority = url.split('/').nth(2).unwrap_or_default();
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    let host = match host_and_port.strip_prefix('[') {
        Some(ipv6) => ipv6.split(']').next(),
        None => host_and_port.split(':').next(),
    };
    host.unwrap_or_default()
}

fn is_local_host(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(address)) => address.is_loopback() || address.is_private() || address.is_unspecified(),
        Ok(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local(),
        Err(_) if host.contains('.') => {
            [".local", ".localhost", ".lan", ".internal"].iter().any(|end| host.ends_with(end))
        }
        Err(_) => !host.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_endpoint_is_told_from_a_public_one() {
        for url in ["http://localhost:11434", "http://[::1]:1/v1", "http://u:p@192.168.1.4", "http://gpu.local/"] {
            assert!(is_local_host(host_of(url)), "{url}");
        }
        for url in ["https://example.com/localhost", "http://localhost@example.com", "http://203.0.113.9:80", ""] {
            assert!(!is_local_host(host_of(url)), "{url}");
        }
    }
}
