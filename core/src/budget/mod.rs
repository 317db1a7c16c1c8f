//! The limits on decoded bytes and on work, and the switch that stops a decode from outside.
//!
//! A budget is a list of [`Level`]s, from the innermost outwards. Each level has an [`Account`], and
//! [`Budget::spend`] charges every one of them. All other charges go through that call.
//!
//! Most callers need only [`Budget`]. The rest of this module is for a layer that keeps its levels on
//! the heap, as the `Handle` of the `pdfbound` crate does.

mod account;
mod counter;

pub use account::{Account, Cost};

use crate::setting::Setting;
use crate::{Cause, Error};
use account::Onward;
use core::fmt;

type Hook<'a> = &'a (dyn Fn() -> Option<Cause> + Sync);

/// One level of a budget, wherever it is kept.
pub trait Level: Sync {
    /// Its totals and limits.
    fn account(&self) -> &Account;
    /// The level around it. Following this must come to an end.
    fn outer(&self) -> Option<&dyn Level>;
    /// Fails if its account has tripped. It is called after every charge, so a level that has a
    /// deadline can trip its account here.
    fn check(&self) -> Result<(), Error>;
}

/// A level that lies in a [`Budget`] itself.
struct OwnLevel<'a> {
    account: Account,
    hook: Option<Hook<'a>>,
    outer: Option<&'a dyn Level>,
}

impl Level for OwnLevel<'_> {
    fn account(&self) -> &Account {
        &self.account
    }

    fn outer(&self) -> Option<&dyn Level> {
        self.outer
    }

    #[inline]
    fn check(&self) -> Result<(), Error> {
        if let Some(cause) = self.hook.and_then(|hook| hook()) {
            self.account.trip(cause);
        }
        self.account.check()
    }
}

enum Innermost<'a> {
    Own(OwnLevel<'a>),
    Lent(&'a dyn Level),
}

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
pub struct Budget<'a>(Innermost<'a>);

impl<'a> Budget<'a> {
    /// The default limit on decoded bytes per document: 128 MiB.
    pub const DEFAULT_LIMIT: u64 = 128 << 20;

    /// A budget of `limit` decoded bytes, with a work allowance that grows with it.
    #[inline]
    pub fn new(limit: u64) -> Self {
        Self::with_account(Account::new(limit, Setting::Budget), None)
    }

    /// The budget of a level that is kept elsewhere, as a handle's is. [`named`](Self::named),
    /// [`with_work_limit`](Self::with_work_limit) and [`with_hook`](Self::with_hook) cannot change
    /// that level. They give a [child](Self::child) of it, which has its own totals and trips alone.
    #[inline]
    pub fn of(level: &'a dyn Level) -> Self {
        Self(Innermost::Lent(level))
    }

    #[inline]
    fn with_account(account: Account, outer: Option<&'a dyn Level>) -> Self {
        Self(Innermost::Own(OwnLevel { account, hook: None, outer }))
    }

    #[inline]
    fn level(&self) -> &dyn Level {
        match &self.0 {
            Innermost::Own(level) => level,
            Innermost::Lent(level) => *level,
        }
    }

    /// This budget's level, and then each one around it.
    #[inline]
    fn levels(&self) -> impl Iterator<Item = &dyn Level> {
        core::iter::successors(Some(self.level()), |&level| level.outer())
    }

    /// Changes the innermost level. One that is only lent cannot be changed, so the change goes to a
    /// child of it that has no limit.
    #[inline]
    fn changed(self, change: impl FnOnce(&mut OwnLevel<'a>)) -> Self {
        let mut level = match self.0 {
            Innermost::Own(level) => level,
            Innermost::Lent(lent) => {
                OwnLevel { account: Account::unlimited(), hook: None, outer: Some(lent) }
            }
        };
        change(&mut level);
        Self(Innermost::Own(level))
    }

    /// A budget inside this one. Its charges count against both, and it stops when either trips.
    /// Going over its own limit does not trip this one. It has its own totals, and its own work
    /// allowance, as from [`new`](Self::new).
    #[inline]
    pub fn child(&self, limit: u64) -> Budget<'_> {
        Budget::with_account(Account::new(limit, Setting::Budget), Some(self.level()))
    }

