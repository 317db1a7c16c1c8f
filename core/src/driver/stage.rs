//! What the driver keeps about one stage of a chain.

use crate::Error;
use crate::contract::Flow;
use crate::filters::Machine;
use crate::kind::{Kind, Label};
use core::fmt;
use core::ops::Range;

/// Room for the state of one filter or predictor, lent to a [`Decoder`](crate::Decoder).
#[derive(Clone)]
pub struct Stage {
    pub(super) machine: Machine,
    /// A predictor has the label of its filter.
    pub(super) label: Label,
    pub(super) count_only: bool,
    /// This stage's part of the workspace.
    pub(super) memory: Range<usize>,
    /// The part of the workspace with output that the next stage has yet to take.
    pub(super) ready: Range<usize>,
    /// How its last call ended. A fault counts as `Done`.
    pub(super) flow: Flow,
    pub(super) consumed: u64,
    pub(super) produced: u64,
}

impl Stage {
    /// A stage that no decoder has used.
    pub const EMPTY: Self = Self {
        machine: Machine::IDLE,
        label: Label { position: 0, kind: Kind::RunLength },
        count_only: false,
        memory: 0..0,
        ready: 0..0,
        flow: Flow::NeedsInput,
        consumed: 0,
        produced: 0,
    };

    /// Whether a call would get anywhere. `is_fed` says that there is input, or word of its end.
    pub(super) fn can_run(&self, is_fed: bool) -> bool {
        match self.flow {
            Flow::Paused => true,
            Flow::NeedsInput => is_fed,
            Flow::Done => false,
        }
    }

    /// Whether the next stage has input from this one, or word of its end.
    pub(super) fn feeds_next(&self) -> bool {
        self.flow == Flow::Done || !self.ready.is_empty()
    }

    pub(super) fn fault(&self, error: impl Into<Error>, offset: u64) -> Error {
        error.into().in_filter(self.label).at_offset(offset)
    }
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut stage = f.debug_struct("Stage");
        if let Machine::Zlib(zlib) = &self.machine {
            stage.field("engine", &zlib.engine);
        }
        stage.finish_non_exhaustive()
    }
}
