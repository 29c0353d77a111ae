//! A recipe in a file that a team can commit: the prompt, under optional front matter.
//!
//! The front matter is the part of YAML that four keys need: plain, quoted and block values, and lists.

use super::recipe::Recipe;
use crate::config::SettingText;
use crate::error::{Error, Result};
use crate::input;
use std::path::Path;

pub fn read(path: &Path) -> Result<Recipe> {
    let text = input::read_definition(path, "recipe")?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Recipe { name, ..parse(&text, &path.display().to_string())? })
}

/// `source` names the file in messages.
pub fn parse(text: &str, source: &str) -> Result<Recipe> {
    let bad = |line: usize, why: &str| Error::usage(format!("bad recipe: {source}:{line}: {why}"));
    let lines: Vec<&str> = text.lines().collect();
    let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(0);
    let mut recipe = Recipe::default();
    let mut prompt_start = 0;
    match lines.get(first).map(|line| line.trim_end()) {
        Some("+++") => return Err(bad(first + 1, "front matter stands between two lines of ---")),
        Some("---") => {
            let length = lines[first + 1..].iter().position(|line| line.trim_end() == "---");
            let end = first + 1 + length.ok_or_else(|| bad(first + 1, "the front matter has no closing ---"))?;
            for entry in entries(&lines[..end], first + 1) {
                apply(&entry, source, &mut recipe).map_err(|why| bad(entry.line, &why))?;
            }
            prompt_start = end + 1;
        }
        _ => {}
    }
    recipe.prompt = lines[prompt_start..].join("\n").trim().into();
    if recipe.prompt.is_empty() {
        return Err(bad(prompt_start + 1, "there is no prompt"));
    }
    Ok(recipe)
}

/// A line that starts at the margin, with the indented lines and list items under it.
struct Entry<'a> {
    line: usize,
    first: &'a str,
    rest: Vec<&'a str>,
}

fn entries<'a>(lines: &[&'a str], start: usize) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    for (index, line) in lines.iter().enumerate().skip(start) {
        let content = line.trim();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        match entries.last_mut() {
            Some(entry) if line.starts_with([' ', '\t', '-']) => entry.rest.push(content),
            _ => entries.push(Entry { line: index + 1, first: content, rest: Vec::new() }),
        }
    }
    entries
}

fn apply(entry: &Entry, source: &str, recipe: &mut Recipe) -> std::result::Result<(), String> {
    let (key, written) = entry.first.split_once(':').ok_or("expected `key: value`")?;
    let key = key.trim().to_lowercase();
    let value = value_of(written.trim(), &entry.rest, if key == "label" { "," } else { "\n" });
    if value.is_empty() {
        return Err(format!("`{key}` has no value"));
    }
    let found = SettingText { value: value.clone(), source: format!("{source}:{}", entry.line) };
    let is_repeated = match key.as_str() {
        "model" => recipe.settings.model.replace(found).is_some(),
        "effort" => recipe.settings.effort.replace(found).is_some(),
        "schema" => recipe.schema.replace(value).is_some(),
        "label" => recipe.labels.replace(value).is_some(),
        _ => return Err(format!("a recipe cannot set `{key}`; its keys are model, effort, schema and label")),
    };
    if is_repeated { Err(format!("`{key}` is there twice")) } else { Ok(()) }
}

/// A list's items are joined by `separator`.
fn value_of(written: &str, rest: &[&str], separator: &str) -> String {
    let written = without_comment(written);
    if let Some(items) = written.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        return items.split(',').map(unquoted).collect::<Vec<_>>().join(separator);
    }
    let item = |line: &&str| line.strip_prefix("- ").map_or(line.to_string(), |item| unquoted(without_comment(item)));
    match written {
        "" => rest.iter().map(item).collect::<Vec<_>>().join(separator),
        "|" | "|-" => rest.join(separator),
        ">" | ">-" => rest.join(" "),
        _ => unquoted(&[&[written], rest].concat().join(" ")),
    }
}

fn without_comment(written: &str) -> &str {
    let has_quotes = written.starts_with(['"', '\'', '{']);
    let after_quotes = if has_quotes { written.rfind(['"', '\'']).unwrap_or(0) } else { 0 };
    match written[after_quotes..].find(" #") {
        Some(at) => written[..after_quotes + at].trim_end(),
        None => written,
    }
}

fn unquoted(written: &str) -> String {
    let written = written.trim();
    match written.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(inner) => inner.replace("''", "'"),
        None => serde_json::from_str(written).unwrap_or_else(|_| written.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_is_read_as_people_write_yaml() {
        for labels in [
            "label: bug,other",
            "label: [bug, \"other\"]",
            "label:\n  - bug\n  - 'other' # rare",
            "label:\n- bug\n- other",
        ] {
            let text =
                format!("\n--- \r\n# ours\r\nModel: \"haiku\"  # cheap\n{labels}\n---\r\n\r\nSort it.\n---\nWell.\n");
            let recipe = parse(&text, "r.md").unwrap();
            let model = recipe.settings.model.unwrap();
            assert_eq!((model.value.as_str(), model.source.as_str()), ("haiku", "r.md:4"));
            assert_eq!((recipe.labels.as_deref(), recipe.prompt.as_str()), (Some("bug,other"), "Sort it.\n---\nWell."));
        }
        for schema in ["schema: |\n  a int\n  b: why, in short", "schema:\n  - a int\n  - \"b: why, in short\""] {
            let recipe = parse(&format!("---\n{schema}\n---\nGo."), "").unwrap();
            assert_eq!(recipe.schema.unwrap(), "a int\nb: why, in short");
        }
        assert_eq!(parse("model: opus\nGo.", "").unwrap().prompt, "model: opus\nGo.");
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        for (text, named) in [
            ("---\nprofile: other\n---\nGo.", "r.md:2: a recipe cannot set `profile`"),
            ("---\nmodel: a\nmodel: b\n---\nGo.", "r.md:3: `model` is there twice"),
            ("---\nmodel haiku\n---\nGo.", "r.md:2: expected"),
            ("---\nmodel: haiku\nGo.", "no closing"),
            ("---\nmodel: haiku\n---\n", "no prompt"),
            ("+++\nmodel = 'a'\n+++\nGo.", "---"),
            ("", "no prompt"),
        ] {
            let error = parse(text, "r.md").err().unwrap();
            assert!(error.message.contains(named), "{error}");
        }
    }
}
