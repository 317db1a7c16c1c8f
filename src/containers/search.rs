//! One lookup in one of a document's containers, with the pass that builds its index if that is due.
//!
//! Only the first pass over a container counts as decoded bytes, and after that the objects that are
//! handed out. Any later pass is seeking.

use crate::objects::{Access, Summary};
use crate::spare::Spare;
use crate::{Budget, Cause, Error, Growing, Lookup, OwnedIndex, Pull, Slot};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

pub(super) enum Way {
    /// An index that could not be built remembers why, so that a damaged container is decoded once.
    Index(OwnedIndex),
    /// There is no room for an index.
    OnePass(Box<Lookup<[Slot; 1], Spare, Growing<u8>>>),
}

/// What a pass over a container came to.
#[derive(Clone, Copy)]
pub(super) struct PassCost {
    pub(super) decoded_bytes: u64,
    pub(super) peak_buffer_bytes: u64,
    /// Whether the container was decoded to its end.
    pub(super) is_whole: bool,
}

impl PassCost {
    pub(super) fn of(summary: &Summary) -> Self {
        let has_passed = matches!(summary.outcome(), crate::Outcome::Ok | crate::Outcome::Repaired);
        Self {
            decoded_bytes: summary.decoded_bytes,
            peak_buffer_bytes: summary.peak_buffer_bytes,
            is_whole: has_passed && summary.passes > 0,
        }
    }
}

/// A lookup that [`Containers`](crate::Containers) has started. It is a [`Pull`]: feed it, and then
/// give it to [`finish`](crate::Containers::finish).
pub struct Search {
    pub(super) id: u64,
    pub(super) way: Way,
    /// The object, while the pass that must come first is under way.
    pub(super) waiting: Option<Slot>,
    /// Whether an earlier pass has paid for the container's bytes.
    pub(super) is_paid: bool,
    /// What the pass came to, once it has ended.
    pub(super) pass: Option<PassCost>,
}

impl Search {
    /// Whether it is in the container's first pass. If not, the host's own cost of supplying the input
    /// is [seeking](Budget::seeking) too.
    pub fn is_in_first_pass(&self) -> bool {
        self.waiting.is_some() && !self.is_paid
    }

    /// How the container's index serves a lookup that is near no earlier one.
    pub fn access(&self) -> Access {
        match &self.way {
            Way::Index(index) => index.access(),
            Way::OnePass(_) => None,
        }
        .unwrap_or(Access::FullPass)
    }

    pub(super) fn take_object(&mut self) -> Result<Vec<u8>, Error> {
        match &mut self.way {
            Way::Index(index) => index.take_object(),
            Way::OnePass(lookup) => {
                let object = lookup.object(0)?;
                let mut copy = Vec::new();
                copy.try_reserve_exact(object.len()).map_err(|_| Cause::TooLargeToHold)?;
                copy.extend_from_slice(object);
                Ok(copy)
            }
        }
    }

    fn pull(&self) -> &dyn Pull {
        match &self.way {
            Way::Index(index) => index,
            Way::OnePass(lookup) => &**lookup,
        }
    }
}

impl Pull for Search {
    fn wants(&self) -> Option<Range<u64>> {
        self.pull().wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let pull: &mut dyn Pull = match &mut self.way {
            Way::Index(index) => index,
            Way::OnePass(lookup) => &mut **lookup,
        };
        // In a lookup, the index knows which of its own charges are seeking.
        let Some(slot) = self.waiting else { return pull.feed(budget, input) };
        let seeking = budget.seeking();
        let fed = pull.feed(if self.is_paid { &seeking } else { budget }, input);
        if pull.wants().is_some() {
            return fed;
        }
        self.waiting = None;
        self.pass = Some(PassCost::of(pull.summary()));
        fed?;
        match &mut self.way {
            Way::Index(index) => index.look_up(slot),
            Way::OnePass(lookup) if self.is_paid => {
                budget.charge(lookup.object(0).map_or(0, <[u8]>::len) as u64)
            }
            Way::OnePass(_) => Ok(()),
        }
    }

    fn summary(&self) -> &Summary {
        self.pull().summary()
    }
}

impl core::fmt::Debug for Search {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Search").field("id", &self.id).finish_non_exhaustive()
    }
}
