//! Named, stable prompts.

use crate::config::{ConfigFile, nearest};
use crate::error::{Error, Result};
use crate::workspace::diff::Diff;

#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub name: &'a str,
    pub prompt: &'a str,
    /// Applies always.
    pub schema: Option<&'a str>,
    /// Applies under `--json`.
    pub envelope_schema: Option<&'a str>,
    /// What yes means when the recipe is a gate's question.
    pub gate_question: Option<&'a str>,
    /// What to read when nothing is piped.
    pub diff: Option<Diff>,
    pub needs_content: bool,
}

const PLAIN: Recipe = Recipe {
    name: "",
    prompt: "",
    schema: None,
    envelope_schema: None,
    gate_question: None,
    diff: None,
    needs_content: true,
};

const BUILT_IN: [Recipe; 6] = [
    Recipe {
        name: "commit",
        prompt: "Write a Conventional Commits message for the diff. The first line is `type(scope): summary`, in the \
            imperative, at most 72 characters, with an optional scope and a ! for a breaking change. If the change \
            needs explaining, add a blank line and a body, wrapped at 72, that says why. Reply with the message \
            alone: no Markdown, no quotes, no line that starts with #.",
        diff: Some(Diff::Staged),
        ..PLAIN
    },
    Recipe {
        name: "pr",
        prompt: "Write a pull request for these changes. The first line is the title, with no label or markup. After a \
            blank line, describe what changed and why, and what a reviewer should look at. Claim no testing that \
            the content does not show. Reply with the title and description alone.",
        diff: Some(Diff::Branch),
        ..PLAIN
    },
    Recipe {
        name: "review",
        prompt: "Review the change for bugs, security faults and data loss. Skip matters of taste. In text, give one \
            finding a line, worst first, as `path:line: severity: what is wrong and the fix`, with the line's number \
            in the new file, or say that there are no findings.",
        envelope_schema: Some(
            r#"{"type":"object","required":["verdict","findings"],"additionalProperties":false,"properties":{
            "verdict":{"enum":["yes","no","unknown"],"description":"whether it is safe to merge"},
            "findings":{"type":"array","items":{"type":"object","required":["file","line","severity","message"],
            "properties":{"file":{"type":"string"},"line":{"type":["integer","null"]},
            "severity":{"enum":["low","medium","high","critical"]},"message":{"type":"string"}}}}}}"#,
        ),
        gate_question: Some("Is this change safe to merge, with no bug, security fault or data loss?"),
        diff: Some(Diff::Staged),
        ..PLAIN
    },
    Recipe {
        name: "summarize",
        prompt: "Summarize the content in a few sentences, most important first. Keep the names and numbers that \
            matter, and add nothing that it does not say.",
        ..PLAIN
    },
    Recipe {
        name: "criteria",
        prompt: "Write acceptance criteria for the work described. Each is one testable statement. In text, give one a \
            line, with no bullets, numbers, headings or blank lines.",
        envelope_schema: Some(r#"{"type":"array","minItems":1,"items":{"type":"string"}}"#),
        ..PLAIN
    },
    Recipe {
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

fn built_in(name: &str) -> Option<Recipe<'static>> {
    BUILT_IN.into_iter().find(|recipe| recipe.name == name)
}

/// A table with a built-in recipe's name changes only the keys that it sets.
pub fn find<'a>(name: &'a str, file: &'a ConfigFile) -> Result<Recipe<'a>> {
    let known = names(file);
    if !known.contains(&name) {
        let error = Error::usage(format!("unknown recipe `{name}`: the recipes are {}", known.join(", ")));
        let nearest = nearest(name, known);
        return Err(if strsim::levenshtein(name, nearest) <= 2 {
            error.hint(format!("try -r {nearest}"))
        } else {
            error
        });
    }
    let own = |key| file.get(&["recipes", name, key]).map(|entry| entry.value.as_str());
    let base = built_in(name).unwrap_or(Recipe { name, needs_content: false, ..PLAIN });
    let recipe = Recipe { prompt: own("prompt").unwrap_or(base.prompt), schema: own("schema"), ..base };
    if recipe.prompt.trim().is_empty() {
        return Err(Error::usage(format!("bad config: [recipes.{name}] has no prompt")));
    }
    Ok(recipe)
}
