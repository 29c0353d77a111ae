//! Reading content, as text or media, within the size limits.

pub mod binary;
mod document;
mod media;
pub mod page;
mod spool;
mod store;
mod stream;
pub mod text;
mod truncate;
pub mod workbook;

pub use document::{Document, Kind, Pdf};
pub use media::as_a_shell_reads;
pub use store::Store;
pub use stream::Stream;
pub use text::Text;
pub use truncate::{truncate, truncate_all};

use crate::digest::Source;
use crate::error::{self, Context, Error, Result};
use crate::model::Block;
use crate::text::{Decoded, Reading};
use encoding_rs::UTF_8;
use media::FileType;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use stream::Watched;

/// Colour codes and UTF-16 make the bytes longer than their text.
pub const BYTES_PER_TEXT_BYTE: usize = 4;
/// How much of a source that is not read whole decides whether it is text.
const SAMPLE: usize = 8192;
const MAX_DEFINITION: u64 = 1 << 20;

/// How to read a source.
pub struct Intake {
    pub reading: Reading,
    /// A source with this much text is sure to be read into memory.
    pub text_bytes: usize,
    pub beyond: Beyond,
}

/// What happens to a source that has far more.
pub enum Beyond {
    Refuse(Error),
    KeepEnds,
    KeepOnDisk,
}

/// A source that has been read.
pub enum Body {
    /// `bytes` is what was read, or empty if that was not all of it.
    InMemory { block: Block, bytes: Vec<u8> },
    /// UTF-8 text.
    OnDisk(File),
}

impl Body {
    pub fn of_text(text: String) -> Self {
        Self::InMemory { block: Block::Text(text), bytes: Vec::new() }
    }

