//! The full-text index: every run of one to three characters within a word.
//!
//! A word tokenizer would lose `c++` and unspaced CJK, and SQLite's trigram tokenizer finds nothing
//! shorter than three characters. The index only proposes candidates; the search checks their text.

use super::History;
use crate::error::Result;
use rusqlite::params;
use std::collections::BTreeSet;

/// New exchanges are indexed this many at a time, which keeps recording one cheap.
const BATCH: i64 = 16;
const CATCH_UP_BATCH: i64 = 2000;

impl History {
    pub(super) fn indexed_up_to(&self) -> rusqlite::Result<i64> {
        self.db.query_row("SELECT up_to FROM indexed", [], |row| row.get(0))
    }

    pub(super) fn index_some(&self) -> Result<bool> {
        self.index(BATCH, BATCH)
    }

    /// Leaves few enough for a search to read through.
    pub(super) fn index_backlog(&self) -> Result<()> {
        while self.index(BATCH * 16, CATCH_UP_BATCH)? {}
        Ok(())
    }

    fn index(&self, backlog: i64, most: i64) -> Result<bool> {
        let sql = "SELECT coalesce(max(id), 0) - (SELECT up_to FROM indexed) FROM exchanges";
        if self.attempt(|| self.db.query_row(sql, [], |row| row.get::<_, i64>(0)))? < backlog {
            return Ok(false);
        }
        self.write(|transaction| {
            let mut select =
                transaction.prepare("SELECT id, question, answer FROM exchanges WHERE id > ? ORDER BY id LIMIT ?")?;
            let mut insert = transaction.prepare("INSERT INTO grams (rowid, question, answer) VALUES (?, ?, ?)")?;
            let mut up_to = self.indexed_up_to()?;
            let mut rows = select.query([up_to, most])?;
            while let Some(row) = rows.next()? {
                up_to = row.get(0)?;
                insert.execute(params![
                    up_to,
                    all_grams(row.get_ref(1)?.as_str()?),
                    all_grams(row.get_ref(2)?.as_str()?)
                ])?;
            }
            transaction.execute("UPDATE indexed SET up_to = ?", [up_to]).map(|_| true)
        })
    }
}

/// Lower case, one character for one, so that a position in it is a position in the original.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(|c| if c == 'ς' { 'σ' } else { c.to_lowercase().next().unwrap_or(c) }).collect()
}

/// SQLite's `ascii` tokenizer splits at ASCII punctuation only, so that is moved to its wide forms.
fn letters(word: &str) -> Vec<char> {
    let widen = |c: char| char::from_u32(c as u32 + 0xfee0).unwrap_or(c);
    word.chars().map(|c| if c.is_ascii() && !c.is_ascii_alphanumeric() { widen(c) } else { c }).collect()
}

fn all_grams(text: &str) -> String {
    let folded = fold(text);
    let mut grams = String::new();
    for word in folded.split_whitespace().collect::<BTreeSet<_>>() {
        let letters = letters(word);
        for gram in (1..=3).flat_map(|length| letters.windows(length)) {
            grams.extend(gram);
            grams.push(' ');
        }
    }
    grams
}

/// An FTS5 expression for the rows that may hold all of these folded terms. No gram holds a quote.
pub fn query(terms: &[String]) -> String {
    let mut grams = BTreeSet::new();
    for letters in terms.iter().map(|term| letters(term)) {
        grams.extend(letters.windows(letters.len().min(3)).map(|gram| format!("\"{}\"", String::from_iter(gram))));
    }
    grams.into_iter().take(64).collect::<Vec<_>>().join(" AND ")
}
