//! `@qq search WORDS`: the passages that best match some words.

use crate::error::Result;
use crate::input::Document;
use crate::overview::passages;
use crate::stop::Stop;

/// Its line in the prompt.
pub const USAGE: &str = "@qq search WORDS    gives the passages that best match, in any word form or case style. \
    A name brings its definition, a heading its section, and `page 12` that page";

/// A result is sent again with every later round, and its second half would seldom be needed.
const LONGEST_RESULT: usize = 8 << 10;
const NO_WORDS: &str = "Give the words to search for after `search`.\n";
const NO_MATCH: &str = "None of these words was found. Try others that the text might use, or grep.\n";

pub fn run(documents: &[&Document], words: &str, budget: usize, stop: &Stop) -> Result<String> {
    if words.trim().is_empty() {
        return Ok(NO_WORDS.into());
    }
    Ok(passages::find(documents, words, budget.min(LONGEST_RESULT), stop)?.unwrap_or_else(|| NO_MATCH.into()))
}
