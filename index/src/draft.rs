//! An index while it is built: how its memory is shared among its regions, and filled.
//!
//! Room for the checks is set aside first. The rest of the memory is filled in three phases:
//!
//! | Phase | Appends | Until |
//! |---|---|---|
//! | `Table` | header entries | the header ends, or they have half the memory |
//! | `Hold` | decoded data | the first point is saved, or its room runs out |
//! | `Points` | resume points | their room runs out |
//!
//! If the header's offsets do not ascend, the sorted starts follow the table. If the table overflows,
//! points may begin inside the header. Once one is saved there, nothing is held, since the held region
//! comes before the points.

use crate::index::Facts;
use crate::marks::{CHECK_BYTES, Check, POINT_BYTES, Place, Point};
use crate::schedule::{MIN_STRIDE, Schedule};
use crate::space::Space;
use crate::starts::{self, START_BYTES};
use crate::table::{BLOCK_BYTES, Packer, Table};
use crate::work;
use core::num::NonZeroU64;
use core::ops::Range;
use pdfbound_core::{Cause, Decoder, Error, Memory};
use pdfbound_objstm::parts::{Chunk, Entry, Order, Scanner};
use pdfbound_objstm::{Container, Summary};

/// The checks have at most one part in this many of the memory.
const CHECK_SHARE: usize = 64;
/// The table has at most one part in this many.
const TABLE_SHARE: usize = 2;
/// A body that will not fit has this part, for the objects that come before the first point.
const PREFIX_SHARE: usize = 16;
/// A header that overflows the table has this part of the points.
const HEADER_SHARE: usize = 4;

/// The sorted starts leave at least one part in this many of the room after the table.
const BODY_SHARE: usize = 4;
/// With fewer entries than this, a lookup just reads them all.
const MIN_SORTED_STARTS: u32 = 256;

/// The least input between checks.
const MIN_CHECK_STRIDE: NonZeroU64 = NonZeroU64::new(4096).unwrap();
/// Room to hold what a decoder writes past the place where a point is due. It finishes the match
/// that it is in, which is shorter than this.
const OVERSHOOT: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Table,
    /// The held region may reach up to `limit` in the memory.
    Hold {
        limit: usize,
    },
    Points,
}

/// The index so far.
pub(crate) struct Draft<I> {
    pub(crate) space: Space<I>,
    pub(crate) facts: Facts,
    phase: Phase,
    packer: Packer,
    last_number: Option<u64>,
    /// The room for checks that is still unused.
    free_checks: Range<usize>,
}

impl<I: AsRef<[u8]> + AsMut<[u8]>> Draft<I> {
    pub(crate) fn new(container: &Container, mut space: Space<I>) -> Self {
        let input_len = container.input().end - container.input().start;
        let most = space.room() / CHECK_SHARE / CHECK_BYTES;
        let count = (input_len / MIN_CHECK_STRIDE).min(most as u64);
        // The end of the input is one more check, and needs no record.
        let stride = NonZeroU64::new(input_len.div_ceil(count.saturating_add(1)));
        space.used = space.spare(count as usize * CHECK_BYTES).map_or(0, |room| room.len());

        let start = Place::start(container.input().start);
        let empty = space.used..space.used;
        let facts = Facts {
            container: container.clone(),
            summary: Summary::default(),
            checks: 0..0,
            table: empty.clone(),
            starts: empty.clone(),
            held: empty.clone(),
            points: empty,
            check_stride: stride.map_or(MIN_CHECK_STRIDE, |stride| stride.max(MIN_CHECK_STRIDE)),
            end: Check { place: start, output: 0 },
            entries: 0,
            entries_in_table: 0,
            order: Order::default(),
            numbers_ascend: true,
        };
        let free_checks = 0..space.used;
        let packer = Packer::new(0);
        let phase = Phase::Table;
        Self { space, facts, phase, packer, last_number: None, free_checks }
    }

    /// Where the next check is due in the source, if there is room for one.
    pub(crate) fn next_check(&self) -> Option<u64> {
        if self.free_checks.is_empty() {
            return None;
        }
        let number = (self.facts.checks.len() / CHECK_BYTES) as u64;
        let offset = (number + 1) * self.facts.check_stride.get();
        self.facts.container.input().start.checked_add(offset)
    }

    pub(crate) fn add_check(&mut self) -> Result<(), Error> {
        let free = self.space.memory.as_mut().get_mut(self.free_checks.clone());
        let record = free.and_then(<[u8]>::first_chunk_mut).ok_or_else(Cause::internal)?;
        *record = self.facts.end.to_record();
        self.free_checks.start += CHECK_BYTES;
        self.facts.checks.end += CHECK_BYTES;
        Ok(())
    }

    /// Whether the table has had to leave entries out.
    pub(crate) fn table_is_full(&self) -> bool {
        self.phase != Phase::Table
    }

    pub(crate) fn add_entry(&mut self, entry: Entry) {
        self.facts.numbers_ascend &= self.last_number < Some(entry.number);
        self.last_number = Some(entry.number);
        if self.phase == Phase::Table && self.packer.add(entry).is_none() {
            self.add_block();
            let added = self.packer.add(entry);
            debug_assert!(added.is_some(), "an empty block takes any entry");
        }
    }

