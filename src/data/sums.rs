//! The count, range and sum of a column's numbers.

use super::number::Number;

#[derive(Clone, Debug)]
pub struct Sums {
    pub count: u64,
    integers: (i64, i64),
    integer_sum: i128,
    reals: (f64, f64),
    real_sum: f64,
    /// What rounding took from `real_sum` (Neumaier's method, which SQLite's `sum` uses too).
    lost: f64,
}

impl Default for Sums {
    fn default() -> Self {
        let reals = (f64::INFINITY, f64::NEG_INFINITY);
        Self { count: 0, integers: (i64::MAX, i64::MIN), integer_sum: 0, reals, real_sum: 0.0, lost: 0.0 }
    }
}

impl Sums {
    #[inline]
    pub fn add(&mut self, number: Number) {
        self.count += 1;
        match number {
            Number::Integer(value) => {
                self.integers = (self.integers.0.min(value), self.integers.1.max(value));
                self.integer_sum += i128::from(value);
            }
            Number::Real(value) => {
                self.reals = (self.reals.0.min(value), self.reals.1.max(value));
                self.add_real(value);
            }
        }
    }

    #[inline]
    fn add_real(&mut self, value: f64) {
        let sum = self.real_sum + value;
        let (large, small) =
            if self.real_sum.abs() >= value.abs() { (self.real_sum, value) } else { (value, self.real_sum) };
        self.lost += (large - sum) + small;
        self.real_sum = sum;
    }

    pub fn with(&self, other: &Self) -> Self {
        let mut both = Self {
            count: self.count + other.count,
            integers: (self.integers.0.min(other.integers.0), self.integers.1.max(other.integers.1)),
            integer_sum: self.integer_sum + other.integer_sum,
            reals: (self.reals.0.min(other.reals.0), self.reals.1.max(other.reals.1)),
            real_sum: self.real_sum,
            lost: self.lost + other.lost,
        };
        both.add_real(other.real_sum);
        both
    }

    pub fn has_reals(&self) -> bool {
        self.reals.0 <= self.reals.1
    }

    /// Whether a column of doubles would round one of the integers.
    pub fn has_long_integers(&self) -> bool {
        const EXACT: i64 = 1 << f64::MANTISSA_DIGITS;
        self.integers.0 < -EXACT || self.integers.1 > EXACT
    }

    pub fn sum(&self) -> f64 {
        self.integer_sum as f64 + self.real_sum + self.lost
    }

    pub fn range(&self) -> Option<(Number, Number)> {
        let ((low, high), (real_low, real_high)) = (self.integers, self.reals);
        let has_integers = low <= high;
        (self.count > 0).then_some((
            if has_integers && low as f64 <= real_low { Number::Integer(low) } else { Number::Real(real_low) },
            if has_integers && high as f64 >= real_high { Number::Integer(high) } else { Number::Real(real_high) },
        ))
    }
}
