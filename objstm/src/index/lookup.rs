//! One object by way of an index.
//!
//! | State | What it does | Then |
//! |---|---|---|
//! | `Searching` | looks for the object in the table, and copies what is held of it | any other |
//! | `Scanning` | decodes entries that the table has no room for | `Searching` |
//! | `Decoding` | decodes the rest of the object | the end |
//! | `Recognising` | checks the input's tail, since no object was decoded | the end |
//!
//! So every answer follows a comparison of the input with the index. `Facts::tail` says how much
//! `Recognising` compares.

use super::cursor::Cursor;
use super::search::{Search, Searched};
use super::{Access, Index};
use crate::pull::{Account, Feed, Flow, Progress};
use crate::scanner::Scanner;
use crate::{Container, Pull, Slot, Summary, work};
use core::fmt;
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, Cause, Error, Invariant, Memory};

#[derive(Clone, Copy)]
enum State {
    Searching,
    /// `from` is the entry that the scan began for, and `left` the header bytes still to come.
    Scanning {
        scanner: Scanner,
        from: u32,
        left: u64,
    },
    Decoding,
    Recognising,
}

/// Takes one object out of a container that has an [`Index`], by the rules of a
/// [`Lookup`](crate::Lookup).
///
/// It cannot see the stream's own checksum, so it checks the CRC-32 of the input that it used, and
/// fails with [`Cause::InputChanged`] on a mismatch. That guards against accidents, not against
/// someone who can rewrite the file between calls. Its summary has the repairs of the whole stream.
///
/// The object counts as decoded bytes, and whatever is decoded for it as [seeking](Budget::seeking).
///
/// It leaves the index as it is, so any number can run at once, and none gains from an earlier one.
pub struct IndexedLookup<I, M, B> {
    index: Index<I>,
    search: Search,
    cursor: Cursor<M>,
    store: B,
    state: State,
    /// Why there is no object.
    fault: Option<Error>,
    account: Account,
}

impl<I: AsRef<[u8]>, M: Memory, B: Buffer<u8>> IndexedLookup<I, M, B> {
    /// Sets the lookup up, and empties `store`. Fails if `index` was built for another container.
    pub fn new(
        container: &Container,
        index: Index<I>,
        slot: Slot,
        memory: M,
        mut store: B,
    ) -> Result<Self, Error> {
        if *container
            != (Container { max_object: container.max_object, ..index.container().clone() })
        {
            return Err(Cause::InputChanged.into());
        }
        let cursor = Cursor::new(container, memory)?;
        let search = Search::new(&index, slot, container.max_object());
        let mut account = Account::after(&index.facts.summary);
        account.summary.passes = u32::from(index.access() == Access::FullPass);
        store.truncate(0);
        Ok(Self { index, search, cursor, store, state: State::Searching, fault: None, account })
    }

    /// The object, or why there is none. Call it when the lookup wants no more input.
    pub fn object(&self) -> Result<&[u8], Error> {
        self.account.result()?;
        match self.fault {
            Some(error) => Err(error),
            None => Ok(self.store.items()),
        }
    }

    /// The object is charged to `budget`, and all else to the feed's view of it.
    fn advance(&mut self, budget: &Budget, feed: &mut Feed) -> Progress {
        match self.state {
            State::Searching => self.search(budget, feed.budget),
            State::Scanning { scanner, from, left } => self.scan(scanner, from, left, feed),
            State::Decoding | State::Recognising => self.cursor.read(&self.index, feed, |bytes| {
                if !self.store.append(bytes) {
                    self.fault = Some(Cause::TooLargeToHold.into());
                }
                self.fault.is_none()
            }),
        }
    }

    fn search(&mut self, budget: &Budget, seeking: &Budget) -> Progress {
        match self.search.search_table(&self.index, seeking)? {
            Searched::Paused => {}
            Searched::NeedsHeader => self.begin_scan()?,
            Searched::Ended(Ok(range)) => self.begin_copy(range, budget)?,
            Searched::Ended(Err(error)) => {
                self.fault = Some(error);
                self.begin_recognising();
            }
        }
        Ok(Flow::Unfinished)
    }

