//! Named, stable prompts: built in, from config.toml or from a file.

pub use super::recipe::{BuiltIn, Recipe};

use super::recipe_file;
use crate::config::{ConfigFile, RecipeSettings, nearest};
use crate::error::{Error, Result};
use crate::workspace::diff::Diff;
use std::path::Path;

const PLAIN: BuiltIn = BuiltIn {
    name: "",
    prompt: "",
    envelope_schema: None,
    gate_question: None,
    diff: None,
    other_diff: None,
    needs_line_numbers: false,
    follows_subjects: false,
};

static BUILT_IN: [BuiltIn; 6] = [
    BuiltIn {
        name: "commit",
        prompt: "Write a commit message for the diff. If the repository's recent subjects are given, write the first \
            line in their style: their prefixes, case, tense and language, but none of their content or ticket \
            numbers. Otherwise follow Conventional Commits: `type(scope): summary`, in the imperative, with an \
            optional scope and a ! for a breaking change. The first line has at most 72 characters. If the change \
            needs explaining, add a blank line and a body, wrapped at 72, that says why. Reply with the message \
            alone: no Markdown, no quotes, no line that starts with #.",
        diff: Some(Diff::Staged),
        follows_subjects: true,
        ..PLAIN
    },
    BuiltIn {
        name: "pr",
        prompt: "Write a pull request for these changes. The first line is the title, with no label or markup. After a \
            blank line, describe what changed and why, and what a reviewer should look at. Claim no testing that \
            the content does not show. Reply with the title and description alone.",
        diff: Some(Diff::Branch),
        ..PLAIN
    },
    BuiltIn {
        name: "review",
        prompt: "Review the change for bugs, security faults and data loss. Skip matters of taste. In text, give one \
            finding a line, worst first, as `path:line: severity: what is wrong and the fix`, or say that there are \
            no findings. Where a line starts with its number in the new file, copy that number; a removed line has \
            none, so give the next one.",
        envelope_schema: Some(
            r#"{"type":"object","required":["verdict","findings"],"additionalProperties":false,"properties":{
            "verdict":{"enum":["yes","no","unknown"],"description":"whether it is safe to merge"},
            "findings":{"type":"array","items":{"type":"object","required":["file","line","severity","message"],
            "properties":{"file":{"type":"string"},"line":{"type":["integer","null"]},
            "severity":{"enum":["low","medium","high","critical"]},"message":{"type":"string"}}}}}}"#,
        ),
        gate_question: Some("Is this change safe to merge, with no bug, security fault or data loss?"),
        diff: Some(Diff::Staged),
        other_diff: Some(Diff::Unstaged),
        needs_line_numbers: true,
        ..PLAIN
    },
    BuiltIn {
        name: "summarize",
        prompt: "Summarize the content in a few sentences, most important first. Keep the names and numbers that \
            matter, and add nothing that it does not say.",
        ..PLAIN
    },
    BuiltIn {
        name: "criteria",
        prompt: "Write acceptance criteria for the work described. Each is one testable statement. In text, give one a \
            line, with no bullets, numbers, headings or blank lines.",
        envelope_schema: Some(r#"{"type":"array","minItems":1,"items":{"type":"string"}}"#),
        ..PLAIN
    },
    BuiltIn {
        name: "triage",
        prompt: "Triage the report or log. In text, give four lines: `Kind:` bug, feature, question, infrastructure or \
            other; `Severity:` low, medium, high or critical; `Likely cause:`; `Next step:`.",
        envelope_schema: Some(
            r#"{"type":"object","required":["kind","severity","likely_cause","next_step"],"additionalProperties":false,
            "properties":{"kind":{"enum":["bug","feature","question","infrastructure","other"]},
            "severity":{"enum":["low","medium","high","critical"]},
            "likely_cause":{"type":"string"},"next_step":{"type":"string"}}}"#,
        ),
        ..PLAIN
    },
];

pub fn names(file: &ConfigFile) -> Vec<&str> {
    let mut names: Vec<&str> = BUILT_IN.iter().map(|recipe| recipe.name).collect();
    names.extend(file.names("recipes").into_iter().filter(|name| built_in(name).is_none()));
    names
}

fn built_in(name: &str) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|recipe| recipe.name == name)
}

/// A file is read only when it is named by a path, so that no repository can replace a recipe.
pub fn is_path(name: &str, file: &ConfigFile) -> bool {
    (name.contains('/') || name.ends_with(".md")) && !file.names("recipes").contains(&name)
}

/// A table with a built-in recipe's name changes only the keys that it sets.
pub fn find(name: &str, file: &ConfigFile) -> Result<Recipe> {
    if is_path(name, file) {
        return recipe_file::read(Path::new(name));
    }
    let known = names(file);
    if !known.contains(&name) {
        return Err(unknown(name, known));
    }
    let own = |key| file.find(&["recipes", name, key]);
    let own_text = |key| own(key).map(|found| found.value);
    let built_in = built_in(name);
    let prompt = own_text("prompt").or(built_in.map(|recipe| recipe.prompt.into())).unwrap_or_default();
    if prompt.trim().is_empty() {
        return Err(Error::usage(format!("bad config: [recipes.{name}] has no prompt")));
    }
    Ok(Recipe {
        name: name.into(),
        prompt,
        settings: RecipeSettings { model: own("model"), effort: own("effort") },
        schema: own_text("schema"),
        labels: own_text("label"),
        built_in,
    })
}

fn unknown(name: &str, known: Vec<&str>) -> Error {
    let error = Error::usage(format!("unknown recipe `{name}`: the recipes are {}", known.join(", ")));
    let nearest = nearest(name, known);
    if strsim::levenshtein(name, nearest) <= 2 { error.hint(format!("try -r {nearest}")) } else { error }
}
