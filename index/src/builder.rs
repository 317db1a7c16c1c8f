//! The one verifying pass that builds an index.

use crate::Index;
use crate::draft::Draft;
use crate::schedule::Schedule;
use crate::space::{Growth, Space};
use core::fmt;
use core::ops::Range;
use pdfbound_core::{Budget, Error, Memory};
use pdfbound_objstm::parts::{Event, Feed, Pass, Progress, Standing};
use pdfbound_objstm::{Container, Pull, Summary};

/// Builds an [`Index`] in one pass, inside exactly the memory that it is lent. Up to half of that is
/// for header entries, mostly at one or two bytes each, and each resume point takes about 33 KiB.
pub struct IndexBuilder<I, M> {
    pass: Pass<M>,
    draft: Draft<I>,
    /// `None` if no point is due.
    schedule: Option<Schedule>,
}

impl<I: AsRef<[u8]> + AsMut<[u8]>, M: Memory> IndexBuilder<I, M> {
    /// Sets the pass up. `space` may have any length, and any contents.
    pub fn new(container: &Container, space: I, memory: M) -> Result<Self, Error> {
        let growth = Growth::none(space.as_ref().len());
        Self::growing(container, space, growth, memory)
    }

    /// As [`new`](Self::new), in space that is lengthened as it is needed.
    pub(crate) fn growing(
        container: &Container,
        space: I,
        growth: Growth<I>,
        memory: M,
    ) -> Result<Self, Error> {
        let pass = Pass::new(container, memory)?;
        let draft = Draft::new(container, Space { memory: space, growth, used: 0 });
        Ok(Self { pass, draft, schedule: None })
    }

    /// The memory that the decoder has in use.
    #[cfg(feature = "alloc")]
    pub(crate) fn decoder_bytes(&self) -> usize {
        self.pass.decoder.memory_bytes()
    }

    /// The index, once no more input is wanted and the stream has passed.
    pub fn finish(self) -> Result<Index<I>, Error> {
        self.pass.ledger.result()?;
        let Draft { space, mut facts, .. } = self.draft;
        facts.entries = self.pass.header.scanner.entries();
        facts.order = self.pass.header.order;
        facts.summary = self.pass.ledger.summary;
        Ok(Index { memory: space.memory, facts })
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        loop {
            // The input stops at the next check, and the output at the next point. A check is noted
            // once the decoder asks for more, so it has all the output that its input gives.
            let check = self.draft.next_check();
            let offered = feed.peek(check.map_or(u64::MAX, |check| check - self.pass.input_at));
            let room = match self.schedule {
                Some(Schedule { due, .. }) if due > self.pass.output_at => {
                    due - self.pass.output_at
                }
                _ => u64::MAX,
            };
            let table_was_full = self.draft.table_is_full();
            let mut part = Feed { budget: feed.budget, input: offered };
            let (event, _) =
                self.pass.next(&mut part, room, |entry| self.draft.add_entry(entry))?;
            self.draft.facts.end.place.pass(feed.take(offered.len() - part.input.len())?);

            match event {
                Event::NeedsInput if check == Some(self.draft.facts.end.place.input) => {
                    self.draft.add_check()?;
                }
                Event::NeedsInput => return Ok(Standing::Unfinished),
                Event::Header if self.draft.table_is_full() && !table_was_full => {
                    self.schedule = self.draft.plan_header();
                }
                Event::Header | Event::Paused => {}
                Event::HeaderEnd => self.end_header(feed.budget)?,
                Event::Body(chunk) => self.draft.add_data(chunk),
                Event::End => return Ok(Standing::Finished),
            }
            self.draft.facts.end.output = self.pass.output_at;
            self.add_point_if_due();
            if feed.budget.turn_is_over() {
                return Ok(Standing::Unfinished);
            }
        }
    }

    fn end_header(&mut self, budget: &Budget<'_>) -> Result<(), Error> {
        let order = self.pass.header.order;
        let last_start = order.greatest.unwrap_or(self.pass.container.first());
        self.draft.end_table();
        if order.unsorted
            && let Some(work) = self.draft.add_starts(last_start)
        {
            budget.seeking().charge_work(work)?;
        }
        self.schedule = self.draft.plan_body(last_start);
        Ok(())
    }

    /// A point that cannot be saved here stays due.
    fn add_point_if_due(&mut self) {
        if let Some(schedule) = self.schedule
            && schedule.due <= self.pass.output_at
            && self.draft.add_point(&mut self.pass.decoder, self.pass.header.scanner)
        {
            self.schedule = schedule.after(self.pass.output_at);
        }
    }
}

impl<I: AsRef<[u8]> + AsMut<[u8]>, M: Memory> Pull for IndexBuilder<I, M> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.ledger.result() };
        let progress =
            Feed::new(budget, input, wanted).and_then(|mut feed| self.advance(&mut feed));
        self.pass.keep_report();
        self.pass.tally(self.draft.space.memory.as_ref().len());
        self.pass.ledger.record(progress)
    }

    fn summary(&self) -> &Summary {
        &self.pass.ledger.summary
    }
}

impl<I, M> fmt::Debug for IndexBuilder<I, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexBuilder").field("ledger", &self.pass.ledger).finish_non_exhaustive()
    }
}
