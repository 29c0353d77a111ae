//! Documents as typed tables: the names, columns and values that profiles and SQL share.
