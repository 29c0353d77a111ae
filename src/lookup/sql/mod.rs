//! `@qq sql`: one read-only query over the input.
