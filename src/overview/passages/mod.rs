//! An outline of prose or source, and the passages that best match a question.
