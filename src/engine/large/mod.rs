//! Input that is too large to send: its overviews, the look-ups that follow, and reading it in parts.

mod cut;
mod fit;
mod look_ups;
mod overviews;
mod split;

pub use fit::{Fitted, Seen, Shown, fit};
pub use look_ups::LookUps;
pub use split::Goal;
