//! Finds where an object lies, by the rules of a [`Lookup`](pdfbound_objstm::Lookup).
//!
//! A search asks for one entry at a time, by its index. It does not care whether that comes from
//! the table or from the header itself.
//!
//! It first finds the object's entry. The *hint* is the index that the cross-reference stream gives
//! for it. It then finds the object's end, which is the least greater offset of any entry. What it
//! does with an entry depends on its goal:
//!
//! | Goal | Reads | Then |
//! |---|---|---|
//! | `Hinted` | the entry at the hint | the end if the number matches, else `FirstWithNumber` |
//! | `FirstWithNumber` | entries until one matches | the end, or `Missing` |
//! | `NextStart` | on to the first greater offset | `Found` |
//! | `LeastStart` | all entries, for the least greater offset | `Found` |
//!
//! The goal for the end is `NextStart` if the header's offsets ascend. Otherwise the end is in the
//! index's sorted starts, or if it has none the goal is `LeastStart`.

use crate::Index;
use crate::work;
use core::ops::Range;
use pdfbound_core::{Budget, Cause, Error, Setting};
use pdfbound_objstm::Slot;
use pdfbound_objstm::parts::{Entry, Extent, fault_of, fault_of_missing};

#[derive(Clone, Copy, Debug)]
enum Goal {
    Hinted,
    FirstWithNumber,
    NextStart { start: u64 },
    LeastStart { so_far: Extent },
    Found(Extent),
    Missing,
}

/// How far the table took a search.
#[derive(Clone, Debug)]
pub(crate) enum Searched {
    /// The object's place in the decoded stream, or why there is no object.
    Ended(Result<Range<u64>, Error>),
    /// The budget's turn is over.
    Paused,
    /// The next entry, which has this index, is not in the table.
    NeedsHeader(u32),
}

/// The search for one object. Every call takes the same index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    number: u64,
    max_object: u64,
    goal: Goal,
    /// The index of the entry that the goal needs next.
    next: u32,
}

impl Search {
    /// A search for the object that `slot` names, which may have up to `max_object` bytes.
    pub(crate) fn new(index: &Index<impl AsRef<[u8]>>, slot: Slot, max_object: u64) -> Self {
        let mut search = Self { number: slot.number(), max_object, goal: Goal::Hinted, next: 0 };
        match slot.hint() {
            Some(hint) if hint < index.facts.entries => search.next = hint,
            _ => search.look_by_number(index),
        }
        search
    }

    /// The index of the entry that it needs next, until it has ended.
    pub(crate) fn needs(&self) -> Option<u32> {
        match self.goal {
            Goal::Found(_) | Goal::Missing => None,
            _ => Some(self.next),
        }
    }

    /// Goes on for as long as the table has the entries. That is a block or two, unless the goal is
    /// `LeastStart`, or the hint misses and numbers do not ascend.
    pub(crate) fn search_table(
        &mut self,
        index: &Index<impl AsRef<[u8]>>,
        budget: &Budget<'_>,
    ) -> Result<Searched, Error> {
        loop {
            let next = match self.goal {
                Goal::Found(extent) => return Ok(Searched::Ended(self.judge(index, extent))),
                Goal::Missing => {
                    let cause = fault_of_missing(&index.facts.summary);
                    return Ok(Searched::Ended(Err(cause.into())));
                }
                _ if self.next >= index.facts.entries_in_table => {
                    return Ok(Searched::NeedsHeader(self.next));
                }
                _ => self.next,
            };
            let mut block = index.table().block_with(next).ok_or(Cause::InputChanged)?;
            let mut unpacked = block.skip_to(next);
            let mut was_there = false;
            for entry in block {
                unpacked += 1;
                if self.needs() != Some(entry.index) {
                    break;
                }
                self.offer(index, entry);
                was_there = true;
            }
            budget.charge_work(work::TABLE_BLOCK + unpacked * work::TABLE_ENTRY)?;
            if !was_there {
                // `Index::map` was given other bytes.
                return Err(Cause::InputChanged.into());
            }
            if self.needs().is_some() && budget.turn_is_over() {
                return Ok(Searched::Paused);
            }
        }
    }

    /// Takes `entry` if it is the one that is needed.
    pub(crate) fn offer(&mut self, index: &Index<impl AsRef<[u8]>>, entry: Entry) {
        if self.needs() != Some(entry.index) {
            return;
        }
        self.next += 1;
        match self.goal {
            Goal::Hinted | Goal::FirstWithNumber if entry.number == self.number => {
                if !index.facts.starts.is_empty() {
                    let end = index.start_after(entry.start);
                    self.goal = Goal::Found(Extent { start: entry.start, end });
                } else if index.facts.order.unsorted {
                    let so_far = Extent { start: entry.start, end: None };
                    self.goal = Goal::LeastStart { so_far };
                    self.next = 0;
                } else {
                    self.goal = Goal::NextStart { start: entry.start };
                }
            }
            Goal::Hinted => self.look_by_number(index),
            Goal::FirstWithNumber if index.facts.numbers_ascend && entry.number > self.number => {
                self.goal = Goal::Missing;
            }
            Goal::NextStart { start } if entry.start > start => {
                self.goal = Goal::Found(Extent { start, end: Some(entry.start) });
            }
            Goal::LeastStart { so_far: Extent { start, end } }
                if entry.start > start && end.is_none_or(|end| entry.start < end) =>
            {
                self.goal = Goal::LeastStart { so_far: Extent { start, end: Some(entry.start) } };
            }
            Goal::FirstWithNumber | Goal::NextStart { .. } | Goal::LeastStart { .. } => {}
            Goal::Found(_) | Goal::Missing => {}
        }
        self.end_if_exhausted(index);
    }

    fn look_by_number(&mut self, index: &Index<impl AsRef<[u8]>>) {
        self.goal = Goal::FirstWithNumber;
        self.next =
            if index.facts.numbers_ascend { index.table().skip_to_number(self.number) } else { 0 };
        self.end_if_exhausted(index);
    }

    fn end_if_exhausted(&mut self, index: &Index<impl AsRef<[u8]>>) {
        if self.next < index.facts.entries {
            return;
        }
        self.goal = match self.goal {
            Goal::Hinted | Goal::FirstWithNumber | Goal::Missing => Goal::Missing,
            Goal::NextStart { start } => Goal::Found(Extent { start, end: None }),
            Goal::LeastStart { so_far: extent } | Goal::Found(extent) => Goal::Found(extent),
        };
    }

    /// The index knows how the data ends, so an object is refused before any of it is decoded.
    fn judge(&self, index: &Index<impl AsRef<[u8]>>, extent: Extent) -> Result<Range<u64>, Error> {
        let len = index.decoded_len();
        let end = extent.end.map_or(len, |end| end.min(len));
        if end.saturating_sub(extent.start) > self.max_object {
            let error = Error::over(Cause::TooLargeToHold, Setting::MaxObject, self.max_object);
            return Err(error.in_object(self.number));
        }
        match fault_of(&index.facts.summary, extent, len) {
            Some(cause) => Err(cause.into()),
            None => Ok(extent.start..end),
        }
    }
}
