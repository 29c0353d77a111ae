//! A look at the input before any request: what cannot finish is refused while it is still free.

use super::ledger::{Ledger, Outcome};
use super::requests::Requests;
use crate::error::{Context, Error, Kind, Result};
use crate::input::records::Unreadable;
use crate::input::{self, Stdin};
use rustix::fs::{SeekFrom, seek};
use std::io::Read;
use std::time::Instant;

pub const CHUNK: usize = 32 << 10;
const MAX_LOOKAHEAD: usize = 5 << 20;

pub struct Preview {
    /// What was taken from a pipe. An empty chunk is its end.
    pub chunks: Vec<Vec<u8>>,
    pub last_read: Instant,
    /// Known if the input's end was seen.
    pub records: Option<u64>,
}

pub fn read_chunk(stdin: &mut Stdin) -> Result<Vec<u8>> {
    let mut buffer = [0; CHUNK];
    let count = stdin.read(&mut buffer).context(Kind::Usage, "cannot read stdin")?;
    Ok(buffer[..count].into())
}

/// A file is read to its end and rewound. A pipe that has not ended after a moment is a live stream.
/// Under `--dry-run` the requests are shown, to the end of either.
pub fn preview(requests: &Requests, stdin: &mut Stdin) -> Result<Preview> {
    let (session, setup) = (requests.session, &requests.task.setup);
    let is_dry = session.app.args.dry_run;
    let start = stdin.is_file.then(|| seek(rustix::stdio::stdin(), SeekFrom::Current(0)).ok()).flatten();
    let keeps_chunks = start.is_none() && !is_dry;
    let mut preview = Preview { chunks: Vec::new(), last_read: Instant::now(), records: None };
    let (mut splitter, mut ledger) = (requests.splitter(), requests.ledger()?);
    let (mut read, mut to_send, mut first_read) = (0, 0, None::<Instant>);
    while preview.records.is_none() {
        if let Some(first_read) = first_read.filter(|_| keeps_chunks) {
            let patience = super::QUIET.checked_sub(first_read.elapsed()).and_then(|left| left.try_into().ok());
            if read > MAX_LOOKAHEAD || patience.is_none() || !stdin.is_ready_within(patience.as_ref()) {
                break;
            }
        }
        let chunk = read_chunk(stdin)?;
        preview.last_read = Instant::now();
        first_read.get_or_insert(preview.last_read);
        for record in splitter.push(&chunk) {
            if read < CHUNK && record.text == Err(Unreadable::Binary) {
                return Err(input::binary_error("stdin", None).hint("-0 reads records that end in NUL"));
            }
            let is_only_line = chunk.is_empty() && ledger.count == 0 && !session.app.args.null;
            if is_only_line && record.text.as_ref().is_ok_and(|text| text.trim_end_matches('␍').contains('␍')) {
                let error = Error::usage("cannot tell the records apart: stdin's lines end in CR alone");
                return Err(error.hint(r"convert them with tr '\r' '\n'"));
            }
            ledger.add(record, |key| session.cached(key));
        }
        while let Some(batch) = ledger.next_batch(chunk.is_empty() || ledger.is_full()) {
            let message = requests.message(&batch);
            to_send += setup.system.len() + message.text_size();
            session.check_budget(&session.tally(), to_send)?;
            if is_dry {
                session.rehearse(setup, &message)?;
            }
            Ledger::close(batch, &Outcome::Blank);
        }
        while ledger.pop_finished().is_some() {}
        read += chunk.len();
        preview.records = chunk.is_empty().then_some(ledger.count);
        preview.chunks.extend(keeps_chunks.then_some(chunk));
    }
    if let Some(start) = start {
        seek(rustix::stdio::stdin(), SeekFrom::Start(start)).context(Kind::Usage, "cannot read stdin")?;
    }
    Ok(preview)
}
