//! Reading a folder that is too large to send, on several threads.

use super::reader::Reader;
use crate::engine::piece::{self, Origin, Piece};
use crate::error::{Error, Result};
use crate::fingerprint::{hash_parts, stamp_from};
use crate::threads;
use crate::workspace::files::Choice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The pieces in the order of their files, and a hash that changes when any of those does.
pub fn read(reader: &Reader, files: &[Choice], origin: Origin) -> Result<(Vec<Piece>, String)> {
    let run = reader.run;
    let cap = run.policy.cap();
    let size = AtomicUsize::new(0);
    let read_one = |reader: &mut Reader, place: usize| {
        let (stream, loaded, name) = reader.read_choice(&files[place])?;
        let pieces = Piece::all_of(loaded, origin, Some(name));
        // The files' sizes were checked before, but a packed one holds more.
        if size.fetch_add(piece::text_size(&pieces), Relaxed) + piece::text_size(&pieces) > cap.bytes {
            return Err(Error::usage(format!("the input is too large: unpacked, a folder of it exceeds {cap}")));
        }
        Ok((pieces, files[place].path.clone() + &stamp_from(stream.file.metadata())))
    };
    let mut readers: Vec<Reader> = (0..threads::for_files(files.len())).map(|_| reader.beside()).collect();
    let all = threads::map(files.len(), &mut readers, read_one)?;
    let hash = hash_parts(all.iter().map(|(_, stamp)| stamp)).to_hex()[..32].into();
    Ok((all.into_iter().flat_map(|(pieces, _)| pieces).collect(), hash))
}
