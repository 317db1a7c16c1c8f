//! `BrotliDecode`, as an [outside](crate::outside) stage over the `brotli-decompressor` crate.
//!
//! The data is raw RFC 7932, or its large-window form (RFC 9841), with no wrapper and no checksum.
//!
//! | File | Job |
//! |---|---|
//! | this one | keeps a chain's stages |
//! | `stage` | applies the window limit, the prices and the rules for faults |
//! | `engine` | drives the crate; only it knows the crate's state |
//! | `meter` | the crate's allocator, through which its tables are counted |

mod engine;
mod meter;
mod stage;

use crate::Cause;
use crate::outside::{Exchange, Start, Supplier};
use crate::streams::Status;
use alloc::vec::Vec;
use stage::Stage;

/// The windows of a chain may add up to this many times the limit on one.
const WINDOWS_IN_A_CHAIN: u64 = 2;

/// The Brotli stages of one chain, by slot.
#[derive(Default)]
pub(crate) struct Brotli {
    stages: Vec<Stage>,
    window_limit: u64,
}

impl Brotli {
    pub(crate) const fn new() -> Self {
        Self { stages: Vec::new(), window_limit: 0 }
    }

    /// Frees the windows of a stream that was left unfinished.
    #[cfg(feature = "std")]
    pub(crate) fn clear(&mut self) {
        self.stages.clear();
    }
}

impl Supplier for Brotli {
    fn start(&mut self, stage: &Start) -> Result<(), Cause> {
        if stage.name != "BrotliDecode" {
            return Err(Cause::UnknownFilter);
        }
        self.stages.truncate(stage.slot);
        self.stages.push(Stage::new());
        self.window_limit = stage.window_limit.into();
        Ok(())
    }

    fn step(&mut self, slot: usize, exchange: &mut Exchange<'_>) -> Result<Status, Cause> {
        // Every earlier stage has declared its window by the time that this one gets a byte.
        let taken: u64 = self.stages.iter().take(slot).map(Stage::window).sum();
        let left = (WINDOWS_IN_A_CHAIN * self.window_limit).saturating_sub(taken);
        let stage = self.stages.get_mut(slot).ok_or(Cause::OutOfOrder)?;
        let result = stage.step(exchange, left.min(self.window_limit));
        exchange.hold(self.stages.iter().map(Stage::peak_bytes).sum());
        result
    }
}
