//! Running an outside program that turns a file into what it holds.

use crate::descriptor;
use crate::environment::Environment;
use crate::error::{Context, Error, Kind, Result};
use crate::input::store::keep;
use crate::stop::Stop;
use crate::text;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// What a program gives is under the limit for a pipe.
pub const MAX_UNPACKED: u64 = crate::input::source::MAX_PIPED;
/// Far longer than any of them takes for a book, so a program that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(120);
/// How often a silent program is checked for a cancel.
const POLL: Duration = Duration::from_millis(20);

/// A program, and the arguments with which it reads stdin and writes stdout. No file's name is ever among them.
pub struct Program {
    pub name: &'static str,
    pub arguments: &'static [&'static str],
    /// What it is needed for, and the package that has it.
    pub reads: &'static str,
    pub package: &'static str,
}

/// Finds and runs programs for one job.
#[derive(Clone)]
pub struct Programs<'a> {
    pub env: &'a Environment,
    pub stop: Stop,
    /// `--timeout`.
    pub timeout: Duration,
}

/// Ends the program, whatever ended the wait for it.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Programs<'_> {
    pub fn find(&self, program: &Program) -> Option<PathBuf> {
        self.env.find_program(program.name)
    }

    /// Its whole output, in a file without a name. It is ended as soon as that passes `most` bytes.
    pub fn run(&self, program: &Program, more: &[&str], input: File, what: &str, most: u64) -> Result<File> {
        let Program { name, reads, package, .. } = program;
        let path = self.find(program).ok_or_else(|| {
            let error = Error::usage(format!("cannot read {what}: {reads} needs `{name}`, which is not installed"));
            error.hint(format!("install the package {package}"))
        })?;
        let mut complaints = keep(tempfile::tempfile())?;
        let mut command = Command::new(path);
        // Variables such as GZIP and XZ_OPT add options, and the caller's keys are none of its business.
        command.args(program.arguments).args(more).env_clear().env("LC_ALL", "C.UTF-8").current_dir("/");
        command.envs(self.env.get("PATH").map(|path| ("PATH", path)));
        command.stdin(input).stdout(Stdio::piped()).stderr(keep(complaints.try_clone())?);
        let mut running = Running(command.spawn().context(Kind::Io, format_args!("cannot run {name}"))?);

        let limit = self.timeout.min(PATIENCE);
        let stop = self.stop.within(limit);
        let hung = || Error::new(Kind::Timeout, format!("cannot read {what}: {name} did not end in {limit:.0?}"));
        let go_on = || stop.check().map_err(|error| if error.kind == Kind::Timeout { hung() } else { error });
        let mut output = copy_output(&mut running.0, most, &go_on)?.ok_or_else(|| too_large(what, most))?;
        let status = loop {
            match running.0.try_wait()? {
                Some(status) => break status,
                None => go_on().map(|()| std::thread::sleep(Duration::from_micros(200)))?,
            }
        };
        if !status.success() {
            let why = first_line(&mut complaints).unwrap_or(status.to_string());
            return Err(Error::usage(format!("cannot read {what}: {name} failed ({why})")));
        }
        output.rewind()?;
        Ok(output)
    }
}

pub fn too_large(what: &str, most: u64) -> Error {
    Error::usage(format!("{what} is too large: unpacked, it is more than {}", bytesize::ByteSize(most)))
}

/// `None` once it passes `most` bytes.
fn copy_output(child: &mut Child, most: u64, go_on: &dyn Fn() -> Result<()>) -> Result<Option<File>> {
    let mut stdout = child.stdout.take().expect("it is piped");
    let mut output = keep(tempfile::tempfile())?;
    let mut buffer = vec![0; 64 << 10];
    let mut size = 0;
    while size <= most {
        go_on()?;
        if descriptor::is_readable_within(stdout.as_fd(), Some(POLL)) {
            let count = stdout.read(&mut buffer)?;
            if count == 0 {
                return Ok(Some(output));
            }
            keep(output.write_all(&buffer[..count]))?;
            size += count as u64;
        }
    }
    Ok(None)
}

fn first_line(complaints: &mut File) -> Option<String> {
    let mut bytes = Vec::new();
    complaints.rewind().and_then(|()| complaints.take(8 << 10).read_to_end(&mut bytes)).ok()?;
    let text = text::strip(&String::from_utf8_lossy(&bytes));
    // bzip2 follows its complaint with a page of advice, so the first line that has words is the one.
    text.lines().map(str::trim).find(|line| !line.is_empty()).map(|line| text::clip(line, 200))
}
