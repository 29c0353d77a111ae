//! What a job comes to, and the exchange that is made from it.

use super::facts::{Advice, Facts};
use super::gateway::Tally;
use super::results::{Score, Summary};
use super::run::Run;
use crate::error::{Exit, Result};
use crate::history::Exchange;
use crate::model::Verdict;

/// All that a job leaves, whether it succeeded or failed.
pub struct Outcome {
    pub product: Result<Product>,
    /// As history has it, with placeholders. Without an id it was not recorded.
    pub exchange: Exchange,
    /// The question with its secrets.
    pub question: String,
    /// As the model wrote them.
    pub look_ups: Vec<String>,
    pub advice: Advice,
    pub tally: Tally,
    /// Under `--against`. A run that stopped early has it for the records that finished.
    pub score: Option<Score>,
}

/// What a job that succeeded gives.
pub enum Product {
    Answer(Answer),
    Judgement(Judgement),
    Records(Box<Summary>),
}

/// The complete reply to a single question.
pub struct Answer {
    /// For the user, with the secrets back in it.
    pub text: String,
    pub is_json: bool,
    /// For history, as the model wrote it.
    pub(super) with_placeholders: String,
}

/// What a gate decided.
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
    pub is_open: bool,
    /// stdin as it was read.
    pub bytes: Vec<u8>,
}

impl Product {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Answer(_) | Self::Judgement(Judgement { is_open: true, .. }) => Exit::Success,
            Self::Judgement(Judgement { verdict: Verdict::Unknown, .. }) => Exit::Undecided,
            Self::Judgement(_) => Exit::No,
            Self::Records(summary) => summary.counts.exit(),
        }
    }
}

pub(super) fn conclude(run: Run, facts: Facts, product: Result<Product>) -> Outcome {
    let mut exchange = exchange_so_far(run, &facts);
    match &product {
        Ok(Product::Answer(answer)) => {
            exchange.answer.clone_from(&answer.with_placeholders);
            exchange.answer_is_json = answer.is_json;
            exchange.verdict = verdict_of_recipe(run, answer);
        }
        Ok(Product::Judgement(judgement)) => {
            exchange.answer.clone_from(&judgement.reason);
            exchange.verdict = Some(judgement.verdict.word().into());
        }
        Ok(Product::Records(_)) => {}
        Err(error) => exchange.error = Some(error.message.clone()),
    }
    exchange.answer_masked = run.secrecy.stands_in(&exchange.answer);
    let tally = run.gateway.tally();
    if tally.has_asked() {
        exchange.id = run.journal.save(&exchange);
    }
    let Facts { question, look_ups, advice, score, .. } = facts;
    Outcome { product, exchange, question, look_ups, advice, tally, score }
}

/// The exchange without a result, but for the progress of a run over records.
pub(super) fn exchange_so_far(run: Run, facts: &Facts) -> Exchange {
    let tally = run.gateway.tally();
    let question = run.secrecy.hider().hide_known(&facts.hidden_question).into_owned();
    let blank = run.journal.blank_exchange();
    Exchange {
        question_masked: question != facts.question,
        question,
        answer: facts.progress.clone(),
        model: tally.model.unwrap_or(blank.model),
        usage: tally.usage,
        cached: tally.cache_hits > 0 && tally.requests == 0,
        piped: facts.was_piped,
        input: facts.kept_input.clone(),
        files: facts.files.clone(),
        coverage: facts.coverage,
        ..blank
    }
}

/// In its JSON form, a recipe that can be a gate gives a verdict too.
fn verdict_of_recipe(run: Run, answer: &Answer) -> Option<String> {
    run.job.built_in()?.gate_question?;
    let value: serde_json::Value = serde_json::from_str(&answer.text).ok()?;
    Some(value["verdict"].as_str()?.into())
}
