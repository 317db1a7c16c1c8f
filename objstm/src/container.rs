//! What a host says about an object stream.

use crate::scanner::MAX_INTEGER;
use core::ops::Range;
use pdfbound_core::{Cause, Error, Mode, Plan};

/// An object stream: its filters, where its raw data lies, and its `/N` and `/First`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Container {
    pub(crate) plan: Plan,
    pub(crate) input: Range<u64>,
    pub(crate) count: u64,
    pub(crate) first: u64,
    /// `None` unless the host has chosen one.
    pub(crate) max_object: Option<u64>,
}

impl Container {
    /// The default limit on the size of one object: 16 MiB.
    pub const DEFAULT_MAX_OBJECT: u64 = 16 << 20;

    /// Checks `n` and `first`, in constant time. `input` is in the offsets of the host's source.
    pub fn new(plan: Plan, input: Range<u64>, n: i64, first: i64) -> Result<Self, Error> {
        if plan.is_count_only() || input.start > input.end {
            return Err(Cause::InvalidArgument.into());
        }
        if plan.stops_at().is_some() {
            return Err(Cause::UnknownFilter.into());
        }
        let (Ok(count @ 0..=MAX_INTEGER), Ok(first @ 0..=MAX_INTEGER)) =
            (u64::try_from(n), u64::try_from(first))
        else {
            return Err(Cause::WrongCount.into());
        };
        // A pair takes at least two digits and two separators, the last one aside.
        if count > (first + 1) / 4 && plan.mode() == Mode::Strict {
            return Err(Error::at(Cause::WrongCount, 0, true));
        }
        Ok(Self { plan, input, count, first, max_object: None })
    }

    /// Replaces the limit on the size of one object.
    #[must_use]
    pub fn with_max_object(self, max_object: u64) -> Self {
        Self { max_object: Some(max_object), ..self }
    }

    /// As [`with_max_object`](Self::with_max_object), but a smaller limit that was chosen before
    /// stays. The default is nobody's choice, so it gives way.
    #[must_use]
    pub fn with_max_object_at_most(self, most: u64) -> Self {
        let max_object = self.max_object.map_or(most, |chosen| chosen.min(most));
        self.with_max_object(max_object)
    }

    /// The limit on the size of one object.
    pub fn max_object(&self) -> u64 {
        self.max_object.unwrap_or(Self::DEFAULT_MAX_OBJECT)
    }

    /// Where the raw data lies.
    pub fn input(&self) -> Range<u64> {
        self.input.clone()
    }
}
