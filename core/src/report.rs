//! What a decode has done so far: sizes, the checksum's verdict and the repairs.

use crate::kind::{Label, MAX_FILTERS};
use crate::{Cause, Error, Outcome};
use core::fmt;

/// What became of a stream's checksum. With several in a chain, the least reassuring one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checksum {
    /// It matched the data.
    Verified,
    /// The chain has none, or the data ends or breaks before it.
    Absent,
    /// It did not match the data.
    Failed,
    /// Only sizes were counted, or the decode has not reached it.
    NotComputed,
}

impl Checksum {
    /// The stable code: `verified`, `absent`, `failed` or `not-computed`.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Absent => "absent",
            Self::Failed => "failed",
            Self::NotComputed => "not-computed",
        }
    }

    pub(crate) fn worse(self, other: Self) -> Self {
        match (self, other) {
            (Self::Failed, _) | (_, Self::Failed) => Self::Failed,
            (Self::NotComputed, _) | (_, Self::NotComputed) => Self::NotComputed,
            (Self::Absent, _) | (_, Self::Absent) => Self::Absent,
            (Self::Verified, Self::Verified) => Self::Verified,
        }
    }
}

/// A fault that lenient mode got past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repair(Error);

impl Repair {
    /// The cause, stage and offset of the fault.
    pub const fn fault(&self) -> Error {
        self.0
    }

    /// Whether the output [is cut short](Self::cuts_short), or fails its checksum, so that any byte of
    /// it may be wrong or missing. A row with an unknown tag is neither: it is given as it is stored.
    pub const fn loses_data(&self) -> bool {
        self.cuts_short() || matches!(self.0.cause(), Cause::ChecksumWrong)
    }

    /// Whether the stage gave up at the fault, so that its output is only a prefix.
    pub const fn cuts_short(&self) -> bool {
        use Cause::*;
        matches!(self.0.cause(), Truncated | BadBlock | BadCode | BadDistance | BadDigit)
            || matches!(self.0.cause(), Corrupt | BadHeaderToken)
    }
}

/// For a layer above the filters that gets past a fault of its own.
impl From<Error> for Repair {
    fn from(fault: Error) -> Self {
        Self(fault)
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loss = if self.cuts_short() {
            "; the rest is lost"
        } else if self.loses_data() {
            "; some of it is wrong or lost"
        } else {
            ""
        };
        write!(f, "{}{loss}", self.0)
    }
}

/// When in a stage's life a repair was made. A stage has at most one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    /// Before it ran: a parameter was taken as its default.
    Planned,
    /// The first fault that it went past.
    Tolerated,
    /// The fault that ended it.
    Ended,
}

/// A repair as a report keeps it, in half the room of an [`Error`]. Moving a report is a large part
/// of the cost of a small stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed)]
struct Entry {
    /// The stage's index and the moment. Sorted by this, the list is the same however the input was
    /// cut, although the stages then take turns differently.
    order: (u8, Moment),
    cause: Cause,
    filter: Option<Label>,
    /// A planned repair has none, and holds 0.
    offset: u64,
}

impl Entry {
    fn repair(&self) -> Repair {
        let mut fault = match self.order {
            (_, Moment::Planned) => Error::from(self.cause).repairable(true),
            (_, Moment::Tolerated | Moment::Ended) => Error::at(self.cause, self.offset, true),
        };
        fault.filter = self.filter;
        Repair(fault)
    }
}

/// Three for each filter, and two for its predictor.
const MAX_REPAIRS: usize = 5 * MAX_FILTERS;

/// The account of one stream. It is provisional until the decoder is done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Input consumed. Bytes after the end of the encoded data are not.
    pub input_bytes: u64,
    /// What the filters gave on to a later one that had ended. It is 0 until the stream ends well.
    pub dropped_bytes: u64,
    /// The size of the final output.
    pub output_bytes: u64,
    /// The sum of every filter's output, as charged to the budget.
    pub decoded_bytes: u64,
    /// The verdict of the chain's checksums.
    pub checksum: Checksum,
    pub(crate) failure: Option<Cause>,
    repairs: heapless::Vec<Entry, MAX_REPAIRS, u8>,
}

impl Report {
    /// A constant would be copied whole, the list's unused room included.
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            input_bytes: 0,
            dropped_bytes: 0,
            output_bytes: 0,
            decoded_bytes: 0,
            checksum: Checksum::Absent,
            failure: None,
            repairs: heapless::Vec::new(),
        }
    }

    /// The repairs, in the order of the chain. A fault that recurs is listed at its first place.
    pub fn repairs(&self) -> impl Iterator<Item = Repair> {
        self.repairs.iter().map(Entry::repair)
    }

    /// The outcome of the error, if there has been one. Otherwise `Ok` or `Repaired`, so far.
    pub fn outcome(&self) -> Outcome {
        let success = if self.repairs.is_empty() { Outcome::Ok } else { Outcome::Repaired };
        self.failure.map_or(success, Cause::outcome)
    }

    /// Lists a repair of the stage at index `stage`, unless it has one for this moment already.
    pub(crate) fn add_repair(
        &mut self,
        stage: usize,
        moment: Moment,
        fault: Error,
    ) -> Result<(), Cause> {
        let order = (stage as u8, moment);
        if self.repairs.iter().any(|entry| entry.order == order) {
            return Ok(());
        }
        let offset = fault.offset().unwrap_or(0);
        let mut carried = Entry { order, cause: fault.cause(), filter: fault.filter, offset };
        // Insert it: each later entry moves up by one.
        for entry in self.repairs.iter_mut().filter(|entry| entry.order > order) {
            core::mem::swap(entry, &mut carried);
        }
        // There is room for every moment of every stage.
        self.repairs.push(carried).map_err(|_| Cause::internal())
    }
}
