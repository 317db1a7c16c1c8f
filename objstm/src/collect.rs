//! Copies the chosen intervals out of the decoded data, and nothing else.

use crate::pass::{Event, Pass};
use crate::scanner::Entry;
use crate::slot::{self, OPEN, Slot};
use crate::{Container, ENTRY_WORK, Summary};
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory, Mode};

/// What a lookup and a walk do differently.
pub(crate) trait Selection {
    /// Whether objects stay in the store once they are delivered.
    const KEEPS: bool;
    fn slots(&mut self) -> &mut [Slot];
    fn offer(&mut self, entry: Entry);
    fn deliver(&mut self, _slot: &Slot, _bytes: &[u8]) {}
}

pub(crate) struct Collector<B> {
    pub(crate) store: B,
    pub(crate) peak: usize,
    max_object: u64,
    strict: bool,
    /// Whether this is the one more scan of the header that unsorted offsets need.
    bounding: bool,
    /// The slots, sorted by start, that share the interval being copied.
    group: core::ops::Range<usize>,
    /// Where in the store that interval begins.
    mark: usize,
    too_large: bool,
}

impl<B: Buffer<u8>> Collector<B> {
    pub(crate) fn new(mut store: B, container: &Container) -> Self {
        store.truncate(0);
        Self {
            store,
            peak: 0,
            max_object: container.max_object,
            strict: container.plan.mode() == Mode::Strict,
            bounding: false,
            group: 0..0,
            mark: 0,
            too_large: false,
        }
    }

    /// Drives `pass` until it needs input, or has ended (true) and every slot is delivered.
    pub(crate) fn run<M: Memory>(
        &mut self,
        pass: &mut Pass<M>,
        selection: &mut impl Selection,
        budget: &Budget<'_>,
        mut input: &[u8],
    ) -> Result<bool, Error> {
        loop {
            let visit = |entry: Entry| match self.bounding {
                false => selection.offer(entry),
                true => slot::bound(selection.slots(), entry),
            };
            let in_body = pass.header.ended;
            match pass.next(budget, &mut input, u64::MAX, visit)? {
                (Event::NeedsInput, _) => return Ok(false),
                (Event::Data(at, bytes), summary) if in_body => {
                    self.take(selection, (at, bytes), budget, summary)?;
                }
                (Event::HeaderEnd, _) if !self.bounding => {
                    let slots = selection.slots();
                    let moves = slot::sort(slots, |slot| (slot.start, slot.index));
                    budget.charge_work((slots.len() as u64 + moves) * ENTRY_WORK)?;
                    if pass.header.unsorted && slots.first().is_some_and(|slot| slot.start != OPEN)
                    {
                        slots.iter_mut().for_each(|slot| slot.end = OPEN);
                        self.bounding = true;
                        return pass.rewind().map(|()| false);
                    }
                }
                (Event::End, _) => {
                    pass.keep_report();
                    self.finish(selection, pass.output_at, budget, &mut pass.summary)?;
                    return Ok(true);
                }
                _ => {}
            }
        }
    }

    /// The interval being copied, if any slot is left.
    fn interval(&mut self, slots: &[Slot]) -> Option<(u64, u64)> {
        let start = slots.get(self.group.start)?.start;
        while slots.get(self.group.end).is_some_and(|slot| slot.start == start) {
            self.group.end += 1;
        }
        slots.get(self.group.end.wrapping_sub(1)).map(|last| (start, last.end))
    }

    pub(crate) fn take(
        &mut self,
        selection: &mut impl Selection,
        (at, bytes): (u64, &[u8]),
        budget: &Budget<'_>,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let reach = at + bytes.len() as u64;
        while let Some((start, end)) = self.interval(selection.slots()).filter(|i| i.0 < reach) {
            let place = |position: u64| (position.min(reach).saturating_sub(at)) as usize;
            let piece = bytes.get(place(start)..place(end)).unwrap_or_default();
            // Only strict mode can trust an end that the data has yet to reach.
            let size = if self.strict && end != OPEN { end } else { end.min(reach) } - start;
            self.too_large = self.too_large || size > self.max_object || !self.store.append(piece);
            self.peak = self.peak.max(self.store.items().len());
            if end > reach {
                break;
            }
            self.close(selection, None, budget, summary)?;
        }
        Ok(())
    }

    /// Settles the slots that are left when the data ends at `len`.
    pub(crate) fn finish(
        &mut self,
        selection: &mut impl Selection,
        len: u64,
        budget: &Budget<'_>,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let lost = summary.repairs().any(|repair| repair.loses_data());
        let flushed = summary.repairs().any(|repair| repair.fault().cause() == Cause::NoFinalBlock);
        while let Some((start, end)) = self.interval(selection.slots()) {
            let fault = match start {
                // The entry may have been in the part of the header that could not be read.
                OPEN if summary.header[0].is_some_and(|repair| repair.loses_data()) => {
                    Some(Cause::BadHeaderToken)
                }
                OPEN => Some(Cause::NoSuchObject),
                _ if start >= len => Some(Cause::OffsetOutsideData),
                // A flush loses nothing, unless the header says that more should follow.
                _ => (lost || (flushed && end != OPEN)).then_some(Cause::ObjectCutShort),
            };
            self.close(selection, fault, budget, summary)?;
        }
        (self.group, self.bounding) = (0..0, false);
        Ok(())
    }

    /// Hands the interval to each slot of the group. Decoding paid for the first copy only.
    fn close<S: Selection>(
        &mut self,
        selection: &mut S,
        fault: Option<Cause>,
        budget: &Budget<'_>,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let fault = self.too_large.then_some(Cause::TooLargeToHold).or(fault);
        if fault.is_some() {
            self.store.truncate(self.mark);
        }
        let bytes = self.store.items().get(self.mark..).unwrap_or_default();
        for place in self.group.clone() {
            if place > self.group.start {
                summary.charge(budget, bytes.len() as u64)?;
            }
            let Some(slot) = selection.slots().get_mut(place) else { break };
            (slot.at, slot.end, slot.fault) =
                (self.mark, slot.start.wrapping_add(bytes.len() as u64), fault);
            let slot = *slot;
            selection.deliver(&slot, bytes);
        }
        self.mark = if S::KEEPS { self.mark + bytes.len() } else { 0 };
        self.store.truncate(self.mark);
        (self.group.start, self.too_large) = (self.group.end, false);
        Ok(())
    }
}
