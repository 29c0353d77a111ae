//! `@qq search`: the passages that best match some words.
