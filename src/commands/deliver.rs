//! Handing a result over: printing it, passing a gate's input on, or running a command.

use super::{App, session::Session};
use crate::error::{Context, Error, Exit, Kind, Result};
use crate::output::envelope::Envelope;
use crate::output::live::{LiveAnswer, Surface};
use crate::output::terminal::{Terminal, declined};
use crate::output::{self, BOLD, markdown::Renderer, sanitize::reveal, status};
use crate::prompt::fence;
use std::fs::File;
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// What is left to do once the exchange is in history.
pub enum Delivery {
    Done(Exit),
    Rehearsed,
    Answer,
    /// A gate opened, on these bytes.
    Open(Vec<u8>),
    Shut(Exit),
}

impl Delivery {
    pub fn make(self, session: &Session, envelope: &Envelope) -> Result<Exit> {
        let (app, args, answer) = (session.app, &session.app.args, &envelope.exchange.answer);
        status::hide();
        match self {
            Self::Done(exit) => return Ok(exit),
            Self::Rehearsed => return Ok(if args.is_gate() { Exit::Undecided } else { Exit::Success }),
            Self::Shut(exit) if args.json => return output::print(envelope.line()).map(|()| exit),
            Self::Shut(exit) => return Ok(exit),
            _ if args.json => output::print(envelope.line())?,
            Self::Open(bytes) => match &args.then {
                Some(command) => return run_with_input(session, command, &bytes),
                None if args.quiet => {}
                None => output::print(bytes)?,
            },
            Self::Answer if args.command && app.env.stdout_is_terminal => return offer_command(session, answer),
            Self::Answer => {
                if args.interactive && !app.env.stdout_is_terminal {
                    confirm(&fence::unfenced(answer))?;
                }
                print_answer(app, answer, envelope.exchange.answer_is_json || args.command)?;
            }
        }
        Ok(Exit::Success)
    }
}

/// Fails before anything is spent if `-i` would have nobody to ask.
pub fn check_terminal(app: &App) -> Result<()> {
    match app.args.interactive && Terminal::open().is_none() {
        true => Err(no_terminal()),
        false => Ok(()),
    }
}

fn no_terminal() -> Error {
    Error::usage("cannot ask for approval: there is no terminal")
}

pub fn live_answer(app: &App) -> Option<LiveAnswer> {
    let (args, on_terminal) = (&app.args, app.env.stdout_is_terminal);
    let surface = match (on_terminal, app.renders()) {
        _ if args.json || args.code || args.command || !(on_terminal || args.stream) => return None,
        (true, true) => Surface::Rendered(Box::new(renderer(app))),
        (true, false) => Surface::Raw,
        (false, _) => Surface::Pipe,
    };
    Some(LiveAnswer::new(surface))
}

fn renderer(app: &App) -> Renderer {
    let (width, height) = output::size_of(rustix::stdio::stdout());
    Renderer::new(width, app.env.stdout_is_terminal.then_some(height), app.colors_stdout())
}

pub fn print_answer(app: &App, answer: &str, is_verbatim: bool) -> Result<()> {
    if app.renders() && !is_verbatim {
        let mut renderer = renderer(app);
        return output::print(renderer.push(&format!("{answer}\n")) + &renderer.finish());
    }
    let keeps_fences = is_verbatim || app.args.code || app.env.stdout_is_terminal;
    let text = if keeps_fences { answer.into() } else { fence::unfenced(answer) };
    output::print(format!("{}\n", text.trim_end_matches('\n')))
}

fn confirm(text: &str) -> Result<()> {
    let mut terminal = Terminal::open().ok_or_else(no_terminal)?;
    terminal.say(&format!("{}\n", reveal(text)))?;
    match terminal.ask(&format!("{}Send it down the pipe? [y/N] ", size_warning(text)))?.as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(declined()),
    }
}

/// Blank lines or spaces could push the start of a command off the screen.
fn size_warning(text: &str) -> String {
    match (text.lines().count(), text.chars().count()) {
        (0 | 1, 0..400) => String::new(),
        (lines, characters) => format!("({lines} lines, {characters} characters) "),
    }
}

fn offer_command(session: &Session, command: &str) -> Result<Exit> {
    let app = session.app;
    let mut command = command.to_string();
    let show = |command: &str| app.print_styled(&format!("{}\n", output::paint(BOLD, &reveal(command))));
    show(&command)?;
    let Some(mut terminal) = Terminal::open() else { return Ok(Exit::Success) };
    loop {
        match terminal.ask(&format!("{}Type r to run, e to edit; Enter cancels: ", size_warning(&command)))?.as_str() {
            "r" | "run" => break,
            "e" | "edit" => command = terminal.edit(&command)?,
            _ => return Err(declined()),
        }
        show(&command)?;
    }
    become_shell(session, app.env.shell(), &command, terminal.0)
}

/// The input is handed over whole. Through a pipe, a signal to qq would leave the command with a
/// part of it and a clean end.
fn run_with_input(session: &Session, command: &str, input: &[u8]) -> Result<Exit> {
    let stdin = nameless_file().and_then(|mut file| file.write_all(input).and_then(|()| file.rewind()).map(|()| file));
    become_shell(session, "/bin/sh", command, stdin.context(Kind::Io, "cannot pass the input on")?)
}

#[cfg(target_os = "linux")]
fn nameless_file() -> std::io::Result<File> {
    Ok(rustix::fs::memfd_create("qq", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
fn nameless_file() -> std::io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let path = std::env::temp_dir().join(format!("qq-{}", crate::prompt::message::nonce()));
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
    std::fs::remove_file(path).map(|()| file)
}

/// Returns only if the shell cannot be run.
fn become_shell(session: &Session, shell: &str, command: &str, stdin: File) -> Result<Exit> {
    session.client.close();
    Err(Command::new(shell).args(["-c", command]).stdin(stdin).exec())
        .context(Kind::Io, format_args!("cannot run {shell}"))
}
