//! One object after another by way of an index. Every lookup through an index runs here.
//!
//! | Step | What it does | Then |
//! |---|---|---|
//! | `Searching` | looks for the object in the table, and copies what is in memory of it | any other |
//! | `Scanning` | decodes entries that the table has no room for | `Searching` |
//! | `Decoding` | decodes the rest of the object | `Answered` |

use crate::recall::Recall;
use crate::search::{Search, Searched};
use crate::{Access, Cursor, Index};
use core::fmt;
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, Cause, Error, Memory};
use pdfbound_objstm::parts::{Feed, Ledger, Progress, Scanner, Standing, of_header};
use pdfbound_objstm::{Container, Pull, Slot, Summary};

/// A scan of the header, for entries that are not in the table.
#[derive(Clone, Copy, Debug)]
struct Scan {
    scanner: Scanner,
    /// The entry that it began for.
    from: u32,
    /// The position after the last byte that it has scanned.
    reached: u64,
}

#[derive(Clone, Debug)]
enum Step {
    Searching(Search),
    Scanning(Search, Scan),
    /// The part of the object that was not in memory.
    Decoding(Range<u64>),
    /// The object is in the store, or this is why not.
    Answered(Result<(), Error>),
}

const NO_LOOKUP: Step = Step::Answered(Err(Error::new(Cause::OutOfOrder)));
const TOO_LARGE: Step = Step::Answered(Err(Error::new(Cause::TooLargeToHold)));

/// Takes objects out of a container that has an [`Index`], one after another, by the rules of a
/// [`Lookup`](pdfbound_objstm::Lookup). Its decoder goes on from where the last lookup left it, so
/// lookups in order decode the container about once together, whatever its filters.
///
/// It cannot see the stream's own checksum, so it checks the CRC-32 of the input that it decodes, and
/// fails with [`Cause::InputChanged`] on a mismatch. That guards against accidents, not against
/// someone who can rewrite the file between calls. An object that is in memory needs no input.
///
/// The object counts as decoded bytes, and whatever is decoded for it as [seeking](Budget::seeking).
/// The index never changes, so any number of these can share one.
pub struct IndexedLookup<I, R, B> {
    pub(crate) index: Index<I>,
    pub(crate) recall: R,
    pub(crate) store: B,
    pub(crate) max_object: u64,
    step: Step,
    ledger: Ledger,
}

impl<I: AsRef<[u8]>, M: Memory, B: Buffer<u8>> IndexedLookup<I, Cursor<M>, B> {
    /// Starts on the object that `slot` names. Fails if `index` was built for another container.
    pub fn new(
        container: &Container,
        index: Index<I>,
        slot: Slot,
        memory: M,
        store: B,
    ) -> Result<Self, Error> {
        if !index.is_for(container) {
            return Err(Cause::InputChanged.into());
        }
        let mut lookup = Self::idle(index, Cursor::new(container, memory)?, store);
        lookup.max_object = container.max_object();
        lookup.look_up(slot);
        Ok(lookup)
    }
}

impl<I: AsRef<[u8]>, R: Recall, B: Buffer<u8>> IndexedLookup<I, R, B> {
    /// Before its first lookup it wants nothing, and its summary is that of the pass.
    pub(crate) fn idle(index: Index<I>, recall: R, store: B) -> Self {
        let ledger = Ledger::ended(&index.facts.summary);
        Self {
            max_object: index.container().max_object(),
            index,
            recall,
            store,
            step: NO_LOOKUP,
            ledger,
        }
    }

    /// Starts on another object, however the last lookup ended, and empties the store. The summary is
    /// this lookup's from now on, with the repairs of the whole stream.
    pub fn look_up(&mut self, slot: Slot) {
        self.step = Step::Searching(Search::new(&self.index, slot, self.max_object));
        self.store.truncate(0);
        self.ledger.reopen();
    }

    /// The object, or why there is none. Call it when the lookup wants no more input.
    pub fn object(&self) -> Result<&[u8], Error> {
        self.ledger.result()?;
        match self.step {
            Step::Answered(answer) => answer.map(|()| self.store.items()),
            _ => Err(Cause::OutOfOrder.into()),
        }
    }

    /// For an owner that takes the object out of the store.
    #[cfg(feature = "alloc")]
    pub(crate) fn forget_object(&mut self) {
        self.step = NO_LOOKUP;
    }

    /// Takes one step. The object is charged to `budget`, and all else to the feed's.
    fn advance(&mut self, budget: &Budget, feed: &mut Feed) -> Progress {
        self.step = match self.step.clone() {
            Step::Searching(mut search) => match search.search_table(&self.index, feed.budget)? {
                Searched::Paused => Step::Searching(search),
                Searched::NeedsHeader(from) => {
                    Step::Scanning(search, self.begin_scan(from, feed.budget)?)
                }
                Searched::Ended(Ok(range)) => {
                    self.ledger.charge_copy(budget, range.end - range.start)?;
                    self.copy(range, feed.budget)?
                }
                Searched::Ended(Err(error)) => Step::Answered(Err(error)),
            },
            Step::Scanning(search, scan) => self.scan(search, scan, feed)?,
            Step::Decoding(wanted) => self.decode(wanted, feed)?,
            answered @ Step::Answered(_) => answered,
        };
        Ok(if let Step::Answered(_) = self.step {
            Standing::Finished
        } else {
            Standing::Unfinished
        })
    }

