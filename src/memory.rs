//! Heap memory for the core to work in.

use crate::{Buffer, Memory, Stage};
use std::fmt;

/// A decoder's [`Memory`], which grows to what each plan needs. Reuse one to save the allocation.
///
/// With the feature `brotli` it also supplies that stage, which allocates as its data demands.
///
/// If the allocator refuses, the decoder fails with [`Cause::MemoryTooSmall`](crate::Cause).
#[derive(Default)]
pub struct Workspace {
    stages: Vec<Stage>,
    bytes: Vec<u8>,
    #[cfg(feature = "brotli")]
    brotli: crate::brotli::Brotli,
}

impl Workspace {
    /// An empty workspace. It allocates when a decoder is set up in it.
    pub const fn new() -> Self {
        Self {
            stages: Vec::new(),
            bytes: Vec::new(),
            #[cfg(feature = "brotli")]
            brotli: crate::brotli::Brotli::new(),
        }
    }

    /// Frees what only the last stream had a use for.
    pub(crate) fn tidy(&mut self) {
        #[cfg(feature = "brotli")]
        self.brotli.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }
}

#[cold]
fn grow<T: Clone>(items: &mut Vec<T>, len: usize, value: T) {
    if items.try_reserve_exact(len.saturating_sub(items.len())).is_ok() && items.len() < len {
        items.resize(len, value);
    }
}

impl Memory for Workspace {
    #[inline]
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]) {
        if self.stages.len() < stages || self.bytes.len() < bytes {
            grow(&mut self.stages, stages, Stage::EMPTY);
            grow(&mut self.bytes, bytes, 0);
        }
        (&mut self.stages, &mut self.bytes)
    }

    #[cfg(feature = "brotli")]
    #[inline]
    fn loan(&mut self, stages: usize, bytes: usize) -> crate::Loan<'_> {
        self.lend(stages, bytes);
        let supplier = Some(&mut self.brotli as _);
        crate::Loan { stages: &mut self.stages, bytes: &mut self.bytes, supplier }
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Workspace({} stages, {} bytes)", self.stages.len(), self.bytes.len())
    }
}

/// A [`Buffer`] on the heap. It grows as items arrive, and never allocates past its limit.
#[derive(Clone, Debug)]
pub struct Growing<T> {
    items: Vec<T>,
    limit: usize,
}

impl<T> Growing<T> {
    /// An empty buffer for at most `limit` items.
    pub fn new(limit: u64) -> Self {
        Self { items: Vec::new(), limit: usize::try_from(limit).unwrap_or(usize::MAX) }
    }

    /// Asks for room for `count` more items, as far as the limit allows.
    pub(crate) fn reserve(&mut self, count: usize) -> bool {
        self.items.try_reserve_exact(count.min(self.limit - self.items.len())).is_ok()
    }

    /// The items.
    pub fn into_vec(self) -> Vec<T> {
        self.items
    }
}

impl<T: Clone> Buffer<T> for Growing<T> {
    #[inline]
    fn append(&mut self, items: &[T]) -> bool {
        let (len, room) = (self.items.len(), self.limit - self.items.len());
        let fits = items.len() <= room
            && (items.len() <= self.items.capacity() - len || self.reserve(len.max(items.len())));
        if fits {
            self.items.extend_from_slice(items);
        }
        fits
    }

    fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }

    fn items(&self) -> &[T] {
        &self.items
    }

    fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
