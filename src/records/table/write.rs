//! Adding cells to a row, around its original text.

use crate::records::members;
use crate::records::top::Top;
use crate::records::units::Units;
use crate::table::names::Taken;
use crate::table::{Drawing, Flow, Head, Quoting, Row, RowKind, SEPARATORS, is_rule};
use crate::{json, text};

/// All above the first row, with these names added to the header.
pub fn top(top: &Top, units: Units, added: &[String]) -> String {
    let mut taken = Taken::new(top.head.names.iter().map(String::as_str));
    let names: Vec<String> = added.iter().map(|name| json::string(&taken.claim(name))).collect();
    let titles = units.decode(&top.titles).0;
    let is_border = |line: &str| top.head.dialect.drawing.is_some() && is_rule(line.trim_end());
    let title = |line: &str| if is_border(line) { row(top, line, &names, added) } else { line.into() };
    let below = [&top.header, &top.rule].map(|bytes| row(top, &units.decode(bytes).0, &names, added));
    titles.split_inclusive('\n').map(title).chain(below).collect()
}

/// The row with a cell for each JSON value. `names` are those of the added columns.
pub fn row(top: &Top, written: &str, values: &[String], names: &[String]) -> String {
    let mut row = Row::default();
    if written.trim_matches([' ', '\r', '\n']).is_empty()
        || !top.head.dialect.read_row(written, 0, Flow::Ended, &mut row)
    {
        return written.into();
    }
    let (body, line_end) = written.split_at(written.trim_end_matches(['\r', '\n']).len());
    let body = match top.head.dialect.drawing {
        Some(drawing) if is_rule(body) && row.kind != RowKind::Cells || body == top.rule_text => {
            longer_rule(body, drawing, names)
        }
        _ if row.kind == RowKind::Decoration => body.into(),
        Some(drawing) => drawn(top, drawing, body, &row, values, names),
        None => separated(&top.head, body, &row, values),
    };
    body + line_end
}

/// The added cells stand under their names: a short row is padded, and the surplus cells of a long one follow them.
fn separated(head: &Head, body: &str, row: &Row, values: &[String]) -> String {
    let separator = separator(head);
    let headed = &row.cells[..row.cells.len().min(head.names.len())];
    let last = &headed[headed.len() - 1];
    let (before, surplus) = body.split_at(last.span.end.min(body.len()));
    // Left open, a quote would swallow the rows below and their answers.
    let closing = |is_last: bool| if is_last && row.opens_quote(body) { "\"" } else { "" };
    // Once the table has a separator, its only cell must not be read otherwise.
    let needs_quotes = before.contains(separator) || before.trim_start().starts_with('"');
    let mut written = match head.dialect.separator {
        None if row.kind == RowKind::Cells && !last.is_quoted && needs_quotes => quoted(before, head),
        _ => format!("{before}{}", closing(surplus.is_empty())),
    };
    written.extend(std::iter::repeat_n(separator, head.names.len() - headed.len()));
    for value in values {
        written.push(separator);
        let text = cell(value, head);
        // Some spreadsheets split at several separators at once.
        let is_special =
            |mark: char| SEPARATORS.map(char::from).contains(&mark) || "\"\n".contains(mark) || mark == separator;
        let is_plain = !text.contains(is_special) && text.trim() == text && head.dialect.quoting == Quoting::Doubled;
        let is_word = text.chars().all(char::is_alphanumeric);
        written += &if is_plain || is_word || is_decimal(value, head) { text } else { quoted(&text, head) };
    }
    written + surplus + closing(!surplus.is_empty())
}

/// A table of one column has none yet. Where commas are decimal, spreadsheets use semicolons.
fn separator(head: &Head) -> char {
    head.dialect.separator.map_or(if head.has_decimal_commas { ';' } else { ',' }, char::from)
}

