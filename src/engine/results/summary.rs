//! What a run over records needs, and what it comes to.

use super::counts::Counts;
use crate::engine::budget::Load;
use std::time::Duration;

/// What a run over records comes to.
#[derive(Default)]
pub struct Summary {
    pub counts: Counts,
    pub totals: Option<Totals>,
    /// Under `--sample`, unless no request was made.
    pub estimate: Option<Estimate>,
}

/// What a whole run needs.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub records: u64,
    /// Stored answers that would be used.
    pub cached: u64,
    /// Records in all requests. Twins go once, and a ranking's winners several times.
    pub(in crate::engine) sent: usize,
    pub(in crate::engine) load: Load,
}

impl Totals {
    pub fn requests(&self) -> u64 {
        self.load.requests
    }

    pub fn bytes(&self) -> usize {
        self.load.bytes
    }
}

/// For a run over all of the records.
pub struct Estimate {
    pub totals: Totals,
    pub cost_usd: f64,
    pub duration: Duration,
}
