//! Copies the chosen objects out of the decoded data, and nothing else.
//!
//! In the header, entries are offered to the slots. At its end the slots are sorted by start, so the
//! body can settle them in order, one group at a time: the slots of a group share a start. If the
//! offsets did not ascend, the ends found so far may be wrong, and the header is scanned once more
//! before the body.

use crate::pass::{Chunk, Event, Pass};
use crate::pull::{Account, Feed, Flow, Progress};
use crate::scanner::Entry;
use crate::slot::{self, Extent, Slot, State};
use crate::sort::sort;
use crate::{Container, work};
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, Cause, Error, Invariant, Memory, Mode, Setting};

/// What a lookup and a walk do differently.
pub(crate) trait Selection {
    /// Whether objects stay in the store once they are delivered.
    const KEEPS: bool;
    fn slots(&mut self) -> &mut [Slot];
    fn offer(&mut self, entry: Entry);
    /// Shows the object of a slot that is about to be settled.
    fn deliver(&mut self, slot: Slot, object: Result<&[u8], Error>);
}

/// What a scan of the header is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scan {
    Choosing,
    Bounding,
}

pub(crate) struct Collector<S, B> {
    pub(crate) selection: S,
    store: B,
    max_object: u64,
    mode: Mode,
    scan: Scan,
    /// The slots whose object is being copied. Those before them are settled.
    group: Range<usize>,
    /// Where in the store that object begins.
    object_at: usize,
    /// Why that object is not being kept: it is over the limit, or the store is full.
    too_large: Option<Error>,
    /// The most bytes that the store has held.
    peak: usize,
}

impl<S: Selection, B: Buffer<u8>> Collector<S, B> {
    pub(crate) fn new(container: &Container, selection: S, mut store: B) -> Self {
        store.truncate(0);
        Self {
            selection,
            store,
            max_object: container.max_object(),
            mode: container.plan.mode(),
            scan: Scan::Choosing,
            group: 0..0,
            object_at: 0,
            too_large: None,
            peak: 0,
        }
    }

    /// Drives `pass`. It has finished when the stream has ended and every slot is settled.
    pub(crate) fn run(&mut self, pass: &mut Pass<impl Memory>, feed: &mut Feed) -> Progress {
        loop {
            let (event, account) = pass.next(feed, u64::MAX, |entry| match self.scan {
                Scan::Choosing => self.selection.offer(entry),
                Scan::Bounding => slot::bound(self.selection.slots(), entry),
            })?;
            match event {
                Event::NeedsInput => return Ok(Flow::Unfinished),
                Event::Paused | Event::Header => {}
                Event::HeaderEnd if self.scan == Scan::Bounding => {}
                Event::HeaderEnd => {
                    let slots = self.selection.slots();
                    let moves = sort(slots, Slot::by_start);
                    feed.budget.charge_work((slots.len() as u64 + moves) * work::SLOT)?;
                    let any_found = slots.first().and_then(Slot::extent).is_some();
                    if pass.header.order.unsorted && any_found {
                        slots.iter_mut().for_each(Slot::forget_end);
                        self.scan = Scan::Bounding;
                        pass.rewind()?;
                        return Ok(Flow::Unfinished);
                    }
                }
                Event::Body(chunk) => self.copy(chunk, feed.budget, account)?,
                Event::End => {
                    pass.keep_report();
                    self.settle_the_rest(pass.output_at, feed.budget, &mut pass.account)?;
                    return Ok(Flow::Finished);
                }
            }
            if feed.budget.turn_is_over() {
                return Ok(Flow::Unfinished);
            }
        }
    }

    /// Gathers the next group, and gives its extent. `None` if no slot with an entry is left.
    fn gather(&mut self) -> Option<Extent> {
        let slots = self.selection.slots();
        let start = slots.get(self.group.start)?.extent()?.start;
        while let Some(next) = slots.get(self.group.end).and_then(Slot::extent)
            && next.start == start
        {
            self.group.end += 1;
        }
        slots.get(self.group.clone())?.last()?.extent()
    }

