//! Input that is too large to send: its overviews, the look-ups that follow, and reading it in parts.

mod cut;
mod fit;
mod look_ups;
mod offer;
mod overviews;
mod shown;
mod split;

pub use fit::{Fitted, fit};
pub use look_ups::LookUps;
pub use shown::{Seen, Shown};
pub use split::Goal;
