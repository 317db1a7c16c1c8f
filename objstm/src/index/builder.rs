//! The one verifying pass that builds an index.
//!
//! Room for the checks is set aside first. The rest of the memory is filled in three phases:
//!
//! | Phase | Appends | Until |
//! |---|---|---|
//! | `Table` | header entries | the header ends, or they have half the memory |
//! | `Hold` | decoded data | the first point is saved, or its room runs out |
//! | `Points` | resume points | their room runs out |
//!
//! If the header's offsets do not ascend, the sorted starts follow the table.
//!
//! The header comes first and says where the last object starts. So the builder knows beforehand
//! whether the body will fit, and if not, how far apart the points must be. It never has to take
//! one back.
//!
//! If the table overflows, points may begin inside the header. Once one is saved there, nothing is
//! held, since the held region comes before the points.

use super::marks::{CHECK_BYTES, Check, POINT_BYTES, Place, Point};
use super::space::{Growth, Space};
use super::starts::{self, START_BYTES};
use super::table::{BLOCK_BYTES, Packer, Table};
use super::{Facts, Index};
use crate::pass::{Chunk, Event, Order, Pass};
use crate::pull::{Feed, Flow, Progress};
use crate::scanner::Entry;
use crate::{Container, Pull, Summary, work};
use core::num::NonZeroU64;
use core::ops::Range;
use core::{fmt, mem};
use pdfbound_core::{Budget, Error, Invariant, Memory};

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
/// The least decoded distance between points, and before the first of an even spread.
const MIN_POINT_STRIDE: u64 = 128 * 1024;
/// The input between two places where the tail may begin. They are counted from the input's end.
const TAIL_STRIDE: u64 = 2048;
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

/// Spreads points evenly over the output.
#[derive(Clone, Copy)]
struct Schedule {
    /// The next point is saved at the first chance from here on.
    due: u64,
    /// Where the stretch that is being covered ends.
    until: u64,
    /// How many more points it may have.
    left: usize,
}

impl Schedule {
    const NEVER: Self = Self { due: u64::MAX, until: 0, left: 0 };

    fn new(due: u64, until: u64, left: usize) -> Self {
        if left == 0 { Self::NEVER } else { Self { due, until, left } }
    }

    /// The schedule once a point is saved at `output`.
    fn after(self, output: u64) -> Self {
        // `left` still counts the point just saved, and a gap follows each point.
        let gaps = self.left as u64;
        let stride = self.until.saturating_sub(output).checked_div(gaps).by_invariant();
        let due = output + stride.max(MIN_POINT_STRIDE);
        if due > self.until { Self::NEVER } else { Self::new(due, self.until, self.left - 1) }
    }
}

/// The index so far.
struct Draft<I> {
    space: Space<I>,
    facts: Facts,
    phase: Phase,
    packer: Packer,
    last_number: Option<u64>,
    /// The room for checks that is still unused.
    free_checks: Range<usize>,
    /// Where the tail will begin if the decoder consumes another stride.
    next_tail: Place,
}

