//! Asking the person at the terminal, whatever stdin and stdout are.

use crate::error::{Context, Error, Kind, Result};
use rustyline::error::ReadlineError;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};

/// The controlling terminal, open for reading and writing.
pub struct Terminal(pub File);

impl Terminal {
    pub fn open() -> Option<Self> {
        let terminal = File::options().read(true).write(true).open("/dev/tty").ok()?;
        crate::signals::restore_on_death(&terminal);
        Some(Self(terminal))
    }

    pub fn say(&mut self, text: &str) -> Result<()> {
        super::status::hide();
        self.0.write_all(text.as_bytes()).context(Kind::Io, "cannot write to the terminal")
    }

    /// The reply, trimmed and in lower case. Keys typed before the prompt appeared approve nothing.
    pub fn ask(&mut self, prompt: &str) -> Result<String> {
        let _ = rustix::termios::tcflush(&self.0, rustix::termios::QueueSelector::IFlush);
        self.say(prompt)?;
        let mut reply = Vec::new();
        BufReader::new(&self.0).read_until(b'\n', &mut reply).context(Kind::Io, "cannot read from the terminal")?;
        Ok(String::from_utf8_lossy(&reply).trim().to_lowercase())
    }

    /// Anything but a yes is a no.
    pub fn confirm(&mut self, question: &str) -> Result<bool> {
        Ok(matches!(self.ask(&format!("{question} [y/N] "))?.as_str(), "y" | "yes"))
    }

    pub fn edit(&mut self, text: &str) -> Result<String> {
        let config = rustyline::Config::builder().behavior(rustyline::Behavior::PreferTerm).build();
        match rustyline::DefaultEditor::with_config(config)
            .and_then(|mut editor| editor.readline_with_initial("edit: ", (text, "")))
        {
            Err(ReadlineError::Interrupted) => crate::signals::die_of(libc::SIGINT),
            Err(ReadlineError::Eof) => Err(declined()),
            edited => edited.context(Kind::Io, "cannot edit the command"),
        }
    }
}

/// What to put before a prompt, since blank lines or spaces could push the start of a command off the screen.
pub fn size_warning(text: &str) -> String {
    match (text.lines().count(), text.chars().count()) {
        (0 | 1, 0..400) => String::new(),
        (lines, characters) => format!("({lines} lines, {characters} characters) "),
    }
}

pub fn declined() -> Error {
    Error::new(Kind::Declined, "cancelled")
}
