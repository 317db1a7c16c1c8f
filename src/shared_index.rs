//! An index for a host whose lookups may overlap, as those of threads and of promises do.

use crate::objects::Summary;
use crate::{Budget, Cause, Error, OwnedIndex, Pull, Slot};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// An [`OwnedIndex`] that any number of lookups may use at once. Clones share it.
///
/// A lookup has the index to itself until it ends, and gains from the ones before it. One that starts
/// meanwhile reads the same index with a decoder of its own. Between lookups it stays within its allowance.
#[derive(Clone, Debug)]
pub struct SharedIndex(Arc<Mutex<Seat>>);

#[derive(Debug)]
struct Seat {
    /// `None` while a lookup has it.
    idle: Option<OwnedIndex>,
    /// What the lookups that start meanwhile are siblings of.
    stand_in: OwnedIndex,
}

impl SharedIndex {
    /// Shares `index`. It fails unless that is built.
    pub fn new(index: OwnedIndex) -> Result<Self, Error> {
        let seat = Seat { stand_in: index.sibling()?, idle: Some(index) };
        Ok(Self(Arc::new(Mutex::new(seat))))
    }

    /// Starts the lookup of an object of up to `max_object` bytes.
    pub fn look_up(&self, slot: Slot, max_object: u64) -> Result<SharedLookup, Error> {
        let mut seat = self.seat();
        let (mut index, lender) = match seat.idle.take() {
            Some(index) => (index, Some(self.clone())),
            None => (seat.stand_in.sibling()?, None),
        };
        drop(seat);
        index.look_up_to(slot, max_object)?;
        let summary = index.summary().clone();
        Ok(SharedLookup { index: Some(index), lender, summary, fed: Ok(()), object: None })
    }

    /// No code of the caller's runs under this lock, so a poisoned one still holds a whole value.
    fn seat(&self) -> MutexGuard<'_, Seat> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One lookup through a [`SharedIndex`]. It gives the index back when it ends, or is dropped.
#[derive(Debug)]
pub struct SharedLookup {
    /// `None` once it has ended.
    index: Option<OwnedIndex>,
    /// Where the index goes back to, unless it is a sibling.
    lender: Option<SharedIndex>,
    /// What it came to, once it has ended.
    summary: Summary,
    fed: Result<(), Error>,
    object: Option<Result<Vec<u8>, Error>>,
}

impl SharedLookup {
    /// The object, or why there is none. Call it when the lookup wants no more input.
    pub fn object(&self) -> Result<&[u8], Error> {
        self.object.as_ref().ok_or(Cause::OutOfOrder)?.as_deref().map_err(|&error| error)
    }

    fn give_back(&mut self) {
        if let (Some(mut index), Some(lender)) = (self.index.take(), self.lender.take()) {
            index.trim();
            lender.seat().idle = Some(index);
        }
    }
}

impl Pull for SharedLookup {
    fn wants(&self) -> Option<Range<u64>> {
        self.index.as_ref()?.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        if let Some(index) = &mut self.index {
            self.fed = index.feed(budget, input);
            if index.wants().is_none() {
                self.summary = index.summary().clone();
                self.object = Some(index.take_object());
                self.give_back();
            }
        }
        self.fed
    }

    fn summary(&self) -> &Summary {
        self.index.as_ref().map_or(&self.summary, Pull::summary)
    }
}

impl Drop for SharedLookup {
    fn drop(&mut self) {
        self.give_back();
    }
}
