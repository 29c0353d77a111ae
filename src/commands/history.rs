//! `--last`, `--show` and `--forget`.

use super::caller::Caller;
use super::deliver;
use super::presenter::Presenter;
use crate::cli::Erasure;
use crate::engine::{self, envelope::Envelope};
use crate::error::{Error, Kind, Result};
use crate::history::{History, Mode};
use crate::inquiry::Which;
use crate::prompt::fence;
use crate::{daemon, output};

pub fn recall(caller: &Caller, which: Which, only_code: bool) -> Result<()> {
    let color = caller.settings()?.color;
    let mut exchange = which.find(caller.env, "--show")?;
    if let Some(error) = &exchange.error {
        let after = if exchange.mode == Mode::Each { format!(" after {}", exchange.answer) } else { String::new() };
        return Err(Error::new(Kind::Incomplete, format!("that exchange has no answer{after}: {error}")));
    }
    let advice = engine::advise_on_recall(&exchange, exchange.answer_masked, &Presenter::for_notes(caller.env));
    if only_code {
        exchange.answer = fence::first_block(&exchange.answer)?.code;
    }
    if caller.presentation.json {
        output::print(Envelope { advice, ..Envelope::of_stored(exchange) }.line())
    } else if only_code {
        deliver::print_text(caller, color, &exchange.answer, true)
    } else {
        deliver::print_text(caller, color, &exchange.full_answer(), exchange.answer_is_json)
    }
}

/// Nothing is erased unless every id exists.
pub fn forget(caller: &Caller, erasure: Erasure) -> Result<()> {
    let Erasure::Ids(ids) = erasure else {
        daemon::forget(caller.env, None);
        return History::open_existing(caller.env)?.map_or(Ok(()), |history| history.forget_all());
    };
    let mut exchanges = Vec::new();
    for id in ids {
        exchanges.push(Which::Id(id).find(caller.env, "--forget")?);
    }
    let nonces: Vec<String> = exchanges.iter().map(|exchange| exchange.nonce.clone()).collect();
    daemon::forget(caller.env, Some(&nonces));
    History::open(caller.env)?.forget(&exchanges)
}
