//! The outline of a few documents: their headings or definitions, with line numbers.

use super::excerpt::title;
use super::layout::Section;
use super::mark::TABLE;
use super::marker::Style;
use super::scan::Scan;
use crate::error::Result;
use crate::input::Document;
use crate::json;
use crate::text::{clip, counted, flatten, within};
use serde::de::IgnoredAny;
use std::collections::{BTreeMap, HashSet};

const LABEL_WIDTH: usize = 70;
/// Of a level that has more sections, only this many are read, since far fewer can be shown.
const MAX_READ: usize = 2000;
/// Room for the line that says what is left out.
const NOTE: usize = 40;
/// Parsing more JSON than this for its keys would be noticed.
const MAX_PARSED: usize = 32 << 20;

/// The outer levels first. Of the level at which the budget ends, it lists sections that are spread evenly.
pub fn headings(document: &Document, scan: &Scan, budget: usize) -> Result<String> {
    let title = title(document, scan);
    let mut levels: BTreeMap<u16, Vec<&Section>> = BTreeMap::new();
    for (index, section) in scan.layout.sections.iter().enumerate().filter(|(_, section)| section.level != TABLE) {
        levels.entry(if heads_page_of_figures(scan, index) { 0 } else { section.level }).or_default().push(section);
    }
    let Some(mut room) = budget.checked_sub(title.len() + NOTE) else { return Ok(String::new()) };
    if scan.style == Style::Json && levels.is_empty() {
        return Ok(title + &top_keys(document, room));
    }
    let mut listed = BTreeMap::new();
    // A page's running head is listed once.
    let mut seen = HashSet::new();
    for sections in levels.values() {
        let mut entries = Vec::new();
        for section in sections.iter().step_by(sections.len().div_ceil(MAX_READ)) {
            let label = flatten(&document.text.string(section.label.bytes.clone())?);
            let label = clip(label.trim_end_matches(['{', '[', ' ']), LABEL_WIDTH);
            let page = scan.layout.page_at(section.label.bytes.start);
            let page = page.map_or(String::new(), |(number, _)| format!(" (p. {number})"));
            let entry = format!("{} {label}{page}\n", section.label.line);
            if seen.insert(label) {
                entries.push((section.label.line, entry));
            }
        }
        let size: usize = entries.iter().map(|(_, entry)| entry.len()).sum();
        let (allowed, mut passed, mut spent) = (room, 0, 0);
        for (line, entry) in entries {
            passed += entry.len();
            if spent + entry.len() <= allowed.min(passed * allowed / size + entry.len() - 1) {
                spent += entry.len();
                listed.insert(line, entry);
            }
        }
        room -= spent;
        if size > allowed {
            break;
        }
    }
    let left_out = levels.values().map(Vec::len).sum::<usize>() - listed.len();
    let note = if left_out > 0 { format!("[{left_out} more not listed]\n") } else { String::new() };
    Ok(title + &listed.into_values().collect::<String>() + &note)
}

/// Whether this heading is at the top of a page, right above a table, as that of a balance sheet is.
fn heads_page_of_figures(scan: &Scan, index: usize) -> bool {
    const NEAR: u64 = 8;
    let sections = &scan.layout.sections;
    let label = &sections[index].label;
    let is_at_top = scan.layout.page_at(label.bytes.start).is_some_and(|(_, mark)| label.line <= mark.line + NEAR);
    is_at_top && sections.get(index + 1).is_some_and(|next| next.level == TABLE && next.label.line <= label.line + NEAR)
}

/// JSON on one line has no sections, so its outermost keys stand in for them.
fn top_keys(document: &Document, budget: usize) -> String {
    let parse = || serde_json::from_reader::<_, BTreeMap<String, IgnoredAny>>(document.text.reader()).ok();
    let Some(keys) = (document.size() <= MAX_PARSED).then(parse).flatten() else { return String::new() };
    let listed: Vec<String> = keys.keys().take(MAX_READ).map(|key| json::string(key)).collect();
    let line = format!("{}: {}", counted(keys.len(), "key"), listed.join(" "));
    if line.len() > budget { within(line, budget) + "…\n" } else { line + "\n" }
}
