//! The workspace that a thread uses again. Allocating a new one takes longer than decoding a typical
//! stream, or indexing a small container.

use crate::{Loan, Memory, Stage, Workspace};
use std::cell::Cell;

/// An unusually large workspace is not kept.
const MAX_KEPT_BYTES: usize = 512 * 1024;

thread_local!(static KEPT: Cell<Option<Box<Workspace>>> = const { Cell::new(None) });

/// Lends the thread's spare workspace for the length of `work`.
#[inline]
pub(crate) fn with_workspace<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
    work(Spare::take().workspace())
}

/// The thread's spare workspace, or a new one if that is in use. It goes back when it is dropped.
#[derive(Debug)]
pub(crate) struct Spare(Option<Box<Workspace>>);

impl Spare {
    #[inline]
    pub(crate) fn take() -> Self {
        Self(KEPT.try_with(Cell::take).ok().flatten())
    }

    #[inline]
    fn workspace(&mut self) -> &mut Workspace {
        self.0.get_or_insert_default()
    }
}

impl Drop for Spare {
    #[inline]
    fn drop(&mut self) {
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
    fn lend(&mut self, stages: usize, bytes: usize) -> (&mut [Stage], &mut [u8]) {
        self.workspace().lend(stages, bytes)
    }

    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        self.workspace().loan(stages, bytes)
    }
}
