//! One `claude -p` child: its command line, its pipes and its end.

use super::{Launch, failure, lines, variables::FORCED};
use crate::error::{Context, Error, Kind, Result};
use crate::frames::{self, FrameReader};
use crate::model::Setup;
use crate::signals::Tether;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use tempfile::TempPath;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json --verbose --include-partial-messages \
    --replay-user-messages --safe-mode --strict-mcp-config --no-session-persistence --permission-mode default";
/// How long a process gets to exit by itself, and then again after SIGTERM.
pub const GRACE: Duration = Duration::from_secs(2);
const STDERR_KEPT: usize = 2048;

/// A running Claude Code, in a process group of its own.
pub struct Process {
    pub pid: u32,
    child: Child,
    stdin: pipe::Sender,
    /// The child's end of its stdin. On macOS only this end can tell how much is unread.
    unread: PipeReader,
    stdout: FrameReader<ChildStdout>,
    stderr: Option<JoinHandle<Vec<u8>>>,
    _settings: SettingsArgument,
    _tether: Tether,
}

impl Process {
    /// `folder` is where it runs. A file of settings may be put beside that folder.
    pub fn spawn(launch: &Launch, setup: &Setup, folder: &Path) -> Result<Self> {
        Self::try_spawn(launch, setup, folder)
            .context(Kind::ClaudeStart, format_args!("cannot start {}", launch.program))
    }

    fn try_spawn(launch: &Launch, setup: &Setup, folder: &Path) -> io::Result<Self> {
        let settings = SettingsArgument::new(launch, folder.parent().unwrap_or(folder))?;
        let (unread, stdin) = io::pipe()?;
        let stdin = pipe::Sender::from_owned_fd(stdin.into())?;
        let mut command = command(launch, setup, &settings);
        command.current_dir(folder).stdin(unread.try_clone()?).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let pid = child.id().expect("it has not been waited for");
        Ok(Self {
            pid,
            stdin,
            unread,
            stdout: FrameReader::new(child.stdout.take().expect("it is piped")),
            stderr: child.stderr.take().map(|pipe| tokio::spawn(last_words(pipe))),
            child,
            _settings: settings,
            _tether: Tether::new(pid as i32),
        })
    }

    /// A process that has gone is no error here: its output ends, and `death` says why.
    pub async fn send(&mut self, line: Value) {
        let frame = frames::encode(&line);
        drop(line);
        tokio::select! {
            biased;
            _ = self.stdin.write_all(&frame) => {}
            _ = self.child.wait() => {}
        }
    }

    /// The next line that is JSON, or `None` once the output has ended. Safe to cancel.
    pub async fn event(&mut self) -> Option<Value> {
        loop {
            let line = self.stdout.next().await.ok()?;
            if let Ok(event) = lines::parse_event(&line) {
                return Some(event);
            }
        }
    }

    /// True only if more than a line end is still in the pipe, so Claude Code cannot have acted on that line.
    pub fn has_unread_input(&self) -> bool {
        rustix::io::ioctl_fionread(&self.unread).is_ok_and(|unread| unread > 1)
    }

    /// Explains why the output ended.
    pub async fn death(&mut self, kind: Kind) -> Error {
        let brief = Duration::from_millis(500);
        let status = timeout(brief, self.child.wait()).await.ok().and_then(io::Result::ok);
        let mut stderr = Vec::new();
        if let Some(reader) = self.stderr.take()
            && let Ok(Ok(bytes)) = timeout(brief, reader).await
        {
            stderr = bytes;
        }
        failure::of_exit(kind, status, &String::from_utf8_lossy(&stderr))
    }

    /// Kills the process and whatever it started.
    pub fn kill(&self) {
        signal_group(self.pid, Signal::KILL);
    }

    /// Closes stdin, and escalates to signals only if the process lingers.
    pub async fn retire(mut self) {
        drop(self.stdin);
        let mut stdout = self.stdout;
        let drain = tokio::spawn(async move { while stdout.next().await.is_ok() {} });
        if timeout(GRACE, self.child.wait()).await.is_err() {
            signal_group(self.pid, Signal::TERM);
            let _ = timeout(GRACE, self.child.wait()).await;
        }
        signal_group(self.pid, Signal::KILL);
        let _ = self.child.wait().await;
        drain.abort();
    }
}

fn command(launch: &Launch, setup: &Setup, settings: &SettingsArgument) -> Command {
    let mut command = Command::new(&launch.program);
    command
        .args(FLAGS.split_whitespace())
        // Even safe mode would load the user's preferences, and the variables of a repository above the folder.
        .args(["--setting-sources", ""])
        .args(["--tools", "", "--model", &setup.model, "--effort", &setup.effort])
        .args(["--settings".into(), settings.text()])
        .env_clear()
        .envs(&launch.variables)
        .envs(FORCED)
        .process_group(0);
    // Closed pipes alone would let it run on to the end of the answer.
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?));
    }
    command
}

/// The value of `--settings`. Any user can read a command line, and a helper's command may hold a secret.
enum SettingsArgument {
    /// Only qq's own settings.
    Json(String),
    /// A private file, which is removed with this value.
    File(TempPath),
}

impl SettingsArgument {
    fn new(launch: &Launch, folder: &Path) -> io::Result<Self> {
        let mut settings = Value::from(launch.settings.clone());
        settings["crossSessionInbound"] = json!("refuse");
        // Safe mode leaves this built-in plugin on. It takes half a millisecond of every question.
        settings["enabledPlugins"] = json!({"cc-plugin-agents-md@builtin": false});
        // Here they also beat the variables that `.claude.json` can set.
        settings["env"] = Value::from_iter(FORCED);
        if launch.settings.is_empty() {
            return Ok(Self::Json(settings.to_string()));
        }
        let file = tempfile::Builder::new().prefix("settings-").suffix(".json").tempfile_in(folder)?;
        std::fs::write(&file, settings.to_string())?;
        Ok(Self::File(file.into_temp_path()))
    }

    fn text(&self) -> OsString {
        match self {
            Self::Json(json) => json.into(),
            Self::File(path) => path.into(),
        }
    }
}

fn signal_group(pid: u32, signal: Signal) {
    if let Some(group) = Pid::from_raw(pid as i32) {
        let _ = kill_process_group(group, signal);
    }
}

async fn last_words(mut stderr: ChildStderr) -> Vec<u8> {
    let mut tail = Vec::new();
    let mut chunk = [0; 1024];
    while let Ok(count @ 1..) = stderr.read(&mut chunk).await {
        tail.extend(&chunk[..count]);
        tail.drain(..tail.len().saturating_sub(STDERR_KEPT));
    }
    tail
}
