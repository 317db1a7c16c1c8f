//! What a host says about an object stream, how it supplies the bytes, and what it hears back.

use crate::scanner::MAX_INTEGER;
use core::ops::Range;
use pdfbound_core::{Budget, Cause, Checksum, Error, Mode, Outcome, Plan, Repair, Report};

/// An object stream: its filters, where its raw data lies, and its `/N` and `/First`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container {
    pub(crate) plan: Plan,
    pub(crate) input: Range<u64>,
    pub(crate) count: u64,
    pub(crate) first: u64,
    pub(crate) max_object: u64,
}

impl Container {
    /// The default limit on the size of one object: 16 MiB.
    pub const DEFAULT_MAX_OBJECT: u64 = 16 << 20;

    /// Checks `n` and `first`, in constant time. `input` is in the offsets of the host's source.
    pub fn new(plan: Plan, input: Range<u64>, n: i64, first: i64) -> Result<Self, Error> {
        let (count, first) = (n as u64, first as u64);
        if plan.is_count_only() || input.start > input.end {
            return Err(Cause::InvalidArgument.into());
        } else if plan.stops_at().is_some() {
            return Err(Cause::UnknownFilter.into());
        } else if count > MAX_INTEGER || first > MAX_INTEGER {
            return Err(Cause::WrongCount.into());
        } else if count > (first + 1) / 4 && plan.mode() == Mode::Strict {
            // A pair takes at least two digits and two separators, the last one aside.
            return Err(Error::at(Cause::WrongCount, 0, true));
        }
        Ok(Self { plan, input, count, first, max_object: Self::DEFAULT_MAX_OBJECT })
    }

    /// Replaces the limit on the size of one object.
    #[must_use]
    pub fn with_max_object(self, max_object: u64) -> Self {
        Self { max_object, ..self }
    }

    /// Where the raw data lies.
    pub fn input(&self) -> Range<u64> {
        self.input.clone()
    }
}

/// Work that names the bytes it needs, so that the host can fetch them in any way it likes.
pub trait Pull {
    /// The bytes wanted next, or `None` once the work has ended, well or not. The range can be
    /// empty: feed an empty slice then.
    fn wants(&self) -> Option<Range<u64>>;

    /// Takes bytes that start where [`wants`](Self::wants) does, as few as one. It may want some of
    /// them again. The budget bounds the time, and an error is final.
    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error>;

    /// The account so far. It stays readable after an error.
    fn summary(&self) -> &Summary;

    /// Feeds everything from a source that is in memory.
    fn run(&mut self, budget: &Budget<'_>, source: &[u8]) -> Result<(), Error> {
        while let Some(wanted) = self.wants() {
            let rest = usize::try_from(wanted.start).ok().and_then(|start| source.get(start..));
            self.feed(budget, rest.unwrap_or_default())?;
        }
        self.feed(budget, &[])
    }
}

/// What reading an object stream cost, and what state the stream was in.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Bytes charged to the budget: all passes, and bytes handed out again.
    pub decoded_bytes: u64,
    /// The most memory in use at once: decoder, slots, objects and index.
    pub peak_buffer_bytes: u64,
    /// How often the stream was decoded from end to end. An indexed lookup
    /// has 0, unless it had to fall back to [`Access::FullPass`](crate::Access::FullPass).
    pub passes: u32,
    pub(crate) failure: Option<Cause>,
    pub(crate) stream: Option<Report>,
    /// A fault in the header's tokens or count, and one in its offsets.
    pub(crate) header: [Option<Repair>; 2],
}

impl Summary {
    /// The verdict of the stream's checksum, from the pass that read it whole.
    pub fn checksum(&self) -> Checksum {
        self.stream.as_ref().map_or(Checksum::NotComputed, |stream| stream.checksum)
    }

    /// The repairs of the stream, and then of its header.
    pub fn repairs(&self) -> impl Iterator<Item = Repair> {
        self.stream.iter().flat_map(Report::repairs).chain(self.header.into_iter().flatten())
    }

    /// The outcome of the error that ended the work, if any. Otherwise `Ok` or `Repaired`, so far.
    pub fn outcome(&self) -> Outcome {
        let success = self.repairs().next().map_or(Outcome::Ok, |_| Outcome::Repaired);
        self.failure.map_or(success, Cause::outcome)
    }
}
