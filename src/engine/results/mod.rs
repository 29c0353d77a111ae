//! What a run over records tells a front end. It is plain data, which events and outcomes can hold.

mod counts;
mod score;
mod summary;

pub use counts::{Counts, RecordResult};
pub use score::Score;
pub use summary::{Estimate, Summary, Totals};
