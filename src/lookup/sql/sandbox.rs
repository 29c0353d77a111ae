//! Running a stranger's query: it can only select, and only for so long and in so much memory.

use super::relation::Relation;
use super::results::Rows;
use super::virtual_table::Source;
use super::{functions, statistics};
use crate::data;
use crate::error::{Kind, Result};
use crate::stop::Stop;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, ffi};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub const TIME: Duration = Duration::from_secs(10);
pub const MEMORY: usize = 256 << 20;
/// Of one value. A JSON document on one line is a single value of `lines`.
const LONGEST_VALUE: i32 = 64 << 20;
/// How many of SQLite's instructions run between two looks at the limits.
const STEPS: i32 = 2000;
/// This many rows take some tenths of a second.
const QUICKLY_COPIED: u64 = 1_000_000;
/// SQLite's parser and planner recurse as deep as a query is nested.
const STACK: usize = 16 << 20;

/// SQLite counts memory only for the whole process, so queries take turns.
static TURN: Mutex<()> = Mutex::new(());

pub struct Answer {
    pub rows: Rows,
    pub notes: Vec<String>,
}

pub enum Failure {
    NotOneSelect,
    TooSlow,
    TooLarge,
    Other(String),
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        let (code, message) = match error {
            rusqlite::Error::MultipleStatement => return Self::NotOneSelect,
            rusqlite::Error::SqlInputError { error, msg, .. } => (Some(error.code), msg),
            other => (other.sqlite_error_code(), other.to_string()),
        };
        match code {
            Some(ErrorCode::AuthorizationForStatementDenied) => Self::NotOneSelect,
            // Nobody hears of an interruption for any other reason.
            Some(ErrorCode::OutOfMemory | ErrorCode::OperationInterrupted) => Self::TooLarge,
            _ => Self::Other(message),
        }
    }
}

/// While this lives, SQLite refuses memory past the limit. It catches what grows between two looks of the progress
/// handler. That stops a query a little earlier, so the history, which shares SQLite, still finds room.
struct Ceiling;

/// More than one while a query that was given up has yet to end.
static CEILINGS: Mutex<usize> = Mutex::new(0);

impl Ceiling {
    fn above(used: usize) -> Self {
        let mut ceilings = CEILINGS.lock().expect("nothing panics under it");
        *ceilings += 1;
        // SAFETY: takes and gives only numbers, from any thread.
        unsafe { ffi::sqlite3_hard_heap_limit64((used + MEMORY + MEMORY / 8) as i64) };
        Self
    }
}

impl Drop for Ceiling {
    fn drop(&mut self) {
        let mut ceilings = CEILINGS.lock().expect("nothing panics under it");
        *ceilings -= 1;
        if *ceilings == 0 {
            // SAFETY: as above. Setting the hard limit also set the soft one.
            unsafe {
                ffi::sqlite3_hard_heap_limit64(0);
                ffi::sqlite3_soft_heap_limit64(0);
            }
        }
    }
}

fn memory_in_sqlite() -> usize {
    // SAFETY: reads a counter.
    unsafe { ffi::sqlite3_memory_used() as usize }
}

/// The query has a thread of its own, since SQLite can't be interrupted inside a function such as `instr`.
pub fn run(
    query: &str,
    relations: &[Relation],
    budget: usize,
    stop: &Stop,
) -> Result<std::result::Result<Answer, Failure>> {
    let _turn = data::lock(&TURN, stop)?;
    let used_before = memory_in_sqlite();
    let ceiling = Ceiling::above(used_before);
    let (query, relations, given_up) = (query.to_string(), relations.to_vec(), Stop::never());
    let watch = Watch { given_up: given_up.clone(), most_memory: used_before + MEMORY, held_outside: Arc::default() };
    let work = move || {
        let outcome = answer(&query, relations, budget, watch);
        drop(ceiling);
        outcome
    };
    let outcome = stop.within(TIME).wait_for(std::thread::Builder::new().stack_size(STACK), work);
    given_up.cancel();
    stop.check()?;
    outcome.or_else(|error| if error.kind == Kind::Timeout { Ok(Err(Failure::TooSlow)) } else { Err(error) })
}

/// What the progress handler looks at.
struct Watch {
    given_up: Stop,
    most_memory: usize,
    /// By qq's own SQL functions.
    held_outside: Arc<AtomicUsize>,
}

fn open(watch: Watch) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    // SQLite unlinks such a file as it opens it, and gives it mode 0600.
    connection.execute_batch("PRAGMA temp_store = FILE; PRAGMA temp.journal_mode = OFF; PRAGMA threads = 1")?;
    // Otherwise a misspelt "column" would be a string, and its sum 0.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
    functions::register(&connection)?;
    statistics::register(&connection, &watch.held_outside)?;
    let is_over =
        move || watch.given_up.is_set() || memory_in_sqlite() + watch.held_outside.load(Relaxed) > watch.most_memory;
    connection.progress_handler(STEPS, Some(is_over))?;
    Ok(connection)
}

fn only_select(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => Authorization::Deny,
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
            Authorization::Allow
        }
        AuthAction::Pragma { pragma_name: "table_info", .. } => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn answer(query: &str, relations: Vec<Relation>, budget: usize, watch: Watch) -> std::result::Result<Answer, Failure> {
    let mut connection = open(watch)?;
    let sources = relations.into_iter().map(|relation| Source::register(relation, &connection));
    let sources: Vec<Arc<Source>> = sources.collect::<rusqlite::Result<_>>()?;
    let mut virtuals: Vec<&Arc<Source>> = sources.iter().collect();
    let rows = loop {
        connection.authorizer(Some(only_select))?;
        let outcome = select(&connection, query, budget);
        if !virtuals.iter().any(|source| source.usage().is_read_again) {
            break outcome?;
        }
        connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        // Perhaps only the other side of the join can be indexed, so that is copied too unless it is very large.
        let is_wanted = |source: &mut &Arc<Source>| {
            let usage = source.usage();
            usage.is_read_again || (!usage.join_columns.is_empty() && source.relation.estimated_rows() < QUICKLY_COPIED)
        };
        virtuals.extract_if(.., is_wanted).try_for_each(|source| copy(&connection, source))?;
    };
    let notes = sources.iter().filter(|source| source.usage().is_read);
    Ok(Answer { rows, notes: notes.flat_map(|source| source.relation.notes(&source.usage().columns)).collect() })
}

fn select(connection: &Connection, query: &str, budget: usize) -> std::result::Result<Rows, Failure> {
    let mut statement = connection.prepare(query)?;
    // VACUUM does not ask the authorizer until it runs.
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(Failure::NotOneSelect);
    }
    Ok(Rows::read(&mut statement, budget)?)
}

/// Puts a real table in front of the virtual one, with the columns that the query uses and an index for each join.
fn copy(connection: &Connection, source: &Source) -> rusqlite::Result<()> {
    let (name, columns) = (source.relation.name(), source.relation.columns());
    let usage = source.usage();
    let used = usage.columns.iter().chain(usage.columns.is_empty().then_some(&0));
    let used = used.map(|at| columns[*at].0.as_str()).collect::<Vec<_>>().join(", ");
    let mut script = format!("CREATE TEMP TABLE {name}({});", source.relation.definition());
    script += &format!("INSERT INTO temp.{name}({used}) SELECT {used} FROM main.{name};");
    for at in &usage.join_columns {
        script += &format!("CREATE INDEX temp.{name}_{at} ON {name}({});", columns[*at].0);
    }
    drop(usage);
    connection.execute_batch(&format!("{script} PRAGMA analysis_limit = 1000; ANALYZE temp.{name}"))
}
