//! The seam for a stage that is supplied from outside.
//!
//! A plan names the stage, and the decoder's [`Memory`](crate::Memory) lends its [`Supplier`]. The
//! driver then treats it like a filter of its own: it charges what the stage reads and writes,
//! judges its faults, and can put a predictor after it.
//!
//! The stage is not trusted. It sees its input, and reaches its output, only through an
//! [`Exchange`], so it cannot overstate either, nor hand on what the workspace held before. One that
//! stalls, or whose status is untrue, ends the stream with [`Cause::StageMisbehaved`]. What the
//! driver cannot see is the time and memory spent inside one call: the stage must bound those.
//!
//! ```
//! use pdfbound_core::outside::{Exchange, Start, Supplied, Supplier};
//! use pdfbound_core::{Budget, Buffer, Cause, Decoder, Filter, Lent, Mode, Plan, Stage, Status};
//!
//! struct Capitals;
//!
//! impl Supplier for Capitals {
//!     fn start(&mut self, _: &Start) -> Result<(), Cause> {
//!         Ok(())
//!     }
//!
//!     fn step(&mut self, _: usize, exchange: &mut Exchange<'_>) -> Result<Status, Cause> {
//!         for byte in exchange.input() {
//!             if exchange.write(&[byte.to_ascii_uppercase()]) == 0 {
//!                 return Ok(Status::Output);
//!             }
//!             exchange.consume(1);
//!         }
//!         Ok(if exchange.is_last() { Status::Done } else { Status::NeedsInput })
//!     }
//! }
//!
//! let plan = Plan::new([Filter::OUTSIDE], Mode::Strict)?;
//! let (mut stages, mut bytes) = ([Stage::EMPTY], [0; Plan::SMALL_WORKSPACE]);
//! let memory = Supplied { memory: (&mut stages[..], &mut bytes[..]), supplier: Capitals };
//! let mut space = [0; 2];
//! let mut output = Lent::new(&mut space);
//! Decoder::new(&plan, memory)?.copy(&Budget::new(2), b"hi", true, &mut output)?;
//! assert_eq!(output.items(), b"HI");
//! # Ok::<(), pdfbound_core::Error>(())
//! ```

use crate::bytes::{copy, front_mut};
use crate::contract::{Call, Flow, Stepped};
use crate::status::Status;
use crate::{Cause, Outcome};
use core::fmt;

/// Keeps the state of a chain's outside stages, and runs them.
pub trait Supplier {
    /// Sets one stage up for a new stream. A chain's stages are started in order, so slot 0 means
    /// that the last stream's are finished with. Fail with [`Cause::UnknownFilter`] for a stage
    /// that is not yours.
    fn start(&mut self, stage: &Start) -> Result<(), Cause>;

    /// Runs the stage in `slot` for a bounded time. It is not called again after `Done` or a fault.
    ///
    /// | Result | Means | Must hold |
    /// |---|---|---|
    /// | `Output` | call again | it consumed or wrote at least a byte |
    /// | `NeedsInput` | it can do no more | it consumed all the input, which was not the last |
    /// | `Done` | the encoded data has ended | |
    /// | a cause | a fault; lenient mode keeps what was written, if the cause is damage | |
    fn step(&mut self, slot: usize, exchange: &mut Exchange<'_>) -> Result<Status, Cause>;
}

/// The stage that a [`Supplier`] is asked for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Start {
    /// How many outside stages come before it in the chain.
    pub slot: usize,
    /// The filter's full name.
    pub name: &'static str,
    /// The plan's [limit](crate::Plan::with_window_limit) on a window that the data declares.
    pub window_limit: u32,
}

/// A decoder's [`Memory`](crate::Memory), together with the supplier of its outside stages.
#[derive(Debug)]
pub struct Supplied<M, S> {
    /// The workspace.
    pub memory: M,
    /// It runs every outside stage, in place of any supplier that `memory` has.
    pub supplier: S,
}

