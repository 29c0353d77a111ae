//! `--max-total` and `--max-cost`. No I/O.

use crate::config::Settings;
use crate::error::{Error, Kind, Result};
use bytesize::ByteSize;

/// What Claude Code adds to every request.
const TOKENS_PER_REQUEST: f64 = 750.0;
/// Between the two of a log and the four of prose.
const BYTES_PER_TOKEN: f64 = 3.0;
/// An output token costs as much as this many input tokens.
const OUTPUT_WEIGHT: f64 = 5.0;
/// Later requests cost a little more than a worker's first, and answers vary in length.
const COST_MARGIN: f64 = 1.1;
/// US dollars for a million input tokens. They count only until the first reply tells the real price.
const LIST_PRICES: [(&str, f64); 3] = [("haiku", 1.0), ("sonnet", 3.0), ("opus", 5.0)];

/// The size of one or more requests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub requests: u64,
    pub bytes: usize,
    /// A guess.
    pub output_tokens: usize,
}

impl Load {
    /// In input tokens. It grows as the cost does.
    pub fn weight(self) -> f64 {
        let input = self.requests as f64 * TOKENS_PER_REQUEST + self.bytes as f64 / BYTES_PER_TOKEN;
        input + self.output_tokens as f64 * OUTPUT_WEIGHT
    }
}

impl std::ops::AddAssign for Load {
    fn add_assign(&mut self, more: Self) {
        self.requests += more.requests;
        self.bytes += more.bytes;
        self.output_tokens += more.output_tokens;
    }
}

/// What a run has used, and may still use.
pub struct Budget {
    max_total: usize,
    max_cost: Option<f64>,
    list_price: f64,
    sent: Load,
    weight_in_flight: f64,
    /// Of the requests that were answered, and what they cost.
    weight_answered: f64,
    cost_answered: f64,
    spent: f64,
}

impl Budget {
    pub fn new(settings: &Settings) -> Self {
        let listed = LIST_PRICES.iter().find(|(family, _)| settings.model.contains(family));
        Self {
            max_total: settings.max_total,
            max_cost: settings.max_cost,
            // Another model may be local, and free.
            list_price: listed.map_or(0.0, |(_, per_million)| per_million / 1e6),
            sent: Load::default(),
            weight_in_flight: 0.0,
            weight_answered: 0.0,
            cost_answered: 0.0,
            spent: 0.0,
        }
    }

    pub fn check_size(&self, bytes: usize) -> Result<()> {
        if self.sent.bytes + bytes <= self.max_total {
            return Ok(());
        }
        let limit = format!("--max-total ({})", ByteSize(self.max_total as u64));
        Err(match self.sent.requests {
            0 => Error::usage(format!("the input is too large: with its prompts it exceeds {limit}")),
            _ => Error::new(Kind::OverBudget, format!("stopped early: the next request would exceed {limit}")),
        })
    }

    /// Fails if this much more would pass a limit.
    pub fn check(&self, more: Load) -> Result<()> {
        self.check_size(more.bytes)?;
        let likely = self.spent + (self.weight_in_flight + more.weight()) * self.price() * COST_MARGIN;
        match self.max_cost {
            Some(most) if likely > most => {
                let why = format!("going on would likely bring the cost to ${likely:.4}, past --max-cost (${most})");
                Err(Error::new(Kind::OverBudget, format!("stopped early: {why}")))
            }
            _ => Ok(()),
        }
    }

    /// In US dollars.
    pub fn likely_cost(&self, load: Load) -> f64 {
        load.weight() * self.price()
    }

    fn price(&self) -> f64 {
        if self.weight_answered > 0.0 { self.cost_answered / self.weight_answered } else { self.list_price }
    }

    pub fn reserve(&mut self, load: Load) -> Result<()> {
        self.check(load)?;
        self.sent += load;
        self.weight_in_flight += load.weight();
        Ok(())
    }

    /// A request that was reserved has ended. Only one that was answered tells the price.
    pub fn settle(&mut self, load: Load, cost: f64, was_answered: bool) {
        self.weight_in_flight -= load.weight();
        self.spent += cost;
        if was_answered {
            self.weight_answered += load.weight();
            self.cost_answered += cost;
        }
    }
}
