//! `--jsonl` on a JSON array: finding its items without holding it whole.

use crate::error::{Error, Result};
use crate::table::Flow;
use serde::de::IgnoredAny;
use std::ops::Range;

/// An array with nothing but blank lines after it for so long is all that there is.
const MAX_OPENING: usize = 1 << 20;

/// Whether the input is an array, and not lines of which the first is one. `None` while that cannot be told.
pub fn opens(opening: &str, flow: Flow) -> Option<bool> {
    let text = opening.trim_ascii_start();
    let Some(items) = text.strip_prefix('[') else {
        return (!text.is_empty() || flow == Flow::Ended || opening.len() > MAX_OPENING).then_some(false);
    };
    let (first_line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let mut values = serde_json::Deserializer::from_str(first_line).into_iter::<IgnoredAny>();
    let holds_objects = items.trim_ascii_start().starts_with('{');
    match values.next()? {
        // A line such as `[INFO] starting` is no array.
        Err(error) => Some(error.is_eof() || holds_objects),
        // Pages of an API are often joined as `[…][…]`.
        Ok(_) if first_line[values.byte_offset()..].trim_ascii_start().starts_with('[') => Some(holds_objects),
        Ok(_) if !rest.trim_ascii_start().is_empty() || first_line.trim_ascii_end().len() > values.byte_offset() => {
            Some(false)
        }
        Ok(_) if flow == Flow::Ended || opening.len() > MAX_OPENING => Some(true),
        Ok(_) => (flow == Flow::Quiet).then_some(holds_objects),
    }
}

/// What was last passed.
#[derive(Clone, Copy, Default, PartialEq)]
enum After {
    #[default]
    Array,
    Bracket,
    Item,
    Comma,
}

/// Walks along one array, or several in a row.
#[derive(Default)]
pub struct Items {
    after: After,
    /// How much of the text at hand is punctuation that has been passed.
    passed: usize,
}

impl Items {
    /// How much of the text holds no item. The text must then go on from there.
    pub fn forget_passed(&mut self) -> usize {
        std::mem::take(&mut self.passed)
    }

    /// The place of the next item, which has this number. The text must then go on from its end.
    pub fn next(&mut self, text: &str, flow: Flow, number: u64) -> Result<Option<Range<usize>>> {
        let broken = |why: &str| Error::usage(format!("cannot read the JSON array: {why}"));
        loop {
            let rest = text[self.passed..].trim_ascii_start();
            self.passed = text.len() - rest.len();
            self.after = match (self.after, rest.as_bytes().first()) {
                (After::Array, None) => return Ok(None),
                (_, None) => break,
                (After::Array, Some(b'[')) => After::Bracket,
                (After::Bracket | After::Item, Some(b']')) => After::Array,
                (After::Item, Some(b',')) => After::Comma,
                (After::Array | After::Item, _) => {
                    return Err(broken(&format!("stray text follows item {}", number - 1)));
                }
                (After::Bracket | After::Comma, _) => {
                    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
                    match values.next() {
                        Some(Err(error)) if !error.is_eof() => {
                            return Err(broken(&format!("item {number} is not JSON")));
                        }
                        // At the very end of the text, a number may have more digits.
                        Some(Ok(_)) if values.byte_offset() < rest.len() => {
                            let start = self.forget_passed();
                            self.after = After::Item;
                            return Ok(Some(start..start + values.byte_offset()));
                        }
                        _ => break,
                    }
                }
            };
            self.passed += 1;
        }
        if flow == Flow::Ended { Err(broken("it is cut off before its end")) } else { Ok(None) }
    }
}