/// One call of an outside stage: its input, its output, and its account.
pub struct Exchange<'a> {
    input: &'a [u8],
    last: bool,
    output: &'a mut [u8],
    written: usize,
    work: u64,
    held_bytes: usize,
    /// Whether the stage claimed more input than there was.
    overdrawn: bool,
}

impl<'a> Exchange<'a> {
    /// The input that is not yet consumed: at most 64 KiB.
    pub fn input(&self) -> &'a [u8] {
        self.input
    }

    /// Whether no input will follow this.
    pub fn is_last(&self) -> bool {
        self.last
    }

    /// Consumes the first `count` bytes of the input. Each is charged as a unit of work.
    pub fn consume(&mut self, count: usize) {
        match self.input.get(count..) {
            Some(rest) => self.input = rest,
            None => self.overdrawn = true,
        }
    }

    /// How many more bytes can be written in this call. It starts at 1 or more.
    pub fn room(&self) -> usize {
        self.output.len() - self.written
    }

    /// Writes as much of `bytes` as there is room for, and says how much. It is charged as decoded.
    pub fn write(&mut self, bytes: &[u8]) -> usize {
        let count = self.output.get_mut(self.written..).map_or(0, |free| copy(free, bytes));
        self.written += count;
        count
    }

    /// Charges work that yields no bytes. A unit is about the time to read one byte.
    pub fn charge_work(&mut self, units: u64) {
        self.work = self.work.saturating_add(units);
    }

    /// Says how much memory the supplier holds for the whole chain, for
    /// [`Decoder::memory_bytes`](crate::Decoder::memory_bytes).
    pub fn hold(&mut self, bytes: usize) {
        self.held_bytes = bytes;
    }
}

impl fmt::Debug for Exchange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Exchange({} bytes of input, room for {})", self.input.len(), self.room())
    }
}

/// The driver's end of the seam: it makes an outside stage keep the contract of a filter.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    slot: usize,
    /// The most memory that the supplier has said it holds.
    pub(crate) held_bytes: usize,
}

impl Port {
    pub(crate) fn new(slot: u8) -> Self {
        Self { slot: slot.into(), held_bytes: 0 }
    }

    pub(crate) fn step(
        &mut self,
        call: &mut Call,
        buffer: &mut [u8],
        supplier: &mut dyn Supplier,
    ) -> Stepped {
        let mut exchange = Exchange {
            input: call.input,
            last: call.last,
            output: front_mut(buffer, call.room),
            written: 0,
            work: 0,
            held_bytes: 0,
            overdrawn: false,
        };
        let result = supplier.step(self.slot, &mut exchange);

        let consumed = call.input.len().saturating_sub(exchange.input.len());
        call.take(consumed);
        call.output = 0..exchange.written;
        call.work = call.work.saturating_add(exchange.work);
        self.held_bytes = self.held_bytes.max(exchange.held_bytes);

        if exchange.overdrawn {
            return Err(Cause::StageMisbehaved);
        }
        // Each call that is followed by another has charged something, so the budget ends them.
        match result {
            Ok(Status::Output) if consumed > 0 || exchange.written > 0 => Ok(Flow::Paused),
            Ok(Status::NeedsInput) if call.input.is_empty() && !call.last => Ok(Flow::NeedsInput),
            Ok(Status::Output | Status::NeedsInput) => Err(Cause::StageMisbehaved),
            Ok(Status::Done) => Ok(Flow::Done),
            Err(cause) => Err(as_fault(cause)),
        }
    }
}

/// What a cause from a supplier counts as. It must not pass for a success, or for harmless damage.
pub(crate) fn as_fault(cause: Cause) -> Cause {
    match cause {
        Cause::Other(Outcome::Ok | Outcome::Repaired) => Cause::StageMisbehaved,
        Cause::Other(Outcome::Damaged) => Cause::Corrupt,
        cause => cause,
    }
}
