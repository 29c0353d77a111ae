//! `--history`: a table on a terminal, stable lines in a pipe.

use super::caller::Caller;
use crate::cli::Selection;
use crate::engine::envelope::Envelope;
use crate::environment::Environment;
use crate::error::{Exit, Result};
use crate::history::{self, Exchange, Filter, History, Listing, Terms};
use crate::output::{self, ACCENT, DIM, paint, table};
use crate::text::{clip, flatten, reveal, visible_width};
use crate::workspace::Place;
use jiff::Timestamp;

const MATCH: anstyle::Style = anstyle::AnsiColor::Red.on_default().bold();
/// How much of a question or an answer a line in a pipe holds.
const PIPED_WIDTH: usize = 200;

pub fn run(caller: &Caller, words: &str, selection: &Selection, limit: u32) -> Result<Exit> {
    let terms = Terms::new(words);
    let filter = filter(selection, caller.env);
    let Listing { exchanges, has_more, hits } = match History::open_existing(caller.env)? {
        None => Listing { exchanges: Vec::new(), has_more: false, hits: 0 },
        Some(history) if terms.is_empty() => history.list(&filter, limit)?,
        Some(history) => history.search(&terms, &filter, limit)?,
    };
    let is_search = !terms.is_empty();
    let hint = match &exchanges[..] {
        [only] if is_search && hits == 1 => Some(format!("qq --show {}", id(only))),
        _ => None,
    };
    if caller.presentation.json {
        let line = |exchange| Envelope { hint: hint.clone(), ..Envelope::of_stored(exchange) }.line();
        output::print(exchanges.into_iter().map(line).collect::<String>())?;
    } else {
        caller.print_styled(&match caller.env.stdout_is_terminal {
            true => as_table(&exchanges, &terms),
            false => exchanges.iter().map(|exchange| as_line(exchange, &terms)).collect(),
        })?;
        if let Some(hint) = hint {
            output::to_stderr(&format!("hint: {hint}\n"));
        }
    }
    if has_more {
        output::note(&format!("the list stops at {limit}; raise --limit to see more"));
    }
    Ok(if is_search && hits == 0 { Exit::No } else { Exit::Success })
}

pub fn filter(selection: &Selection, env: &Environment) -> Filter {
    let workspace = selection.only_here.then(|| Place::here(env).root);
    Filter { since: selection.since.unwrap_or(i64::MIN), workspace }
}

/// Recent ids with their questions, for completion.
pub fn ids(env: &Environment) -> Result<Vec<String>> {
    let Some(history) = History::open_existing(env)? else { return Ok(Vec::new()) };
    let line = |exchange: &Exchange| format!("{}\t{}", id(exchange), clip(&flatten(&exchange.question), 60));
    Ok(history.list(&Filter::default(), 30)?.exchanges.iter().map(line).collect())
}

fn id(exchange: &Exchange) -> i64 {
    exchange.id.unwrap_or_default()
}

fn outcome(exchange: &Exchange) -> String {
    match &exchange.error {
        None => exchange.full_answer(),
        Some(error) if exchange.answer.is_empty() => format!("failed: {error}"),
        Some(error) => format!("failed after {}: {error}", exchange.answer),
    }
}

fn as_line(exchange: &Exchange, terms: &Terms) -> String {
    let time = Timestamp::from_millisecond(exchange.asked_at).unwrap_or_default();
    let question = excerpt(&exchange.question, terms, PIPED_WIDTH);
    let answer = excerpt(&outcome(exchange), terms, PIPED_WIDTH);
    format!("{}\t{time:.0}\t{}\t{question}\t{answer}\n", id(exchange), exchange.mode.name())
}

fn as_table(found: &[Exchange], terms: &Terms) -> String {
    let Some(widest_id) = found.iter().map(|exchange| id(exchange).to_string().len().max(2)).max() else {
        return String::new();
    };
    let room = output::size_of(rustix::stdio::stdout()).0.saturating_sub(widest_id + 9).max(10);
    let side_by_side = room >= 50;
    let question_width = if side_by_side { room * 9 / 20 } else { room };
    let mut rows = Vec::new();
    for exchange in found {
        let age = output::span((history::now() - exchange.asked_at).max(0) as u64 / 1000);
        let question = excerpt(&exchange.question, terms, question_width);
        let mut row = vec![paint(ACCENT, &id(exchange).to_string()), paint(DIM, &age), question];
        if side_by_side {
            row.push(excerpt(&outcome(exchange), terms, room - question_width - 2));
            rows.push(row);
        } else {
            rows.push(row);
            rows.push(vec![
                String::new(),
                String::new(),
                format!("→ {}", excerpt(&outcome(exchange), terms, room - 2)),
            ]);
        }
    }
    table::render(&[">id", ">age", "question", "answer"][..rows[0].len()], &rows)
}

/// One line of the text, from near its first match, with the matches highlighted.
fn excerpt(text: &str, terms: &Terms, width: usize) -> String {
    let flat = flatten(text);
    let end_of_first_match = terms.places_in(&flat).first().map_or(0, |place| place.end);
    let up_to_there: String = flat.chars().take(end_of_first_match).collect();
    let shown: String = if visible_width(&up_to_there) < width {
        flat.chars().take(width * 2).collect()
    } else {
        let rest = flat.chars().skip(end_of_first_match.saturating_sub(width / 2));
        "…".chars().chain(rest.take(width * 2)).collect()
    };
    highlight(&clip(&reveal(&shown), width), terms)
}

fn highlight(text: &str, terms: &Terms) -> String {
    let places = terms.places_in(text);
    let is_match = |at: usize| places.iter().any(|place| place.contains(&at));
    let characters: Vec<(bool, char)> =
        text.chars().enumerate().map(|(at, character)| (is_match(at), character)).collect();
    let mut styled = String::new();
    for run in characters.chunk_by(|a, b| a.0 == b.0) {
        let piece: String = run.iter().map(|(_, character)| character).collect();
        styled += &if run[0].0 { paint(MATCH, &piece) } else { piece };
    }
    styled
}
