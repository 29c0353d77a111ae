//! An environment built from nothing: a scratch home, a dummy key, the fetched Claude Code and the stand-in.

use crate::{Api, Run, processes, wait_until};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

/// The pinned release, unless `version` or `QQ_TEST_CLAUDE_VERSION` names another.
pub fn fetch_claude(version: Option<&str>) -> PathBuf {
    static FETCHED: Mutex<BTreeMap<Option<String>, PathBuf>> = Mutex::new(BTreeMap::new());
    let version = version.map(String::from).or(std::env::var("QQ_TEST_CLAUDE_VERSION").ok());
    let fetch = || {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/fetch-claude");
        let fetched = Command::new(script).args(&version).stderr(Stdio::inherit()).output().unwrap();
        assert!(fetched.status.success(), "cannot fetch Claude Code");
        PathBuf::from(String::from_utf8(fetched.stdout).unwrap().trim())
    };
    FETCHED.lock().unwrap().entry(version.clone()).or_insert_with(fetch).clone()
}

pub struct Sandbox {
    pub api: Api,
    pub variables: BTreeMap<String, String>,
    /// Where commands start.
    pub folder: PathBuf,
    root: tempfile::TempDir,
}

impl Sandbox {
    pub fn new(qq: impl AsRef<Path>) -> Self {
        let (root, api) = (tempfile::Builder::new().prefix("qq").tempdir_in("/tmp").unwrap(), Api::start());
        let [home, run, bin, work] = ["home", "run", "bin", "work"].map(|name| {
            std::fs::create_dir(root.path().join(name)).unwrap();
            root.path().join(name).to_str().unwrap().to_string()
        });
        std::os::unix::fs::symlink(qq, format!("{bin}/qq")).unwrap();
        let variables = [
            ("PATH", format!("{bin}:/usr/bin:/bin")),
            ("HOME", home),
            ("XDG_RUNTIME_DIR", run),
            ("LANG", "C.UTF-8".into()),
            ("SHELL", "/bin/bash".into()),
            ("ANTHROPIC_BASE_URL", api.url()),
            ("ANTHROPIC_API_KEY", "dummy".into()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
            ("QQ_CLAUDE", fetch_claude(None).to_str().unwrap().into()),
            ("QQ_CLAUDE_PLACES", String::new()),
            ("QQ_POOL_IDLE", "3m".into()),
        ];
        Self {
            api,
            variables: variables.map(|(name, value)| (name.to_string(), value)).into(),
            folder: work.into(),
            root,
        }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.insert(name.into(), value.as_ref().to_str().unwrap().into());
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Written by another process: a thread that forks while this one holds the file would make it "busy".
    pub fn script(&self, relative: &str, body: &str) -> PathBuf {
        let (source, path) =
            (self.write(&format!("{relative}.source"), format!("#!/bin/bash\n{body}\n")), self.path(relative));
        assert!(Command::new("install").arg(source).arg(&path).status().unwrap().success());
        path
    }

    pub fn config(&self, text: impl AsRef<[u8]>) {
        self.write("home/.config/qq/config.toml", text);
    }

    pub fn database(&self) -> PathBuf {
        self.path("home/.local/share/qq/history.db")
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    pub fn qq(&self, arguments: &[&str]) -> Run {
        let mut command = self.command(self.path("bin/qq"));
        command.args(arguments);
        Run::new(command)
    }

    pub fn bash(&self, script: &str) -> Run {
        let mut command = self.command("bash");
        command.args(["--norc", "-c", script]);
        Run::new(command)
    }

    pub fn pool_status(&self) -> Value {
        self.qq(&["--pool", "status", "--json"]).run().json()
    }

    #[track_caller]
    pub fn daemon(&self) -> u32 {
        self.pool_status()["pid"].as_u64().expect("no pool is running") as u32
    }

    /// The workers in this state.
    pub fn workers(&self, state: &str) -> Vec<Value> {
        self.pool_status()["workers"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|worker| worker["state"] == state)
            .cloned()
            .collect()
    }

    /// Waits until no worker is starting, answering or leaving.
    pub fn settle(&self) {
        wait_until("the pool settles", || {
            self.pool_status()["workers"]
                .as_array()
                .is_none_or(|all| all.iter().all(|worker| worker["state"] == "idle"))
        });
    }

    pub fn runtime_folder(&self) -> PathBuf {
        std::fs::read_dir(self.path("run")).unwrap().next().expect("there is no runtime folder").unwrap().path()
    }

    pub fn processes(&self) -> Vec<u32> {
        processes::inside(self.root.path())
    }

    /// The next question works, and once the pool is stopped no process is left.
    #[track_caller]
    pub fn assert_recovers(&self) {
        self.qq(&["still there?"]).run().prints("re: still there?\n");
        self.assert_stops();
    }

    #[track_caller]
    pub fn assert_stops(&self) {
        self.qq(&["--pool", "stop"]).run().exits(0);
        wait_until("no process is left", || self.processes().is_empty());
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.api.release();
        let mut stop = self.command(self.path("bin/qq"));
        let _ = stop.args(["--pool", "stop"]).env("QQ_CONFIG", "/dev/null").current_dir("/").output();
    }
}
