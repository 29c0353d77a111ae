//! From a sample's requests to what all records would cost and take.

use super::requests::Requests;
use super::schedule::Batch;
use crate::engine::budget::{self, Load};
use crate::engine::results::{Estimate, Totals};
use crate::model::{Reply, Timing};
use std::time::Duration;

/// One request of the sample.
pub struct Measurement {
    /// Repeats send the same records again, which the whole run will need as often.
    is_repeat: bool,
    load: Load,
    cost_usd: f64,
    /// Until the first text, which is much the same for any batch.
    wait: Duration,
    /// From there on, which grows with the answers.
    writing: Duration,
}

impl Measurement {
    pub fn new(batch: &Batch, load: Load, reply: &Reply) -> Self {
        let Timing { wait, writing } = reply.timing;
        Self { is_repeat: batch.retries > 0, load, cost_usd: reply.usage.cost_usd, wait, writing }
    }
}

/// For a run over all of the records. `None` if the sample made no request.
pub fn estimate(all: Totals, mut measurements: &[Measurement], requests: &Requests) -> Option<Estimate> {
    // The first request pays for filling the prompt cache, and no other does.
    if requests.shares_context() && measurements.len() > 1 && !measurements[1].is_repeat {
        measurements = &measurements[1..];
    }
    let mut sample = Load::default();
    for measurement in measurements.iter().filter(|measurement| !measurement.is_repeat) {
        sample += measurement.load;
    }
    if sample.requests == 0 {
        return None;
    }
    let sum = |part: fn(&Measurement) -> f64| measurements.iter().map(part).sum::<f64>();
    let waiting = sum(|one| one.wait.as_secs_f64()) * all.load.requests as f64 / sample.requests as f64;
    let writing = sum(|one| one.writing.as_secs_f64()) * all.load.output.likely as f64 / sample.output.likely as f64;
    let side_by_side = all.load.requests.clamp(1, requests.run.settings.jobs as u64);
    Some(Estimate {
        totals: all,
        cost_usd: sum(|one| one.cost_usd) * budget::weight(all.load) / budget::weight(sample),
        duration: Duration::from_secs_f64((waiting + writing) / side_by_side as f64),
    })
}
