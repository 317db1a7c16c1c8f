//! Copies the chosen intervals out of the decoded data, and nothing else.

use crate::ENTRY_WORK;
use crate::pass::{Chunk, Event, Feed, Pass, Progress};
use crate::scanner::Entry;
use crate::slot::{self, OPEN, Slot};
use crate::{Container, Summary};
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory, Mode, Repair};

/// What a lookup and a walk do differently.
pub(crate) trait Selection {
    /// Whether objects stay in the store once they are delivered.
    const KEEPS: bool;
    fn slots(&mut self) -> &mut [Slot];
    fn offer(&mut self, entry: Entry);
    fn deliver(&mut self, _slot: Slot, _bytes: &[u8]) {}
}

pub(crate) struct Collector<S, B> {
    pub(crate) selection: S,
    pub(crate) store: B,
    pub(crate) state: State,
}

#[derive(Default)]
pub(crate) struct State {
    max_object: u64,
    strict: bool,
    /// Whether this is the one more scan of the header that unsorted offsets need.
    pub(crate) bounding: bool,
    /// The slots, sorted by start, that share the interval being copied.
    group: core::ops::Range<usize>,
    /// Where in the store that interval begins.
    mark: usize,
    too_large: bool,
    /// The most bytes that the store has held.
    peak: usize,
    /// Bytes that were charged without being decoded, and are not yet in the summary.
    pub(crate) handed_again: u64,
}

impl<S: Selection, B: Buffer<u8>> Collector<S, B> {
    pub(crate) fn new(container: &Container, selection: S, mut store: B) -> Self {
        store.truncate(0);
        let (max_object, strict) = (container.max_object, container.plan.mode() == Mode::Strict);
        Self { selection, store, state: State { max_object, strict, ..State::default() } }
    }

    pub(crate) fn visit(&mut self, entry: Entry) {
        match self.state.bounding {
            false => self.selection.offer(entry),
            true => slot::bound(self.selection.slots(), entry),
        }
    }

    /// Drives `pass` until it needs input, or has ended and every slot is delivered.
    pub(crate) fn run(&mut self, pass: &mut Pass<impl Memory>, feed: &mut Feed) -> Progress {
        loop {
            let in_body = pass.header.ended;
            match pass.next(feed, u64::MAX, |entry| self.visit(entry))? {
                Event::NeedsInput => return Ok(false),
                Event::Data(chunk) if in_body => self.take(chunk, feed.budget)?,
                Event::HeaderEnd if !self.state.bounding => {
                    let slots = self.selection.slots();
                    let moves = slot::sort(slots, |slot| (slot.start, slot.index));
                    feed.budget.charge_work((slots.len() as u64 + moves) * ENTRY_WORK)?;
                    if pass.header.unsorted && self.reopen() {
                        return pass.rewind().map(|()| false);
                    }
                }
                Event::End => {
                    pass.keep_report();
                    return self.finish(pass.output_at, &pass.summary, feed.budget);
                }
                _ => {}
            }
        }
    }

    /// Forgets the ends, so that one more scan can find them. False if no object was found.
    pub(crate) fn reopen(&mut self) -> bool {
        self.selection.slots().iter_mut().for_each(|slot| slot.end = OPEN);
        self.state.bounding = self.selection.slots().iter().any(|slot| slot.start != OPEN);
        self.state.bounding
    }

    /// The interval being copied, if any slot is left.
    fn interval(&mut self) -> Option<(u64, u64)> {
        let (slots, group) = (self.selection.slots(), &mut self.state.group);
        let start = slots.get(group.start)?.start;
        while slots.get(group.end).is_some_and(|slot| slot.start == start) {
            group.end += 1;
        }
        slots.get(group.end.wrapping_sub(1)).map(|last| (start, last.end))
    }

    pub(crate) fn take(&mut self, (at, bytes): Chunk, budget: &Budget) -> Result<(), Error> {
        let reach = at + bytes.len() as u64;
        while let Some((start, end)) = self.interval().filter(|&(start, _)| start < reach) {
            let place = |position: u64| (position.min(reach).saturating_sub(at)) as usize;
            let piece = bytes.get(place(start)..place(end)).unwrap_or_default();
            let state = &mut self.state;
            // Only strict mode can trust an end that the data has yet to reach.
            let size = if state.strict && end != OPEN { end } else { end.min(reach) } - start;
            state.too_large |= size > state.max_object;
            state.too_large = state.too_large || !self.store.append(piece);
            state.peak = state.peak.max(self.store.items().len());
            if end > reach {
                break;
            }
            self.close(None, budget)?;
        }
        Ok(())
    }

    /// Settles the slots that are left when the data ends at `len`.
    pub(crate) fn finish(&mut self, len: u64, summary: &Summary, budget: &Budget) -> Progress {
        let lost = summary.repairs().any(|repair| repair.loses_data());
        let flushed = summary.repairs().any(|repair| repair.fault().cause() == Cause::NoFinalBlock);
        let header_lost = summary.header[0].as_ref().is_some_and(Repair::loses_data);
        while let Some((start, end)) = self.interval() {
            let fault = match start {
                // The entry may have been in the part of the header that could not be read.
                OPEN if header_lost => Some(Cause::BadHeaderToken),
                OPEN => Some(Cause::NoSuchObject),
                _ if start >= len => Some(Cause::OffsetOutsideData),
                // A flush loses nothing, unless the header says that more should follow.
                _ => (lost || (flushed && end != OPEN)).then_some(Cause::ObjectCutShort),
            };
            self.close(fault, budget)?;
        }
        (self.state.group, self.state.bounding) = (0..0, false);
        Ok(true)
    }

    /// Hands the interval to each slot of the group. Decoding paid for the first copy only.
    fn close(&mut self, fault: Option<Cause>, budget: &Budget) -> Result<(), Error> {
        let state = &mut self.state;
        let fault = state.too_large.then_some(Cause::TooLargeToHold).or(fault);
        let bytes = self.store.items().get(state.mark..).filter(|_| fault.is_none());
        let bytes = bytes.unwrap_or_default();
        for place in state.group.clone() {
            if place > state.group.start {
                state.handed_again += bytes.len() as u64;
                budget.charge(bytes.len() as u64)?;
            }
            let Some(slot) = self.selection.slots().get_mut(place) else { break };
            *slot = Slot { at: state.mark, end: bytes.len() as u64, fault, ..*slot };
            let slot = *slot;
            self.selection.deliver(slot, bytes);
        }
        state.mark = if S::KEEPS { state.mark + bytes.len() } else { 0 };
        self.store.truncate(state.mark);
        (state.group.start, state.too_large) = (state.group.end, false);
        Ok(())
    }

    /// The object of a settled slot, where objects are kept.
    pub(crate) fn object(&self, slot: &Slot) -> Result<&[u8], Error> {
        slot.fault.map_or(Ok(()), Err)?;
        let bytes = self.store.items().get(slot.at..slot.at + slot.end as usize);
        Ok(bytes.ok_or(Cause::MemoryTooSmall)?)
    }

    /// Brings the summary up to date. A failed attempt leaves no object behind.
    pub(crate) fn settle(&mut self, pass: &mut Pass<impl Memory>, index_bytes: usize) {
        if matches!(pass.end, Some(Err(_))) {
            self.store.truncate(0);
        }
        let buffers = size_of_val(self.selection.slots()) + self.state.peak + index_bytes;
        pass.tally(buffers, core::mem::take(&mut self.state.handed_again));
    }
}
