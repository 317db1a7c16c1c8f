//! Any set of objects, in one pass.

use crate::collect::{Collector, Selection};
use crate::pass::{Pass, not_dry};
use crate::scanner::Entry;
use crate::slot::{self, OpenEnds, Slot};
use crate::{Container, Pull, Summary};
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory};

pub(crate) struct Wanted<S>(pub(crate) S, pub(crate) OpenEnds);

impl<S: AsMut<[Slot]>> Selection for Wanted<S> {
    const KEEPS: bool = true;

    fn slots(&mut self) -> &mut [Slot] {
        self.0.as_mut()
    }

    fn offer(&mut self, entry: Entry) {
        self.1.offer(self.0.as_mut(), entry);
    }
}

/// Takes the objects that its slots name out of a container, into `store`.
///
/// It decodes to the end of the stream, and hands nothing over before the integrity check. That is
/// one pass, and one more scan of the header if offsets do not ascend. It keeps no record of the
/// entries that nobody asked for.
pub struct Lookup<S, M, B> {
    pub(crate) pass: Pass<M>,
    pub(crate) wanted: Wanted<S>,
    pub(crate) collector: Collector<B>,
}

impl<S: AsMut<[Slot]>, M: Memory, B: Buffer<u8>> Lookup<S, M, B> {
    /// Sets the lookup up, and empties `store`. Each of `slots` comes from [`Slot::new`].
    pub fn new(container: &Container, mut slots: S, memory: M, store: B) -> Result<Self, Error> {
        u32::try_from(slots.as_mut().len()).map_err(|_| Cause::InvalidArgument)?;
        for (slot, order) in slots.as_mut().iter_mut().zip(0..u32::MAX) {
            *slot = Slot { order, ..Slot::new(slot.number, Some(slot.hint.into())) };
        }
        slot::sort(slots.as_mut(), |slot| (slot.number, slot.hint));
        let collector = Collector::new(store, container);
        let wanted = Wanted(slots, OpenEnds::NONE);
        Ok(Self { pass: Pass::new(container, memory)?, wanted, collector })
    }

    /// The object that the slot at `place` asked for, or why there is none. Call it when the lookup
    /// wants no more input.
    pub fn object(&mut self, place: usize) -> Result<&[u8], Error> {
        self.pass.ended()?;
        let slot = self.wanted.slots().get(place).ok_or(Cause::InvalidArgument)?;
        slot.fault.map_or(Ok(()), Err)?;
        let bytes = self.collector.store.items().get(slot.at..);
        let len = slot.end.wrapping_sub(slot.start) as usize;
        Ok(bytes.and_then(|bytes| bytes.get(..len)).ok_or(Cause::MemoryTooSmall)?)
    }

    /// A failed attempt leaves no object behind.
    pub(crate) fn settle(
        &mut self,
        result: Result<bool, Error>,
        index: usize,
    ) -> Result<(), Error> {
        match result {
            Ok(true) => _ = slot::sort(self.wanted.slots(), |slot| (0, slot.order)),
            Ok(false) => {}
            Err(_) => self.collector.store.truncate(0),
        }
        self.pass.settle(result, size_of_val(self.wanted.slots()) + self.collector.peak + index)
    }
}

impl<S: AsMut<[Slot]>, M: Memory, B: Buffer<u8>> Pull for Lookup<S, M, B> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.ended() };
        let result = not_dry(wanted, input)
            .and_then(|()| self.collector.run(&mut self.pass, &mut self.wanted, budget, input));
        self.settle(result, 0)
    }

    fn summary(&self) -> &Summary {
        &self.pass.summary
    }
}
