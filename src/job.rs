//! A job on a thread of its own, and the caller's wait for it.

use crate::gate::{PANICKED, Permit, Ticket};
use crate::{Error, Handle, Outcome};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Builder;

/// A running job. Dropping it cancels the job.
#[derive(Debug)]
#[must_use]
pub struct Job<T> {
    ticket: Ticket,
    result: Receiver<Result<T, Error>>,
}

impl Permit {
    /// As [`run`](Self::run), but on a new thread, which holds the permit until it ends.
    pub fn spawn<T: Send + 'static>(
        self,
        job: impl FnOnce(Handle) -> T + Send + 'static,
    ) -> Result<Job<T>, Error> {
        self.spawn_with(Builder::new().name("pdfbound".to_owned()), job)
    }

    /// As [`spawn`](Self::spawn), with the caller's thread name and stack size. If the thread cannot
    /// start, the permit is given back and the outcome is `worker-failed`.
    pub fn spawn_with<T: Send + 'static>(
        self,
        thread: Builder,
        job: impl FnOnce(Handle) -> T + Send + 'static,
    ) -> Result<Job<T>, Error> {
        let ((sender, result), ticket) = (sync_channel(1), self.ticket());
        let started = thread.spawn(move || {
            // A result that nobody waits for is freed here, while the permit is still held.
            drop(sender.send(self.work(job)));
            drop((sender, self));
        });
        started
            .map_err(|_| Error::other(Outcome::WorkerFailed, "the job's thread could not start"))?;
        Ok(Job { ticket, result })
    }
}

impl<T> Job<T> {
    /// A ticket that can cancel the job from another thread.
    pub fn ticket(&self) -> Ticket {
        self.ticket.clone()
    }

    /// Waits until the job ends, is cancelled or reaches its deadline. In the last two cases it
    /// returns at once, whether or not the job has noticed.
    pub fn wait(self) -> Result<T, Error> {
        self.ticket.wait()?;
        self.result.try_recv().unwrap_or(Err(PANICKED))
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.ticket.cancel();
    }
}
