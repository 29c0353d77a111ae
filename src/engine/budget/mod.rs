//! `--max-total` and `--max-cost`. No I/O.

mod load;

pub use load::{Load, Output, hundredths_of_tokens};

use crate::config::Settings;
use crate::error::{Error, Kind, Result};
use crate::model::{Price, Usage};
use bytesize::ByteSize;

/// What tokens cost, in input tokens. It is the same for every Claude model, but that some read the cache for less.
const OUTPUT_WEIGHT: f64 = 5.0;
const CACHE_WRITE_WEIGHT: f64 = 1.25;
const CACHE_READ_WEIGHT: f64 = 0.1;
/// Later requests cost a little more than a worker's first, and answers vary in length.
const COST_MARGIN: f64 = 1.1;

/// In input tokens. It grows as the cost does.
pub fn weight(load: Load) -> f64 {
    load.input_tokens as f64 + load.output.likely as f64 * OUTPUT_WEIGHT
}

/// What it adds to write this much to the prompt cache.
pub fn cache_write(shared: Load) -> Load {
    Load { input_tokens: (shared.input_tokens as f64 * (CACHE_WRITE_WEIGHT - 1.0)) as usize, ..Load::default() }
}

/// What a run has used, and may still use.
pub struct Budget {
    max_total: usize,
    max_cost: Option<f64>,
    /// Free until it is asked for, which only a limit or a note needs.
    pub price: Price,
    sent: Load,
    in_flight: Vec<Load>,
    spent: f64,
    /// `None` until a request has been answered.
    bills: Option<Bills>,
}

/// What the replies have shown, in US dollars.
#[derive(Default)]
struct Bills {
    /// What the answered requests did cost, and the weight that was guessed for them.
    cost: f64,
    weight: f64,
    /// For one unit of the last one's guessed weight. Answers may be growing.
    last_rate: f64,
    /// For one input token, if the last reply counted its tokens.
    per_token: Option<f64>,
}

impl Budget {
    pub fn new(settings: &Settings) -> Self {
        let (max_total, max_cost) = (settings.max_total, settings.max_cost);
        Self {
            max_total,
            max_cost,
            price: Price::default(),
            sent: Load::default(),
            in_flight: Vec::new(),
            spent: 0.0,
            bills: None,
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
        let likely = self.spent + self.with_in_flight(more, Self::likely_cost) * COST_MARGIN;
        let Some(most) = self.max_cost.filter(|most| likely > *most) else { return Ok(()) };
        let mut why = format!("going on would likely bring the cost to ${likely:.4}, past --max-cost (${most})");
        if self.is_price_assumed() {
            why += ", at the price of the dearest model, since Claude Code gives none for this one";
        }
        Err(Error::new(Kind::OverBudget, format!("stopped early: {why}")))
    }

    /// Whether this request should wait for others to end, as the rest of the budget could not pay for long answers to all.
    pub fn must_wait(&self, more: Load) -> bool {
        let is_past = |most: f64| self.spent + self.with_in_flight(more, Self::long_cost) > most;
        !self.in_flight.is_empty() && self.max_cost.is_some_and(is_past)
    }

    /// Fails once an answer that is still being written has used up the budget, with so many tokens.
    pub fn check_answer(&self, load: Load, tokens: usize) -> Result<()> {
        let so_far = Load { output: Output { likely: tokens, ..load.output }, ..load };
        let is_past = |most: &f64| self.spent + self.priced_weight(so_far) * self.per_token() > *most;
        // An answer of the likely length was allowed for, and cutting it off would only waste it.
        let Some(most) = self.max_cost.filter(|most| tokens > load.output.likely && is_past(most)) else {
            return Ok(());
        };
        let error = Error::new(Kind::OverBudget, format!("stopped early: the answer grew past --max-cost (${most})"));
        Err(Error { billed: Usage { cost_usd: (most - self.spent).max(0.0), ..Usage::default() }, ..error })
    }

    pub fn is_price_assumed(&self) -> bool {
        self.price.is_assumed && self.bills.is_none()
    }

    /// In US dollars.
    pub fn likely_cost(&self, load: Load) -> f64 {
        let billed_rate = |bills: &Bills| bills.last_rate.max(bills.cost / bills.weight);
        self.priced_weight(load) * self.bills.as_ref().map_or(self.price.per_token, billed_rate)
    }

    fn long_cost(&self, load: Load) -> f64 {
        let long = Load { output: Output { likely: load.output.long, ..load.output }, ..load };
        (self.priced_weight(long) * self.per_token()).max(self.likely_cost(load) * COST_MARGIN)
    }

    fn per_token(&self) -> f64 {
        self.bills.as_ref().and_then(|bills| bills.per_token).unwrap_or(self.price.per_token)
    }

    /// Some models charge more for a long prompt.
    fn priced_weight(&self, load: Load) -> f64 {
        let prompt = load.input_tokens / load.requests.max(1) as usize;
        let surcharge = self.price.surcharge.filter(|(above, _)| load.requests > 0 && prompt > *above);
        weight(load) * surcharge.map_or(1.0, |(_, factor)| factor)
    }

    fn with_in_flight(&self, more: Load, cost: fn(&Self, Load) -> f64) -> f64 {
        self.in_flight.iter().chain([&more]).map(|load| cost(self, *load)).sum()
    }

    pub fn reserve(&mut self, load: Load) -> Result<()> {
        self.check(load)?;
        self.sent += load;
        self.in_flight.push(load);
        Ok(())
    }

    /// A request that was reserved has ended. Only one that was answered tells the price.
    pub fn settle(&mut self, load: Load, usage: Usage, was_answered: bool) {
        if let Some(at) = self.in_flight.iter().position(|reserved| *reserved == load) {
            self.in_flight.swap_remove(at);
        }
        self.spent += usage.cost_usd;
        if was_answered {
            let guessed = self.priced_weight(load);
            let counted = usage.input_tokens as f64
                + usage.output_tokens as f64 * OUTPUT_WEIGHT
                + usage.cache_creation_input_tokens as f64 * CACHE_WRITE_WEIGHT
                + usage.cache_read_input_tokens as f64 * CACHE_READ_WEIGHT;
            let bills = self.bills.get_or_insert_default();
            bills.cost += usage.cost_usd;
            bills.weight += guessed;
            bills.last_rate = usage.cost_usd / guessed;
            bills.per_token = (counted > 0.0).then(|| usage.cost_usd / counted);
        }
    }
}
