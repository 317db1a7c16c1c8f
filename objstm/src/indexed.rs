//! One object by way of an index.
//!
//! The lookup reaches a few goals in turn, each from the index's memory or by a resumed read. A
//! read always goes on to the next mark, and compares the CRC-32 of its input with the mark's.

use crate::collect::Selection;
use crate::index::crc32;
use crate::pass::{Event, Header, clip, not_dry};
use crate::scanner::Entry;
use crate::slot::{self, NO_HINT, OPEN, Slot};
use crate::{Access, Container, ENTRY_WORK, Index, Lookup, Pull, Summary};
use core::ops::Range;
use pdfbound_core::{Budget, Buffer, CHUNK_BYTES, Cause, Error, Memory};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Start,
    /// Check the tail of the input against held data.
    Identify,
    /// Offsets ascend: read the entry at the hint, and on to the next greater offset.
    Hinted,
    /// Read the header from its start.
    Choose,
    /// Offsets do not ascend: read the whole header again, for the object's end.
    Bound,
    Copy,
}

struct Search {
    goal: Goal,
    /// The index of the next entry that the goal needs.
    from: u32,
    reached: bool,
}

impl Search {
    fn visit(&mut self, wanted: &mut impl Selection, sorted: bool, entry: Entry) {
        if self.reached || entry.index < self.from {
            return;
        }
        match self.goal {
            Goal::Bound => slot::bound(wanted.slots(), entry),
            _ => wanted.offer(entry),
        }
        let missed = self.goal == Goal::Hinted && wanted.slots().iter().any(|s| s.start == OPEN);
        self.reached = missed || (sorted && wanted.slots().iter().any(|slot| slot.end != OPEN));
        self.from = entry.index + 1;
    }
}

/// Takes one object out of a container that has an [`Index`], by the rules of a [`Lookup`].
///
/// It cannot see the stream's own checksum, so it checks the CRC-32 of the input that it used, and
/// fails with [`Cause::InputChanged`] on a mismatch. That guards against accidents, not against
/// someone who can rewrite the file between calls. Its summary has the repairs of the whole stream.
pub struct IndexedLookup<I, M, B> {
    index: Index<I>,
    lookup: Lookup<[Slot; 1], M, B>,
    search: Search,
    /// During a read: the mark that it is heading for, and the CRC-32 so far.
    reading: Option<(usize, u32)>,
}

impl<I: AsRef<[u8]>, M: Memory, B: Buffer<u8>> IndexedLookup<I, M, B> {
    /// Sets the lookup up, and empties `store`. Fails if `index` was built for another container.
    pub fn new(
        container: &Container,
        index: Index<I>,
        slot: Slot,
        memory: M,
        store: B,
    ) -> Result<Self, Error> {
        if *container != index.facts.container.clone().with_max_object(container.max_object) {
            return Err(Cause::InputChanged.into());
        }
        let mut lookup = Lookup::new(container, [slot], memory, store)?;
        lookup.pass.summary = index.facts.summary.clone();
        let search = Search { goal: Goal::Start, from: 0, reached: true };
        Ok(Self { index, lookup, search, reading: None })
    }

    /// The object, or why there is none. Call it when the lookup wants no more input.
    pub fn object(&mut self) -> Result<&[u8], Error> {
        self.lookup.object(0)
    }

    /// The part of the object that lies inside the data.
    fn interval(&self) -> Range<u64> {
        let ([slot], len) = (self.lookup.wanted.0, self.index.facts.end.output);
        slot.start.min(len)
            ..slot.end.min(len).min(
                slot.start.saturating_add(self.lookup.pass.container.max_object).saturating_add(1),
            )
    }

