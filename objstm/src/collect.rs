//! Copies the chosen objects out of the decoded data, and nothing else.
//!
//! In the header, entries are offered to the slots. At its end the slots are sorted by start, so the
//! body can settle them in order, one group at a time: the slots of a group share a start. If the
//! ends that were found on the way may be wrong or missing, the header is scanned once more before
//! the body. That is never so if each offset is greater than the one before.

use crate::pass::{Chunk, Event, Pass};
use crate::pull::{Feed, Ledger, Progress, Standing};
use crate::scanner::Entry;
use crate::slot::{self, Extent, Group, Slot, SlotState};
use crate::sort::sort;
use crate::summary::{fault_of, fault_of_missing};
use crate::{Container, Member, work};
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory, Mode, Setting};

/// What a lookup and a walk do differently.
pub(crate) trait Selection {
    /// Whether objects stay in the store once they are delivered.
    const KEEPS: bool;
    fn slots(&mut self) -> &mut [Slot];
    fn offer(&mut self, entry: Entry);
    /// Shows the object of a slot that has an entry, as the slot is settled.
    fn deliver(&mut self, member: Member<'_>);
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
    /// How many slots are settled. They come first.
    settled: usize,
    /// The slots after them whose object is being copied, once those have been gathered.
    group: Option<Group>,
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
            settled: 0,
            group: None,
            object_at: 0,
            too_large: None,
            peak: 0,
        }
    }

    /// Drives `pass`. It has finished when the stream has ended and every slot is settled.
    pub(crate) fn run(&mut self, pass: &mut Pass<impl Memory>, feed: &mut Feed) -> Progress {
        loop {
            let (event, ledger) = pass.next(feed, u64::MAX, |entry| match self.scan {
                Scan::Choosing => self.selection.offer(entry),
                Scan::Bounding => slot::bound(self.selection.slots(), entry),
            })?;
            match event {
                Event::NeedsInput => return Ok(Standing::Unfinished),
                Event::Paused | Event::Header => {}
                Event::HeaderEnd if self.scan == Scan::Bounding => {}
                Event::HeaderEnd => {
                    let slots = self.selection.slots();
                    let moves = sort(slots, Slot::by_start);
                    feed.budget.charge_work((slots.len() as u64 + moves) * work::SLOT)?;
                    let order = pass.header.order;
                    let any_found = slots.first().and_then(Slot::choice).is_some();
                    if (order.unsorted && any_found) || slot::lacks_an_end(slots, order.greatest) {
                        slots.iter_mut().for_each(Slot::forget_end);
                        self.scan = Scan::Bounding;
                        pass.rewind()?;
                        return Ok(Standing::Unfinished);
                    }
                }
                Event::Body(chunk) => self.copy(chunk, feed.budget, ledger)?,
                Event::End => {
                    pass.keep_report();
                    self.settle_the_rest(pass.output_at, feed.budget, &mut pass.ledger)?;
                    return Ok(Standing::Finished);
                }
            }
            if feed.budget.turn_is_over() {
                return Ok(Standing::Unfinished);
            }
        }
    }

    /// The next group to settle. `None` if no slot with an entry is left.
    fn gather(&mut self) -> Option<Group> {
        if self.group.is_none() {
            self.group = Group::first(self.selection.slots().get(self.settled..)?);
        }
        self.group
    }

    fn copy(&mut self, chunk: Chunk, budget: &Budget, ledger: &mut Ledger) -> Result<(), Error> {
        while let Some(Group { len: count, extent: Extent { start, end } }) = self.gather()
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
            self.settle(count, None, budget, ledger)?;
        }
        Ok(())
    }

    /// Settles the slots that are left when the data ends at `len`, and makes ready for another pass.
    fn settle_the_rest(
        &mut self,
        len: u64,
        budget: &Budget,
        ledger: &mut Ledger,
    ) -> Result<(), Error> {
        while let Some(Group { len: count, extent }) = self.gather() {
            self.settle(count, fault_of(&ledger.summary, extent, len), budget, ledger)?;
        }
        for slot in self.selection.slots().iter_mut().skip(self.settled) {
            slot.state = SlotState::Failed(fault_of_missing(&ledger.summary));
        }
        self.settled = 0;
        self.scan = Scan::Choosing;
        Ok(())
    }

    /// Hands the object, or `fault`, to each of the next `count` slots.
    fn settle(
        &mut self,
        count: usize,
        fault: Option<Cause>,
        budget: &Budget,
        ledger: &mut Ledger,
    ) -> Result<(), Error> {
        let object = match self.too_large.or(fault.map(Error::from)) {
            Some(error) => Err(error),
            None => Ok(self.store.items().get(self.object_at..).ok_or_else(Cause::internal)?),
        };
        let len = object.map_or(0, <[u8]>::len);
        for place in self.settled..self.settled + count {
            // Decoding paid for the first copy only.
            if place > self.settled {
                ledger.charge_copy(budget, len as u64)?;
            }
            let slot = self.selection.slots().get_mut(place).ok_or_else(Cause::internal)?;
            let index = slot.choice().ok_or_else(Cause::internal)?.index.into();
            let member = Member { index, number: slot.number, bytes: object };
            slot.state = match object {
                Ok(_) => SlotState::Stored { at: self.object_at, len },
                Err(error) if error.setting().is_some() => SlotState::TooLarge,
                Err(error) => SlotState::Failed(error.cause()),
            };
            self.selection.deliver(member);
        }
        if S::KEEPS {
            self.object_at += len;
        }
        self.store.truncate(self.object_at);
        self.settled += count;
        self.group = None;
        self.too_large = None;
        Ok(())
    }

    fn over_the_limit(&self) -> Error {
        Error::over(Cause::TooLargeToHold, Setting::MaxObject, self.max_object)
    }

    /// The object of a settled slot, where objects are kept.
    pub(crate) fn object(&self, slot: &Slot) -> Result<&[u8], Error> {
        match slot.state {
            SlotState::Stored { at, len } => {
                self.store.items().get(at..at + len).ok_or(Cause::MemoryTooSmall.into())
            }
            SlotState::TooLarge => Err(self.over_the_limit().in_object(slot.number)),
            SlotState::Failed(cause) => Err(Error::from(cause).in_object(slot.number)),
            SlotState::Wanted | SlotState::Chosen { .. } => Err(Cause::OutOfOrder.into()),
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
            pass.keep_report();
        }
        pass.tally(self.memory_bytes());
        pass.ledger.record(progress)
    }
}
