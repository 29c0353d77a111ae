//! The shape of the source, as ENGINEERING.md describes it.

use regex::Regex;
use std::path::{Path, PathBuf};

/// From the top. A module may import from its own layer and from those below, but never in a circle.
const LAYERS: [&[&str]; 7] = [
    &["commands"],
    &["cli", "mcp", "output", "shell"],
    &["inquiry"],
    &["engine"],
    &["input", "table", "data", "overview", "lookup", "records", "prompt", "secrets", "workspace", "history", "config"],
    &["backend", "daemon", "pool", "claude"],
    &["model", "text", "json", "error", "environment", "descriptor", "fingerprint", "frames", "signals", "stop"],
];

/// A file's code, without its tests.
struct Source {
    module: String,
    path: PathBuf,
    code: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let test_module = Regex::new(r"#\[cfg\(test\)\]\n(pub\S* )?mod \w+ \{").unwrap();
    let mut sources = Vec::new();
    for entry in ignore::Walk::new(&root) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&root).unwrap().to_str().unwrap();
        let is_test = relative.contains("test") || relative.ends_with("properties.rs");
        if !relative.ends_with(".rs") || is_test || ["lib.rs", "main.rs"].contains(&relative) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = test_module.split(&text).next().unwrap().into();
        sources.push(Source { module: relative.split(['/', '.']).next().unwrap().into(), code, path });
    }
    sources
}

fn layer_of(module: &str) -> usize {
    LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("{module} has no layer"))
}

/// The modules that follow `crate::`, alone or in braces.
fn imports(code: &str) -> Vec<String> {
    let paths = Regex::new(r"crate::(\w+|\{[^;]*\})").unwrap();
    let inner_groups = Regex::new(r"::\{[^{}]*\}").unwrap();
    let mut modules = Vec::new();
    for found in paths.captures_iter(code) {
        let list = inner_groups.replace_all(&found[1], "");
        for path in list.trim_matches(['{', '}']).split(',').map(str::trim).filter(|path| !path.is_empty()) {
            modules.push(path.split("::").next().unwrap().into());
        }
    }
    modules
}

#[test]
fn imports_point_down_and_never_in_a_circle() {
    let mut edges = Vec::new();
    for Source { module, path, code } in sources() {
        for imported in imports(&code).into_iter().filter(|imported| *imported != module) {
            assert!(layer_of(&imported) >= layer_of(&module), "{} imports {imported}", path.display());
            edges.push((module.clone(), imported));
        }
    }
    assert!(edges.contains(&("engine".into(), "backend".into())), "the imports were not found");
    // Whatever imports nothing can go. What never does is in a circle, or leads to one.
    loop {
        let before = edges.clone();
        edges.retain(|(_, imported)| before.iter().any(|(module, _)| module == imported));
        if edges.len() == before.len() {
            break;
        }
    }
    assert_eq!(edges, []);
}

#[test]
fn only_output_prints_and_nothing_is_leaked() {
    let prints = Regex::new(r"\be?print(ln)?!|io::std(out|err)\(").unwrap();
    for Source { module, path, code } in sources() {
        assert!(!code.contains("Box::leak"), "{}", path.display());
        let is_inner = (layer_of("inquiry")..=layer_of("input")).contains(&layer_of(&module));
        assert!(!(is_inner && prints.is_match(&code)), "{} prints", path.display());
        let names_the_pool = ["daemon", "pool", "claude"].iter().any(|name| imports(&code).contains(&name.to_string()));
        assert!(module != "engine" || !(names_the_pool || code.contains("std::env")), "{}", path.display());
    }
}
