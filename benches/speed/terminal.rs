//! Rendering, and what the shell integration adds to a shell's start.

use crate::measure::*;
use crate::sandbox;
use qq::output::markdown::Renderer;
use qq_kit::{Reply, Terminal};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const SAMPLES: [(&str, &str); 5] = [
    ("prose", "Use **`-L`** so that curl follows *every* redirect, 日本語も too.\n\n- one item\n"),
    ("one line", "word **bold** `code` "),
    ("one word", "x"),
    ("code", "```rust\nfn main() { println!(\"{}\", 1 + 2); }\n```\n"),
    ("one table", "| a | `b` | cell |\n|---|---|---|\n"),
];

pub fn all() {
    first_word();
    for (name, sample) in SAMPLES {
        let [small, large] = [100_000, 1_000_000].map(|size| {
            let characters: Vec<char> = sample.repeat(size / sample.len()).chars().collect();
            let (mut renderer, start) = (Renderer::new(100, Some(40), true), Instant::now());
            characters.chunks(16).for_each(|piece| drop(renderer.push(&String::from_iter(piece))));
            renderer.finish();
            since(start)
        });
        println!("rendering {name:<10} 100 KB {small:6.1} ms, 1 MB {large:6.1} ms");
    }
    let qq = sandbox();
    for (shell, line) in [
        ("bash --norc", r#"eval "$(qq --init bash)""#),
        ("zsh -f", r#"eval "$(qq --init zsh)""#),
        ("fish -N", "qq --init fish | source"),
    ] {
        let start = |line: &str| time(qq.bash(&format!("exec {shell} -i -c '{line}; echo ready'")), None, "ready");
        let medians = race(21, vec![contender(shell, || start("true")), contender("  with --init", || start(line))]);
        println!("  adds {:.1} ms", medians[1] - medians[0]);
    }
}

/// The word is held back until the stream is open, and is timed from leaving the API. That
/// includes Claude Code's own handling of it, so it is an upper bound on qq's share.
fn first_word() {
    let (qq, sent) = (sandbox(), Arc::new(Mutex::new(Instant::now())));
    let (mark, gap) = (sent.clone(), Duration::from_millis(50));
    qq.api.on_piece(move || *mark.lock().unwrap() = Instant::now());
    qq.api.model(move |_| Reply { pieces: vec![String::new(), "First".into()], gap, ..Reply::default() });
    let delay = || {
        let mut terminal = Terminal::start(&qq, 80, 24, "qq q");
        terminal.finish();
        (terminal.arrival_of("First").unwrap() - *sent.lock().unwrap()).as_secs_f64() * 1000.0
    };
    race(21, vec![contender("first word, from API to screen", delay)]);
}
