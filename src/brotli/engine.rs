//! Drives `brotli-decompressor`, so that what it yields does not depend on how the input is cut.
//!
//! The crate is never given an output buffer. It decodes into its window until that is full or the
//! input runs out, and the output is then taken from there.
//!
//! This file reads, and after a fault changes, public fields of the crate's state. The meter relies
//! on when the crate touches its tables. So the crate's version is pinned, and `tests/brotli.rs`
//! must pass before it is raised.

use super::meter::Meter;
use crate::Cause;
use brotli_decompressor::{BrotliDecoderErrorCode as Code, BrotliResult, BrotliState};
use brotli_decompressor::{BrotliDecoderHasMoreOutput, BrotliDecoderTakeOutput};

/// Why the engine stopped.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Input,
    /// Its window is full of output that has to be taken.
    Room,
    /// The data has ended, well or not.
    Nothing(Result<(), Cause>),
}

pub(super) struct Engine {
    state: BrotliState<Meter, Meter, Meter>,
    meter: Meter,
    /// Work that is not yet charged.
    work: u64,
    /// What the meter will count again for a table that the input ran out in.
    counted_twice: u64,
    /// Whether it is in a run of literals that is longer than its meta-block.
    overrun: bool,
}

impl Engine {
    #[inline]
    pub(super) fn new() -> Self {
        let meter = Meter::default();
        // This constructor accepts the large-window form.
        let state = BrotliState::new(meter.clone(), meter.clone(), meter.clone());
        Self { state, meter, work: 0, counted_twice: 0, overrun: false }
    }

    /// The size of the window. Call it once the header has been read.
    pub(super) fn window(&self) -> u64 {
        1 << self.state.window_bits
    }

    pub(super) fn take_work(&mut self) -> u64 {
        core::mem::take(&mut self.work)
    }

    pub(super) fn peak_bytes(&self) -> usize {
        size_of::<Self>() + self.meter.peak_bytes()
    }

    pub(super) fn has_output(&self) -> bool {
        BrotliDecoderHasMoreOutput(&self.state)
    }

    /// From 1 to `room` bytes. Call it only while there [is output](Self::has_output).
    pub(super) fn take_output(&mut self, mut room: usize) -> Result<&[u8], Cause> {
        match BrotliDecoderTakeOutput(&mut self.state, &mut room) {
            [] => Err(Cause::StageMisbehaved),
            output => Ok(output),
        }
    }

    /// The fault, if no more input comes.
    pub(super) fn cause_if_cut(&self) -> Cause {
        // An encoder flushes with an empty meta-block of metadata.
        let is_flushed = self.state.is_metadata != 0 && self.state.meta_block_remaining_len == 0;
        if self.overrun {
            Cause::Corrupt
        } else if is_flushed {
            Cause::NoFinalBlock
        } else {
            Cause::Truncated
        }
    }

    /// Says how much of `input` it consumed, and why it stopped. All output must have been taken.
    pub(super) fn decode(&mut self, input: &[u8]) -> (usize, Need) {
        let mut consumed = 0;
        let mut result = self.call(input, &mut consumed);
        if self.is_starved_in_overrun() {
            self.go_on_with_overrun(&mut consumed);
            result = self.call(input, &mut consumed);
        }
        let need = match result {
            BrotliResult::NeedsMoreInput => Need::Input,
            _ if self.overrun => self.fail(),
            BrotliResult::NeedsMoreOutput => Need::Room,
            BrotliResult::ResultSuccess => Need::Nothing(Ok(())),
            BrotliResult::ResultFailure => self.fail(),
        };
        self.count_work(need);
        (consumed, need)
    }

    fn call(&mut self, input: &[u8], consumed: &mut usize) -> BrotliResult {
        let mut left = input.len() - *consumed;
        let (mut room, mut written, mut total) = (0, 0, 0);
        brotli_decompressor::BrotliDecompressStream(
            &mut left,
            consumed,
            input,
            &mut room,
            &mut written,
            &mut [],
            &mut total,
            &mut self.state,
        )
    }

    /// The meter counts a table each time that the crate starts or resumes it. A call with no input
    /// does nothing but resume, so it shows how much of the next count is a repeat.
    fn count_work(&mut self, need: Need) {
        let counted = self.meter.take_work();
        self.work += counted.saturating_sub(self.counted_twice);
        if counted > 0 && matches!(need, Need::Input) {
            self.call(&[], &mut 0);
        }
        self.counted_twice = self.meter.take_work();
    }

    /// The crate notices that a run of literals is longer than its meta-block when the run ends, or
    /// the window is full, or else the input runs out. Only the last depends on the cutting.
    fn is_starved_in_overrun(&self) -> bool {
        matches!(self.state.error_code, Code::BROTLI_DECODER_ERROR_FORMAT_BLOCK_LENGTH_1)
            && self.state.pos < self.state.ringbuffer_size
    }

    /// Withdraws that fault, and makes sure that the crate stops at either of the other two places.
    fn go_on_with_overrun(&mut self, consumed: &mut usize) {
        self.overrun = true;
        let state = &mut self.state;
        state.error_code = Code::BROTLI_DECODER_NEEDS_MORE_INPUT;
        if state.buffer_length == 0 {
            // It failed before it said how far it had read.
            *consumed = state.br.next_in as usize;
        }
        // The data ends with the run,
        state.meta_block_remaining_len = 0;
        state.is_last_metablock = 1;
        // and the window is no larger than the part of it that is allocated.
        state.window_bits = state.ringbuffer_size.trailing_zeros();
    }

    /// Names the fault, and makes the crate give up what it decoded before it.
    fn fail(&mut self) -> Need {
        let cause = match self.state.error_code {
            Code::BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES
            | Code::BROTLI_DECODER_ERROR_ALLOC_TREE_GROUPS
            | Code::BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MAP
            | Code::BROTLI_DECODER_ERROR_ALLOC_RING_BUFFER_1
            | Code::BROTLI_DECODER_ERROR_ALLOC_RING_BUFFER_2
            | Code::BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES => Cause::MemoryTooSmall,
            _ => Cause::Corrupt,
        };
        self.state.error_code = Code::BROTLI_DECODER_NEEDS_MORE_OUTPUT;
        self.state.meta_block_remaining_len = 0;
        Need::Nothing(Err(cause))
    }
}
