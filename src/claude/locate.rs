//! Finding the `claude` program.

use crate::environment::{Environment, is_executable};
use crate::error::{Error, Kind, Result};
use std::path::PathBuf;

pub fn locate(env: &Environment) -> Result<PathBuf> {
    if let Some(named) = env.get("QQ_CLAUDE") {
        return locate_named(env, named);
    }
    env.find_program("claude").ok_or_else(|| {
        Error::new(Kind::ClaudeMissing, "Claude Code not found: no `claude` on PATH or in its usual places")
            .hint("install it with `npm install -g @anthropic-ai/claude-code`, or set QQ_CLAUDE")
    })
}

fn locate_named(env: &Environment, named: &str) -> Result<PathBuf> {
    let found = if named.contains('/') {
        std::path::absolute(named).ok().filter(|program| is_executable(program))
    } else {
        env.find_on_path(named)
    };
    found.ok_or_else(|| {
        let message = format!("Claude Code not found: QQ_CLAUDE is {named}, which is not a program");
        Error::new(Kind::ClaudeMissing, message).hint("correct or unset QQ_CLAUDE")
    })
}
