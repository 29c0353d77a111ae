//! Dying of a signal, after tidying the terminal and stopping child processes.
//!
//! No handler has to cancel a pooled request: the pool does that when the socket closes.

use libc::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};

/// Set while a spinner or progress bar occupies the last line of stderr.
pub static STATUS_LINE_SHOWN: AtomicBool = AtomicBool::new(false);
static SAVED_TERMINAL: OnceLock<(std::fs::File, rustix::termios::Termios)> = OnceLock::new();
static CHILDREN: [AtomicI32; 128] = [const { AtomicI32::new(0) }; 128];

pub fn install() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: `die_of` makes only async-signal-safe calls.
        unsafe {
            // A signal that the caller ignores, as under nohup, stays ignored.
            if libc::signal(signal, handle as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
    // SAFETY: changes a disposition only. Past `ulimit -f`, a write then fails as on a full disk.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

extern "C" fn handle(signal: c_int) {
    die_of(signal)
}

pub fn die_of(signal: c_int) -> ! {
    if STATUS_LINE_SHOWN.load(SeqCst) {
        let _ = rustix::io::write(rustix::stdio::stderr(), b"\r\x1b[K");
    }
    if let Some((terminal, modes)) = SAVED_TERMINAL.get() {
        let _ = rustix::termios::tcsetattr(terminal, rustix::termios::OptionalActions::Now, modes);
    }
    // SAFETY: all of these calls are async-signal-safe, and `unblocked` is initialised before use.
    unsafe {
        for target in CHILDREN.iter().map(|child| child.load(SeqCst)).filter(|target| *target != 0) {
            libc::killpg(target, libc::SIGTERM);
        }
        libc::signal(signal, libc::SIG_DFL);
        let mut unblocked = std::mem::zeroed();
        libc::sigemptyset(&mut unblocked);
        libc::pthread_sigmask(libc::SIG_SETMASK, &unblocked, std::ptr::null_mut());
        libc::raise(signal);
        libc::_exit(128 + signal)
    }
}

/// Puts the terminal's present modes back if a signal ends qq.
pub fn restore_on_death(terminal: &std::fs::File) {
    if let (Ok(terminal), Ok(modes)) = (terminal.try_clone(), rustix::termios::tcgetattr(terminal)) {
        let _ = SAVED_TERMINAL.set((terminal, modes));
    }
}

/// While this lives, a signal that ends qq also ends that process group.
pub struct Tether(Option<&'static AtomicI32>);

impl Tether {
    pub fn new(target: i32) -> Self {
        Self(CHILDREN.iter().find(|slot| slot.compare_exchange(0, target, SeqCst, SeqCst).is_ok()))
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        if let Some(slot) = self.0 {
            slot.store(0, SeqCst);
        }
    }
}
