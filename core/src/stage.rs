//! The one interface between the driver and the filters.

use crate::filter::Kind;
use crate::plan::Link;
use crate::{Cause, Error, ascii_hex, ascii85, lzw, predictor, run_length, zlib};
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

/// Copies as much as fits, and says how much.
#[inline(always)]
pub(crate) fn copy(to: &mut [u8], from: &[u8]) -> usize {
    let count = to.len().min(from.len());
    to[..count].copy_from_slice(&from[..count]);
    count
}

/// The six white-space characters of ISO 32000-1, table 1.
pub(crate) const fn is_white_space(byte: u8) -> bool {
    matches!(byte, 0 | b'\t' | b'\n' | 0x0c | b'\r' | b' ')
}

pub(crate) fn skip_white_space(bytes: &[u8]) -> &[u8] {
    let count = bytes.iter().take_while(|&&byte| is_white_space(byte)).count();
    bytes.get(count..).unwrap_or_default()
}

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box the miniz state in")]
pub(crate) enum Machine {
    Zlib(zlib::Zlib),
    Lzw(lzw::Lzw),
    Ascii85(ascii85::Ascii85),
    AsciiHex(ascii_hex::AsciiHex),
    RunLength(run_length::RunLength),
    Predictor(predictor::Predictor),
}

impl Machine {
    pub(crate) fn new(link: &Link) -> Self {
        match link.kind {
            Kind::Flate => Self::Zlib(zlib::Zlib::default()),
            Kind::Lzw => Self::Lzw(lzw::Lzw::new(link.early_change)),
            Kind::Ascii85 => Self::Ascii85(ascii85::Ascii85::default()),
            Kind::AsciiHex => Self::AsciiHex(ascii_hex::AsciiHex::default()),
            _ => Self::RunLength(run_length::RunLength::Length),
        }
    }

    /// `memory` is this stage's part of the workspace. It starts out holding anything at all.
    pub(crate) fn step(&mut self, call: &mut Call, memory: &mut [u8]) -> Stepped {
        match self {
            Self::Zlib(machine) => machine.step(call, memory),
            Self::Lzw(machine) => machine.step(call, memory),
            Self::Ascii85(machine) => machine.step(call, memory),
            Self::AsciiHex(machine) => machine.step(call, memory),
            Self::RunLength(machine) => machine.step(call, memory),
            Self::Predictor(machine) => machine.step(call, memory),
        }
    }
}

/// Room for the state of one filter or predictor, lent to a [`Decoder`](crate::Decoder).
#[derive(Clone)]
pub struct Stage {
    pub(crate) machine: Machine,
    pub(crate) filter: (u8, Kind),
    pub(crate) count_only: bool,
    /// This stage's part of the workspace.
    pub(crate) memory: Range<usize>,
    /// The part of the workspace with output that the next stage has yet to take.
    pub(crate) ready: Range<usize>,
    pub(crate) flow: Flow,
    pub(crate) consumed: u64,
    pub(crate) has_produced: bool,
}

impl Stage {
    /// A stage that no decoder has used.
    pub const EMPTY: Self = Self {
        machine: Machine::RunLength(run_length::RunLength::Length),
        filter: (0, Kind::RunLength),
        count_only: false,
        memory: 0..0,
        ready: 0..0,
        flow: Flow::NeedsInput,
        consumed: 0,
        has_produced: false,
    };

    pub(crate) fn fault(&self, cause: Cause, offset: u64) -> Error {
        Error { stage: Some(self.filter), ..Error::at(cause, offset, false) }
    }
}
