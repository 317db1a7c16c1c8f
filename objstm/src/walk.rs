//! Every member of a container, for parsers that load eagerly.

use crate::Container;
use crate::collect::{Collector, Selection};
use crate::pass::{Feed, Pass, Progress, pull};
use crate::scanner::Entry;
use crate::slot::{OpenEnds, Slot};
use pdfbound_core::{Buffer, Cause, Error, Memory};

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

/// The entries from `from` on, as many as there are slots for.
struct Run<S, F> {
    slots: S,
    open: OpenEnds,
    from: u64,
    full: bool,
    visit: F,
}

impl<S: Buffer<Slot>, F: FnMut(Member<'_>)> Selection for Run<S, F> {
    const KEEPS: bool = false;

    fn slots(&mut self) -> &mut [Slot] {
        self.slots.items_mut()
    }

    fn offer(&mut self, entry: Entry) {
        self.open.close(self.slots.items_mut(), entry);
        if u64::from(entry.index) >= self.from && !self.full {
            let (mut slot, mut open) = (Slot::new(entry.number, None), self.open);
            open.assign(&mut slot, self.slots.items().len(), entry);
            self.full = !self.slots.append(&[slot]);
            self.open = if self.full { self.open } else { open };
        }
    }

    fn deliver(&mut self, slot: Slot, bytes: &[u8]) {
        let bytes = slot.fault.map_or(Ok(bytes), |cause| Err(cause.into()));
        (self.visit)(Member { index: slot.index.into(), number: slot.number, bytes });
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
        let run = Run { slots, open: OpenEnds::NONE, from: 0, full: false, visit };
        let collector = Collector::new(container, run, store);
        Ok(Self { pass: Pass::new(container, memory)?, collector })
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        let ended = self.collector.run(&mut self.pass, feed)?;
        if !ended || !self.collector.selection.full {
            return Ok(ended);
        }
        self.settle();
        let run = &mut self.collector.selection;
        let handled = Some(run.slots().len()).filter(|&n| n > 0).ok_or(Cause::MemoryTooSmall)?;
        (run.from, run.full, run.open) = (run.from + handled as u64, false, OpenEnds::NONE);
        run.slots.truncate(0);
        self.pass.rewind().map(|()| false)
    }

    fn settle(&mut self) {
        self.collector.settle(&mut self.pass, 0);
    }
}

pull!(Walk<S, M, B, F> where S: Buffer<Slot>, M: Memory, B: Buffer<u8>, F: FnMut(Member<'_>));
