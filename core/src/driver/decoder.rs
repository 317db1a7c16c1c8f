//! The interface of a decoder: pushed input, and lent output.

use super::memory::{Loan, Memory};
use super::pump::{Pump, Request};
use super::stage::Stage;
use crate::CHUNK_BYTES;
use crate::budget::Budget;
use crate::plan::Plan;
use crate::report::Report;
use crate::status::Status;
use crate::{Cause, Error};
use core::fmt;

/// The result of [`Decoder::step`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// How many bytes of the input were consumed.
    pub consumed: usize,
    /// The next chunk. It is empty unless the status is `Output`, and always when counting.
    pub output: &'a [u8],
    /// What to do next.
    pub status: Status,
}

/// Decodes one stream, from input pushed in pieces of any size. An error is final: every later
/// call returns it again.
pub struct Decoder<M> {
    pub(super) memory: M,
    pub(super) pump: Pump,
}

impl<M: Memory> Decoder<M> {
    /// Sets up `plan` in `memory`, in constant time. The memory must have the plan's
    /// [`stages`](Plan::stages) and [`workspace_bytes`](Plan::workspace_bytes).
    #[inline]
    pub fn new(plan: &Plan, memory: M) -> Result<Self, Error> {
        let mut decoder = Self { memory, pump: Pump::new(plan) };
        decoder.pump.start(plan, &mut decoder.memory)?;
        Ok(decoder)
    }

    /// Starts on a new stream in the same memory.
    pub fn restart(&mut self, plan: &Plan) -> Result<(), Error> {
        self.pump = Pump::new(plan);
        self.pump.start(plan, &mut self.memory).map_err(|error| self.pump.fail(error))
    }

    /// Decodes until there is output, the input runs out, the stream ends or the budget's
    /// [turn](Budget::turn) is over. `last` says that `input` is all that is left. The output has at
    /// most `room` bytes (taken as 1 to 64 KiB), and is provisional until the status is
    /// [`Status::Done`]. The budget bounds the time.
    #[inline]
    pub fn step<'a>(
        &'a mut self,
        budget: &Budget<'_>,
        input: &'a [u8],
        last: bool,
        room: usize,
    ) -> Result<Step<'a>, Error> {
        let Loan { stages, bytes, supplier } = self.memory.loan(self.pump.stages, self.pump.bytes);
        // The pump borrows the bytes only for the call, since the output is lent out of them.
        let loan = Loan { stages, bytes, supplier: supplier.map(|supplier| supplier as _) };
        let mut request = Request { budget, input, last, room: room.clamp(1, CHUNK_BYTES) };
        let reply = self.pump.step(loan, &mut request)?;

        let output = if self.pump.count_only {
            Some(&[][..])
        } else if self.pump.stages == 0 {
            input.get(reply.output)
        } else {
            bytes.get(reply.output)
        };
        let output = output.ok_or_else(|| self.pump.fail(Cause::internal().into()))?;
        Ok(Step { consumed: input.len() - request.input.len(), output, status: reply.status })
    }

    /// The account so far. It stays readable after an error.
    pub fn report(&self) -> &Report {
        &self.pump.report
    }

    /// The bytes of memory in use, the decoder's own included, and the most that its
    /// [outside](crate::outside) stages have held.
    pub fn memory_bytes(&self) -> usize {
        let own = self.pump.bytes + self.pump.stages * size_of::<Stage>() + size_of::<Self>();
        own.saturating_add(self.pump.outside_bytes)
    }
}

impl<M> fmt::Debug for Decoder<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("report", &self.pump.report).finish_non_exhaustive()
    }
}
