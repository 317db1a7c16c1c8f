//! Any set of objects, in one pass.

use crate::collect::{Collector, Selection};
use crate::pass::Pass;
use crate::pull::Feed;
use crate::scanner::Entry;
use crate::slot::{OpenEnds, Slot, State};
use crate::sort::sort;
use crate::{Container, Pull, Summary};
use core::fmt;
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory};

/// The objects that the caller named.
struct Named<S> {
    slots: S,
    open: OpenEnds,
}

impl<S: AsMut<[Slot]>> Selection for Named<S> {
    const KEEPS: bool = true;

    fn slots(&mut self) -> &mut [Slot] {
        self.slots.as_mut()
    }

    fn offer(&mut self, entry: Entry) {
        self.open.offer(self.slots.as_mut(), entry);
    }

    /// Nothing is shown before the stream has ended well.
    fn deliver(&mut self, _: Slot, _: Result<&[u8], Error>) {}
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
            slot.state = State::Wanted;
        }
        sort(slots.as_mut(), Slot::by_number);
        let collector =
            Collector::new(container, Named { slots, open: OpenEnds::default() }, store);
        Ok(Self { pass: Pass::new(container, memory)?, collector })
    }

    /// The object that the slot at `place` asked for, or why there is none. Call it when the lookup
    /// wants no more input.
    pub fn object(&self, place: usize) -> Result<&[u8], Error> {
        self.pass.account.result()?;
        let slot = self.collector.selection.slots.as_ref().get(place);
        self.collector.object(slot.ok_or(Cause::InvalidArgument)?)
    }
}

impl<S: AsRef<[Slot]> + AsMut<[Slot]>, M: Memory, B: Buffer<u8>> Pull for Lookup<S, M, B> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.account.result() };
        let progress = Feed::new(budget, input, wanted)
            .and_then(|mut feed| self.collector.run(&mut self.pass, &mut feed));
        let result = self.collector.record(&mut self.pass, progress);
        if self.pass.account.has_ended() {
            sort(self.collector.selection.slots(), |slot| slot.order);
        }
        result
    }

    fn summary(&self) -> &Summary {
        &self.pass.account.summary
    }
}

impl<S, M, B> fmt::Debug for Lookup<S, M, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookup").field("account", &self.pass.account).finish_non_exhaustive()
    }
}
