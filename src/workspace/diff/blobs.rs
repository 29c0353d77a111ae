//! Reading a version of a file from git, unless it is binary.

use crate::error::{Context, Error, Kind, Result};
use crate::input::binary::{self, Binary, OPENING};
use crate::text::{self, Reading};
use crate::workspace::{Place, git::Running};
use encoding_rs::UTF_8;
use std::fs::File;
use std::io::{BufRead, Read, Write};
use std::path::Path;
use std::process::Stdio;

/// Two versions of a text are compared in memory.
const MAX_TEXT: u64 = 64 << 20;
/// Past this, starting git again is quicker than reading on to the next blob.
const MAX_SKIPPED: u64 = 1 << 20;

/// One version of a file.
pub enum Blob {
    /// The file is new, or deleted.
    Absent,
    Text(Vec<u8>),
    Binary,
    TooLarge,
}

impl Blob {
    pub fn in_file(path: &Path) -> Result<Self> {
        let read = || read_if_text(&mut File::open(path)?, path.metadata()?.len());
        read().context(Kind::Usage, format_args!("cannot read {}", path.display()))
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Blob::Text(bytes) => bytes,
            _ => &[],
        }
    }

    pub fn is_utf16(&self) -> bool {
        text::split_bom(self.bytes()).0 != UTF_8
    }

    pub fn has_nul(&self) -> bool {
        self.bytes().contains(&0)
    }

    /// What is compared. Bytes that are not UTF-8 stay, or a change among them would vanish.
    /// NULs go: between its letters they would keep a secret from being recognised.
    pub fn lines(&self, reading: Reading) -> Vec<u8> {
        if self.is_utf16() {
            let (encoding, unmarked) = text::split_bom(self.bytes());
            return text::decode(unmarked, encoding, reading).text.replace('␀', "").into_bytes();
        }
        self.bytes().iter().copied().filter(|byte| *byte != 0).collect()
    }
}

/// Reads blobs through one `git cat-file`, which starts when the first is needed.
pub struct Blobs<'a> {
    place: &'a Place,
    idle: Option<Running>,
}

impl<'a> Blobs<'a> {
    pub fn new(place: &'a Place) -> Self {
        Self { place, idle: None }
    }

    pub fn read(&mut self, id: &str) -> Result<Blob> {
        if id.bytes().all(|digit| digit == b'0') {
            return Ok(Blob::Absent);
        }
        let mut git = match self.idle.take() {
            Some(git) => git,
            None => Running::start(self.place.git().args(["cat-file", "--batch"]).stdin(Stdio::piped()))?,
        };
        let failed = "cannot read from git";
        let size = request(&mut git, id).context(Kind::Io, failed)?;
        let size = size.ok_or_else(|| Error::usage(format!("git failed: it cannot read the blob {id}")))?;
        let mut content = git.stdout.by_ref().take(size);
        let blob = read_if_text(&mut content, size).context(Kind::Io, failed)?;
        let unread = content.limit();
        if unread <= MAX_SKIPPED {
            // A line end follows each blob.
            std::io::copy(&mut git.stdout.by_ref().take(unread + 1), &mut std::io::sink()).context(Kind::Io, failed)?;
            self.idle = Some(git);
        }
        Ok(blob)
    }
}

/// Asks for a blob, and gives its size. git answers `ID blob SIZE`, or `ID missing`.
fn request(git: &mut Running, id: &str) -> std::io::Result<Option<u64>> {
    git.stdin.as_mut().expect("it is piped").write_all(format!("{id}\n").as_bytes())?;
    let mut answer = String::new();
    git.stdout.read_line(&mut answer)?;
    Ok(answer.split_whitespace().nth(2).and_then(|size| size.parse().ok()))
}

fn read_if_text(content: &mut impl Read, size: u64) -> std::io::Result<Blob> {
    let mut bytes = vec![0; size.min(OPENING as u64) as usize];
    content.read_exact(&mut bytes)?;
    if is_binary(&bytes) {
        return Ok(Blob::Binary);
    }
    if size > MAX_TEXT {
        return Ok(Blob::TooLarge);
    }
    let sampled = bytes.len();
    bytes.resize(size as usize, 0);
    content.read_exact(&mut bytes[sampled..])?;
    Ok(Blob::Text(bytes))
}

/// A shell skips NULs, so no number of them may hide a script from a gate: what is left must be binary too.
fn is_binary(opening: &[u8]) -> bool {
    let rest: Vec<u8> = opening.iter().copied().filter(|byte| *byte != 0).collect();
    match binary::check(opening) {
        Ok(()) => false,
        Err(Binary::Known(_)) => true,
        Err(_) => rest.is_empty() || binary::check(&rest).is_err(),
    }
}
