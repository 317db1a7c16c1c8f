//! The place where the reader leaves a read for its caller, and finds the answer.

use crate::error::Result;
use pdfbound::Cause;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

/// Asks for all of `buffer` to be filled with the bytes at `at`.
pub(crate) struct Read {
    pub(crate) at: u64,
    pub(crate) buffer: Vec<u8>,
    /// How far the reader expects to go on from there.
    pub(crate) likely_end: u64,
}

#[derive(Default)]
enum Mail {
    #[default]
    Empty,
    Wanted(Read),
    Served(Result<Vec<u8>>),
}

/// What polling the reader came to.
pub(crate) enum Polled<T> {
    Done(T),
    Wants(Read),
    Paused,
}

#[derive(Clone, Default)]
pub(crate) struct Port(Arc<Mutex<Mail>>);

/// No code of the caller's runs under these locks, so a poisoned one still holds a whole value.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Suspends the reader once.
pub(crate) async fn pause() {
    let mut resumed = false;
    let poll = |_: &mut Context<'_>| match std::mem::replace(&mut resumed, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    };
    std::future::poll_fn(poll).await;
}

impl Port {
    fn swap(&self, mail: Mail) -> Mail {
        std::mem::replace(&mut lock(&self.0), mail)
    }

    /// The reader's side.
    pub(crate) async fn read(&self, read: Read) -> Result<Vec<u8>> {
        self.swap(Mail::Wanted(read));
        pause().await;
        match self.swap(Mail::Empty) {
            Mail::Served(result) => result,
            Mail::Empty | Mail::Wanted(_) => Err(Cause::OutOfOrder.into()),
        }
    }

    /// Runs the reader until it ends or suspends.
    pub(crate) fn poll<T>(
        &self,
        reader: Pin<&mut (impl Future<Output = T> + ?Sized)>,
    ) -> Polled<T> {
        match reader.poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Polled::Done(result),
            Poll::Pending => match self.swap(Mail::Empty) {
                Mail::Wanted(read) => Polled::Wants(read),
                Mail::Empty | Mail::Served(_) => Polled::Paused,
            },
        }
    }

    /// Answers the read that [`poll`](Self::poll) returned.
    pub(crate) fn serve(&self, result: Result<Vec<u8>>) {
        self.swap(Mail::Served(result));
    }
}
