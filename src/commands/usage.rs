//! `--usage`: a chart on a terminal, stable lines in a pipe.

use super::caller::Caller;
use super::listing;
use crate::cli::Selection;
use crate::error::Result;
use crate::history::{DailyUsage, History};
use crate::json;
use crate::output::{self, ACCENT, paint, table};
use crate::text::{clip, reveal, visible_width};

pub fn run(caller: &Caller, selection: &Selection) -> Result<()> {
    let Some(history) = History::open_existing(caller.env)? else { return Ok(()) };
    let days = history.usage(&listing::filter(selection, caller.env))?;
    caller.print_styled(&if caller.presentation.json {
        days.iter().map(as_json).collect()
    } else if caller.env.stdout_is_terminal {
        as_chart(&days)
    } else {
        days.iter().map(as_line).collect()
    })
}

fn as_json(DailyUsage { day, model, exchanges, usage }: &DailyUsage) -> String {
    let usage = json::without_empty(serde_json::json!(usage));
    json::line(serde_json::json!({"day": day, "model": model, "exchanges": exchanges, "usage": usage}))
}

fn as_line(DailyUsage { day, model, exchanges, usage }: &DailyUsage) -> String {
    let tokens_in = usage.all_input_tokens();
    format!("{day}\t{}\t{exchanges}\t{tokens_in}\t{}\t{:.6}\n", reveal(model), usage.output_tokens, usage.cost_usd)
}

fn tokens(day: &DailyUsage) -> u64 {
    day.usage.all_input_tokens() + day.usage.output_tokens
}

fn as_chart(days: &[DailyUsage]) -> String {
    let Some(most) = days.iter().map(tokens).max() else { return String::new() };
    let width = output::size_of(rustix::stdio::stdout()).0;
    let mut rows = Vec::new();
    for day in days {
        let model = clip(&reveal(day.model.trim_start_matches("claude-")), width / 4);
        let date = if width < 60 { &day.day[5..] } else { &day.day };
        rows.push(vec![
            date.into(),
            model,
            tokens(day).to_string(),
            output::dollars(day.usage.cost_usd),
            String::new(),
        ]);
    }
    let all_tokens: u64 = days.iter().map(tokens).sum();
    let all_cost = output::dollars(days.iter().map(|day| day.usage.cost_usd).sum());
    rows.push(vec!["total".into(), String::new(), all_tokens.to_string(), all_cost, String::new()]);

    let headings = ["day", "model", ">tokens", ">cost", ""];
    let used = table::render(&headings, &rows).lines().map(visible_width).max().unwrap_or(0);
    let room = width.saturating_sub(used + 1).min(30);
    for (row, day) in rows.iter_mut().zip(days) {
        row[4] = paint(ACCENT, output::bar(tokens(day) as f64 / most as f64, room).trim_end_matches('░'));
    }
    table::render(&headings, &rows)
}