    /// A child with no limit, for decoding again what this budget has paid for. Its first `bytes`
    /// bytes are not charged to this one. Any more are, and so is all work.
    ///
    /// ```
    /// let budget = pdfbound_core::Budget::new(100);
    /// budget.charge(80)?;
    /// budget.already_paid(80).charge(85)?;
    /// assert_eq!(budget.decoded_bytes(), 85);
    /// # Ok::<(), pdfbound_core::Error>(())
    /// ```
    #[inline]
    pub fn already_paid(&self, bytes: u64) -> Budget<'_> {
        Budget::with_account(Account::already_paid(bytes), Some(self.level()))
    }

    /// A child with no limit, for finding a place in data that this budget has paid for, as an index
    /// does. Each of its bytes reaches this budget as a unit of work. Such work has an allowance of
    /// its own, of 16 units for each byte of the limit, and only then draws on that of other work.
    #[inline]
    pub fn seeking(&self) -> Budget<'_> {
        Budget::with_account(Account::seeking(), Some(self.level()))
    }

    /// A child with no limit, for a host that must get control back now and then, as on an event
    /// loop. Its turn is over once it has been charged `units` of decoded bytes and work together.
    ///
    /// That is no failure. From then on, a [step](crate::Decoder::step) that has no output yet
    /// returns an empty chunk after one call of one stage. Go on under a new turn.
    #[inline]
    pub fn turn(&self, units: u64) -> Budget<'_> {
        self.child(u64::MAX).changed(|level| level.account.turn = Some(units))
    }

    /// Whether this budget is, or is inside, a [`turn`](Self::turn) that is over.
    pub fn turn_is_over(&self) -> bool {
        let mut accounts = self.levels().map(Level::account);
        accounts.any(|account| account.turn.is_some_and(|turn| account.spent().units() >= turn))
    }

    /// Says which setting the limit comes from, so that an error can name it.
    #[must_use]
    #[inline]
    pub fn named(self, setting: Setting) -> Self {
        self.changed(|level| level.account.setting = setting)
    }

    /// Replaces the work allowance with an exact one, which nothing raises.
    #[must_use]
    pub fn with_work_limit(self, units: u64) -> Self {
        self.changed(|level| level.account.fix_work_limit(units))
    }

    /// Asks `hook` at every charge and check. A cause that it returns [trips](Self::trip) the budget.
    /// It replaces an earlier hook; to keep that one, set this one on a [`child`](Self::child).
    #[must_use]
    pub fn with_hook(self, hook: Hook<'a>) -> Self {
        self.changed(|level| level.hook = Some(hook))
    }

    /// Raises the work allowance of this budget and those around it, as a file reader does for the
    /// size of its file. An allowance from [`with_work_limit`](Self::with_work_limit) stays as it
    /// is, and a budget that has tripped stays tripped.
    pub fn allow_work(&self, units: u64) {
        for level in self.levels() {
            level.account().allow_work(units);
        }
    }

    /// Lets `size` bytes pass beyond the limit of this budget and those around it, so that data which
    /// does not expand never refuses a file of that size. Only the largest size counts, so opening
    /// a file again gains nothing.
    pub fn allow_file(&self, size: u64) {
        for level in self.levels() {
            level.account().file_size.raise_to(size);
        }
    }

    /// Charges every level, tripped or not, and reports the outermost one that has tripped.
    #[inline]
    pub fn spend(&self, cost: Cost) -> Result<(), Error> {
        // Apart, the first of these needs no dynamic call.
        match &self.0 {
            Innermost::Own(level) => spend_from(level, cost),
            Innermost::Lent(level) => spend_from(*level, cost),
        }
    }

    /// Charges bytes that the host decoded itself. Exactly the limit passes.
    pub fn charge(&self, bytes: u64) -> Result<(), Error> {
        self.spend(Cost { bytes, ..Cost::default() })
    }

    /// Charges work that the host did itself. A unit is about the time to read one byte.
    pub fn charge_work(&self, work: u64) -> Result<(), Error> {
        self.spend(Cost { work, ..Cost::default() })
    }

    /// Fails if this budget, or one around it, has tripped.
    pub fn check(&self) -> Result<(), Error> {
        self.spend(Cost::default())
    }

    /// Stops all work under this budget within a chunk. A cause that is no
    /// [limit](crate::Outcome::is_limit) counts as [`Cause::Cancelled`], so that a tripped budget
    /// never looks like damage. It takes no lock, so a signal or interrupt handler may call it.
    pub fn trip(&self, cause: Cause) {
        self.level().account().trip(cause);
    }

    /// The limit on decoded bytes that this budget was made with.
    pub fn limit(&self) -> u64 {
        self.level().account().limit
    }

    /// The most bytes that can still be charged: the least that this budget or one around it has
    /// left, and 0 if one has tripped.
    pub fn remaining(&self) -> u64 {
        let mut least = u64::MAX;
        // The bytes that the levels further in would keep from this one.
        let mut kept = 0_u64;
        for account in self.levels().map(Level::account) {
            if account.check().is_err() {
                return 0;
            }
            let spent = account.spent().bytes;
            least = least.min(account.most_bytes().saturating_sub(spent).saturating_add(kept));
            kept = match account.onward {
                Onward::AllBut { paid } => kept.saturating_add(paid.saturating_sub(spent)),
                Onward::AsSeeking => u64::MAX,
            };
        }
        least
    }

    /// All that has been charged so far.
    #[inline]
    pub fn spent(&self) -> Cost {
        self.level().account().spent()
    }

    /// The bytes charged so far. Each decoder can take this one chunk past the limit.
    pub fn decoded_bytes(&self) -> u64 {
        self.spent().bytes
    }

    /// The work charged so far, seeking included.
    pub fn work(&self) -> u64 {
        Cost { bytes: 0, ..self.spent() }.units()
    }
}

/// Charges `innermost`, and then each level around it with what the last one passes on.
#[inline]
fn spend_from(innermost: &(impl Level + ?Sized), cost: Cost) -> Result<(), Error> {
    let mut cost = innermost.account().charge(cost);
    let mut result = innermost.check();
    for level in core::iter::successors(innermost.outer(), |&level| level.outer()) {
        cost = level.account().charge(cost);
        result = level.check().and(result);
    }
    result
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
