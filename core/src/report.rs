//! What a decode has done so far: sizes, the checksum's verdict and the repairs.

use crate::plan::MAX_FILTERS;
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
        let mut worst_first = [Self::Failed, Self::NotComputed, Self::Absent].into_iter();
        worst_first.find(|&verdict| verdict == self || verdict == other).unwrap_or(self)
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

    /// Whether the stage gave up at the fault, so that its output is only a prefix.
    pub const fn loses_data(&self) -> bool {
        use Cause::*;
        matches!(self.0.cause, Truncated | BadBlock | BadCode | BadDistance | BadDigit)
            || matches!(self.0.cause, BadHeaderToken)
    }
}

#[doc(hidden)]
impl From<Error> for Repair {
    fn from(fault: Error) -> Self {
        Self(fault)
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0, if self.loses_data() { "; the rest is lost" } else { "" })
    }
}

/// The account of one stream. It is provisional until the decoder is done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Input consumed. Bytes after the end of the encoded data are not.
    pub input_bytes: u64,
    /// The size of the final output.
    pub output_bytes: u64,
    /// The sum of every filter's output, as charged to the budget.
    pub decoded_bytes: u64,
    /// The verdict of the chain's checksums.
    pub checksum: Checksum,
    pub(crate) failure: Option<Cause>,
    /// For each stage, the first fault that it went past and the one that ended it. Fixed places
    /// keep their order independent of how the input was cut.
    pub(crate) repairs: Option<[[Option<Repair>; 2]; 2 * MAX_FILTERS]>,
}

impl Report {
    pub(crate) const EMPTY: Self = Self {
        input_bytes: 0,
        output_bytes: 0,
        decoded_bytes: 0,
        checksum: Checksum::Absent,
        failure: None,
        repairs: None,
    };

    /// The repairs, in the order of the chain. A fault that recurs is listed at its first place.
    pub fn repairs(&self) -> impl Iterator<Item = Repair> {
        self.repairs.iter().flat_map(|stages| stages.as_flattened()).flatten().copied()
    }

    /// The outcome of the error, if there has been one. Otherwise `Ok` or `Repaired`, so far.
    pub fn outcome(&self) -> Outcome {
        let success = if self.repairs.is_some() { Outcome::Repaired } else { Outcome::Ok };
        self.failure.map_or(success, Cause::outcome)
    }

    pub(crate) fn add_repair(&mut self, stage: usize, ended_it: bool, fault: Error) {
        if let Some(pair) = self.repairs.get_or_insert([[None; 2]; 2 * MAX_FILTERS]).get_mut(stage)
        {
            pair[usize::from(ended_it)].get_or_insert(Repair(fault));
        }
    }
}
