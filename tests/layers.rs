//! The shape of the source, as ENGINEERING.md describes it.

use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// From the top. A module may import from its own layer and from those below, but never in a circle.
const LAYERS: [&[&str]; 7] = [
    &["commands"],
    &["cli", "mcp", "output", "shell"],
    &["inquiry"],
    &["engine"],
    &["input", "table", "data", "overview", "lookup", "records", "prompt", "secrets", "workspace", "history", "config"],
    &["backend", "daemon", "pool", "claude"],
    &[
        "model",
        "text",
        "json",
        "error",
        "environment",
        "descriptor",
        "fingerprint",
        "frames",
        "signals",
        "stop",
        "threads",
    ],
];

/// A file's code, without its tests.
struct Source {
    module: String,
    /// Such as `["engine", "gather", "diff"]`. A `mod.rs` has the path of its folder.
    names: Vec<String>,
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
        let names: Vec<String> =
            relative.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(Into::into).collect();
        sources.push(Source { module: names[0].clone(), names, code, path });
    }
    sources
}

fn layer_of(module: &str) -> usize {
    LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("{module} has no layer"))
}

/// The names that follow a prefix such as `crate::`, alone or in braces.
fn imports(code: &str, prefix: &str) -> Vec<String> {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\w+|\{[^;]*\})").unwrap());
    static INNER_GROUPS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"::\{[^{}]*\}").unwrap());
    let starts = code.match_indices(prefix).filter(|(at, _)| !code[..*at].ends_with(':'));
    let mut modules = Vec::new();
    for found in starts.filter_map(|(at, _)| NAMES.find(&code[at + prefix.len()..])) {
        let list = INNER_GROUPS.replace_all(found.as_str(), "");
        for path in list.trim_matches(['{', '}']).split(',').map(str::trim).filter(|path| !path.is_empty()) {
            modules.push(path.split("::").next().unwrap().into());
        }
    }
    modules
}

#[test]
fn imports_point_down_and_never_in_a_circle() {
    let mut edges = Vec::new();
    for Source { module, path, code, .. } in sources() {
        for imported in imports(&code, "crate::").into_iter().filter(|imported| *imported != module) {
            assert!(layer_of(&imported) >= layer_of(&module), "{} imports {imported}", path.display());
            edges.push((module.clone(), imported));
        }
    }
    assert!(edges.contains(&("engine".into(), "backend".into())), "the imports were not found");
    assert_eq!(circles(edges), []);
}

#[test]
fn the_files_of_a_folder_import_each_other_in_no_circle() {
    let sources = sources();
    let own_uses = Regex::new(r"use ([a-z_]+)::([^;]*);").unwrap();
    let mut edges = Vec::new();
    for folder in sources.iter().filter(|source| source.path.ends_with("mod.rs")) {
        let depth = folder.names.len();
        // A name that the folder passes on stands for the file that has it.
        let owner = |name: String| {
            let has_name =
                |names: &str| names.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
            let mut uses =
                own_uses.captures_iter(&folder.code).filter(|found| !["crate", "super"].contains(&&found[1]));
            let owner = uses.find(|found| has_name(&found[2])).map(|found| found[1].to_string());
            owner.filter(|_| !folder.code.contains(&format!("mod {name};"))).unwrap_or(name)
        };
        for inner in
            sources.iter().filter(|source| source.names.len() > depth && source.names.starts_with(&folder.names))
        {
            let prefixes =
                ["super::".repeat(inner.names.len() - depth), format!("crate::{}::", folder.names.join("::"))];
            let siblings = prefixes.iter().flat_map(|prefix| imports(&inner.code, prefix)).map(owner);
            let in_folder = |name: &str| format!("{}::{name}", folder.names.join("::"));
            let own = &inner.names[depth];
            edges
                .extend(siblings.filter(|sibling| sibling != own).map(|sibling| (in_folder(own), in_folder(&sibling))));
        }
    }
    assert!(edges.contains(&("engine::ask".into(), "engine::gateway".into())), "the imports were not found");
    assert_eq!(circles(edges), []);
}

/// Whatever imports nothing, or is imported by nothing, can go. What is left is in a circle.
fn circles(mut edges: Vec<(String, String)>) -> Vec<(String, String)> {
    edges.sort();
    edges.dedup();
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| before.iter().any(|edge| edge.0 == *to) && before.iter().any(|edge| edge.1 == *from));
        if edges.len() == before.len() {
            return edges;
        }
    }
}

#[test]
fn only_output_prints_and_nothing_is_leaked() {
    let prints = Regex::new(r"\be?print(ln)?!|\bio::std(out|err)\(\)($|[^.]|\.(write|lock))").unwrap();
    for Source { module, path, code, .. } in sources() {
        assert!(!code.contains("Box::leak"), "{}", path.display());
        assert!(module == "output" || !prints.is_match(&code), "{} prints", path.display());
        let names_the_pool =
            ["daemon", "pool", "claude"].iter().any(|name| imports(&code, "crate::").contains(&name.to_string()));
        assert!(module != "engine" || !(names_the_pool || code.contains("std::env")), "{}", path.display());
    }
}
