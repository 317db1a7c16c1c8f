//! An index that owns and sizes its memory, and remembers from one lookup to the next.
//!
//! It is an [`Index`], and in the rest of its allowance two things that make lookups near earlier
//! ones cheap: decoders that rest where they stopped (`cursors`), and decoded data that was used
//! lately (`pieces`). `recent` decides how much to decode and keep when neither has the object.

mod cursors;
mod growing;
mod pieces;
mod recent;

pub use growing::Growing;

use crate::recall::Recall;
use crate::space::Growth;
use crate::{Access, Index, IndexBuilder, IndexedLookup};
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use core::{fmt, mem};
use pdfbound_core::{Budget, Cause, Error, Memory};
use pdfbound_objstm::{Container, Pull, Slot, Summary};
use recent::Recent;

/// A decoder's [`Memory`] that starts empty, and allocates what a plan needs.
pub trait Allocated: Memory + Default {
    /// One that is dropped after a pass, and so may be larger than it has to be.
    fn for_one_pass() -> Self;
}

/// The memory of a finished [`Index`], which lasts until its last user is dropped.
#[derive(Clone)]
struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Serves one lookup after another in a container, within an allowance of memory.
///
/// It is a [`Pull`]. The first work is the pass that builds it, and after that each
/// [`look_up`](Self::look_up) starts new work, which is checked and charged as an [`IndexedLookup`]
/// says. Lookups that go through the container in order, or in a few interleaved runs, decode it about
/// once together, whatever its filters.
///
/// It allocates only what the container turns out to need, and at most the allowance, one decoder
/// and the object. If the allocator refuses it makes do with less, and fails only for want of a
/// decoder or of room for the object.
pub struct OwnedIndex<M>(Life<M>);

type Built<M> = IndexedLookup<SharedBytes, Recent<M>, Growing<u8>>;

enum Life<M> {
    Building {
        builder: Box<IndexBuilder<Vec<u8>, M>>,
        allowance: usize,
    },
    Built(Box<Built<M>>),
    /// The pass failed.
    Failed {
        error: Error,
        summary: Box<Summary>,
    },
}

/// What an [`OwnedIndex`] keeps free of resume points, out of `room`. Points serve scattered lookups,
/// and every one counts once the body is far larger than the memory. The rest serves lookups near
/// earlier ones, for which eight decoders and their data are plenty.
fn keep_free(room: usize, body_len: u64) -> usize {
    const PLENTY: usize = 1 << 20;
    let points_are_scarce = body_len / 32 > room as u64;
    let tenths = if points_are_scarce { 3 } else { 6 };
    (room / 10 * tenths).min(PLENTY)
}

/// Doubles the capacity, so that the time is in proportion to the final length.
fn lengthen(memory: &mut Vec<u8>, len: usize, limit: usize) {
    if len > memory.capacity() {
        let capacity = memory.capacity().saturating_mul(2).min(limit).max(len);
        if memory.try_reserve_exact(capacity - memory.len()).is_err() {
            return;
        }
    }
    memory.resize(len, 0);
}

fn no_object() -> Growing<u8> {
    Growing::new(u64::MAX)
}

impl<M: Allocated> OwnedIndex<M> {
    /// The bytes that it takes besides [`memory_bytes`](Self::memory_bytes), once it is built.
    pub const OVERHEAD_BYTES: u64 = (size_of::<Self>() + size_of::<Built<M>>()) as u64;

    /// Sets up the pass that builds the index in at most `allowance` bytes. Any allowance works: less
    /// memory makes lookups decode more.
    pub fn new(container: &Container, allowance: u64) -> Result<Self, Error> {
        let allowance = allowance.min(isize::MAX as u64) as usize;
        let growth = Growth { limit: allowance, lengthen, keep_free };
        let builder = IndexBuilder::growing(container, Vec::new(), growth, M::for_one_pass())?;
        Ok(Self(Life::Building { builder: Box::new(builder), allowance }))
    }

    fn of(index: Index<SharedBytes>, room: usize, decoder_bytes: usize) -> Self {
        let recent = Recent::new(&index, room, decoder_bytes);
        Self(Life::Built(Box::new(IndexedLookup::idle(index, recent, no_object()))))
    }

    fn built(&self) -> Result<&Built<M>, Error> {
        match &self.0 {
            Life::Building { .. } => Err(Cause::OutOfOrder.into()),
            Life::Built(built) => Ok(built),
            Life::Failed { error, .. } => Err(*error),
        }
    }

    fn built_mut(&mut self) -> Result<&mut Built<M>, Error> {
        match &mut self.0 {
            Life::Building { .. } => Err(Cause::OutOfOrder.into()),
            Life::Built(built) => Ok(built),
            Life::Failed { error, .. } => Err(*error),
        }
    }

