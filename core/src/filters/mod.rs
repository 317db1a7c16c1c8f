//! The filters, and the dispatch to them. Every `match` here names every variant, so that a new
//! filter does not compile until it has its place in each.

mod ascii85;
mod ascii_hex;
pub(crate) mod flate;
pub(crate) mod lzw;
pub(crate) mod predictor;
pub(crate) mod run_length;

use crate::Cause;
use crate::contract::{Call, SMALL_BUFFER, Stepped};
use crate::outside::{Port, Supplier};
use crate::report::Checksum;

/// What decodes a filter, with the parameters that matter to it. Its predictor is a stage apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Flate,
    Lzw { early_change: bool },
    Ascii85,
    AsciiHex,
    RunLength,
    Outside { slot: u8 },
}

impl Codec {
    pub(crate) const fn workspace_bytes(self, count_only: bool) -> usize {
        match self {
            Self::Flate => flate::workspace_bytes(count_only),
            Self::Lzw { .. } => lzw::workspace_bytes(count_only),
            Self::Ascii85 | Self::AsciiHex | Self::RunLength | Self::Outside { .. } => SMALL_BUFFER,
        }
    }
}

/// The state of one stage.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "there is no allocator to box the miniz state in")]
pub(crate) enum Machine {
    Zlib(flate::Zlib),
    Lzw(lzw::Lzw),
    Ascii85(ascii85::Ascii85),
    AsciiHex(ascii_hex::AsciiHex),
    RunLength(run_length::RunLength),
    Predictor(predictor::Predictor),
    Outside(Port),
}

impl Machine {
    /// Fills a stage that is not in use.
    pub(crate) const IDLE: Self = Self::RunLength(run_length::RunLength::Length);

    pub(crate) fn new(codec: Codec) -> Self {
        match codec {
            Codec::Flate => Self::Zlib(flate::Zlib::default()),
            Codec::Lzw { early_change } => Self::Lzw(lzw::Lzw::new(early_change)),
            Codec::Ascii85 => Self::Ascii85(ascii85::Ascii85::default()),
            Codec::AsciiHex => Self::AsciiHex(ascii_hex::AsciiHex::default()),
            Codec::RunLength => Self::RunLength(run_length::RunLength::Length),
            Codec::Outside { slot } => Self::Outside(Port::new(slot)),
        }
    }

    /// `memory` is this stage's part of the workspace. It starts out holding anything at all.
    pub(crate) fn step(
        &mut self,
        call: &mut Call,
        memory: &mut [u8],
        supplier: Option<&mut (dyn Supplier + '_)>,
    ) -> Stepped {
        match self {
            Self::Zlib(machine) => machine.step(call, memory),
            Self::Lzw(machine) => machine.step(call, memory),
            Self::Ascii85(machine) => machine.step(call, memory),
            Self::AsciiHex(machine) => machine.step(call, memory),
            Self::RunLength(machine) => machine.step(call, memory),
            Self::Predictor(machine) => machine.step(call, memory),
            Self::Outside(port) => port.step(call, memory, supplier.ok_or(Cause::UnknownFilter)?),
        }
    }

    /// The verdict of the stage's checksum so far, if its data has one.
    pub(crate) fn verdict(&self) -> Option<Checksum> {
        match self {
            Self::Zlib(machine) => machine.verdict(),
            Self::Lzw(_)
            | Self::Ascii85(_)
            | Self::AsciiHex(_)
            | Self::RunLength(_)
            | Self::Predictor(_)
            | Self::Outside(_) => None,
        }
    }
}
