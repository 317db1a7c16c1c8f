//! Every member of a container, for parsers that load eagerly.

use crate::collect::{Collector, Selection};
use crate::pass::Pass;
use crate::pull::{Feed, Progress, Standing};
use crate::scanner::Entry;
use crate::slot::{Latest, Slot};
use crate::{Container, Pull, Summary};
use core::fmt;
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory};

/// One entry of a container. It is provisional until the [`Walk`] ends well.
#[derive(Debug)]
#[non_exhaustive]
pub struct Member<'a> {
    /// The entry's place in the header, from 0.
    pub index: u64,
    /// The object number.
    pub number: u64,
    /// The object, or why this one entry has none.
    pub bytes: Result<&'a [u8], Error>,
}

/// The entries of one pass: those from `from` on, as many as there are slots for.
struct Run<S, F> {
    slots: S,
    latest: Latest,
    from: u64,
    /// Whether an entry found no slot, so that another pass is due.
    overflowed: bool,
    visit: F,
}

impl<S: Buffer<Slot>, F: FnMut(Member<'_>)> Selection for Run<S, F> {
    const KEEPS: bool = false;

    fn slots(&mut self) -> &mut [Slot] {
        self.slots.items_mut()
    }

    fn offer(&mut self, entry: Entry) {
        self.latest.end_at(self.slots.items_mut(), entry);
        if u64::from(entry.index) < self.from || self.overflowed {
            return;
        }
        let place = self.slots.items().len();
        let mut slot = Slot::new(entry.number, None);
        slot.choose(entry);
        if self.slots.append(&[slot]) {
            self.latest = Latest { places: place..place + 1, start: entry.start };
        } else {
            self.overflowed = true;
        }
    }

    fn deliver(&mut self, member: Member<'_>) {
        (self.visit)(member);
    }
}

/// Calls `visit` with each member of a container, holding one object at a time in `store`.
///
/// Each pass handles as many entries as `slots` can hold, and every pass is charged. Members come
/// in the order of the header if their offsets ascend, and otherwise by offset within each pass.
/// To stop early, run the walk under a [child](pdfbound_core::Budget::child) budget, and trip that.
pub struct Walk<S, M, B, F> {
    pass: Pass<M>,
    collector: Collector<Run<S, F>, B>,
}

impl<S: Buffer<Slot>, M: Memory, B: Buffer<u8>, F: FnMut(Member<'_>)> Walk<S, M, B, F> {
    /// Sets the walk up, and empties `slots` and `store`.
    pub fn new(
        container: &Container,
        mut slots: S,
        memory: M,
        store: B,
        visit: F,
    ) -> Result<Self, Error> {
        slots.truncate(0);
        let run = Run { slots, latest: Latest::default(), from: 0, overflowed: false, visit };
        let collector = Collector::new(container, run, store);
        Ok(Self { pass: Pass::new(container, memory)?, collector })
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        let standing = self.collector.run(&mut self.pass, feed)?;
        if standing == Standing::Finished && self.collector.selection.overflowed {
            self.start_next_pass()?;
            return Ok(Standing::Unfinished);
        }
        Ok(standing)
    }

    fn start_next_pass(&mut self) -> Result<(), Error> {
        self.pass.tally(self.collector.memory_bytes());
        let run = &mut self.collector.selection;
        let handled = run.slots.items().len();
        if handled == 0 {
            return Err(Cause::MemoryTooSmall.into());
        }
        run.from += handled as u64;
        run.overflowed = false;
        run.latest = Latest::default();
        run.slots.truncate(0);
        self.pass.rewind()
    }
}

impl<S: Buffer<Slot>, M: Memory, B: Buffer<u8>, F: FnMut(Member<'_>)> Pull for Walk<S, M, B, F> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.ledger.result() };
        let progress =
            Feed::new(budget, input, wanted).and_then(|mut feed| self.advance(&mut feed));
        self.collector.record(&mut self.pass, progress)
    }

    fn summary(&self) -> &Summary {
        &self.pass.ledger.summary
    }
}

impl<S, M, B, F> fmt::Debug for Walk<S, M, B, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").field("ledger", &self.pass.ledger).finish_non_exhaustive()
    }
}
