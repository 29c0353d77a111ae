//! Asking the terminal, or the multiplexer, for the text that it holds.

use super::command_log::CommandLog;
use super::excerpt::{self, Screen};
use super::hook::variable;
use crate::environment::Environment;
use crate::text;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthChar;

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
enum Emulator {
    Tmux,
    Screen,
    /// Before version 5, screen writes only the low byte of each character.
    OldScreen,
    Zellij,
    Kitty,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Visible,
    All,
}

/// Its output and nothing else from the screen. None if there is no scrollback, or any doubt.
pub fn output_of_last_command(env: &Environment) -> Option<String> {
    // The variables of an outer terminal are inherited, so only a screen that agrees with the command log counts.
    Emulator::around(env)?.output(env)
}

impl Emulator {
    fn around(env: &Environment) -> Option<Self> {
        let is_set = |name: &str| env.get(name).is_some();
        // Whatever stands between a terminal and this shell may show other panes beside it.
        match (is_set("ZELLIJ"), is_set("STY")) {
            _ if env.get("TMUX_PANE").is_some_and(is_own_tmux_pane) => Some(Self::Tmux),
            (true, true) => None,
            (true, false) => Some(Self::Zellij),
            (false, true) => Some(Self::installed_screen()),
            (false, false) => (is_set("KITTY_WINDOW_ID") && !is_set("TMUX_PANE")).then_some(Self::Kitty),
        }
    }

    fn installed_screen() -> Self {
        let version = Command::new("screen").arg("-v").output().map(|output| output.stdout).unwrap_or_default();
        if version.starts_with(b"Screen version 4") { Self::OldScreen } else { Self::Screen }
    }

    fn output(self, env: &Environment) -> Option<String> {
        let mut log = CommandLog::read(env).ok()?;
        let mut prompt = text::strip(variable(env, "PROMPT").unwrap_or_default());
        if self == Self::OldScreen {
            prompt = as_old_screen_writes(&prompt);
            log.lines.iter_mut().for_each(|line| line.text = as_old_screen_writes(&line.text));
        }
        let output = excerpt::output(&self.screen(env)?, &log, &prompt)?;
        if self == Self::OldScreen && !output.is_ascii() {
            return Some(format!("[qq: the terminal has garbled the characters that are not ASCII]\n{output}"));
        }
        Some(output)
    }

    fn screen(self, env: &Environment) -> Option<Screen> {
        let columns = variable(env, "COLUMNS")?.parse().ok()?;
        let text = self.text(env, Extent::All, columns)?;
        // These move the visible rows to the scrollback when they are cleared.
        if matches!(self, Self::Tmux | Self::Screen | Self::OldScreen) {
            return Some(Screen { text, columns, possible_gap: None });
        }
        let visible = self.text(env, Extent::Visible, columns)?;
        let gap = text.trim_end().strip_suffix(visible.trim_end()).map_or(0, str::len);
        Some(Screen { text, columns, possible_gap: Some(gap) })
    }

    fn text(self, env: &Environment, extent: Extent, columns: usize) -> Option<String> {
        let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().ok()?;
        let file = folder.path().join("screen");
        self.dump(env, extent, &file)?;
        let bytes = std::fs::read(file).ok()?;
        Some(match self {
            Self::OldScreen => join_full_rows(&from_low_bytes(bytes), columns),
            Self::Screen => join_full_rows(&String::from_utf8_lossy(&bytes), columns),
            _ => String::from_utf8_lossy(&bytes).into_owned(),
        })
    }

    fn dump(self, env: &Environment, extent: Extent, file: &Path) -> Option<()> {
        let path = file.to_str()?;
        let mut command = self.dump_command(extent);
        match self {
            Self::Tmux => command.extend(["-t", env.get("TMUX_PANE")?]),
            Self::Screen | Self::OldScreen => {
                command.splice(1..1, ["-p", env.get("WINDOW")?]);
                command.push(path);
                call(&command, file)?;
                // `-X` doesn't wait for its command. `-Q` does, and takes its turn after it.
                return call(&["screen", "-Q", "@number"], Path::new("/dev/null"));
            }
            Self::Zellij => {
                let of_this_pane = [&command[..], &["--pane-id", env.get("ZELLIJ_PANE_ID")?]].concat();
                // Up to 0.43 it takes only a path, and dumps the pane that has the focus.
                command.push(path);
                return call(&of_this_pane, file).or_else(|| call(&command, file));
            }
            Self::Kitty => {}
        }
        call(&command, file)
    }

    fn dump_command<'a>(self, extent: Extent) -> Vec<&'a str> {
        let (for_visible_rows, with_scrollback) = match self {
            Self::Tmux => ("tmux capture-pane -p -J", "-S-"),
            Self::Screen | Self::OldScreen => ("screen -X hardcopy", "-h"),
            Self::Zellij => ("zellij action dump-screen", "--full"),
            Self::Kitty => ("kitty @ get-text --self", "--extent=all"),
        };
        let mut words: Vec<&str> = for_visible_rows.split(' ').collect();
        if extent == Extent::All {
            words.push(with_scrollback);
        }
        words
    }
}

/// A pane's first process leads the session of its terminal. An editor or zellij inside it starts another.
fn is_own_tmux_pane(pane: &str) -> bool {
    let leader = || {
        let file = tempfile::NamedTempFile::new().ok()?;
        call(&["tmux", "display-message", "-p", "-t", pane, "#{pane_pid}"], file.path())?;
        rustix::process::Pid::from_raw(std::fs::read_to_string(file.path()).ok()?.trim().parse().ok()?)
    };
    leader().is_some_and(|leader| rustix::process::getsid(None) == Ok(leader))
}

fn from_low_bytes(bytes: Vec<u8>) -> String {
    let shown = |byte| if matches!(byte, b'\n' | b' '..=b'~') { char::from(byte) } else { char::REPLACEMENT_CHARACTER };
    bytes.into_iter().map(shown).collect()
}

fn as_old_screen_writes(text: &str) -> String {
    let mut bytes = Vec::new();
    for character in text.replace('\t', " ").chars() {
        bytes.push(character as u8);
        if character.width() == Some(2) {
            bytes.push(0xff);
        }
    }
    from_low_bytes(bytes)
}

/// Runs a program with its stdout in a file. None if it fails or takes too long.
fn call(words: &[&str], stdout: &Path) -> Option<()> {
    let (program, arguments) = words.split_first()?;
    let stdout = std::fs::File::create(stdout).ok()?;
    let mut command = Command::new(program);
    let mut child = command.args(arguments).stdin(Stdio::null()).stdout(stdout).stderr(Stdio::null()).spawn().ok()?;
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait().ok()? {
            return status.success().then_some(());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let _ = child.kill();
    let _ = child.wait();
    None
}

/// For terminals that don't say which rows they wrapped. A secret that is cut in two would not be recognised.
fn join_full_rows(text: &str, columns: usize) -> String {
    let line_end = |row: &str| if text::visible_width(row) == columns { "" } else { "\n" };
    text.lines().map(str::trim_end).flat_map(|row| [row, line_end(row)]).collect()
}
