//! Scores the passages that are chosen for public questions on repositories and long reports.
//! `scripts/fetch-documents` gets them, and the PDFs need pdftotext.
//!
//! usage: cargo bench --bench passages [-- [--each] [--tuned] [SET...]]
//!
//! It measures what reaches the model in the first request, and says nothing about the model's answers.

use qq::input::{Document, Kind};
use qq::overview::passages;
use qq::stop::Stop;
use serde_json::Value;
use std::path::{Path, PathBuf};

const BUDGET: usize = 16 << 10;
/// Shorter reports say little about a search.
const SHORTEST_REPORT: usize = 64 << 10;
/// The ranking was tuned on these repositories, and on every other report. The rest is kept aside.
const TUNED: &str = "aeson aiohttp axios axum circe click cobra dapper ecto fmtlib gson lazy.nvim libuv monolog rack \
    tokio trpc vapor";

/// Some documents, and the questions on them.
struct Corpus {
    is_tuned: bool,
    documents: Vec<Document>,
    cases: Vec<(String, Evidence)>,
}

/// What answers a question.
#[derive(Debug)]
enum Evidence {
    /// Any one of these.
    Files(Vec<String>),
    Pages(Vec<u32>),
    Sentences(Vec<String>),
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let wants_all = arguments.iter().all(|argument| argument.starts_with("--"));
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/documents");
    let root = std::env::var_os("QQ_DOCUMENTS").map_or(default, PathBuf::from);
    assert!(root.is_dir(), "{} is missing: run scripts/fetch-documents", root.display());
    let tokens = tiktoken_rs::o200k_base().unwrap();

    println!("set          part   questions  some evidence  share of it  in the first 5 files  tokens");
    for set in ["repositories", "sources", "texts", "pdfs"].into_iter().filter(|set| wants_all || has(set)) {
        let corpora = match set {
            "repositories" => repositories(&root, false),
            "sources" => repositories(&root, true),
            "texts" => texts(&root.join("chunking_evaluation")),
            _ => pdfs(&root.join("MMLongBench-Doc/data")),
        };
        for (part, is_tuned) in [("tuned", true), ("aside", false)].into_iter().filter(|part| part.1 || !has("--tuned"))
        {
            let mut scores = Vec::new();
            for corpus in corpora.iter().filter(|corpus| corpus.is_tuned == is_tuned) {
                let documents: Vec<&Document> = corpus.documents.iter().collect();
                for (question, evidence) in &corpus.cases {
                    let overview = passages::write(&documents, question, BUDGET, &Stop::never()).unwrap();
                    assert!(overview.len() <= BUDGET);
                    let (_, shown) = overview.split_once("mark what is left out:").unwrap();
                    let held = evidence.share_in(shown);
                    let first_five: Vec<&str> = shown.split("\n== ").take(6).collect();
                    let early = evidence.share_in(&first_five.join("\n== "));
                    scores.push([held.ceil(), held, early, tokens.encode_ordinary(&overview).len() as f64]);
                    if has("--each") && held == 0.0 {
                        println!("missed: {question} {evidence:?}");
                    }
                }
            }
            let [some, share, early, tokens] =
                [0, 1, 2, 3].map(|column| scores.iter().map(|score| score[column]).sum::<f64>() / scores.len() as f64);
            println!("{set:12} {part} {:10} {some:14.3} {share:12.3} {early:21.3} {tokens:7.0}", scores.len());
        }
    }
}

impl Evidence {
    fn share_in(&self, shown: &str) -> f64 {
        let share = |held: Vec<bool>| held.iter().filter(|is_held| **is_held).count() as f64 / held.len() as f64;
        match self {
            Self::Files(paths) => f64::from(paths.iter().any(|path| shown.contains(&format!("\n== {path} (")))),
            Self::Pages(pages) => {
                share(pages.iter().map(|page| shown.contains(&format!(":[page {page}]\n"))).collect())
            }
            Self::Sentences(sentences) => {
                let text: String =
                    shown.lines().map(|line| squeeze(line.split_once(':').unwrap_or_default().1)).collect();
                share(sentences.iter().map(|sentence| text.contains(&squeeze(sentence))).collect())
            }
        }
    }
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}

fn read_list(path: &Path) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

