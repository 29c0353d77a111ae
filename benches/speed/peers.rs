//! aichat, mods and llm, pointed at the stand-in. `scripts/fetch-peers` installs them.

use crate::measure::{ANSWER, Contender, QUESTION, contender, time};
use qq_kit::{Run, Sandbox};
use std::path::{Path, PathBuf};

pub fn find(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(if name == "llm" { ".tools/llm/bin" } else { ".tools/peers/bin" })
        .join(name);
    if !path.exists() {
        println!("{name} is not installed, so it is left out; scripts/fetch-peers installs it");
    }
    path.exists().then_some(path)
}

pub fn configure(sandbox: &Sandbox) {
    let url = &sandbox.variables["ANTHROPIC_BASE_URL"];
    let aichat = format!(
        "model: claude:m\nclients:\n- type: claude\n  api_base: {url}/v1\n  api_key: dummy\n  models:\n  - name: m\n    max_output_tokens: 1000\n"
    );
    sandbox.write("home/.config/aichat/config.yaml", aichat);
    let mods = format!(
        "default-api: anthropic\ndefault-model: m\napis:\n  anthropic:\n    base-url: {url}/v1\n    api-key: dummy\n    models:\n      m:\n        max-input-chars: 100000\n"
    );
    sandbox.write("home/.config/mods/mods.yml", mods);
}

pub fn contenders(sandbox: &Sandbox) -> Vec<Contender<'_>> {
    configure(sandbox);
    let peers: [(&str, &[&str]); 3] = [("aichat", &[]), ("mods", &["--quiet"]), ("llm", &["-m", "claude-sonnet-4.5"])];
    let enter = |(name, options): (&str, &'static [&str])| {
        let program = find(name)?;
        Some(contender(name, move || {
            let mut command = sandbox.command(&program);
            command.args(options).arg(QUESTION);
            time(Run::new(command), None, ANSWER)
        }))
    };
    peers.into_iter().filter_map(enter).collect()
}
