//! What the model gets in place of an input that is too large to send.

pub mod passages;
pub mod profile;
