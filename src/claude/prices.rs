//! What a model costs, as far as Claude Code says so before any request.

use crate::model::Price;
use serde_json::Value;

/// US dollars for a million input tokens of Opus 4.1, the dearest model that Claude Code knows.
const DEAREST: f64 = 15.0;

/// Until a reply shows the real one. A model that is not Claude may be local, and free.
pub fn unlisted_price(is_claude: bool) -> Price {
    if is_claude { Price { per_token: DEAREST / 1e6, surcharge: None, is_assumed: true } } else { Price::default() }
}

/// The price of the resolved model, from the `models` of an `initialize` reply.
pub fn listed(models: &Value, resolved: &str, asked_for: &str) -> Option<Price> {
    // Older releases have no `resolvedModel`.
    let is_it =
        |entry: &&Value| entry["resolvedModel"].as_str().map_or(entry["value"] == asked_for, |name| name == resolved);
    models.as_array()?.iter().filter(is_it).find_map(|entry| in_words(entry["description"].as_str()?))
}

/// From words such as `$0.10/$0.50 per Mtok ($0.50/$2.50 for prompts over 100k)`.
fn in_words(description: &str) -> Option<Price> {
    let (usual, rest) = description.split_once(" per Mtok")?;
    let per_million = input_price(usual)?;
    let surcharge = rest.split_once(" for prompts over ").and_then(|(prices, size)| {
        let thousands: usize = size.split_once('k')?.0.parse().ok()?;
        Some((thousands * 1000, input_price(prices)? / per_million))
    });
    Some(Price { per_token: per_million / 1e6, surcharge: surcharge.filter(|_| per_million > 0.0), is_assumed: false })
}

/// The first of the two prices that the words end in.
fn input_price(words: &str) -> Option<f64> {
    words.rsplit_once("/$")?.0.rsplit_once('$')?.1.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_price_is_that_of_the_model_that_will_answer() {
        let models = json!([
            {"value": "opus", "resolvedModel": "claude-opus-5-6", "description": "Opus 5.6 · For complex work"},
            {"value": "haiku", "resolvedModel": "claude-haiku-5-5",
             "description": "Haiku 5.5 · $0.10/$0.50 per Mtok ($0.50/$2.50 for prompts over 100k)"},
            {"value": "sonnet", "description": "Sonnet 4.6 · $3/$15 per Mtok"},
        ]);
        let price =
            |resolved, asked_for| listed(&models, resolved, asked_for).map(|price| (price.per_token, price.surcharge));
        assert_eq!(price("claude-haiku-5-5", "haiku"), Some((0.1 / 1e6, Some((100_000, 5.0)))));
        assert_eq!(price("claude-sonnet-4-6", "sonnet"), Some((3.0 / 1e6, None)));
        assert_eq!([price("claude-opus-5-6", "opus"), price("qwen3", "haiku")], [None, None]);
    }
}
