//! The limits on decoded bytes and on work, and the switch that stops a decode from outside.
//!
//! A budget is a list of levels, from the innermost outwards. Each level has an account, and every
//! charge walks the whole list. A level is either a [`Budget`] on someone's stack, or one that a
//! layer with an allocator owns, so the link between levels is the trait [`Nested`].

mod account;
mod counter;
mod trip;

pub use account::Account;

use crate::error::{Cause, Error};
use crate::setting::Setting;
use account::{Cost, Role};
use core::fmt;

type Hook<'a> = &'a (dyn Fn() -> Option<Cause> + Sync);

/// Something that holds a level of a budget.
pub trait Nested: Sync {
    /// The level. Following `outer` from it must come to an end.
    fn level(&self) -> Level<'_>;
}

/// One level of a budget, wherever it is kept.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    /// Its totals and limits.
    pub account: &'a Account,
    /// Asked at every charge. A cause that it returns trips the level.
    pub hook: Option<Hook<'a>>,
    /// The level around it.
    pub outer: Option<&'a dyn Nested>,
}

impl<'a> Level<'a> {
    /// This level, and then each one around it.
    fn outwards(self) -> impl Iterator<Item = Level<'a>> {
        core::iter::successors(Some(self), |level| level.outer.map(Nested::level))
    }

    /// This level's account or, if it is a view, that of the level which it stands in for.
    fn principal(self) -> &'a Account {
        let found = self.outwards().find(|level| level.account.role == Role::Limit);
        found.unwrap_or(self).account
    }
}

/// An allowance of decoded bytes and of work. Threads may share one. Nothing is refunded, and once
/// tripped it stays tripped, for the first cause. Every call takes time in proportion to the depth
/// of nesting.
///
/// [`already_paid`](Self::already_paid), [`seeking`](Self::seeking) and [`turn`](Self::turn) give
/// *views*. Tripping a view, or reading its totals, trips or reads the budget that it came from.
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
    account: Account,
    hook: Option<Hook<'a>>,
    outer: Option<&'a dyn Nested>,
}

impl<'a> Budget<'a> {
    /// The default limit on decoded bytes per document: 128 MiB.
    pub const DEFAULT_LIMIT: u64 = 128 << 20;

    /// A budget of `limit` decoded bytes, with a work allowance that grows with it.
    pub fn new(limit: u64) -> Self {
        Self { account: Account::new(limit), hook: None, outer: None }
    }

    /// A view of a level that is kept elsewhere.
    #[doc(hidden)]
    pub fn view(of: &'a dyn Nested) -> Self {
        Self::inside(of, Account::view(Role::View))
    }

    fn inside(outer: &'a dyn Nested, account: Account) -> Self {
        Self { account, hook: None, outer: Some(outer) }
    }

