//! One line for each column of a table, with the paths inside it indented below.

use crate::data::value::{Value, clip, quoted, rounded};
use crate::data::{Column, Counts, Type, identifier};
use std::fmt::Write;

/// A name is shown whole up to here, since a query must spell it.
const NAME_BYTES: usize = 200;
const VALUE_BYTES: usize = 40;
/// A number or date is worth naming if more than one value in so many is that.
const COMMON_NUMBER: u64 = 20;
/// Of an object whose keys are ids, these few stand for all.
const EXAMPLE_KEYS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Full,
    Brief,
    /// And types.
    Names,
}

pub struct Line {
    /// 0 for a column.
    pub depth: usize,
    pub text: String,
}

pub fn lines(columns: &[Column], detail: Detail) -> Vec<Line> {
    let mut lines = Vec::new();
    columns.iter().for_each(|column| push(&mut lines, column, &identifier(&clip(&column.name, NAME_BYTES)), 0, detail));
    lines
}

fn push(lines: &mut Vec<Line>, column: &Column, name: &str, depth: usize, detail: Detail) {
    let nested = &column.nested;
    let mut text = format!("{}{} {}", " ".repeat(depth), name.replace(['\n', '\t'], " "), column.kind.name());
    if detail != Detail::Names {
        figures(&mut text, column, detail);
    }
    if let Some(written) = &column.written {
        let _ = write!(text, "; in the file written like {}", quoted(written));
    }
    // One value can't be misordered.
    if let Some(warning) = column.warning.as_ref().filter(|_| column.counts.distinct > 1) {
        let _ = write!(text, "; CAUTION: {warning}");
    }
    if nested.has_more_keys {
        text += "; holds more than is listed";
    }
    lines.push(Line { depth, text: text + "\n" });

    // The items of an array of objects need no line of their own.
    let items = nested.items.as_deref();
    let records = items.filter(|items| items.kind == Type::Json(vec!["object"]) && !items.nested.has_more_keys);
    let listed = if nested.has_more_keys { EXAMPLE_KEYS } else { usize::MAX };
    let members = nested.members.iter().take(listed).map(|member| ("", member));
    for (step, member) in
        members.chain(records.iter().flat_map(|items| &items.nested.members).map(|member| ("[]", member)))
    {
        let name = format!("{step}.{}", identifier(&clip(&member.name, NAME_BYTES)));
        push(lines, member, &name, depth + 1, detail);
    }
    if let Some(items) = items.filter(|_| records.is_none()) {
        push(lines, items, "[]", depth + 1, detail);
    }
}

fn figures(text: &mut String, column: &Column, detail: Detail) {
    match column.nested.lengths {
        Some((shortest, longest)) if shortest < longest => drop(write!(text, " of {shortest} to {longest}")),
        Some((length, _)) => drop(write!(text, " of {length}")),
        None => {}
    }
    if column.nulls > 0 && column.values > 0 {
        let _ = write!(text, "; {} null", column.nulls);
    }
    let Counts { distinct, common, is_estimate } = &column.counts;
    let is_ordered = column.range.is_some();
    let few = match (detail, is_ordered) {
        (Detail::Full, false) => 16,
        (Detail::Full, true) | (_, false) => 6,
        (_, true) => 2,
    };
    let lists_all = !is_estimate && *distinct <= few;
    if let Some((low, high)) = column.range.as_ref().filter(|_| !lists_all) {
        let _ = write!(text, "; {low} to {high}");
    }
    if let Some(mean) = column.mean.filter(|_| *distinct > 1) {
        // Four decimals, so that an answer can be rounded to two.
        let whole_digits = mean.abs().log10().clamp(1.0, 10.0) as usize + 1;
        let _ = write!(text, "; mean {}", rounded(mean, whole_digits + 4));
    }
    let about = if *is_estimate { "~" } else { "" };
    let most = match (lists_all, detail, is_ordered) {
        (true, ..) => few as usize,
        (_, Detail::Full, false) => 3,
        (_, Detail::Full, true) | (_, _, false) => 1,
        (_, _, true) => 0,
    };
    let least = if is_ordered { column.values / COMMON_NUMBER } else { 0 };
    let listed = common.iter().take(most).filter(|(_, count)| lists_all || *count > least.max(1));
    let show = |(value, count): &(Value, u64)| format!("{} {about}{count}x", value.clipped(VALUE_BYTES));
    let listed = listed.map(show).collect::<Vec<_>>().join(", ");
    // An estimate is good for two digits.
    let distinct =
        if *is_estimate { distinct - distinct % 10_u64.pow(distinct.max(&10).ilog10() - 1) } else { *distinct };
    let _ = match (lists_all, listed.is_empty()) {
        (true, true) => Ok(()),
        (true, false) => write!(text, "; {listed}"),
        (false, false) => write!(text, "; {about}{distinct} distinct, top {listed}"),
        (false, true) => write!(text, "; {about}{distinct} distinct"),
    };
    if let (Some((example, _)), true) = (common.first(), listed.is_empty() && !is_ordered && column.is_nested) {
        let _ = write!(text, ", such as {}", example.clipped(VALUE_BYTES));
    }
}
