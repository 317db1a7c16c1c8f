//! The `Read` and `BufRead` adapter.

use crate::outcomes::Report;
use crate::streams::Status;
use crate::{Budget, Cause, Decoder, Error, Plan, Workspace};
use std::fmt;
use std::io::{self, BufRead, Read};
use std::ops::Range;

/// The size of the buffer that `fill_buf` lends.
const HELD_BYTES: usize = 16 * 1024;

/// Decodes a stream as it is read, in the memory that its plan prices. Used as a [`BufRead`], it
/// allocates 16 KiB more.
///
/// The bytes are provisional until a read returns 0. A failure to decode is an [`io::Error`] that
/// wraps an [`Error`]; every later read returns it again.
///
/// ```
/// use pdfbound::{Budget, Mode, Plan, Reader, parse_filter};
///
/// let (budget, plan) = (Budget::default(), Plan::new([parse_filter("AHx")?], Mode::Strict)?);
/// let text = std::io::read_to_string(Reader::new(&plan, &b"68 69>"[..], &budget)?)?;
/// assert_eq!(text, "hi");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reader<'b, R> {
    decoder: Decoder<Workspace>,
    source: R,
    budget: &'b Budget<'b>,
    /// The source is touched only when the decoder has asked, so a finished stream never blocks.
    needs_input: bool,
    /// Output that `fill_buf` has decoded, and the part of it that is not yet consumed.
    held: Vec<u8>,
    unread: Range<usize>,
}

impl<'b, R: BufRead> Reader<'b, R> {
    /// Allocates the workspace. `source` is consumed no further than the end of the encoded data.
    pub fn new(plan: &Plan, source: R, budget: &'b Budget<'b>) -> Result<Self, Error> {
        if plan.is_count_only() {
            return Err(Cause::InvalidArgument.into());
        }
        Ok(Self {
            decoder: Decoder::new(plan, Workspace::new())?,
            source,
            budget,
            needs_input: false,
            held: Vec::new(),
            unread: 0..0,
        })
    }

    /// The account so far.
    pub fn report(&self) -> &Report {
        self.decoder.report()
    }

    /// Gives the source back.
    pub fn into_inner(self) -> R {
        self.source
    }
}

impl<R: BufRead> Reader<'_, R> {
    /// Decodes into `buffer`. It returns 0 only at the end of the stream, or for an empty buffer.
    fn decode_into(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            let input = if self.needs_input { self.source.fill_buf()? } else { &[] };
            let last = self.needs_input && input.is_empty();
            self.needs_input = false;
            let step = self.decoder.step(self.budget, input, last, buffer.len())?;
            let (consumed, produced, status) = (step.consumed, step.output.len(), step.status);
            buffer[..produced].copy_from_slice(step.output);
            self.source.consume(consumed);
            self.needs_input = status == Status::NeedsInput;
            if produced > 0 || status == Status::Done {
                return Ok(produced);
            }
        }
        Ok(0)
    }
}

impl<R: BufRead> Read for Reader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            return self.decode_into(buffer);
        }
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: BufRead> BufRead for Reader<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread.is_empty() {
            let mut held = std::mem::take(&mut self.held);
            held.resize(HELD_BYTES, 0);
            let count = self.decode_into(&mut held);
            self.held = held;
            self.unread = 0..count?;
        }
        Ok(&self.held[self.unread.clone()])
    }

    fn consume(&mut self, count: usize) {
        self.unread.start += count.min(self.unread.len());
    }
}

impl<R> fmt::Debug for Reader<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("decoder", &self.decoder).finish_non_exhaustive()
    }
}
