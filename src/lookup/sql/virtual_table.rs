//! A relation as a virtual table of SQLite. Nothing is imported: a thread reads the text while the query runs.

use super::relation::Relation;
use crate::data::value::Value;
use crate::data::{Batch, Batcher};
use crate::error::{Error, Kind};
use rusqlite::types::Null;
use rusqlite::vtab::{
    Context, Filters, IndexConstraintOp as Op, IndexInfo, Module, VTab, VTabConnection, VTabCursor, sqlite3_vtab,
    sqlite3_vtab_cursor,
};
use rusqlite::{Connection, Result};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_int};
use std::panic::AssertUnwindSafe;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard};

/// How many batches the reader may be ahead.
const READ_AHEAD: usize = 4;

/// A relation, and how one query uses it.
pub struct Source {
    pub relation: Relation,
    usage: Mutex<Usage>,
}

#[derive(Default)]
pub struct Usage {
    pub columns: BTreeSet<usize>,
    /// Those that are compared with another table's.
    pub join_columns: BTreeSet<usize>,
    pub is_read: bool,
    /// The query wants it again for each row of another. That fails, as SQLite indexes only real tables.
    pub is_read_again: bool,
}

impl Source {
    pub fn register(relation: Relation, connection: &Connection) -> Result<Arc<Self>> {
        const MODULE: Module<Table> = Module::eponymous_only_module();
        let source = Arc::new(Self { relation, usage: Mutex::default() });
        connection.create_module(source.relation.name(), &MODULE, Some(AssertUnwindSafe(source.clone())))?;
        Ok(source)
    }

    pub fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().expect("nothing panics under it")
    }

    /// SQLite gives a bit for each column, the last for all further ones.
    fn columns_in(&self, mask: u64) -> Vec<usize> {
        (0..self.relation.columns().len()).filter(|column| mask >> column.min(&63) & 1 == 1).collect()
    }
}

#[repr(C)]
struct Table {
    base: sqlite3_vtab,
    source: Arc<Source>,
}

// SAFETY: the pointers in `base` are SQLite's, which uses a connection from one thread at a time.
unsafe impl Send for Table {}

// SAFETY: it is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl VTab for Table {
    type Aux = AssertUnwindSafe<Arc<Source>>;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        source: Option<&Self::Aux>,
        _module: &str,
        _database: &str,
        _table: &str,
        _arguments: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let source = Arc::clone(source.expect("it is registered with one"));
        let definition = CString::new(format!("CREATE TABLE x({})", source.relation.definition()))?;
        Ok((definition.into(), Self { base: sqlite3_vtab::default(), source }))
    }

    fn best_index(&self, plan: &mut IndexInfo) -> Result<bool> {
        let rows = self.source.relation.estimated_rows().max(1);
        let mut usage = self.source.usage();
        usage.columns.extend(self.source.columns_in(plan.col_used()));
        for (at, constraint) in plan.constraints().enumerate() {
            let is_comparison = matches!(
                constraint.operator(),
                Op::SQLITE_INDEX_CONSTRAINT_EQ
                    | Op::SQLITE_INDEX_CONSTRAINT_GE
                    | Op::SQLITE_INDEX_CONSTRAINT_GT
                    | Op::SQLITE_INDEX_CONSTRAINT_LE
                    | Op::SQLITE_INDEX_CONSTRAINT_LT
                    | Op::SQLITE_INDEX_CONSTRAINT_IS
            );
            // The rowid is column -1, and only a literal has a value yet.
            if is_comparison && constraint.column() >= 0 && plan.rhs_value(at)?.is_none() {
                usage.join_columns.insert(constraint.column() as usize);
            }
        }
        plan.set_idx_str(&plan.col_used().to_string())?;
        plan.set_estimated_rows(rows as i64);
        plan.set_estimated_cost(rows as f64 * 10.0);
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        let (base, batches, batch, places) = Default::default();
        Ok(Cursor { base, source: &self.source, batches, batch, places, width: 0, row: 0, rowid: 0 })
    }
}

#[repr(C)]
struct Cursor<'a> {
    base: sqlite3_vtab_cursor,
    source: &'a Source,
    /// Dropping it ends the reader.
    batches: Option<Receiver<crate::error::Result<Option<Batch>>>>,
    batch: Batch,
    /// For each column, its place among the `width` that are read.
    places: Vec<Option<usize>>,
    width: usize,
    row: usize,
    rowid: i64,
}

impl Cursor<'_> {
    /// After the last row, the batch is an empty one.
    fn next_batch(&mut self) -> Result<()> {
        (self.batch, self.row) = (Batch::default(), 0);
        while self.batch.rows == 0 {
            // A reader that died must not look like the end of the table.
            let received = self.batches.as_ref().and_then(|batches| batches.recv().ok());
            let received = received.ok_or_else(|| failure("the table could not be read to its end"))?;
            let Some(batch) = received.map_err(|error| failure(&error.message))? else { break };
            self.batch = batch;
        }
        Ok(())
    }
}

fn failure(message: &str) -> rusqlite::Error {
    rusqlite::Error::ModuleError(message.into())
}

// SAFETY: it is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, _: c_int, plan: Option<&CStr>, _: &Filters<'_>) -> Result<()> {
        if self.batches.is_some() {
            self.source.usage().is_read_again = true;
            return Err(failure("the table is read again and again"));
        }
        self.source.usage().is_read = true;
        let wanted = self.source.columns_in(plan.and_then(|mask| mask.to_str().ok()?.parse().ok()).unwrap_or(u64::MAX));
        self.places =
            (0..self.source.relation.columns().len()).map(|column| wanted.binary_search(&column).ok()).collect();
        (self.width, self.rowid) = (wanted.len(), 1);

        let (sender, batches) = sync_channel(READ_AHEAD);
        self.batches = Some(batches);
        let relation = self.source.relation.clone();
        let read = move || {
            let mut send =
                |batch| sender.send(Ok(Some(batch))).map_err(|_| Error::new(Kind::Interrupted, "the query has ended"));
            let outcome = relation.scan(&wanted, &mut Batcher::new(&mut send));
            let _ = sender.send(outcome.map(|()| None));
        };
        std::thread::Builder::new().spawn(read).map_err(|error| failure(&error.to_string()))?;
        self.next_batch()
    }

    fn next(&mut self) -> Result<()> {
        self.rowid += 1;
        self.row += 1;
        if self.eof() { self.next_batch() } else { Ok(()) }
    }

    fn eof(&self) -> bool {
        self.row >= self.batch.rows
    }

    fn column(&self, result: &mut Context, column: c_int) -> Result<()> {
        let place = self.places[column as usize].ok_or_else(|| failure("a column was not planned for"))?;
        match self.batch.get(self.row * self.width + place) {
            Value::Null => result.set_result(Null),
            Value::Boolean(value) => result.set_result(value),
            Value::Integer(value) => result.set_result(value),
            Value::Real(value) => result.set_result(value),
            Value::Text(text) | Value::Json(text) => result.set_result(&*text),
        }
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.rowid)
    }
}
