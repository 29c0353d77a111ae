//! `--export`: a conversation as Markdown.

use super::caller::Caller;
use crate::error::Result;
use crate::history::{Exchange, History};
use crate::inquiry::Which;
use crate::{output, text};
use jiff::Timestamp;

pub fn run(caller: &Caller, which: Which) -> Result<()> {
    let last = which.find(caller.env, "--export")?;
    let conversation = History::open(caller.env)?.conversation(last.id.unwrap_or_default())?;
    let sections: Vec<String> = conversation.iter().map(section).collect();
    output::print(text::strip(&sections.join("\n")))
}

fn section(exchange: &Exchange) -> String {
    let time = Timestamp::from_millisecond(exchange.asked_at).unwrap_or_default();
    let mut paragraphs = vec![
        format!("## Question {}", exchange.id.unwrap_or_default()),
        format!("*{time:.0}*"),
        // A question is plain text, so none of it may act as Markdown.
        fenced("text", &exchange.question),
    ];
    match &exchange.input {
        Some(input) => paragraphs.extend(["Piped:".into(), fenced("text", input)]),
        None if exchange.piped => paragraphs.push("Content was piped, and is not stored.".into()),
        None => {}
    }
    if !exchange.files.is_empty() {
        let names: Vec<&str> = exchange.files.iter().map(|file| file.name.as_str()).collect();
        paragraphs.extend(["Attached:".into(), fenced("text", &names.join("\n"))]);
    }
    paragraphs.push(format!("## Answer from {}", exchange.model));
    paragraphs.push(match &exchange.error {
        Some(error) => format!("There was none:\n\n{}", fenced("text", error)),
        None if exchange.answer_is_json => fenced("json", &exchange.answer),
        None => exchange.full_answer(),
    });
    paragraphs.join("\n\n") + "\n"
}

fn fenced(language: &str, code: &str) -> String {
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end_matches('\n'))
}
