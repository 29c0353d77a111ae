//! The overview of a table or of JSON records: its columns with their figures, and its first and last row.

mod columns;
#[cfg(test)]
mod tests;

use crate::data::value::{Value, clip};
use crate::data::{self, Column, Survey, Table, Tables};
use crate::error::Result;
use crate::input::{Kind, Text};
use crate::json;
use crate::stop::Stop;
use crate::text::counted;
use columns::{Detail, Line};
use std::sync::Arc;

/// The profile is sent again with every round, so past this size it lists fewer of the common values.
const USUAL_BYTES: usize = 1536;
/// Nor do the figures of a very wide table take more than this.
const FIGURE_BYTES: usize = 4096;
/// Of the JSON that lies around the tables.
const AROUND_BYTES: usize = 400;
/// Of a sample row, and of each value in it.
const ROW_BYTES: usize = 400;
const VALUE_BYTES: usize = 50;
/// A table with less room than this is only counted.
const LEAST_SHARE: usize = 320;
/// Room for saying what was left out.
const CUT_NOTE_BYTES: usize = 120;
/// Of a larger JSON log, only this much is read to name its columns.
const OPENING_BYTES: u64 = 1 << 20;

/// The profile of each table in that document, in at most `budget` bytes.
pub fn write(tables: &Tables, document: usize, budget: usize, stop: &Stop) -> Result<String> {
    let around =
        around(&tables.documents()[document].text, tables.in_document(document), AROUND_BYTES.min(budget / 8))?;
    let profiles = share(tables.in_document(document), budget.saturating_sub(around.len()), |table, room| {
        Ok(profile(table, &*table.survey(stop)?, room))
    })?;
    Ok(profiles + &around)
}

/// Only the names and types, for a table that the model has seen in some other way.
pub fn columns(tables: &Tables, document: usize, budget: usize, stop: &Stop) -> Result<String> {
    let source = &tables.documents()[document];
    let is_large_log = matches!(source.kind, Kind::JsonLog | Kind::JsonLines) && source.text.size() > OPENING_BYTES;
    share(tables.in_document(document), budget, |table, room| {
        let survey = match is_large_log {
            true => Arc::new(data::survey_opening(&source.text, OPENING_BYTES, stop)?),
            false => table.survey(stop)?,
        };
        let heading = heading(table, &survey, is_large_log.then_some("the first "));
        Ok(cut(table, &heading, &columns::lines(&survey.columns, Detail::Names), room))
    })
}

/// The largest table comes first, and may take what the others are unlikely to need.
fn share(tables: &[Arc<Table>], budget: usize, write: impl Fn(&Table, usize) -> Result<String>) -> Result<String> {
    let reserved = if tables.len() > 1 { CUT_NOTE_BYTES } else { 0 };
    let shown = tables.len().min((budget.saturating_sub(reserved) / LEAST_SHARE).max(1));
    let mut text = String::new();
    for (at, table) in tables[..shown].iter().enumerate() {
        let room = budget.saturating_sub(reserved + text.len());
        let later = shown - at - 1;
        text += &write(table, room - (room / (later + 1)).min(USUAL_BYTES) * later)?;
    }
    if let [first, .., last] | [first @ last] = &tables[shown..] {
        text +=
            &format!("[no room for the tables from {} to {}; SELECT * shows their columns]\n", first.name, last.name);
    }
    Ok(text)
}

/// `only` says which rows were surveyed, if not all.
fn heading(table: &Table, survey: &Survey, only: Option<&str>) -> String {
    let place = match &table.place {
        Some(place) if place.path.is_empty() => " (JSON values, one after another)".into(),
        Some(place) if place.is_keyed => format!(" (the members of the JSON object {})", clip(&place.path, 100)),
        Some(place) => format!(" (the JSON array {})", clip(&place.path, 100)),
        None if table.is_json() => " (JSON Lines)".into(),
        None => table
            .separator()
            .map(|mark| format!(" (separator {})", json::string(&mark.to_string())))
            .unwrap_or_default(),
    };
    let (rows, columns) = (counted(survey.rows, "row"), counted(survey.columns.len(), "column"));
    let mut heading = format!("Table {}{place}: {}{rows}, {columns}\n", table.name, only.unwrap_or_default());
    survey.notes.iter().for_each(|note| heading += &format!("Note: {note}\n"));
    heading
}

