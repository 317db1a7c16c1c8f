//! How a host supplies the bytes, and the rules that every kind of work shares in taking them.

use crate::Summary;
use core::ops::Range;
use pdfbound_core::{Budget, Cause, Error};

/// Work that names the bytes it needs, so that the host can fetch them in any way it likes.
pub trait Pull {
    /// The bytes wanted next, or `None` once the work has ended, well or not. The range can be
    /// empty: feed an empty slice then.
    fn wants(&self) -> Option<Range<u64>>;

    /// Takes bytes that start where [`wants`](Self::wants) does, as few as one. It may want some of
    /// them again. The budget bounds the time, and an error is final.
    ///
    /// Once the budget's [turn](Budget::turn) is over it returns early, having made some progress.
    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error>;

    /// The account so far. It stays readable after an error.
    fn summary(&self) -> &Summary;

    /// Feeds everything from a source that is in memory.
    fn run(&mut self, budget: &Budget<'_>, source: &[u8]) -> Result<(), Error> {
        while let Some(wanted) = self.wants() {
            let rest = usize::try_from(wanted.start).ok().and_then(|start| source.get(start..));
            // A source that is too short has nothing to give, which `feed` reports.
            self.feed(budget, rest.unwrap_or(&[]))?;
        }
        self.feed(budget, &[])
    }
}

/// Why some work returned, when it found no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It needs other input, or the turn is over.
    Unfinished,
    /// It needs nothing more.
    Finished,
}

/// The result of taking some input.
pub type Progress = Result<Standing, Error>;

/// The arguments of a [`Pull::feed`]. The input is advanced past what is consumed.
#[derive(Debug)]
pub struct Feed<'a> {
    /// What the work is charged to.
    pub budget: &'a Budget<'a>,
    /// The input that is not yet consumed.
    pub input: &'a [u8],
}

impl<'a> Feed<'a> {
    /// Refuses no input where some is `wanted`, since the host would otherwise loop for ever.
    pub fn new(budget: &'a Budget<'a>, input: &'a [u8], wanted: Range<u64>) -> Result<Self, Error> {
        if input.is_empty() && !wanted.is_empty() {
            return Err(Cause::InputEnded.into());
        }
        Ok(Self { budget, input })
    }

    /// At most the next `limit` bytes, without consuming them.
    pub fn peek(&self, limit: u64) -> &'a [u8] {
        let limit = usize::try_from(limit).unwrap_or(usize::MAX);
        self.input.get(..limit).unwrap_or(self.input)
    }

    /// Consumes `count` bytes, which are there.
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        let (taken, rest) = self.input.split_at_checked(count).ok_or_else(Cause::internal)?;
        self.input = rest;
        Ok(taken)
    }
}

/// The summary of one piece of work, and how it ended.
#[derive(Debug, Default)]
pub struct Ledger {
    /// What [`Pull::summary`] shows.
    pub summary: Summary,
    pub(crate) end: Option<Result<(), Error>>,
}

impl Ledger {
    /// Notes the result of a feed, and gives what the host is to be told.
    pub fn record(&mut self, progress: Progress) -> Result<(), Error> {
        match progress {
            Ok(Standing::Unfinished) => return Ok(()),
            Ok(Standing::Finished) => self.end = Some(Ok(())),
            Err(error) => {
                self.summary.failure = Some(error.cause());
                self.end = Some(Err(error));
            }
        }
        self.result()
    }

    /// Notes that `bytes` of memory are in use.
    pub fn note_memory(&mut self, bytes: usize) {
        self.summary.peak_buffer_bytes = self.summary.peak_buffer_bytes.max(bytes as u64);
    }

    /// Charges for bytes that are handed out again.
    pub fn charge_copy(&mut self, budget: &Budget<'_>, bytes: u64) -> Result<(), Error> {
        self.summary.decoded_bytes += bytes;
        budget.charge(bytes)
    }

    /// Whether the work has ended, well or not.
    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// Succeeds once the work has ended well.
    pub fn result(&self) -> Result<(), Error> {
        self.end.unwrap_or(Err(Cause::OutOfOrder.into()))
    }
}
