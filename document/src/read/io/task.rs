//! Work on a file that names the ranges it needs, so that the caller can fetch them in any way.

use super::layout::Layout;
use super::port::{Polled, Port, Read, lock};
use super::ranges::Ranges;
use crate::error::{Error, Result};
use crate::prices;
use pdfbound::{Cause, Handle};
use std::ops::Range;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::{fmt, io};

/// A check goes through the file this often at most: for its end, its objects and its streams, and
/// in the scans of a rebuild and of an upload. Bytes fetched beyond that are charged as work.
const FREE_PASSES: u64 = 5;

/// What the tasks of one file share.
#[derive(Clone)]
pub(crate) struct Link {
    pub(crate) port: Port,
    pub(crate) handle: Handle,
    size: u64,
    ranges: Arc<Mutex<Ranges>>,
    layout: Arc<Layout>,
}

impl Link {
    pub(crate) fn new(size: u64, handle: Handle) -> Self {
        let ranges = Arc::new(Mutex::new(Ranges::new(size)));
        Self { port: Port::default(), handle, size, ranges, layout: Arc::default() }
    }

    /// The same link, for tasks that fetch with `layout` in mind.
    pub(crate) fn with_layout(self, layout: Layout) -> Self {
        Self { layout: Arc::new(layout), ..self }
    }
}

/// What a [`Task`] needs next.
#[derive(Debug)]
pub enum Step<T> {
    /// These bytes of the file, at most 1 MiB: [`feed`](Task::feed) them, and step again.
    Read(Range<u64>),
    /// Nothing. It has worked for a few milliseconds, so an event loop may want a turn.
    Paused,
    /// It has ended, with this result.
    Done(T),
}

/// A read of the reader's that is not yet served.
struct Waiting {
    read: Read,
    filled: usize,
    /// What the caller was asked for.
    asked: Range<u64>,
}

/// One call on a [`RangeDocument`](crate::RangeDocument). Drive it with [`run`](Self::run) from
/// asynchronous Rust, or with [`step`](Self::step) and [`feed`](Self::feed) from anywhere. Dropping it
/// abandons the call, and leaves the document usable.
#[must_use]
pub struct Task<T> {
    reader: Option<Pin<Box<dyn Future<Output = Result<T>> + Send>>>,
    link: Link,
    waiting: Option<Waiting>,
}

impl<T: 'static> Task<T> {
    pub(crate) fn new(
        link: Link,
        reader: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Self {
        Self { reader: Some(Box::pin(reader)), link, waiting: None }
    }

    /// The same task with its result converted, so that a host can keep tasks of every kind alike.
    pub fn map<U: 'static>(self, convert: impl FnOnce(T) -> U + Send + 'static) -> Task<U> {
        self.and_then(|result| Ok(convert(result)))
    }

    pub(crate) fn and_then<U: 'static>(
        self,
        convert: impl FnOnce(T) -> Result<U> + Send + 'static,
    ) -> Task<U> {
        let Self { reader, link, waiting } = self;
        let mapped = async move { convert(reader.ok_or(Cause::OutOfOrder)?.await?) };
        Task { waiting, ..Task::new(link, mapped) }
    }

    /// Works until it needs bytes, pauses or ends. After its end, a step is `invalid-use`.
    pub fn step(&mut self) -> Result<Step<T>> {
        loop {
            if let Some(range) = self.serve_from_ranges() {
                return Ok(Step::Read(range));
            }
            let reader = self.reader.as_mut().ok_or(Cause::OutOfOrder)?;
            match self.link.port.poll(reader.as_mut()) {
                Polled::Wants(read) => {
                    self.waiting = Some(Waiting { read, filled: 0, asked: 0..0 })
                }
                Polled::Paused => return Ok(Step::Paused),
                Polled::Done(result) => {
                    self.reader = None;
                    return result.map(Step::Done);
                }
            }
        }
    }

    /// Serves the waiting read if it can, or else says what to fetch.
    fn serve_from_ranges(&mut self) -> Option<Range<u64>> {
        let mut waiting = self.waiting.take()?;
        let mut ranges = lock(&self.link.ranges);
        while waiting.filled < waiting.read.buffer.len() {
            let at = waiting.read.at + waiting.filled as u64;
            let count = ranges.copy(at, &mut waiting.read.buffer[waiting.filled..]);
            waiting.filled += count;
            if count > 0 {
                continue;
            }
            let wanted = ranges.wanted(at, &waiting.read, &self.link.layout);
            let again = ranges.fetched > self.link.size.saturating_mul(FREE_PASSES);
            let work = if again { (wanted.end - wanted.start) * prices::SEARCHED_BYTE } else { 0 };
            if let Err(limit) = self.link.handle.budget().charge_work(work) {
                self.link.port.serve(Err(limit.into()));
                return None;
            }
            self.waiting = Some(Waiting { asked: wanted.clone(), ..waiting });
            return Some(wanted);
        }
        self.link.port.serve(Ok(waiting.read.buffer));
        None
    }

    /// Takes the first bytes of the range that the last step asked for: as few as one. None, or more
    /// than were asked for, fail the read as an `io-error`.
    pub fn feed(&mut self, bytes: &[u8]) {
        let Some(waiting) = &mut self.waiting else { return };
        let asked = waiting.asked.end - waiting.asked.start;
        if bytes.is_empty() {
            self.refuse(Cause::InputEnded.into());
        } else if bytes.len() as u64 > asked {
            // Most likely the whole file, from a server that ignores ranges.
            let why = format!("a read of {asked} bytes gave {}", bytes.len());
            self.fail(io::Error::other(why));
        } else {
            lock(&self.link.ranges).add(waiting.asked.start, bytes);
            waiting.asked.start += bytes.len() as u64;
        }
    }

    /// Says that the range which the last step asked for cannot be read.
    pub fn fail(&mut self, error: io::Error) {
        self.refuse(error.into());
    }

    fn refuse(&mut self, error: Error) {
        if self.waiting.take().is_some() {
            self.link.port.serve(Err(error));
        }
    }

    /// Runs the task to its end, with `read` for each range. It works with any executor, and yields
    /// to it at each pause.
    pub async fn run<F, B>(mut self, mut read: impl FnMut(Range<u64>) -> F) -> Result<T>
    where
        F: Future<Output = io::Result<B>>,
        B: AsRef<[u8]>,
    {
        loop {
            let range = match self.step()? {
                Step::Done(result) => return Ok(result),
                Step::Read(range) => Some(range),
                Step::Paused => None,
            };
            match range {
                Some(range) => match read(range).await {
                    Ok(bytes) => self.feed(bytes.as_ref()),
                    Err(error) => self.fail(error),
                },
                None => {
                    let waker = std::future::poll_fn(|context| context.waker().clone().into());
                    waker.await.wake();
                    super::port::pause().await;
                }
            }
        }
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("ended", &self.reader.is_none()).finish_non_exhaustive()
    }
}