/// semble's questions, on each whole repository or only on the folder of sources that semble searches.
fn repositories(root: &Path, only_sources: bool) -> Vec<Corpus> {
    let labels = root.join("semble/benchmarks");
    let corpus = |repository: Value| {
        let name = text_of(&repository["name"]);
        let top = root.join("repos").join(&name);
        let folder = if only_sources { top.join(text_of(&repository["benchmark_root"])) } else { top.clone() };
        let files = ignore::WalkBuilder::new(folder).sort_by_file_path(Path::cmp).build().flatten();
        let documents: Vec<Document> = files.filter_map(|file| source(file.path(), &top)).collect();
        let case = |label: Value| {
            let paths = label["relevant"].as_array()?.iter().map(|file| text_of(file.get("path").unwrap_or(file)));
            // Some labels give only the end of a path.
            let titles = || documents.iter().map(Document::title);
            let whole = |path: String| {
                titles().filter(|title| Path::new(title).ends_with(&path)).min_by_key(|title| title.len())
            };
            let paths: Vec<String> = paths.filter_map(whole).map(String::from).collect();
            (!paths.is_empty()).then(|| (text_of(&label["query"]), Evidence::Files(paths)))
        };
        let cases = read_list(&labels.join(format!("annotations/{name}.json"))).into_iter().filter_map(case).collect();
        Corpus { is_tuned: TUNED.split(' ').any(|tuned| tuned == name), documents, cases }
    };
    read_list(&labels.join("repos.json")).into_iter().map(corpus).collect()
}

fn source(path: &Path, top: &Path) -> Option<Document> {
    let text = std::fs::read_to_string(path).ok().filter(|text| !text.contains('\0'))?.replace("\r\n", "\n");
    let kind = match path.extension().and_then(|extension| extension.to_str()) {
        Some("md" | "mdx" | "rst" | "txt") => Kind::Prose,
        _ => Kind::Source,
    };
    Some(Document::new(Some(path.strip_prefix(top).ok()?.to_str()?.into()), kind, text.into()))
}

/// chunking_evaluation's two long texts.
fn texts(folder: &Path) -> Vec<Corpus> {
    let folder = folder.join("chunking_evaluation/evaluation_framework/general_evaluation_data");
    let rows = std::fs::read_to_string(folder.join("questions_df.csv")).unwrap();
    let corpus = |name: &str| {
        let case = |row: &str| {
            let (question, references) = row.strip_suffix(&format!("\",{name}"))?.split_once(",\"[")?;
            let references: Vec<Value> =
                serde_json::from_str(&format!("[{}", references.replace("\"\"", "\""))).ok()?;
            let sentences = references.iter().map(|reference| text_of(&reference["content"])).collect();
            Some((question.into(), Evidence::Sentences(sentences)))
        };
        let text = std::fs::read_to_string(folder.join(format!("corpora/{name}.md"))).unwrap();
        let documents = vec![Document::new(None, Kind::Prose, text.into())];
        Corpus { is_tuned: name == "finance", documents, cases: rows.lines().filter_map(case).collect() }
    };
    ["finance", "pubmed"].map(corpus).into()
}

/// MMLongBench-Doc's questions whose evidence is all in text or tables.
fn pdfs(folder: &Path) -> Vec<Corpus> {
    let mut labels = read_list(&folder.join("samples.json"));
    labels.sort_by_key(|label| text_of(&label["doc_id"]));
    let case = |label: &Value| {
        let pages: Vec<u32> = serde_json::from_str(&text_of(&label["evidence_pages"])).ok()?;
        let sources = text_of(&label["evidence_sources"]);
        let is_text = sources != "[]" && !["Chart", "Figure", "Layout"].iter().any(|picture| sources.contains(picture));
        (is_text && !pages.is_empty()).then(|| (text_of(&label["question"]), Evidence::Pages(pages)))
    };
    let mut corpora = Vec::new();
    for labels in labels.chunk_by(|one, other| one["doc_id"] == other["doc_id"]) {
        let text = pdf_text(&folder.join("documents").join(text_of(&labels[0]["doc_id"])));
        if text.len() >= SHORTEST_REPORT {
            let documents = vec![Document::new(None, Kind::Prose, text.into())];
            let cases = labels.iter().filter_map(case).collect();
            corpora.push(Corpus { is_tuned: corpora.len() % 2 == 0, documents, cases });
        }
    }
    corpora
}

/// Empty if the PDF would be sent as it is.
fn pdf_text(path: &Path) -> String {
    let document = std::fs::read(path).ok().and_then(|pdf| qq::input::document_of(&pdf).ok());
    document.and_then(|document| document.text.whole().ok()).unwrap_or_default()
}
