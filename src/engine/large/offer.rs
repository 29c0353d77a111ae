//! Which look-ups the model is told of: all after an overview, and else those that count, if there is much to count.

use super::overviews::Viewed;
use super::shown::Shown;
use crate::data::Tables;
use crate::engine::run::Run;
use crate::error::Result;
use crate::lookup::{self, LookUp};
use crate::model::Content;
use crate::overview::plan::View;
use crate::overview::profile;

/// A model can count this many rows of a table by eye, and this many lines of a log.
const ROWS_BY_EYE: u64 = 20;
const LINES_BY_EYE: u64 = 200;
/// For the names and types of one document's columns.
const COLUMNS_BYTES: usize = 2 << 10;
/// More documents with tables than this are a repository's fixtures and settings, which nobody queries.
const MAX_WITH_COLUMNS: usize = 16;

#[derive(Default)]
pub struct Offer {
    pub look_ups: Vec<&'static LookUp>,
    /// What SQL calls the tables and columns that have no profile in this turn.
    pub columns: Option<Content>,
}

/// `shown` are the tables' documents, of which the last are `new` in this turn.
pub fn choose(run: Run, shown: &[Shown], new: &[Viewed], tables: &Tables) -> Result<Offer> {
    let sql = if tables.all().is_empty() { &lookup::SQL_ON_LINES } else { &lookup::SQL };
    let look_ups = if !shown.iter().all(Shown::is_whole) {
        lookup::ALL.map(|look_up| if look_up.verb == sql.verb { sql } else { look_up }).to_vec()
    } else if !run.gateway.is_claude() {
        // A small model can't be trusted to look things up.
        Vec::new()
    } else if has_long_log(shown)? {
        vec![sql, &lookup::GREP]
    } else if has_long_table(run, tables)? {
        vec![sql]
    } else {
        Vec::new()
    };
    if look_ups.is_empty() {
        return Ok(Offer::default());
    }
    Ok(Offer { look_ups, columns: columns(run, shown.len() - new.len(), new, tables)? })
}

fn has_long_log(shown: &[Shown]) -> Result<bool> {
    for Shown { document, .. } in shown {
        if document.kind.is_log() && document.text.count_lines()? > LINES_BY_EYE {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_long_table(run: Run, tables: &Tables) -> Result<bool> {
    for index in (0..tables.documents().len()).filter(|index| tables.is_mostly_records(*index)) {
        if tables.rows(index, &run.stop())? > ROWS_BY_EYE {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The `earlier` documents of a conversation are named again, since a table's name moves up when one before it is gone.
fn columns(run: Run, earlier: usize, new: &[Viewed], tables: &Tables) -> Result<Option<Content>> {
    let unprofiled = new.iter().filter(|one| matches!(one.view, View::Whole | View::Digest)).map(|one| one.index);
    let wanted: Vec<usize> = (0..earlier).chain(unprofiled).filter(|index| tables.is_mostly_records(*index)).collect();
    if wanted.is_empty() || wanted.len() > MAX_WITH_COLUMNS {
        return Ok(None);
    }
    let mut text = String::new();
    for index in wanted {
        if tables.documents().len() > 1 {
            text += &format!("== {}\n", tables.documents()[index].title());
        }
        text += profile::columns(tables, index, COLUMNS_BYTES, &run.stop())?.trim_end();
        text.push('\n');
    }
    let name = if earlier > 0 { "the tables for SQL, by their names from now on" } else { "the tables for SQL" };
    Ok(Some(Content::text(Some(name.into()), text)))
}
