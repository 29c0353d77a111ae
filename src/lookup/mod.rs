//! The look-ups with which a model reads more of an input.

pub mod search;
pub mod sql;
