//! What the model gets in place of a document that is too large to send. All of it is made on this machine.

pub mod digest;
pub mod passages;
pub mod plan;
pub mod profile;
pub mod text;

/// The digests, profiles and passages of one question share this many bytes.
pub const MAX_OVERVIEWS: usize = 32 << 10;
/// Of which passages take at most this many. More room finds little that a look-up would not.
pub const MAX_PASSAGES: usize = 16 << 10;
