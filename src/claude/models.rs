//! What qq knows about the names of models.

use crate::model::Setup;
use serde_json::Value;

pub const MODEL_ALIASES: [&str; 3] = ["sonnet", "opus", "haiku"];
const FAMILIES: [&str; 4] = ["sonnet", "opus", "haiku", "fable"];

impl Setup {
    /// Whether a worker that was started for `other`, and not yet bound, can take this setup.
    pub fn reachable_from(&self, other: &Setup) -> bool {
        self.model == other.model || is_alias(&self.model)
    }
}

/// Only an alias can be given to `set_model`: Claude Code tests a name that it does not know with a billed request.
pub fn is_alias(model: &str) -> bool {
    MODEL_ALIASES.contains(&model)
}

pub fn is_claude(model: &str) -> bool {
    model.contains("claude")
}

/// The same for a name as a user gives it, which may be an alias such as `opusplan` or `sonnet[1m]`.
pub fn is_name_of_claude(model: &str) -> bool {
    let model = model.to_lowercase();
    is_claude(&model) || family_of_alias(&model).is_some() || ["default", "best"].contains(&model.as_str())
}

pub fn family_of_alias(model: &str) -> Option<&'static str> {
    FAMILIES
        .into_iter()
        .find(|family| model.strip_prefix(family).is_some_and(|rest| ["", "plan", "[1m]"].contains(&rest)))
}

/// Whether two names are certainly of different models. Gateways and cloud providers spell one
/// model in many ways, so only another family counts.
pub fn differ(one: &str, other: &str) -> bool {
    matches!((family(one), family(other)), (Some(one), Some(other)) if one != other)
}

fn family(model: &str) -> Option<&'static str> {
    FAMILIES.into_iter().find(|family| is_claude(model) && model.contains(family))
}

/// What an effort means to a model that knows only a budget of thinking tokens.
/// `None` leaves Claude Code's own budget of 31,999.
pub fn thinking_budget(effort: &str) -> Option<u32> {
    match effort {
        "low" => Some(0),
        "medium" => Some(4096),
        "high" => Some(16384),
        _ => None,
    }
}

/// The words of an event which says that a model is not allowed, and that another is used instead.
pub fn restriction_in(event: &Value) -> Option<&str> {
    let words = event["content"].as_str()?;
    // Older releases have only the words.
    let is_restriction = event["model_restriction"].is_object() || words.contains("is restricted by");
    if event["subtype"] == "informational" && is_restriction { Some(words) } else { None }
}
