//! The rows of a table as records.

mod columns;
mod rows;
pub mod write;

pub use rows::Rows;
