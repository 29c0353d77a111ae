//! The built binary, through the real Claude Code, against the stand-in API.

mod agents;
mod answers;
mod asking;
mod backend_errors;
mod commands;
mod config;
mod connecting;
mod daemon_faults;
mod each;
mod examples;
mod files;
mod follow_ups;
mod gates;
mod guide;
mod history;
mod identity;
mod input;
mod isolation;
mod large_input;
mod manual;
mod outputs;
mod oversize;
mod overviews;
mod passages;
mod pool;
mod pre_commit;
mod ranking;
mod recipes;
mod record_costs;
mod records;
mod rendering;
mod repository;
mod run;
mod schema;
mod secrets;
mod shells;
mod sql;
mod storage;
mod tables;
mod typist;
mod unpack;
mod why;
mod worker_faults;

fn sandbox() -> qq_kit::Sandbox {
    qq_kit::Sandbox::new(std::env::var_os("QQ_BINARY").unwrap_or(env!("CARGO_BIN_EXE_qq").into()))
}

/// A request that the API keeps open, and the run that is waiting for it.
fn hanging(sandbox: &qq_kit::Sandbox, arguments: &[&str]) -> qq_kit::Running {
    let before = sandbox.api.count();
    sandbox.api.script([qq_kit::Reply::text("partial").ending(qq_kit::Ending::Hang)]);
    let running = sandbox.qq(arguments).spawn();
    qq_kit::wait_until("the request arrives", || sandbox.api.count() > before);
    running
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}
