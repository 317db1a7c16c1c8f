//! The totals and limits of one level of a budget.

use super::counter::Counter;
use super::trip::Trip;
use crate::{Cause, Error, Setting, work};

/// What an account is for. All but the first are views: they stand in for the level around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A budget in its own right.
    Limit,
    /// It passes everything on.
    View,
    /// It passes everything on, and is over after this many bytes and units of work together.
    Turn { units: u64 },
    /// It keeps this many bytes from the levels around it, and passes the rest on.
    Paid { bytes: u64 },
    /// It passes bytes on as work, and marks all of it as seeking.
    Seeking,
}

/// A charge on its way outwards.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) bytes: u64,
    pub(super) work: u64,
    pub(super) is_seeking: bool,
}

/// One level's totals and limits. It knows nothing of the levels around it.
#[derive(Debug)]
pub struct Account {
    pub(super) role: Role,
    /// What errors call `byte_limit`.
    pub(super) setting: Setting,
    /// What errors give as the timeout, if the owner keeps a clock.
    timeout_nanoseconds: Option<u64>,
    pub(super) byte_limit: u64,
    /// The bytes that pass besides `byte_limit`: the size of the largest file that was allowed for.
    pub(super) file_size: Counter,
    work_limit: Counter,
    /// Whether the caller chose `work_limit`, so that nothing may raise it.
    work_limit_is_exact: bool,
    bytes: Counter,
    work: Counter,
    /// The part of `work` that was seeking.
    sought: Counter,
    trip: Trip,
}

impl Account {
    /// An account of `byte_limit` decoded bytes, with a work allowance that grows with it.
    pub fn new(byte_limit: u64) -> Self {
        let work_limit = byte_limit.saturating_mul(work::PER_BYTE).saturating_add(work::BASE);
        Self {
            role: Role::Limit,
            setting: Setting::Budget,
            timeout_nanoseconds: None,
            byte_limit,
            file_size: Counter::new(0),
            work_limit: Counter::new(work_limit),
            work_limit_is_exact: false,
            bytes: Counter::new(0),
            work: Counter::new(0),
            sought: Counter::new(0),
            trip: Trip::new(),
        }
    }

    /// Says which setting the byte limit comes from, and what the timeout is, for errors.
    #[must_use]
    pub fn described(self, setting: Setting, timeout_nanoseconds: Option<u64>) -> Self {
        Self { setting, timeout_nanoseconds, ..self }
    }

    /// The account of a view, which has no limit of its own.
    pub(super) fn view(role: Role) -> Self {
        Self { role, ..Self::new(u64::MAX) }
    }

    pub(super) fn with_work_limit(self, work_limit: u64) -> Self {
        Self { work_limit: Counter::new(work_limit), work_limit_is_exact: true, ..self }
    }

    pub(super) fn allow_work(&self, units: u64) {
        if !self.work_limit_is_exact {
            self.work_limit.add(units);
        }
    }

    /// Allows for as much of `units` as the allowance for seeking still covers.
    fn allow_seeking(&self, units: u64) {
        let allowance = self.byte_limit.saturating_mul(work::SEEKING_PER_BYTE);
        let uncovered = self.sought.add(units).saturating_sub(allowance);
        self.allow_work(units.saturating_sub(uncovered));
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes.get()
    }

    pub(super) fn work(&self) -> u64 {
        self.work.get()
    }

    /// The most bytes that pass in all.
    #[inline]
    pub(super) fn most_bytes(&self) -> u64 {
        self.byte_limit.saturating_add(self.file_size.get())
    }

    /// Takes a charge, and returns what the next level is due.
    #[inline]
    pub(super) fn charge(&self, cost: Cost) -> Cost {
        // Nothing reads the totals of these two, unless they have been given a work limit.
        let only_passes_on = matches!(self.role, Role::View | Role::Seeking);
        let total = if only_passes_on && !self.work_limit_is_exact { 0 } else { self.count(cost) };
        match self.role {
            Role::Paid { bytes } => {
                Cost { bytes: cost.bytes.min(total.saturating_sub(bytes)), ..cost }
            }
            Role::Seeking => {
                Cost { bytes: 0, work: cost.work.saturating_add(cost.bytes), is_seeking: true }
            }
            Role::Limit | Role::View | Role::Turn { .. } => cost,
        }
    }

    /// Adds to the totals, and trips past a limit. Returns the total of bytes.
    #[inline]
    fn count(&self, cost: Cost) -> u64 {
        let total = self.bytes.add(cost.bytes);
        if total > self.most_bytes() {
            self.trip(Error::over(Cause::DecodedSizeLimit, self.setting, self.byte_limit));
        }
        if cost.is_seeking && self.byte_limit < u64::MAX {
            self.allow_seeking(cost.work);
        }
        if self.work.add(cost.work) > self.work_limit.get() {
            self.trip(match self.work_limit_is_exact {
                true => Error::over(Cause::WorkLimit, Setting::WorkLimit, self.work_limit.get()),
                false => Error::over(Cause::WorkLimit, self.setting, self.byte_limit),
            });
        }
        total
    }

    #[cold]
    pub(super) fn trip(&self, error: Error) {
        self.trip.record(if error.outcome().is_limit() { error } else { Cause::Cancelled.into() });
    }

    /// The cause that tripped the account, if one has.
    #[inline]
    pub(super) fn tripped(&self) -> Option<Cause> {
        self.trip.cause()
    }

    /// All that is known of the trip, whose cause is `cause`.
    #[cold]
    pub(super) fn error(&self, cause: Cause) -> Error {
        let error = match (self.trip.setting(), cause, self.timeout_nanoseconds) {
            (Some((setting, value)), ..) => Error::over(cause, setting, value),
            (None, Cause::Timeout, Some(timeout)) => Error::over(cause, Setting::Timeout, timeout),
            (None, ..) => cause.into(),
        };
        error.in_object(self.trip.object())
    }
}
