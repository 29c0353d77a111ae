//! The visible text of a web page.
