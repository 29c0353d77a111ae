//! The pool behind a socket. `--no-pool` serves the same frames from a thread, over a socket pair.

mod client;
mod connection;
mod embedded;
mod folder;
mod log;
mod memory;
mod server;
mod service;
mod start;
mod wire;

pub use client::{Client, control};
pub use folder::RuntimeFolder;
pub use server::{DAEMON_FLAG, serve};
pub use wire::{Ask, Request, Response, Status};

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

pub fn block_on<T>(work: impl Future<Output = T>) -> std::io::Result<T> {
    Ok(runtime()?.block_on(work))
}
