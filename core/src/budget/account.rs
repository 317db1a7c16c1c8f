//! The totals and limits of one level of a budget.

use super::counter::Counter;
use crate::{Cause, work};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The state of an account that has not tripped. It is no cause's discriminant.
const LIVE: usize = usize::MAX;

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
}

/// One level's totals and limits. It knows nothing of the levels around it.
#[derive(Debug)]
pub struct Account {
    pub(super) role: Role,
    pub(super) byte_limit: u64,
    work_limit: Counter,
    /// Whether the caller chose `work_limit`, so that nothing may raise it.
    work_limit_is_exact: bool,
    bytes: Counter,
    work: Counter,
    /// `LIVE`, or the discriminant of the cause that tripped the account.
    state: AtomicUsize,
}

impl Account {
    /// An account of `byte_limit` decoded bytes, with a work allowance that grows with it.
    pub fn new(byte_limit: u64) -> Self {
        let work_limit = byte_limit.saturating_mul(work::PER_BYTE).saturating_add(work::BASE);
        Self {
            role: Role::Limit,
            byte_limit,
            work_limit: Counter::new(work_limit),
            work_limit_is_exact: false,
            bytes: Counter::new(0),
            work: Counter::new(0),
            state: AtomicUsize::new(LIVE),
        }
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

    pub(super) fn bytes(&self) -> u64 {
        self.bytes.get()
    }

    pub(super) fn work(&self) -> u64 {
        self.work.get()
    }

    /// Adds to the totals, and trips past a limit. Returns the bytes that the next level is due.
    #[inline]
    pub(super) fn charge(&self, bytes: u64, work: u64) -> u64 {
        let total = self.bytes.add(bytes);
        if total > self.byte_limit {
            self.trip(Cause::DecodedSizeLimit);
        }
        if self.work.add(work) > self.work_limit.get() {
            self.trip(Cause::WorkLimit);
        }
        match self.role {
            Role::Paid { bytes: paid } => bytes.min(total.saturating_sub(paid)),
            Role::Limit | Role::View | Role::Turn { .. } => bytes,
        }
    }

    #[cold]
    pub(super) fn trip(&self, cause: Cause) {
        let cause = if cause.outcome().is_limit() { cause } else { Cause::Cancelled };
        // Losing the race leaves the earlier cause in place.
        let _ = self.state.compare_exchange(LIVE, cause as usize, Relaxed, Relaxed);
    }

    /// The cause that tripped the account, if one has.
    #[inline]
    pub(super) fn tripped(&self) -> Option<Cause> {
        Cause::ALL.get(self.state.load(Relaxed)).copied()
    }
}
