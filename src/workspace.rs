//! Heap memory for the core to work in.

use crate::storage::{Loan, Memory, Stage};
use alloc::vec::Vec;
use core::fmt;

/// A decoder's [`Memory`], which grows to what each plan needs. Reuse one to save the allocation.
///
/// With the feature `brotli` it also supplies that stage, which allocates as its data demands.
///
/// If the allocator refuses, the decoder fails with [`Cause::MemoryTooSmall`](crate::Cause).
#[derive(Default)]
pub struct Workspace {
    stages: Vec<Stage>,
    bytes: Vec<u8>,
    #[cfg(feature = "brotli")]
    brotli: crate::brotli::Brotli,
}

impl Workspace {
    /// An empty workspace. It allocates when a decoder is set up in it.
    pub const fn new() -> Self {
        Self {
            stages: Vec::new(),
            bytes: Vec::new(),
            #[cfg(feature = "brotli")]
            brotli: crate::brotli::Brotli::new(),
        }
    }

    /// Frees what only the last stream had a use for.
    #[cfg(feature = "std")]
    pub(crate) fn tidy(&mut self) {
        #[cfg(feature = "brotli")]
        self.brotli.clear();
    }

    #[cfg(feature = "std")]
    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }
}

const CACHE_LINE: usize = 64;
/// Where in a cache line the workspace starts. The scratch place of the steady inflate loop, 32 bytes
/// before the end of the window, then starts a line. Elsewhere, page content takes up to 7% longer.
const PLACE_IN_LINE: usize = 32;

#[cold]
fn grow<T: Clone>(items: &mut Vec<T>, len: usize, value: T) {
    if items.try_reserve_exact(len.saturating_sub(items.len())).is_ok() && items.len() < len {
        items.resize(len, value);
    }
}

impl Memory for Workspace {
    #[inline]
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        let padded = if bytes == 0 { 0 } else { bytes.saturating_add(CACHE_LINE) };
        if self.stages.len() < stages || self.bytes.len() < padded {
            grow(&mut self.stages, stages, Stage::EMPTY);
            grow(&mut self.bytes, padded, 0);
        }
        let skipped = PLACE_IN_LINE.wrapping_sub(self.bytes.as_ptr().addr()) % CACHE_LINE;
        let bytes = self.bytes.get_mut(skipped..).unwrap_or_default();
        #[cfg(feature = "brotli")]
        let supplier = Some(&mut self.brotli as _);
        #[cfg(not(feature = "brotli"))]
        let supplier = None;
        Loan { stages: &mut self.stages, bytes, supplier }
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Workspace({} stages, {} bytes)", self.stages.len(), self.bytes.len())
    }
}
