//! Profiles, workbooks and `@qq sql`.