    pub fn block(&self) -> Option<&Block> {
        match self {
            Self::InMemory { block, .. } => Some(block),
            Self::OnDisk(_) => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.block()?.text()
    }

    pub fn is_blank(&self) -> bool {
        self.text().is_some_and(|text| text.trim().is_empty())
    }

    /// 0 for an image or PDF.
    pub fn text_size(&self) -> usize {
        match self {
            Self::InMemory { block, .. } => block.text().map_or(0, str::len),
            Self::OnDisk(file) => file.size() as usize,
        }
    }

    /// The text for a digest or a look-up, which want the CRs of a progress bar as they were.
    pub fn source(&self) -> Option<&dyn Source> {
        match self {
            Self::OnDisk(file) => Some(file),
            Self::InMemory { block: Block::Media { .. }, .. } => None,
            Self::InMemory { bytes, .. } if !bytes.is_empty() && crate::text::split_bom(bytes).0 == UTF_8 => {
                Some(bytes)
            }
            Self::InMemory { block: Block::Text(text), .. } => Some(text),
        }
    }

    /// Reads it into memory if it is not there.
    pub fn to_block(&self) -> Result<Block> {
        match self {
            Self::InMemory { block, .. } => Ok(block.clone()),
            Self::OnDisk(file) => {
                let mut bytes = vec![0; self.text_size()];
                std::os::unix::fs::FileExt::read_exact_at(file, &mut bytes, 0)
                    .context(error::Kind::Io, "cannot read the input")?;
                Ok(Block::Text(decode_whole(&bytes, Reading::Tidy).text))
            }
        }
    }
}

/// A source that has been read, and what was lost on the way.
pub struct Loaded {
    pub body: Body,
    pub is_truncated: bool,
    pub had_bad_bytes: bool,
    pub is_mostly_unreadable: bool,
}

impl Loaded {
    pub fn whole(body: Body) -> Self {
        Self { body, is_truncated: false, had_bad_bytes: false, is_mostly_unreadable: false }
    }
}

/// `on_silence` is called once if the stream gives nothing for some seconds.
pub fn load(stream: &Stream, intake: &Intake, on_silence: Option<&dyn Fn()>) -> Result<Loaded> {
    let what = &stream.what;
    let start = stream.position();
    let mut source = Watched { stream, on_silence };
    let mut bytes = Vec::new();
    let most = intake.text_bytes * BYTES_PER_TEXT_BYTE + 1024;
    let has_ended = read_up_to(most, &mut source, &mut bytes, what)?;

    let kind = FileType::of(&bytes, intake.reading);
    if let Some(kind) = kind
        && let Some(limit) = kind.size_limit()
    {
        let fits = if has_ended { bytes.len() <= limit } else { read_up_to(limit, &mut source, &mut bytes, what)? };
        if !fits {
            return Err(media::too_large(what, limit));
        }
        return Ok(Loaded::whole(Body::InMemory { block: kind.block(&bytes), bytes }));
    }

    let (encoding, unmarked) = crate::text::split_bom(&bytes);
    let refuse_nul =
        |decoded: Decoded| if decoded.has_nul { Err(media::binary_error(what, kind)) } else { Ok(decoded) };
    if has_ended {
        let Decoded { text, had_bad_bytes, is_mostly_unreadable, .. } =
            refuse_nul(decode_whole(&bytes, intake.reading))?;
        let body = Body::InMemory { block: Block::Text(text), bytes };
        return Ok(Loaded { body, is_truncated: false, had_bad_bytes, is_mostly_unreadable });
    }

    let decode = |part: &[u8]| refuse_nul(crate::text::decode(part, encoding, intake.reading));
    decode(&unmarked[..unmarked.len().min(SAMPLE)])?;
    // A character that the read cut in two has no `error_len`.
    let had_bad_bytes = encoding == UTF_8 && str::from_utf8(unmarked).is_err_and(|error| error.error_len().is_some());
    let body = match &intake.beyond {
        Beyond::Refuse(error) => return Err(error.clone()),
        Beyond::KeepOnDisk => Body::OnDisk(keep_on_disk(stream, start, &bytes, source)?),
        Beyond::KeepEnds => {
            let ends = truncate::read_ends(unmarked, source, most / 2);
            let [head, tail] = ends.context(error::Kind::Usage, format_args!("cannot read {what}"))?;
            Body::of_text(truncate::join(&decode(&head)?.text, &decode(&tail)?.text, intake.text_bytes))
        }
    };
    let is_truncated = matches!(intake.beyond, Beyond::KeepEnds);
    Ok(Loaded { body, is_truncated, had_bad_bytes, is_mostly_unreadable: false })
}

/// For all of a source, with its byte-order mark if it has one.
pub fn decode_whole(bytes: &[u8], reading: Reading) -> Decoded {
    let (encoding, unmarked) = crate::text::split_bom(bytes);
    let mut decoded = crate::text::decode(unmarked, encoding, reading);
    if reading == Reading::Complete && unmarked.len() < bytes.len() && !decoded.text.trim().is_empty() {
        decoded.text.insert_str(0, crate::text::SHOWN_BOM);
    }
    decoded
}

/// Reads until `bytes` holds more than `most`. Returns whether the source ended before that.
fn read_up_to(most: usize, source: &mut impl Read, bytes: &mut Vec<u8>, what: &str) -> Result<bool> {
    let missing = (most + 1).saturating_sub(bytes.len());
    source.take(missing as u64).read_to_end(bytes).context(error::Kind::Usage, format_args!("cannot read {what}"))?;
    Ok(bytes.len() <= most)
}

/// `read` has been taken from the stream, which stood at `start` if it is a file. A UTF-8 file needs no copy.
fn keep_on_disk(stream: &Stream, start: Option<u64>, read: &[u8], rest: impl Read) -> Result<File> {
    let what = &stream.what;
    let Some(start) = start else {
        return spool::copy(read.chain(rest), what, spool::MAX_PIPED)?.ok_or_else(|| spool::pipe_too_large(what));
    };
    let size = stream.file.size();
    if size > spool::MAX_FILE {
        return Err(spool::file_too_large(what, size));
    }
    // Files in /proc claim to be empty.
    if start == 0 && size >= read.len() as u64 && crate::text::split_bom(read).0 == UTF_8 {
        return stream.file.try_clone().context(error::Kind::Io, format_args!("cannot read {what}"));
    }
    spool::copy(read.chain(rest), what, spool::MAX_FILE)?.ok_or_else(|| spool::file_too_large(what, size))
}

/// The text of a small file that defines something, such as a schema or a recipe.
pub fn read_definition(path: &Path, kind: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_DEFINITION + 1).read_to_end(&mut bytes));
    if read.context(error::Kind::Usage, format_args!("cannot read the {kind} {}", path.display()))? as u64
        > MAX_DEFINITION
    {
        return Err(Error::usage(format!("bad {kind}: {} is larger than 1 MiB", path.display())));
    }
    let (text, _, had_bad_bytes) = UTF_8.decode(&bytes);
    if had_bad_bytes || text.contains('\0') {
        return Err(Error::usage(format!("bad {kind}: {} is not UTF-8; convert it with iconv", path.display())));
    }
    Ok(text.into_owned())
}
