//! The three places for output to go: a callback, a buffer, or nowhere.

use crate::{Budget, CHUNK_BYTES, Cause, Decoder, Error, Memory, Status};

/// A list with a bounded length, in memory that the caller owns.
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
        let free = self.space.get_mut(self.len..).and_then(|free| free.get_mut(..items.len()));
        let fits = free.map(|free| free.copy_from_slice(items)).is_some();
        self.len += if fits { items.len() } else { 0 };
        fits
    }

    fn truncate(&mut self, len: usize) {
        self.items_mut().get_mut(len..).unwrap_or_default().fill(T::default());
        self.len = self.len.min(len);
    }

    fn items(&self) -> &[T] {
        self.space.get(..self.len).unwrap_or_default()
    }

    fn items_mut(&mut self) -> &mut [T] {
        self.space.get_mut(..self.len).unwrap_or_default()
    }
}

impl<M: Memory> Decoder<M> {
    /// Decodes all of `input`, and hands `sink` each chunk of at most 64 KiB. Returns
    /// [`Status::NeedsInput`] or [`Status::Done`]; with `last` set, only the latter. An
    /// error from `sink` cancels the decoder.
    pub fn for_each<E: From<Error>>(
        &mut self,
        budget: &Budget<'_>,
        mut input: &[u8],
        last: bool,
        mut sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Status, E> {
        loop {
            let step = self.step(budget, input, last, CHUNK_BYTES)?;
            if step.status != Status::Output {
                return Ok(step.status);
            }
            let (consumed, result) = (step.consumed, sink(step.output));
            // The chunk is gone, so the stream must never be seen to end well.
            result.inspect_err(|_| self.driver.fail(Cause::Cancelled.into()))?;
            input = input.get(consumed..).unwrap_or_default();
        }
    }

    /// As [`for_each`](Self::for_each), but appends to `output`. It fails with
    /// [`Cause::TooLargeToHold`] when that is full.
    pub fn copy(
        &mut self,
        budget: &Budget<'_>,
        input: &[u8],
        last: bool,
        output: &mut impl Buffer<u8>,
    ) -> Result<Status, Error> {
        let full = Error::from(Cause::TooLargeToHold);
        let append = |chunk: &[u8]| output.append(chunk).then_some(()).ok_or(full);
        self.for_each(budget, input, last, append).inspect_err(|&error| self.driver.fail(error))
    }

    /// As [`for_each`](Self::for_each), but keeps nothing. The sizes are in the report.
    pub fn count(
        &mut self,
        budget: &Budget<'_>,
        input: &[u8],
        last: bool,
    ) -> Result<Status, Error> {
        self.for_each(budget, input, last, |_| Ok(()))
    }
}
