//! The one way in: from bytes to `Document`s, whose secrets are replaced before anything is cut.

pub mod binary;
mod decode;
mod document;
mod encoded;
mod intake;
mod kind;
mod known;
mod load;
mod media;
pub mod page;
mod source;
mod store;
mod stream;
pub mod text;
mod truncate;
pub mod unpack;
pub mod workbook;
mod writer;

pub use decode::completely as decode_completely;
pub use document::{Document, Kind, Pdf, pdf_to_send};
pub use intake::{BYTES_PER_TEXT_BYTE, Intake, Limit, Loaded, Original};
pub use known::hide_known;
pub use load::Loader;
pub use media::as_a_shell_reads;
pub use source::MAX_PIPED;
pub use store::Store;
pub use stream::Stream;
pub use text::Text;
pub use truncate::{truncate, truncate_all};

use crate::environment::Environment;
use crate::error::{self, Context, Error, Result};
use crate::secrets::{Hider, Purpose};
use crate::stop::Stop;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_DEFINITION: u64 = 1 << 20;

/// The text of a small file that defines something, such as a schema or a recipe.
pub fn read_definition(path: &Path, kind: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_DEFINITION + 1).read_to_end(&mut bytes));
    let size = read.context(error::Kind::Usage, format_args!("cannot read the {kind} {}", path.display()))?;
    if size as u64 > MAX_DEFINITION {
        return Err(Error::usage(format!("bad {kind}: {} is larger than 1 MiB", path.display())));
    }
    let (text, _, had_bad_bytes) = encoding_rs::UTF_8.decode(&bytes);
    if had_bad_bytes || text.contains('\0') {
        return Err(Error::usage(format!("bad {kind}: {} is not UTF-8; convert it with iconv", path.display())));
    }
    Ok(text.into_owned())
}

/// These bytes as a plain question would read them from a pipe. It is for tests, benchmarks and fuzzers.
pub fn document_of(bytes: &[u8]) -> Result<Document> {
    let hider = Hider::new(Purpose::Question);
    let programs =
        unpack::Programs { env: &Environment::read(), stop: Stop::never(), timeout: std::time::Duration::MAX };
    let reading = crate::text::Reading::Tidy;
    let intake =
        Intake { reading, encoding: None, hints: Default::default(), limit: Limit::Keep, hider: &hider, programs };
    let stream = Stream::new(crate::descriptor::nameless_file(&[bytes])?, "the input");
    let mut loaded =
        Loader { intake: &intake, store: &mut Store::default(), name: None, kind: None }.load(&stream, None)?;
    hide_known(&mut loaded.documents, &hider)?;
    loaded.documents.into_iter().next().ok_or_else(|| Error::usage("the input holds no text"))
}
