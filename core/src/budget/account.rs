//! The totals and limits of one level of a budget.

use super::counter::Counter;
use crate::{Cause, Error, Setting, work};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What `Account::tripped` holds until the account trips.
const NOT_TRIPPED: usize = usize::MAX;

/// An amount that is charged, or the total of such amounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Decoded bytes.
    pub bytes: u64,
    /// Units of work, apart from seeking.
    pub work: u64,
    /// Units of work that were charged through [`Budget::seeking`](crate::Budget::seeking).
    pub seeking: u64,
}

/// What an account passes on to the one around it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Onward {
    /// Every charge, but for the first `paid` bytes.
    AllBut { paid: u64 },
    /// Every byte and every unit, as a unit of seeking.
    AsSeeking,
}

#[derive(Debug)]
enum WorkLimit {
    /// It follows from the limit on bytes. [`Account::allow_work`] raises it, and seeking has an
    /// allowance besides.
    Derived(Counter),
    /// The caller chose it. Nothing raises it, and seeking counts in full.
    Exact(u64),
}

/// The totals and limits of one [`Level`](super::Level). It knows nothing of the levels around it.
#[derive(Debug)]
pub struct Account {
    pub(super) limit: u64,
    /// What errors call `limit`.
    pub(super) setting: Setting,
    /// The bytes that pass besides `limit`: the size of the largest file that was allowed for.
    pub(super) file_size: Counter,
    work_limit: WorkLimit,
    pub(super) onward: Onward,
    /// The bytes and work after which a turn is over, if this is the account of one.
    pub(super) turn: Option<u64>,

    bytes: Counter,
    work: Counter,
    seeking: Counter,
    /// The place in `Cause::ALL` of the first cause that tripped it.
    tripped: AtomicUsize,
}

impl Account {
    /// An account of `limit` decoded bytes, with a work allowance that grows with it. Its errors say
    /// that the limit comes from `setting`.
    #[inline]
    pub fn new(limit: u64, setting: Setting) -> Self {
        let work_limit = limit.saturating_mul(work::PER_BYTE).saturating_add(work::BASE);
        Self {
            limit,
            setting,
            file_size: Counter::new(0),
            work_limit: WorkLimit::Derived(Counter::new(work_limit)),
            onward: Onward::AllBut { paid: 0 },
            turn: None,
            bytes: Counter::new(0),
            work: Counter::new(0),
            seeking: Counter::new(0),
            tripped: AtomicUsize::new(NOT_TRIPPED),
        }
    }

    /// The account of [`Budget::already_paid`](crate::Budget::already_paid).
    #[inline]
    pub fn already_paid(bytes: u64) -> Self {
        Self { onward: Onward::AllBut { paid: bytes }, ..Self::unlimited() }
    }

    /// The account of [`Budget::seeking`](crate::Budget::seeking).
    #[inline]
    pub fn seeking() -> Self {
        Self { onward: Onward::AsSeeking, ..Self::unlimited() }
    }

    #[inline]
    pub(super) fn unlimited() -> Self {
        Self::new(u64::MAX, Setting::Budget)
    }

    pub(super) fn fix_work_limit(&mut self, units: u64) {
        self.work_limit = WorkLimit::Exact(units);
    }

    pub(super) fn allow_work(&self, units: u64) {
        if let WorkLimit::Derived(limit) = &self.work_limit {
            limit.add(units);
        }
    }

    #[inline]
    pub(super) fn spent(&self) -> Cost {
        Cost { bytes: self.bytes.get(), work: self.work.get(), seeking: self.seeking.get() }
    }

    /// The most bytes that pass in all.
    #[inline]
    pub(super) fn most_bytes(&self) -> u64 {
        self.limit.saturating_add(self.file_size.get())
    }

    /// Adds `cost` to the totals, and trips past a limit. Returns what the next level is due.
    #[inline]
    pub(super) fn charge(&self, cost: Cost) -> Cost {
        let total = Cost {
            bytes: self.bytes.add(cost.bytes),
            work: self.work.add(cost.work),
            seeking: self.seeking.add(cost.seeking),
        };
        if total.bytes > self.most_bytes() {
            self.trip(Cause::DecodedSizeLimit);
        }
        if self.is_too_much_work(total) {
            self.trip(Cause::WorkLimit);
        }
        match self.onward {
            Onward::AllBut { paid } => {
                Cost { bytes: cost.bytes.min(total.bytes.saturating_sub(paid)), ..cost }
            }
            Onward::AsSeeking => Cost { bytes: 0, work: 0, seeking: cost.units() },
        }
    }

    #[inline]
    fn is_too_much_work(&self, total: Cost) -> bool {
        let (limit, for_seeking) = match &self.work_limit {
            WorkLimit::Derived(limit) => {
                (limit.get(), self.limit.saturating_mul(work::SEEKING_PER_BYTE))
            }
            WorkLimit::Exact(limit) => (*limit, 0),
        };
        total.work.saturating_add(total.seeking.saturating_sub(for_seeking)) > limit
    }

    /// As [`Budget::trip`](crate::Budget::trip).
    #[cold]
    pub fn trip(&self, cause: Cause) {
        let place_of = |cause: Cause| Cause::ALL.iter().position(|&known| known == cause);
        let of_limit = place_of(cause).filter(|_| cause.outcome().is_limit());
        if let Some(place) = of_limit.or(place_of(Cause::Cancelled)) {
            // This fails if the account has tripped already, so the first cause stands.
            let _ = self.tripped.compare_exchange(NOT_TRIPPED, place, Relaxed, Relaxed);
        }
    }

    /// Fails if this account has tripped.
    #[inline]
    pub fn check(&self) -> Result<(), Error> {
        match Cause::ALL.get(self.tripped.load(Relaxed)) {
            Some(&cause) => Err(self.error(cause)),
            None => Ok(()),
        }
    }

    #[cold]
    fn error(&self, cause: Cause) -> Error {
        match (cause, &self.work_limit) {
            (Cause::WorkLimit, WorkLimit::Exact(units)) => {
                Error::over(cause, Setting::WorkLimit, *units)
            }
            (Cause::WorkLimit | Cause::DecodedSizeLimit, _) => {
                Error::over(cause, self.setting, self.limit)
            }
            _ => cause.into(),
        }
    }
}

impl Cost {
    /// The sum of its parts, with a byte counted as a unit.
    #[inline]
    pub fn units(self) -> u64 {
        self.bytes.saturating_add(self.work).saturating_add(self.seeking)
    }
}