    fn begin_scan(&mut self, from: u32, seeking: &Budget) -> Result<Scan, Error> {
        let point = self.index.last_point(|point| point.scanner.entries() <= from);
        let scanner = point.as_ref().map_or(Scanner::default(), |point| point.scanner);
        let start = point.as_ref().map_or(0, |point| point.output);
        self.recall.choose_for_header(&self.index, start, seeking)?;
        let (cursor, _) = self.recall.reading().ok_or_else(Cause::internal)?;
        cursor.seek_from(&self.index, point, start..self.index.container().first())?;
        note_start(cursor, &self.index, &mut self.ledger);
        Ok(Scan { scanner, from, reached: start })
    }

    fn scan(&mut self, mut search: Search, mut scan: Scan, feed: &mut Feed) -> Result<Step, Error> {
        let (index, budget) = (&self.index, feed.budget);
        let first = index.container().first();
        let (cursor, _) = self.recall.reading().ok_or_else(Cause::internal)?;
        let mut charged = Ok(());
        let progress = cursor.read(index, feed, |chunk| {
            let before = scan.scanner.entries();
            scan.reached = chunk.end();
            // The index has a fault of the header on record, and counts no entry after it.
            let scanned = scan.scanner.scan(chunk.bytes, first, |entry| search.offer(index, entry));
            let entries = scan.scanner.entries();
            charged = budget.charge_work(of_header(chunk.bytes.len(), entries - before));
            scanned.is_ok() && charged.is_ok() && search.needs().is_some_and(|next| next >= entries)
        });
        self.ledger.summary.redecoded_bytes += cursor.take_decoded();
        let standing = progress?;
        charged?;
        if standing == Standing::Unfinished {
            return Ok(Step::Scanning(search, scan));
        }
        if scan.reached >= first {
            let _ = scan.scanner.finish(first, |entry| search.offer(index, entry));
        }
        // A scan that did not come to its entry would be repeated for ever.
        if scan.scanner.entries() <= scan.from {
            return Err(Cause::InputChanged.into());
        }
        Ok(Step::Searching(search))
    }

    /// Copies as much of the object's beginning as is in memory, and starts to decode the rest.
    fn copy(&mut self, mut rest: Range<u64>, seeking: &Budget) -> Result<Step, Error> {
        if !usize::try_from(rest.end - rest.start).is_ok_and(|len| self.store.reserve(len)) {
            return Ok(TOO_LARGE);
        }
        while !rest.is_empty() {
            let known = match self.index.held(rest.clone()) {
                [] => self.recall.known(rest.clone()),
                held => held,
            };
            if known.is_empty() {
                let stretch = self.recall.choose_for_body(&self.index, rest.clone(), seeking)?;
                let (cursor, _) = self.recall.reading().ok_or_else(Cause::internal)?;
                cursor.seek(&self.index, stretch)?;
                note_start(cursor, &self.index, &mut self.ledger);
                return Ok(Step::Decoding(rest));
            }
            if !self.store.append(known) {
                return Ok(TOO_LARGE);
            }
            rest.start += known.len() as u64;
        }
        Ok(Step::Answered(Ok(())))
    }

    fn decode(&mut self, wanted: Range<u64>, feed: &mut Feed) -> Result<Step, Error> {
        let (cursor, mut keep) = self.recall.reading().ok_or_else(Cause::internal)?;
        let mut fits = true;
        let progress = cursor.read(&self.index, feed, |chunk| {
            keep(chunk);
            fits = self.store.append(chunk.within(wanted.clone()));
            fits
        });
        self.ledger.summary.redecoded_bytes += cursor.take_decoded();
        drop(keep);
        Ok(match progress? {
            _ if !fits => TOO_LARGE,
            Standing::Unfinished => Step::Decoding(wanted),
            Standing::Finished => {
                self.recall.confirm();
                Step::Answered(Ok(()))
            }
        })
    }
}

/// Counts a pass if `cursor` has to begin at the start, for want of a resume point.
fn note_start(cursor: &Cursor<impl Memory>, index: &Index<impl AsRef<[u8]>>, ledger: &mut Ledger) {
    if cursor.position() == 0 && index.access() == Access::FullPass {
        ledger.summary.passes = 1;
    }
}

impl<I: AsRef<[u8]>, R: Recall, B: Buffer<u8>> Pull for IndexedLookup<I, R, B> {
    fn wants(&self) -> Option<Range<u64>> {
        let nothing = self.index.container().input().start;
        match self.step {
            _ if self.ledger.has_ended() => None,
            Step::Scanning(..) | Step::Decoding(_) => self.recall.cursor().map(Cursor::wants),
            Step::Searching(_) | Step::Answered(_) => Some(nothing..nothing),
        }
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.ledger.result() };
        let seeking = budget.seeking();
        let progress =
            Feed::new(&seeking, input, wanted).and_then(|mut feed| self.advance(budget, &mut feed));
        let buffers = self.index.used_bytes() + self.store.items().len();
        self.ledger.note_memory(self.recall.memory_bytes().saturating_add(buffers));
        if progress.is_err() || matches!(self.step, Step::Answered(Err(_))) {
            self.store.truncate(0);
        }
        self.ledger.record(progress)
    }

    fn summary(&self) -> &Summary {
        &self.ledger.summary
    }
}

impl<I, R, B> fmt::Debug for IndexedLookup<I, R, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexedLookup")
            .field("step", &self.step)
            .field("ledger", &self.ledger)
            .finish_non_exhaustive()
    }
}
