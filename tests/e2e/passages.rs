//! Outlines, passages and `@qq search`.
