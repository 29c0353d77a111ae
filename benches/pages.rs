//! Scores the text of public web pages against the passages that their labels say must be kept.
//! `scripts/fetch-documents` gets them.
//!
//! usage: cargo bench --bench pages [-- --each]
//!
//! The pages of the part that is kept aside were saved without their scripts, so they have fewer tokens to lose.

use qq::input::page;
use serde_json::Value;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Smaller pages are sent whole.
const SMALLEST: usize = 32 << 10;
const OPENING: usize = 16 << 10;

#[derive(Default)]
struct Totals {
    pages: usize,
    called_pages: usize,
    called_empty: usize,
    passages: usize,
    kept: usize,
    /// The same, of the passages that the page's source holds at all.
    present: usize,
    source_tokens: usize,
    text_tokens: usize,
}

fn main() {
    let shows_each = std::env::args().any(|argument| argument == "--each");
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/documents");
    let root = std::env::var_os("QQ_DOCUMENTS").map_or(default, PathBuf::from).join("web-content-extraction-benchmark");
    assert!(root.is_dir(), "{} is missing: run scripts/fetch-documents", root.display());
    let tokens = tiktoken_rs::o200k_base().unwrap();
    // Some pages are in both parts, and count only in the first.
    let mut seen = HashSet::new();

    println!(
        "part   pages  called a page  called empty  passages kept  of those in the source  tokens  as text  fewer"
    );
    for (part, folder) in [("tuned", "dev"), ("aside", "test")] {
        let mut totals = Totals::default();
        let labels = std::fs::read_dir(root.join(folder).join("ground-truth")).unwrap();
        let mut labels: Vec<PathBuf> = labels.map(|entry| entry.unwrap().path()).collect();
        labels.sort();
        for path in labels {
            let label: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            let html =
                unpack(&root.join(folder).join("html").join(path.file_name().unwrap()).with_extension("html.gz"));
            if html.len() <= SMALLEST || !seen.insert(label["url"].to_string()) {
                continue;
            }
            let text = page::text(&html);
            let missing = totals.add(&html, &text, &label["ground_truth"]["with"]);
            totals.source_tokens += tokens.encode_ordinary(&html).len();
            totals.text_tokens += tokens.encode_ordinary(&text).len();
            for passage in missing.iter().filter(|_| shows_each && part == "tuned") {
                println!("{}: {passage}", path.display());
            }
        }
        totals.report(part);
    }
}

impl Totals {
    /// Returns the passages that are in the source and not in the text.
    fn add<'a>(&mut self, html: &str, text: &str, passages: &'a Value) -> Vec<&'a str> {
        self.pages += 1;
        self.called_pages += usize::from(page::is_page(&html[..html.floor_char_boundary(OPENING)]));
        self.called_empty += usize::from(text.ends_with(page::DRAWN_BY_SCRIPTS));
        let passages: Vec<&str> = passages.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let text = letters(text);
        let (kept, mut missing): (Vec<&str>, _) = passages.iter().partition(|passage| text.contains(&letters(passage)));
        if !missing.is_empty() {
            let source = letters(&regex::Regex::new(r"</?[a-zA-Z][^<>]*>|&#?\w+;").unwrap().replace_all(html, ""));
            missing.retain(|passage| source.contains(&letters(passage)));
        }
        self.passages += passages.len();
        self.kept += kept.len();
        self.present += kept.len() + missing.len();
        missing
    }

    fn report(&self, part: &str) {
        let share = |some: usize, all: usize| some as f64 / all as f64;

        println!(
            "{part} {:6} {:14.3} {:13.3} {:14.3} {:23.3} {:7} {:8} {:5.1}x",
            self.pages,
            share(self.called_pages, self.pages),
            share(self.called_empty, self.pages),
            share(self.kept, self.passages),
            share(self.kept, self.present),
            self.source_tokens / self.pages,
            self.text_tokens / self.pages,
            share(self.source_tokens, self.text_tokens),
        );
    }
}

fn unpack(path: &Path) -> String {
    String::from_utf8_lossy(&Command::new("gzip").arg("-dc").arg(path).output().unwrap().stdout).into_owned()
}

/// The labels differ from the pages in their quotes, dashes and spaces, so only letters and digits are compared.
fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}
