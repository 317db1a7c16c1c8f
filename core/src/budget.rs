//! The limits on decoded bytes and on work, and the switch that stops a decode from outside.

use crate::counter::Counter;
use crate::{Cause, Error, work};
use core::fmt;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

type Hook<'a> = &'a (dyn Fn() -> Option<Cause> + Sync);

const LIVE: usize = usize::MAX;

/// An allowance of decoded bytes and of work. Threads may share one. Nothing is refunded, and once
/// tripped it stays tripped, for the first cause. Every call takes time in proportion to the depth
/// of nesting.
///
/// ```
/// use pdfbound_core::{Budget, Outcome};
///
/// let document = Budget::new(100);
/// let stream = document.child(60);
/// stream.charge(60)?;
/// assert_eq!(stream.charge(1).unwrap_err().outcome(), Outcome::DecodedSizeLimit);
/// assert_eq!(document.decoded_bytes(), 61);
/// document.check()?;
/// # Ok::<(), pdfbound_core::Error>(())
/// ```
pub struct Budget<'a> {
    byte_limit: u64,
    work_limit: u64,
    bytes: Counter,
    work: Counter,
    /// `LIVE`, or the discriminant of the cause that tripped the budget.
    state: AtomicUsize,
    parent: Option<&'a Budget<'a>>,
    hook: Option<Hook<'a>>,
}

impl<'a> Budget<'a> {
    /// The default limit on decoded bytes per document: 128 MiB.
    pub const DEFAULT_LIMIT: u64 = 128 << 20;

    /// A budget of `limit` decoded bytes, with a work allowance that grows with it.
    pub fn new(limit: u64) -> Self {
        Self {
            byte_limit: limit,
            work_limit: limit.saturating_mul(work::PER_BYTE).saturating_add(work::BASE),
            bytes: Counter::default(),
            work: Counter::default(),
            state: AtomicUsize::new(LIVE),
            parent: None,
            hook: None,
        }
    }

    /// A budget inside this one. Its charges count against both, and it stops when either trips.
    /// Going over its own limit does not trip this one. It has its own work allowance, as from
    /// [`new`](Self::new).
    pub fn child(&self, limit: u64) -> Budget<'_> {
        Budget { parent: Some(self), ..Budget::new(limit) }
    }

    /// Replaces the work allowance.
    #[must_use]
    pub fn with_work_limit(self, work_limit: u64) -> Self {
        Self { work_limit, ..self }
    }

    /// Asks `hook` at every charge and check. A cause that it returns [trips](Self::trip) the budget.
    /// It replaces an earlier hook; to keep that one, set this one on a [`child`](Self::child).
    #[must_use]
    pub fn with_hook(self, hook: Hook<'a>) -> Self {
        Self { hook: Some(hook), ..self }
    }

    /// Charges bytes that the host decoded itself. Exactly the limit passes.
    pub fn charge(&self, bytes: u64) -> Result<(), Error> {
        self.spend(bytes, 0)
    }

    /// Charges work that the host did itself. A unit is about the time to read one byte.
    pub fn charge_work(&self, units: u64) -> Result<(), Error> {
        self.spend(0, units)
    }

    /// Fails if this budget, or one around it, has tripped.
    pub fn check(&self) -> Result<(), Error> {
        self.spend(0, 0)
    }

    /// Stops all work under this budget within a chunk. A cause that is no
    /// [limit](crate::Outcome::is_limit) counts as [`Cause::Cancelled`], so that a tripped budget
    /// never looks like damage. It takes no lock, so a signal or interrupt handler may call it.
    pub fn trip(&self, cause: Cause) {
        let cause = if cause.outcome().is_limit() { cause } else { Cause::Cancelled };
        // Losing the race leaves the earlier cause in place.
        let _ = self.state.compare_exchange(LIVE, cause as usize, Relaxed, Relaxed);
    }

    /// The bytes charged so far. Each decoder can take this one chunk past the limit.
    pub fn decoded_bytes(&self) -> u64 {
        self.bytes.add(0)
    }

    /// The work charged so far.
    pub fn work(&self) -> u64 {
        self.work.add(0)
    }

    /// Charges every level, tripped or not, and reports the outermost one that has tripped.
    pub(crate) fn spend(&self, bytes: u64, work: u64) -> Result<(), Error> {
        let mut result = Ok(());
        for level in core::iter::successors(Some(self), |level| level.parent) {
            if level.bytes.add(bytes) > level.byte_limit {
                level.trip(Cause::DecodedSizeLimit);
            }
            if level.work.add(work) > level.work_limit {
                level.trip(Cause::WorkLimit);
            }
            if let Some(cause) = level.hook.and_then(|hook| hook()) {
                level.trip(cause);
            }
            if let Some(&cause) = Cause::ALL.get(level.state.load(Relaxed)) {
                result = Err(cause.into());
            }
        }
        result
    }
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Self::new(Self::DEFAULT_LIMIT)
    }
}

impl fmt::Debug for Budget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Budget({} of {} bytes)", self.decoded_bytes(), self.byte_limit)
    }
}
