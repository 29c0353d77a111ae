//! A look at the input before any request: what cannot finish is refused while it is still free.

use super::feed::Feed;
use super::intake::{MAX_IN_MEMORY, Taken};
use super::numberer::{Numbered, read_chunk};
use super::requests::Requests;
use super::schedule::{Batch, Schedule, Slot, Supply};
use crate::engine::results::Totals;
use crate::error::{Context, Kind, Result};
use crate::input::Stream;
use crate::prompt::Form;
use crate::records::{Shape, Subject};
use std::cell::Cell;
use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::rc::Rc;
use std::sync::Arc;

/// Forms the batches that the run would, and counts them.
///
/// On the way it finds the secrets, so a record is safe even if only another one gives its secret away.
pub struct Survey<'a> {
    requests: &'a Requests<'a>,
    schedule: Box<dyn Schedule + 'a>,
    totals: Totals,
    cached: Rc<Cell<u64>>,
    is_complete: bool,
    first_batch: Option<Batch>,
    /// The records that may be in it, by their numbers.
    first_records: HashMap<u64, Numbered>,
}

impl<'a> Survey<'a> {
    pub fn new(requests: &'a Requests) -> Self {
        let cached = Rc::new(Cell::new(0));
        let hits = cached.clone();
        let cache = move |key: &blake3::Hash| requests.run.gateway.peek(key).inspect(|_| hits.set(hits.get() + 1));
        Self {
            requests,
            schedule: requests.schedule(Box::new(cache)),
            totals: Totals::default(),
            cached,
            is_complete: false,
            first_batch: None,
            first_records: HashMap::new(),
        }
    }

    /// Known once the input's end was seen.
    pub fn totals(&self) -> Option<Totals> {
        if self.is_complete { Some(Totals { cached: self.cached.get(), ..self.totals }) } else { None }
    }

    /// As the run would send it, now that the secrets of all later records are known.
    pub fn into_first_batch(mut self) -> Option<Batch> {
        let mut batch = self.first_batch?;
        for Slot { number, query, .. } in &mut batch.slots {
            let is_kept = |numbered: &Numbered| !matches!(numbered.record.subject, Subject::Path(_));
            if let Some(numbered) = self.first_records.remove(number).filter(is_kept)
                && let Ok(again) = self.requests.item(numbered).query
            {
                *query = Arc::new(again);
            }
        }
        Some(batch)
    }

    pub fn check_size(&self) -> Result<()> {
        let checked = self.requests.run.gateway.check_size(self.totals.load.bytes);
        checked.map_err(|error| error.hint("raise --max-total; --dry-run says how much it needs"))
    }

    /// Reads to the end, whatever the limits, and keeps nothing but what `observe` does.
    pub fn read_all(&mut self, stream: &Stream, mut observe: impl FnMut(&Numbered)) -> Result<Shape> {
        self.read(stream, stream, true, |_, numbered| {
            observe(numbered);
            Ok(())
        })
    }

    pub fn count(&mut self, records: &[Numbered]) {
        records.iter().for_each(|numbered| self.add(numbered.clone()));
        self.finish();
    }

    /// Counts a file to its end, and of a pipe what comes at once. Fails as soon as that passes `--max-total`.
    pub fn glance_at(&mut self, stream: Stream) -> Result<Feed> {
        let check = |survey: &Self, _: &Numbered| survey.check_size();
        let mut taken = None;
        if let Some(start) = stream.position() {
            self.read(&stream, &stream, true, check)?;
            let rewound = (&stream.file).seek(SeekFrom::Start(start));
            rewound.context(Kind::Usage, format_args!("cannot read {}", stream.what))?;
        } else {
            let Taken { bytes, has_ended, .. } = taken.insert(Taken::of(&stream)?);
            let most = if *has_ended { u64::MAX } else { MAX_IN_MEMORY as u64 };
            self.read(bytes.take(most), &stream, *has_ended, check)?;
            bytes.rewind()?;
        }
        self.check_size()?;
        // A ranking prints nothing before the end.
        let is_live = !self.is_complete && !matches!(self.requests.run.job.form, Form::Ranking(_));
        Ok(Feed::of_stream(stream, taken, self.requests.numberer(), is_live))
    }

    /// `source` is the stream or a copy, which `is_all` of it or only its start.
    fn read(
        &mut self,
        mut source: impl Read,
        stream: &Stream,
        is_all: bool,
        mut observe: impl FnMut(&Self, &Numbered) -> Result<()>,
    ) -> Result<Shape> {
        let mut numberer = self.requests.numberer();
        loop {
            let chunk = read_chunk(&mut source, stream)?;
            if chunk.is_empty() && !is_all {
                numberer.reader.flush()
            } else {
                numberer.reader.push(&chunk)
            }
            while let Some(numbered) = numberer.next()? {
                observe(self, &numbered)?;
                self.add(numbered);
            }
            if chunk.is_empty() {
                if is_all {
                    self.finish();
                }
                return Ok(numberer.reader.shape().clone());
            }
        }
    }

    fn add(&mut self, numbered: Numbered) {
        self.totals.records += u64::from(numbered.record.is_counted());
        let item = self.requests.item(numbered);
        if self.first_batch.is_none()
            && item.query.is_ok()
            && self.first_records.len() <= self.requests.run.settings.batch
        {
            self.first_records.insert(item.numbered.number, item.numbered.clone());
        }
        self.schedule.add(item);
        while self.schedule.is_full() {
            if !self.count_next_batch(Supply::Flowing) {
                self.count_next_batch(Supply::Stalled);
            }
        }
        while self.schedule.pop_finished().is_some() {}
    }

    fn finish(&mut self) {
        while self.count_next_batch(Supply::Ended) {}
        self.is_complete = true;
    }

    /// False if there is none.
    fn count_next_batch(&mut self, supply: Supply) -> bool {
        let batch = self.schedule.next_batch(supply);
        let has_batch = batch.is_some();
        if let Some(batch) = batch {
            self.totals.load += self.requests.load(&batch);
            self.totals.sent += batch.slots.len();
            self.first_batch.get_or_insert_with(|| batch.clone());
            self.schedule.assume_answered(batch);
        }
        while self.schedule.pop_finished().is_some() {}
        has_batch
    }
}
