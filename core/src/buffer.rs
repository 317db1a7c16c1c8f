//! Lists with a bounded length, for output and for whatever else has to be kept.

use crate::invariant::Invariant;

/// A list with a bounded length, in memory that the caller owns: a [`Lent`] slice, or a
/// `heapless::Vec`.
pub trait Buffer<T> {
    /// Appends all of `items` and returns true, or appends nothing if they do not fit.
    fn append(&mut self, items: &[T]) -> bool;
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
        let free = self.space.get_mut(self.len..).by_invariant();
        let Some(place) = free.get_mut(..items.len()) else { return false };
        place.copy_from_slice(items);
        self.len += items.len();
        true
    }

    fn truncate(&mut self, len: usize) {
        if let Some(dropped) = self.items_mut().get_mut(len..) {
            dropped.fill(T::default());
            self.len = len;
        }
    }

    fn items(&self) -> &[T] {
        self.space.get(..self.len).by_invariant()
    }

    fn items_mut(&mut self) -> &mut [T] {
        self.space.get_mut(..self.len).by_invariant()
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
