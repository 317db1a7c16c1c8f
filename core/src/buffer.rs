//! Lists with a bounded length, for output and for whatever else has to be kept.

use crate::bytes::{copy, front, front_mut};

/// A list with a bounded length, in memory that the caller owns: a [`Lent`] slice, or a
/// `heapless::Vec`.
pub trait Buffer<T> {
    /// Appends all of `items` and returns true, or appends nothing if they do not fit.
    fn append(&mut self, items: &[T]) -> bool;
    /// Says that `count` more items are coming, so that a buffer on the heap can allocate once.
    /// Returns false if the allocator refuses.
    fn reserve(&mut self, _count: usize) -> bool {
        true
    }
    /// Drops the items from `len` on.
    fn truncate(&mut self, len: usize);
    /// The items so far.
    fn items(&self) -> &[T];
    /// The same, to be changed in place.
    fn items_mut(&mut self) -> &mut [T];
}

impl<T, B: Buffer<T> + ?Sized> Buffer<T> for &mut B {
    fn append(&mut self, items: &[T]) -> bool {
        (**self).append(items)
    }

    fn reserve(&mut self, count: usize) -> bool {
        (**self).reserve(count)
    }

    fn truncate(&mut self, len: usize) {
        (**self).truncate(len);
    }

    fn items(&self) -> &[T] {
        (**self).items()
    }

    fn items_mut(&mut self) -> &mut [T] {
        (**self).items_mut()
    }
}

/// A [`Buffer`] in a slice. Items that it drops are wiped.
#[derive(Debug)]
pub struct Lent<'a, T> {
    space: &'a mut [T],
    len: usize,
}

impl<'a, T> Lent<'a, T> {
    /// An empty buffer that can grow to fill `space`.
    pub fn new(space: &'a mut [T]) -> Self {
        Self { space, len: 0 }
    }
}

impl<T: Copy + Default> Buffer<T> for Lent<'_, T> {
    fn append(&mut self, items: &[T]) -> bool {
        let free = self.space.get_mut(self.len..);
        let Some(place) = free.and_then(|free| free.get_mut(..items.len())) else { return false };
        self.len += copy(place, items);
        true
    }

    fn truncate(&mut self, len: usize) {
        if let Some(dropped) = self.items_mut().get_mut(len..) {
            dropped.fill(T::default());
            self.len = len;
        }
    }

    fn items(&self) -> &[T] {
        front(self.space, self.len)
    }

    fn items_mut(&mut self) -> &mut [T] {
        front_mut(self.space, self.len)
    }
}

impl<T: Clone, const N: usize, L: heapless::LenType> Buffer<T> for heapless::Vec<T, N, L> {
    fn append(&mut self, items: &[T]) -> bool {
        self.extend_from_slice(items).is_ok()
    }

    fn truncate(&mut self, len: usize) {
        Self::truncate(self, len);
    }

    fn items(&self) -> &[T] {
        self
    }

    fn items_mut(&mut self) -> &mut [T] {
        self
    }
}
