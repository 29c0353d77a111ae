//! `--against`: comparing the answers with those that a column already holds.

use super::counts::RecordResult;
use crate::prompt::labels::comparable;
use crate::text::{clip, flatten};
use serde_json::Value;
use std::collections::BTreeMap;

const MAX_EXAMPLES: usize = 5;
/// Free text can disagree in a new way on every record.
const MAX_CONFUSIONS: usize = 10_000;

/// How far the answers agree with the expected ones.
pub struct Score {
    /// The column or key.
    pub name: String,
    pub compared: u64,
    pub agreeing: u64,
    /// Records with an answer, but with nothing to compare it to.
    pub unchecked: u64,
    /// The first records that disagree, each with its number.
    pub examples: Vec<(u64, Confusion)>,
    confusions: BTreeMap<Confusion, u64>,
}

/// One way to disagree.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Confusion {
    pub expected: String,
    pub answered: String,
}

impl Score {
    pub(in crate::engine) fn new(name: String) -> Self {
        Self { name, compared: 0, agreeing: 0, unchecked: 0, examples: Vec::new(), confusions: BTreeMap::new() }
    }

    /// A record that failed counts as one that disagrees.
    pub(in crate::engine) fn add(&mut self, finished: &RecordResult, answer_is_json: bool) {
        let answered = match (finished.verdict, &finished.answer) {
            (Some(verdict), _) => verdict.word().into(),
            (None, Some(json)) if answer_is_json => self.value_in(json),
            (None, Some(answer)) => answer.clone(),
            (None, None) if finished.error.is_some() => "(failed)".into(),
            (None, None) => return,
        };
        let expected = finished.record.expected.as_deref().unwrap_or_default();
        if expected.trim().is_empty() {
            self.unchecked += 1;
            return;
        }
        self.compared += 1;
        if agree(expected, &answered) {
            self.agreeing += 1;
            return;
        }
        let shown = |text: &str| clip(&flatten(&comparable(text)), 40);
        let confusion = Confusion { expected: shown(expected), answered: shown(&answered) };
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push((finished.number, confusion.clone()));
        }
        if self.confusions.len() < MAX_CONFUSIONS || self.confusions.contains_key(&confusion) {
            *self.confusions.entry(confusion).or_default() += 1;
        }
    }

    /// With their counts, the commonest first.
    pub fn commonest_confusions(&self) -> Vec<(&Confusion, u64)> {
        let mut all: Vec<_> = self.confusions.iter().map(|(confusion, count)| (confusion, *count)).collect();
        all.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        all.truncate(MAX_EXAMPLES);
        all
    }

    /// The field that has the column's name, else the only field, else the whole value.
    fn value_in(&self, json: &str) -> String {
        let whole: Value = serde_json::from_str(json).unwrap_or_default();
        let name = comparable(self.name.rsplit('.').next().unwrap_or_default());
        let field = whole.as_object().and_then(|fields| {
            let named = fields.iter().find(|(key, _)| comparable(key) == name).map(|(_, value)| value);
            if fields.len() == 1 { fields.values().next() } else { named }
        });
        match field.unwrap_or(&whole) {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }
}

fn agree(expected: &str, answered: &str) -> bool {
    let [expected, answered] = [expected, answered].map(|text| comparable(&flatten(text)));
    let same_truth = truth(&expected).is_some() && truth(&expected) == truth(&answered);
    let same_number = number(&expected).is_some() && number(&expected) == number(&answered);
    expected == answered || same_truth || same_number
}

fn truth(word: &str) -> Option<bool> {
    match word {
        "yes" | "y" | "true" | "1" => Some(true),
        "no" | "n" | "false" | "0" => Some(false),
        _ => None,
    }
}

/// A spreadsheet may have saved it with a decimal comma. Before three digits, a comma may as well mark thousands.
fn number(text: &str) -> Option<f64> {
    let may_mark_thousands = text.rsplit_once(',').is_some_and(|(_, digits)| digits.len() == 3);
    if may_mark_thousands || text.len() > 15 { None } else { text.replace(',', ".").parse().ok() }
}

#[cfg(test)]
mod tests {
    use super::agree;

    #[test]
    fn spelling_does_not_make_a_disagreement() {
        for (expected, answered) in [(" Bug.", "bug"), ("TRUE", "yes"), ("0", "no"), ("3,50", "3.5"), ("a\r\nb", "a b")]
        {
            assert!(agree(expected, answered), "{expected}");
        }
        for (expected, answered) in [("bug", "bugs"), ("true", "no"), ("1,000", "1"), ("maybe", "unknown")] {
            assert!(!agree(expected, answered), "{expected}");
        }
    }
}
