//! What is a secret. `scan` walks a text once, and asks each rule where `triggers` says that it may apply.
//!
//! - By its own spelling: `formats`, `private_keys`, `encoded`.
//! - By what stands beside it: `assignments` (with `ties` and `literal`), `phrases`, `sentences`, `siblings`, `urls`,
//!   `commands`.
//! - By a heading that may be far above it, each a `construct`: `brackets`, `indented` and `sections` (under a
//!   `claim`), `tables`, `aligned`, `arrays`, `markup` and `sql` (with `columns`).
//! - By reading a part again without its escapes: `quoted_cells`, `escaped_lines`.
//!
//! They are written by hand, because compiling as many patterns would take longer than the rest of a question.

mod aligned;
mod arrays;
mod assignments;
mod brackets;
mod claim;
mod columns;
pub mod commands;
mod construct;
pub mod encoded;
mod escaped_lines;
pub mod formats;
mod indented;
mod kubernetes;
mod lines;
mod literal;
mod markup;
mod name;
pub mod names;
mod phrases;
mod private_keys;
mod quoted_cells;
pub mod scan;
mod sections;
mod sentences;
mod siblings;
mod sql;
mod stand_ins;
mod tables;
mod ties;
mod triggers;
mod urls;
pub mod values;
mod whole_table;