/// In as much detail as fits. Names come before figures, since a query needs them and can find the rest.
fn profile(table: &Table, survey: &Survey, budget: usize) -> String {
    let mut heading = heading(table, survey, None);
    let mut rows = ends(survey);
    let [full, brief, mut lines] =
        [Detail::Full, Detail::Brief, Detail::Names].map(|detail| columns::lines(&survey.columns, detail));
    let most = budget.min(heading.len() + size(&lines) + rows.len() + FIGURE_BYTES);
    for (lines, room) in [(&full, USUAL_BYTES.min(budget)), (&brief, most)] {
        if heading.len() + size(lines) + rows.len() <= room {
            return cut(table, &heading, lines, room) + &rows;
        }
    }
    if rows.len() * 4 > budget {
        heading += "[no room for rows]\n";
        rows.clear();
    }
    heading += "[no room for all figures; query them]\n";
    let mut used = heading.len() + size(&lines) + rows.len();
    for at in shallowest_first(&lines) {
        used += brief[at].text.len() - lines[at].text.len();
        if used > most {
            break;
        }
        lines[at].text.clone_from(&brief[at].text);
    }
    cut(table, &heading, &lines, budget - rows.len()) + &rows
}

fn size(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.text.len()).sum()
}

fn shallowest_first(lines: &[Line]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..lines.len()).collect();
    order.sort_by_key(|at| lines[*at].depth);
    order
}

/// Drops the deepest lines first, and of those the last.
fn cut(table: &Table, heading: &str, lines: &[Line], budget: usize) -> String {
    let room = if heading.len() + size(lines) <= budget { budget } else { budget.saturating_sub(CUT_NOTE_BYTES) };
    let mut text =
        if heading.len() <= room { heading.into() } else { format!("{}\n", clip(heading, room.saturating_sub(4))) };
    let mut order = shallowest_first(lines);
    let mut used = text.len();
    let fitting = order.iter().take_while(|at| {
        used += lines[**at].text.len();
        used <= room
    });
    let fitting = fitting.count();
    let (kept, dropped) = order.split_at_mut(fitting);
    kept.sort_unstable();
    kept.iter().for_each(|at| text += &lines[*at].text);
    let columns = dropped.iter().filter(|at| lines[**at].depth == 0).count();
    if columns > 0 {
        let query = format!("SELECT name FROM pragma_table_info('{}')", table.name);
        text += &format!("[no room for {}; {query} lists all]\n", counted(columns, "more column"));
    } else if !dropped.is_empty() {
        text += &format!("[no room for {}; json_tree lists them]\n", counted(dropped.len(), "nested path"));
    }
    text
}

/// The first row as a JSON object, with each value beside its name. The last needs no names unless it is mostly NULL.
fn ends(survey: &Survey) -> String {
    let named = |row: &[Value]| {
        let filled = survey.columns.iter().zip(row).filter(|(_, value)| **value != Value::Null);
        let name = |column: &Column| json::string(&clip(&column.name, VALUE_BYTES));
        format!(
            "{{{}}}",
            listed(filled.map(|(column, value)| format!("{}:{}", name(column), value.clipped(VALUE_BYTES))))
        )
    };
    let mut text = survey.ends.first().map(|row| format!("First row: {}\n", named(row))).unwrap_or_default();
    if let Some(row) = survey.ends.get(1) {
        let bare = format!("[{}]", listed(row.iter().map(|value| value.clipped(VALUE_BYTES).to_string())));
        let is_sparse = row.iter().filter(|value| **value == Value::Null).count() * 2 >= row.len();
        text += &format!("Last row: {}\n", if is_sparse { named(row) } else { bare });
    }
    text
}

fn listed(mut parts: impl Iterator<Item = String>) -> String {
    let mut list = parts.next().unwrap_or_default();
    for part in parts {
        if list.len() + part.len() > ROW_BYTES {
            return list + ",…";
        }
        list.extend([",", &part]);
    }
    list
}

/// A JSON document with each table's name in the place of its records. It often holds a total or a page number.
fn around(text: &Text, tables: &[Arc<Table>], budget: usize) -> Result<String> {
    /// Indentation can be most of a document.
    const READ_FOR_EACH_BYTE: u64 = 16;
    let mut places: Vec<_> =
        tables.iter().filter_map(|table| Some((&table.place.as_ref()?.span, &table.name))).collect();
    places.sort_by_key(|(span, _)| span.start);
    let (end, unnamed) = (text.size()..text.size(), String::new());
    let (mut around, mut from) = (String::new(), 0);
    for (span, name) in places.iter().copied().chain([(&end, &unnamed)]) {
        let until = span.start.min(from + budget as u64 * READ_FOR_EACH_BYTE);
        let between = json::on_one_line(&text.string(from..until)?).replace('\n', " ");
        around += &clip(&between, budget / (places.len() + 1).min(4));
        around += name;
        from = span.end;
    }
    if tables.len() == data::MAX_JSON_TABLES {
        around.insert_str(0, "(smaller lists, if any, were left out) ");
    }
    let says_more = !places.is_empty() && around.contains(':');
    Ok(if says_more { format!("The JSON around: {}\n", clip(&around, budget)) } else { String::new() })
}