impl<I: AsRef<[u8]> + AsMut<[u8]>> Draft<I> {
    fn new(container: &Container, mut space: Space<I>) -> Self {
        let input_len = container.input.end - container.input.start;
        let most = space.room() / CHECK_SHARE / CHECK_BYTES;
        let count = (input_len / MIN_CHECK_STRIDE).min(most as u64);
        // The end of the input is one more check, and needs no record.
        let stride = NonZeroU64::new(input_len.div_ceil(count.saturating_add(1)));
        space.used = space.spare(count as usize * CHECK_BYTES).map_or(0, |room| room.len());

        let start = Place::start(container.input.start);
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
            tail: start,
            end: Check { place: start, output: 0 },
            entries: 0,
            entries_in_table: 0,
            order: Order::default(),
            numbers_ascend: true,
        };
        let free_checks = 0..space.used;
        let packer = Packer::new(0);
        let phase = Phase::Table;
        Self { space, facts, phase, packer, last_number: None, free_checks, next_tail: start }
    }

    /// Where the next check is due in the source, if there is room for one.
    fn next_check(&self) -> Option<u64> {
        if self.free_checks.is_empty() {
            return None;
        }
        let number = (self.facts.checks.len() / CHECK_BYTES) as u64;
        let offset = (number + 1) * self.facts.check_stride.get();
        self.facts.container.input.start.checked_add(offset)
    }

    fn add_check(&mut self) {
        let free = self.space.memory.as_mut().get_mut(self.free_checks.clone()).by_invariant();
        if let Some(record) = free.first_chunk_mut() {
            *record = self.facts.end.to_record();
        }
        self.free_checks.start += CHECK_BYTES;
        self.facts.checks.end += CHECK_BYTES;
    }

    /// Adds input that the decoder has consumed to the CRC-32. The stream may end anywhere before
    /// the input does, so the tail's start follows between one and two strides behind.
    fn add_input(&mut self, mut input: &[u8]) {
        let place = &mut self.facts.end.place;
        while !input.is_empty() {
            let mut to_next = (self.facts.container.input.end - place.input) % TAIL_STRIDE;
            if to_next == 0 {
                self.facts.tail = mem::replace(&mut self.next_tail, *place);
                to_next = TAIL_STRIDE;
            }
            place.pass(input.split_off(..input.len().min(to_next as usize)).by_invariant());
        }
    }

    fn add_entry(&mut self, entry: Entry) {
        self.facts.numbers_ascend &= self.last_number < Some(entry.number);
        self.last_number = Some(entry.number);
        if self.phase == Phase::Table && self.packer.add(entry).is_none() {
            self.add_block();
            self.packer.add(entry).by_invariant();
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

    fn add_data(&mut self, chunk: Chunk) {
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
    fn plan_header(&self) -> Schedule {
        let count = self.points_that_fit(0, u64::MAX) / HEADER_SHARE;
        Schedule::new(MIN_POINT_STRIDE, self.facts.container.first, count)
    }

    fn end_table(&mut self) {
        if self.phase == Phase::Table && self.packer.end() > self.facts.entries_in_table {
            self.add_block();
        }
    }

    /// Appends the sorted starts, if the table is whole and they fit. Returns the work that it took.
    fn add_starts(&mut self, last_start: u64) -> Option<u64> {
        let (count, room) = (self.facts.entries_in_table, self.space.room());
        let len = (count as usize).checked_mul(START_BYTES)?;
        let fits = len <= room - room / BODY_SHARE && last_start <= u32::MAX.into();
        if self.phase != Phase::Table || count < MIN_SORTED_STARTS || !fits {
            return None;
        }
        self.space.spare(len)?;
        let (used, spare) = self.space.memory.as_mut().split_at_mut_checked(self.space.used)?;
        let table = Table::new(used.get(self.facts.table.clone())?);
        let moves = starts::fill(spare.get_mut(..len)?, table);
        self.facts.starts = self.space.used..self.space.used + len;
        self.space.used += len;
        self.facts.held = self.space.used..self.space.used;
        self.facts.points = self.space.used..self.space.used;
        Some(u64::from(count) * work::TABLE_ENTRY + moves * work::START)
    }

    /// Plans the body, whose last object starts at `last_start`.
    fn plan_body(&mut self, last_start: u64) -> Schedule {
        let (first, room) = (self.facts.container.first, self.space.room());
        // This leaves out the last object, whose length the header does not give.
        let body_len = last_start - first;
        let may_hold = self.facts.points.is_empty();
        if may_hold && body_len < room as u64 {
            // All fits, unless the last object is large. One point, as late as can be, covers that.
            self.phase = Phase::Hold { limit: self.space.used + room };
            return match room.checked_sub(POINT_BYTES + OVERSHOOT) {
                Some(held) if held as u64 > body_len => Schedule::new(first + held as u64, 0, 1),
                _ => Schedule::NEVER,
            };
        }
        // Hold what comes before the first point, as far as its share goes, and spread the points.
        let due = first.max(MIN_POINT_STRIDE);
        let mut prefix = 0;
        if may_hold {
            prefix = (room / PREFIX_SHARE).min((due - first) as usize + OVERSHOOT);
            self.phase = Phase::Hold { limit: self.space.used + prefix };
        }
        Schedule::new(due, last_start, self.points_that_fit(prefix, body_len))
    }
}

/// Builds an [`Index`] in one pass, inside exactly the memory that it is lent. Up to half of that is
/// for header entries, mostly at one or two bytes each, and each resume point takes about 33 KiB.
pub struct IndexBuilder<I, M> {
    pass: Pass<M>,
    draft: Draft<I>,
    /// `None` while entries go to the table.
    schedule: Option<Schedule>,
}

impl<I: AsRef<[u8]> + AsMut<[u8]>, M: Memory> IndexBuilder<I, M> {
    /// Sets the pass up. `space` may have any length, and any contents.
    pub fn new(container: &Container, space: I, memory: M) -> Result<Self, Error> {
        let growth = Growth::none(space.as_ref().len());
        Self::growing(container, space, growth, memory)
    }

    /// As [`new`](Self::new), in space that is lengthened as it is needed.
    #[doc(hidden)]
    pub fn growing(
        container: &Container,
        space: I,
        growth: Growth<I>,
        memory: M,
    ) -> Result<Self, Error> {
        let pass = Pass::new(container, memory)?;
        let draft = Draft::new(container, Space { memory: space, growth, used: 0 });
        Ok(Self { pass, draft, schedule: None })
    }

    /// The memory that the decoder has in use.
    #[doc(hidden)]
    pub fn decoder_bytes(&self) -> usize {
        self.pass.decoder.memory_bytes()
    }

    /// The index, once no more input is wanted and the stream has passed.
    pub fn finish(self) -> Result<Index<I>, Error> {
        self.pass.account.result()?;
        let Draft { space, mut facts, .. } = self.draft;
        facts.entries = self.pass.header.scanner.entries();
        facts.order = self.pass.header.order;
        facts.summary = self.pass.account.summary;
        Ok(Index { memory: space.memory, facts })
    }

    fn advance(&mut self, feed: &mut Feed) -> Progress {
        loop {
            // The input stops at the next check, and the output at the next point. A check is noted
            // once the decoder asks for more, so it has all the output that its input gives.
            let check = self.draft.next_check();
            let offered = feed.peek(check.map_or(u64::MAX, |check| check - self.pass.input_at));
            let room = match self.schedule {
                Some(Schedule { due, .. }) if due > self.pass.output_at => {
                    due - self.pass.output_at
                }
                _ => u64::MAX,
            };
            let mut part = Feed { budget: feed.budget, input: offered };
            let (event, _) =
                self.pass.next(&mut part, room, |entry| self.draft.add_entry(entry))?;
            self.draft.add_input(feed.take(offered.len() - part.input.len()));

            match event {
                Event::NeedsInput if check == Some(self.draft.facts.end.place.input) => {
                    self.draft.add_check();
                }
                Event::NeedsInput => return Ok(Flow::Unfinished),
                Event::Paused => {}
                Event::Header => {
                    if self.schedule.is_none() && self.draft.phase != Phase::Table {
                        self.schedule = Some(self.draft.plan_header());
                    }
                }
                Event::HeaderEnd => {
                    let last_start = self.pass.header.order.greatest;
                    let last_start = last_start.unwrap_or(self.pass.container.first);
                    self.draft.end_table();
                    if self.pass.header.order.unsorted
                        && let Some(work) = self.draft.add_starts(last_start)
                    {
                        feed.budget.seeking().charge_work(work)?;
                    }
                    self.schedule = Some(self.draft.plan_body(last_start));
                }
                Event::Body(chunk) => self.draft.add_data(chunk),
                Event::End => return Ok(Flow::Finished),
            }
            self.draft.facts.end.output = self.pass.output_at;
            self.add_point_if_due();
            if feed.budget.turn_is_over() {
                return Ok(Flow::Unfinished);
            }
        }
    }

    /// A decoder cannot be saved at every place, and most chains at none. The point then stays due.
    fn add_point_if_due(&mut self) {
        let (draft, here) = (&mut self.draft, self.pass.output_at);
        let Some(schedule) = self.schedule.filter(|schedule| schedule.due <= here) else { return };
        let Some(record) = draft.space.spare(POINT_BYTES) else { return };
        if !record.last_chunk_mut().is_some_and(|state| self.pass.decoder.save(state)) {
            return;
        }
        Point::write(record, draft.facts.end, self.pass.header.scanner);
        draft.space.used += POINT_BYTES;
        draft.facts.points.end = draft.space.used;
        draft.phase = Phase::Points;
        self.schedule = Some(schedule.after(here));
    }
}

impl<I: AsRef<[u8]> + AsMut<[u8]>, M: Memory> Pull for IndexBuilder<I, M> {
    fn wants(&self) -> Option<Range<u64>> {
        self.pass.wants()
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants() else { return self.pass.account.result() };
        let progress =
            Feed::new(budget, input, wanted).and_then(|mut feed| self.advance(&mut feed));
        self.pass.keep_report();
        self.pass.tally(self.draft.space.memory.as_ref().len());
        self.pass.account.record(progress)
    }

    fn summary(&self) -> &Summary {
        &self.pass.account.summary
    }
}

impl<I, M> fmt::Debug for IndexBuilder<I, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexBuilder").field("account", &self.pass.account).finish_non_exhaustive()
    }
}
