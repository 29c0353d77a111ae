//! The tool `recall`.

use super::call::ToolCall;
use super::report::{MAX_ANSWER, MAX_LINE, ToolReport, shortened};
use crate::engine::advise_on_recall;
use crate::engine::envelope::Envelope;
use crate::error::{Error, Result};
use crate::history::{Exchange, Filter, History, Mode, Terms};
use crate::text::flatten;
use crate::workspace::{Place, Reach};
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_HITS: usize = 5;
/// Some of the best matches are failures, or about files beyond the reach.
const CANDIDATES: u32 = 100;

/// What an agent passes to `recall`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    query: String,
}

/// The best answers, best first.
#[derive(Default)]
struct Hits {
    exchanges: Vec<Exchange>,
    has_more: bool,
}

pub fn run(call: &ToolCall, arguments: Arguments) -> Result<ToolReport> {
    let terms = Terms::new(&arguments.query);
    if terms.is_empty() {
        return Err(Error::usage("bad arguments: the query is empty"));
    }
    let mut report = call.report_here(Envelope::default());
    let Hits { exchanges, has_more } = match History::open_existing(&call.env)? {
        Some(history) => search(&history, &terms, &report.envelope.exchange.place, call.reach()?)?,
        None => Hits::default(),
    };
    if let [Exchange { id: Some(id), .. }] = &exchanges[..]
        && !has_more
        && !asks_why_or_how(&arguments.query)
    {
        report.hint(&format!("to go on from this answer, call ask with follow_up: {id}"));
    }
    let room = MAX_ANSWER / exchanges.len().max(1);
    let found: Vec<ToolReport> = exchanges.into_iter().map(|exchange| report_on(exchange, room, call)).collect();
    report.is_cut = has_more || found.iter().any(|one| one.is_cut);
    report.text = Some(describe(&found, has_more));
    let results: Vec<Value> = found.into_iter().map(ToolReport::into_structured).collect();
    report.fields = json!({"results": results, "has_more": has_more});
    report.envelope.exchange.duration_ms = call.env.elapsed_ms();
    Ok(report)
}

fn search(history: &History, terms: &Terms, place: &Place, reach: &Reach) -> Result<Hits> {
    let filter = Filter { since: i64::MIN, workspace: Some(place.root.clone()) };
    let listing = history.search(terms, &filter, CANDIDATES)?;
    let mut hits = Hits { exchanges: Vec::new(), has_more: listing.has_more };
    for exchange in listing.exchanges {
        let has_answer = exchange.error.is_none() && exchange.mode != Mode::Each;
        if !has_answer || !history.stays_within(exchange.id.unwrap_or_default(), place, reach)? {
            continue;
        }
        if hits.exchanges.len() == MAX_HITS {
            hits.has_more = true;
            break;
        }
        hits.exchanges.push(exchange);
    }
    Ok(hits)
}

/// Such a query wants an explanation, and has it in the answer that was found.
fn asks_why_or_how(query: &str) -> bool {
    let mut words = query.split(|character: char| !character.is_alphanumeric());
    words.any(|word| word.eq_ignore_ascii_case("why") || word.eq_ignore_ascii_case("how"))
}

fn report_on(exchange: Exchange, room: usize, call: &ToolCall) -> ToolReport {
    let advice = advise_on_recall(&exchange, false, call);
    let mut report = ToolReport::new(Envelope { advice, ..Envelope::of_stored(exchange) });
    report.cut_answer_to(room);
    report.text = Some(report.envelope.exchange.full_answer());
    report
}

fn describe(found: &[ToolReport], has_more: bool) -> String {
    let mut paragraphs: Vec<String> = found.iter().map(describe_one).collect();
    if has_more {
        paragraphs.push("more match than are shown; add a word to the query".into());
    } else if found.is_empty() {
        paragraphs.push("no stored answer matches".into());
    }
    paragraphs.join("\n\n")
}

fn describe_one(found: &ToolReport) -> String {
    let exchange = &found.envelope.exchange;
    let question = shortened(&flatten(&exchange.question), MAX_LINE);
    format!("[id {}] {question}\n{}", exchange.id.unwrap_or_default(), found.text())
}
