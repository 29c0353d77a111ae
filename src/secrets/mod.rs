//! Keeping recognisable secrets on the machine: finding them, putting placeholders in their place, and putting
//! them back.
//!
//! A `Scanner` finds them in one document or stream, a `Hider` replaces them and keeps them in its `Vault`, and
//! `restore` puts them into an answer. The rules are written by hand, because compiling as many patterns would take
//! longer than the rest of a question.

mod assignments;
mod codes;
mod commands;
mod context;
mod cuts;
mod finding;
mod formats;
mod gate;
mod hider;
mod known;
mod lists;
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
mod shell_quoting;
mod tables;
mod ties;
mod urls;
mod values;
mod vault;

#[cfg(test)]
mod tests;

pub use cuts::{end_outside_secrets, start_outside_secrets};
pub use finding::Finding;
pub use hider::{Hider, Purpose, mask};
pub use machine::Machine;
pub use placeholder::{has_placeholder, numbers_in, settled_length};
pub use restore::{Restorer, Target};
pub use scanner::{Scanner, Settled};
pub use vault::Vault;
