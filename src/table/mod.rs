//! The one reader of rows and cells: for records, profiles, SQL and the secrets in columns.
//!
//! [`Head::find`] tells from an opening how a table is written. Its [`Dialect`] then reads one row at a time, and a
//! [`Stream`] does so block by block. The `csv` crates hide what qq must know: where a cell lies, that a line is
//! empty, and that a quote was never closed.

mod dialect;
mod doubt;
mod drawn;
mod first_row;
mod head;
mod likeness;
mod line;
pub mod names;
mod row;
mod sample;
mod separator;
mod split;
mod stream;
#[cfg(test)]
mod tests;

pub use dialect::{Dialect, ends_rows_in_cr};
pub use doubt::Doubt;
pub use drawn::{Drawing, is_rule};
pub use head::{Head, Hints};
pub use likeness::is_table;
pub use line::MISSING;
pub use row::{Cell, Flow, Quoting, Row, RowKind};
pub use separator::SEPARATORS;
pub use stream::Stream;
