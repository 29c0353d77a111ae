//! Whether a text is a table at all. Logs, prose and source have commas too.

use super::head::{Head, Hints};
use super::line::{Line, is_numeric};
use super::row::Flow;
use super::sample::{MAX_SAMPLE_ROWS, Sample};

/// Real tables have a few short or long rows, and a note at the end.
const MIN_EVEN_PERCENT: usize = 80;
const LOG_LEVELS: [&str; 7] = ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"];

/// Whether this opening is that of a table, and not of a log, prose, source or JSON.
pub fn is_table(opening: &str, flow: Flow) -> bool {
    let is_json = ["{", "[{", "[\"", "[[", "[\n"].iter().any(|start| opening.trim_start().starts_with(start));
    let found = if is_json { None } else { Head::with_sample(opening, flow, Hints::default(), &[]) };
    let Some((head, sample)) = found.filter(|(_, sample)| !sample.body().is_empty()) else { return false };
    if head.dialect.drawing.is_some() {
        return fills_its_text(&sample, opening);
    }
    let filled = share(&sample, |line| line.filled > 1);
    if sample.dialect.width < 2 || filled < 0.5 || sample.header > sample.body().len() {
        return false;
    }
    if head.header.is_some() && has_plain_names(sample.header()) {
        // Some programs leave out a row's empty last cells, or add a separator to it.
        let is_near = |line: &Line| line.width() > 1 && line.width() <= head.names.len() + 1;
        let is_ragged = head.names.len() > 3 && !sample.header().is_spaced && share(&sample, is_near) > 0.95;
        return is_ragged || sample.even_percent() >= MIN_EVEN_PERCENT;
    }
    let is_even = share(&sample, |line| line.width() == sample.dialect.width) * 100.0 >= MIN_EVEN_PERCENT as f32;
    is_even && share(&sample, |line| is_logged(line) || is_written(line)) < 0.5
}

fn share(sample: &Sample, is_counted: impl Fn(&Line) -> bool) -> f32 {
    sample.body().iter().filter(|line| is_counted(line)).count() as f32 / sample.body().len() as f32
}

/// A page of Markdown may open with a table, and go on about something else.
fn fills_its_text(sample: &Sample, opening: &str) -> bool {
    let drawn: usize = sample.lines.iter().map(|line| line.row.span.len()).sum();
    let read = sample.lines.get(MAX_SAMPLE_ROWS - 1).map_or(opening.len(), |last| last.row.span.end);
    let rules = 3 * sample.header().row.span.len();
    (drawn + rules) * 100 >= read * MIN_EVEN_PERCENT && sample.even_percent() >= MIN_EVEN_PERCENT
}

fn has_plain_names(header: &Line) -> bool {
    header.filled > 1
        && !header.texts.iter().any(|text| has_clock_time(text))
        && !is_logged(header)
        && !is_written(header)
}

/// A time inside a longer text, or a time and a level.
fn is_logged(line: &Line) -> bool {
    let has_level = |text: &String| text.split([' ', '[', ']', ':']).any(|word| LOG_LEVELS.contains(&word));
    let is_sentence = |text: &String| !is_numeric(text) && text.split(' ').count() > 1;
    let mut timed = line.texts.iter().filter(|text| has_clock_time(text)).peekable();
    // `10:00:00,123 started` has its comma inside the time.
    let has_milliseconds = line.texts.get(1).is_some_and(|text| text.find(' ') == Some(3) && is_numeric(&text[..3]));
    timed.peek().is_some() && (has_milliseconds || line.texts.iter().any(has_level) || timed.any(is_sentence))
}

/// A sentence or a statement: its separators are punctuation, or cut through brackets.
fn is_written(line: &Line) -> bool {
    let is_bare = |column: &usize| !line.row.cells[*column].is_quoted;
    let mut bare = (0..line.width()).filter(is_bare).map(|column| &line.texts[column]);
    let is_cut = |text: &String| text.matches(['(', '[', '{']).count() != text.matches([')', ']', '}']).count();
    let is_phrase = |text: &String| text.split(' ').count() > 3;
    bare.any(|text| is_cut(text) || (line.is_spaced && is_phrase(text))) || line.filled < 2
}

fn has_clock_time(text: &str) -> bool {
    crate::text::end_of_time(text).is_some()
}
