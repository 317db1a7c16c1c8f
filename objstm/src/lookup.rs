//! Any set of objects, in one pass.

use crate::Container;
use crate::collect::{Collector, Selection};
use crate::pass::{Feed, Pass, Progress, pull};
use crate::scanner::Entry;
use crate::slot::{self, OpenEnds, Slot};
use pdfbound_core::{Buffer, Cause, Error, Memory};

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
    pass: Pass<M>,
    collector: Collector<Wanted<S>, B>,
}

impl<S: AsRef<[Slot]> + AsMut<[Slot]>, M: Memory, B: Buffer<u8>> Lookup<S, M, B> {
    /// Sets the lookup up, and empties `store`. Each of `slots` comes from [`Slot::new`].
    pub fn new(container: &Container, mut slots: S, memory: M, store: B) -> Result<Self, Error> {
        u32::try_from(slots.as_mut().len()).map_err(|_| Cause::InvalidArgument)?;
        for (slot, order) in slots.as_mut().iter_mut().zip(0..u32::MAX) {
            *slot = Slot { order, ..Slot::new(slot.number, Some(slot.hint.into())) };
        }
        slot::sort(slots.as_mut(), |slot| (slot.number, slot.hint));
        let collector = Collector::new(container, Wanted(slots, OpenEnds::NONE), store);
        Ok(Self { pass: Pass::new(container, memory)?, collector })
    }

    /// The object that the slot at `place` asked for, or why there is none. Call it when the lookup
    /// wants no more input.
    pub fn object(&self, place: usize) -> Result<&[u8], Error> {
        self.pass.ended()?;
        let slot = self.collector.selection.0.as_ref().get(place);
        self.collector.object(slot.ok_or(Cause::InvalidArgument)?)
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        self.collector.run(&mut self.pass, feed)
    }

    fn settle(&mut self) {
        if self.pass.end.is_some() {
            slot::sort(self.collector.selection.slots(), |slot| (0, slot.order));
        }
        self.collector.settle(&mut self.pass, 0);
    }
}

pull!(Lookup<S, M, B> where S: AsRef<[Slot]> + AsMut<[Slot]>, M: Memory, B: Buffer<u8>);
