//! Lends out one standing workspace, since clearing a new one takes about as long as decoding a
//! small stream.

use crate::chain::Chain;
use pdfbound::Workspace;
use pdfbound::storage::{Loan, Memory};
use std::cell::Cell;

/// Enough for Flate or LZW with a predictor, behind an ASCII filter.
const STAGES: usize = 3;
const BYTES: usize = 192 * 1024;

thread_local!(static STANDING: Cell<Option<Workspace>> = const { Cell::new(None) });

pub(crate) struct Lease {
    workspace: Workspace,
    standing: bool,
}

impl Lease {
    pub(crate) fn prepare() {
        let mut workspace = Workspace::new();
        workspace.loan(STAGES, BYTES);
        STANDING.set(Some(workspace));
    }

    /// A chain that does not fit gets a workspace of its own, so the standing one never grows.
    pub(crate) fn new(Chain { plan, allocates }: &Chain) -> Self {
        let fits = !allocates && plan.stages() <= STAGES && plan.workspace_bytes() <= BYTES;
        let standing = if fits { STANDING.take() } else { None };
        Self { standing: standing.is_some(), workspace: standing.unwrap_or_default() }
    }
}

impl Memory for Lease {
    fn loan(&mut self, stages: usize, bytes: usize) -> Loan<'_> {
        self.workspace.loan(stages, bytes)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.standing {
            STANDING.set(Some(std::mem::take(&mut self.workspace)));
        }
    }
}
