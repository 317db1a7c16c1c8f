//! Any set of objects, in one pass.

use crate::collect::{Collector, Selection};
use crate::pass::Pass;
use crate::pull::Feed;
use crate::scanner::Entry;
use crate::slot::{Latest, Slot, SlotState};
use crate::sort::sort;
use crate::{Container, Member, Pull, Summary};
use core::fmt;
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory};

/// The objects that the caller named.
struct Named<S> {
    slots: S,
    latest: Latest,
}

impl<S: AsMut<[Slot]>> Selection for Named<S> {
    const KEEPS: bool = true;

    fn slots(&mut self) -> &mut [Slot] {
        self.slots.as_mut()
    }

    /// The slots are sorted [by number](Slot::by_number). The first entry with a number goes to all
    /// that want it, and a later one only to those with its index as their hint. So a slot chooses at
    /// most twice, however often its number recurs.
    fn offer(&mut self, entry: Entry) {
        let slots = self.slots.as_mut();
        self.latest.end_at(slots, entry);
        let from = slots.partition_point(|slot| slot.number < entry.number);
        let Some(head) = slots.get(from).filter(|slot| slot.number == entry.number) else { return };
        let places = if head.choice().is_none() {
            from..slots.partition_point(|slot| slot.number <= entry.number)
        } else {
            let hinted = (entry.number, Some(entry.index));
            slots.partition_point(|slot| slot.by_number() < hinted)
                ..slots.partition_point(|slot| slot.by_number() <= hinted)
        };
        for slot in slots.iter_mut().take(places.end).skip(places.start) {
            slot.choose(entry);
        }
        if !places.is_empty() {
            self.latest = Latest { places, start: entry.start };
        }
    }

    /// Nothing is shown before the stream has ended well.
    fn deliver(&mut self, _: Member<'_>) {}
}

/// Takes the objects that its slots name out of a container, into `store`.
///
/// It decodes to the end of the stream, and hands nothing over before the integrity check. That is
/// one pass, and one more scan of the header if offsets do not ascend. It keeps no record of the
/// entries that nobody asked for.
pub struct Lookup<S, M, B> {
    pass: Pass<M>,
    collector: Collector<Named<S>, B>,
}

impl<S: AsRef<[Slot]> + AsMut<[Slot]>, M: Memory, B: Buffer<u8>> Lookup<S, M, B> {
    /// Sets the lookup up, and empties `store`. Each of `slots` comes from [`Slot::new`].
    pub fn new(container: &Container, mut slots: S, memory: M, store: B) -> Result<Self, Error> {
        let count = u32::try_from(slots.as_mut().len()).map_err(|_| Cause::InvalidArgument)?;
        for (slot, order) in slots.as_mut().iter_mut().zip(0..count) {
            slot.order = order;
            slot.state = SlotState::Wanted;
        }
        // This sort, and the one that undoes it, are not charged: the caller sized them.
        sort(slots.as_mut(), Slot::by_number);
        let collector =
            Collector::new(container, Named { slots, latest: Latest::default() }, store);
        Ok(Self { pass: Pass::new(container, memory)?, collector })
    }

    /// The object that the slot at `place` asked for, or why there is none. Call it when the lookup
    /// wants no more input.
    pub fn object(&self, place: usize) -> Result<&[u8], Error> {
        self.pass.ledger.result()?;
        let slot = self.collector.selection.slots.as_ref().get(place);
        self.collector.object(slot.ok_or(Cause::InvalidArgument)?)
    }
}

impl<S: AsRef<[Slot]> + AsMut<[Slot]>, M: Memory, B: Buffer<u8>> Pull for Lookup<S, M, B> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.ledger.result() };
        let progress = Feed::new(budget, input, wanted)
            .and_then(|mut feed| self.collector.run(&mut self.pass, &mut feed));
        let result = self.collector.record(&mut self.pass, progress);
        if self.pass.ledger.has_ended() {
            sort(self.collector.selection.slots(), |slot| slot.order);
        }
        result
    }

    fn summary(&self) -> &Summary {
        &self.pass.ledger.summary
    }
}

impl<S, M, B> fmt::Debug for Lookup<S, M, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookup").field("ledger", &self.pass.ledger).finish_non_exhaustive()
    }
}
