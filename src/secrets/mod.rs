//! Keeping recognisable secrets on the machine: finding them, putting placeholders in their place, and putting
//! them back.
//!
//! A `Scanner` finds them in one document or stream, a `Hider` replaces them and keeps them in its `Vault`, and
//! `restore` puts them into an answer. The rules are written by hand, because compiling as many patterns would take
//! longer than the rest of a question.

mod assignments;
mod brackets;
mod claim;
mod codes;
mod columns;
mod commands;
mod construct;
mod context;
mod encoded;
mod finding;
mod formats;
mod gate;
mod hider;
mod indented;
mod known;
mod kubernetes;
mod lines;
mod literal;
mod machine;
mod names;
mod phrases;
mod placeholder;
mod private_keys;
mod quoting;
mod restore;
mod scan;
mod scanner;
mod sentences;
mod shell_quoting;
mod siblings;
mod sql;
mod tables;
mod ties;
mod triggers;
mod urls;
mod values;
mod vault;
mod whole_table;

#[cfg(test)]
mod tests;

pub use finding::Finding;
pub use hider::{Hider, Purpose, mask};
pub use machine::Machine;
pub use placeholder::{has_placeholder, numbers_in, settled_length};
pub use restore::{Restorer, Target};
pub use scanner::{Scanner, Settled};
pub use vault::Vault;
