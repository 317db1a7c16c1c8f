//! miniz_oxide behind the engine seam, which `inflate/mod.rs` describes.
//!
//! It gets raw DEFLATE and a linear window. In its ring-buffer mode it would accept a distance
//! before the start of the output, and its own Adler-32 check is off under `cfg(fuzzing)`.

use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::Output;
use crate::{Cause, work};
use core::fmt;
use miniz_oxide::inflate::TINFLStatus;
#[cfg(feature = "checkpoints")]
use miniz_oxide::inflate::core::BlockBoundaryState;
use miniz_oxide::inflate::core::inflate_flags::*;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress_with_limit};

pub(crate) const CAN_COUNT: bool = false;
pub(crate) type Memory = [u8; 0];
#[cfg(feature = "checkpoints")]
pub(crate) type Saved = [u8; 2];

const FLAGS: u32 = TINFL_FLAG_HAS_MORE_INPUT
    | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF
    | TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY;

#[derive(Clone, Default)]
pub(crate) struct Engine(DecompressorOxide);

impl Engine {
    pub(crate) fn run(&mut self, input: &mut &[u8], out: &mut Output, _: &mut Memory) -> Stepped {
        let window = out.window.as_deref_mut().ok_or_else(Cause::internal)?;
        let (status, consumed, produced) =
            decompress_with_limit(&mut self.0, input, window, out.at, out.stop - out.at, FLAGS);
        *input = input.get(consumed..).ok_or_else(Cause::internal)?;
        out.at += produced;
        let (result, blocks) = match status {
            TINFLStatus::NeedsMoreInput => (Ok(Flow::NeedsInput), 0),
            TINFLStatus::HasMoreOutput => (Ok(Flow::Paused), 0),
            TINFLStatus::BlockBoundary => (Ok(Flow::Paused), 1),
            TINFLStatus::Done => (Ok(Flow::Done), 1),
            _ => (Err(Cause::BadCode), 1),
        };
        out.work += blocks * work::MINIZ_BLOCK;
        result
    }

    pub(crate) fn between_blocks(&self) -> bool {
        self.0.block_boundary_state().is_some_and(|state| state.num_bits == 0)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Miniz")
    }
}

#[cfg(feature = "checkpoints")]
impl Engine {
    /// Works between blocks only.
    pub(crate) fn save(&self, _: &Memory, to: &mut Saved) -> Option<()> {
        let state = self.0.block_boundary_state()?;
        *to = [state.num_bits, state.bit_buf];
        Some(())
    }

    pub(crate) fn load(&mut self, _: &mut Memory, from: &Saved) -> Option<()> {
        let [num_bits @ 0..8, bit_buf] = *from else { return None };
        let state = BlockBoundaryState { num_bits, bit_buf, ..Default::default() };
        self.0 = DecompressorOxide::from_block_boundary_state(&state);
        Some(())
    }
}
