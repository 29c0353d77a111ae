//! A setting before it is parsed.

const DEFAULT: &str = "default";

/// A setting's text, and where it stands.
#[derive(Clone)]
pub struct SettingText {
    pub value: String,
    pub source: String,
}

impl SettingText {
    pub(super) fn by_default(value: &str) -> Self {
        Self { value: value.into(), source: DEFAULT.into() }
    }

    pub fn is_default(&self) -> bool {
        self.source == DEFAULT
    }
}

/// The settings that a recipe may bring.
#[derive(Clone, Default)]
pub struct RecipeSettings {
    pub model: Option<SettingText>,
    pub effort: Option<SettingText>,
}
