//! Rows in bulk, so that one thread can read them while another runs the query.

use super::value::Value;
use crate::error::Result;

/// Large enough that handing one over costs nothing, and small enough to stay in the processor's cache.
const ROWS: usize = 2048;
const TEXT_BYTES: usize = 256 << 10;

enum Packed {
    Null,
    Integer(i64),
    Real(f64),
    Text(usize, usize),
}

/// The wanted values of some rows. Booleans are numbers and JSON is text, as they are to SQLite.
#[derive(Default)]
pub struct Batch {
    pub rows: usize,
    values: Vec<Packed>,
    text: String,
}

impl Batch {
    /// Values are numbered across the rows.
    #[inline]
    pub fn get(&self, index: usize) -> Value<'_> {
        match self.values[index] {
            Packed::Null => Value::Null,
            Packed::Integer(value) => Value::Integer(value),
            Packed::Real(value) => Value::Real(value),
            Packed::Text(start, end) => Value::Text(self.text[start..end].into()),
        }
    }
}

/// Takes values, and hands on each batch that they fill.
pub struct Batcher<'a> {
    batch: Batch,
    hand_on: &'a mut dyn FnMut(Batch) -> Result<()>,
}

impl<'a> Batcher<'a> {
    pub fn new(hand_on: &'a mut dyn FnMut(Batch) -> Result<()>) -> Self {
        Self { batch: Batch::default(), hand_on }
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        let Batch { values, text, .. } = &mut self.batch;
        values.push(match value {
            Value::Null => Packed::Null,
            Value::Boolean(value) => Packed::Integer(value.into()),
            Value::Integer(value) => Packed::Integer(value),
            Value::Real(value) => Packed::Real(value),
            Value::Text(value) | Value::Json(value) => {
                text.push_str(&value);
                Packed::Text(text.len() - value.len(), text.len())
            }
        });
    }

    #[inline]
    pub fn end_row(&mut self) -> Result<()> {
        self.batch.rows += 1;
        let bytes = self.batch.text.len() + size_of_val(&self.batch.values[..]);
        if self.batch.rows >= ROWS || bytes >= TEXT_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        let values = Vec::with_capacity(self.batch.values.len());
        let text = String::with_capacity(self.batch.text.len().min(TEXT_BYTES));
        (self.hand_on)(std::mem::replace(&mut self.batch, Batch { rows: 0, values, text }))
    }
}
