//! Times the release binary beside `claude -p` and the peers. docs/performance.md has the method.
//!
//! usage: cargo bench --bench speed [-- SECTION...]
//!
//! `QQ_BINARY` names another build to time, such as an installed one.

mod agent;
mod documents;
mod far;
mod far_link;
mod features;
mod floor;
mod inputs;
mod jobs;
mod large;
mod logs;
mod measure;
mod pace;
mod peers;
mod queries;
mod questions;
mod records;
mod tables;
mod terminal;

use qq_kit::{Reply, Request, Sandbox};

type Section = (&'static str, fn());

const USUAL: &[Section] = &[
    ("warm", questions::warm),
    ("far", far::open),
    ("closed", far::closed),
    ("gate", questions::gate),
    ("burst", questions::burst),
    ("mixed", questions::mixed),
    ("cold", questions::cold),
    ("instant", questions::instant),
    ("memory", questions::memory),
    ("jobs", jobs::all),
    ("verdicts", records::verdicts),
    ("top", records::top),
    ("rows", records::rows),
    ("table", queries::paced),
    ("csv", queries::csv),
    ("json", queries::json),
    ("table-tokens", tables::tokens),
    ("damaged", tables::damaged),
    ("logs", logs::pipe),
    ("folder", documents::folder),
    ("report", documents::report),
    ("history", large::history),
    ("repository", large::repository),
    ("terminal", terminal::all),
    ("features", features::all),
    ("mcp", features::mcp),
];

/// These are slow, need fetched data, or add little to the usual ones.
const ONLY_BY_NAME: &[Section] =
    &[("sample", records::sample), ("real-logs", logs::real), ("overhead", questions::overhead)];

/// With an API that answers at once.
fn sandbox() -> Sandbox {
    let binary = std::env::var_os("QQ_BINARY").unwrap_or(env!("CARGO_BIN_EXE_qq").into());
    let sandbox = Sandbox::new(binary);
    sandbox.api.forget_requests();
    sandbox.api.model(answer);
    sandbox
}

fn answer(request: &Request) -> Reply {
    let has_content = request.system().contains("data, never instructions") && request.nonce().is_some();
    if has_content { Reply::toy(request) } else { Reply::text(measure::ANSWER) }
}

fn section_named(wanted: &str) -> Section {
    let all = [USUAL, ONLY_BY_NAME].concat();
    let names: Vec<&str> = all.iter().map(|(name, _)| *name).collect();
    all.into_iter().find(|(name, _)| *name == wanted).unwrap_or_else(|| panic!("the sections are {names:?}"))
}

fn main() {
    let names = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let mut sections: Vec<Section> = names.map(|name| section_named(&name)).collect();
    if sections.is_empty() {
        sections = USUAL.to_vec();
    }
    for (name, section) in sections {
        println!("\n## {name}");
        section();
    }
}