    fn advance(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<bool, Error> {
        let changed = |error: Error| {
            if error.outcome().is_limit() { error } else { Cause::InputChanged.into() }
        };
        self.read(budget, input).map_err(changed)?;
        while self.reading.is_none() {
            let ([slot], sorted) = (&mut self.lookup.wanted.0, !self.index.facts.header.unsorted);
            let (goal, from) = match self.search.goal {
                Goal::Start if self.index.access() == Access::Held => (Goal::Identify, 0),
                Goal::Start | Goal::Identify if sorted && slot.hint != NO_HINT => {
                    (Goal::Hinted, slot.hint)
                }
                Goal::Start | Goal::Identify => (Goal::Choose, 0),
                Goal::Hinted if slot.start == OPEN => (Goal::Choose, 0),
                Goal::Choose if !sorted && slot.start != OPEN => {
                    slot.end = OPEN;
                    (Goal::Bound, 0)
                }
                Goal::Hinted | Goal::Choose | Goal::Bound => (Goal::Copy, 0),
                Goal::Copy => {
                    let (Lookup { pass, wanted, collector }, len) =
                        (&mut self.lookup, self.index.facts.end.output);
                    return collector.finish(wanted, len, budget, &mut pass.summary).map(|()| true);
                }
            };
            self.search = Search { goal, from, reached: goal == Goal::Identify };
            self.begin(budget)?;
        }
        Ok(false)
    }

    /// Reaches the goal from the index's memory, or starts a read for it.
    fn begin(&mut self, budget: &Budget<'_>) -> Result<(), Error> {
        let (interval, index, search) = (self.interval(), &self.index, &mut self.search);
        let (Lookup { pass, wanted, collector }, facts) = (&mut self.lookup, &index.facts);
        let (sorted, first, held) =
            (!facts.header.unsorted, pass.container.first, index.access() == Access::Held);
        if search.goal == Goal::Copy && (held || interval.is_empty()) {
            let bytes = index.held(interval.clone()).unwrap_or_default();
            pass.summary.charge(budget, interval.end.saturating_sub(interval.start))?;
            return collector.take(wanted, (interval.start, bytes), budget, &mut pass.summary);
        } else if !matches!(search.goal, Goal::Copy | Goal::Identify) {
            while let Some(entry) = index.entry(search.from).filter(|_| !search.reached) {
                search.visit(wanted, sorted, entry);
                if entry.index % 256 == 255 {
                    budget.charge_work(256 * ENTRY_WORK / 2)?;
                }
            }
            if search.reached || u64::from(search.from) >= facts.header.scanner.tokens / 2 {
                return budget.check();
            } else if held {
                let (mut header, text) =
                    (Header::default(), index.held(0..first).unwrap_or_default());
                for bytes in text.chunks(CHUNK_BYTES).chain([&[][..]]) {
                    header.read(&pass.container, (0, bytes), budget, |e| {
                        search.visit(wanted, sorted, e)
                    })?;
                }
                return Ok(());
            }
        }
        let usable = |place: &usize| match (search.goal, index.mark(*place)) {
            (Goal::Copy, mark) => mark.output <= interval.start,
            (_, mark) => mark.output <= first && mark.scanner.tokens / 2 <= search.from.into(),
        };
        let place = (1..=facts.points).take_while(usable).count();
        let mark = index.mark(place);
        pass.rewind()?;
        if place > 0 {
            pass.decoder
                .resume(&pass.container.plan, index.point(mark).ok_or(Cause::MemoryTooSmall)?)?;
        }
        (pass.input_at, pass.output_at, pass.header.scanner) =
            (mark.input, mark.output, mark.scanner);
        pass.header.broken = search.goal == Goal::Copy;
        self.reading = Some((place + 1, mark.crc));
        Ok(())
    }

    /// Goes on with the read, until it ends or needs input.
    fn read(&mut self, budget: &Budget<'_>, mut input: &[u8]) -> Result<(), Error> {
        let (end, sorted) = (self.interval().end, !self.index.facts.header.unsorted);
        let (Lookup { pass, wanted, collector }, search) = (&mut self.lookup, &mut self.search);
        while let Some((place, crc)) = &mut self.reading {
            let (mark, copying) = (self.index.mark(*place), search.goal == Goal::Copy);
            let offered = clip(clip(input, mark.input - pass.input_at), CHUNK_BYTES as u64);
            let (mut left, mut starved) = (offered, true);
            if search.reached {
                (left, pass.input_at) = (&[], pass.input_at + offered.len() as u64);
                budget.charge_work(offered.len() as u64 / 8)?;
            } else {
                let room = if copying { end - pass.output_at } else { CHUNK_BYTES as u64 / 4 };
                let (event, summary) =
                    pass.next(budget, &mut left, room, |e| search.visit(wanted, sorted, e))?;
                starved = matches!(event, Event::NeedsInput);
                match event {
                    Event::Data(at, bytes) if copying => {
                        search.reached = at + bytes.len() as u64 >= end;
                        collector.take(wanted, (at, bytes), budget, summary)?;
                    }
                    Event::HeaderEnd => search.reached |= !copying,
                    Event::End => return Err(Cause::InputChanged.into()),
                    _ => {}
                }
            }
            let (consumed, unread) =
                input.split_at_checked(offered.len() - left.len()).unwrap_or_default();
            (input, *crc) = (unread, crc32(*crc, consumed));
            if starved && pass.input_at == mark.input {
                if *crc != mark.crc || (!search.reached && *place > self.index.facts.points) {
                    return Err(Cause::InputChanged.into());
                }
                self.reading = (!search.reached).then_some((*place + 1, *crc));
            } else if starved && input.is_empty() {
                break;
            }
        }
        Ok(())
    }
}

impl<I: AsRef<[u8]>, M: Memory, B: Buffer<u8>> Pull for IndexedLookup<I, M, B> {
    fn wants(&self) -> Option<Range<u64>> {
        self.lookup.wants().map(|wanted| match self.reading {
            _ if self.index.access() == Access::FullPass => wanted,
            Some((place, _)) => wanted.start..self.index.mark(place).input,
            None => wanted.start..wanted.start,
        })
    }

    fn feed(&mut self, budget: &Budget<'_>, input: &[u8]) -> Result<(), Error> {
        let Some(wanted) = self.wants().filter(|_| self.index.access() != Access::FullPass) else {
            return self.lookup.feed(budget, input);
        };
        let result = not_dry(wanted, input).and_then(|()| self.advance(budget, input));
        self.lookup.settle(result, self.index.used_bytes())
    }

    fn summary(&self) -> &Summary {
        self.lookup.summary()
    }
}
