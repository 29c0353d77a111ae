//! Running one command, and asserting on what it did.

use crate::PATIENCE;
use serde_json::Value;
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub struct Run {
    pub command: Command,
    input: Option<Vec<u8>>,
}

impl Run {
    pub fn new(command: Command) -> Self {
        Self { command, input: None }
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        self.input = Some(input.as_ref().into());
        self.open_stdin()
    }

    /// A pipe that `Running::feed` writes to.
    pub fn open_stdin(mut self) -> Self {
        self.command.stdin(Stdio::piped());
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn unset(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn in_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// In a session of its own, so that it has no terminal even when the tests do.
    pub fn spawn(mut self) -> Running {
        // SAFETY: the closure makes only async-signal-safe calls.
        unsafe {
            self.command.pre_exec(|| {
                libc::setsid();
                for signal in [libc::SIGINT, libc::SIGHUP] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                Ok(())
            })
        };
        let mut child = self.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        if let Some(input) = self.input {
            let mut stdin = child.stdin.take().unwrap();
            std::thread::spawn(move || stdin.write_all(&input));
        }
        Running {
            stdout: Capture::of(child.stdout.take().unwrap()),
            stderr: Capture::of(child.stderr.take().unwrap()),
            child,
        }
    }

    #[track_caller]
    pub fn run(self) -> Outcome {
        self.spawn().finish()
    }
}

struct Capture(Arc<Mutex<Vec<u8>>>, JoinHandle<()>);

impl Capture {
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let (sink, mut chunk) = (bytes.clone(), [0; 1 << 14]);
        let reader = std::thread::spawn(move || {
            while let Ok(count @ 1..) = pipe.read(&mut chunk) {
                sink.lock().unwrap().extend(&chunk[..count]);
            }
        });
        Self(bytes, reader)
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into()
    }
}

pub struct Running {
    child: Child,
    stdout: Capture,
    stderr: Capture,
}

impl Running {
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn feed(&mut self, input: &str) {
        self.child.stdin.as_ref().unwrap().write_all(input.as_bytes()).unwrap();
    }

    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// To its whole process group, as a terminal sends Ctrl-C.
    pub fn signal(&self, signal: i32) {
        // SAFETY: it takes no pointer.
        unsafe { libc::killpg(self.pid() as i32, signal) };
    }

    /// Also waits for both pipes to close, so a daemon that held one would fail the test.
    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        drop(self.child.stdin.take());
        let deadline = Instant::now() + PATIENCE * 2;
        while !(self.stdout.1.is_finished() && self.stderr.1.is_finished()) {
            if Instant::now() >= deadline {
                self.signal(libc::SIGKILL);
                panic!("it hangs; stderr so far: {}", self.stderr());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let status = self.child.wait().unwrap();
        let bytes = self.stdout.0.lock().unwrap().clone();
        Outcome { stdout: self.stdout(), stderr: self.stderr(), bytes, code: status.code(), signal: status.signal() }
    }
}

pub struct Outcome {
    pub stdout: String,
    pub bytes: Vec<u8>,
    pub stderr: String,
    pub code: Option<i32>,
    pub signal: Option<i32>,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout: {:.2000}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn stdout_is(self, text: &str) -> Self {
        assert_eq!(self.stdout, text, "stderr: {}", self.stderr);
        self
    }

    /// It succeeded with exactly this output.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        self.exits(0).stdout_is(text)
    }

    /// It failed with this code and these words, and stdout is empty.
    #[track_caller]
    pub fn fails(self, code: i32, words: &str) -> Self {
        self.exits(code).stdout_is("").says(words)
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "stderr lacks {words:?}: {}", self.stderr);
        self
    }

    /// stderr is one line, with these words.
    #[track_caller]
    pub fn says_only(self, words: &str) -> Self {
        assert_eq!(self.stderr.lines().count(), 1, "{}", self.stderr);
        self.says(words)
    }

    #[track_caller]
    pub fn is_quiet(self) -> Self {
        assert_eq!(self.stderr, "");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}\nstderr: {}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