fn quoted(text: &str, head: &Head) -> String {
    match head.dialect.quoting {
        Quoting::Backslash => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        Quoting::Single => format!("'{}'", text.replace('\'', "''")),
        Quoting::Doubled | Quoting::Loose | Quoting::None => format!("\"{}\"", text.replace('"', "\"\"")),
    }
}

/// A drawn cell has no quotes, so an answer is put on one line, and a bar in it must not end it.
fn drawn(top: &Top, drawing: Drawing, body: &str, row: &Row, values: &[String], names: &[String]) -> String {
    let bar = drawing.bar;
    let added = |values: &[String]| -> String {
        let one = |(value, name): (&String, &String)| {
            let text = text::flatten(&cell(value, &top.head));
            let text = if drawing.is_markdown {
                text.replace('\\', "\\\\").replace(bar, "\\|")
            } else {
                text.replace(bar, "¦")
            };
            format!("{bar} {text:0$} ", name.chars().count())
        };
        values.iter().zip(names).map(one).collect()
    };
    let missing = format!("{bar} ").repeat(top.head.names.len().saturating_sub(row.cells.len()));
    if drawing.has_edges || drawing.is_markdown {
        let last = &row.cells[row.cells.len().min(top.head.names.len()) - 1];
        let (before, after) = body.split_at(last.span.end);
        let space = if before.ends_with(' ') { "" } else { " " };
        return format!("{before}{space}{missing}{}{after}", added(values)).trim_end().into();
    }
    // psql pads no last column, and puts the further lines of a row below its first.
    let line = |(at, line): (usize, &str)| {
        let padding = " ".repeat(text::visible_width(&top.rule_text).saturating_sub(text::visible_width(line)));
        let space = if padding.is_empty() && !line.ends_with([' ', '+']) { " " } else { "" };
        let cells = if at == 0 { added(values) } else { added(&vec!["null".into(); values.len()]) };
        format!("{line}{padding}{space}{missing}{cells}").trim_end().to_string()
    };
    body.lines().enumerate().map(line).collect::<Vec<_>>().join("\n")
}

fn longer_rule(rule: &str, drawing: Drawing, names: &[String]) -> String {
    let rule = rule.trim_end();
    let edge = if drawing.has_edges { rule.char_indices().last().map_or(0, |(at, _)| at) } else { rule.len() };
    let (strokes, edge) = rule.split_at(edge);
    let stroke = strokes.chars().rfind(|mark| !": ".contains(*mark)).unwrap_or('-');
    let usual_joint = if drawing.is_markdown { '|' } else { '+' };
    let joint = strokes.trim_start().chars().skip(1).find(|mark| *mark != stroke && !": ".contains(*mark));
    let part = |name: &String| {
        format!("{}{}", joint.unwrap_or(usual_joint), stroke.to_string().repeat(name.chars().count() + 2))
    };
    format!("{strokes}{}{edge}", names.iter().map(part).collect::<String>())
}

/// A spreadsheet that writes 12,5 reads 12.5 as a date.
fn is_decimal(value: &str, head: &Head) -> bool {
    head.has_decimal_commas && is_number(value)
}

/// The text of an added cell, which starts no formula.
fn cell(value: &str, head: &Head) -> String {
    let text = match value {
        "null" => String::new(),
        number if is_decimal(number, head) => number.replace('.', ","),
        other => text::strip(&members::plain(other)),
    };
    if could_be_formula(&text) { format!("'{text}") } else { text }
}

fn could_be_formula(text: &str) -> bool {
    let starts = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    text.starts_with('\t') || (text.trim_start().starts_with(starts) && !is_number(text))
}

/// With a sign, a point or a comma, an exponent or a percent sign, but not `-inf`.
fn is_number(text: &str) -> bool {
    let digits = text.strip_suffix('%').unwrap_or(text).replace([',', '.'], "");
    digits.ends_with(|last: char| last.is_ascii_digit()) && digits.parse::<f64>().is_ok()
}
