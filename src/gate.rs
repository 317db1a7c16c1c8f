//! Admission: a permit stands for a running worker, never for a waiting request.

use crate::{Cause, Error, Handle, Outcome, Settings};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

const BUSY: Error = Error::other(Outcome::TooManyRequests, "every worker is busy; try again later");
pub(crate) const PANICKED: Error = Error::other(Outcome::WorkerFailed, "the job panicked");

/// Bounds how many extractions run at once, and how long each caller waits. The worst case on a
/// machine is then `workers` times the budget. Clones share the permits.
///
/// ```
/// use pdfbound::{Gate, Settings, parse_filter};
///
/// let (gate, filter) = (Gate::new(Settings::default()), parse_filter("ASCIIHexDecode")?);
/// // The outer error is the gate's: a limit, a timeout or a refusal. The inner one is the job's.
/// let decoded = gate.run(move |handle| handle.decode(&[filter], b"6869>"))??;
/// assert_eq!(decoded.bytes, b"hi");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gate(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    settings: Settings,
    counts: Mutex<Counts>,
    freed: Condvar,
}

/// A reading of a [`Gate`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Permits that are taken now.
    pub running: usize,
    /// Of those, the ones whose job was cancelled or timed out, and has not yet ended.
    pub abandoned: usize,
    /// Jobs refused since the gate was made.
    pub refused: u64,
}

/// No code of the caller's runs under these locks, so a poisoned one still holds true counts.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gate {
    /// A gate with `settings.workers()` permits.
    pub fn new(settings: Settings) -> Self {
        Self(Arc::new(Shared { settings, counts: Mutex::default(), freed: Condvar::new() }))
    }

    /// The settings that every job gets.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The counts, as of one moment.
    pub fn counts(&self) -> Counts {
        *lock(&self.0.counts)
    }

    /// Runs `job` on a new thread, and waits for it until the deadline. With every permit taken, it
    /// fails at once with `too-many-requests`, and starts nothing.
    pub fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(Handle) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.try_acquire()?.spawn(job)?.wait()
    }

    /// Takes a permit, or fails at once with `too-many-requests`. The deadline counts from now.
    pub fn try_acquire(&self) -> Result<Permit, Error> {
        let mut counts = lock(&self.0.counts);
        if counts.running == self.0.settings.workers() {
            counts.refused += 1;
            return Err(BUSY);
        }
        Ok(self.admit(counts))
    }

    /// Waits for a permit, however long that takes. That suits a finite list of work; a service
    /// should [`try_acquire`](Self::try_acquire), so that no queue builds up.
    pub fn acquire(&self) -> Permit {
        let full = |counts: &mut Counts| counts.running == self.0.settings.workers();
        let counts = self.0.freed.wait_while(lock(&self.0.counts), full);
        self.admit(counts.unwrap_or_else(PoisonError::into_inner))
    }

    fn admit(&self, mut counts: MutexGuard<'_, Counts>) -> Permit {
        counts.running += 1;
        Permit(Ticket(Arc::new(Admission {
            gate: self.clone(),
            handle: Handle::new(self.0.settings),
            phase: Mutex::new(Phase::Running),
            changed: Condvar::new(),
        })))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Running,
    Abandoned,
    Released { abandoned: bool },
}

#[derive(Debug)]
struct Admission {
    gate: Gate,
    handle: Handle,
    /// Taken before the gate's counts, whenever both are held.
    phase: Mutex<Phase>,
    changed: Condvar,
}

/// The right to run one job. Dropping it gives it back. It can move to any thread or executor.
#[derive(Debug)]
#[must_use]
pub struct Permit(Ticket);

impl Permit {
    /// The handle that the job gets. The permit
    /// still decides how long the worker counts as running.
    pub fn handle(&self) -> Handle {
        self.0.0.handle.clone()
    }

    /// A ticket that stays with the caller while the permit goes to the worker.
    pub fn ticket(&self) -> Ticket {
        self.0.clone()
    }

    /// Runs `job` on this thread, and then gives the permit back. Decoding in the job stops within
    /// a chunk of the deadline. If the job's budget has tripped, that is the result, whatever the
    /// job returned. A panic comes back as `worker-failed`.
    pub fn run<T>(self, job: impl FnOnce(Handle) -> T) -> Result<T, Error> {
        self.work(job)
    }

    pub(crate) fn work<T>(&self, job: impl FnOnce(Handle) -> T) -> Result<T, Error> {
        let handle = &self.0.0.handle;
        handle.budget().check()?;
        let result = catch_unwind(AssertUnwindSafe(|| job(handle.clone())));
        handle.budget().check()?;
        result.map_err(|_| PANICKED)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let admission = &*self.0.0;
        let mut phase = lock(&admission.phase);
        let abandoned = *phase == Phase::Abandoned;
        let mut counts = lock(&admission.gate.0.counts);
        counts.running -= 1;
        counts.abandoned -= usize::from(abandoned);
        *phase = Phase::Released { abandoned };
        admission.gate.0.freed.notify_one();
        admission.changed.notify_all();
    }
}

/// The caller's hold on a job: stops it, and reads its progress. Clones refer to the same job.
#[derive(Clone, Debug)]
pub struct Ticket(Arc<Admission>);

impl Ticket {
    /// Trips the job's budget as `cancelled`, and wakes whoever waits for it. The job keeps its
    /// permit until it ends. After that this does nothing.
    pub fn cancel(&self) {
        self.abandon(Cause::Cancelled);
    }

    /// As [`cancel`](Self::cancel), but as `extraction-timeout`: for a caller with its own timer.
    pub fn expire(&self) {
        self.abandon(Cause::Timeout);
    }

    /// When the job's time is up, unless that is too far off to represent.
    pub fn deadline(&self) -> Option<Instant> {
        self.0.handle.deadline()
    }

    /// The bytes charged to the job so far.
    pub fn decoded_bytes(&self) -> u64 {
        self.0.handle.budget().decoded_bytes()
    }

    fn abandon(&self, cause: Cause) {
        let mut phase = lock(&self.0.phase);
        if *phase == Phase::Running {
            self.0.handle.budget().trip(cause);
            *phase = Phase::Abandoned;
            lock(&self.0.gate.0.counts).abandoned += 1;
            self.0.changed.notify_all();
        }
    }

    /// Waits until the permit is back (`Ok`), or the job is abandoned.
    pub(crate) fn wait(&self) -> Result<(), Error> {
        let left = self.deadline().map_or(self.0.gate.settings().timeout(), |deadline| {
            deadline.saturating_duration_since(Instant::now())
        });
        drop(
            self.0.changed.wait_timeout_while(lock(&self.0.phase), left, |p| *p == Phase::Running),
        );
        self.expire();
        match *lock(&self.0.phase) {
            Phase::Released { abandoned: false } => Ok(()),
            _ => self.0.handle.budget().check(),
        }
    }
}
