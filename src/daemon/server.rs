//! The background process: it accepts connections until it is idle, stopped or cut off.

use super::{RuntimeFolder, log::Log, service::Service};
use crate::environment::stamp;
use crate::pool::Pool;
use std::io;
use std::time::Duration;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep, sleep_until, timeout};

/// The first argument of the background process. The second is its folder.
pub const DAEMON_FLAG: &str = "--serve-pool";
const SOCKET_CHECK: Duration = Duration::from_secs(3);

pub fn serve(folder: RuntimeFolder) -> io::Result<()> {
    detach()?;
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
    let socket = folder.socket();
    let listener = UnixListener::bind(&socket)?;
    let own_socket = stamp(&socket);
    // Closing the old stdin tells the client that started this process to connect.
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let owns_socket = || socket.exists() && stamp(&socket) == own_socket;
    let log = Log(Some(folder.log()));
    let service = Service::new(Pool::start(move || RuntimeFolder::for_workers(Some(&folder)), true), log);
    service.log.write("started", None);

    let mut terminate = signal(SignalKind::terminate())?;
    let cut_off = async {
        while owns_socket() {
            sleep(SOCKET_CHECK).await;
        }
    };
    let accept = async {
        loop {
            match listener.accept().await {
                Ok((stream, _))
                    if stream.peer_cred().is_ok_and(|peer| peer.uid() == rustix::process::geteuid().as_raw()) =>
                {
                    tokio::spawn(service.clone().attend(stream));
                }
                Ok(_) => service.log.write("refused another user", None),
                // Out of descriptors, most likely: some will come free.
                Err(_) => sleep(Duration::from_millis(50)).await,
            }
        }
    };
    let (reason, finish_work) = tokio::select! {
        () = accept => unreachable!("it loops for ever"),
        () = idle(&service) => ("exiting: idle", true),
        () = cut_off => ("exiting: the socket was removed", true),
        () = service.stop.notified() => ("exiting: stopped, or replaced by another build", true),
        _ = terminate.recv() => ("exiting: terminated", false),
    };
    service.log.write(reason, None);

    // While the listener is open no client replaces the socket, so this cannot remove a successor's.
    if owns_socket() {
        let _ = std::fs::remove_file(&socket);
    }
    drop(listener);
    service.activity.send_modify(|activity| activity.closed = true);
    tokio::task::yield_now().await;
    service.pool.close(finish_work).await;
    let mut activity = service.activity.subscribe();
    let _ = timeout(Duration::from_secs(5), activity.wait_for(|activity| activity.running == 0)).await;
    Ok(())
}

async fn idle(service: &Service) {
    let mut activity = service.activity.subscribe();
    loop {
        let seen = *activity.borrow_and_update();
        let deadline = seen.last.checked_add(seen.idle).unwrap_or(Instant::now());
        tokio::select! {
            biased;
            _ = activity.changed() => {}
            () = sleep_until(deadline), if seen.running == 0 => return,
        }
    }
}