    /// Moves the packer's block to the table, or gives the table up if it is full.
    fn add_block(&mut self) {
        let may_grow =
            self.facts.table.len() + BLOCK_BYTES <= self.space.growth.limit / TABLE_SHARE;
        if may_grow && self.space.append(&self.packer.to_block()) {
            self.facts.entries_in_table = self.packer.end();
            self.facts.table.end = self.space.used;
            self.facts.held = self.space.used..self.space.used;
            self.facts.points = self.space.used..self.space.used;
        } else {
            self.phase = Phase::Points;
        }
        self.packer = Packer::new(self.packer.end());
    }

    pub(crate) fn add_data(&mut self, chunk: Chunk) {
        let Phase::Hold { limit } = self.phase else { return };
        let room = limit.saturating_sub(self.space.used);
        let fitting = chunk.bytes.get(..room).unwrap_or(chunk.bytes);
        if !self.space.append(fitting) || fitting.len() < chunk.bytes.len() {
            self.phase = Phase::Points;
        }
        self.facts.held.end = self.space.used;
        self.facts.points = self.space.used..self.space.used;
    }

    /// How many points fit after `taken` more bytes, beside what the owner wants kept free.
    fn points_that_fit(&self, taken: usize, body_len: u64) -> usize {
        let room = self.space.room();
        let kept_free = (self.space.growth.keep_free)(room, body_len);
        room.saturating_sub(kept_free).saturating_sub(taken) / POINT_BYTES
    }

    /// Plans points for the part of the header that the table has no room for.
    pub(crate) fn plan_header(&self) -> Option<Schedule> {
        let count = self.points_that_fit(0, u64::MAX) / HEADER_SHARE;
        Schedule::spread(count, MIN_STRIDE, self.facts.container.first())
    }

    pub(crate) fn end_table(&mut self) {
        if self.phase == Phase::Table && self.packer.end() > self.facts.entries_in_table {
            self.add_block();
        }
    }

    /// Appends the sorted starts, if the table is whole and they fit. Returns the work that it took.
    pub(crate) fn add_starts(&mut self, last_start: u64) -> Option<u64> {
        let (count, room) = (self.facts.entries_in_table, self.space.room());
        let len = (count as usize).checked_mul(START_BYTES)?;
        let fits = len <= room - room / BODY_SHARE && last_start <= u32::MAX.into();
        if self.phase != Phase::Table || count < MIN_SORTED_STARTS || !fits {
            return None;
        }
        self.space.spare(len)?;
        let (used, spare) = self.space.memory.as_mut().split_at_mut_checked(self.space.used)?;
        let table = Table::new(used.get(self.facts.table.clone())?);
        let comparisons = starts::fill(spare.get_mut(..len)?, table);
        self.facts.starts = self.space.used..self.space.used + len;
        self.space.used += len;
        self.facts.held = self.space.used..self.space.used;
        self.facts.points = self.space.used..self.space.used;
        Some(u64::from(count) * work::TABLE_ENTRY + comparisons * work::START)
    }

    /// Decides what to hold of the body, whose last object starts at `last_start`, and plans its points.
    pub(crate) fn plan_body(&mut self, last_start: u64) -> Option<Schedule> {
        // This leaves out the last object, whose length the header does not give.
        let body_len = last_start - self.facts.container.first();
        let may_hold = self.facts.points.is_empty();
        if may_hold && body_len < self.space.room() as u64 {
            self.plan_to_hold_all(body_len)
        } else {
            self.plan_to_resume(body_len, may_hold)
        }
    }

    /// All of the body fits, unless its last object is large. One point, as late as there is room for
    /// it, covers that. It is saved only if the data gets that far.
    fn plan_to_hold_all(&mut self, body_len: u64) -> Option<Schedule> {
        let room = self.space.room();
        self.phase = Phase::Hold { limit: self.space.used + room };
        let held_before_point = room.checked_sub(POINT_BYTES + OVERSHOOT)? as u64;
        if held_before_point <= body_len {
            return None;
        }
        Some(Schedule::once(self.facts.container.first() + held_before_point))
    }

    /// Spreads points over the body. What comes before the first is held, as far as its share goes.
    fn plan_to_resume(&mut self, body_len: u64, may_hold: bool) -> Option<Schedule> {
        let first = self.facts.container.first();
        let first_point = first.max(MIN_STRIDE);
        let mut held = 0;
        if may_hold {
            let before_point = (first_point - first) as usize + OVERSHOOT;
            held = before_point.min(self.space.room() / PREFIX_SHARE);
            self.phase = Phase::Hold { limit: self.space.used + held };
        }
        Schedule::spread(self.points_that_fit(held, body_len), first_point, first + body_len)
    }

    /// Saves a point at the present place, and says whether it could. A decoder cannot be saved at
    /// every place, and most chains at none.
    pub(crate) fn add_point(
        &mut self,
        decoder: &mut Decoder<impl Memory>,
        scanner: Scanner,
    ) -> bool {
        let Some(record) = self.space.spare(POINT_BYTES) else { return false };
        if !record.last_chunk_mut().is_some_and(|state| decoder.save(state)) {
            return false;
        }
        Point::write(record, self.facts.end, scanner);
        self.space.used += POINT_BYTES;
        self.facts.points.end = self.space.used;
        self.phase = Phase::Points;
        true
    }
}
