//! What the process was started with, read once and passed down.

use is_terminal::IsTerminal;
use std::collections::BTreeMap;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

const USUAL_PLACES: &str = "~/.local/bin:~/.claude/local:~/.npm-global/bin:~/.bun/bin:\
    /opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin:/usr/bin";

/// Environment variables, by name.
pub type Variables = BTreeMap<String, String>;

/// The caller's variables, folders and terminals.
#[derive(Clone)]
pub struct Environment {
    pub variables: Variables,
    pub home: Option<PathBuf>,
    pub config_folder: Option<PathBuf>,
    pub data_folder: Option<PathBuf>,
    pub stdout_is_terminal: bool,
    pub stderr_is_terminal: bool,
    pub started: Instant,
}

impl Environment {
    pub fn read() -> Self {
        let started = Instant::now();
        let base = directories::BaseDirs::new();
        Self {
            variables: std::env::vars_os()
                .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
                .collect(),
            home: base.as_ref().map(|base| base.home_dir().into()),
            config_folder: base.as_ref().map(|base| base.config_dir().join("qq")),
            data_folder: base.as_ref().map(|base| base.data_dir().join("qq")),
            stdout_is_terminal: std::io::stdout().is_terminal(),
            stderr_is_terminal: std::io::stderr().is_terminal(),
            started,
        }
    }

    /// An empty variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The shell that called qq, if its hook says so, or else the user's usual one.
    pub fn shell(&self) -> &str {
        self.get("QQ_HOOK_SHELL").or(self.get("SHELL")).unwrap_or("/bin/sh")
    }

    /// On PATH, or else where programs usually are: cron's PATH is short.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let places = self.variables.get("QQ_CLAUDE_PLACES").map_or(USUAL_PLACES, String::as_str);
        self.find_on_path(name).or_else(|| self.search(places, name))
    }

    pub fn find_on_path(&self, name: &str) -> Option<PathBuf> {
        self.search(self.get("PATH")?, name)
    }

    fn search(&self, folders: &str, name: &str) -> Option<PathBuf> {
        let with_home = |folder: &str| match folder.strip_prefix("~/") {
            Some(below_home) => Some(self.home.as_ref()?.join(below_home)),
            None => Some(PathBuf::from(folder)),
        };
        // A relative entry would run a program planted in the current repository.
        let folders = folders.split(':').filter_map(with_home).filter(|folder| folder.is_absolute());
        folders.map(|folder| folder.join(name)).find(|program| is_executable(program))
    }

    pub fn terminal_is_dumb(&self) -> bool {
        self.get("TERM") == Some("dumb")
    }

    pub fn wants_color(&self) -> bool {
        self.get("NO_COLOR").is_none() && !self.terminal_is_dumb()
    }

    pub fn elapsed_ms(&self) -> u64 {
        (self.started.elapsed().as_millis() as u64).max(1)
    }
}

pub fn create_private_folder(path: &Path) -> std::io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}
