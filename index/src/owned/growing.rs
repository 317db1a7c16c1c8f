//! A buffer on the heap.

use alloc::vec::Vec;
use pdfbound_core::Buffer;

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

    /// It takes only as much as the limit allows.
    fn reserve(&mut self, count: usize) -> bool {
        self.items.try_reserve_exact(count.min(self.limit - self.items.len())).is_ok()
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
