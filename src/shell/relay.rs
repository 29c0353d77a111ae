//! Passing the signals that qq gets on to a command, instead of dying of them.

use libc::{c_int, c_void, siginfo_t};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

const STOPPING: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
const OTHERS: [c_int; 2] = [libc::SIGUSR1, libc::SIGUSR2];

/// Where the handler reports a signal. It can do little else safely.
static REPORTS: AtomicI32 = AtomicI32::new(-1);

/// Who gets a signal.
#[derive(Clone, Copy)]
pub enum Target {
    /// A command that leads its own process group.
    Group(i32),
    /// A command in qq's group, where it can use the terminal, and its descendants.
    Family(i32),
}

/// While this lives, signals are caught.
pub struct Catcher {
    earlier: Vec<(c_int, libc::sigaction)>,
    _reports: PipeWriter,
}

impl Catcher {
    /// The reader is for `relay`, and ends when the catcher is dropped.
    pub fn install() -> io::Result<(Self, PipeReader)> {
        let (reader, writer) = io::pipe()?;
        REPORTS.store(writer.as_raw_fd(), SeqCst);
        let earlier = STOPPING.into_iter().chain(OTHERS).map(|signal| (signal, catch(signal))).collect();
        Ok((Self { earlier, _reports: writer }, reader))
    }
}

impl Drop for Catcher {
    fn drop(&mut self) {
        for (signal, action) in &self.earlier {
            // SAFETY: `action` came from `sigaction`.
            unsafe { libc::sigaction(*signal, action, std::ptr::null_mut()) };
        }
        REPORTS.store(-1, SeqCst);
    }
}

/// Gives the signal's earlier action. One that is ignored, as under nohup, stays ignored.
fn catch(signal: c_int) -> libc::sigaction {
    // SAFETY: zeroes are a valid action, and `report` makes only an async-signal-safe call.
    unsafe {
        let mut earlier: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut earlier);
        if earlier.sa_sigaction != libc::SIG_IGN {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = report as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        earlier
    }
}

extern "C" fn report(signal: c_int, details: *mut siginfo_t, _: *mut c_void) {
    // SAFETY: with `SA_SIGINFO` the system passes valid details, and `write` is async-signal-safe.
    unsafe {
        // macOS can name the terminal emulator as the sender of a key's signal.
        let is_from_terminal = cfg!(target_os = "macos") || (*details).si_pid() == 0;
        let report = [signal as u8, u8::from(is_from_terminal)];
        libc::write(REPORTS.load(SeqCst), report.as_ptr().cast(), report.len());
    }
}

/// Passes signals on until the catcher is dropped. Gives the last one that asked qq to stop.
pub fn relay(mut reports: PipeReader, target: Target) -> Option<i32> {
    let mut stopped_by = None;
    let mut report = [0; 2];
    while reports.read_exact(&mut report).is_ok() {
        let signal = c_int::from(report[0]);
        let is_from_keyboard = report[1] == 1 && matches!(signal, libc::SIGINT | libc::SIGQUIT);
        let receivers = match target {
            Target::Group(leader) => vec![-leader],
            Target::Family(parent) => family_of(parent),
        };
        // The terminal has sent it to the whole group, and many programs take a second one as "force".
        if !(is_from_keyboard && matches!(target, Target::Family(_))) {
            receivers.iter().for_each(|receiver| send(*receiver, signal));
        }
        if STOPPING.contains(&signal) {
            stopped_by = Some(signal);
            // A stopped process acts on no signal until it runs again.
            receivers.iter().for_each(|receiver| send(*receiver, libc::SIGCONT));
        }
    }
    stopped_by
}

fn send(target: i32, signal: c_int) {
    // SAFETY: it takes no pointer.
    unsafe { libc::kill(target, signal) };
}

/// The process and its descendants. Only Linux lists those.
fn family_of(parent: i32) -> Vec<i32> {
    let mut family = vec![parent];
    for thread in std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
        let children = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        family.extend(children.split_whitespace().filter_map(|child| child.parse().ok()).flat_map(family_of));
    }
    family
}
