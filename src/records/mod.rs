//! The formats of records: how a stream is cut into them, and how answers are written beside them.
//!
//! Bytes go `splitter → unread → a format's cutter`, and are scanned for secrets in `unread`, before any record is
//! cut. Nothing here does I/O: bytes are pushed to a `Reader`, and a `Writer` returns bytes.

mod array;
mod blocks;
mod jsonl;
mod layout;
mod lines;
mod members;
mod opening;
mod reader;
mod record;
mod splitter;
mod table;
#[cfg(test)]
mod tests;
mod top;
mod units;
mod unread;
mod writer;

pub use layout::{Format, Layout};
pub use reader::Reader;
pub use record::{Record, Subject};
pub use writer::{Columns, Shape, Writer};
