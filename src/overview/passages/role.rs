//! What a file is for, which says how likely it is to hold an answer.

use super::marker::Style;
use super::question::Question;
use super::words::{is_in, words};
use crate::workspace::is_generated;

/// In a path these words give a file its role, and in a question they ask for such files.
const TESTS: &str = "test tests testing tested testdata spec specs fixture fixtures mock mocks e2e";
const EXAMPLES: &str = "example examples sample samples demo demos bench benches benchmark benchmarks";
const HISTORY: &str = "changelog changes history news release releases";
const MANUAL: &str = "doc docs documentation documented readme guide manual tutorial install";

/// Tests and examples repeat the words of the code that they use, and would crowd it out.
const WEIGHT_OF_USES: f32 = 0.5;
const WEIGHT_OF_PROSE: f32 = 0.6;
const WEIGHT_IF_ASKED_FOR: f32 = 1.1;

/// In the order in which a newcomer would open them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Main,
    Manual,
    Example,
    Test,
    History,
    /// Also lockfiles and vendored files.
    Generated,
}

impl Role {
    pub fn of(path: &str, style: Style, opening: &str) -> Self {
        let has_any = |list| words(path).any(|word| is_in(list, word));
        match style {
            _ if is_generated(path, opening) => Self::Generated,
            Style::Prose if has_any(HISTORY) => Self::History,
            Style::Prose => Self::Manual,
            _ if has_any(TESTS) => Self::Test,
            _ if has_any(EXAMPLES) => Self::Example,
            Style::Code | Style::Diff if !has_any(MANUAL) => Self::Main,
            _ => Self::Manual,
        }
    }

    pub fn weight(self, question: &Question) -> f32 {
        let (asking_words, otherwise) = match self {
            Self::Main | Self::Generated => return 1.0,
            Self::Test => (TESTS, WEIGHT_OF_USES),
            Self::Example => (EXAMPLES, WEIGHT_OF_USES),
            Self::History => (HISTORY, WEIGHT_OF_USES),
            Self::Manual => (MANUAL, WEIGHT_OF_PROSE),
        };
        if question.has_any_of(asking_words) { WEIGHT_IF_ASKED_FOR } else { otherwise }
    }
}
