//! The `Read` adapter.

use crate::{Budget, Cause, Decoder, Error, Outcome, Plan, Report, Status, Workspace};
use std::io::{self, BufRead, Read};

/// Decodes a stream as it is read, in the memory that its plan prices.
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

impl<R: BufRead> Read for Reader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            let input = if self.needs_input { self.source.fill_buf()? } else { &[] };
            let last = std::mem::take(&mut self.needs_input) && input.is_empty();
            let step = self.decoder.step(self.budget, input, last, buffer.len()).map_err(to_io)?;
            let (consumed, produced, status) = (step.consumed, step.output.len(), step.status);
            buffer[..produced].copy_from_slice(step.output);
            self.source.consume(consumed);
            self.needs_input = status == Status::NeedsInput;
            if !self.needs_input {
                return Ok(produced);
            }
        }
        Ok(0)
    }
}

/// Never `Interrupted`, which callers would retry for ever.
fn to_io(error: Error) -> io::Error {
    let kind = match error.outcome() {
        Outcome::Damaged => io::ErrorKind::InvalidData,
        Outcome::ExtractionTimeout => io::ErrorKind::TimedOut,
        Outcome::DecodedSizeLimit | Outcome::WorkLimit => io::ErrorKind::QuotaExceeded,
        _ => io::ErrorKind::Other,
    };
    io::Error::new(kind, error)
}
