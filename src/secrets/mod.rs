//! Keeping recognisable secrets on the machine: finding them, putting placeholders in their place, and putting
//! them back.
//!
//! A `Scanner` finds them in one document or stream by the `rules`, a `Hider` replaces them and keeps them in its
//! `Vault`, and a `Restorer` puts them into an answer.

mod codes;
mod context;
mod finding;
mod gate;
mod hider;
mod known;
mod machine;
mod placeholder;
mod quoting;
mod restore;
mod rules;
mod scanner;
mod shell_quoting;
mod vault;

#[cfg(test)]
mod tests;

pub use finding::Finding;
pub use hider::{Hider, Purpose, mask};
pub use machine::Machine;
pub use placeholder::{has_placeholder, mentions, numbers_in, settled_length};
pub use restore::{Restorer, Target};
pub use scanner::{Scanner, Settled};
pub use vault::Vault;
