//! The three places for output to go: a callback, a buffer, or nowhere.

use super::decoder::Decoder;
use super::memory::Memory;
use crate::CHUNK_BYTES;
use crate::budget::Budget;
use crate::buffer::Buffer;
use crate::status::Status;
use crate::{Cause, Error};

impl<M: Memory> Decoder<M> {
    /// Decodes all of `input`, and hands `sink` each chunk of at most 64 KiB. Returns
    /// [`Status::NeedsInput`] or [`Status::Done`]; with `last` set, only the latter. An
    /// error from `sink` cancels the decoder. The end of a [turn](Budget::turn) does not stop it.
    pub fn for_each<E: From<Error>>(
        &mut self,
        budget: &Budget<'_>,
        mut input: &[u8],
        last: bool,
        mut sink: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Status, E> {
        let count_only = self.pump.count_only;
        loop {
            let step = self.step(budget, input, last, CHUNK_BYTES)?;
            if step.status != Status::Output {
                return Ok(step.status);
            }
            let Some(rest) = input.get(step.consumed..) else {
                return Err(self.pump.fail(Cause::internal().into()).into());
            };
            input = rest;
            let is_pause = step.output.is_empty() && !count_only;
            if !is_pause && let Err(error) = sink(step.output) {
                // The chunk is gone, so the stream must never be seen to end well.
                self.pump.fail(Cause::Cancelled.into());
                return Err(error);
            }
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
        let append = |chunk: &[u8]| if output.append(chunk) { Ok(()) } else { Err(full) };
        self.for_each(budget, input, last, append).map_err(|error| self.pump.fail(error))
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
