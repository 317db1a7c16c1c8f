//! Ends the process when a write stays blocked, as on a pipe that nobody reads.

use crate::failure::{Failure, Status};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::Builder;
use std::time::Duration;

/// The least time that a write gets, so that a very short timeout can still be reported.
const LEAST_PATIENCE: Duration = Duration::from_millis(500);

/// Runs `write` on this thread. If that takes longer than `patience`, another thread runs `give_up`.
fn watch<T>(
    patience: Duration,
    give_up: impl FnOnce() + Send + 'static,
    write: impl FnOnce() -> T,
) -> T {
    let (_writing, ended) = channel::<()>();
    // If no thread can start, no job can either, and that is all there is to write.
    let _ = Builder::new().spawn(move || {
        if ended.recv_timeout(patience.max(LEAST_PATIENCE)) == Err(RecvTimeoutError::Timeout) {
            give_up();
        }
    });
    write()
}

/// Runs `write`, or ends the process as a timeout if that takes longer than `timeout`.
pub fn within<T>(timeout: Duration, write: impl FnOnce() -> T) -> T {
    let give_up = move || {
        let failure = Failure::from(crate::workers::timed_out(timeout));
        last_words(&failure.within("writing the report"), Duration::ZERO).exit();
    };
    watch(timeout, give_up, write)
}

/// Reports the failure that ends the command. If stderr is blocked, its status has to do.
pub fn last_words(failure: &Failure, patience: Duration) -> Status {
    let status = Status::from(failure.outcome);
    watch(patience, move || status.exit(), || failure.report())
}
