//! The rows of a query, as the model is shown them.

use crate::data::value::{Value, clip};
use crate::text::counted;
use rusqlite::Statement;
use rusqlite::types::ValueRef;

/// Room for the line that says how many rows there are.
const COUNT_BYTES: usize = 80;
/// Among several rows, no value is longer. A row alone may fill the budget.
const VALUE_BYTES: usize = 500;
const NAME_BYTES: usize = 60;

#[derive(PartialEq)]
pub struct Rows {
    names: Vec<String>,
    /// As many as might fit the budget.
    first: Vec<Vec<Value<'static>>>,
    pub count: u64,
}

impl Rows {
    pub fn read(statement: &mut Statement, budget: usize) -> rusqlite::Result<Self> {
        let names: Vec<String> = statement.column_names().map(|name| clip(name, NAME_BYTES).into()).collect();
        let mut read = Self { first: Vec::new(), count: 0, names };
        let (mut rows, mut used) = (statement.raw_query(), 0);
        while let Some(row) = rows.next()? {
            read.count += 1;
            if used <= budget {
                let values = (0..read.names.len()).map(|column| Ok(value(row.get_ref(column)?, budget)));
                let values: Vec<Value> = values.collect::<rusqlite::Result<_>>()?;
                used += line(&values, VALUE_BYTES).len();
                read.first.push(values);
            }
        }
        Ok(read)
    }

    /// As they would be shown, where `2` and `2.0` are the same.
    pub fn differ_from(&self, other: &Self) -> bool {
        let lines = |rows: &Self| rows.first.iter().map(|row| line(row, VALUE_BYTES)).collect::<Vec<_>>();
        self.count != other.count || lines(self) != lines(other)
    }

    pub fn named_like(self, other: &Self) -> Self {
        Self { names: other.names.clone(), ..self }
    }

    /// The number of rows, the names, and as many whole rows as fit.
    pub fn show(&self, budget: usize) -> String {
        let room = budget.saturating_sub(COUNT_BYTES);
        let names: Vec<Value> = self.names.iter().map(|name| Value::Text(name.into())).collect();
        let mut text = shortened(&names, NAME_BYTES + 4, room / 2);
        let mut shown = 0;
        for row in &self.first {
            let longest = if self.count == 1 { budget } else { VALUE_BYTES };
            let line =
                if shown == 0 { shortened(row, longest, room.saturating_sub(text.len())) } else { line(row, longest) };
            if text.len() + line.len() > room {
                break;
            }
            text += &line;
            shown += 1;
        }
        let cut = if shown < self.count { format!(", of which only the first {shown} fit") } else { String::new() };
        format!("{}{cut}\n{text}", counted(self.count, "row"))
    }
}

fn value(value: ValueRef, bytes: usize) -> Value<'static> {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(value) => Value::Integer(value),
        ValueRef::Real(value) => Value::Real(value),
        ValueRef::Blob(blob) => Value::Json(format!("<{} of binary data>", counted(blob.len(), "byte")).into()),
        ValueRef::Text(text) => {
            let text = String::from_utf8_lossy(&text[..text.len().min(bytes + 4)]);
            // JSON inside a JSON string would be half backslashes.
            let is_json = text.starts_with("{\"") || text.starts_with("[{\"") || text.starts_with("[\"");
            if is_json && !text.contains(char::is_control) { Value::Json(text) } else { Value::Text(text) }
                .clipped(bytes)
        }
    }
}

fn line(row: &[Value], value_bytes: usize) -> String {
    row.iter().map(|value| value.clipped(value_bytes).to_string()).collect::<Vec<_>>().join(",") + "\n"
}

/// With its longest values cut until it fits, and failing that without its last ones.
fn shortened(row: &[Value], mut value_bytes: usize, room: usize) -> String {
    const SHORTEST: usize = 20;
    while value_bytes > SHORTEST && line(row, value_bytes).len() > room {
        value_bytes = value_bytes * 3 / 4;
    }
    let mut columns = row.len();
    loop {
        let mut line = line(&row[..columns], value_bytes);
        if columns < row.len() {
            line.insert_str(line.len() - 1, &format!(" [{} more]", row.len() - columns));
        }
        if line.len() <= room || columns == 0 {
            return line;
        }
        columns = columns * 7 / 8;
    }
}
