//! Runs jobs on threads of their own, and gives each up at its deadline.
//!
//! Decoding stops by itself then. A thread that is blocked on a pipe cannot, so it is left behind,
//! where it does no work and stands in no other job's way.

use crate::failure::Failure;
use pdfbound::outcomes::Setting;
use pdfbound::{Cause, Error, Handle, Outcome, Settings};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// How long a job that the deadline stopped has to say so itself, and where it was.
const GRACE: Duration = Duration::from_millis(100);

const PANICKED: Error = Error::other(Outcome::WorkerFailed, "the job panicked");
const NO_THREAD: Error = Error::other(Outcome::WorkerFailed, "the job's thread could not start");

/// A job's place in the list, and its result.
pub type Ended<T> = (usize, Result<T, Error>);

pub fn timed_out(timeout: Duration) -> Error {
    let nanoseconds = timeout.as_nanos().try_into().unwrap_or(u64::MAX);
    Error::over(Cause::Timeout, Setting::Timeout, nanoseconds)
}

pub struct Workers<T> {
    settings: Settings,
    /// When each running job is given up, by its place.
    running: BTreeMap<usize, Option<Instant>>,
    sender: Sender<Ended<T>>,
    results: Receiver<Ended<T>>,
}

impl<T: Send + 'static> Workers<T> {
    pub fn new(settings: Settings) -> Self {
        let (sender, results) = channel();
        Self { settings, running: BTreeMap::new(), sender, results }
    }

    pub fn has_room(&self) -> bool {
        self.running.len() < self.settings.workers()
    }

    /// Starts `job` with a handle of its own. If its thread cannot start, that is its result.
    pub fn start(&mut self, place: usize, job: impl FnOnce(Handle) -> T + Send + 'static) {
        let handle = Handle::new(self.settings);
        self.running.insert(place, handle.deadline().and_then(|at| at.checked_add(GRACE)));
        let sender = self.sender.clone();
        let started = std::thread::Builder::new().name("pdfbound".to_owned()).spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| job(handle)));
            // Nobody listens once the command has ended.
            let _ = sender.send((place, result.map_err(|_| PANICKED)));
        });
        if started.is_err() {
            let _ = self.sender.send((place, Err(NO_THREAD)));
        }
    }

    /// A job that has ended or been given up, if there is one within `patience`.
    pub fn next(&mut self, patience: Duration) -> Option<Ended<T>> {
        let first_due = self.running.iter().filter_map(|(&place, &at)| Some((at?, place))).min();
        let left = first_due.map(|(at, _)| at.saturating_duration_since(Instant::now()));
        let ended = match self.results.recv_timeout(left.unwrap_or(patience).min(patience)) {
            Ok(ended) => ended,
            Err(_) => {
                let (_, place) = first_due.filter(|&(at, _)| at <= Instant::now())?;
                (place, Err(timed_out(self.settings.timeout())))
            }
        };
        self.running.remove(&ended.0).map(|_| ended)
    }
}

/// Runs one job under the deadline, which holds even while it is blocked on a pipe.
pub fn until_the_deadline<T: Send + 'static>(
    settings: Settings,
    job: impl FnOnce(Handle) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let mut workers = Workers::new(settings);
    workers.start(0, job);
    loop {
        if let Some((_, result)) = workers.next(Duration::MAX) {
            return result?;
        }
    }
}
