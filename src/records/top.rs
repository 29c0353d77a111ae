//! What stands above a table's first row.

use crate::table::Head;

/// The top of a table, in its original bytes.
#[derive(Debug)]
pub struct Top {
    /// Its dialect reads the original text.
    pub head: Head,
    /// A `sep=` line, titles, empty rows and a border.
    pub titles: Vec<u8>,
    /// With its line end. Empty under `--no-header`.
    pub header: Vec<u8>,
    /// The line below a drawn table's header, and its text without the line end.
    pub rule: Vec<u8>,
    pub rule_text: String,
}
