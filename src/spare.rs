//! The workspace that a thread uses again. Allocating a new one takes longer than decoding a typical
//! stream, or indexing a small container. Without `std` there are no threads to keep one for.

use crate::Workspace;
use crate::storage::{Loan, Memory};
use alloc::boxed::Box;
use pdfbound_index::Allocated;

#[cfg(feature = "std")]
thread_local!(static KEPT: std::cell::Cell<Option<Box<Workspace>>> = const { std::cell::Cell::new(None) });

/// A workspace that becomes the thread's spare one when it is dropped.
#[derive(Debug, Default)]
pub struct Spare(Option<Box<Workspace>>);

impl Spare {
    /// The thread's spare workspace, or a new one if that is in use.
    #[inline]
    pub(crate) fn take() -> Self {
        #[cfg(feature = "std")]
        if let Ok(kept) = KEPT.try_with(std::cell::Cell::take) {
            return Self(kept);
        }
        Self(None)
    }
}

#[cfg(feature = "std")]
impl Drop for Spare {
    #[inline]
    fn drop(&mut self) {
        /// An unusually large workspace is not kept.
        const MAX_KEPT_BYTES: usize = 512 * 1024;
        if let Some(mut workspace) = self.0.take()
            && workspace.len() <= MAX_KEPT_BYTES
        {
            workspace.tidy();
            // This fails only while the thread is ending.
            let _ = KEPT.try_with(|kept| kept.set(Some(workspace)));
        }
    }
}

impl Memory for Spare {
    #[inline]
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        self.0.get_or_insert_default().loan(stages, bytes)
    }
}

impl Allocated for Spare {
    fn for_one_pass() -> Self {
        Self::take()
    }
}
