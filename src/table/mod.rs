//! The one reader of rows and cells: for records, profiles, SQL and the secrets in columns.

/// What the user has said of a table that qq cannot tell by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hints {
    pub separator: Option<u8>,
    pub no_header: bool,
}
