//! What the hook gives to one call of qq, and the way back to it.

use crate::environment::Environment;
use crate::error::{Context, Kind, Result};
use std::fs::File;
use std::io::Write;
use std::os::fd::{BorrowedFd, RawFd};

const PREFIX: &str = "QQ_HOOK_";

/// What `-x` asks before it runs a command. On the screen, that command's output starts below it.
pub const APPROVAL_PROMPT: &str = "Type r to run, e to edit; Enter cancels: ";
/// The replies that run it, in any case. A yes does too, as at qq's other prompts.
pub const APPROVALS: [&str; 4] = ["r", "run", "y", "yes"];

pub(super) fn variable<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(&format!("{PREFIX}{name}"))
}

/// Keeps the hook's variables and its pipe from every program that qq starts.
///
/// # Safety
/// It changes the process's environment, so no other thread may be running.
pub unsafe fn conceal_hook(env: &Environment) {
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            // SAFETY: the caller has started no thread.
            unsafe { std::env::remove_var(name) };
        }
    }
    // The shell reads until the pipe closes, so a daemon that inherited it would hang the shell.
    if let Some(pipe) = pipe_to_hook(env) {
        let _ = rustix::io::fcntl_setfd(pipe, rustix::io::FdFlags::CLOEXEC);
        // So would Ctrl-Z in fish. bash and zsh ignore it here themselves.
        // SAFETY: changes a disposition only.
        unsafe { libc::signal(libc::SIGTSTP, libc::SIG_IGN) };
    }
}

/// Gives an approved command to the hook, which runs it once qq has exited with 0. False without the hook.
pub fn hand_over(command: &str, env: &Environment) -> Result<bool> {
    let Some(pipe) = pipe_to_hook(env) else { return Ok(false) };
    let sent = pipe.try_clone_to_owned().and_then(|pipe| File::from(pipe).write_all(command.as_bytes()));
    sent.context(Kind::Io, "cannot give the command to the shell")?;
    Ok(true)
}

fn pipe_to_hook(env: &Environment) -> Option<BorrowedFd<'_>> {
    let number: RawFd = variable(env, "FD")?.parse().ok()?;
    // SAFETY: `F_GETFD` only asks whether the descriptor is open.
    if unsafe { libc::fcntl(number, libc::F_GETFD) } == -1 {
        return None;
    }
    // SAFETY: it is open, and qq never closes a descriptor that it inherited.
    Some(unsafe { BorrowedFd::borrow_raw(number) })
}