    /// A budget inside this one. Its charges count against both, and it stops when either trips.
    /// Going over its own limit does not trip this one. It has its own work allowance, as from
    /// [`new`](Self::new).
    pub fn child(&self, limit: u64) -> Budget<'_> {
        Budget::inside(self, Account::new(limit))
    }

    /// Says which setting the limit comes from, so that an error can name it.
    #[must_use]
    pub fn named(mut self, setting: Setting) -> Self {
        self.account.setting = setting;
        self
    }

    /// A view for decoding again what this budget has paid for. Its first `bytes` bytes are not
    /// charged again. Any more are, and so is all work. It stops when this budget does.
    ///
    /// ```
    /// let budget = pdfbound_core::Budget::new(100);
    /// budget.charge(80)?;
    /// budget.already_paid(80).charge(85)?;
    /// assert_eq!(budget.decoded_bytes(), 85);
    /// # Ok::<(), pdfbound_core::Error>(())
    /// ```
    pub fn already_paid(&self, bytes: u64) -> Budget<'_> {
        Budget::inside(self, Account::view(Role::Paid { bytes }))
    }

    /// A view for finding a place in data that this budget has paid for, as an index does. Each byte
    /// is charged as a unit of work. Seeking has an allowance of its own, of 16 units for each byte
    /// of the limit, and only then draws on that of other work.
    pub fn seeking(&self) -> Budget<'_> {
        Budget::inside(self, Account::view(Role::Seeking))
    }

    /// A view for a host that must get control back now and then, as on an event loop. Its turn is
    /// over once `units` of decoded bytes and work together have been charged through it.
    ///
    /// That is no failure. From then on, a [step](crate::Decoder::step) that has no output yet
    /// returns an empty chunk after one call of one stage. Go on under a new turn.
    pub fn turn(&self, units: u64) -> Budget<'_> {
        Budget::inside(self, Account::view(Role::Turn { units }))
    }

    /// Whether this budget is, or is inside, a [`turn`](Self::turn) that is over.
    pub fn turn_is_over(&self) -> bool {
        self.level().outwards().any(|Level { account, .. }| match account.role {
            Role::Turn { units } => account.bytes().saturating_add(account.work()) >= units,
            Role::Limit | Role::View | Role::Paid { .. } | Role::Seeking => false,
        })
    }

    /// Replaces the work allowance with an exact one, which nothing raises. On a view, it bounds
    /// the work that is charged through the view.
    #[must_use]
    pub fn with_work_limit(self, work_limit: u64) -> Self {
        Self { account: self.account.with_work_limit(work_limit), ..self }
    }

    /// Raises the work allowance of this budget and those around it, as a file reader does for the
    /// size of its file. An allowance from [`with_work_limit`](Self::with_work_limit) stays as it
    /// is, and a budget that has tripped stays tripped.
    pub fn allow_work(&self, units: u64) {
        for level in self.level().outwards() {
            level.account.allow_work(units);
        }
    }

    /// Lets `size` bytes pass beyond the limit of this budget and those around it, so that data which
    /// does not expand never refuses a file of that size. Only the largest size counts, so opening
    /// a file again gains nothing.
    pub fn allow_file(&self, size: u64) {
        for level in self.level().outwards() {
            level.account.file_size.raise_to(size);
        }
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
        self.level().principal().trip(cause.into());
    }

    /// Trips the budget if `error` is a limit, and hands it back. Later errors then name its setting
    /// and its object.
    pub fn latch(&self, error: Error) -> Error {
        if error.outcome().is_limit() {
            self.level().principal().trip(error);
        }
        error
    }

    /// The limit on decoded bytes that this budget was made with.
    pub fn limit(&self) -> u64 {
        self.level().principal().byte_limit
    }

    /// The most bytes that can still be charged: the least that this budget or one around it has
    /// left, and 0 if one has tripped.
    pub fn remaining(&self) -> u64 {
        let mut least = u64::MAX;
        // Bytes that a view further in would keep from this level.
        let mut credit = 0_u64;
        for Level { account, .. } in self.level().outwards() {
            if account.tripped().is_some() {
                return 0;
            }
            let left = account.most_bytes().saturating_sub(account.bytes());
            least = least.min(left.saturating_add(credit));
            credit = credit.saturating_add(match account.role {
                Role::Paid { bytes } => bytes.saturating_sub(account.bytes()),
                Role::Seeking => u64::MAX,
                Role::Limit | Role::View | Role::Turn { .. } => 0,
            });
        }
        least
    }

    /// The bytes charged so far. Each decoder can take this one chunk past the limit.
    pub fn decoded_bytes(&self) -> u64 {
        self.level().principal().bytes()
    }

    /// The work charged so far.
    pub fn work(&self) -> u64 {
        self.level().principal().work()
    }

    /// Charges every level, tripped or not, and reports the outermost one that has tripped.
    #[inline]
    pub(crate) fn spend(&self, bytes: u64, work: u64) -> Result<(), Error> {
        let mut cost = Cost { bytes, work, is_seeking: false };
        let mut tripped = None;
        let mut level = self.level();
        loop {
            cost = level.account.charge(cost);
            if let Some(cause) = level.hook.and_then(|hook| hook()) {
                level.principal().trip(cause.into());
            }
            if let Some(cause) = level.account.tripped() {
                tripped = Some((level.account, cause));
            }
            match level.outer {
                Some(outer) => level = outer.level(),
                None => break,
            }
        }
        match tripped {
            Some((account, cause)) => Err(account.error(cause)),
            None => Ok(()),
        }
    }
}

impl Nested for Budget<'_> {
    #[inline]
    fn level(&self) -> Level<'_> {
        Level { account: &self.account, hook: self.hook, outer: self.outer }
    }
}

impl fmt::Debug for Level<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level").field("account", self.account).finish_non_exhaustive()
    }
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Self::new(Self::DEFAULT_LIMIT)
    }
}

impl fmt::Debug for Budget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Budget({} of {} bytes)", self.decoded_bytes(), self.limit())
    }
}
