//! The profile of a table: what its columns hold, in place of its rows.