    fn copy(&mut self, chunk: Chunk, budget: &Budget, account: &mut Account) -> Result<(), Error> {
        while let Some(Extent { start, end }) = self.gather()
            && start < chunk.end()
        {
            let reached = end.map_or(chunk.end(), |end| end.min(chunk.end()));
            let size = match end {
                // Only strict mode can trust an end that the data has yet to reach.
                Some(end) if self.mode == Mode::Strict => end - start,
                _ => reached - start,
            };
            if size > self.max_object {
                self.too_large = Some(self.over_the_limit());
            } else if self.too_large.is_none() {
                if !self.store.append(chunk.within(start..reached)) {
                    self.too_large = Some(Cause::TooLargeToHold.into());
                }
                self.peak = self.peak.max(self.store.items().len());
            }
            if end != Some(reached) {
                break;
            }
            self.settle_group(None, budget, account)?;
        }
        Ok(())
    }

    /// Settles the slots that are left when the data ends at `len`, and makes ready for another pass.
    fn settle_the_rest(
        &mut self,
        len: u64,
        budget: &Budget,
        account: &mut Account,
    ) -> Result<(), Error> {
        while let Some(extent) = self.gather() {
            self.settle_group(account.summary.fault_of(extent, len), budget, account)?;
        }
        self.group.end = self.selection.slots().len();
        self.settle_group(Some(account.summary.fault_of_missing()), budget, account)?;
        self.group = 0..0;
        self.scan = Scan::Choosing;
        Ok(())
    }

    /// Hands the object, or `fault`, to each slot of the group.
    fn settle_group(
        &mut self,
        fault: Option<Cause>,
        budget: &Budget,
        account: &mut Account,
    ) -> Result<(), Error> {
        let object = match self.too_large.or(fault.map(Error::from)) {
            Some(error) => Err(error),
            None => Ok(self.store.items().get(self.object_at..).by_invariant()),
        };
        let len = object.map_or(0, <[u8]>::len);
        for place in self.group.clone() {
            // Decoding paid for the first copy only.
            if place > self.group.start {
                account.charge_copy(budget, len as u64)?;
            }
            let Some(slot) = self.selection.slots().get_mut(place) else { break };
            let unsettled = *slot;
            slot.state = match object {
                Ok(_) => State::Stored { at: self.object_at, len },
                Err(error) if error.setting().is_some() => State::TooLarge,
                Err(error) => State::Failed(error.cause()),
            };
            self.selection.deliver(unsettled, object);
        }
        if S::KEEPS {
            self.object_at += len;
        }
        self.store.truncate(self.object_at);
        self.group.start = self.group.end;
        self.too_large = None;
        Ok(())
    }

    fn over_the_limit(&self) -> Error {
        Error::over(Cause::TooLargeToHold, Setting::MaxObject, self.max_object)
    }

    /// The object of a settled slot, where objects are kept.
    pub(crate) fn object(&self, slot: &Slot) -> Result<&[u8], Error> {
        match slot.state {
            State::Stored { at, len } => {
                self.store.items().get(at..at + len).ok_or(Cause::MemoryTooSmall.into())
            }
            State::TooLarge => Err(self.over_the_limit().in_object(slot.number)),
            State::Failed(cause) => Err(Error::from(cause).in_object(slot.number)),
            State::Wanted | State::Open { .. } | State::Bounded { .. } => {
                Err(Cause::OutOfOrder.into())
            }
        }
    }

    /// The most memory that the slots and the store have in use.
    pub(crate) fn memory_bytes(&mut self) -> usize {
        size_of_val(self.selection.slots()) + self.peak
    }

    /// Ends a feed. A failed attempt leaves no object behind.
    pub(crate) fn record(
        &mut self,
        pass: &mut Pass<impl Memory>,
        progress: Progress,
    ) -> Result<(), Error> {
        if progress.is_err() {
            self.store.truncate(0);
        }
        pass.tally(self.memory_bytes());
        pass.account.record(progress)
    }
}
