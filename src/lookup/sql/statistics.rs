//! The functions of many rows that qq adds to SQLite: percentiles, spread and correlation.

use super::functions::{FLAGS, failure, real};
use rusqlite::functions::{Aggregate, Context};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// `held` is kept at the number of bytes that percentiles hold.
pub fn register(connection: &Connection, held: &Arc<AtomicUsize>) -> Result<()> {
    for (name, arguments, whole) in [("median", 1, 1.0), ("percentile", 2, 100.0), ("percentile_cont", 2, 1.0)] {
        connection.create_aggregate_function(name, arguments, FLAGS, Percentile { whole, held: held.clone() })?;
    }
    let sample: fn(&Moments) -> f64 = |moments| moments.squares[0] / (moments.count - 1.0);
    let population: fn(&Moments) -> f64 = |moments| moments.squares[0] / moments.count;
    for (names, of, is_root) in [
        (&["stddev", "stddev_samp", "stdev"][..], sample, true),
        (&["stddev_pop"], population, true),
        (&["variance", "var_samp"], sample, false),
        (&["var_pop"], population, false),
    ] {
        for name in names {
            connection.create_aggregate_function(*name, 1, FLAGS, Spread { of, is_root })?;
        }
    }
    let pearson = |moments: &Moments| moments.products / moments.squares[0].sqrt() / moments.squares[1].sqrt();
    connection.create_aggregate_function("corr", 2, FLAGS, Spread { of: pearson, is_root: false })
}

/// `None` for NULL. Text that is no number is an error, and not a zero.
fn argument(call: &Context, at: usize) -> Result<Option<f64>> {
    match (real(call, at), call.get_raw(at)) {
        (None, ValueRef::Text(_) | ValueRef::Blob(_)) => {
            Err(failure("a value is no number; number(x) makes such NULL"))
        }
        (number, _) => Ok(number),
    }
}

/// Between the two nearest values, as in SQLite's extension and in numpy.
struct Percentile {
    /// The second argument that means the greatest value.
    whole: f64,
    held: Arc<AtomicUsize>,
}

impl Aggregate<(f64, Vec<f64>), Option<f64>> for Percentile {
    fn init(&self, call: &mut Context<'_>) -> Result<(f64, Vec<f64>)> {
        let wanted = if call.len() > 1 { real(call, 1) } else { Some(0.5) };
        // `percentile(x, 0.95)` nearly always means the 95th.
        let is_clear =
            |wanted: &f64| (0.0..=self.whole).contains(wanted) && (self.whole == 1.0 || !(1e-9..1.0).contains(wanted));
        let wanted =
            wanted.filter(is_clear).ok_or_else(|| failure("percentile takes 0 to 100, and percentile_cont 0 to 1"))?;
        Ok((wanted / self.whole, Vec::new()))
    }

    fn step(&self, call: &mut Context<'_>, (_, values): &mut (f64, Vec<f64>)) -> Result<()> {
        if let Some(value) = argument(call, 0)? {
            values.push(value);
            self.held.fetch_add(size_of::<f64>(), Relaxed);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, state: Option<(f64, Vec<f64>)>) -> Result<Option<f64>> {
        let Some((share, mut values)) = state.filter(|(_, values)| !values.is_empty()) else { return Ok(None) };
        self.held.fetch_sub(size_of_val(&values[..]), Relaxed);
        let place = share * (values.len() - 1) as f64;
        let (_, &mut low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
        let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
        Ok(Some(low + (high - low) * place.fract()))
    }
}

/// Of one or two variables, by Welford's method, which keeps its digits when values are large and close together.
#[derive(Default)]
struct Moments {
    count: f64,
    means: [f64; 2],
    /// The sums of the squared distances from the mean, and of the products of both distances.
    squares: [f64; 2],
    products: f64,
}

struct Spread {
    of: fn(&Moments) -> f64,
    is_root: bool,
}

impl Aggregate<Moments, Option<f64>> for Spread {
    fn init(&self, _: &mut Context<'_>) -> Result<Moments> {
        Ok(Moments::default())
    }

    fn step(&self, call: &mut Context<'_>, moments: &mut Moments) -> Result<()> {
        let (Some(x), Some(y)) = (argument(call, 0)?, argument(call, call.len() - 1)?) else { return Ok(()) };
        moments.count += 1.0;
        let x_distance = x - moments.means[0];
        for (at, value) in [x, y].into_iter().enumerate() {
            let distance = value - moments.means[at];
            moments.means[at] += distance / moments.count;
            moments.squares[at] += distance * (value - moments.means[at]);
        }
        moments.products += x_distance * (y - moments.means[1]);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, moments: Option<Moments>) -> Result<Option<f64>> {
        let result = moments.filter(|moments| moments.count > 0.0).as_ref().map(self.of);
        Ok(result.map(|result| if self.is_root { result.sqrt() } else { result }).filter(|result| result.is_finite()))
    }
}
