//! The contract between the driver and a filter. It knows neither of them.

use crate::Cause;
use crate::bytes::copy;
use core::ops::Range;

/// The output buffer of the filters that need no history.
pub(crate) const SMALL_BUFFER: usize = 16 * 1024;

/// Why a stage returned, when it found no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// All the input is consumed. Never returned for the last input.
    NeedsInput,
    /// It has made progress, and can make more without new input.
    Paused,
    Done,
}

pub(crate) type Stepped = Result<Flow, Cause>;

/// One call of a stage. The stage's previous output has been taken by now.
pub(crate) struct Call<'a> {
    /// At most a chunk. The stage advances it past what it consumes.
    pub(crate) input: &'a [u8],
    pub(crate) last: bool,
    /// The stage should pause once it has made this many bytes, at least 1. It may finish the code
    /// that it is in, and a predictor the rows that fit in its buffer.
    pub(crate) room: usize,
    pub(crate) lenient: bool,
    /// Whether the length of the output is all that matters.
    pub(crate) count_only: bool,
    /// Set by the stage, even on a fault: where in its workspace the output lies.
    pub(crate) output: Range<usize>,
    pub(crate) work: u64,
    /// The first fault passed over, and how much input was left then.
    pub(crate) tolerated: Option<(Cause, usize)>,
}

impl<'a> Call<'a> {
    pub(crate) fn byte(&mut self) -> Option<u8> {
        self.input.split_off_first().copied()
    }

    /// Consumes `count` bytes, or as many as there are.
    pub(crate) fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.input.split_at_checked(count).unwrap_or((self.input, &[]));
        self.input = rest;
        taken
    }

    /// Consumes bytes into `to`, and says how many.
    pub(crate) fn read(&mut self, to: &mut [u8]) -> usize {
        copy(to, self.take(to.len()))
    }

    /// Goes past a fault in lenient mode, and fails on it in strict mode.
    pub(crate) fn tolerate(&mut self, cause: Cause) -> Result<(), Cause> {
        if !self.lenient {
            return Err(cause);
        }
        self.tolerated.get_or_insert((cause, self.input.len()));
        Ok(())
    }

    /// What to return when the input runs out: `at_end` if no more will come.
    pub(crate) fn starved(&self, at_end: Stepped) -> Stepped {
        if self.last { at_end } else { Ok(Flow::NeedsInput) }
    }
}
