//! An exchange as a row of the table `exchanges`, and back.

use super::{Exchange, Mode, Options};
use crate::model::{Coverage, Usage};
use crate::secrets::mask;
use crate::workspace::Place;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use std::borrow::Cow;

/// How the column `coverage` spells each.
pub const COVERAGES: [(Coverage, &str); 7] = [
    (Coverage::Whole, "whole"),
    (Coverage::Truncated, "truncated"),
    (Coverage::Split, "split"),
    (Coverage::Digested, "digested"),
    (Coverage::Profile, "profile"),
    (Coverage::Text, "text"),
    (Coverage::Passages, "passages"),
];

/// Each column but the id, with its value.
pub struct Row(Vec<(&'static str, Value)>);

impl Row {
    /// Secrets are masked on the way in, so no other code has to remember it.
    pub fn of(exchange: &Exchange) -> Self {
        let Exchange { usage, place, .. } = exchange;
        let question = mask(&exchange.question);
        let answer = mask(&exchange.answer);
        let question_masked = exchange.question_masked || matches!(question, Cow::Owned(_));
        let answer_masked = exchange.answer_masked || matches!(answer, Cow::Owned(_));
        let coverage = COVERAGES.iter().find(|(coverage, _)| *coverage == exchange.coverage);
        Self(vec![
            ("asked_at", exchange.asked_at.into()),
            ("mode", exchange.mode.name().to_string().into()),
            ("model", exchange.model.clone().into()),
            ("input_tokens", (usage.input_tokens as i64).into()),
            ("output_tokens", (usage.output_tokens as i64).into()),
            ("cache_read_tokens", (usage.cache_read_input_tokens as i64).into()),
            ("cache_write_tokens", (usage.cache_creation_input_tokens as i64).into()),
            ("cost_usd", usage.cost_usd.into()),
            ("duration_ms", (exchange.duration_ms as i64).into()),
            ("workspace_root", place.root.clone().into()),
            ("worktree", place.worktree.clone().into()),
            ("branch", place.branch.clone().into()),
            ("head", place.head.clone().into()),
            ("main_tip", place.main_tip.clone().into()),
            ("terminal", exchange.terminal.into()),
            ("profile", exchange.profile.clone().into()),
            ("options", options_as_json(&exchange.options).into()),
            ("parent_id", exchange.parent_id.into()),
            ("nonce", exchange.nonce.clone().into()),
            ("scene", exchange.head.clone().into()),
            ("piped", exchange.piped.into()),
            ("truncated", (exchange.coverage == Coverage::Truncated).into()),
            ("coverage", coverage.map(|(_, name)| name.to_string()).into()),
            ("cached", exchange.cached.into()),
            ("question_masked", question_masked.into()),
            ("answer_masked", answer_masked.into()),
            ("answer_is_json", exchange.answer_is_json.into()),
            ("files", serde_json::json!(exchange.files).to_string().into()),
            ("verdict", exchange.verdict.clone().into()),
            ("error", masked(&exchange.error).into()),
            ("question", question.into_owned().into()),
            ("answer", answer.into_owned().into()),
            ("input", masked(&exchange.input).into()),
        ])
    }

    pub fn insert(&self, db: &Connection) -> rusqlite::Result<i64> {
        db.prepare_cached(&self.insert_sql())?.insert(params_from_iter(self.values()))
    }

    /// Compiles the insert ahead of the answer, which then need not wait for that.
    pub fn prepare_insert(db: &Connection) -> rusqlite::Result<()> {
        db.prepare_cached(&Self::of(&Exchange::default()).insert_sql()).map(drop)
    }

    /// False if there is no such row.
    pub fn update(&self, db: &Connection, id: i64) -> rusqlite::Result<bool> {
        let sql = format!("UPDATE exchanges SET ({}) = ({}) WHERE id = ?", self.names(), self.marks());
        let id = Value::from(id);
        Ok(db.prepare_cached(&sql)?.execute(params_from_iter(self.values().chain([&id])))? > 0)
    }

    fn insert_sql(&self) -> String {
        format!("INSERT INTO exchanges ({}) VALUES ({})", self.names(), self.marks())
    }

    fn names(&self) -> String {
        self.0.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(",")
    }

    fn marks(&self) -> String {
        vec!["?"; self.0.len()].join(",")
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }
}

fn masked(text: &Option<String>) -> Option<String> {
    text.as_deref().map(|text| mask(text).into_owned())
}

/// Without the options that were not given, which are most.
fn options_as_json(options: &Options) -> String {
    let mut json = serde_json::json!(Options { system: masked(&options.system), ..options.clone() });
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    json.to_string()
}

pub fn read_exchange(row: &rusqlite::Row) -> rusqlite::Result<Exchange> {
    Ok(Exchange {
        id: row.get("id")?,
        asked_at: row.get("asked_at")?,
        mode: Mode::named(row.get_ref("mode")?.as_str()?).unwrap_or_default(),
        question: row.get("question")?,
        answer: row.get("answer")?,
        verdict: row.get("verdict")?,
        error: row.get("error")?,
        model: row.get("model")?,
        usage: read_usage(row)?,
        duration_ms: row.get::<_, i64>("duration_ms")? as u64,
        place: Place {
            root: row.get("workspace_root")?,
            worktree: row.get("worktree")?,
            branch: row.get("branch")?,
            head: row.get("head")?,
            main_branch: None,
            main_tip: row.get("main_tip")?,
        },
        terminal: row.get("terminal")?,
        profile: row.get("profile")?,
        options: serde_json::from_str(row.get_ref("options")?.as_str()?).unwrap_or_default(),
        parent_id: row.get("parent_id")?,
        nonce: row.get("nonce")?,
        head: row.get("scene")?,
        piped: row.get("piped")?,
        input: row.get("input")?,
        files: serde_json::from_str(row.get_ref("files")?.as_str()?).unwrap_or_default(),
        coverage: read_coverage(row)?,
        cached: row.get("cached")?,
        question_masked: row.get("question_masked")?,
        answer_masked: row.get("answer_masked")?,
        answer_is_json: row.get("answer_is_json")?,
    })
}

fn read_coverage(row: &rusqlite::Row) -> rusqlite::Result<Coverage> {
    // Format 1 knew only this column.
    if row.get("truncated")? {
        return Ok(Coverage::Truncated);
    }
    let stored = row.get_ref("coverage")?.as_str_or_null()?;
    let known = COVERAGES.iter().find(|(_, name)| Some(*name) == stored);
    Ok(known.map_or(Coverage::Whole, |(coverage, _)| *coverage))
}

pub fn read_usage(row: &rusqlite::Row) -> rusqlite::Result<Usage> {
    let count = |column| row.get::<_, i64>(column).map(|count| count as u64);
    Ok(Usage {
        input_tokens: count("input_tokens")?,
        output_tokens: count("output_tokens")?,
        cache_read_input_tokens: count("cache_read_tokens")?,
        cache_creation_input_tokens: count("cache_write_tokens")?,
        cost_usd: row.get("cost_usd")?,
    })
}
