//! What a recipe is, wherever it comes from.

use crate::config::RecipeSettings;
use crate::workspace::diff::Diff;

/// A prompt that `-r` names, with what goes with it.
#[derive(Default)]
pub struct Recipe {
    pub name: String,
    pub prompt: String,
    pub settings: RecipeSettings,
    pub schema: Option<String>,
    /// Separated by commas.
    pub labels: Option<String>,
    pub built_in: Option<&'static BuiltIn>,
}

/// What only qq's own recipes have.
pub struct BuiltIn {
    pub(super) name: &'static str,
    pub(super) prompt: &'static str,
    /// Applies under `--json`.
    pub envelope_schema: Option<&'static str>,
    /// What yes means when the recipe is a gate's question.
    pub gate_question: Option<&'static str>,
    /// What to read when nothing is piped.
    pub diff: Option<Diff>,
    /// What to read if that diff is empty. A gate never does, since it guards what is about to be committed.
    pub other_diff: Option<Diff>,
    /// Its answer names lines, so they come with their numbers.
    pub needs_line_numbers: bool,
    /// The repository's recent subjects are sent too.
    pub follows_subjects: bool,
}
