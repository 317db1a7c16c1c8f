//! A workspace that its thread uses again. Clearing a new one takes longer than indexing a small
//! container does.

use crate::{Loan, Memory, Stage, Workspace};
use std::cell::Cell;
use std::mem;

/// Enough for one Flate or LZW filter with a predictor.
const MAX_KEPT_BYTES: usize = 256 << 10;

thread_local!(static SPARE: Cell<Workspace> = const { Cell::new(Workspace::new()) });

#[derive(Debug)]
pub(super) struct Scratch(Workspace);

impl Scratch {
    pub(super) fn take() -> Self {
        // A thread that is ending has no spare.
        Self(SPARE.try_with(Cell::take).unwrap_or_default())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.0.tidy();
        if self.0.len() <= MAX_KEPT_BYTES {
            let _ = SPARE.try_with(|spare| spare.set(mem::take(&mut self.0)));
        }
    }
}

impl Memory for Scratch {
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]) {
        self.0.lend(stages, bytes)
    }

    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        self.0.loan(stages, bytes)
    }
}