    fn begin_scan(&mut self) -> Result<(), Error> {
        let (from, first) = (self.search.needs().by_invariant(), self.index.container().first);
        let point = self.index.last_point(|point| point.scanner.entries() <= from);
        let scanner = point.as_ref().map_or(Scanner::default(), |point| point.scanner);
        let start = point.as_ref().map_or(0, |point| point.output);
        self.state = State::Scanning { scanner, from, left: first.saturating_sub(start) };
        self.cursor.seek_from(&self.index, point, start..first)
    }

    fn scan(
        &mut self,
        mut scanner: Scanner,
        from: u32,
        mut left: u64,
        feed: &mut Feed,
    ) -> Progress {
        let Self { index, search, cursor, .. } = self;
        let (first, budget) = (index.container().first, feed.budget);
        let mut charged = Ok(());
        let flow = cursor.read(index, feed, |bytes| {
            let before = scanner.entries();
            left -= bytes.len() as u64;
            // The index has a fault of the header on record, and counts no entry after it.
            let sound = scanner.scan(bytes, first, |entry| search.offer(index, entry)).is_ok();
            let entries = u64::from(scanner.entries() - before);
            charged =
                budget.charge_work(entries * work::ENTRY + bytes.len() as u64 * work::HEADER_BYTE);
            sound && charged.is_ok() && search.needs().is_some_and(|next| next >= scanner.entries())
        })?;
        charged?;
        self.state = State::Scanning { scanner, from, left };
        if flow == Flow::Finished {
            if left == 0 {
                let _ = scanner.finish(first, |entry| search.offer(index, entry));
            }
            // A scan that did not come to its entry would be repeated for ever.
            if scanner.entries() <= from {
                return Err(Cause::InputChanged.into());
            }
            self.state = State::Searching;
        }
        Ok(Flow::Unfinished)
    }

    fn begin_copy(&mut self, range: Range<u64>, budget: &Budget) -> Result<(), Error> {
        self.account.charge_copy(budget, range.end - range.start)?;
        let held = self.index.held(range.clone());
        if !self.store.append(held) {
            self.fault = Some(Cause::TooLargeToHold.into());
        }
        let rest = range.start + held.len() as u64..range.end;
        if rest.is_empty() || self.fault.is_some() {
            self.begin_recognising();
            return Ok(());
        }
        self.state = State::Decoding;
        self.cursor.seek(&self.index, rest)
    }

    fn begin_recognising(&mut self) {
        self.state = State::Recognising;
        self.cursor.check_tail(&self.index);
    }
}

impl<I: AsRef<[u8]>, M: Memory, B: Buffer<u8>> Pull for IndexedLookup<I, M, B> {
    fn wants(&self) -> Option<Range<u64>> {
        if self.account.has_ended() { None } else { Some(self.cursor.wants()) }
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.account.result() };
        let seeking = budget.seeking();
        let progress =
            Feed::new(&seeking, input, wanted).and_then(|mut feed| self.advance(budget, &mut feed));
        self.account.summary.redecoded_bytes += self.cursor.take_decoded();
        let buffers = self.index.used_bytes() + self.store.items().len();
        self.account.note_memory(self.cursor.memory_bytes().saturating_add(buffers));
        if progress.is_err() || self.fault.is_some() {
            self.store.truncate(0);
        }
        self.account.record(progress)
    }

    fn summary(&self) -> &Summary {
        &self.account.summary
    }
}

impl<I, M, B> fmt::Debug for IndexedLookup<I, M, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexedLookup")
            .field("search", &self.search)
            .field("cursor", &self.cursor)
            .field("account", &self.account)
            .finish_non_exhaustive()
    }
}