    /// Starts a lookup, in place of any earlier one. The [summary](Pull::summary) is this lookup's
    /// from now on, with the repairs of the whole stream.
    ///
    /// It fails unless the index is built. A lookup that fails leaves the index fit for the next.
    pub fn look_up(&mut self, slot: Slot) -> Result<(), Error> {
        let max_object = self.built()?.index.container().max_object();
        self.look_up_to(slot, max_object)
    }

    /// As [`look_up`](Self::look_up), with another limit on the object than the container's.
    pub fn look_up_to(&mut self, slot: Slot, max_object: u64) -> Result<(), Error> {
        let built = self.built_mut()?;
        built.store = no_object();
        built.max_object = max_object;
        built.look_up(slot);
        Ok(())
    }

    /// The object, or why there is none. Call it once, when the lookup wants no more input.
    pub fn take_object(&mut self) -> Result<Vec<u8>, Error> {
        let built = self.built_mut()?;
        built.object()?;
        built.forget_object();
        Ok(mem::replace(&mut built.store, no_object()).into_vec())
    }

    /// Another way into the same index, for a lookup that overlaps one of this. It shares the index's
    /// memory, and keeps nothing of its own but one decoder. It fails unless the index is built.
    pub fn sibling(&self) -> Result<Self, Error> {
        let built = self.built()?;
        Ok(Self::of(built.index.clone(), 0, built.recall.decoder_bytes))
    }

    /// Whether it is built, and for `container`.
    pub fn is_for(&self, container: &Container) -> bool {
        self.built().is_ok_and(|built| built.index.is_for(container))
    }

    /// How a lookup is served that is near no earlier one. `None` unless the index is built.
    pub fn access(&self) -> Option<Access> {
        self.built().ok().map(|built| built.index.access())
    }

    /// The bytes that it keeps now for the index and for what it remembers. 0 unless it is built.
    pub fn memory_bytes(&self) -> u64 {
        self.built().map_or(0, |built| built.index.used_bytes() + built.recall.memory_bytes())
            as u64
    }

    /// The most that [`memory_bytes`](Self::memory_bytes) can come to after a [`trim`](Self::trim):
    /// the allowance, or less for a small container.
    pub fn max_memory_bytes(&self) -> u64 {
        self.built().map_or(0, |built| built.index.used_bytes() + built.recall.room()) as u64
    }

    /// Frees the one decoder that is kept even where the allowance has no room for it. A host with
    /// many indexes calls this when it turns from one to another. During a lookup it does nothing.
    pub fn trim(&mut self) {
        if let Ok(built) = self.built_mut()
            && built.wants().is_none()
        {
            built.recall.trim();
        }
    }

    /// Ends the pass, and gives back the memory that the index does not use.
    fn finish(&mut self) -> Result<(), Error> {
        let summary = Box::new(self.summary().clone());
        let unfinished = Life::Failed { error: Cause::OutOfOrder.into(), summary };
        let Life::Building { builder, allowance } = mem::replace(&mut self.0, unfinished) else {
            return Err(Cause::internal().into());
        };
        let decoder_bytes = builder.decoder_bytes();
        let index = builder.finish().inspect_err(|&why| {
            if let Life::Failed { error, .. } = &mut self.0 {
                *error = why;
            }
        })?;
        let used = index.used_bytes();
        let index = index.map(|mut memory| {
            memory.truncate(used);
            memory.shrink_to_fit();
            SharedBytes(Arc::new(memory))
        });
        *self = Self::of(index, allowance - used, decoder_bytes);
        Ok(())
    }
}

impl<M: Allocated> Pull for OwnedIndex<M> {
    fn wants(&self) -> Option<Range<u64>> {
        match &self.0 {
            Life::Building { builder, .. } => builder.wants(),
            Life::Built(built) => built.wants(),
            Life::Failed { .. } => None,
        }
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        match &mut self.0 {
            Life::Building { builder, .. } => match builder.feed(budget, input) {
                Ok(()) if builder.wants().is_some() => Ok(()),
                // The builder keeps its error, and `finish` returns it.
                Ok(()) | Err(_) => self.finish(),
            },
            Life::Built(built) => built.feed(budget, input),
            Life::Failed { error, .. } => Err(*error),
        }
    }

    fn summary(&self) -> &Summary {
        match &self.0 {
            Life::Building { builder, .. } => builder.summary(),
            Life::Built(built) => built.summary(),
            Life::Failed { summary, .. } => summary,
        }
    }
}

impl<M: Allocated> fmt::Debug for OwnedIndex<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OwnedIndex")
            .field("access", &self.access())
            .field("memory_bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}
