//! Reading a folder that is too large to send, on several threads.

use super::reader::Reader;
use crate::engine::piece::{self, Origin, Piece};
use crate::error::{Error, Result};
use crate::fingerprint::{hash_parts, stamp_from};
use crate::workspace::files::Choice;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Past a few, the threads would only wait for the vault and the disk.
const MAX_THREADS: usize = 4;
/// Threads make the order of the placeholders' numbers a matter of chance, which `--cache` would notice. With fewer
/// files than this they would save too little for that.
const FEWEST_TO_SHARE: usize = 2000;

/// What one file held, and its place among the folder's.
struct Read {
    place: usize,
    pieces: Vec<Piece>,
    stamp: String,
}

/// The pieces in the order of their files, and a hash that changes when any of those does.
pub fn read(reader: &mut Reader, files: &[Choice], origin: Origin) -> Result<(Vec<Piece>, String)> {
    let run = reader.run;
    let cap = run.policy.cap();
    let (next, size) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let read_one = |reader: &mut Reader, place: usize| {
        let (stream, loaded, name) = reader.read_choice(&files[place])?;
        let pieces = Piece::all_of(loaded, origin, Some(name));
        // The files' sizes were checked before, but a packed one holds more.
        if size.fetch_add(piece::text_size(&pieces), Relaxed) + piece::text_size(&pieces) > cap.bytes {
            return Err(Error::usage(format!("the input is too large: unpacked, a folder of it exceeds {cap}")));
        }
        Ok(Read { place, pieces, stamp: files[place].path.clone() + &stamp_from(stream.file.metadata()) })
    };
    let work = |reader: &mut Reader| -> Result<Vec<Read>> {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|place| *place < files.len());
        let read: Result<_> = places.map(|place| read_one(reader, place)).collect();
        // After a failure the other threads find nothing left to do.
        read.inspect_err(|_| next.store(files.len(), Relaxed))
    };

    let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let threads = if files.len() < FEWEST_TO_SHARE { 1 } else { cores() };
    let mut helpers: Vec<Reader> = (1..threads).map(|_| reader.beside()).collect();
    let mut all = std::thread::scope(|scope| -> Result<Vec<Read>> {
        let started: Vec<_> = helpers.iter_mut().map(|helper| scope.spawn(|| work(helper))).collect();
        let mut all = work(reader)?;
        for thread in started {
            all.extend(thread.join().expect("reading does not panic")?);
        }
        Ok(all)
    })?;
    all.sort_unstable_by_key(|read| read.place);
    let hash = hash_parts(all.iter().map(|read| &read.stamp)).to_hex()[..32].into();
    Ok((all.into_iter().flat_map(|read| read.pieces).collect(), hash))
}
