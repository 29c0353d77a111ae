//! Reading rows from text that comes block by block.

use super::dialect::Dialect;
use super::row::{Flow, Row};

/// Up to this size, a part row is tried again with every block. A longer one waits until it has doubled, which keeps
/// the time linear.
const SHORT_ROW: usize = 64 << 10;

/// The rows of one table's body. It copies only those that straddle blocks.
pub struct Stream {
    dialect: Dialect,
    /// The text that is in no row yet.
    held: String,
    /// How much of that was found to hold no whole row.
    tried: usize,
    row: Row,
}

impl Stream {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, held: String::new(), tried: 0, row: Row::default() }
    }

    /// Gives `visit` each row that is now whole, with the text that its spans refer to.
    pub fn feed<E>(
        &mut self,
        block: &str,
        flow: Flow,
        mut visit: impl FnMut(&str, &Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let is_carried = !self.held.is_empty();
        if is_carried {
            self.held.push_str(block);
            if flow == Flow::Open && self.tried > SHORT_ROW && self.held.len() < 2 * self.tried {
                return Ok(());
            }
        }
        let text = if is_carried { &self.held } else { block };
        let mut at = 0;
        while self.dialect.read_row(text, at, flow, &mut self.row) {
            at = self.row.span.end;
            visit(text, &self.row)?;
        }
        if is_carried {
            self.held.drain(..at);
        } else {
            self.held.push_str(&block[at..]);
        }
        self.tried = self.held.len();
        Ok(())
    }
}
