//! The background process: it accepts connections until it is idle, stopped or cut off.

use super::{RuntimeFolder, limits, log::Log, service::Service};
use crate::fingerprint::stamp;
use crate::pool::Pool;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{sleep, timeout};

/// The first argument of the background process. The second is its folder.
pub const DAEMON_FLAG: &str = "--serve-pool";
const SOCKET_CHECK: Duration = Duration::from_secs(3);
/// How long clients get to read their answers once the workers have gone.
const LAST_WORDS: Duration = Duration::from_secs(5);

pub fn serve(folder: RuntimeFolder) -> io::Result<()> {
    detach()?;
    limits::allow_many_open_files();
    super::block_on(run(folder))?
}

/// A descriptor inherited from the caller would keep its pipeline, lock or ssh session open.
fn detach() -> io::Result<()> {
    let _ = rustix::process::setsid();
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    let listing = std::fs::read_dir(if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" })?;
    let open: Vec<i32> = listing.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

async fn run(folder: RuntimeFolder) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let socket = Socket::bind(folder.socket())?;
    // Closing the old stdin tells the client that started this process to connect.
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let log = Log(Some(folder.log()));
    let pool = Pool::start(move || RuntimeFolder::for_workers(Some(&folder)), true);
    let service = Service::new(pool, log);
    service.log.write("started", None);

    let (reason, finishes_work) = tokio::select! {
        () = accept(&socket.listener, &service) => unreachable!("it loops for ever"),
        () = idle(&service) => ("exiting: idle", true),
        () = socket.removed() => ("exiting: the socket was removed", true),
        () = service.stop.notified() => ("exiting: stopped, or replaced by another build", true),
        _ = terminate.recv() => ("exiting: terminated", false),
    };
    service.log.write(reason, None);
    socket.give_up();
    service.activity.send_modify(|activity| activity.closed = true);
    // A question that was just accepted must reach the pool before that closes.
    tokio::task::yield_now().await;

    if finishes_work {
        tokio::select! {
            () = service.pool.finish_and_close() => {}
            _ = terminate.recv() => service.log.write("terminated while finishing its work", None),
        }
    }
    service.pool.close().await;
    let mut activity = service.activity.subscribe();
    let _ = timeout(LAST_WORDS, activity.wait_for(|activity| activity.running == 0)).await;
    Ok(())
}

/// The listening socket, and the means to tell whether its path still leads to it.
struct Socket {
    listener: UnixListener,
    path: PathBuf,
    stamp: String,
}

impl Socket {
    fn bind(path: PathBuf) -> io::Result<Self> {
        let listener = UnixListener::bind(&path)?;
        Ok(Self { listener, stamp: stamp(&path), path })
    }

    fn is_in_place(&self) -> bool {
        self.path.exists() && stamp(&self.path) == self.stamp
    }

    async fn removed(&self) {
        while self.is_in_place() {
            sleep(SOCKET_CHECK).await;
        }
    }

    /// While the listener is open no client replaces the socket, so this cannot remove a successor's.
    fn give_up(self) {
        if self.is_in_place() {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

async fn accept(listener: &UnixListener, service: &Arc<Service>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) if is_from_this_user(&stream) => drop(tokio::spawn(service.clone().attend(stream))),
            Ok(_) => service.log.write("refused another user", None),
            // Out of descriptors, most likely: some will come free.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }
}

fn is_from_this_user(stream: &UnixStream) -> bool {
    stream.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}

/// Resolves once nothing has run for the idle time.
async fn idle(service: &Service) {
    let mut activity = service.activity.subscribe();
    loop {
        let seen = *activity.borrow_and_update();
        let time_left = seen.idle.saturating_sub(seen.last.elapsed());
        tokio::select! {
            biased;
            _ = activity.changed() => {}
            () = sleep(time_left), if seen.running == 0 => return,
        }
    }
}
