//! Which cells of a row the model gets, and under which names.

use crate::error::{Error, Result};
use crate::records::layout::{self, Layout};
use crate::records::record::{Record, Subject};
use crate::records::unread::{Unread, View};
use crate::table::{Cell, Flow, Head, Row, RowKind, names};
use crate::text;
use std::sync::Arc;

/// `--field` and `--against`, resolved against a header.
pub struct Selection {
    /// The columns to send, in order, and their names with any secret hidden.
    sent: Vec<usize>,
    names: Arc<[String]>,
    /// The column from which on cells are sent without a name, unless they are empty. `None` under `--field`.
    surplus: Option<usize>,
    against: Option<usize>,
    width: usize,
}

impl Selection {
    /// The header as a record, since what is taken for one may hold a secret too.
    pub fn take_header(head: &Head, input: &mut Unread, length: usize) -> Record {
        let mut row = Row::default();
        let has_header = head.dialect.read_row(&input.text()[..length], 0, Flow::Ended, &mut row);
        input.take(length, |view| {
            let name = |column| if has_header { text::flatten(&cell(view, &row, column)) } else { String::new() };
            Subject::Row { names: Arc::default(), cells: (0..head.names.len()).map(name).collect() }
        })
    }

    pub fn new(head: &Head, header: &Record, layout: &Layout) -> Result<Self> {
        let keys = head.keys();
        let withheld = layout.against.as_ref().map_or(Ok(Vec::new()), |name| find(head, &keys, name))?;
        let mut sent = Vec::new();
        for name in &layout.fields {
            sent.extend(find(head, &keys, name)?);
        }
        // Spreadsheets often save empty columns after the last.
        let is_needed = |column: &usize| !head.names[*column].is_empty() || withheld.contains(column);
        let named = (0..keys.len()).rfind(is_needed).map_or(keys.len(), |last| last + 1);
        if layout.fields.is_empty() {
            sent.extend(0..named);
        }
        let mut is_used = vec![false; keys.len()];
        sent.retain(|column| !withheld.contains(column) && !std::mem::replace(&mut is_used[*column], true));
        if sent.is_empty() {
            return Err(layout::nothing_to_ask());
        }
        let Subject::Row { cells: hidden_names, .. } = &header.subject else { unreachable!("a header is a row") };
        let hidden_keys = names::distinct(hidden_names);
        let names = sent.iter().map(|column| hidden_keys[*column].clone()).collect();
        Ok(Self {
            sent,
            names,
            surplus: layout.fields.is_empty().then_some(named),
            against: withheld.first().copied(),
            width: keys.len(),
        })
    }

    /// `row` is the first in the input's text.
    pub fn take(&self, row: &Row, input: &mut Unread, layout: &Layout) -> Record {
        let label = self.against.map(|column| row.text(input.text(), column).trim().to_string());
        let expected = label.filter(|label| row.kind == RowKind::Cells && !label.is_empty());
        let record = input.take(row.span.end, |view| match row.kind {
            RowKind::Cells if self.is_several_rows(row, view) => {
                Subject::Unreadable("it holds rows that end in CR alone".into())
            }
            RowKind::Cells => self.subject(row, view).if_fit(false, layout),
            RowKind::Blank => Subject::Blank,
            RowKind::Decoration => Subject::Decoration,
            RowKind::Unreadable(why) => Subject::Unreadable(why.into()),
        });
        Record { expected, ..record }
    }

    /// Where other rows end in LF, a CR is text, unless it stands among more cells than a row has.
    fn is_several_rows(&self, row: &Row, view: &View) -> bool {
        let has_cr = |cell: &Cell| !cell.is_quoted && view.text()[cell.span.clone()].contains('␍');
        row.cells.len() > self.width && row.cells.iter().any(has_cr)
    }

    fn subject(&self, row: &Row, view: &View) -> Subject {
        let columns = self.sent.iter().copied().chain(self.surplus.unwrap_or(usize::MAX)..row.cells.len());
        let mut cells: Vec<String> = columns.map(|column| cell(view, row, column)).collect();
        while cells.len() > self.sent.len() && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let is_blank = cells.iter().all(|cell| cell.trim().is_empty());
        if is_blank { Subject::Blank } else { Subject::Row { names: self.names.clone(), cells } }
    }
}

fn cell(view: &View, row: &Row, column: usize) -> String {
    row.text_by(column, |cell| cell.read(&view.part(cell.inner(view.text()))).into_owned().into()).into_owned()
}

/// Every column of that name. An unnamed or repeated one can also be found by its key.
fn find(head: &Head, keys: &[String], name: &str) -> Result<Vec<usize>> {
    for candidates in [&head.names[..], keys] {
        let columns = names::positions(candidates.iter().map(String::as_str), name);
        if !columns.is_empty() {
            return Ok(columns);
        }
    }
    let known = text::clip(&keys.join(", "), 300);
    Err(Error::usage(format!("cannot find the column `{name}`: the header has {known}")))
}
